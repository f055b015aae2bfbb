"""SBSM's theorems at the paper's own constants.

SBSM is exact on the listed members, with the bonus of the whole class: the proofs use only that the
output's surrogate is at most a member's. A dataset counts if the bound is below the trivial m H.
"""

from dataclasses import replace
from functools import partial

import numpy as np

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, equal, exact, generated, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import random_game, random_strategy, with_equilibrium
from nashcheck.generators import games, sample_sizes, sizes
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du import mistakes as theory
from nashcheck.papers.cui_du.bounds import gaps_and_terms, sbsm_excess
from nashcheck.papers.cui_du.instances import (
    ANY_GAMES,
    SBSM_DECOYS,
    STRONGEST_LURE,
    burn_in,
    redrawn,
    sbsm_decoy,
)

THEOREM_3 = ["cd-theorem-3", "cd-theorem-7"]

SAMPLES = sample_sizes(6, 15)
SETTINGS = cases(games(sizes(horizon=5, states=2)), SAMPLES, members=3)
DECOYS = [{"case": SBSM_DECOYS}, {"case": sbsm_decoy(ref.Sizes(1, 1, (2, 2)), STRONGEST_LURE)}]


def learned(case, model):
    return ref.sbsm(model, case.bonus(zero_sum=False), ref.Finite(case.members))


def within_term(case, gap, term):
    """gap ≤ Gap(π) + term(π) for every member π, with probability 1 − δ."""
    own_gaps, terms = gaps_and_terms(case.game, case.members, term)
    live = own_gaps + terms < case.sizes.players * case.sizes.horizon
    return rarely_above(gap[:, None], own_gaps + terms, DELTA, live, common=own_gaps)


def statistical_term(case, coefficient):
    """4 m H² S √(L ι/n) times the root of the coefficient."""
    return ref.sbsm_bound(case.model, coefficient, case.log_cover(zero_sum=False), DELTA)


def empirical_term(case, strategy):
    return statistical_term(case, ref.empirical_coefficient(case.game, strategy, case.model))


@monte_carlo("cd-prop-5", case=SETTINGS, hard_cases=DECOYS)
def test_gap_in_the_uncertainty_for_m_players(run, case):
    """Against Σ_j U_j + m U_0, with deviations from the member itself."""
    case = redrawn(case, run)
    gap = ref.gap(case.game, learned(case, case.model).strategy)
    bonus = case.bonus(zero_sum=False)
    term = partial(sbsm_excess, case.game, model=case.model, bonus=bonus)
    yield within_term(case, gap, term)
    own = partial(ref.expected_uncertainty, case.game, model=case.model, bonus=bonus)
    yield control("U_0 alone, with no factor m", within_term(case, gap, own))


@monte_carlo(THEOREM_3, case=SETTINGS, hard_cases=DECOYS)
def test_gap_in_the_empirical_coefficient_for_m_players(run, case):
    """The true Gap, for two to four players."""
    case = redrawn(case, run)
    gap = ref.gap(case.game, learned(case, case.model).strategy)
    term = partial(empirical_term, case)
    yield within_term(case, gap, term)
    yield control("no factor 4", within_term(case, gap, lambda one: term(one) / 4))


@exact(
    THEOREM_3,
    controls=[
        theory.sbsm_term_linear_in_horizon,
        mistakes.bonuses.factor_s_dropped,
        mistakes.optimisers.surrogate_maximised,
        mistakes.optimisers.first_candidate_returned,
    ],
)
def test_sbsm_loses_half_the_term():
    """On noiseless decoy games the Gap is (H − 1 + 1/√S)/(2H) of the term, times the lure.

    Each player loses two bonuses at each step. One is H S √(L Ĉ ι/n), and √S less at the first.
    """
    for horizon, states, players in (1, 1, 2), (1, 1, 8), (5, 1, 3), (2, 3, 4), (5, 9, 2):
        for lure in 0.98, 1.02:
            case = sbsm_decoy(ref.Sizes(horizon, states, (2,) * players), lure)
            output = learned(case, noiseless_model(case.game, case.model.counts)).strategy
            gap = ref.gap(case.game, output)
            term = empirical_term(case, case.strategy)
            share = (horizon - 1 + 1 / np.sqrt(states)) / (2 * horizon)
            yield at_most(gap, term)
            yield equal(gap / term, lure * share if lure < 1 else 0)
            yield control("no factor m", at_most(gap, term / players))
            yield control("√S for S", at_most(gap, term / np.sqrt(states)))


@generated(THEOREM_3, case=cases(ANY_GAMES, SAMPLES), hard_cases=DECOYS, stronger=True)
def test_half_the_term_suffices_for_m_players(case):
    """If r̂ and P̂ are exact, even the surrogate needs only half of the term, and 2 m H √ι/n."""
    trivial = case.sizes.players * case.sizes.horizon
    surrogate = learned(case, noiseless_model(case.game, case.model.counts)).surrogate
    own_gap, half = gaps_and_terms(
        case.game, case.members, lambda one: empirical_term(case, one) / 2
    )
    rest = own_gap + 2 * trivial * np.sqrt(ref.general_sum_iota(case.model, DELTA)) / case.samples
    yield at_most(surrogate, rest + half, live=rest + half < trivial, common=rest)
    yield control("a lost factor 2", at_most(surrogate, rest + half / 2))


def with_a_rare_cell(case):
    """One cell that the equilibrium's deviations miss is so rare that n is just the burn-in."""
    distribution = case.distribution.copy()
    rare = 8 * np.log(distribution.size / DELTA) / (case.samples - 1)
    distribution[0, 0, 1] += distribution[0, 0, -1] - rare
    distribution[0, 0, -1] = rare
    return replace(case, distribution=distribution)


@monte_carlo(
    ["cd-theorem-4", "cd-theorem-8"],
    case=SETTINGS,
    hard_cases=[*DECOYS, {"case": SBSM_DECOYS.map(with_a_rare_cell)}],
)
def test_gap_in_the_population_coefficient_for_m_players(run, case):
    """At the burn-in, and beyond it."""
    case = redrawn(case, run, max(case.samples, burn_in(case.distribution, DELTA)))
    gap = ref.gap(case.game, learned(case, case.model).strategy)

    def term(strategy):
        coefficient = ref.unilateral_coefficient(case.game, strategy, case.distribution)
        return statistical_term(case, 2 * coefficient)

    yield within_term(case, gap, term)
    yield control("no factor 4", within_term(case, gap, lambda one: term(one) / 4))


@exact(THEOREM_3, controls=[mistakes.optimisers.best_response_minimised], stronger=True)
def test_local_search_over_the_full_class():
    """Noiseless data, where G+ holds. The search is not told of the game's equilibrium.

    Theorem 3 assumes a global optimum. On these two games the local one meets its bound too.
    """
    rng = np.random.default_rng(0)
    for size in (ref.Sizes(1, 1, (2, 3)), ref.Sizes(2, 1, (2, 2))):
        game = random_game(rng, size)
        star = random_strategy(rng, size)
        game = with_equilibrium(game, star)
        model = noiseless_model(game, 1e14)
        log_cover = ref.log_cover(ref.FULL, size, model.samples[0], zero_sum=False)
        found = ref.sbsm(model, ref.general_sum_bonus(log_cover, DELTA))
        coefficient = ref.empirical_coefficient(game, star, model)
        yield at_most(ref.gap(game, found.strategy), found.surrogate, is_bound=False)
        yield at_most(found.surrogate, ref.sbsm_bound(model, coefficient, log_cover, DELTA))
