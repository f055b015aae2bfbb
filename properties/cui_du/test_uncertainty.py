"""The unilateral coefficient bounds the bonus and the unplayed mass that a deviation can meet.

C is that coefficient in the data's distribution, and Ĉ in the data. N is the class's covering
number, L is log N, and n is the number of samples. Lemmas 15 and 16 hold with probability 1 − δ, so
they have sampled checks too, which share this file's helpers.
"""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import (
    as_printed,
    at_most,
    control,
    equal,
    generated,
    monte_carlo,
    rarely_above,
)
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import noiseless_model
from nashcheck.generators import sample_sizes
from nashcheck.papers.cui_du.instances import (
    ANY_GAMES,
    SBMM_DECOYS,
    ZERO_SUM_GAMES,
    indifferent_game,
    like_the_deviations,
    rare_actions,
    redrawn,
    scarce_equilibrium,
    with_choices,
    with_counts,
)
from reference_impl.guarantees import from_start, unseen_mass, width_of

zero_sum_cases = cases(ZERO_SUM_GAMES, members=1)

general_sum_cases = cases(ANY_GAMES, members=1)


def worst_step(case, gain):
    """The largest expected gain at any one step, over each player's deviations: [..., m]."""
    steps = np.eye(case.sizes.horizon)
    only = steps.reshape(*steps.shape, *[1] * (case.model.samples.ndim + 1))

    def one_step(h, play):  # one induction for each step, as a batch
        return only[h] * gain(h, play)

    players = range(case.sizes.players)
    return np.stack([from_start(case.game, case.strategy, one_step, j).max(0) for j in players], -1)


def terms(case, zero_sum):
    """The two terms of the bound on one step's expected bonus: H √(S L Ĉ ι/n), and √ι/n.

    With the general-sum bonus, the first has S² for S.
    """
    iota = (ref.zero_sum_iota if zero_sum else ref.general_sum_iota)(case.model, DELTA)
    coefficient = ref.empirical_coefficient(case.game, case.strategy, case.model)
    complexity = case.sizes.states ** (1 if zero_sum else 2) * case.log_cover(zero_sum=zero_sum)
    leading = case.sizes.horizon * np.sqrt(complexity * coefficient * iota / case.samples)
    return leading, np.sqrt(iota) / case.samples


def expected_bonus(case, zero_sum):
    """The largest expected bonus at any one step, over all deviations."""
    return worst_step(case, width_of(case.model, case.bonus(zero_sum=zero_sum))).max(-1)


def total_uncertainties(case, zero_sum):
    """Each player's U_j: the largest expected total uncertainty over their deviations."""
    bonus = case.bonus(zero_sum=zero_sum)
    players = range(case.sizes.players)
    return [
        ref.expected_uncertainty(case.game, case.strategy, case.model, bonus, j) for j in players
    ]


COEFFICIENT_CONTROLS = [mistakes.truth.deviations_ignored, mistakes.bonuses.square_dropped]


def scarce(players):
    """Hard cases whose expected bonus attains the sharp bound, after the first step if S > 1."""
    game = indifferent_game(ref.Sizes(1, 1, (2, 2)))
    pure = ref.pure_strategy(game.sizes, [0, 0])
    return [
        {"case": st.builds(scarce_equilibrium, with_choices(players), st.just("finite"))},
        {"case": with_counts(game, np.ones(game.sizes.cells), "deterministic", [pure])},
    ]


def printed_bound_holds(case, zero_sum):
    """Yield that the expected bonus is at most twice the first of `terms`.

    The case's covering has at least two points, which is enough unless there is only one sample.
    """
    leading, _ = terms(case, zero_sum)
    bonus = expected_bonus(case, zero_sum)
    if case.samples >= 2 or case.log_cover(zero_sum=zero_sum) >= 1:
        yield at_most(bonus, 2 * leading)
        yield control("no factor H", at_most(bonus, 2 * leading / case.sizes.horizon))


@generated("cd-lemma-10", case=zero_sum_cases, hard_cases=scarce(2))
def test_expected_zero_sum_bonus(case):
    """At each step, a deviation's expected zero-sum bonus is at most 2 H √(S L Ĉ ι/n)."""
    yield from printed_bound_holds(case, zero_sum=True)


@generated("cd-lemma-24", case=general_sum_cases, hard_cases=scarce(4))
def test_expected_general_sum_bonus(case):
    """At each step, a deviation's expected general-sum bonus is at most 2 H S √(L Ĉ ι/n)."""
    yield from printed_bound_holds(case, zero_sum=False)


