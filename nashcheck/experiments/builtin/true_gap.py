"""Whether a bonus, or better coverage, makes the learned strategy better."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from numpy.random import Generator

import reference_impl as ref
from nashcheck.experiments.declaration import Experiment, Line, Panel, grid
from nashcheck.experiments.families import Family, cyclic, decoy, draw, draw_zero_sum, padded
from nashcheck.experiments.learners import certified_gap, run_sbmm, sbsm_bonuses
from nashcheck.solvers import fast_search

LABELS = {
    "paper": "paper",
    "grid": "grid",
    "point_wise": "tight point-wise",
    "no_bonus": "no bonus",
}


def gaps_by_bonus(
    rng: Generator,
    samples: float,
    family: Family = decoy,
    bonuses: Sequence[str] = tuple(LABELS),
    **sizes: int,
) -> dict[str, float]:
    """The true Gap of SBSM's output with each bonus, on the same data."""
    problem = draw(family, rng, **sizes)
    model = problem.sample(samples, rng)
    runs = {
        name: ref.sbsm(model, sbsm_bonuses(model)[name], search=fast_search) for name in bonuses
    }
    return {name: float(ref.gap(problem.game, run.strategy)) for name, run in runs.items()}


def gaps_by_coverage(
    rng: Generator, samples: float, covered: str, family: Family = padded, **sizes: int
) -> dict[str, float]:
    """SBMM on data that are uniform on what the equilibrium, or its deviations too, can reach."""
    problem = draw_zero_sum(family, rng, **sizes)
    reach = ref.occupancy if covered == "equilibrium" else ref.unilateral_occupancy
    support = reach(problem.game, problem.nash()) > 0
    problem = replace(problem, distribution=support / support.sum(axis=(1, 2), keepdims=True))
    model = problem.sample(samples, rng, (8,))
    sharp, plain = run_sbmm(model, "ball"), run_sbmm(model, "no_bonus")
    return {
        "certificate": certified_gap(model, sharp).mean(),
        "gap": ref.gap(problem.game, sharp.strategy).mean(),
        "no_bonus": ref.gap(problem.game, plain.strategy).mean(),
    }


def gap_panel(players: int, fitted: Sequence[str]) -> Panel:
    lines = [
        Line(name, label, -0.5) if name in fitted else Line(name, label, fit=None)
        for name, label in LABELS.items()
    ]
    title, where = f"{players} players", {"players": players}
    return Panel("samples", lines, "samples n", "true Gap of SBSM's output", title, where)


DECOY_DATA = Experiment(
    id="decoy-data",
    caption="When half of the data sit on a decoy with Gap 0.1, the point-wise bonus needs far "
    "more samples than the grid bonus to get away from it, and the paper's is worse still, but "
    "using no bonus at all does as well as the best of them.",
    measure=gaps_by_bonus,
    points=grid(players=4, samples=[1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9]),
    repeats=5,
    full_points=grid(players=8, samples=[1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10]),
    full_repeats=10,
    panels=[gap_panel(players, ["grid", "no_bonus"]) for players in (4, 8)],
)

UNIFORM_DATA = Experiment(
    id="uniform-data",
    caption="On uniform data the true Gap does not tell the bonuses apart, nor any of them from "
    "none: here a bonus buys the certificate, and not a better strategy.",
    measure=partial(gaps_by_bonus, family=cyclic),
    points=grid(players=4, samples=[1e8, 1e10, 1e12]),
    repeats=8,
    full_repeats=40,
    panels=[gap_panel(4, list(LABELS))],
)


def coverage_panel(covered: str, title: str, slope: float) -> Panel:
    lines = [
        Line("certificate", "certificate, ball", slope, (slope - 0.03, slope + 0.03)),
        Line("gap", "true Gap, ball", slope, (slope - 0.1, slope + 0.1)),
        Line("no_bonus", "true Gap, no bonus", slope),
    ]
    return Panel("samples", lines, "samples n", "Gap of SBMM's output", title, {"covered": covered})


COVERAGE = Experiment(
    id="coverage",
    caption="With only the equilibrium's own cells in the data SBMM's Gap never falls, and with "
    "its unilateral deviations too it falls like 1/√n, bonus or no bonus, although a quarter of "
    "the game is never seen.",
    measure=gaps_by_coverage,
    points=grid(covered=["equilibrium", "deviations"], samples=[1e4, 1e6, 1e8, 1e10], actions=4),
    repeats=4,
    full_repeats=24,
    panels=[
        coverage_panel("equilibrium", "The equilibrium alone is covered", 0),
        coverage_panel("deviations", "Its unilateral deviations are covered", -0.5),
    ],
)
