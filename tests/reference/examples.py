"""Random games, data and strategies, kept both as plain tables and as the reference's objects."""

import itertools
from dataclasses import dataclass

import numpy as np

import reference_impl as ref

DELTA = 0.07
TWO_PLAYERS = [(1, 1, (1, 1)), (1, 1, (3, 2)), (2, 3, (1, 2)), (3, 2, (2, 3))]
ANY_PLAYERS = [*TWO_PLAYERS, (2, 2, (3,)), (2, 3, (3, 2, 2)), (2, 1, (2, 1, 3, 2))]


@dataclass
class Example:
    """Tables are indexed [h][s][a_1]..[a_m], and the game starts in its middle state."""

    sizes: ref.Sizes
    rewards: np.ndarray
    transitions: np.ndarray
    reward_sums: np.ndarray
    next_counts: np.ndarray
    strategy: list

    @property
    def start(self):
        return self.sizes.states // 2

    @property
    def counts(self):
        return self.next_counts.sum(-1)

    @property
    def joint_actions(self):
        return list(itertools.product(*map(range, self.sizes.actions)))

    @property
    def game(self):
        return ref.markov_game(self.rewards, self.transitions, self.start)

    @property
    def data(self):
        return ref.from_counts(self.next_counts, self.reward_sums, self.start)

    @property
    def model(self):
        return ref.estimate(self.data)


def example(shape, seed=0, *, visits=1e8, unseen=0.15, zero_sum=False):
    """Cells have unequal counts near `visits`, and about a share `unseen` of them has none."""
    rng, sizes = np.random.default_rng(seed), ref.Sizes(*shape)
    cells = (sizes.horizon, sizes.states, *sizes.actions)
    rewards = rng.random((*cells, sizes.players))
    if zero_sum:
        rewards[..., 1] = 1 - rewards[..., 0]
    transitions = rng.dirichlet([1] * sizes.states, cells)
    counts = np.ceil(visits * rng.uniform(0.1, 1, cells)) * (rng.random(cells) >= unseen)
    next_counts = rng.multinomial(counts.astype(int), transitions).astype(float)
    reward_sums = rng.binomial(counts.astype(int)[..., None], rewards).astype(float)
    strategy = random_strategy(sizes, rng)
    return Example(sizes, rewards, transitions, reward_sums, next_counts, strategy)


def random_strategy(sizes, rng, batch=()):
    return [rng.dirichlet([1] * count, (*batch, *sizes.cells[:2])) for count in sizes.actions]


def batched_model(examples):
    """The examples' datasets along a first axis."""
    datasets = [one.data for one in examples]
    reward_sums = np.stack([data.reward_sums for data in datasets])
    next_counts = np.stack([data.next_counts for data in datasets])
    return ref.estimate(ref.Dataset(examples[0].sizes, reward_sums, next_counts, examples[0].start))


def assert_close(actual, expected, tolerance=1e-12):
    """Equal in shape, and in value to this tolerance, absolute plus relative."""
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    np.testing.assert_allclose(actual, expected, tolerance, tolerance, equal_nan=False, strict=True)
