"""The counts are near their means, and so Ĉ is near C."""

import itertools
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import random_game, random_strategy
from nashcheck.generators import data_distributions, sample_sizes
from nashcheck.papers.cui_du.instances import ANY_GAMES, ANY_SIZES, ZERO_SUM_GAMES, burn_in, redrawn
from nashcheck.proving import (
    All,
    Sum,
    have,
    implies,
    named,
    proof,
    sqrt,
    statement,
    step,
    substitute,
    suppose,
    variant,
    where,
    written_out,
)
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_is_steep,
    exp_of_log,
    exp_of_sum,
    is_whole,
    log,
    log_increases,
    log_of_two,
    never_fails,
)
from nashcheck.proving.lemmas import scaling, times, u, v, w
from reference_impl.sampling import multinomial

from ..notation.coverage import C, C_bounds, C_hat, C_hat_is_at_most, C_is_finite, covered
from ..notation.data_distribution import (
    chernoff,
    has_law,
    iid,
    law,
    law_is_a_law,
    p_min,
    p_min_is_least,
)
from ..notation.estimates import constants, delta, iota, iota_is, iota_is_large, setting, union_size
from ..notation.games import H, S, h, pi, s, zero_sum
from ..notation.mixes import J, a, m
from ..notation.occupancy import need
from ..notation.samples import (
    D,
    counts_add_up,
    counts_are_whole,
    fails,
    holds_everywhere,
    is_likelier,
    n,
    visits,
)
from ..notation.worlds import WORLDS

# Lemma 27

log_cells = log(S * J * H / delta)

after_burn_in = n >= 8 * log_cells / p_min


def coefficients_within(factor):
    """The event that Ĉ(π) ≤ factor · C(π) for every π whose C is finite."""
    return All(pi, implies(C_is_finite(pi), covered(pi) & (C_hat(pi) <= factor * C(pi))))


count_slack = named("shortfall", sqrt(2 * log_cells / (n * p_min)))
counts_are_close = All([h, s, a], visits >= (1 - count_slack) * n * law)

coefficients_are_close = coefficients_within(2)
as_the_paper_states = (
    fails(counts_are_close & implies(after_burn_in, coefficients_are_close)) <= delta
)
# Theorems 2 and 4 share δ with another event, and so need these too.
likelier = (fails(coefficients_within(3)) <= 2 * delta / 3) & (
    fails(coefficients_within(4)) <= delta / 2
)
# With probability 1 − δ every count is near its mean, and after the burn-in Ĉ ≤ 2 C. `likelier`
# adds that Ĉ ≤ 3 C and Ĉ ≤ 4 C then need only a part of δ.
lemma_27 = statement(
    "cd-lemma-27", as_the_paper_states & implies(after_burn_in, likelier), [*setting, has_law, iid]
)

cell_count = S * J * H
many_cells = have(cell_count / delta >= 1, constants)


def by_cases(event, chance, certain, always, *otherwise):
    """Derive that the event fails with at most this chance, by cases on the formula `certain`.

    Where it holds, `always` must show the event. Elsewhere, `otherwise` must bound the chance.
    """
    sure = never_fails(D, event).provided(have(event, suppose(certain), always).for_all(D))
    return have(
        fails(event) <= chance, sure.discharge(certain), have(chance >= 0, constants), otherwise
    )


def in_every_cell(event, chance, each):
    """Derive that the event fails in some cell with at most this chance, by the union bound.

    `each` must show that it fails in one cell with at most the chance over the number of cells.
    """
    anywhere = holds_everywhere([h, s, a], event, chance / cell_count, each)
    shares = have(cell_count * (chance / cell_count) == chance)
    return have(fails(All([h, s, a], event)) <= chance, anywhere, shares)


def tail(exponent, odds):
    """Reasons for 1/exp(exponent) ≤ 1/odds, if log(odds) ≤ exponent."""
    inverse = have(implies((v > 0) & (v <= u), 1 / u <= 1 / v))
    return [
        inverse(u=exp(exponent), v=odds),
        exp_of_log(u=odds),
        exp_increases(u=log(odds), v=exponent),
    ]


def coefficients_follow(event, factor, *by):
    """Derive Ĉ ≤ factor · C on the event. `by` must show each count is at least its mean/factor."""
    counted = have(law <= factor * visits / n, by, suppose(event), constants)
    bounded = have(need <= factor * C(pi) * visits / n, C_bounds, times(C(pi), counted, C_bounds))
    least = C_hat_is_at_most(factor * C(pi), bounded, C_bounds)
    return least.discharge(C_is_finite(pi)).for_all(pi)


