"""PMVI's deterministic claims: linearity, the regression, and what follows from the event E."""

from dataclasses import replace

import numpy as np
import sympy
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, equal, generated, identical, symbolic, wrong
from nashcheck.checking.cases import cases
from nashcheck.checking.events import true_q
from nashcheck.checking.predicates import bounds_hold, exploited_values
from nashcheck.generators import games, linear_games, sample_sizes, sizes, unit_arrays
from nashcheck.papers.pmvi.events import calibrated_pmvi
from reference_impl.guarantees import feature_uncertainty, from_start
from reference_impl.numerics.arguments import as_features
from reference_impl.pmvi import ridge

UP_TO_1E8 = sample_sizes(0, 8)


@st.composite
def linear_cases(draw, of=None, samples=UP_TO_1E8):
    game, features = draw(linear_games(of))
    return draw(cases(st.just(game), samples, ["full"], members=1)), features


@generated(
    "pmvi-linear-q",
    inputs=linear_cases(samples=st.just(0)),
    controls=[
        wrong("the same for a Q that is clipped at its mean", bend=lambda q: q.clip(q.mean()))
    ],
)
def test_q_is_linear(inputs, bend=lambda q: q):
    """Least squares on the features fits Q exactly. A case counts if they span fewer dimensions
    than there are cells."""
    case, features = inputs
    design, values = features.reshape(-1, features.shape[-1]), ref.values(case.game, case.strategy)
    for h in range(case.sizes.horizon):
        q = bend(true_q(case.game, h, values[..., 0]).ravel())
        weights, _, rank, _ = np.linalg.lstsq(design, q)
        yield equal(design @ weights, q, live=rank < len(q) and np.ptp(q) > 1e-6)


@symbolic("pmvi-ridge", controls=[wrong("a Λ without its identity matrix", prior=0)])
def test_ridge_gradient(prior=1):
    """The loss has gradient 2 (Λ w − Σ φ y) and Hessian 2Λ ≻ 0, for d ≤ 3 and three samples."""
    for dimension in (1, 2, 3):
        phi = sympy.Matrix(3, dimension, sympy.symbols(f"phi:{3 * dimension}", real=True))
        y, w = (sympy.Matrix(sympy.symbols(name, real=True)) for name in ("y:3", f"w:{dimension}"))
        loss = (y - phi * w).dot(y - phi * w) + w.dot(w)
        gram = phi.T * phi + prior * sympy.eye(dimension)
        yield identical(loss.diff(w), 2 * (gram * w - phi.T * y))
        yield identical(w.dot(gram * w), (phi * w).dot(phi * w) + w.dot(w))


@generated(
    "pmvi-ridge",
    inputs=linear_cases(samples=sample_sizes(0, 2.5)),
    controls=[mistakes.linear.ridge_doubled, mistakes.linear.cells_counted_once],
)
def test_ridge_on_counts_is_ridge_on_tuples(inputs):
    """The reference's regression on counts, against least squares on the tuples one by one."""
    case, features = inputs
    phi, counts = as_features(case.sizes, features), case.model.counts[0]
    visits, wins = counts.ravel().astype(int), case.data.reward_sums[0, ..., 0].ravel()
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
    controls=[mistakes.linear.penalty_dropped, mistakes.linear.penalty_sign_flipped],
)
def test_pmvi_sandwich(inputs):
    """With the least β for which E holds, at every step and state."""
    case, features = inputs
    _, run = calibrated_pmvi(case.game, case.model, features)
    yield from bounds_hold(
        case.sizes, run.lower, exploited_values(case.game, run.strategy), run.upper
    )


