"""SBMM's theorems at the paper's own constants.

Each minimum over Π is taken over the listed members, and for the full class at an equilibrium too.
A share is (Gap(output) − Gap(π))/term(π). It counts if the bound is below the trivial H.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, equal, exact, generated, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import sampled_case
from nashcheck.generators import games, sample_sizes, sizes, turn_based
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du import mistakes as theory
from nashcheck.papers.cui_du.bounds import gaps_and_terms, sbmm_excess, sbmm_rivals
from nashcheck.papers.cui_du.instances import (
    SBMM_DECOYS,
    STRONGEST_LURE,
    ZERO_SUM_GAMES,
    burn_in,
    rare_action,
    rare_actions,
    redrawn,
    sbmm_decoy,
)
from nashcheck.solvers import batched_maximin

THEOREM_1 = ["cd-theorem-1", "cd-theorem-5"]
THEOREM_2 = ["cd-theorem-2", "cd-theorem-6"]

GAMES = games(sizes(2, horizon=5, states=2), zero_sum=True)
SAMPLES = sample_sizes(6, 15)
SETTINGS = cases(GAMES, SAMPLES)
DECOYS = [{"case": SBMM_DECOYS}, {"case": sbmm_decoy(ref.Sizes(1, 1, (2, 2)), STRONGEST_LURE)}]


def learned(case, solver=batched_maximin):
    """SBMM's true Gap, its certificate V̄ − V̲, and 2 H ε_opt."""
    run = ref.sbmm(case.model, case.bonus(zero_sum=True), case.strategy_class, solver)
    certificate = (run.upper - run.lower)[..., 0, case.game.initial_state]
    return ref.gap(case.game, run.strategy), certificate, 2 * case.sizes.horizon * run.eps_opt


def within_term(case, gap, error, term):
    """gap ≤ Gap(π) + term(π) + error for every rival π, with probability 1 − δ."""
    own_gaps, terms = gaps_and_terms(case.game, sbmm_rivals(case), term)
    rest = own_gaps + error[:, None]
    live = own_gaps + terms < case.sizes.horizon
    return rarely_above(gap[:, None], rest + terms, DELTA, live, common=rest)


def statistical_term(case, coefficient):
    """4 H² √(S L ι/n) times the root of the coefficient."""
    return ref.sbmm_bound(case.model, coefficient, case.log_cover(zero_sum=True), DELTA)


def empirical_term(case, strategy):
    return statistical_term(case, ref.empirical_coefficient(case.game, strategy, case.model))


def population(case, strategy):
    return ref.unilateral_coefficient(case.game, strategy, case.distribution)


@monte_carlo("cd-prop-3", case=SETTINGS, hard_cases=DECOYS)
def test_gap_in_the_uncertainty(run, case):
    """Against U₁ + U₂."""
    case = redrawn(case, run)
    gap, _, error = learned(case)
    term = partial(sbmm_excess, case.game, model=case.model, bonus=case.bonus(zero_sum=True))
    yield within_term(case, gap, error, term)
    yield control("half of one U_j", within_term(case, gap, error, lambda one: term(one) / 4))


@monte_carlo(THEOREM_1, case=SETTINGS, hard_cases=DECOYS)
def test_gap_in_the_empirical_coefficient(run, case):
    """The true Gap, for each class."""
    case = redrawn(case, run)
    gap, _, error = learned(case)
    term = partial(empirical_term, case)
    yield within_term(case, gap, error, term)
    yield control("no factor 4", within_term(case, gap, error, lambda one: term(one) / 4))


@exact(
    THEOREM_1,
    controls=[
        theory.sbmm_term_without_states,
        mistakes.bonuses.factor_h_dropped,
        mistakes.optimisers.strategy_actions_reversed,
    ],
)
def test_sbmm_loses_half_the_term():
    """On noiseless decoy games the Gap is (H − 1 + 1/√S)/(2H) of the term, times the lure.

    Each player loses a bonus at each step. That is H √(S L Ĉ ι/n), and √S less at the first step.
    """
    for horizon, states, actions in (1, 1, 2), (5, 1, 4), (2, 3, 3), (8, 9, 2):
        for lure in 0.98, 1.02:
            case = sbmm_decoy(ref.Sizes(horizon, states, (actions, 2)), lure)
            model = noiseless_model(case.game, case.model.counts)
            output = ref.sbmm(model, case.bonus(zero_sum=True), case.strategy_class).strategy
            gap = ref.gap(case.game, output)
            term = empirical_term(case, case.strategy)
            share = (horizon - 1 + 1 / np.sqrt(states)) / (2 * horizon)
            yield at_most(gap, term)
            yield equal(gap / term, lure * share if lure < 1 else 0)
            yield control("H for H²", at_most(gap, term / horizon))