def within_factor(factor, part):
    """Derive that after the burn-in, Ĉ ≤ factor · C fails with probability at most part · δ."""
    loss = 1 - Fraction(1, factor)
    enough = visits >= (1 - loss) * n * law

    alone = (H == 1) & (S == 1) & (J == 1)
    only_cell = [
        [written_out(s, Sum(a, one), 1), written_out(a, substitute(one, {s: 1}), 1)]
        for one in (visits, law)
    ]
    whole = have(implies(alone, (visits == n) & (law == 1)), only_cell, counts_add_up, law_is_a_law)
    several = have(alone | (cell_count >= 2), [is_whole(size) for size in (H, S, J)])
    doubled = have(alone | (cell_count / delta >= 2), several, constants)

    exponent = loss**2 * n * law / 2
    mean = have(implies((v > 0) & (v <= w) & (n >= 8 * u / v) & (n >= 1), 8 * u <= n * w))
    spare = exponent - log_cells
    steep = have(
        alone | (law == 0) | (exp(spare) >= 1 / part),
        [mean(u=log_cells, v=p_min, w=law), suppose(after_burn_in), p_min_is_least, constants],
        [doubled, log_increases(u=2, v=cell_count / delta), log_of_two],
        [exp_is_steep(u=spare), exp_increases(u=log(2), v=spare), exp_of_log(u=2)],
    )
    rare = have(implies((u >= 1 / part) & (v >= 1) & (w == u * v), 1 / w <= part / v))
    each = by_cases(
        enough,
        part * delta / cell_count,
        alone | (law == 0),
        [whole, counts_are_whole, constants],
        [
            chernoff()(slack=loss),
            steep,
            many_cells,
            have(1 / (cell_count / delta) == delta / cell_count),
        ],
        have(
            exp(exponent) == exp(spare) * (cell_count / delta),
            exp_of_sum(u=spare, v=log_cells),
            exp_of_log(u=cell_count / delta),
            many_cells,
        ),
        rare(u=exp(spare), v=cell_count / delta, w=exp(exponent)),
    )
    event = All([h, s, a], enough)
    follows = is_likelier(event, coefficients_follow(event, factor))
    goal = fails(coefficients_within(factor)) <= part * delta
    likely = have(goal, in_every_cell(enough, part * delta, each), follows)
    return step(
        rf"After the burn-in, $\hat C \le {factor} C$ fails with at most {part} of $\delta$.",
        likely.discharge(after_burn_in),
    )


@proof(
    lemma_27, WORLDS, controls=[variant("a chance of δ/2", fails(counts_are_close) <= delta / 2)]
)
def test_counts_are_near_their_means_by_chernoff():
    """With probability 1 − δ every count is near its mean, so after the burn-in Ĉ ≤ 2 C.

    The proof is Chernoff's bound in each cell that can be drawn, and a union bound.
    """
    close = visits >= (1 - count_slack) * n * law
    logarithm = have(
        log_cells >= 0, many_cells, log_increases(u=1, v=cell_count / delta), log_of_two
    )
    square = have(implies((u >= 0) & (w > 0), sqrt(2 * u / w) ** 2 * w == 2 * u))
    squared = have(
        count_slack**2 * n * p_min == 2 * log_cells,
        [
            square(u=log_cells, w=n * p_min),
            logarithm,
            have(n * p_min > 0, constants, p_min_is_least),
        ],
    )
    exponent = count_slack**2 * n * law / 2
    large = have(
        (law == 0) | (log_cells <= exponent),
        [squared, p_min_is_least, scaling(u=p_min, v=law, w=count_slack**2 * n)],
        have(count_slack**2 * n >= 0, constants),
    )
    each = by_cases(
        *(close, delta / cell_count, law == 0, counts_are_whole),
        [chernoff()(slack=count_slack), large, tail(exponent, cell_count / delta), many_cells],
        have(1 / (cell_count / delta) == delta / cell_count),
    )

    everywhere = step(
        "By the union bound, every count is likely to be near its mean.",
        in_every_cell(close, delta, each),
    )

    half = have(implies((u**2 * n * v == 2 * w) & (v > 0) & (n >= 8 * w / v) & (n >= 1), u <= 0.5))
    small = have(
        count_slack <= 0.5,
        half(u=count_slack, v=p_min, w=log_cells),
        squared,
        suppose(after_burn_in),
        p_min_is_least,
        constants,
    )
    means = times(n * law, small, have(n * law >= 0, constants, law_is_a_law))
    enough = have(n * law <= 2 * visits, means, suppose(counts_are_close))
    coefficients = step(
        r"After the burn-in, each count then has half its mean, so that $\hat C \le 2 C$.",
        coefficients_follow(counts_are_close, 2, enough).discharge(after_burn_in),
    )
    both = have(
        counts_are_close & coefficients.formula,
        coefficients,
        suppose(counts_are_close).for_all([h, s, a]),
    )
    likelier = [within_factor(3, Fraction(2, 3)), within_factor(4, Fraction(1, 2))]
    return [everywhere, is_likelier(counts_are_close, both), likelier]


