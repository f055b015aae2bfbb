"""Hypothesis strategies for games, datasets and strategies."""

from functools import cache, lru_cache

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import DrawFn, SearchStrategy

import reference_impl as ref
from nashcheck.arrays import (
    SEEDS,
    Shape,
    WholeArrays,
    draw_simplex_array,
    draw_unit_array,
    simplex_arrays,
    unit_arrays,
)
from reference_impl import Array, Dataset, Game, Sizes, Strategy
from reference_impl.numerics.arrays import divide

__all__ = [
    "data_distributions",
    "datasets",
    "games",
    "linear_games",
    "sample_sizes",
    "simplex_arrays",
    "sizes",
    "strategies",
    "unit_arrays",
]

PLAYERS = st.sampled_from([2, 2, 3, 3, 4])
FLOORS = st.sampled_from([1.0, 0.05, 0.0])
REWARD_STYLES = st.sampled_from(["any"] * 8 + ["goal", "decoy"])
TRANSITION_STYLES = st.sampled_from(["any"] * 9 + ["chain", "lock", "split"])
TURN_BASED = st.sampled_from([False] * 7 + [True] * 3)


@cache
def _up_to(most: int) -> SearchStrategy[int]:
    """1 to `most`, where 1 is half as likely as the others."""
    return st.sampled_from(sorted([*range(1, most + 1), *range(2, most + 1)]))


def _draw_rewards(draw: DrawFn, shape: Shape) -> Array:
    """Any rewards, or a hard instance: only the last state pays, or all is nearly tied."""
    style = draw(REWARD_STYLES)
    if style == "goal":
        rewards = np.zeros(shape)
        rewards[:, -1] = 1
        return rewards
    rewards = draw_unit_array(draw, shape)
    return 0.5 + rewards / 64 if style == "decoy" else rewards


def _draw_transitions(draw: DrawFn, shape: Shape) -> Array:
    """Any transitions, or a hard instance.

    A chain moves on by one state. So does a lock, but only for the first joint action: the others
    lead back to the start. A split flips a coin between two states, which then absorb.
    """
    style = draw(TRANSITION_STYLES)
    if style == "any":
        return draw_simplex_array(draw, shape)
    stay = np.eye(shape[-1])
    onward = np.vstack([stay[1:], stay[-1]])
    transitions = np.zeros(shape) + (stay if style == "split" else onward)[:, None]
    if style == "lock":
        transitions[:, :, 1:] = stay[0]
    if style == "split":
        transitions[0] = (stay[0] + stay[-1]) / 2
    return transitions


@cache
def _rewards(shape: Shape) -> SearchStrategy[Array]:
    return WholeArrays(_draw_rewards, shape, simplex=False)


@cache
def _transitions(shape: Shape) -> SearchStrategy[Array]:
    return WholeArrays(_draw_transitions, shape, simplex=True)


@cache
@st.composite
def sizes(
    draw: DrawFn, players: int | None = None, horizon: int = 3, states: int = 3, actions: int = 3
) -> Sizes:
    """Sizes up to these. Unless `players` is given there are two to four."""
    count = players or draw(PLAYERS)
    own = [draw(_up_to(actions if count < 4 else min(actions, 2))) for _ in range(count)]
    return Sizes(draw(_up_to(horizon)), draw(_up_to(states)), tuple(own))


@lru_cache
@st.composite
def games(draw: DrawFn, of: SearchStrategy[Sizes] | None = None, *, zero_sum: bool = False) -> Game:
    """Markov games with sizes from `of`. Some are turn-based."""
    size = draw(sizes(2 if zero_sum else None) if of is None else of)
    rewards = draw(_rewards((*size.cells, 1 if zero_sum else size.players)))
    if zero_sum:
        rewards = np.concatenate([rewards, 1 - rewards], axis=-1)
    transitions = draw(_transitions((*size.cells, size.states)))
    game = Game(size, rewards, transitions, draw(st.integers(0, size.states - 1)))
    return draw(turn_based(game)) if draw(TURN_BASED) else game


def turn_based(game: Game) -> SearchStrategy[Game]:
    """Versions of `game` in which one player moves in each step and state."""
    return _movers(game.sizes).map(lambda mover: ref.turn_based_game(game, mover))


@cache
def _movers(size: Sizes) -> SearchStrategy[Array]:
    return arrays(int, size.cells[:2], elements=st.integers(0, size.players - 1))


@st.composite
def linear_games(draw: DrawFn, of: SearchStrategy[Sizes] | None = None) -> tuple[Game, Array]:
    """Zero-sum games, each cell a mixture of d ≤ 4 latent ones, with features [S, A, B, d]."""
    size, dimension = draw(sizes(2) if of is None else of), draw(st.integers(1, 4))
    features = draw(simplex_arrays((size.states, *size.actions, dimension)))
    reward_weights = draw(unit_arrays((size.horizon, dimension)))
    measures = draw(simplex_arrays((size.horizon, dimension, size.states)))
    first_state = draw(st.integers(0, size.states - 1))
    return ref.linear_game(features, reward_weights, measures, first_state), features


@cache
@st.composite
def strategies(draw: DrawFn, size: Sizes) -> Strategy:
    """Product strategies that vary by step and state."""
    return [draw(simplex_arrays((size.horizon, size.states, count))) for count in size.actions]


@cache
@st.composite
def data_distributions(draw: DrawFn, size: Sizes) -> Array:
    """Distributions d_h(s, a) [H, S, J]: uniform, uneven, or with cells that are never drawn."""
    weights = draw(unit_arrays(size.cells))
    floor = draw(FLOORS)
    weights = (weights if floor else weights > 0.2) + floor
    totals = weights.sum(axis=(1, 2), keepdims=True)
    return divide(weights, totals, at_zero=1 / weights[0].size)


@cache
def sample_sizes(least: float = 0, most: float = 12) -> SearchStrategy[int]:
    """Sample sizes from 10^least to 10^most, evenly on a log scale."""
    exponents = np.arange(least, most + 0.125, 0.25)
    return st.sampled_from(sorted({round(10**exponent) for exponent in exponents}))


ANY_SAMPLE_SIZE = sample_sizes(0, 3) | sample_sizes()


@st.composite
def datasets(
    draw: DrawFn,
    game: Game,
    samples: SearchStrategy[int] | None = None,
    distribution: Array | None = None,
) -> Dataset:
    """Datasets of independent tuples, by default from 1 to 1e12 a step.

    Hypothesis searches the sampler's seed too. So do not use these for a claim that may fail
    with probability δ: it would hunt down the failures that the claim permits.
    """
    if distribution is None:
        distribution = draw(data_distributions(game.sizes))
    count = draw(ANY_SAMPLE_SIZE if samples is None else samples)
    return ref.sample_dataset(game, distribution, count, np.random.default_rng(draw(SEEDS)))
