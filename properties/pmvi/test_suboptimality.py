"""PMVI's theorem on the event E, and the steps of its proof sketch."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, equal, generated
from nashcheck.checking.cases import cases
from nashcheck.checking.events import true_q
from nashcheck.generators import games, unit_arrays
from nashcheck.papers.pmvi.events import calibrated_pmvi
from nashcheck.papers.pmvi.instances import linear_cases, misleading_cross
from reference_impl.guarantees import feature_uncertainty, from_start


@generated(
    "pmvi-theorem",
    inputs=linear_cases(),
    hard_cases=[{"inputs": misleading_cross()}],
    controls=[mistakes.backups.next_value_dropped],
    stronger=True,
)
def test_pmvi_gap_on_the_good_event(inputs):
    """PMVI's Gap is at most V̄ − V̲, which is at most 2β (R₁ + R₂) + 2 H ε_opt.

    R_j is the most uncertainty that player j's deviations from an equilibrium meet, so RU is
    max(R₁, R₂). β is the least for which the penalty covers the regression's errors.
    """
    case, features = inputs
    horizon = case.sizes.horizon
    star = ref.zero_sum_equilibrium(case.game)
    beta, run = calibrated_pmvi(case, features)
    gain = feature_uncertainty(case.model, features)
    term = 2 * beta * sum(from_start(case.game, star, gain, j) for j in (0, 1))
    error = 2 * horizon * run.eps_opt
    width = (run.upper - run.lower)[0, case.game.initial_state]
    yield at_most(ref.gap(case.game, run.strategy), width, live=width < horizon, is_bound=False)
    yield at_most(width, term + error, live=term < horizon, tolerance=1e-7, common=error)
    yield control("no factor 2", at_most(width, term / 2 + error, tolerance=1e-7))


@st.composite
def cases_with_q(draw):
    """Draw a zero-sum case with no data, and any table Q̄ with entries in [0, H]."""
    case = draw(cases(games(zero_sum=True), st.just(0), ["full"]))
    return case, case.sizes.horizon * draw(unit_arrays(case.sizes.cells))


@generated("pmvi-decomposition", inputs=cases_with_q())
def test_value_difference_decomposes(inputs):
    """V̄ less a true value equals the expected differences of strategy, less the Bellman residuals.

    It is checked for any table Q̄ and any three strategies.
    """
    case, q = inputs
    played = ref.deviate(case.strategy, 1, case.members[1][1])
    visits = ref.occupancy(case.game, played)
    upper = (q * ref.joint(case.strategy)).sum(-1)
    differences = (visits * (upper - (q * ref.joint(played)).sum(-1))[..., None]).sum()
    residuals = (visits * ([true_q(case.game, h, upper) for h in range(len(q))] - q)).sum()
    left = (upper - ref.values(case.game, played)[..., 0])[0, case.game.initial_state]
    yield equal(left, differences - residuals, live=abs(left) > 1e-6)
    yield control("residuals that are added", equal(left, differences + residuals))


@generated("pmvi-sketch-ne", case=cases(games(zero_sum=True), st.just(0), members=1))
def test_no_deviation_beats_the_equilibrium(case):
    """Against the equilibrium's ν*, no strategy earns more than V*, at any step or state."""
    star = ref.zero_sum_equilibrium(case.game)
    value = ref.values(case.game, star)[..., 0]
    deviation = ref.values(case.game, ref.deviate(star, 0, case.strategy[0]))[..., 0]
    yield at_most(deviation, value, live=case.sizes.actions[0] > 1, tolerance=1e-7, is_bound=False)
    yield control("the opposite order", at_most(value, deviation, tolerance=1e-7))


@generated(
    "pmvi-cross",
    pair=games(zero_sum=True).flatmap(lambda g: st.tuples(st.just(g), unit_arrays(g.sizes.cells))),
    controls=[mistakes.truth.deviations_ignored],
)
def test_the_cross_certifies_an_equilibrium(pair):
    """An equilibrium keeps Gap 0 if the rewards change only in cells that no deviation reaches."""
    game, noise = pair
    equilibrium = ref.zero_sum_equilibrium(game)
    free = ref.unilateral_occupancy(game, equilibrium) == 0
    rewards = np.where(free[..., None], np.stack([noise, 1 - noise], axis=-1), game.rewards)
    changed = (rewards != game.rewards).any() and max(game.sizes.actions) > 1
    yield equal(ref.gap(replace(game, rewards=rewards), equilibrium), 0, changed, tolerance=1e-7)