# Lemma 13, and the checks of both

# With probability 1 − δ every count is near its mean, and after the burn-in Ĉ ≤ 2 C.
lemma_13 = statement("cd-lemma-13", as_the_paper_states, [*setting, zero_sum, has_law, iid])


@proof(lemma_13, WORLDS, controls=[variant("that it never fails", fails(counts_are_close) == 0)])
def test_counts_of_two_players():
    """In a zero-sum game, with probability 1 − δ every count is near its mean.

    This is Lemma 27 for two players.
    """
    return lemma_27


SAMPLES = np.logspace(1, 9, 33).round()
CELLS_AND_DELTAS = list(itertools.product([2, 4, 27, 4096], [0.9, 0.1, 1e-4]))


def chance_below(threshold, cells):
    """A bound on the chance that some count of uniform data is below the threshold, for each n.

    It is the sum of the cells' exact binomial tails.
    """
    return cells * binom.cdf(np.ceil(threshold) - 1, SAMPLES, 1 / cells)


@exact(["cd-lemma-13", "cd-lemma-27"])
def test_counts_are_near_their_means():
    """On uniform data, the cells' exact chances of too low a count sum to at most δ.

    Too low is below mean − √(2 · mean · log(cells/δ)). A case counts if that is positive.
    """
    for cells, risk in CELLS_AND_DELTAS:
        mean = SAMPLES / cells
        deviation = np.sqrt(2 * mean * np.log(cells / risk))
        yield at_most(
            chance_below(mean - deviation, cells), risk, live=deviation < mean, is_bound=False
        )
        yield control(
            "half the deviation", at_most(chance_below(mean - deviation / 2, cells), risk)
        )
        no_union = np.sqrt(2 * mean * np.log(1 / risk))
        yield control("no union over cells", at_most(chance_below(mean - no_union, cells), risk))


DISTRIBUTIONS = ANY_SIZES.flatmap(data_distributions)


def counts_and_means(run, distribution, samples):
    """Counts [datasets, H, S J] of n independent tuples at each step, and their means."""
    cells = distribution.reshape(len(distribution), -1)
    return multinomial(run.rng, np.full((run.trials, len(cells)), samples), cells), samples * cells


@monte_carlo(["cd-lemma-13", "cd-lemma-27"], distribution=DISTRIBUTIONS, samples=sample_sizes(1, 9))
def test_counts_fall_short_by_little(run, distribution, samples):
    """With probability 1 − δ, no count is short of its mean by more than a fixed fraction of it.

    The fraction is √(2 log(cells/δ)/(n p_min)), and a setting counts if it is below 1.
    """
    counts, means = counts_and_means(run, distribution, samples)
    share = np.sqrt(2 * np.log(means.size / DELTA) / means[means > 0].min())
    yield rarely_above(means - counts, share * means, DELTA, live=share < 1 < means[0].size)
    yield control("half the deviation", rarely_above(means - counts, share / 2 * means, DELTA))


# Proposition 1

# After the burn-in, with probability 1 − δ, Ĉ(π) ≤ 2 C(π) for every π.
prop_1 = statement(
    "cd-prop-1", fails(coefficients_are_close) <= delta, [*setting, has_law, iid, after_burn_in]
)


@proof(
    prop_1,
    WORLDS,
    controls=[variant("a chance of δ/2", fails(coefficients_are_close) <= delta / 2)],
)
def test_coefficients_are_close():
    """After the burn-in, with probability 1 − δ every strategy has Ĉ ≤ 2 C.

    This is the second part of Lemma 27.
    """
    both = counts_are_close & implies(after_burn_in, coefficients_are_close)
    second = have(coefficients_are_close, suppose(both), suppose(after_burn_in))
    return [lemma_27, is_likelier(both, second)]


