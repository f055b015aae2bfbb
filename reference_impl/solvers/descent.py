"""Local minimisation over products of simplices, with scipy and batched finite differences.

A point is a list of arrays whose last axes are distributions. Objectives take a batch of points.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from reference_impl.arrays import Array, divide
from reference_impl.solvers.certificate import onto_simplex

Point = Sequence[Array]

DIFFERENCE = 1e-7
BATCH = 256
"""How many nudged points are evaluated at once. It bounds the memory."""


def flatten(point: Point) -> Array:
    return np.concatenate([part.ravel() for part in point])


def cut(vectors: Array, like: Point) -> Point:
    """Vectors [..., N] as arrays of the same shapes as `like`."""
    ends = accumulate(part.size for part in like)
    return [
        vectors[..., end - part.size : end].reshape(vectors.shape[:-1] + part.shape)
        for part, end in zip(like, ends, strict=True)
    ]


def unflatten(vectors: Array, like: Point) -> Point:
    """Vectors [..., N] as points of the same shapes as `like`, each normalised."""
    return [onto_simplex(part) for part in cut(vectors, like)]


def with_derivative(function: Callable[[Array], Array], at: Array) -> tuple[Array, Array]:
    """A function's value, and its forward differences along a first axis."""
    values = np.concatenate(
        [
            function(at + DIFFERENCE * np.eye(min(BATCH, len(at) - first), len(at), first))
            for first in range(-1, len(at), BATCH)  # row −1 is the point itself
        ]
    )
    return values[0], (values[1:] - values[0]) / DIFFERENCE


def descend(objective: Callable[[Point], Array], start: Point, iterations: int = 40) -> Point:
    """Lower a smooth objective, with its slopes from finite differences."""

    def value_and_slopes(point: Point) -> tuple[float, Point]:
        value, slopes = with_derivative(lambda at: objective(unflatten(at, start)), flatten(point))
        return float(value), cut(slopes, start)

    return lower_by_gradient(value_and_slopes, start, iterations=iterations)


def lower_by_gradient(
    value_and_slopes: Callable[[Point], tuple[float, Point]],
    start: Point,
    tolerance: float = 1e-9,
    iterations: int = 40,
) -> Point:
    """L-BFGS-B on weights in [0, 1], which are normalised. Slopes are towards each vertex."""
    from scipy.optimize import minimize  # slow to import, and only the local search needs it

    def value_and_gradient(vector: Array) -> tuple[float, Array]:
        value, slopes = value_and_slopes(unflatten(vector, start))
        totals = [weights.sum(-1, keepdims=True) for weights in cut(vector, start)]
        return value, flatten(list(map(divide, slopes, totals)))

    first = flatten(start)
    found = minimize(
        value_and_gradient,
        first,
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, 1)] * len(first),
        options={"maxiter": iterations, "ftol": tolerance},
    )
    return unflatten(found.x, start)


def minimise_maxima(pieces: Callable[[Point], Sequence[Array]], start: Point) -> Point:
    """Lower Σ_j max(pieces_j) by SLSQP, as: minimise Σ_j t_j subject to t_j ≥ pieces_j.

    Each part of `start` is one distribution [1, A_j], and `pieces` gives arrays of that shape.
    """
    from scipy.optimize import minimize

    owner = np.repeat(np.eye(len(start)), [part.size for part in start], axis=1)
    groups, size = owner.shape

    def all_pieces(vectors: Array) -> Array:
        return np.concatenate(pieces(unflatten(vectors, start)), axis=-1)[..., 0, :]

    def slack_jacobian(x: Array) -> Array:
        return np.hstack([-with_derivative(all_pieces, x[:size])[1].T, owner.T])

    cost, sums = np.repeat([0.0, 1.0], [size, groups]), np.hstack([owner, np.zeros((groups,) * 2)])
    found = minimize(
        lambda x: cost @ x,
        np.append(flatten(start), [piece.max() for piece in pieces(start)]),
        jac=lambda x: cost,
        method="SLSQP",
        bounds=[(0, 1)] * size + [(None, None)] * groups,
        constraints=[
            {"type": "eq", "fun": lambda x: sums @ x - 1, "jac": lambda x: sums},
            {
                "type": "ineq",
                "fun": lambda x: x[size:] @ owner - all_pieces(x[:size]),
                "jac": slack_jacobian,
            },
        ],
        options={"ftol": 1e-9, "maxiter": 60},
    )
    return unflatten(found.x[:size], start)
