"""SBMM's theorems at the paper's own constants, with n so large that they say something.

Each minimum over Π is taken over the listed members, and for the full class at an equilibrium.
"""

from functools import partial

import numpy as np

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import control, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import sampled_case
from nashcheck.papers.cui_du.scenarios import turn_based_scenario, zero_sum_scenarios
from nashcheck.solvers import batched_maximin

ALGORITHM_MISTAKES = [mistakes.optimisers.strategy_actions_reversed]


def gap_within(case, *terms, solver=batched_maximin):
    """Gap(output) ≤ min over members of [Gap + term] + 2 H ε_opt, for each of the terms.

    The proofs give the same bound for V̄ − V̲, which is far larger, so that is held to it too. A
    dataset counts if the bound is below the trivial one, H.
    """
    run = ref.sbmm(case.model, case.bonus(zero_sum=True), case.strategy_class, solver)
    width = (run.upper - run.lower)[:, 0, case.game.initial_state]
    gap = np.maximum(ref.gap(case.game, run.strategy), width) - 2 * case.sizes.horizon * run.eps_opt
    for term in terms:
        bound = np.min([ref.gap(case.game, one) + term(case, one) for one in case.members], axis=0)
        yield rarely_above(gap, bound, DELTA, live=bound < case.sizes.horizon)


def uncertainty_term(case, strategy):
    bonus = case.bonus(zero_sum=True)
    return sum(ref.expected_uncertainty(case.game, strategy, case.model, bonus, j) for j in (0, 1))


def empirical_term(case, strategy):
    coefficient = ref.empirical_coefficient(case.game, strategy, case.model)
    return ref.sbmm_bound(case.model, coefficient, case.log_cover(zero_sum=True), DELTA)


def population_terms(case, strategy):
    """4 H² √(S L C ι²/n), and S C ι/n, which bounds the unseen mass of one pure action."""
    coefficient = ref.unilateral_coefficient(case.game, strategy, case.distribution)
    inflated = coefficient * ref.zero_sum_iota(case.model, DELTA)
    leading = ref.sbmm_bound(case.model, inflated, case.log_cover(zero_sum=True), DELTA)
    return leading, case.sizes.states * inflated / case.samples


@monte_carlo(
    ["cd-theorem-1", "cd-theorem-5", "cd-prop-3", "cd-corollary-1"], controls=ALGORITHM_MISTAKES
)
def test_gap_in_the_empirical_coefficient(run):
    """Proposition 3 and Theorem 1 at n = 1e13, on five settings of class and coverage."""
    for case in zero_sum_scenarios(run, samples=1e13):
        yield from gap_within(case, uncertainty_term, empirical_term)


@monte_carlo(["cd-theorem-1", "cd-theorem-5"])
def test_gap_with_a_rough_solver(run):
    """Theorem 1 with 150 steps of the paper's gradient method, whose error is far from 0."""
    game = ref.matrix_game(np.diag(run.rng.uniform([0.9, 0.1], [1, 0.2])))
    case = sampled_case(run, game, ref.uniform_distribution(game.sizes), 1e14, "full")
    rough = partial(ref.projected_gradient, steps=150)
    found = ref.sbmm(case.model, case.bonus(zero_sum=True), solver=rough)
    gap = ref.gap(game, found.strategy)
    term = empirical_term(case, ref.zero_sum_equilibrium(game))
    yield rarely_above(gap, term + 2 * found.eps_opt, DELTA)
    yield control("no term for ε_opt", rarely_above(gap, term, DELTA))


@monte_carlo(["cd-theorem-2", "cd-theorem-6"], controls=ALGORITHM_MISTAKES)
def test_gap_in_the_population_coefficient(run):
    """The corrected first part, and the second, at n = 1e15, which is past the burn-in."""

    def first_part(case, strategy):
        leading, unseen = population_terms(case, strategy)
        return leading + case.sizes.horizon**2 * sum(case.sizes.actions) * unseen

    for case in zero_sum_scenarios(run, samples=1e15):
        yield from gap_within(case, first_part, lambda *at: 2 * population_terms(*at)[0])


@monte_carlo(["cd-corollary-2", "cd-corollary-5"], controls=ALGORITHM_MISTAKES)
def test_gap_with_no_lower_order_term(run):
    """The constants that Lemma 16 gives at t = 1/2, for the full class and for turn-based games."""

    def term(case, strategy):
        leading, unseen = population_terms(case, strategy)
        supports = case.sizes.actions if case.class_name == "full" else (1, 1)
        return leading + case.sizes.horizon**2 * sum(np.sqrt(count * unseen) for count in supports)

    for case in (next(zero_sum_scenarios(run, 1e15)), turn_based_scenario(run, 1e15)):
        yield from gap_within(case, term)
