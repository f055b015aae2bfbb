"""The paper's solver for the stage problem: projected gradient ascent (Proposition 6)."""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.arrays import Array, InputError
from reference_impl.solvers.certificate import (
    Maximin,
    certify,
    normalise,
    reply_values,
    unit_columns,
)


def projected_gradient(payoffs: ArrayLike, weights: ArrayLike, steps: int = 2000) -> Maximin:
    """The average of T iterates with step size R/(G √T), which is within R G/√T of the best.

    R < 1 is the distance from the uniform start to a vertex, and G bounds the gradient's length.
    """
    if steps < 1:
        raise InputError(f"steps is {steps}, but it must be at least 1")
    problems = normalise(payoffs, weights)
    q, w = problems.payoffs, problems.weights
    rows, columns = q.shape[-2:]
    step_size = np.sqrt(1 - 1 / rows) / ((np.sqrt(rows) + 1) * np.sqrt(steps))

    mix = np.full(q.shape[:-1], 1 / rows)
    mixes, replies, directions = np.zeros_like(mix), np.zeros_like(q[..., 0, :]), np.zeros_like(q)
    for _ in range(steps):
        reply = np.eye(columns)[reply_values(q, w, mix).argmin(-1)]
        direction = unit_columns(mix[..., None] * w) * reply[..., None, :]
        mixes, replies, directions = mixes + mix, replies + reply, directions + direction
        gradient = (q * reply[..., None, :] - w * direction).sum(-1)
        mix = nearest_in_simplex(mix + step_size * gradient)
    return problems.restore(certify(q, w, mixes, replies, directions))


def nearest_in_simplex(points: Array) -> Array:
    """The Euclidean projection: lower all entries by the amount that leaves a mass of 1 above 0."""
    descending = -np.sort(-points, axis=-1)
    levels = (descending.cumsum(-1) - 1) / np.arange(1, points.shape[-1] + 1)
    return np.asarray(np.maximum(points - levels.max(-1, keepdims=True), 0))
