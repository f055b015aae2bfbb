"""The estimation error itself, with no bonus formula involved."""

import math

import numpy as np
from numpy.random import Generator

from nashcheck.experiments.declaration import Experiment, Line, Panel, Point, grid
from nashcheck.experiments.families import Family, Problem, coin_flips, draw
from nashcheck.papers.cui_du.experiments.worst_case import (
    normalised_error,
    worst_correlated,
    worst_products,
)
from reference_impl import Array

SAMPLES = 1e9
PLAYERS_BY_ACTIONS = {
    2: (4, 6, 8, 10, 12, 14),
    3: (3, 5, 8),
    4: (2, 3, 4, 6, 7),
    6: (4,),
    8: (3, 4),
    12: (2,),
    16: (3,),
    32: (2, 3),
    64: (2,),
}
SHAPES: list[Point] = [
    point
    for actions, players in PLAYERS_BY_ACTIONS.items()
    for point in grid(players=players, actions=actions)
]


def reward_errors(
    problem: Problem, rng: Generator, batch: tuple[int, ...] = ()
) -> tuple[Array, Array]:
    """r̂ − r for the first player, over a fair coin's deviation, and the counts: [..., J]."""
    game, model = problem.game, problem.sample(SAMPLES, rng, batch)
    counts = model.counts[..., 0, game.initial_state, :]
    errors = (model.rewards - game.rewards)[..., 0, game.initial_state, :, 0]
    return 2 * errors * (counts > 0), counts


def worst_errors(rng: Generator, family: Family = coin_flips, **sizes: int) -> dict[str, float]:
    problem = draw(family, rng, **sizes)
    actions, (errors, counts) = problem.game.sizes.actions, reward_errors(problem, rng)
    found = worst_products(errors, counts, actions, rng)
    return {
        "sum": sum(actions),
        "prod": math.prod(actions),
        "product": normalised_error(errors, counts, found).max(),
        "correlated": float(worst_correlated(errors, counts)),
    }


def worst_of_class(
    rng: Generator, members: int, family: Family = coin_flips, **sizes: int
) -> dict[str, float]:
    """The largest |normalised error| in a random class. Small classes are drawn many times."""
    problem = draw(family, rng, **sizes)
    times = max(1, 64 // members)
    shape = times, times, members  # classes for each dataset, datasets, members
    mixes = [rng.dirichlet(np.ones(count), shape) for count in problem.game.sizes.actions]
    worst = abs(normalised_error(*reward_errors(problem, rng, (times,)), mixes)).max(-1).mean()
    log_size = math.log(2 * members)
    return {"log_size": log_size, "worst": worst, "union_bound": math.sqrt(2 * log_size)}


WORST = "worst error/standard error"
SUM, PRODUCT = "sum of the action counts", "product of the action counts"
PRODUCTS, CORRELATED = "product strategies", "correlated strategies"

SUM_VS_PRODUCT = Experiment(
    id="sum-vs-product",
    caption="The worst estimation error over product strategies grows with the sum of the action "
    "counts and only slightly with their product, while over correlated strategies it is the root "
    "of the product; the joint fits depend on the grid, since on small shapes alone the sum and "
    "the product move together.",
    measure=worst_errors,
    points=SHAPES,
    repeats=30,
    full_repeats=120,
    panels=[
        Panel(
            "sum",
            [Line("product", PRODUCTS, 0.5), Line("correlated", CORRELATED, 0)],
            SUM,
            WORST,
            "The product is 4096, and the sum grows",
            where={"prod": 4096},
        ),
        Panel(
            "prod",
            [Line("product", PRODUCTS, 0), Line("correlated", CORRELATED, 0.5)],
            PRODUCT,
            WORST,
            "The sum is 24, and the product grows",
            where={"sum": 24},
        ),
        Panel(
            "sum",
            [Line("product", PRODUCTS, 0.5, (0.38, 0.55)), Line("correlated", CORRELATED, 0)],
            SUM,
            f"{WORST}, adjusted",
            "Joint fit on all shapes, the product's effect divided out",
            holding="prod",
        ),
        Panel(
            "prod",
            [
                Line("product", PRODUCTS, 0, (0, 0.12)),
                Line("correlated", CORRELATED, 0.5, (0.47, 0.54)),
            ],
            PRODUCT,
            f"{WORST}, adjusted",
            "Joint fit on all shapes, the sum's effect divided out",
            holding="sum",
        ),
    ],
)

CLASS_SIZE = Experiment(
    id="class-size",
    caption="The worst error in a class of K random product strategies stays a little under the "
    "union bound √(2 log 2K), and its slope exceeds 1/2 because it is still closing on that bound.",
    measure=worst_of_class,
    points=grid(members=[4, 16, 64, 256, 1024, 4096], players=4, actions=8),
    repeats=24,
    full_repeats=120,
    panels=[
        Panel(
            "log_size",
            [Line("worst", "measured", 0.5), Line("union_bound", "union bound", fit=None)],
            "log 2K, for K from 4 to 4096",
            WORST,
        )
    ],
)
