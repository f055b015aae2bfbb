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


WORST = "worst error, in standard errors"
SUM, PRODUCT = "sum of the action counts", "product of the action counts"
PRODUCTS, CORRELATED = "product strategies", "correlated strategies"
ADJUSTED = "worst error, adjusted"

MORE_PLAYERS = (
    "The worst error over product strategies is √Σ(A − 1), the root of the number of free "
    "probabilities, times a factor that is measured to rise with the number of players, from "
    "about 1 for two to 1.6 for 14. A larger sum at one product means fewer players, which lowers "
    "the slope against the sum. A larger product at one sum mostly means more, which raises the "
    "slope against the product."
)
BELOW_THE_UNION = (
    "The slope 1/2 is that of the union bound. The largest of K independent normal errors falls "
    "short of that bound by a share that shrinks as K grows, and its own slope here is 0.65."
)


def over_products(predicted: float, accepted: tuple[float, float] | None = None) -> Line:
    return Line("product", PRODUCTS, predicted, accepted, why=MORE_PLAYERS)


SUM_VS_PRODUCT = Experiment(
    id="sum-vs-product",
    title="The sum of the action counts against their product",
    caption="The worst estimation error over product strategies grows with the sum of the action "
    "counts and only slightly with their product, while over correlated strategies it grows like "
    "the root of the product. The last two panels fit both slopes at once, and each divides out "
    "the other's effect.",
    measure=worst_errors,
    points=SHAPES,
    repeats=30,
    full_repeats=120,
    panels=[
        Panel(
            "sum",
            [over_products(0.5), Line("correlated", CORRELATED, 0)],
            SUM,
            WORST,
            "The product is 4096, and the sum grows",
            where={"prod": 4096},
        ),
        Panel(
            "prod",
            [over_products(0), Line("correlated", CORRELATED, 0.5)],
            PRODUCT,
            WORST,
            "The sum is 24, and the product grows",
            where={"sum": 24},
        ),
        Panel(
            "sum",
            [over_products(0.5, (0.38, 0.55)), Line("correlated", CORRELATED, 0)],
            SUM,
            ADJUSTED,
            "All the games, without the product's effect",
            holding="prod",
        ),
        Panel(
            "prod",
            [over_products(0, (0, 0.12)), Line("correlated", CORRELATED, 0.5, (0.47, 0.54))],
            PRODUCT,
            ADJUSTED,
            "All the games, without the sum's effect",
            holding="sum",
        ),
    ],
)

CLASS_SIZE = Experiment(
    id="class-size",
    title="The worst error against the size of the class",
    caption="The worst error in a class of K random product strategies stays a little under the "
    "union bound √(2 log 2K).",
    measure=worst_of_class,
    points=grid(members=[4, 16, 64, 256, 1024, 4096], players=4, actions=8),
    repeats=24,
    full_repeats=120,
    panels=[
        Panel(
            "log_size",
            [
                Line("worst", "measured", 0.5, why=BELOW_THE_UNION),
                Line("union_bound", "union bound", fit=None),
            ],
            "log 2K, for K from 4 to 4096",
            WORST,
        )
    ],
)