@generated(THEOREM_1, case=cases(ZERO_SUM_GAMES, SAMPLES), hard_cases=DECOYS, stronger=True)
def test_half_the_term_suffices_without_noise(case):
    """If r̂ and P̂ are exact, even V̄ − V̲ needs only half of the term, and 2 H √ι/n."""
    horizon = case.sizes.horizon
    model = noiseless_model(case.game, case.model.counts)
    run = ref.sbmm(model, case.bonus(zero_sum=True), case.strategy_class)
    certificate = (run.upper - run.lower)[0, case.game.initial_state]
    own_gap, half = gaps_and_terms(
        case.game, sbmm_rivals(case), lambda one: empirical_term(case, one) / 2
    )
    last_term = np.sqrt(ref.zero_sum_iota(model, DELTA)) / case.samples
    rest = own_gap + 2 * horizon * (run.eps_opt + last_term)
    yield at_most(certificate, rest + half, live=rest + half < horizon, common=rest)
    yield control("a lost factor 2", at_most(certificate, rest + half / 2))


@monte_carlo(THEOREM_1)
def test_gap_with_a_rough_solver(run):
    """With 150 steps of the paper's gradient method, whose error is far from 0."""
    game = ref.matrix_game(np.diag(run.rng.uniform([0.9, 0.1], [1, 0.2])))
    case = sampled_case(run, game, ref.uniform_distribution(game.sizes), 1e14, "full")
    gap, _, error = learned(case, partial(ref.projected_gradient, steps=150))
    term = partial(empirical_term, case)
    yield replace(within_term(case, gap, error, term), is_bound=False)
    yield control("no term for ε_opt", within_term(case, gap, 0 * error, term))


@monte_carlo(
    THEOREM_2,
    case=SETTINGS,
    hard_cases=[*DECOYS, {"case": rare_actions(sample_sizes(9, 15), "finite")}],
)
def test_gap_in_the_population_coefficient(run, case):
    """The first part with its lower-order term corrected, and after the burn-in the second."""
    case = redrawn(case, run)
    size = case.sizes
    gap, _, error = learned(case)
    iota = ref.zero_sum_iota(case.model, DELTA)

    def leading(strategy):
        return statistical_term(case, population(case, strategy) * iota)

    def lower_order(strategy):
        cells = size.horizon**2 * size.states * sum(size.actions)
        return cells * population(case, strategy) * iota / case.samples

    yield within_term(case, gap, error, lambda one: leading(one) + lower_order(one))
    if case.samples >= burn_in(case.distribution, DELTA):
        yield within_term(case, gap, error, lambda one: 2 * leading(one))
    slip = within_term(case, gap, error, lambda one: leading(one) / (4 * np.sqrt(iota)))
    yield control("ι for ι², and no factor 4", slip)


@monte_carlo(THEOREM_2, case=SETTINGS, hard_cases=DECOYS, stronger=True)
def test_one_logarithm_suffices_after_the_burn_in(run, case):
    """Theorem 1 with 2 C for Ĉ, which Proposition 1 gives: 2 where the theorem has 4 ι."""
    case = redrawn(case, run, max(case.samples, burn_in(case.distribution, DELTA)))
    gap, _, error = learned(case)

    def term(strategy):
        return statistical_term(case, 2 * population(case, strategy))

    yield within_term(case, gap, error, term)
    yield control("no factor 4", within_term(case, gap, error, lambda one: term(one) / 4))


@st.composite
def turn_based_cases(draw):
    """The deterministic class, whose member is a pure equilibrium."""
    case = draw(cases(GAMES.flatmap(turn_based), SAMPLES, ["deterministic"], members=1))
    choices = [part.argmax(-1) for part in ref.zero_sum_equilibrium(case.game)]
    return replace(case, members=[ref.pure_strategy(case.sizes, choices)])


@monte_carlo(
    ["cd-corollary-2", "cd-corollary-5"],
    case=turn_based_cases() | cases(GAMES, SAMPLES, ["full"], members=1),
    hard_cases=[{"case": rare_action(2, 10**12, count, "full")} for count in (0.5, 3)],
    stronger=True,
)
def test_gap_with_no_lower_order_term(run, case):
    """V̄ − V̲ with the constants that Lemma 16 gives at t = 1/2, before the burn-in too."""
    case = redrawn(case, run)
    size = case.sizes
    gap, certificate, error = learned(case)
    iota = ref.zero_sum_iota(case.model, DELTA)
    supports = np.array(size.actions if case.class_name == "full" else (1, 1))

    def term(strategy):
        inflated = population(case, strategy) * iota
        unseen = np.sqrt(supports).sum() * np.sqrt(size.states * inflated / case.samples)
        return statistical_term(case, inflated) + size.horizon**2 * unseen

    yield within_term(case, np.maximum(gap, certificate), error, term)
    slip = within_term(case, certificate, error, lambda one: term(one) / (4 * np.sqrt(iota)))
    yield control("ι for ι², and no factor 4", slip)
