"""SBMM's Gap with and without the equilibrium's deviations in the data."""

from dataclasses import replace

from numpy.random import Generator

import reference_impl as ref
from nashcheck.experiments.declaration import Experiment, Line, Panel, grid
from nashcheck.experiments.families import Family, draw_zero_sum, padded
from nashcheck.papers.cui_du.experiments.learners import certified_gap, run_sbmm


def gaps_by_coverage(
    rng: Generator, samples: float, covered: str, family: Family = padded, **sizes: int
) -> dict[str, float]:
    """Measure SBMM on uniform data over the cells that the equilibrium or its deviations reach."""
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


def coverage_panel(covered: str, title: str, slope: float) -> Panel:
    lines = [
        Line("certificate", "certificate, ball bonus", slope, (slope - 0.03, slope + 0.03)),
        Line("gap", "true Gap, ball bonus", slope, (slope - 0.1, slope + 0.1)),
        Line("no_bonus", "true Gap, no bonus", slope),
    ]
    return Panel(
        "samples", lines, "samples n", "Gap, or a bound on it", title, {"covered": covered}
    )


COVERAGE = Experiment(
    id="coverage",
    title="What the data must cover",
    caption="With only the equilibrium's own cells in the data SBMM's Gap never falls, and with "
    "its unilateral deviations too it falls like 1/√n, bonus or no bonus, although a quarter of "
    "the game is never played.",
    measure=gaps_by_coverage,
    points=grid(covered=["equilibrium", "deviations"], samples=[1e4, 1e6, 1e8, 1e10], actions=4),
    repeats=4,
    full_repeats=24,
    panels=[
        coverage_panel("equilibrium", "The equilibrium alone is covered", 0),
        coverage_panel("deviations", "Its unilateral deviations are covered", -0.5),
    ],
)
