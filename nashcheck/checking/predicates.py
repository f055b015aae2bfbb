"""Statements, and sides of statements, that several checks and the oracle share."""

from collections.abc import Iterator

import numpy as np

import reference_impl as ref
from nashcheck.checking.comparisons import Comparison, at_most
from reference_impl import Array, Game, Sizes, Strategy


def steps_left(sizes: Sizes) -> Array:
    """H − h + 1, the largest value that is possible at each step: [H, 1]."""
    return np.arange(sizes.horizon, 0, -1)[:, None]


def exploited_values(game: Game, strategy: Strategy) -> tuple[Array, Array]:
    """V^{μ,*} and V^{*,ν} of a zero-sum game, in the first player's reward: [..., H, S]."""
    best = ref.best_response_values(game, strategy)
    return steps_left(game.sizes) - best[..., 1], best[..., 0]


def bounds_hold(
    sizes: Sizes, lower: Array, truth: tuple[Array, Array], upper: Array
) -> Iterator[Comparison]:
    """lower ≤ truth[0] and truth[1] ≤ upper, all [..., H, S]. A clipped bound could not fail."""
    yield at_most(lower, truth[0], live=lower > 1e-6)
    yield at_most(truth[1], upper, live=upper < steps_left(sizes) - 1e-6)
