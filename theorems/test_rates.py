"""The rates, as measured log-log slopes. Each experiment declares the ranges that it accepts."""

import numpy as np

from nashcheck import mistakes
from nashcheck.checking import accepted_slopes, at_most, control, rate, within
from nashcheck.experiments import EXPERIMENTS, Result
from nashcheck.experiments.cells import Table
from nashcheck.mistakes import Mistake
from nashcheck.papers.own_results.mistakes import unseen_cells_worth_half
from nashcheck.papers.pmvi.mistakes import beta_ignores_dimension
from reference_impl import backups


def misread(result, **instead):
    """The result, had some of its measurements been the columns named in `instead`."""
    exchanged = {name: result.table[other] for name, other in instead.items()}
    return Result.of(result.experiment, Table({**result.table.columns, **exchanged}))


@rate(["cd-no-curse", "cd-corollary-3", "nc-grid"], EXPERIMENTS["sum-vs-product"])
def test_error_follows_the_sum(result):
    """The worst normalised error over product strategies, with no bonus formula involved."""
    yield from accepted_slopes(result)
    correlated = misread(result, product="correlated")
    yield control("a supremum over correlated strategies", *accepted_slopes(correlated))


@rate(["cd-no-curse", "cd-corollary-3", "cd-corollary-4"], EXPERIMENTS["samples-vs-players"])
def test_samples_follow_the_sum(result):
    """n/(m² C) for a certified Gap of 0.01, against the sum and the product of the counts."""
    yield from accepted_slopes(result)
    point_wise = misread(result, paper_scaled="point_wise_scaled")
    yield control("a point-wise bonus for the paper's", *accepted_slopes(point_wise))
    yield control("no factor m²", *accepted_slopes(misread(result, grid_scaled="grid")))


@rate(
    "cd-no-curse",
    EXPERIMENTS["unseen-floor"],
    controls=[unseen_cells_worth_half],
    full_only=True,
)
def test_unseen_cells_keep_the_product(result):
    """No sharp bonus certifies from fewer samples than ∏A_j log(m/ε), less a tenth for noise."""
    for bonus in "grid", "fixed":
        yield at_most(0.9 * result.table["floor"].mean(1), result.table[bonus].mean(1))
    yield from accepted_slopes(result)


@rate(["cd-no-curse", "cd-corollary-1", "cd-corollary-3"], EXPERIMENTS["class-size"])
def test_error_follows_the_log_of_the_class(result):
    """The worst error among K strategies is 0.65 to 1 times √(2 log 2K), for K up to 4096."""
    worst = result.table["worst"]
    yield within((worst / result.table["union_bound"]).mean(1), 0.65, 1)
    yield control(
        "log 2K, with no root", within((worst / result.table["log_size"]).mean(1), 0.65, 1)
    )


@rate(
    ["cd-theorem-1", "cd-corollary-1", "cd-corollary-2", "cd-corollary-5"],
    EXPERIMENTS["sbmm-vs-samples"],
    controls=[mistakes.bonuses.counts_squared],
)
def test_sbmm_falls_like_root_n(result):
    """Theorem 1's bound, both certificates and the true Gap."""
    yield from accepted_slopes(result)


@rate("nc-ball", EXPERIMENTS["soccer"], controls=[mistakes.bonuses.counts_squared], full_only=True)
def test_sbmm_falls_like_root_n_on_soccer(result):
    """The ball's certificate and the true Gap, on a game that was not made for the theory."""
    yield from accepted_slopes(result)


@rate(
    ["cd-theorem-1", "cd-corollary-1"],
    EXPERIMENTS["horizon"],
    controls=[mistakes.backups.next_value_dropped],
)
def test_sbmm_against_the_horizon(result):
    """The paper's certificate grows like H², and the ball's like H where states mix fast."""
    yield from accepted_slopes(result)


