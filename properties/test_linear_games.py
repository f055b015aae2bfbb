"""PMVI's deterministic claims: linearity, the regression, and what follows from the event E."""

from dataclasses import replace

import numpy as np
import scipy.linalg
import sympy
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import (
    at_most,
    control,
    equal,
    generated,
    identical,
    symbolic,
)
from nashcheck.checking.cases import cases
from nashcheck.checking.events import true_q
from nashcheck.checking.predicates import bounds_hold, exploited_values
from nashcheck.generators import games, sample_sizes, sizes, unit_arrays
from nashcheck.papers.cui_du.mistakes import first_transitions_only
from nashcheck.papers.cui_du.sandwich import measured_from
from nashcheck.papers.pmvi.events import calibrated_pmvi
from nashcheck.papers.pmvi.instances import linear_cases, misleading_cross
from reference_impl.guarantees import feature_uncertainty, from_start
from reference_impl.numerics.arguments import as_features
from reference_impl.pmvi import ridge


@generated("pmvi-linear-q", inputs=linear_cases(samples=st.just(0)))
def test_q_is_linear(inputs):
    """Projecting Q on the features changes nothing. A case counts if they do not span all cells."""
    case, features = inputs
    design = features.reshape(-1, features.shape[-1])
    span = scipy.linalg.orth(design)
    projection = span @ span.T
    values = ref.values(case.game, case.strategy)
    for h in range(case.sizes.horizon):
        q = true_q(case.game, h, values[..., 0]).ravel()
        yield equal(projection @ q, q, live=span.shape[1] < len(q) and np.ptp(q) > 1e-6)
        clipped = q.clip(q.mean())
        yield control("the same for a clipped Q", equal(projection @ clipped, clipped))


@symbolic("pmvi-ridge")
def test_ridge_gradient():
    """The loss has gradient 2 (Λ w − Σ φ y) and Hessian 2Λ ≻ 0, for d ≤ 3 and three samples."""
    for dimension in (1, 2, 3):
        phi = sympy.Matrix(3, dimension, sympy.symbols(f"phi:{3 * dimension}", real=True))
        y, w = (sympy.Matrix(sympy.symbols(name, real=True)) for name in ("y:3", f"w:{dimension}"))
        loss = (y - phi * w).dot(y - phi * w) + w.dot(w)
        gram = phi.T * phi + sympy.eye(dimension)
        yield identical(loss.diff(w), 2 * (gram * w - phi.T * y))
        yield identical(w.dot(gram * w), (phi * w).dot(phi * w) + w.dot(w))
        yield control("a Λ without its I", identical(loss.diff(w), 2 * phi.T * (phi * w - y)))


@generated(
    "pmvi-ridge",
    inputs=linear_cases(samples=sample_sizes(0, 2.5)),
    controls=[mistakes.linear.ridge_doubled, mistakes.linear.cells_counted_once],
)
def test_ridge_on_counts_is_ridge_on_tuples(inputs):
    """The reference's regression on counts, against least squares on the tuples one by one."""
    case, features = inputs
    phi = as_features(case.sizes, features)
    counts = case.model.counts[0]
    visits = counts.ravel().astype(int)
    wins = case.data.reward_sums[0, ..., 0].ravel()
    design = np.repeat(phi.reshape(len(visits), -1), visits, axis=0)
    rewards = np.concatenate([np.arange(n) < won for n, won in zip(visits, wins, strict=True)])
    prior = np.eye(phi.shape[-1])
    weights = np.linalg.lstsq(np.vstack([design, prior]), np.append(rewards, 0 * prior[0]))[0]
    regression = ridge(phi, counts)
    yield equal(regression.fit(case.model.rewards[0, ..., 0]), phi @ weights, live=rewards.any())
    yield equal(
        regression.uncertainty**2, (phi @ np.linalg.inv(design.T @ design + prior) * phi).sum(-1)
    )


@generated(
    "pmvi-pessimism",
    inputs=linear_cases(),
    controls=[
        mistakes.linear.penalty_dropped,
        mistakes.linear.penalty_sign_flipped,
        first_transitions_only,
    ],
)
def test_pmvi_sandwich(inputs):
    """With the least β for which E holds, at every step and state."""
    case, features = inputs
    _, run = calibrated_pmvi(case, features)
    plain = ref.pmvi(case.model, features, beta=0)
    truth = exploited_values(case.game, run.strategy)
    sandwich = bounds_hold(case.sizes, run.lower, truth, run.upper)
    yield from measured_from(plain.lower, plain.upper, sandwich)


@generated(
    "pmvi-theorem",
    inputs=linear_cases(),
    hard_cases=[{"inputs": misleading_cross()}],
    controls=[mistakes.backups.next_value_dropped],
    stronger=True,
)
def test_pmvi_gap_on_the_good_event(inputs):
    """SubOpt ≤ V̄ − V̲ ≤ 2β (R₁ + R₂), where RU is max(R₁, R₂), with the least β for E."""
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
    case = draw(cases(games(zero_sum=True), st.just(0), ["full"]))
    return case, case.sizes.horizon * draw(unit_arrays(case.sizes.cells))


@generated("pmvi-decomposition", inputs=cases_with_q())
def test_value_difference_decomposes(inputs):
    """For any table Q̄ and any three strategies."""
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
    """V^{π′,ν*} ≤ V*, at every step and state."""
    star = ref.zero_sum_equilibrium(case.game)
    value = ref.values(case.game, star)[..., 0]
    deviation = ref.values(case.game, ref.deviate(star, 0, case.strategy[0]))[..., 0]
    yield at_most(deviation, value, live=case.sizes.actions[0] > 1, tolerance=1e-7, is_bound=False)
    yield control("the opposite order", at_most(value, deviation, tolerance=1e-7))


@generated(
    "pmvi-corollary-coverage",
    inputs=linear_cases(sizes(2, horizon=2, states=2), sample_sizes(1, 8)),
    stronger=True,
)
def test_coverage_bounds_the_uncertainty(inputs):
    """With c₁K the largest number for which Λ_h ⪰ c₁K E[φφᵀ] for every pure deviation.

    That is at least the printed hypothesis's c₁K, so the bound that is checked is the sharper.
    """
    case, features = inputs
    size = case.sizes
    star = ref.zero_sum_equilibrium(case.game)
    phi = as_features(size, features)
    grams = np.einsum("hsa,sad,sae->hde", case.model.counts, phi, phi) + np.eye(phi.shape[-1])
    largest = 0  # 1/(c₁K)
    for j, count in enumerate(size.actions):
        [pure] = ref.DETERMINISTIC.members(replace(size, actions=(count,)))
        visits = ref.occupancy(case.game, ref.deviate(star, j, pure))
        moments = np.einsum("khsa,sad,sae->khde", visits, phi, phi)
        largest = max(largest, np.linalg.eigvals(np.linalg.solve(grams, moments)).real.max())
    uncertainty = ref.relative_uncertainty(case.game, star, case.model, features)
    bound = size.horizon * np.sqrt(phi.shape[-1] * largest)
    yield at_most(uncertainty, bound, live=bound < size.horizon, tolerance=1e-7)
    yield control(
        "no factor √d", at_most(uncertainty, bound / np.sqrt(phi.shape[-1]), tolerance=1e-7)
    )
