"""Sampled counts are close to their means, so that Ĉ is close to C."""

import itertools

import numpy as np
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import at_most, exact, monte_carlo, rarely_above, wrong
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import random_game, random_strategy, uneven_distribution
from nashcheck.ideal import noiseless_model

SAMPLES = np.logspace(1, 9, 33).round()
CELLS_AND_DELTAS = list(itertools.product([2, 4, 27, 4096], [0.9, 0.1, 1e-4]))


def chance_below(threshold, cells):
    """A union bound, of exact binomial tails, on some count of uniform data being below it."""
    return cells * binom.cdf(np.ceil(threshold) - 1, SAMPLES, 1 / cells)


@exact(
    ["cd-lemma-13", "cd-lemma-27", "cd-prop-1"],
    controls=[
        wrong("a logarithm without the number of cells", union=0),
        wrong("half the deviation", scale=0.5),
    ],
)
def test_counts_are_near_their_means(union=1, scale=1):
    """Uniform data, where every cell has p_min. A negative threshold does not count."""
    for cells, delta in CELLS_AND_DELTAS:
        mean = SAMPLES / cells
        threshold = (1 - scale * np.sqrt(2 * np.log(cells**union / delta) / mean)) * mean
        yield at_most(chance_below(threshold, cells), delta, live=threshold > 0)


@exact("cd-lemma-14", controls=[wrong("a bound without ι", power=0)])
def test_counts_are_within_a_factor(power=1):
    """With the paper's ι and with its proof's. A threshold of 1 or less does not count."""
    for cells, delta in CELLS_AND_DELTAS:
        model = noiseless_model(
            ref.matrix_game(np.zeros((cells, 1))), SAMPLES[:, None, None, None] / cells
        )
        for iota in (ref.zero_sum_iota(model, delta), 8 * np.log(cells / delta)):
            threshold = SAMPLES / cells / iota**power
            chance = np.where(threshold > 1, chance_below(threshold, cells), 0)
            yield at_most(chance, delta, live=threshold > 1)


@monte_carlo(
    ["cd-prop-1", "cd-lemma-13", "cd-lemma-27"],
    controls=[wrong("a burn-in without its factor 8", factor=1)],
)
def test_coefficient_after_the_burn_in(run, factor=8):
    """At exactly the burn-in: d ≤ 2 d̂ in every cell, and with it Ĉ ≤ 2 C for a random strategy."""
    for sizes in (ref.Sizes(2, 2, (2, 3)), ref.Sizes(2, 3, (2, 3, 2))):
        game, strategy = random_game(run.rng, sizes), random_strategy(run.rng, sizes)
        for distribution in (ref.uniform_distribution(sizes), uneven_distribution(run.rng, sizes)):
            samples = np.ceil(factor * np.log(distribution.size / DELTA) / distribution.min())
            model = ref.estimate(
                ref.sample_dataset(game, distribution, samples, run.rng, (run.trials,))
            )
            yield rarely_above(samples * distribution, 2 * model.counts, DELTA)
            empirical = ref.empirical_coefficient(game, strategy, model)
            yield rarely_above(
                empirical, 2 * ref.unilateral_coefficient(game, strategy, distribution), DELTA
            )


@monte_carlo("cd-subsampling", controls=[wrong("counts that are not trimmed", trim=0)])
def test_subsampling_keeps_a_constant_share(run, trim=10):
    """The trimmed counts of one half fit inside the other half's, and are still a constant share.

    The share is half of a half's mean, for states whose mean is above 1000 log(H S/δ).
    """
    sizes = ref.Sizes(3, 3, (2, 2))
    game, behaviour = random_game(run.rng, sizes), random_strategy(run.rng, sizes)
    log = np.log(sizes.horizon * sizes.states / DELTA)
    for episodes in (2e4, 1e7):
        main, auxiliary = ref.sample_episodes(
            game, behaviour, episodes, run.rng, (2, run.trials)
        ).counts.sum(-1)
        kept = np.maximum(auxiliary - trim * np.sqrt(auxiliary * log), 0)
        mean = episodes * ref.occupancy(game, behaviour).sum(-1)
        yield rarely_above(kept, main, DELTA, live=kept > 0)
        yield rarely_above(np.where(mean > 1000 * log, mean / 2, 0), kept, DELTA)
