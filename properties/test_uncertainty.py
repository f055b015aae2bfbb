"""The unilateral coefficient bounds the bonus and the unseen mass that a deviation can meet."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import as_printed, at_most, control, equal, generated
from nashcheck.checking.cases import DELTA, cases
from nashcheck.generators import games, sample_sizes
from nashcheck.ideal import noiseless_model
from reference_impl.guarantees import from_start, unseen_mass, width_of

zero_sum_cases = cases(games(zero_sum=True), members=1)


def worst_step(case, gain, deviator):
    """The most of E gain_h over the steps h and one player's deviations."""
    only = np.eye(case.sizes.horizon)[..., None, None]  # one induction for each step, as a batch
    return from_start(
        case.game, case.strategy, lambda h, play: only[h] * gain(h, play), deviator
    ).max()


def terms(case, zero_sum):
    """The leading term of one step's expected bonus, and the constant √ι/n."""
    iota = (ref.zero_sum_iota if zero_sum else ref.general_sum_iota)(case.model, DELTA)
    coefficient = ref.empirical_coefficient(case.game, case.strategy, case.model)
    complexity = case.sizes.states ** (1 if zero_sum else 2) * case.log_cover(zero_sum=zero_sum)
    leading = case.sizes.horizon * np.sqrt(complexity * coefficient * iota / case.samples)
    return leading, np.sqrt(iota) / case.samples


def has_two_points(case):
    """The hypothesis N(Π) ≥ 2. Only a game with nothing to choose can lack it."""
    return case.strategy_class.log_size(case.sizes, resolution=1) >= np.log(2)


def expected_bonus(case, zero_sum):
    leading, constant = terms(case, zero_sum)
    width = width_of(case.model, case.bonus(zero_sum=zero_sum))
    worst = max(worst_step(case, width, j) for j in range(case.sizes.players))
    yield at_most(worst, leading + constant, tolerance=1e-13)
    if has_two_points(case):
        yield at_most(worst, 2 * leading)


def total_uncertainties(case, zero_sum):
    """U_j for each player."""
    bonus = case.bonus(zero_sum=zero_sum)
    players = range(case.sizes.players)
    return [
        ref.expected_uncertainty(case.game, case.strategy, case.model, bonus, j) for j in players
    ]


COEFFICIENT_CONTROLS = [mistakes.truth.deviations_ignored, mistakes.bonuses.square_dropped]


@generated("cd-lemma-10", case=zero_sum_cases, controls=COEFFICIENT_CONTROLS)
def test_expected_zero_sum_bonus(case):
    """The sharp form for every N, and the printed one for N ≥ 2."""
    yield from expected_bonus(case, True)


@generated("cd-lemma-24", case=cases(members=1), controls=COEFFICIENT_CONTROLS)
def test_expected_general_sum_bonus(case):
    """The sharp form for every N, and the printed one for N ≥ 2."""
    yield from expected_bonus(case, False)


@generated("cd-lemma-12", case=zero_sum_cases, controls=[mistakes.truth.deviations_ignored])
def test_total_zero_sum_uncertainty(case):
    """With the lower-order term restored."""
    total = sum(total_uncertainties(case, zero_sum=True))
    leading, constant = terms(case, zero_sum=True)
    yield at_most(total, 4 * case.sizes.horizon * (leading + constant), tolerance=1e-13)
    yield as_printed(at_most(total, 4 * case.sizes.horizon * leading))


@generated("cd-lemma-26", case=cases(members=1), controls=[mistakes.truth.deviations_ignored])
def test_total_general_sum_uncertainty(case):
    """With the lower-order term restored."""
    each = total_uncertainties(case, zero_sum=False)
    leading, constant = terms(case, zero_sum=False)
    yield at_most(each, 2 * case.sizes.horizon * (leading + constant), tolerance=1e-13)
    yield as_printed(at_most(each, 2 * case.sizes.horizon * leading))


