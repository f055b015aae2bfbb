"""The pieces that designed cases are built from, in the protocol's form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.mistakes import Mistake
from nashcheck.oracle.protocol import Arguments
from reference_impl import Array, Dataset, Game, Sizes
from reference_impl.sampling import multinomial

Counts = Callable[[Generator, Sizes], Array]
"""Draws the visits n_h(s, a): [H, S, J]."""


@dataclass(frozen=True)
class Design:
    """A kind of case: what is special about it, the mistake that it must show, and a recipe."""

    name: str
    exposes: Mistake
    draw: Callable[[Generator], Arguments]


def designer(recipe: Callable[..., Arguments], **shared: Any) -> Callable[..., Design]:
    """A way to write designs as `design(name, mistake, **settings of the recipe)`."""
    return lambda name, exposes, **own: Design(name, exposes, partial(recipe, **shared | own))


def game_args(game: Game) -> dict[str, Any]:
    return {
        "rewards": game.sizes.unflatten(game.rewards),
        "transitions": game.sizes.unflatten(game.transitions),
        "initial_state": game.initial_state,
    }


def data_args(data: Dataset) -> dict[str, Any]:
    return {
        "next_counts": data.sizes.unflatten(data.next_counts).astype(np.int64),
        "reward_sums": data.sizes.unflatten(data.reward_sums),
        "initial_state": data.initial_state,
    }


def mixes(rng: Generator, shape: tuple[int, ...], style: str = "mixed") -> Array:
    """Distributions along the last axis: "mixed", "pure", or "gaps" for some zeros."""
    weights = rng.dirichlet(np.full(shape[-1], 0.8), shape[:-1]) + 0.01
    if style != "mixed":
        least = weights.max(-1) if style == "pure" else np.median(weights, axis=-1)
        weights = weights * (weights >= least[..., None])
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def random_strategy(
    rng: Generator, sizes: Sizes, style: str = "mixed", batch: tuple[int, ...] = ()
) -> list[Array]:
    """A strategy that varies by step and state."""
    return [mixes(rng, (*batch, *sizes.cells[:2], count), style) for count in sizes.actions]


def random_game(rng: Generator, sizes: Sizes, style: str = "mixed") -> Game:
    """A general-sum game that starts anywhere. Any other `style` has rewards of 0, ½ and 1.

    "pure" has deterministic transitions, and "twins" gives each player two equal actions.
    """
    rewards = rng.random((*sizes.cells, sizes.players))
    transitions = mixes(rng, (*sizes.cells, sizes.states), "mixed" if style == "twins" else style)
    rewards = rewards.round(3) if style == "mixed" else np.round(2 * rewards) / 2
    if style == "twins":
        actions = np.indices(sizes.actions).reshape(sizes.players, -1)
        twin = np.ravel_multi_index(tuple(np.where(actions == 1, 0, actions)), sizes.actions)
        rewards, transitions = rewards[:, :, twin], transitions[:, :, twin]
    return Game(sizes, rewards, transitions, int(rng.integers(sizes.states)))


def random_data(rng: Generator, sizes: Sizes, counts: Counts, style: str = "mixed") -> Dataset:
    """Data from such a game. Reward sums are not whole numbers, as rewards need not be 0 or 1."""
    game, visits = random_game(rng, sizes, style), counts(rng, sizes).astype(np.int64)
    sums = (game.rewards * visits[..., None]).round(3)
    return Dataset(sizes, sums, multinomial(rng, visits, game.transitions), game.initial_state)


def between(least: float, most: float, unseen: float = 0, once: float = 0) -> Counts:
    """Counts spread evenly on a log scale, with these shares of cells unseen and seen once."""

    def draw(rng: Generator, sizes: Sizes) -> Array:
        counts = np.exp(rng.uniform(np.log(least), np.log(most), sizes.cells)).round()
        rank = rng.permutation(counts.size).reshape(counts.shape) / counts.size
        return np.select([rank < unseen, rank < unseen + once], [0, 1], counts)

    return draw


def by_step(*factors: float) -> Counts:
    """Some tens of visits to each cell, times a factor for each step."""
    return lambda rng, sizes: between(5, 50)(rng, sizes) * np.reshape(factors, (-1, 1, 1))


def with_unseen_state(rng: Generator, sizes: Sizes) -> Array:
    """One state has no data after the first step, though there are transitions into it."""
    counts = between(20, 500)(rng, sizes)
    counts[1:, rng.integers(sizes.states)] = 0
    return counts
