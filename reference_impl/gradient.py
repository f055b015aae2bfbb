"""The paper's solver for the stage problem: projected gradient ascent (Proposition 6)."""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.duality import (
    Maximin,
    column_values,
    normalise,
    unit_columns,
    with_duality_gap,
)
from reference_impl.numerics.validation import InputError


def projected_gradient(payoffs: ArrayLike, weights: ArrayLike, steps: int = 2000) -> Maximin:
    """The average of T iterates with step size R/(G √T), which is within R G/√T of the best.

    It solves eq. 5 as `sbmm.stage_problem` poses it, for payoffs Q and weights w [..., A, B].
    R = √(1 − 1/A) is the distance from the uniform start to a vertex. The problem is first scaled
    to |Q|, w ≤ 1, so that G = √A max|Q| + 1 bounds the gradient's length. At counts near 1 the
    weights dwarf the payoffs, and this is Proposition 6's constant, with √A for the ℓ2 norm.

    Against the worst column b, the gradient is Q[:, b] − w[:, b] ∘ u, where u is the unit vector
    along μ ∘ w[:, b]. The second term is eq. 16, in μ and corrected: as printed, its numerator
    squares the wrong player's probability. The averages of b and u give the duality gap, ε_opt.

    Args:
        payoffs: Q [..., A, B].
        weights: w ≥ 0 [..., A, B].
        steps: The number T of iterates.
    """
    if steps < 1:
        raise InputError(f"steps is {steps}, but it must be at least 1")
    problems = normalise(payoffs, weights)
    q = problems.payoffs
    w = problems.weights
    rows, columns = q.shape[-2:]
    lipschitz = np.sqrt(rows) * abs(q).max(axis=(-2, -1))[..., None] + 1
    step_size = np.sqrt(1 - 1 / rows) / (lipschitz * np.sqrt(steps))

    mu = np.full(q.shape[:-1], 1 / rows)
    mu_sum = np.zeros_like(mu)
    nu_sum = np.zeros_like(q[..., 0, :])
    u_sum = np.zeros_like(q)
    for _ in range(steps):
        nu = np.eye(columns)[column_values(q, w, mu).argmin(-1)]  # the worst column: [..., B]
        u = unit_columns(mu[..., None] * w) * nu[..., None, :]  # 0 outside it: [..., A, B]
        mu_sum += mu
        nu_sum += nu
        u_sum += u
        gradient = (q * nu[..., None, :] - w * u).sum(-1)
        mu = nearest_in_simplex(mu + step_size * gradient)
    return problems.restore(with_duality_gap(q, w, mu_sum, nu_sum, u_sum))


def nearest_in_simplex(points: Array) -> Array:
    """The Euclidean projection: lower all entries by the amount that leaves a mass of 1 above 0."""
    descending = -np.sort(-points, axis=-1)
    levels = (descending.cumsum(-1) - 1) / np.arange(1, points.shape[-1] + 1)
    return np.asarray(np.maximum(points - levels.max(-1, keepdims=True), 0))