@generated(
    ["cd-lemma-11", "cd-lemma-25"],
    case=cases(samples=st.just(1), members=1),
    controls=[mistakes.truth.deviations_ignored, mistakes.truth.deviator_cannot_steer],
)
def test_covered_deviations_meet_no_unseen_cell(case):
    """On the least data for which Ĉ is finite. A case counts if some cell is then unseen."""
    needed = ref.unilateral_occupancy(case.game, case.strategy) > 0
    model = noiseless_model(case.game, needed)
    assert ref.empirical_coefficient(case.game, case.strategy, model) < np.inf
    for j in range(case.sizes.players):
        mass = from_start(case.game, case.strategy, unseen_mass(model), j)
        yield equal(mass, 0, live=not needed.all(), tolerance=0)


@st.composite
def cases_with_holes(draw):
    """Data drawn as the deviations are, so that C is small, with the rarest cells then unseen."""
    case = draw(cases(games(zero_sum=True), sample_sizes(1, 6), ["full"], members=1))
    weights = ref.unilateral_occupancy(case.game, case.strategy)
    distribution = weights / weights.sum(axis=(1, 2), keepdims=True)
    counts = np.floor(case.samples * distribution) * (
        distribution > draw(st.sampled_from([1e-2, 1e-3]))
    )
    counts[:, 0, 0] += case.samples - counts.sum(axis=(1, 2))
    data = ref.sample_outcomes(case.game, counts, np.random.default_rng(0))
    return replace(case, distribution=distribution, data=data)


def least_iota(case):
    """The least ι for which Lemma 14's event holds."""
    return (case.samples * case.distribution / np.maximum(case.model.counts, 1)).max()


@generated("cd-lemma-15", case=zero_sum_cases, controls=[mistakes.truth.deviations_ignored])
def test_expected_bonus_by_population(case):
    """With one factor ι at the least value for which Lemma 14's event holds, and as printed."""
    size = case.sizes
    iota = ref.zero_sum_iota(case.model, DELTA)
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    root = np.sqrt(size.states * case.log_cover(zero_sum=True) * coefficient * iota / case.samples)
    width = width_of(case.model, case.bonus(zero_sum=True))
    worst = max(worst_step(case, width, j) for j in (0, 1))
    if least_iota(case) <= iota:
        yield at_most(worst, 2 * size.horizon * root * np.sqrt(iota))
    leading = worst - np.sqrt(iota) / case.samples
    yield at_most(leading, size.horizon * root * np.sqrt(least_iota(case)))
    yield control("counts that equal their means", at_most(leading, size.horizon * root))


@generated(
    "cd-lemma-16",
    case=cases_with_holes(),
    power=st.sampled_from([1, 0.5, 0.25]),
    controls=[mistakes.truth.deviations_ignored],
)
def test_unseen_mass_by_population(case, power):
    """With the least ι for which Lemma 14's event holds. A case counts if the bound is below 1."""
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    for j in (0, 1):
        support = (case.strategy[1 - j] > 0).sum(-1).max()  # A, or 1 against a pure strategy
        share = case.sizes.states * support * coefficient / case.samples
        bound = (share * least_iota(case)) ** power
        mass = worst_step(case, unseen_mass(case.model), j)
        yield at_most(mass, bound, live=mass > 0 and bound < 1)
        yield control("no factor ι", at_most(mass, share**power))


@generated(["cd-theorem-2", "cd-theorem-6"], case=cases_with_holes())
def test_lower_order_term(case):
    """The part of U₁ + U₂ from unseen cells, against the corrected H² S (A + B) C ι/n."""
    size = case.sizes
    unseen = unseen_mass(case.model)
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    cost = size.horizon * sum(from_start(case.game, case.strategy, unseen, j) for j in (0, 1))
    term = size.horizon**2 * size.states * sum(size.actions) * coefficient / case.samples
    bound = term * least_iota(case)
    yield at_most(cost, bound, live=cost > 0 and bound < 2 * size.horizon**2)
    yield control("no factor ι", at_most(cost, term))


@generated("cd-prop-1", case=cases(members=1))
def test_coefficients_differ_as_counts_do(case):
    """Ĉ/C is at most the largest d/d̂, which Lemma 27 holds to 2."""
    drawn = case.distribution > 0
    if (case.model.counts[drawn] > 0).all():
        shortfall = case.samples * case.distribution[drawn] / case.model.counts[drawn]
        population = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
        empirical = ref.empirical_coefficient(case.game, case.strategy, case.model)
        yield at_most(empirical, shortfall.max() * population)
        yield control("Ĉ ≤ C, with no factor", at_most(empirical, population))
