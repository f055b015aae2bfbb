"""Sampled counts are close to their means, so that Ĉ is close to C."""

import itertools

import numpy as np
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import random_game, random_strategy
from nashcheck.ideal import noiseless_model

SAMPLES = np.logspace(1, 9, 33).round()
CELLS_AND_DELTAS = list(itertools.product([2, 4, 27, 4096], [0.9, 0.1, 1e-4]))


def chance_below(threshold, cells):
    """A union bound, of exact binomial tails, on some count of uniform data being below it."""
    return cells * binom.cdf(np.ceil(threshold) - 1, SAMPLES, 1 / cells)


@exact(["cd-lemma-13", "cd-lemma-27"])
def test_counts_are_near_their_means():
    """Uniform data, where every cell has p_min. A negative threshold does not count."""
    for cells, delta in CELLS_AND_DELTAS:
        mean = SAMPLES / cells
        deviation = np.sqrt(2 * mean * np.log(cells / delta))
        yield at_most(chance_below(mean - deviation, cells), delta, live=deviation < mean)
        yield control(
            "half the deviation", at_most(chance_below(mean - deviation / 2, cells), delta)
        )
        no_union = np.sqrt(2 * mean * np.log(1 / delta))
        yield control("no union over cells", at_most(chance_below(mean - no_union, cells), delta))


@exact("cd-lemma-14")
def test_counts_are_within_a_factor():
    """With the paper's ι and with its proof's. A threshold of 1 or less does not count."""
    for cells, delta in CELLS_AND_DELTAS:
        mean = SAMPLES / cells
        model = noiseless_model(ref.matrix_game(np.zeros((cells, 1))), mean[:, None, None, None])
        for iota in (ref.zero_sum_iota(model, delta), 8 * np.log(cells / delta)):
            chance = np.where(mean > iota, chance_below(mean / iota, cells), 0)
            yield at_most(chance, delta, live=mean > iota)
        yield control("no factor ι", at_most(chance_below(mean, cells), delta))


@monte_carlo("cd-prop-1")
def test_coefficient_after_the_burn_in(run):
    """Ĉ ≤ 2 C for a random strategy, at exactly the burn-in."""
    for sizes in (ref.Sizes(2, 2, (2, 3)), ref.Sizes(1, 1, (4, 4, 4))):
        game = random_game(run.rng, sizes)
        strategy = ref.uniform_strategy(sizes)
        distribution = ref.uniform_distribution(sizes)
        samples = np.ceil(8 * np.log(distribution.size / DELTA) / distribution.min())
        data = ref.sample_dataset(game, distribution, samples, run.rng, (run.trials,))
        empirical = ref.empirical_coefficient(game, strategy, ref.estimate(data))
        population = ref.unilateral_coefficient(game, strategy, distribution)
        yield rarely_above(empirical, 2 * population, DELTA)
        yield control("no factor 2", rarely_above(empirical, population, DELTA))


@monte_carlo("cd-subsampling")
def test_subsampling_keeps_a_constant_share(run):
    """The trimmed counts of one half fit inside the other half's, and are still a constant share.

    The share is half of a half's mean, for states whose mean is above 1000 log(H S/δ).
    """
    sizes = ref.Sizes(3, 3, (2, 2))
    game = random_game(run.rng, sizes)
    behaviour = random_strategy(run.rng, sizes)
    log = np.log(sizes.horizon * sizes.states / DELTA)
    for episodes in (2e4, 1e7):
        halves = ref.sample_episodes(game, behaviour, episodes, run.rng, (2, run.trials))
        main, auxiliary = halves.counts.sum(-1)
        kept = np.maximum(auxiliary - 10 * np.sqrt(auxiliary * log), 0)
        mean = episodes * ref.occupancy(game, behaviour).sum(-1)
        yield rarely_above(kept, main, DELTA, live=kept > 0)
        yield rarely_above(np.where(mean > 1000 * log, mean / 2, 0), kept, DELTA)
        yield control("counts that are not trimmed", rarely_above(auxiliary, main, DELTA))
