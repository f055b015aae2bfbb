"""The stage problem as a second-order cone program, solved by Clarabel."""

from functools import lru_cache, partial
from typing import Any

import clarabel
import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.attempts import best_attempt
from reference_impl.numerics.duality import Maximin


def cone_program(payoffs: ArrayLike, weights: ArrayLike) -> Maximin:
    """Solve stage problems [..., A, B] one at a time, each with its duality gap."""
    return best_attempt(payoffs, weights, CONE_ATTEMPTS)


def _clarabel(
    payoffs: Array, weights: Array, step_fraction: float, tolerance: float, regularisation: float
) -> tuple[Array, Array, Array]:
    """Maximise t over (μ, t) with Σμ = 1, μ ≥ 0 and ‖μ ∘ w[:, b]‖ ≤ μ·Q[:, b] − t for each b.

    Returns μ, and from the cones' multipliers the mix ν and the directions u.
    """
    count, rows, columns = payoffs.shape
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.equilibrate_enable = False  # it gives wrong answers on duplicate rows
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    settings.max_step_fraction = step_fraction
    settings.static_regularization_constant = regularisation

    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(rows)]
    cones += [clarabel.SecondOrderConeT(rows + 1)] * columns
    costs = [0.0] * rows + [-1.0]
    bounds = [1.0] + [0.0] * (rows + columns * (rows + 1))
    no_quadratic, pattern = sparsity_patterns(rows, columns)
    solver = clarabel.DefaultSolver(no_quadratic, costs, pattern, bounds, cones, settings)

    mixes = np.empty((count, rows))
    multipliers = np.empty((count, columns * (rows + 1)))
    for k, entries in enumerate(constraint_entries(payoffs, weights)):
        solver.update(A=entries.tolist())  # quicker than a new solver, with the same answer
        answer = solver.solve()
        mixes[k] = answer.x[:rows]
        multipliers[k] = answer.z[rows + 1 :]
    by_cone = multipliers.reshape(count, columns, rows + 1)
    return mixes, by_cone[..., 0], by_cone[..., 1:].mT


def constraint_entries(payoffs: Array, weights: Array) -> Array:
    """The entries, column by column, of the M for which (1, 0, ..., 0) − M (μ, t) is in the cones.

    Each cone has A + 1 rows. Σμ = 1 and μ ≥ 0 together look like one more, with Q = −1 and w = 1.
    """
    count, rows, columns = payoffs.shape
    entries = np.empty((count, rows, 1 + columns, 2))
    entries[:, :, 0] = 1, -1
    entries[:, :, 1:, 0] = -payoffs
    entries[:, :, 1:, 1] = -weights
    return np.hstack([entries.reshape(count, rows * (1 + columns) * 2), np.ones((count, columns))])


@lru_cache(maxsize=32)
def sparsity_patterns(rows: int, columns: int) -> tuple[Any, Any]:
    """The zero matrix of the quadratic cost, and a matrix with entries where M has them."""
    from scipy.sparse import csc_matrix  # slower to import than all the rest of the reference

    heads = (rows + 1) * np.arange(1 + columns)
    places = [np.stack([heads, heads + 1 + action], axis=-1).ravel() for action in range(rows)]
    places.append(heads[1:])
    starts = np.cumsum([0, *map(len, places)])
    pattern = np.ones(starts[-1]), np.concatenate(places), starts
    shape = (rows + 1) * (1 + columns), rows + 1
    return csc_matrix((rows + 1, rows + 1)), csc_matrix(pattern, shape)


CONE_ATTEMPTS = [
    partial(_clarabel, step_fraction=0.99, tolerance=1e-11, regularisation=1e-8),
    partial(_clarabel, step_fraction=0.8, tolerance=1e-13, regularisation=1e-7),
    partial(_clarabel, step_fraction=0.5, tolerance=1e-13, regularisation=1e-6),
    partial(_clarabel, step_fraction=0.5, tolerance=1e-13, regularisation=1e-8),
]
"""Later attempts take shorter steps. Ties, which make the optimum degenerate, need the stronger
regularisation."""