@monte_carlo("cd-prop-1", case=cases(ANY_GAMES, st.just(1), ["full"], members=1))
def test_coefficient_after_the_burn_in(run, case):
    """With probability 1 − δ, Ĉ ≤ 2 C on data with just as many samples as the burn-in."""
    model = redrawn(case, run, burn_in(case.distribution, DELTA)).model
    empirical = ref.empirical_coefficient(case.game, case.strategy, model)
    population = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    yield rarely_above(empirical, 2 * population, DELTA)
    yield control("no factor 2", rarely_above(empirical, population, DELTA))


# Lemma 14

counts_are_large = All([h, s, a], where(visits >= 1, visits, 1) >= n * law / iota)
# Every count, taken as at least 1, is at least its mean over ι. The paper allows this to fail with
# probability δ, but Theorem 6 shares δ with another event, and so needs δ/2.
lemma_14 = statement(
    "cd-lemma-14", fails(counts_are_large) <= delta / 2, [*setting, zero_sum, has_law, iid]
)


@proof(
    lemma_14, WORLDS, controls=[variant("a chance of δ/4", fails(counts_are_large) <= delta / 4)]
)
def test_counts_are_within_iota():
    """With probability 1 − δ/2, every count, taken as at least 1, is at least its mean over ι.

    A mean of at most ι needs no argument. By Chernoff's bound, a larger one is rarely halved.
    """
    large = where(visits >= 1, visits, 1) >= n * law / iota
    half = visits >= (1 - 0.5) * n * law
    shares = have(
        implies((u >= 0) & (iota >= 2), (u / iota <= u / 2) & implies(u <= iota, u / iota <= 1))
    )
    mean = [shares(u=n * law), iota_is_large, have(n * law >= 0, constants, law_is_a_law)]
    odds = have(
        union_size >= 2 * cell_count / delta,
        times(J * S * H / delta, have(where(zero_sum, 2, 16 * m) * n >= 2, constants), many_cells),
    )
    exponent = n * law / 8
    each = by_cases(
        *(large, delta / 2 / cell_count, n * law <= iota, mean),
        [chernoff()(slack=0.5), is_likelier(half, have(large, suppose(half), mean))],
        [tail(exponent, 2 * cell_count / delta), many_cells, iota_is, iota_is_large, odds],
        [
            log_increases(u=2 * cell_count / delta, v=union_size),
            have(1 / (2 * cell_count / delta) == delta / 2 / cell_count),
        ],
    )
    each = step(r"A mean up to $\iota$ is harmless, and a larger one is rarely halved.", each)
    return step("The union bound covers all the cells.", in_every_cell(large, delta / 2, each))


@monte_carlo("cd-lemma-14", case=cases(ZERO_SUM_GAMES, sample_sizes(2, 6), ["full"], members=1))
def test_counts_are_within_a_factor(run, case):
    """With probability 1 − δ, every count, taken as at least 1, is at least its mean over ι.

    Only a cell whose mean is above ι could fail.
    """
    model = redrawn(case, run).model
    means = case.samples * case.distribution
    iota = ref.zero_sum_iota(case.model, DELTA)
    shortfall = means / np.maximum(model.counts, 1)
    yield rarely_above(shortfall, iota, DELTA, live=means > iota)
    yield control("no factor ι", rarely_above(shortfall, 1, DELTA))


@monte_carlo("cd-lemma-14", distribution=DISTRIBUTIONS, samples=sample_sizes(1, 5), stronger=True)
def test_common_cells_have_half_their_mean(run, distribution, samples):
    """With probability 1 − δ, each cell with a mean count of 8 log(cells/δ) or more gets half of
    it.

    This is the step in Lemma 14's proof, and it has 2 where the lemma has ι.
    """
    counts, means = counts_and_means(run, distribution, samples)
    common = np.where(means >= 8 * np.log(means.size / DELTA), means, 0)
    yield rarely_above(common, 2 * counts, DELTA, live=common > 0)
    yield control("no factor 2", rarely_above(common, counts, DELTA))


# From trajectories to independent tuples


@monte_carlo("cd-subsampling")
def test_subsampling_keeps_a_constant_share(run):
    """With probability 1 − δ, subsampling keeps a constant share of each state's visits.

    The episodes are split in two. The trimmed counts of one half are at most the other half's
    counts. They are also at least half of their mean, wherever that is above 1000 log(H S/δ).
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
        trimmed = rarely_above(auxiliary - main, auxiliary - kept, DELTA, live=kept > 0)
        yield trimmed.explained_by(
            {"game": game, "The data's strategy": behaviour, "episodes": episodes}
        )
        yield rarely_above(np.where(mean > 1000 * log, mean / 2, 0), kept, DELTA, is_bound=False)
        yield control("counts that are not trimmed", rarely_above(auxiliary, main, DELTA))
