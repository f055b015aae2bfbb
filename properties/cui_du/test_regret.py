"""On the good event, the algorithms lose no more than the uncertainty of a rival strategy.

The good event says that the bonus covers the estimation errors. Each check scales the bonus to the
least multiple for which it holds. U_0 is a strategy's expected total uncertainty, and U_j the
largest such total over player j's deviations.
"""

from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import as_printed, at_most, control, generated
from nashcheck.checking.cases import cases
from nashcheck.checking.events import exploited_values
from nashcheck.generators import sample_sizes
from nashcheck.papers.cui_du.bounds import gaps_and_terms, sbmm_excess, sbmm_rivals, sbsm_excess
from nashcheck.papers.cui_du.events import calibrated_bonus, calibrated_sbmm
from nashcheck.papers.cui_du.instances import (
    ANY_GAMES,
    ZERO_SUM_GAMES,
    misjudged_member,
    misleading_data,
)

from .mistakes import uncertainty_without_factor_two, uncertainty_without_unplayed_cells

zero_sum_cases = cases(ZERO_SUM_GAMES, st.one_of(sample_sizes(1, 4), sample_sizes(4, 8)))


@generated(
    "cd-lemma-9",
    case=zero_sum_cases,
    hard_cases=[{"case": misleading_data()}],
    controls=[
        uncertainty_without_factor_two,
        uncertainty_without_unplayed_cells,
        mistakes.backups.next_value_dropped,
    ],
)
def test_regret_against_a_member(case):
    """Each of SBMM's two strategies guarantees what a member's does, to within U_j + H ε_opt.

    U_j is the member's largest expected uncertainty over the opponent's deviations. The bonus is
    the least that covers the errors. A case counts if the bound excludes some value. The printed
    second line, which has its two values exchanged, must fail.
    """
    bonus, run = calibrated_sbmm(case)
    horizon = case.sizes.horizon
    start = 0, case.game.initial_state
    secured, conceded = (value[start] for value in exploited_values(case.game, case.strategy))
    we_secure, we_concede = (value[start] for value in exploited_values(case.game, run.strategy))
    u_1, u_2 = (
        ref.expected_uncertainty(case.game, case.strategy, case.model, bonus, j) for j in (0, 1)
    )
    error = horizon * run.eps_opt
    yield at_most(secured - we_secure, u_2 + error, live=u_2 < secured, common=error)
    yield at_most(we_concede - conceded, u_1 + error, live=u_1 < horizon - conceded, common=error)
    yield as_printed(at_most(conceded - we_concede, u_1 + error))


@generated(
    "cd-prop-7",
    case=zero_sum_cases,
    hard_cases=[{"case": misleading_data()}],
    controls=[
        uncertainty_without_factor_two,
        mistakes.optimisers.first_reply_only,
        mistakes.optimisers.strategy_actions_reversed,
    ],
)
def test_sbmm_gap_on_the_good_event(case):
    """SBMM's Gap exceeds a member's by at most that member's uncertainty U₁ + U₂, and 2 H ε_opt.

    The bonus is the least that covers the errors. In the full class an equilibrium is a member too.
    """
    bonus, run = calibrated_sbmm(case)
    gap = ref.gap(case.game, run.strategy)
    own_gap, term = gaps_and_terms(
        case.game, sbmm_rivals(case), lambda one: sbmm_excess(case.game, one, case.model, bonus)
    )
    error = 2 * case.sizes.horizon * run.eps_opt
    non_vacuous = (own_gap + term < case.sizes.horizon) & (max(case.sizes.actions) > 1)
    yield at_most(gap, own_gap + term + error, non_vacuous, common=own_gap + error)
    yield control("a bound without the member's own Gap", at_most(gap, term + error))


@generated(
    "cd-lemma-22",
    case=cases(ANY_GAMES, members=1),
    controls=[
        uncertainty_without_factor_two,
        uncertainty_without_unplayed_cells,
        mistakes.backups.bonus_doubled,
    ],
)
def test_estimates_are_within_the_uncertainty(case):
    """Algorithm 2's V̲ and V̄ miss the true value by at most U_0, the expected total uncertainty.

    The bonus is the least for which Lemma 19's event holds.
    """
    bonus = calibrated_bonus(case, deviations=False)
    first = 0, case.game.initial_state
    bounds = ref.evaluate(case.model, case.strategy, bonus)
    truth = ref.values(case.game, case.strategy)[first]
    u_0 = ref.expected_uncertainty(case.game, case.strategy, case.model, bonus)
    yield at_most(truth - bounds.lower[first], u_0, live=u_0 < truth)
    yield at_most(bounds.upper[first] - truth, u_0, live=u_0 < case.sizes.horizon - truth)


@generated(
    "cd-lemma-23",
    case=cases(ANY_GAMES, sample_sizes(1, 8), ["finite"]),
    hard_cases=[{"case": misjudged_member(-0.05)}],
    controls=[uncertainty_without_factor_two, mistakes.backups.bonus_doubled],
)
def test_surrogate_is_close_to_the_gap(case):
    """A member's surrogate exceeds its Gap by at most the uncertainty Σ_j U_j + m U_0.

    The bonus is the least that covers the errors of the members and of their pure deviations, which
    is the event G+.
    """
    bonus = calibrated_bonus(case)
    members = case.strategy_class.members(case.sizes)
    own_gap = ref.gap(case.game, members)
    bound = own_gap + sbsm_excess(case.game, members, case.model, bonus)
    non_vacuous = bound < case.sizes.players * case.sizes.horizon
    yield at_most(ref.surrogate(case.model, members, bonus), bound, non_vacuous, common=own_gap)
