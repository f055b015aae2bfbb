"""The rates, as measured log-log slopes. Each experiment declares the ranges that it accepts."""

from functools import cache

import numpy as np

from nashcheck import mistakes
from nashcheck.bonuses import hoeffding
from nashcheck.checking import accepted_slopes, at_most, control, rate, within, wrong
from nashcheck.experiments import EXPERIMENTS, Result
from nashcheck.experiments.cells import Table
from nashcheck.experiments.plots import report_figure
from nashcheck.experiments.results import measure_here
from nashcheck.mistakes import Mistake
from nashcheck.papers.pmvi.mistakes import beta_ignores_dimension
from nashcheck.profiles import Profile


def measured(run, name):
    """A mistake in the code shows in the quick profile, so its control needs no more."""
    return measure_here(
        EXPERIMENTS[name], Profile.QUICK if run.is_control else run.profile, run.seed
    )


def misread(result, **instead):
    """The result, had some of its measurements been the columns named in `instead`."""
    exchanged = {name: result.table[other] for name, other in instead.items()}
    return Result.of(result.experiment, Table({**result.table.columns, **exchanged}))


def reread(run, experiment, instead):
    """One measurement serves a check and its controls, which read other columns `instead`."""
    return misread(_measured_once(experiment, run.profile, run.seed), **dict(instead))


_measured_once = cache(measure_here)


def slopes_and_plot(run, result):
    yield from accepted_slopes(result)
    if not run.is_control:
        yield report_figure(result)


@rate(["cd-no-curse", "cd-corollary-3", "nc-grid"], EXPERIMENTS["sum-vs-product"])
def test_error_follows_the_sum(result):
    """The worst normalised error over product strategies, with no bonus formula involved."""
    yield from accepted_slopes(result)
    correlated = misread(result, product="correlated")
    yield control("a supremum over correlated strategies", *accepted_slopes(correlated))


@rate(
    ["cd-no-curse", "cd-corollary-3", "cd-corollary-4"],
    controls=[
        wrong("a point-wise bonus for the paper's", instead={"paper_scaled": "point_wise_scaled"}),
        wrong("samples with no factor m²", instead={"grid_scaled": "grid"}),
    ],
)
def test_samples_follow_the_sum(run, instead=()):
    """n/(m² C) for a certified Gap of 0.01, against the sum and the product of the counts."""
    yield from slopes_and_plot(run, reread(run, EXPERIMENTS["samples-vs-players"], instead))


@rate(
    "cd-no-curse",
    controls=[Mistake("unseen cells valued at 1/2", hoeffding.unseen_value, lambda *_: 0.5)],
    full_only=True,
)
def test_unseen_cells_keep_the_product(run):
    """No sharp bonus certifies from fewer samples than ∏A_j log(m/ε), less a tenth for noise."""
    result = measured(run, "unseen-floor")
    for bonus in "grid", "fixed":
        yield at_most(0.9 * result.table["floor"].mean(1), result.table[bonus].mean(1))
    yield from slopes_and_plot(run, result)


@rate(
    ["cd-no-curse", "cd-corollary-1", "cd-corollary-3"],
    controls=[wrong("an error that grows like log K, with no root", instead={"worst": "log_size"})],
)
def test_error_follows_the_log_of_the_class(run, instead=()):
    """The worst error among K strategies is 0.65 to 1 times √(2 log 2K), for K up to 4096."""
    result = reread(run, EXPERIMENTS["class-size"], instead)
    yield within((result.table["worst"] / result.table["union_bound"]).mean(1), 0.65, 1)
    yield from slopes_and_plot(run, result)


@rate(
    ["cd-theorem-1", "cd-corollary-1", "cd-corollary-2", "cd-corollary-5"],
    controls=[mistakes.bonuses.counts_squared],
)
def test_sbmm_falls_like_root_n(run):
    """Theorem 1's bound, both certificates and the true Gap."""
    yield from slopes_and_plot(run, measured(run, "sbmm-vs-samples"))


