"""Hypothesis strategies for games, datasets and strategies.

Each array is drawn in one of two ways: entry by entry from a coarse grid, which gives ties and
shrinks well, or from a seed, which is fast and fills large arrays with distinct values.
"""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import DrawFn, SearchStrategy

import reference_impl as ref
from reference_impl import Array, Dataset, Game, Sizes, Strategy
from reference_impl.arrays import divide

__all__ = ["data_distributions", "datasets", "games", "linear_games", "sizes", "strategies"]

Shape = tuple[int, ...]

GRID = st.sampled_from([0.0, 1.0, 0.5, 0.25, 0.75])
RANDOM = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@st.composite
def unit_arrays(draw: DrawFn, shape: Shape) -> Array:
    """Arrays with entries in [0, 1]."""
    style = draw(st.sampled_from(["entries", "ties", "distinct", "distinct"]))
    if style == "entries":
        return draw(arrays(float, shape, elements=GRID))
    entries = draw(RANDOM).random(shape)
    return np.round(2 * entries) / 2 if style == "ties" else entries


@st.composite
def simplex_arrays(draw: DrawFn, shape: Shape) -> Array:
    """Distributions along the last axis: mixed, with gaps, pure or nearly pure."""
    weights = draw(unit_arrays(shape))
    style = draw(st.sampled_from(["mixed", "skewed", "mixed", "pure", "nearly pure"]))
    if style == "skewed":
        weights = weights**4
    elif style != "mixed":
        weights = np.eye(shape[-1])[weights.argmax(-1)] + (0 if style == "pure" else 1e-6)
    return divide(weights, weights.sum(-1, keepdims=True), at_zero=1 / shape[-1])


@st.composite
def sizes(
    draw: DrawFn, players: int | None = None, horizon: int = 3, states: int = 3, actions: int = 3
) -> Sizes:
    """Sizes up to these. Unless `players` is given there are two to four."""

    def up_to(most: int) -> SearchStrategy[int]:
        return st.sampled_from([1, *range(2, most + 1), *range(2, most + 1)])

    count = players or draw(st.sampled_from([2, 2, 3, 3, 4]))
    own = [draw(up_to(actions if count < 4 else min(actions, 2))) for _ in range(count)]
    return Sizes(draw(up_to(horizon)), draw(up_to(states)), tuple(own))


@st.composite
def games(draw: DrawFn, of: SearchStrategy[Sizes] | None = None, *, zero_sum: bool = False) -> Game:
    """Markov games with sizes from `of`. Some are turn-based."""
    size = draw(sizes(2 if zero_sum else None) if of is None else of)
    rewards = draw(unit_arrays((*size.cells, 1 if zero_sum else size.players)))
    if zero_sum:
        rewards = np.concatenate([rewards, 1 - rewards], axis=-1)
    transitions = draw(simplex_arrays((*size.cells, size.states)))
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
    features = draw(simplex_arrays((size.states, *size.actions, dimension)))
    reward_weights = draw(unit_arrays((size.horizon, dimension)))
    measures = draw(simplex_arrays((size.horizon, dimension, size.states)))
    first_state = draw(st.integers(0, size.states - 1))
    return ref.linear_game(features, reward_weights, measures, first_state), features


@st.composite
def strategies(draw: DrawFn, size: Sizes) -> Strategy:
    """Product strategies that vary by step and state."""
    return [draw(simplex_arrays((size.horizon, size.states, count))) for count in size.actions]


@st.composite
def data_distributions(draw: DrawFn, size: Sizes) -> Array:
    """Distributions d_h(s, a) [H, S, J]: uniform, uneven, or with cells that are never drawn."""
    weights = draw(unit_arrays(size.cells))
    floor = draw(st.sampled_from([1.0, 0.05, 0.0]))
    weights = (weights if floor else weights > 0.2) + floor
    totals = weights.sum(axis=(1, 2), keepdims=True)
    return divide(weights, totals, at_zero=1 / weights[0].size)


def sample_sizes(least: float = 0, most: float = 12) -> SearchStrategy[int]:
    """Sample sizes from 10^least to 10^most, evenly on a log scale."""
    exponents = np.arange(least, most + 0.125, 0.25)
    return st.sampled_from(sorted({round(10**exponent) for exponent in exponents}))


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
    count = draw(sample_sizes(0, 3) | sample_sizes() if samples is None else samples)
    return ref.sample_dataset(game, distribution, count, draw(RANDOM))
