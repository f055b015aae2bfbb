"""Inputs for the solvers' tests and for the benchmarks."""

import itertools
from dataclasses import dataclass

import numpy as np

import reference_impl as ref
from nashcheck.bonuses import grid_bonus, smaller_of, tight_point_wise_bonus
from reference_impl.numerics.arrays import divide

SHARP = smaller_of(grid_bonus(0.025), tight_point_wise_bonus(0.025))


def dense(rng, shape):
    """Payoffs and counts [N, A, B], as every family gives them."""
    return rng.random(shape), rng.integers(1, 100, shape)


def some_unseen(rng, shape, seen=0.7):
    payoffs, counts = dense(rng, shape)
    return payoffs, counts * (rng.random(shape) < seen)


def mostly_unseen(rng, shape):
    return some_unseen(rng, shape, seen=0.2)


def unseen_columns(rng, shape):
    payoffs, counts = dense(rng, shape)
    return payoffs, counts * rng.integers(0, 2, (shape[0], 1, shape[2]))


def duplicate_rows(rng, shape):
    twins = np.arange(shape[1]) // 2
    return [table[:, twins] for table in dense(rng, shape)]


def constant_payoffs(rng, shape):
    return np.full(shape, 0.5), some_unseen(rng, shape, seen=0.8)[1]


def ties(rng, shape):
    return rng.integers(0, 2, shape).astype(float), rng.choice([0, 1, 4], shape)


def counts_of_every_size(rng, shape):
    return rng.random(shape), np.floor(1e9 ** rng.random(shape))


def logged_play(rng, shape):
    """Sample means under a lopsided product strategy, from 1 to 1e5 rounds."""
    count, *actions = shape
    behaviour = ref.joint([rng.dirichlet([0.5] * size, count) for size in actions])
    counts = rng.poisson(behaviour * 1e5 ** rng.random((count, 1))).reshape(shape)
    return divide(rng.binomial(counts, rng.random(shape)), counts), counts


FAMILIES = [
    dense,
    some_unseen,
    mostly_unseen,
    unseen_columns,
    duplicate_rows,
    constant_payoffs,
    ties,
    counts_of_every_size,
    logged_play,
]
LARGEST_WEIGHTS = [0, 1e-6, 1e-3, 0.1, 1, 10, 1e3]


def stage_problems(rng, count, rows, columns):
    """Payoffs and weights [count, A, B], in equal shares from each family and size of bonus."""
    kinds, problems = list(itertools.product(FAMILIES, LARGEST_WEIGHTS)), []
    for family, largest in kinds:
        payoffs, counts = family(rng, (-(-count // len(kinds)), rows, columns))
        weights = np.sqrt(divide(1.0, counts))
        problems.append([payoffs, largest * divide(weights, weights.max((1, 2), keepdims=True))])
    return rng.permutation(np.concatenate(problems, axis=1), axis=1)[:, :count]


def earned(payoffs, weights, mixes):
    """What each mix is sure of, from the definition."""
    mixes = mixes[..., None]
    return ((mixes * payoffs).sum(-2) - np.linalg.norm(mixes * weights, axis=-2)).min(-1)


def at_stake(payoffs, values):
    """The yardstick of errors: the largest payoff or the value, however large the weights are.

    Where all payoffs are 0 it is 1, the size of the families' payoffs.
    """
    largest = abs(payoffs).max(axis=(-2, -1))
    return np.maximum(np.where(largest > 0, largest, 1), abs(values))


def random_game(rng, horizon, states, actions):
    sizes = ref.Sizes(horizon, states, actions)
    rewards = rng.random((*sizes.cells, sizes.players))
    return ref.Game(sizes, rewards, rng.dirichlet(np.ones(states), sizes.cells))


def sampled_model(game, samples, rng, batch=()):
    uniform = ref.uniform_distribution(game.sizes)
    return ref.estimate(ref.sample_dataset(game, uniform, samples, rng, batch))


def random_model(seed, horizon, states, actions, samples):
    rng = np.random.default_rng(seed)
    return sampled_model(random_game(rng, horizon, states, actions), samples, rng)


@dataclass
class SparseModel:
    """A `Model` and nothing more, in which each cell has a few successors."""

    sizes: ref.Sizes
    counts: ref.Array
    samples: ref.Array
    rewards: ref.Array
    start: ref.Array
    successors: ref.Array

    def expected_next(self, step, value):
        return value[..., self.successors[step]].mean(-1) * (self.counts[step] > 0)


def sparse_model(seed, horizon, states, actions, visits):
    """About so many visits to each cell, and three successors."""
    rng, sizes = np.random.default_rng(seed), ref.Sizes(horizon, states, actions)
    counts = rng.poisson(visits, sizes.cells).astype(float)
    rewards = rng.random((*sizes.cells, sizes.players)) * (counts[..., None] > 0)
    successors = rng.integers(states, size=(*sizes.cells, 3))
    return SparseModel(sizes, counts, counts.sum((1, 2)), rewards, np.eye(1, states)[0], successors)
