"""SBSM's theorems at the paper's own constants, with n so large that they say something.

SBSM is exact on the listed members. For the full class they include an equilibrium and the bonus
is the full class's: the proofs use only that the output's surrogate is at most the equilibrium's.
"""

import numpy as np

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import monte_carlo, rarely_above, wrong
from nashcheck.checking.cases import DELTA
from nashcheck.checking.predicates import sbsm_excess
from nashcheck.checking.scenarios import general_sum_scenarios

CONTROLS = [
    mistakes.optimisers.surrogate_maximised,
    mistakes.optimisers.first_candidate_returned,
    wrong("a bound without the member's own Gap", own_gap=0),
]


def gap_within(run, terms, own_gap):
    """Gap(output) ≤ min over members of [Gap + term], for each of the terms, at n = 1e15.

    A dataset counts if the bound is below the trivial one, m H.
    """
    for case in general_sum_scenarios(run, samples=1e15):
        output = ref.sbsm(case.model, case.bonus(zero_sum=False), ref.Finite(case.members)).strategy
        achieved, trivial = ref.gap(case.game, output), case.sizes.players * case.sizes.horizon
        for term in terms:
            each = [own_gap * ref.gap(case.game, one) + term(case, one) for one in case.members]
            bound = np.min(each, axis=0)
            yield rarely_above(achieved, bound, DELTA, live=bound < trivial)


def statistical_term(case, coefficient):
    return ref.sbsm_bound(case.model, coefficient, case.log_cover(zero_sum=False), DELTA)


@monte_carlo(["cd-theorem-3", "cd-theorem-7", "cd-prop-5", "cd-corollary-3"], controls=CONTROLS)
def test_gap_in_the_empirical_coefficient_for_m_players(run, own_gap=1):
    """The corrected Proposition 5, and Theorem 3, on three settings of class and coverage."""

    def proposition(case, strategy):
        return sbsm_excess(case.game, strategy, case.model, case.bonus(zero_sum=False))

    def theorem(case, strategy):
        return statistical_term(case, ref.empirical_coefficient(case.game, strategy, case.model))

    yield from gap_within(run, [proposition, theorem], own_gap)


@monte_carlo(["cd-theorem-4", "cd-theorem-8", "cd-corollary-4"], controls=CONTROLS)
def test_gap_in_the_population_coefficient_for_m_players(run, own_gap=1):
    """Theorem 4 on the same settings, far past the burn-in."""

    def theorem(case, strategy):
        coefficient = ref.unilateral_coefficient(case.game, strategy, case.distribution)
        return statistical_term(case, 2 * coefficient)

    yield from gap_within(run, [theorem], own_gap)