@rate(
    ["cd-theorem-1", "cd-corollary-1"],
    EXPERIMENTS["horizon"],
    controls=[mistakes.backups.next_value_dropped],
)
def test_sbmm_against_the_horizon(result):
    """The paper's certificate grows like H², and the ball's like H where states mix fast."""
    yield from accepted_slopes(result)


@rate(["cd-corollary-1", "nc-ball"], controls=[mistakes.backups.next_value_dropped], full_only=True)
def test_sbmm_against_the_horizon_on_sticky_states(run):
    """Where the span of the values grows with H, the ball's certificate nears H² too."""
    yield from slopes_and_plot(run, measured(run, "sticky-horizon"))


@rate(
    ["cd-theorem-1", "cd-corollary-1"], controls=[mistakes.bonuses.counts_squared], full_only=True
)
def test_sbmm_against_the_states(run):
    """The certificates grow like √S on uniform data."""
    yield from slopes_and_plot(run, measured(run, "sbmm-vs-states"))


@rate(["cd-corollary-2", "cd-corollary-5"], controls=[mistakes.bonuses.counts_squared])
def test_sbmm_against_the_coefficient(run):
    """The certificates grow like √C as one cell is starved of data."""
    yield from slopes_and_plot(run, measured(run, "coefficient"))


@rate(
    ["cd-theorem-3", "cd-corollary-3", "cd-corollary-4"],
    controls=[mistakes.bonuses.counts_squared],
    full_only=True,
)
def test_sbsm_falls_like_root_n(run):
    """Theorem 3's bound, both certificates and the true Gap, with a local search for three."""
    yield from slopes_and_plot(run, measured(run, "sbsm-vs-samples"))


@rate(["cd-theorem-3", "cd-corollary-3"], controls=[mistakes.bonuses.factor_s_dropped])
def test_sbsm_against_the_states(run):
    """The paper's surrogate of the equilibrium grows like S on uniform data."""
    yield from slopes_and_plot(run, measured(run, "sbsm-vs-states"))


@rate(["pmvi-theorem", "pmvi-corollary-explored"], controls=[mistakes.linear.cells_counted_once])
def test_pmvi_falls_like_root_n(run):
    """4 β RU, the certificate and the true Gap, on a linear game with d < S A B."""
    yield from slopes_and_plot(run, measured(run, "pmvi-vs-samples"))


@rate(["pmvi-corollary-coverage", "pmvi-corollary-explored"], controls=[beta_ignores_dimension])
def test_pmvi_against_the_dimension(run):
    """4 β RU and the certificate grow like d^1.5, even on evenly explored data."""
    yield from slopes_and_plot(run, measured(run, "pmvi-vs-dimension"))


@rate("cd-unilateral-needed", controls=[mistakes.truth.deviations_ignored])
def test_gap_falls_only_with_deviations_covered(run):
    """SBMM's Gap is level in n on the equilibrium's own cells, and falls with its deviations."""
    yield from slopes_and_plot(run, measured(run, "coverage"))


@rate(
    ["nc-grid", "nc-point-wise"],
    controls=[wrong("a point-wise bonus for the grid", instead={"grid": "point_wise"})],
    full_only=True,
)
def test_grid_bonus_escapes_the_decoy(run, instead=()):
    """With 8 players and 1e7 samples the median true Gaps lie either side of 0.005 to 0.04."""
    result = reread(run, EXPERIMENTS["decoy-data"], instead)
    table = result.table.where(players=8, samples=1e7)
    yield at_most(np.median(table["grid"]), 0.005)
    yield at_most(0.04, np.median(table["point_wise"]))
    yield from slopes_and_plot(run, result)


@rate(
    ["nc-grid", "nc-point-wise"],
    controls=[wrong("data that crowd round a decoy", experiment="decoy-data")],
    full_only=True,
)
def test_uniform_data_hide_the_bonus(run, experiment="uniform-data"):
    """At each n, each bonus's mean true Gap is within a factor 1.5 of that with no bonus."""
    result = measured(run, experiment)
    for bonus in "paper", "grid", "point_wise":
        ratio = result.table[bonus].mean(1) / result.table["no_bonus"].mean(1)
        yield within(ratio, 0.67, 1.5)
    yield from slopes_and_plot(run, result)
