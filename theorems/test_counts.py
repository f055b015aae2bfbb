"""Sampled counts are close to their means, so that Ĉ is close to C."""

import itertools

import numpy as np
from hypothesis import strategies as st
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import random_game, random_strategy
from nashcheck.generators import data_distributions, sample_sizes
from nashcheck.papers.cui_du.instances import ANY_GAMES, ANY_SIZES, ZERO_SUM_GAMES, burn_in, redrawn
from reference_impl.sampling import multinomial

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
        yield at_most(
            chance_below(mean - deviation, cells), delta, live=deviation < mean, is_bound=False
        )
        yield control(
            "half the deviation", at_most(chance_below(mean - deviation / 2, cells), delta)
        )
        no_union = np.sqrt(2 * mean * np.log(1 / delta))
        yield control("no union over cells", at_most(chance_below(mean - no_union, cells), delta))


DISTRIBUTIONS = ANY_SIZES.flatmap(data_distributions)


def counts_and_means(run, distribution, samples):
    """Counts [datasets, H, S J] of n independent tuples at each step, and their means."""
    cells = distribution.reshape(len(distribution), -1)
    return multinomial(run.rng, np.full((run.trials, len(cells)), samples), cells), samples * cells


@monte_carlo(["cd-lemma-13", "cd-lemma-27"], distribution=DISTRIBUTIONS, samples=sample_sizes(1, 9))
def test_counts_fall_short_by_little(run, distribution, samples):
    """In every cell at once. A setting counts if the bound on the counts is above 0."""
    counts, means = counts_and_means(run, distribution, samples)
    share = np.sqrt(2 * np.log(means.size / DELTA) / means[means > 0].min())
    yield rarely_above(means - counts, share * means, DELTA, live=share < 1 < means[0].size)
    yield control("half the deviation", rarely_above(means - counts, share / 2 * means, DELTA))


@monte_carlo("cd-lemma-14", case=cases(ZERO_SUM_GAMES, sample_sizes(2, 6), ["full"], members=1))
def test_counts_are_within_a_factor(run, case):
    """A cell counts if its mean is above ι, since the left side is never more than the mean."""
    model = redrawn(case, run).model
    means = case.samples * case.distribution
    iota = ref.zero_sum_iota(case.model, DELTA)
    shortfall = means / np.maximum(model.counts, 1)
    yield rarely_above(shortfall, iota, DELTA, live=means > iota)
    yield control("no factor ι", rarely_above(shortfall, 1, DELTA))


@monte_carlo("cd-lemma-14", distribution=DISTRIBUTIONS, samples=sample_sizes(1, 5), stronger=True)
def test_common_cells_have_half_their_mean(run, distribution, samples):
    """The proof's own step: 2 serves for ι wherever the mean is at least 8 log(S A B H/δ)."""
    counts, means = counts_and_means(run, distribution, samples)
    common = np.where(means >= 8 * np.log(means.size / DELTA), means, 0)
    yield rarely_above(common, 2 * counts, DELTA, live=common > 0)
    yield control("no factor 2", rarely_above(common, counts, DELTA))


@monte_carlo("cd-prop-1", case=cases(ANY_GAMES, st.just(1), ["full"], members=1))
def test_coefficient_after_the_burn_in(run, case):
    """Ĉ ≤ 2 C, at exactly the burn-in."""
    model = redrawn(case, run, burn_in(case.distribution, DELTA)).model
    empirical = ref.empirical_coefficient(case.game, case.strategy, model)
    population = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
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
        yield rarely_above(auxiliary - main, auxiliary - kept, DELTA, live=kept > 0)
        yield rarely_above(np.where(mean > 1000 * log, mean / 2, 0), kept, DELTA, is_bound=False)
        yield control("counts that are not trimmed", rarely_above(auxiliary, main, DELTA))