def half_suffices(case, zero_sum):
    """Yield that the expected bonus is at most the sum of the two `terms`, with two controls."""
    leading, constant = terms(case, zero_sum)
    bonus = expected_bonus(case, zero_sum)
    yield at_most(bonus, leading + constant, tolerance=1e-13, common=constant)
    yield control("no √ι/n", at_most(bonus, leading))
    yield control("a lost √S", at_most(bonus, leading / np.sqrt(case.sizes.states) + constant))


@generated(
    "cd-lemma-10",
    case=zero_sum_cases,
    hard_cases=scarce(2),
    controls=COEFFICIENT_CONTROLS,
    stronger=True,
)
def test_sharp_zero_sum_bonus(case):
    """At each step, a deviation's expected zero-sum bonus is at most H √(S L Ĉ ι/n) + √ι/n.

    The first term is half of the printed bound. This form holds for every covering number.
    """
    yield from half_suffices(case, zero_sum=True)


@generated(
    "cd-lemma-24",
    case=general_sum_cases,
    hard_cases=scarce(4),
    controls=COEFFICIENT_CONTROLS,
    stronger=True,
)
def test_sharp_general_sum_bonus(case):
    """At each step, a deviation's expected general-sum bonus is at most H S √(L Ĉ ι/n) + √ι/n.

    The first term is half of the printed bound. This form holds for every covering number.
    """
    yield from half_suffices(case, zero_sum=False)


@generated(
    "cd-lemma-12",
    case=zero_sum_cases,
    hard_cases=scarce(2),
    controls=[mistakes.truth.deviations_ignored],
)
def test_total_zero_sum_uncertainty(case):
    """The two players' uncertainties U₁ + U₂ are at most 4 H² √(S L Ĉ ι/n) + 4 H √ι/n.

    The printed bound lacks the last term, and must fail.
    """
    total = sum(total_uncertainties(case, zero_sum=True))
    leading, constant = terms(case, zero_sum=True)
    yield at_most(total, 4 * case.sizes.horizon * (leading + constant), tolerance=1e-13)
    yield as_printed(at_most(total, 4 * case.sizes.horizon * leading))


@generated(
    "cd-lemma-26",
    case=general_sum_cases,
    hard_cases=scarce(4),
    controls=[mistakes.truth.deviations_ignored],
)
def test_total_general_sum_uncertainty(case):
    """Each player's uncertainty U_j is at most 2 H² S √(L Ĉ ι/n) + 2 H √ι/n.

    The printed bound lacks the last term, and must fail.
    """
    each = total_uncertainties(case, zero_sum=False)
    leading, constant = terms(case, zero_sum=False)
    yield at_most(each, 2 * case.sizes.horizon * (leading + constant), tolerance=1e-13)
    yield as_printed(at_most(each, 2 * case.sizes.horizon * leading))


@generated(
    ["cd-lemma-11", "cd-lemma-25"],
    case=cases(ANY_GAMES, st.just(1), members=1),
    controls=[mistakes.truth.deviations_ignored, mistakes.truth.deviator_cannot_steer],
)
def test_covered_deviations_meet_no_unseen_cell(case):
    """If the coefficient Ĉ is finite, no unilateral deviation puts any mass on an unplayed cell.

    The data hold only the cells that a finite Ĉ needs. A case counts if some cell is then unplayed.
    """
    needed = ref.unilateral_occupancy(case.game, case.strategy) > 0
    model = noiseless_model(case.game, needed)
    assert ref.empirical_coefficient(case.game, case.strategy, model) < np.inf
    for j in range(case.sizes.players):
        mass = from_start(case.game, case.strategy, unseen_mass(model), j)
        yield equal(mass, 0, live=not needed.all(), tolerance=0)


@st.composite
def cases_with_holes(draw):
    """Draw a case whose data follow the deviations, so C is small, but lack the rarest cells."""
    case = draw(cases(ZERO_SUM_GAMES, sample_sizes(1, 6), ["full"], members=1))
    distribution = like_the_deviations(case.game, case.strategy)
    is_played = distribution > draw(st.sampled_from([1e-2, 1e-3]))
    counts = np.floor(case.samples * distribution) * is_played
    counts[:, 0, 0] += case.samples - counts.sum(axis=(1, 2))
    data = ref.sample_outcomes(case.game, counts, np.random.default_rng(0))
    return replace(case, distribution=distribution, data=data)


def least_iota(case):
    """The largest ratio of a cell's mean count to its count, which is taken as at least 1.

    That is the least ι for which Lemma 14's event holds.
    """
    return (case.samples * case.distribution / np.maximum(case.model.counts, 1)).max()


def population_term(case):
    """Lemma 15's term with one factor ι, which is H √(S L C ι/n)."""
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    complexity = case.sizes.states * case.log_cover(zero_sum=True)
    iota = ref.zero_sum_iota(case.model, DELTA)
    return case.sizes.horizon * np.sqrt(complexity * coefficient * iota / case.samples)


