"""The samplers' laws. Each test of a law raises a false alarm for under one seed in 1e6."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

import reference_impl as ref
from tests.reference import slow_loops as slow
from tests.reference.examples import assert_close, example

DRAWS, ALARM = 4000, 1e-10
"""No test makes more than 5,000 comparisons, each with this chance in either tail."""


def assert_binomial(successes, trials, chance):
    assert (binom.cdf(successes, trials, chance) > ALARM).all()
    assert (binom.sf(np.subtract(successes, 1), trials, chance) > ALARM).all()


def assert_follows_the_game(x, data, trials, cells):
    """Each count of a cell's outcomes is binomial, in its mean and in its whole law."""
    for counts, chances in ((data.next_counts, x.transitions), (data.reward_sums, x.rewards)):
        counts, chances = x.sizes.unflatten(counts), cells[..., None] * chances
        assert_binomial(counts.sum(0), DRAWS * trials, chances)
        for k in range(trials + 1):
            assert_binomial((counts == k).sum(0), DRAWS, binom.pmf(k, trials, chances))
    assert (data.counts.sum((-2, -1)) == trials).all()
    assert data.initial_state == x.start


@pytest.mark.parametrize("zero_sum", [False, True])
def test_tuples_follow_the_distribution_and_the_game(zero_sum):
    x = example((2, 3, (2, 3)), zero_sum=zero_sum)
    held = np.array([step / step.sum() for step in x.counts])
    data = ref.sample_dataset(x.game, held, 5, np.random.default_rng(0), (DRAWS,))
    assert_follows_the_game(x, data, 5, held)
    assert (data.reward_sums.sum(-1) == data.counts).all() == zero_sum


def test_episodes_follow_the_behaviour_and_the_game():
    x = example((3, 2, (2, 3, 2)))
    data = ref.sample_episodes(x.game, x.strategy, 5, np.random.default_rng(0), (DRAWS,))
    assert_follows_the_game(x, data, 5, slow.occupancy(x, x.strategy))
    assert_close(data.next_counts[:, :-1].sum((2, 3)), data.counts[:, 1:].sum(-1))


def test_the_steps_of_a_dataset_are_independent():
    x = example((2, 2, (1, 1)))
    held = ref.uniform_distribution(x.sizes)
    data = ref.sample_dataset(x.game, held, 1, np.random.default_rng(0), (DRAWS,))
    arrived, present = data.next_counts[:, 0, ..., 0].sum((1, 2)), data.counts[:, 1, 0, 0]
    pairs, first = Counter(zip(arrived, present, strict=True)), x.transitions[0, ..., 0].mean()
    for pair in itertools.product([0, 1], repeat=2):
        assert_binomial(pairs[pair], DRAWS, (first if pair[0] else 1 - first) / 2)


def test_the_uniform_distribution():
    assert_close(ref.uniform_distribution(ref.Sizes(2, 3, (5, 2))), np.full((2, 3, 10), 1 / 30))


def test_outcomes_keep_the_given_counts():
    x = example((2, 3, (2, 3)), visits=1e12)
    counts = x.counts.reshape(x.sizes.cells) * np.ones((4, 5, 1, 1, 1))
    data = ref.sample_outcomes(x.game, counts, np.random.default_rng(0))
    assert (data.counts == counts).all()
    model, seen = ref.estimate(data), counts[..., None] > 0
    assert_close(model.rewards, seen * x.game.rewards, 2e-5)
    assert_close(model.transitions, seen * x.game.transitions, 2e-5)


@pytest.mark.parametrize("samples", [0, 1, 10**15])
def test_any_size_is_drawn_exactly_and_never_off_the_support(samples):
    rng, x = np.random.default_rng(0), example((1, 5, (2, 3)))
    x.transitions[..., -2:] = 0
    x.transitions /= x.transitions.sum(-1, keepdims=True)
    held = np.append(rng.dirichlet([1] * 27), [0, 0, 0]).reshape(x.sizes.cells)
    data = ref.sample_dataset(x.game, held, samples, rng, (20, 10))
    assert data.counts.sum((-2, -1)).tolist() == np.full((20, 10, 1), samples).tolist()
    assert not data.counts[..., held == 0].any()
    assert not data.next_counts[..., -2:].any()
    counts = np.full(x.sizes.cells, samples)
    assert (ref.sample_outcomes(x.game, counts, rng).counts == samples).all()
    assert ref.sample_episodes(x.game, x.strategy, samples, rng).counts.sum() == samples
