"""Equilibria of matrix games by the simplex method.

The truth comes from another solver than the estimates do. It also lies at a vertex: an interior
point leaves tiny probabilities on unused actions, which would make C(π) infinite.
"""

import numpy as np

from reference_impl.numerics.arrays import Array, onto_simplex
from reference_impl.numerics.duality import normalise


def matrix_equilibria(payoffs: Array) -> tuple[Array, Array]:
    """μ [S, A] and ν [S, B] for payoffs [S, A, B], as one linear program.

    With payoffs Q > 0, the least Σx with Qᵀx ≥ 1 has x ∝ μ, and its multipliers are ∝ ν.
    """
    from scipy.optimize import linprog  # slow to import
    from scipy.sparse import block_diag, coo_array

    states, rows, columns = payoffs.shape
    positive = 2 + normalise(payoffs, np.zeros_like(payoffs)).payoffs
    found = linprog(
        np.ones(states * rows),
        A_ub=block_diag([coo_array(-matrix.T) for matrix in positive]),
        b_ub=-np.ones(states * columns),
        method="highs-ds",
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if not found.success:
        raise ArithmeticError(f"the simplex method failed: {found.message}")
    multipliers = -found.ineqlin.marginals.reshape(states, columns)
    return onto_simplex(found.x.reshape(states, rows)), onto_simplex(multipliers)
