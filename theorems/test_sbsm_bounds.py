"""SBSM's theorems at the paper's own constants, with n so large that they say something.

SBSM is exact on the listed members. For the full class they include an equilibrium and the bonus
is the full class's: the proofs use only that the output's surrogate is at most the equilibrium's.
"""

import numpy as np

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import random_game, random_strategy, with_equilibrium
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.bounds import sbsm_excess
from nashcheck.papers.cui_du.scenarios import general_sum_scenarios

CONTROLS = [mistakes.optimisers.surrogate_maximised, mistakes.optimisers.first_candidate_returned]


def gap_within(run, *terms):
    """Gap(output) ≤ min over members of [Gap + term], for each of the terms, at n = 1e15.

    SBSM then all but always finds the best member, whatever the term. So the check takes the
    proof's stronger form, and holds the output's surrogate to the bound too. A dataset counts if
    the bound is below the trivial one, m H.
    """
    for case in general_sum_scenarios(run, samples=1e15):
        found = ref.sbsm(case.model, case.bonus(zero_sum=False), ref.Finite(case.members))
        gap = np.maximum(ref.gap(case.game, found.strategy), found.surrogate)
        for term in terms:
            bound = np.min([ref.gap(case.game, one) + term(case, one) for one in case.members], 0)
            yield rarely_above(
                gap, bound, DELTA, live=bound < case.sizes.players * case.sizes.horizon
            )


def statistical_term(case, coefficient):
    return ref.sbsm_bound(case.model, coefficient, case.log_cover(zero_sum=False), DELTA)


@monte_carlo(["cd-theorem-3", "cd-theorem-7", "cd-prop-5", "cd-corollary-3"], controls=CONTROLS)
def test_gap_in_the_empirical_coefficient_for_m_players(run):
    """The corrected Proposition 5, and Theorem 3, on three settings of class and coverage."""

    def proposition(case, strategy):
        return sbsm_excess(case.game, strategy, case.model, case.bonus(zero_sum=False))

    def theorem(case, strategy):
        return statistical_term(case, ref.empirical_coefficient(case.game, strategy, case.model))

    yield from gap_within(run, proposition, theorem)


@monte_carlo(["cd-theorem-4", "cd-theorem-8", "cd-corollary-4"], controls=CONTROLS)
def test_gap_in_the_population_coefficient_for_m_players(run):
    """Theorem 4 on the same settings, far past the burn-in."""

    def theorem(case, strategy):
        coefficient = ref.unilateral_coefficient(case.game, strategy, case.distribution)
        return statistical_term(case, 2 * coefficient)

    yield from gap_within(run, theorem)


@exact(
    ["cd-theorem-3", "cd-theorem-7", "cd-corollary-3"],
    controls=[mistakes.optimisers.best_response_minimised],
)
def test_local_search_over_the_full_class():
    """Noiseless data, where G+ holds. The search is not told of the game's equilibrium.

    Theorem 3 assumes a global optimum. On these two games the local one meets its bound too.
    """
    rng = np.random.default_rng(0)
    for sizes in (ref.Sizes(1, 1, (2, 3)), ref.Sizes(2, 1, (2, 2))):
        game, star = random_game(rng, sizes), random_strategy(rng, sizes)
        game = with_equilibrium(game, star)
        model = noiseless_model(game, 1e14)
        log_cover = ref.log_cover(ref.FULL, sizes, model.samples[0], zero_sum=False)
        found = ref.sbsm(model, ref.general_sum_bonus(log_cover, DELTA))
        coefficient = ref.empirical_coefficient(game, star, model)
        yield at_most(ref.gap(game, found.strategy), found.surrogate)
        yield at_most(found.surrogate, ref.sbsm_bound(model, coefficient, log_cover, DELTA))
