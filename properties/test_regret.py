"""On the good event, the algorithms lose no more than the uncertainty of a rival strategy."""

from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import as_printed, at_most, control, generated
from nashcheck.checking.cases import cases
from nashcheck.checking.predicates import exploited_values
from nashcheck.generators import games, sample_sizes
from nashcheck.papers.cui_du import mistakes as theory
from nashcheck.papers.cui_du.bounds import sbsm_excess
from nashcheck.papers.cui_du.events import calibrated_bonus, calibrated_sbmm

zero_sum_cases = cases(games(zero_sum=True), st.one_of(sample_sizes(1, 4), sample_sizes(4, 8)))


def deviation_uncertainties(case, strategy, bonus):
    """U_1 and U_2."""
    return [ref.expected_uncertainty(case.game, strategy, case.model, bonus, j) for j in (0, 1)]


@generated(
    "cd-lemma-9",
    case=zero_sum_cases,
    controls=[
        theory.uncertainty_without_factor_two,
        theory.uncertainty_without_unseen_cells,
        mistakes.backups.next_value_dropped,
    ],
)
def test_regret_against_a_member(case):
    """The proof's stronger form, with V̲ and V̄ for what the output guarantees (Lemma 8)."""
    bonus, run = calibrated_sbmm(case)
    horizon = case.sizes.horizon
    start = 0, case.game.initial_state
    secured, conceded = (value[start] for value in exploited_values(case.game, case.strategy))
    ours = [value[start] for value in exploited_values(case.game, run.strategy)]
    u_1, u_2 = deviation_uncertainties(case, case.strategy, bonus)
    error = horizon * run.eps_opt
    for low, high in (ours, (run.lower[start], run.upper[start])):
        yield at_most(secured - low - error, u_2, live=u_2 < secured)
        yield at_most(high - conceded - error, u_1, live=u_1 < horizon - conceded)
    yield as_printed(at_most(conceded - ours[1] - error, u_1))


@generated(
    ["cd-prop-7", "cd-prop-3"],
    case=zero_sum_cases,
    controls=[
        mistakes.optimisers.first_reply_only,
        mistakes.optimisers.strategy_actions_reversed,
    ],
)
def test_sbmm_gap_on_the_good_event(case):
    """Against some members of the class, and for the full class against an equilibrium too."""
    bonus, run = calibrated_sbmm(case)
    rivals = [ref.zero_sum_equilibrium(case.game)] if case.class_name == "full" else []
    rivals = ref.Finite([*rivals, *case.members]).members(case.sizes)
    gap = ref.gap(case.game, run.strategy)
    u_1, u_2 = deviation_uncertainties(case, rivals, bonus)
    term = u_1 + u_2 + 2 * case.sizes.horizon * run.eps_opt
    bound = (ref.gap(case.game, rivals) + term).min()
    yield at_most(gap, bound, live=bound < case.sizes.horizon and max(case.sizes.actions) > 1)
    yield control("a bound without the member's own Gap", at_most(gap, term.min()))


@generated(
    "cd-lemma-22",
    case=cases(members=1),
    controls=[
        theory.uncertainty_without_factor_two,
        theory.uncertainty_without_unseen_cells,
        mistakes.backups.bonus_doubled,
    ],
)
def test_estimates_are_within_the_uncertainty(case):
    """Algorithm 2, with the least bonus for which Lemma 19's event holds."""
    bonus = calibrated_bonus(case, deviations=False)
    first = 0, case.game.initial_state
    bounds = ref.evaluate(case.model, case.strategy, bonus)
    truth = ref.values(case.game, case.strategy)[first]
    u_0 = ref.expected_uncertainty(case.game, case.strategy, case.model, bonus)
    yield at_most(truth - bounds.lower[first], u_0, live=u_0 < truth)
    yield at_most(bounds.upper[first] - truth, u_0, live=u_0 < case.sizes.horizon - truth)


@generated(
    ["cd-lemma-23", "cd-prop-5"],
    case=cases(samples=sample_sizes(1, 8), classes=["finite"]),
    controls=[
        theory.uncertainty_without_factor_two,
        mistakes.optimisers.surrogate_maximised,
    ],
)
def test_surrogate_is_close_to_the_gap(case):
    """Each member's surrogate, and the Gap of SBSM's choice, on the event G+."""
    bonus = calibrated_bonus(case)
    members = case.strategy_class.members(case.sizes)
    bounds = ref.gap(case.game, members) + sbsm_excess(case.game, members, case.model, bonus)
    trivial = case.sizes.players * case.sizes.horizon
    yield at_most(ref.surrogate(case.model, members, bonus), bounds, live=bounds < trivial)
    output = ref.sbsm(case.model, bonus, case.strategy_class).strategy
    yield at_most(ref.gap(case.game, output), bounds.min(), live=bounds.min() < trivial)
