"""The stage problem as a second-order cone program, solved by Clarabel."""

import clarabel
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_matrix

from reference_impl.arrays import Array
from reference_impl.solvers.certificate import Maximin, certify, normalise

TOLERANCE = 5e-10
"""The certified error, on a problem of size 1, at which an answer is accepted."""

STEP_FRACTIONS = (0.99, 0.8, 0.5)
"""An answer that is not accepted is sought again with shorter steps."""


def cone_program(payoffs: ArrayLike, weights: ArrayLike) -> Maximin:
    """Solve stage problems [..., A, B] one at a time, and certify each answer."""
    problems = normalise(payoffs, weights)
    *batch, rows, _ = problems.payoffs.shape
    mixes, values, errors = np.zeros((*batch, rows)), np.zeros(batch), np.full(batch, np.inf)
    for index in np.ndindex(*batch):
        q, w = problems.payoffs[index], problems.weights[index]
        for step_fraction in STEP_FRACTIONS:
            found = certify(q, w, *_clarabel(q, w, step_fraction))
            if found.errors < errors[index]:
                mixes[index], values[index], errors[index] = found.mixes, found.values, found.errors
            if errors[index] <= TOLERANCE:
                break
    return problems.restore(Maximin(mixes, values, errors))


def _clarabel(payoffs: Array, weights: Array, step_fraction: float) -> tuple[Array, Array, Array]:
    """Maximise t over (μ, t) with Σμ = 1, μ ≥ 0 and ‖μ ∘ w[:, b]‖ ≤ μ·Q[:, b] − t for each b.

    Returns μ, and from the cones' multipliers the mix ν and the directions u.
    """
    rows, columns = payoffs.shape
    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(rows)]
    cones += [clarabel.SecondOrderConeT(rows + 1)] * columns
    constraints = _constraints(payoffs, weights)
    bounds, costs = np.eye(1, constraints.shape[0])[0], -np.eye(1, rows + 1, rows)[0]

    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.equilibrate_enable = False  # it gives wrong answers on duplicate rows
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    settings.max_step_fraction = step_fraction
    no_quadratic = csc_matrix((rows + 1, rows + 1))
    answer = clarabel.DefaultSolver(
        no_quadratic, costs, constraints, bounds, cones, settings
    ).solve()
    multipliers = np.reshape(answer.z[rows + 1 :], (columns, rows + 1))
    return np.array(answer.x[:rows]), multipliers[:, 0], multipliers[:, 1:].T


def _constraints(payoffs: Array, weights: Array) -> csc_matrix:
    """The matrix M for which (1, 0, ..., 0) − M (μ, t) lies in the cones."""
    rows, columns = payoffs.shape
    action = np.arange(rows)
    blocks = np.zeros((1 + columns, 1 + rows, rows + 1))
    blocks[0, 0, :rows] = 1
    blocks[0, 1 + action, action] = -1
    blocks[1:, 0, :rows], blocks[1:, 0, rows] = -payoffs.T, 1
    blocks[1:, 1 + action, action] = -weights.T
    return csc_matrix(blocks.reshape(-1, rows + 1))
