"""Datasets drawn directly as counts, so that n = 1e12 costs what n = 100 does.

Rewards are Bernoulli, the noisiest law on [0, 1] with a given mean.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from reference_impl.datasets import Dataset
from reference_impl.games import Game, Sizes
from reference_impl.numerics.arguments import as_distribution, as_strategy, game_sizes
from reference_impl.numerics.arrays import Array, joint
from reference_impl.numerics.stationary import distinct_steps
from reference_impl.numerics.validation import indices, require_record, require_shape
from reference_impl.strategies import Strategy, at_step

MOST_SAMPLES = 10**15
"""Beyond this numpy's binomial sampler is measurably wrong."""


def uniform_distribution(sizes: Sizes) -> Array:
    """The data distribution d_h(s, a) = 1/(S J): [H, S, J].

    Args:
        sizes: The game's sizes.
    """
    require_record("sizes", sizes)
    return np.full(sizes.cells, 1 / (sizes.states * sizes.joint_actions))


def multinomial(rng: Generator, trials: Array, probabilities: Array) -> Array:
    """Multinomial counts that never fall on a cell of probability 0.

    numpy gives its rounding remainder to the last cell, so the likeliest cell is drawn last.
    """
    order = np.argsort(probabilities, axis=-1, kind="stable")
    counts = rng.multinomial(trials, np.take_along_axis(probabilities, order, axis=-1))
    return np.take_along_axis(counts, np.broadcast_to(np.argsort(order), counts.shape), axis=-1)


def sample_outcomes(game: Game, counts: ArrayLike, rng: Generator) -> Dataset:
    """A dataset with given counts, whose rewards and next states are drawn independently.

    Args:
        game: The true game.
        counts: How often each cell is played [..., H, S, J].
        rng: The source of randomness.
    """
    visits = indices("counts", counts, MOST_SAMPLES + 1)
    require_shape("counts", visits, (*visits.shape[:-3], *game_sizes(game).cells), "[H, S, J]")
    return _with_rewards(game, multinomial(rng, visits, distinct_steps(game.transitions)), rng)


def sample_dataset(
    game: Game, distribution: ArrayLike, samples: float, rng: Generator, batch: tuple[int, ...] = ()
) -> Dataset:
    """n independent tuples at each step, with (s, a) drawn from d_h (Assumption 1).

    Args:
        game: The true game.
        distribution: d_h(s, a), as [H, S, J] or [H, S, A_1, ..., A_m].
        samples: n, at most 1e15.
        rng: The source of randomness.
        batch: The shape of a batch of independent datasets.
    """
    visits = sample_visits(game_sizes(game), distribution, samples, rng, batch)
    return sample_outcomes(game, visits, rng)


def sample_visits(
    sizes: Sizes, distribution: ArrayLike, samples: float, rng: Generator, batch: tuple[int, ...]
) -> Array:
    """n_h(s, a) [..., H, S, J], for n draws from d_h at each step."""
    trials = np.full((*batch, sizes.horizon), indices("samples", samples, MOST_SAMPLES + 1))
    cells = as_distribution(sizes, distribution).reshape(sizes.horizon, -1)
    return multinomial(rng, trials, cells).reshape(*batch, *sizes.cells)


def sample_episodes(
    game: Game, behaviour: Strategy, episodes: float, rng: Generator, batch: tuple[int, ...] = ()
) -> Dataset:
    """A dataset of K whole trajectories. Its steps depend on one another.

    Args:
        game: The true game.
        behaviour: The strategy that the players follow.
        episodes: K, at most 1e15.
        rng: The source of randomness.
        batch: The shape of a batch of independent datasets.
    """
    sizes = game_sizes(game)
    behaviour = as_strategy(sizes, behaviour, "behaviour")
    next_counts = np.zeros((*batch, *sizes.cells, sizes.states), dtype=int)
    present = np.zeros((*batch, sizes.states), dtype=int)
    present[..., game.initial_state] = indices("episodes", episodes, MOST_SAMPLES + 1)
    for h in range(sizes.horizon):
        visits = multinomial(rng, present, joint(at_step(behaviour, h)))
        next_counts[..., h, :, :, :] = multinomial(rng, visits, game.transitions[h])
        present = next_counts[..., h, :, :, :].sum(axis=(-3, -2))
    return _with_rewards(game, next_counts, rng)


def sample_rewards(game: Game, visits: Array, rng: Generator) -> Array:
    """What each player earns in all over each cell's visits: [..., H, S, J, m]."""
    reward_sums = rng.binomial(visits[..., None], game.rewards)
    if game.is_zero_sum:
        reward_sums[..., 1] = visits - reward_sums[..., 0]
    return reward_sums


def _with_rewards(game: Game, next_counts: Array, rng: Generator) -> Dataset:
    reward_sums = sample_rewards(game, next_counts.sum(-1), rng)
    return Dataset(game.sizes, reward_sums, next_counts, game.initial_state)
