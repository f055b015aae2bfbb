"""The samples that a certificate needs, against the number of players."""

import math
from collections.abc import Sequence
from functools import partial

from numpy.random import Generator

from nashcheck.experiments.declaration import Experiment, Line, Panel, grid
from nashcheck.experiments.families import Family, cyclic, draw
from nashcheck.papers.cui_du.experiments.learners import equilibrium_certificate, samples_needed

POINT_WISE, FLOOR = "tight point-wise", "floor from unseen cells"


def samples_to_certify(
    rng: Generator, target: float, bonuses: Sequence[str], family: Family = cyclic, **sizes: int
) -> dict[str, float]:
    """n for each bonus, raw and over m² C: Gap sums over players, and C could hide a product.

    Uniform data miss a share exp(−n/∏A_j) of the cells, which each player's bounds must
    concede. That gives the floor.
    """
    problem = draw(family, rng, **sizes)
    shape = problem.game.sizes
    needed = {
        bonus: samples_needed(problem, equilibrium_certificate(problem, bonus), target, rng)
        for bonus in bonuses
    }
    scale = shape.players**2 * problem.coefficient()
    return {
        "sum": sum(shape.actions),
        "prod": shape.joint_actions,
        "floor": shape.joint_actions * math.log(shape.players / target),
        **needed,
        **{f"{bonus}_scaled": samples / scale for bonus, samples in needed.items()},
    }


def for_both_widths(y: str, label: str, accepted: tuple[float, float]) -> list[Line]:
    return [Line(y, f"{label}, A = {count}", 1, accepted, {"actions": count}) for count in (2, 4)]


SAMPLES_VS_PLAYERS = Experiment(
    id="samples-vs-players",
    caption="Mostly formula, not evidence: strategy-wise bonuses need samples in step with the sum "
    "of the action counts and point-wise ones with the product, but raw n grows like m³ or faster, "
    "and with the paper's constants the strategy-wise bonus wins only from about 11 players.",
    measure=partial(
        samples_to_certify, target=0.01, bonuses=["paper", "paper_point_wise", "point_wise", "grid"]
    ),
    points=grid(players=[2, 4, 6, 8, 10, 12], actions=2) + grid(players=range(2, 7), actions=4),
    repeats=3,
    full_points=grid(players=14, actions=2) + grid(players=7, actions=4),
    full_repeats=8,
    panels=[
        Panel(
            "players",
            [
                Line("paper", "paper", 3),
                Line("paper_point_wise", "paper's point-wise", fit=None),
                Line("grid", "grid", 3),
                Line("point_wise", POINT_WISE, fit=None),
                Line("floor", FLOOR, fit=None),
            ],
            "players m, with two actions each",
            "samples n to certify Gap ≤ 0.01",
            "Raw samples",
            where={"actions": 2},
            crossing=("paper", "paper_point_wise"),
        ),
        Panel(
            "sum",
            for_both_widths("paper_scaled", "paper", (1.2, 1.5)),
            "sum of the action counts",
            "n/(m² C)",
            "The paper's bonus",
        ),
        Panel(
            "sum",
            for_both_widths("grid_scaled", "grid", (0.85, 1.25)),
            "sum of the action counts",
            "n/(m² C)",
            "The grid bonus",
        ),
        Panel(
            "prod",
            for_both_widths("point_wise_scaled", POINT_WISE, (1.0, 1.2)),
            "product of the action counts",
            "n/(m² C)",
            "The tight point-wise bonus",
        ),
    ],
)

UNSEEN_FLOOR = Experiment(
    id="unseen-floor",
    caption="The product of the action counts survives as a burn-in: until nearly every joint "
    "action has been seen no bonus certifies a fully mixed equilibrium, so at a loose target the "
    "sharp bonuses close on the floor ∏A·log(m/ε).",
    measure=partial(samples_to_certify, target=0.5, bonuses=["grid", "fixed"]),
    points=grid(players=[2, 4, 6, 8, 10, 12, 14]),
    repeats=3,
    full_points=grid(players=[16, 18]),
    full_repeats=4,
    panels=[
        Panel(
            "prod",
            [
                Line("grid", "grid", fit=None),
                Line("fixed", "fixed strategy", 1, fit=(4096, math.inf)),
                Line("floor", FLOOR, fit=None),
            ],
            "product of the action counts, for m two-action players",
            "samples n to certify Gap ≤ 0.5",
        )
    ],
)