@rate(
    ["cd-corollary-1", "nc-ball"],
    EXPERIMENTS["sticky-horizon"],
    controls=[mistakes.backups.next_value_dropped],
    full_only=True,
)
def test_sbmm_against_the_horizon_on_sticky_states(result):
    """Where the span of the values grows with H, the ball's certificate nears H² too."""
    yield from accepted_slopes(result)


@rate(
    ["cd-theorem-1", "cd-corollary-1"],
    EXPERIMENTS["sbmm-vs-states"],
    controls=[mistakes.bonuses.counts_squared],
    full_only=True,
)
def test_sbmm_against_the_states(result):
    """The certificates grow like √S on uniform data."""
    yield from accepted_slopes(result)


@rate(
    ["cd-corollary-2", "cd-corollary-5"],
    EXPERIMENTS["coefficient"],
    controls=[mistakes.bonuses.counts_squared],
)
def test_sbmm_against_the_coefficient(result):
    """The certificates grow like √C as one cell is starved of data."""
    yield from accepted_slopes(result)


@rate(
    ["cd-theorem-3", "cd-corollary-3", "cd-corollary-4"],
    EXPERIMENTS["sbsm-vs-samples"],
    controls=[mistakes.bonuses.counts_squared],
    full_only=True,
)
def test_sbsm_falls_like_root_n(result):
    """Theorem 3's bound, both certificates and the true Gap, with a local search for three."""
    yield from accepted_slopes(result)


@rate(
    ["cd-theorem-3", "cd-corollary-3"],
    EXPERIMENTS["sbsm-vs-states"],
    controls=[mistakes.bonuses.factor_s_dropped],
)
def test_sbsm_against_the_states(result):
    """The paper's surrogate of the equilibrium grows like S on uniform data."""
    yield from accepted_slopes(result)


@rate(
    ["pmvi-theorem", "pmvi-corollary-explored"],
    EXPERIMENTS["pmvi-vs-samples"],
    controls=[mistakes.linear.cells_counted_once],
)
def test_pmvi_falls_like_root_n(result):
    """4 β RU, the certificate and the true Gap, on a linear game with d < S A B."""
    yield from accepted_slopes(result)


@rate(
    ["pmvi-corollary-coverage", "pmvi-corollary-explored"],
    EXPERIMENTS["pmvi-vs-dimension"],
    controls=[beta_ignores_dimension],
)
def test_pmvi_against_the_dimension(result):
    """4 β RU and the certificate grow like d^1.5, even on evenly explored data."""
    yield from accepted_slopes(result)


@rate("cd-unilateral-needed", EXPERIMENTS["coverage"], controls=[mistakes.truth.deviations_ignored])
def test_gap_falls_only_with_deviations_covered(result):
    """SBMM's Gap is level in n on the equilibrium's own cells, and falls with its deviations."""
    yield from accepted_slopes(result)


@rate(["nc-grid", "nc-point-wise"], EXPERIMENTS["decoy-data"], full_only=True)
def test_grid_bonus_escapes_the_decoy(result):
    """With 8 players and 1e7 samples the median true Gaps lie either side of 0.005 to 0.04."""
    table = result.table.where(players=8, samples=1e7)
    grid, point_wise = (np.median(table[bonus]) for bonus in ("grid", "point_wise"))
    yield at_most(grid, 0.005)
    yield at_most(0.04, point_wise)
    yield control("a point-wise bonus for the grid", at_most(point_wise, 0.005))


@rate(
    ["nc-grid", "nc-point-wise"],
    EXPERIMENTS["uniform-data"],
    controls=[
        Mistake("counts that never grow", backups.inverse_counts, lambda true, at: true(at) ** 0)
    ],
    full_only=True,
)
def test_uniform_data_hide_the_bonus(result):
    """At each n, each bonus's mean true Gap is within a factor 1.5 of that with no bonus."""
    for bonus in "paper", "grid", "point_wise":
        yield within(result.table[bonus].mean(1) / result.table["no_bonus"].mean(1), 0.67, 1.5)