@monte_carlo("cd-lemma-15", case=zero_sum_cases, hard_cases=[{"case": SBMM_DECOYS}])
def test_expected_bonus_by_population(run, case):
    """With probability 1 − δ, a deviation's expected bonus at a step is at most 2 H √(S L C ι²/n).

    The data are sampled, and of any size.
    """
    case = redrawn(case, run)
    bonus = expected_bonus(case, zero_sum=True)
    term = population_term(case)
    yield rarely_above(bonus, 2 * term * np.sqrt(ref.zero_sum_iota(case.model, DELTA)), DELTA)
    yield control("counts that equal their means", rarely_above(bonus, term, DELTA))


@generated(
    "cd-lemma-15", case=zero_sum_cases, controls=[mistakes.truth.deviations_ignored], stronger=True
)
def test_expected_bonus_by_shortfall(case):
    """At each step, a deviation's expected bonus is at most H √(S L C ι k/n) + √ι/n.

    k is the largest ratio of a cell's mean count to its count, which is taken as at least 1.
    Lemma 15 has ι for k, and a factor 2.
    """
    bonus = expected_bonus(case, zero_sum=True)
    _, constant = terms(case, zero_sum=True)
    term = population_term(case)
    yield at_most(bonus, term * np.sqrt(least_iota(case)) + constant, common=constant)
    yield control("counts that equal their means", at_most(bonus, term + constant))


def mass_per_iota(case):
    """S A C/n for each deviator, where A is the most actions in any of the other player's mixes."""
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    supports = np.array([(part > 0).sum(-1).max() for part in reversed(case.strategy)])
    return case.sizes.states * supports * coefficient / case.samples


@monte_carlo(
    "cd-lemma-16",
    case=cases_with_holes(),
    hard_cases=[{"case": rare_actions(sample_sizes(4, 7), "finite")}],
)
def test_unseen_mass_by_population(run, case):
    """With probability 1 − δ, a deviation's mass on unplayed cells at a step is at most S A C ι/n.

    That is Lemma 16 with the exponent t = 1. It gives every t, as the mass is at most 1. Here A is
    the most actions in any of the other player's mixes, so it is 1 if that player is pure.
    """
    case = redrawn(case, run)
    mass = worst_step(case, unseen_mass(case.model))
    bound = mass_per_iota(case) * ref.zero_sum_iota(case.model, DELTA)[:, None]
    yield rarely_above(mass, bound, DELTA, live=bound < 1)
    yield control("no factor ι", rarely_above(mass, mass_per_iota(case), DELTA))


@generated(["cd-theorem-2", "cd-theorem-6"], case=cases_with_holes(), stronger=True)
def test_lower_order_term(case):
    """Unplayed cells add at most H² S (A + B) C k/n to the players' uncertainties U₁ + U₂.

    k is the largest ratio of a cell's mean count to its count. The corrected theorems have ι for k.
    """
    size = case.sizes
    unplayed = unseen_mass(case.model)
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    cost = size.horizon * sum(from_start(case.game, case.strategy, unplayed, j) for j in (0, 1))
    term = size.horizon**2 * size.states * sum(size.actions) * coefficient / case.samples
    bound = term * least_iota(case)
    yield at_most(cost, bound, live=cost > 0 and bound < 2 * size.horizon**2)
    yield control("no factor ι", at_most(cost, term))


@generated("cd-prop-1", case=general_sum_cases, stronger=True)
def test_coefficients_differ_as_counts_do(case):
    """Ĉ/C is at most the largest ratio of a cell's mean count to its count.

    Only data that hold every cell of the distribution are checked. After the burn-in, Lemma 27
    keeps that ratio at or below 2.
    """
    drawn = case.distribution > 0
    if (case.model.counts[drawn] > 0).all():
        shortfall = case.samples * case.distribution[drawn] / case.model.counts[drawn]
        population = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
        empirical = ref.empirical_coefficient(case.game, case.strategy, case.model)
        yield at_most(empirical, shortfall.max() * population)
        yield control("Ĉ ≤ C, with no factor", at_most(empirical, population))


@generated(
    "cd-lemma-16",
    case=cases_with_holes(),
    controls=[mistakes.truth.deviations_ignored],
    stronger=True,
)
def test_unseen_mass_by_shortfall(case):
    """At each step, a deviation's mass on unplayed cells is at most S A C k/n.

    k is the largest ratio of a cell's mean count to its count, where Lemma 16 has ι. A case counts
    if the mass is positive and the bound is below 1.
    """
    mass = worst_step(case, unseen_mass(case.model))
    bound = mass_per_iota(case) * least_iota(case)
    yield at_most(mass, bound, live=(mass > 0) & (bound < 1))
    yield control("no factor ι", at_most(mass, mass_per_iota(case)))