@generated(
    "pmvi-theorem",
    inputs=linear_cases(),
    controls=[
        wrong("the factor β where 2β belongs", factor=1),
        mistakes.backups.next_value_dropped,
    ],
)
def test_pmvi_gap_on_the_good_event(inputs, factor=2):
    """SubOpt ≤ V̄ − V̲ ≤ 2β (R₁ + R₂) ≤ 4β RU, with the least β for which E holds."""
    (case, features), star = inputs, ref.zero_sum_equilibrium(inputs[0].game)
    beta, run = calibrated_pmvi(case.game, case.model, features)
    gain, horizon = feature_uncertainty(case.model, features), case.sizes.horizon
    sharp = factor * beta * sum(from_start(case.game, star, gain, j) for j in (0, 1))
    width = (run.upper - run.lower)[0, case.game.initial_state]
    yield at_most(ref.gap(case.game, run.strategy), width, live=width < horizon)
    yield at_most(width, sharp + 2 * horizon * run.eps_opt, live=sharp < horizon)
    yield at_most(
        sharp, 4 * beta * ref.relative_uncertainty(case.game, star, case.model, features), False
    )


@st.composite
def cases_with_q(draw):
    case = draw(cases(games(zero_sum=True), st.just(0), ["full"]))
    return case, case.sizes.horizon * draw(unit_arrays(case.sizes.cells))


@generated(
    "pmvi-decomposition",
    inputs=cases_with_q(),
    controls=[wrong("residuals that are added", sign=-1)],
)
def test_value_difference_decomposes(inputs, sign=1):
    """For any table Q̄ and any three strategies."""
    case, q = inputs
    game, estimated = case.game, case.strategy
    played = ref.deviate(estimated, 1, case.members[1][1])
    upper = (q * ref.joint(estimated)).sum(-1)
    differences = upper - (q * ref.joint(played)).sum(-1)
    residuals = np.array([true_q(game, h, upper) for h in range(len(q))]) - q
    expected = (ref.occupancy(game, played) * (differences[..., None] - sign * residuals)).sum()
    left = (upper - ref.values(game, played)[..., 0])[0, game.initial_state]
    yield equal(left, expected, live=abs(left) > 1e-6)


@generated(
    "pmvi-sketch-ne",
    case=cases(games(zero_sum=True), st.just(0), members=1),
    controls=[wrong("the printed direction", order=-1)],
)
def test_no_deviation_beats_the_equilibrium(case, order=1):
    """V^{π′,ν*} ≤ V*, at every step and state."""
    star = ref.zero_sum_equilibrium(case.game)
    sides = [ref.values(case.game, pair)[..., 0] for pair in ([case.strategy[0], star[1]], star)]
    yield at_most(*sides[::order], live=case.sizes.actions[0] > 1, tolerance=1e-7)


@generated(
    "pmvi-corollary-coverage",
    inputs=linear_cases(sizes(2, horizon=2, states=2), sample_sizes(1, 8)),
    controls=[wrong("a bound without its √d", power=0)],
)
def test_coverage_bounds_the_uncertainty(inputs, power=1):
    """With c₁K the largest number for which Λ_h ⪰ c₁K E[φφᵀ] for every pure deviation.

    That is at least the printed hypothesis's c₁K, so the bound that is checked is the sharper.
    """
    (case, features), star = inputs, ref.zero_sum_equilibrium(inputs[0].game)
    phi, size = as_features(case.sizes, features), case.sizes
    grams = np.einsum("hsa,sad,sae->hde", case.model.counts, phi, phi) + np.eye(phi.shape[-1])
    largest = 0
    for j, count in enumerate(size.actions):
        [pure] = ref.DETERMINISTIC.members(replace(size, actions=(count,)))
        visits = ref.occupancy(case.game, ref.deviate(star, j, pure))
        moments = np.einsum("khsa,sad,sae->khde", visits, phi, phi)
        largest = max(largest, np.linalg.eigvals(np.linalg.solve(grams, moments)).real.max())
    bound = size.horizon * np.sqrt(phi.shape[-1] ** power * largest)
    uncertainty = ref.relative_uncertainty(case.game, star, case.model, features)
    yield at_most(uncertainty, bound, live=bound < size.horizon, tolerance=1e-7)
