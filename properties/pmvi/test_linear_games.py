"""In a linear game Q is linear in the features, and the regression has a closed form."""

import numpy as np
import scipy.linalg
import sympy
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import control, equal, generated, identical, symbolic
from nashcheck.checking.events import true_q
from nashcheck.generators import sample_sizes
from nashcheck.papers.pmvi.instances import linear_cases
from reference_impl.numerics.arguments import as_features
from reference_impl.pmvi import ridge


@generated("pmvi-linear-q", inputs=linear_cases(samples=st.just(0)))
def test_q_is_linear(inputs):
    """In a linear game, any strategy's Q lies in the span of the features.

    A case counts if Q is not constant, and the features do not span all cells.
    """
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
    """The ridge loss has the gradient 2 (Λ w − Σ φ y), and Λ is positive definite.

    So Λ⁻¹ Σ φ y is its only minimiser. The algebra is exact, for three samples and up to three
    features.
    """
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
    """The reference's regression on counts equals ridge regression on the tuples one by one."""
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
