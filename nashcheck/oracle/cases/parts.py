"""The pieces that designed cases are built from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.checking.scenarios import random_game, random_strategy
from nashcheck.mistakes import Mistake
from nashcheck.oracle.protocol import Arguments
from reference_impl import Array, Dataset, Game, Sizes
from reference_impl.numerics.arrays import onto_simplex
from reference_impl.sampling import multinomial

Counts = Callable[[Generator, Sizes], Array]
"""Draws the visits n_h(s, a): [H, S, J]."""

Parts = dict[str, Any]
"""An op's arguments, with a `Game`, a `Dataset` and a distribution as the reference has them."""


@dataclass(frozen=True)
class Design:
    """A kind of case: what is special about it, the mistake that it must show, and a recipe."""

    name: str
    exposes: Mistake
    draw: Callable[[Generator], Parts]


def designer(recipe: Callable[..., Parts], **shared: Any) -> Callable[..., Design]:
    """Return a function `design(name, mistake, **settings)` that makes designs from one recipe.

    `shared` are the settings that they have in common. It may hold their mistake too, as `exposes`.
    """
    usual = shared.pop("exposes", None)
    return lambda name, exposes=usual, **own: Design(name, exposes, partial(recipe, **shared | own))


def as_arguments(parts: Parts) -> Arguments:
    """Convert the reference's objects to the protocol's tables, with an axis for each player."""
    args = dict(parts)
    if game := parts.get("game"):
        args["game"] = {
            "rewards": game.sizes.unflatten(game.rewards),
            "transitions": game.sizes.unflatten(game.transitions),
            "initial_state": game.initial_state,
        }
        if "distribution" in parts:
            args["distribution"] = game.sizes.unflatten(parts["distribution"][..., None])[..., 0]
    if data := parts.get("data"):
        args["data"] = {
            "next_counts": data.sizes.unflatten(data.next_counts).astype(np.int64),
            "reward_sums": data.sizes.unflatten(data.reward_sums),
            "initial_state": data.initial_state,
        }
    return args


def _thinned(distributions: Array, style: str) -> Array:
    """The style "pure" keeps only the likeliest outcome, and "gaps" the likelier half."""
    if style not in ("pure", "gaps"):
        return distributions
    least = np.quantile(distributions, 1 if style == "pure" else 0.5, axis=-1, keepdims=True)
    return onto_simplex(distributions * (distributions >= least))


def styled_strategy(rng: Generator, sizes: Sizes, style: str = "mixed") -> list[Array]:
    """Draw a random strategy. The styles "pure" and "gaps" leave out some of its actions."""
    return [_thinned(part, style) for part in random_strategy(rng, sizes)]


def styled_game(rng: Generator, sizes: Sizes, style: str = "mixed") -> Game:
    """A random game that starts anywhere. Any other style than "mixed" has rewards 0, ½ and 1.

    "pure" and "gaps" thin the transitions, and "twins" gives each player two equal actions.
    """
    game = random_game(rng, sizes)
    rewards = game.rewards.round(3) if style == "mixed" else np.round(2 * game.rewards) / 2
    actions = np.indices(sizes.actions).reshape(sizes.players, -1)
    if style == "twins":
        actions[actions == 1] = 0
    acts_as = np.ravel_multi_index(tuple(actions), sizes.actions)
    transitions = _thinned(game.transitions, style)[:, :, acts_as]
    return Game(sizes, rewards[:, :, acts_as], transitions, int(rng.integers(sizes.states)))


def random_data(rng: Generator, sizes: Sizes, counts: Counts, style: str = "mixed") -> Dataset:
    """Draw a dataset with these counts from a `styled_game`. Its rewards need not be 0 or 1."""
    game = styled_game(rng, sizes, style)
    visits = counts(rng, sizes).astype(np.int64)
    sums = (game.rewards * visits[..., None]).round(3)
    return Dataset(sizes, sums, multinomial(rng, visits, game.transitions), game.initial_state)


def between(least: float, most: float, unplayed: float = 0, once: float = 0) -> Counts:
    """Counts that are log-uniform from `least` to `most`, but for some that are 0 or 1.

    `unplayed` and `once` are the fractions of the cells that have those counts.
    """

    def draw(rng: Generator, sizes: Sizes) -> Array:
        counts = np.exp(rng.uniform(np.log(least), np.log(most), sizes.cells)).round()
        rank = rng.permutation(counts.size).reshape(counts.shape) / counts.size
        return np.select([rank < unplayed, rank < unplayed + once], [0, 1], counts)

    return draw


def by_step(*factors: float) -> Counts:
    """Counts from 5 to 50, times a factor for each step."""
    return lambda rng, sizes: between(5, 50)(rng, sizes) * np.reshape(factors, (-1, 1, 1))


def unplayed_state(rng: Generator, sizes: Sizes) -> Array:
    """Draw counts in which one state has no data after the first step, though play reaches it."""
    counts = between(20, 500)(rng, sizes)
    counts[1:, rng.integers(sizes.states)] = 0
    return counts
