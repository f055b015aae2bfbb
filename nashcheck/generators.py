"""Hypothesis strategies for games, datasets and strategies.

Each array is drawn in one of two ways: entry by entry from a coarse grid, which gives ties and
shrinks well, or from a seed, which is fast and fills large arrays with distinct values.
"""

from functools import cache

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import DrawFn, SearchStrategy

import reference_impl as ref
from reference_impl import Array, Dataset, Game, Sizes, Strategy
from reference_impl.numerics.arrays import divide

__all__ = ["data_distributions", "datasets", "games", "linear_games", "sizes", "strategies"]

Shape = tuple[int, ...]

GRID = st.sampled_from([0.0, 1.0, 0.5, 0.25, 0.75])
SEEDS = st.integers(0, 2**32 - 1)
UNIT_STYLES = st.sampled_from(["entries", "extremes", "ties", "distinct", "distinct", "distinct"])
SIMPLEX_STYLES = st.sampled_from(["mixed", "skewed", "mixed", "pure", "nearly pure"])
PLAYERS = st.sampled_from([2, 2, 3, 3, 4])
FLOORS = st.sampled_from([1.0, 0.05, 0.0])

# Hypothesis validates each new strategy object, which costs more than a draw. So the inner
# strategies are cached, and arrays are drawn by plain functions.


@cache
def _grid_arrays(shape: Shape) -> SearchStrategy[Array]:
    return arrays(float, shape, elements=GRID)


@cache
def _up_to(most: int) -> SearchStrategy[int]:
    """1 to `most`, where 1 is half as likely as the others."""
    return st.sampled_from([1, *range(2, most + 1), *range(2, most + 1)])


def _unit_array(draw: DrawFn, shape: Shape) -> Array:
    """Arrays with entries in [0, 1]."""
    style = draw(UNIT_STYLES)
    if style == "entries":
        return draw(_grid_arrays(shape))
    entries = np.random.default_rng(draw(SEEDS)).random(shape)
    levels = {"extremes": 1, "ties": 2}.get(style)
    return entries if levels is None else np.round(levels * entries) / levels


def _simplex_array(draw: DrawFn, shape: Shape) -> Array:
    """Distributions along the last axis: mixed, with gaps, pure or nearly pure."""
    weights, style = _unit_array(draw, shape), draw(SIMPLEX_STYLES)
    if style == "skewed":
        weights = weights**4
    elif style != "mixed":
        weights = np.eye(shape[-1])[weights.argmax(-1)] + (0 if style == "pure" else 1e-6)
    return divide(weights, weights.sum(-1, keepdims=True), at_zero=1 / shape[-1])


unit_arrays, simplex_arrays = st.composite(_unit_array), st.composite(_simplex_array)


@cache
@st.composite
def sizes(
    draw: DrawFn, players: int | None = None, horizon: int = 3, states: int = 3, actions: int = 3
) -> Sizes:
    """Sizes up to these. Unless `players` is given there are two to four."""
    count = players or draw(PLAYERS)
    own = [draw(_up_to(actions if count < 4 else min(actions, 2))) for _ in range(count)]
    return Sizes(draw(_up_to(horizon)), draw(_up_to(states)), tuple(own))


@st.composite
def games(draw: DrawFn, of: SearchStrategy[Sizes] | None = None, *, zero_sum: bool = False) -> Game:
    """Markov games with sizes from `of`. Some are turn-based."""
    size = draw(sizes(2 if zero_sum else None) if of is None else of)
    rewards = _unit_array(draw, (*size.cells, 1 if zero_sum else size.players))
    if zero_sum:
        rewards = np.concatenate([rewards, 1 - rewards], axis=-1)
    transitions = _simplex_array(draw, (*size.cells, size.states))
    game = Game(size, rewards, transitions, draw(st.integers(0, size.states - 1)))
    return draw(turn_based(game)) if draw(st.integers(0, 7)) == 7 else game


def turn_based(game: Game) -> SearchStrategy[Game]:
    """Versions of `game` in which one player moves in each step and state."""
    movers = arrays(int, game.sizes.cells[:2], elements=st.integers(0, game.sizes.players - 1))
    return movers.map(lambda mover: ref.turn_based_game(game, mover))


@st.composite
def linear_games(draw: DrawFn, of: SearchStrategy[Sizes] | None = None) -> tuple[Game, Array]:
    """Zero-sum games, each cell a mixture of d ≤ 4 latent ones, with features [S, A, B, d]."""
    size, dimension = draw(sizes(2) if of is None else of), draw(st.integers(1, 4))
    features = _simplex_array(draw, (size.states, *size.actions, dimension))
    reward_weights = _unit_array(draw, (size.horizon, dimension))
    measures = _simplex_array(draw, (size.horizon, dimension, size.states))
    first_state = draw(st.integers(0, size.states - 1))
    return ref.linear_game(features, reward_weights, measures, first_state), features


@cache
@st.composite
def strategies(draw: DrawFn, size: Sizes) -> Strategy:
    """Product strategies that vary by step and state."""
    return [_simplex_array(draw, (size.horizon, size.states, count)) for count in size.actions]


@cache
@st.composite
def data_distributions(draw: DrawFn, size: Sizes) -> Array:
    """Distributions d_h(s, a) [H, S, J]: uniform, uneven, or with cells that are never drawn."""
    weights = _unit_array(draw, size.cells)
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
