"""The paper's solver for the stage problem: projected gradient ascent (Proposition 6)."""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.checks import InputError
from reference_impl.numerics.duality import (
    Maximin,
    column_values,
    normalise,
    unit_columns,
    with_duality_gap,
)


def projected_gradient(payoffs: ArrayLike, weights: ArrayLike, steps: int = 2000) -> Maximin:
    """The average of T iterates with step size R/(G √T), which is within R G/√T of the best.

    R < 1 is the distance from the uniform start to a vertex, and G bounds the gradient's length.
    Against the worst column b, the gradient (eq. 16) is Q[:, b] − w[:, b] ∘ u, where u is the
    unit vector along μ ∘ w[:, b]. The averages of b and u give the duality gap.
    """
    if steps < 1:
        raise InputError(f"steps is {steps}, but it must be at least 1")
    problems = normalise(payoffs, weights)
    q = problems.payoffs
    w = problems.weights
    rows, columns = q.shape[-2:]
    step_size = np.sqrt(1 - 1 / rows) / ((np.sqrt(rows) + 1) * np.sqrt(steps))

    mu = np.full(q.shape[:-1], 1 / rows)
    mu_sum = np.zeros_like(mu)
    nu_sum = np.zeros_like(q[..., 0, :])
    u_sum = np.zeros_like(q)
    for _ in range(steps):
        nu = np.eye(columns)[column_values(q, w, mu).argmin(-1)]
        u = unit_columns(mu[..., None] * w) * nu[..., None, :]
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
