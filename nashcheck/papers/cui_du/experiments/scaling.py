"""Gaps and their bounds against n, and against each size of the game."""

import math
from dataclasses import replace
from functools import partial

from nashcheck.experiments.declaration import Experiment, Line, Panel, grid
from nashcheck.experiments.families import sticky
from nashcheck.papers.cui_du.experiments import guarantees

Range = tuple[float, float]

MANY = 1e14
"""Enough samples that no bound is clipped."""

ROOT_N = -0.5
WITH_LOGS: Range = (-0.5, -0.44)
"""The papers' ι and log N grow with n, which flattens their slopes a little."""
SHARP: Range = (-0.52, -0.48)
TRUE_GAP: Range = (-0.6, -0.4)


def papers(theorem: str, predicted: float, accepted: Range) -> list[Line]:
    return [
        Line("bound", f"bound of {theorem}", predicted, accepted),
        Line("paper", "certificate, paper's bonus", predicted, accepted),
    ]


def sharp(bonus: str, predicted: float, accepted: Range) -> Line:
    return Line("sharp", f"certificate, {bonus}", predicted, accepted)


def true_gaps(
    bonus: str, predicted: float | None = None, accepted: Range | None = None
) -> list[Line]:
    return [
        Line("gap", f"true Gap, {bonus}", predicted, accepted),
        Line("no_bonus", "true Gap, no bonus", predicted),
    ]


def sbmm_panel(
    x: str, label: str, paper: tuple[float, Range], ball: tuple[float, Range]
) -> list[Panel]:
    lines = [*papers("Theorem 1", *paper), sharp("ball", *ball), *true_gaps("ball")]
    return [Panel(x, lines, label, "Gap of SBMM's output")]


def samples_panel(algorithm: str, lines: list[Line], first: float) -> list[Panel]:
    lines = [replace(line, fit=(first, math.inf)) for line in lines]
    return [Panel("samples", lines, "samples n at each step", f"Gap of {algorithm}'s output")]


SBMM_VS_SAMPLES = Experiment(
    id="sbmm-vs-samples",
    caption="All five fall like 1/√n, but the paper's certificate is vacuous until about 1e8 "
    "samples and then lies thousands of times above the true Gap, which the ball bonus does not "
    "improve.",
    measure=guarantees.sbmm_gaps,
    points=grid(samples=[1e2, 1e4, 1e6, 1e8, 1e10, 1e12, 1e14], horizon=3, states=2),
    repeats=6,
    full_repeats=40,
    panels=samples_panel(
        "SBMM",
        [
            *papers("Theorem 1", ROOT_N, WITH_LOGS),
            sharp("ball", ROOT_N, SHARP),
            *true_gaps("ball", ROOT_N, TRUE_GAP),
        ],
        1e10,
    ),
)

SBSM_VS_SAMPLES = Experiment(
    id="sbsm-vs-samples",
    caption="With three players SBSM's certificates and true Gap fall like 1/√n too, and using no "
    "bonus gives as good a strategy.",
    measure=guarantees.sbsm_gaps,
    points=grid(samples=[1e9, 1e11, 1e13], players=3),
    repeats=24,
    full_repeats=96,
    panels=samples_panel(
        "SBSM",
        [
            *papers("Theorem 3", ROOT_N, WITH_LOGS),
            sharp("grid", ROOT_N, SHARP),
            *true_gaps("grid", ROOT_N, TRUE_GAP),
        ],
        1e9,
    ),
)


HORIZON = Experiment(
    id="horizon",
    caption="The paper's certificate grows like H² whatever the game, but where states mix fast "
    "the ball's certificate and the true Gap grow only like H.",
    measure=guarantees.sbmm_gaps,
    points=grid(horizon=[2, 4, 8, 16], states=3, samples=MANY),
    repeats=6,
    full_repeats=32,
    panels=sbmm_panel("horizon", "horizon H", (2, (1.95, 2.1)), (1, (1.0, 1.2))),
)

STICKY_HORIZON = Experiment(
    id="sticky-horizon",
    caption="The ball's certificate nears H² only when the span of the values grows with H, and "
    "even then the true Gap grows more slowly.",
    measure=partial(guarantees.sbmm_gaps, family=sticky),
    points=grid(horizon=[4, 8, 16, 32], states=2, samples=MANY),
    repeats=3,
    full_repeats=16,
    panels=sbmm_panel("horizon", "horizon H", (2, (1.95, 2.1)), (2, (1.7, 2.0))),
)

SBMM_VS_STATES = Experiment(
    id="sbmm-vs-states",
    caption="On uniform data SBMM's certificates and true Gap grow like √S or a little faster, "
    "while Theorem 1's bound grows like S, because the coefficient grows like S too.",
    measure=guarantees.sbmm_gaps,
    points=grid(states=[2, 4, 8, 16], horizon=3, samples=MANY),
    repeats=12,
    full_repeats=60,
    panels=[
        Panel(
            "states",
            [
                Line("bound", "bound of Theorem 1", 1, (0.95, 1.05)),
                Line("paper", "certificate, paper's bonus", 0.5, (0.48, 0.55)),
                sharp("ball", 0.5, (0.5, 0.7)),
                *true_gaps("ball"),
            ],
            "states S",
            "Gap of SBMM's output",
        )
    ],
)

SBSM_VS_STATES = replace(
    SBMM_VS_STATES,
    id="sbsm-vs-states",
    caption="On uniform data the paper's surrogate grows like S and Theorem 3's bound faster, "
    "while at these sizes the grid's surrogate grows more slowly than the S that it will reach.",
    measure=guarantees.equilibrium_surrogates,
    panels=[
        Panel(
            "states",
            [
                Line("bound", "bound of Theorem 3", 1.5, (1.45, 1.55)),
                Line("paper", "certificate, paper's bonus", 1, (0.98, 1.05)),
                sharp("grid", 1, (0.6, 0.8)),
            ],
            "states S",
            "surrogate of the true equilibrium",
        )
    ],
)

COEFFICIENT = Experiment(
    id="coefficient",
    caption="As one cell of a 2×2 game is starved of data, the bound, both certificates and the "
    "true Gap all grow like the root of the unilateral coefficient, and the ball bonus makes "
    "the strategy several times worse than no bonus does.",
    measure=guarantees.sbmm_gaps,
    points=grid(rarity=[256, 1024, 4096, 16384, 65536], samples=MANY),
    repeats=4,
    full_repeats=24,
    panels=sbmm_panel(
        "coefficient", "unilateral coefficient C", (0.5, (0.43, 0.52)), (0.5, (0.43, 0.52))
    ),
)
