"""Other solvers of stage problems [N, A, B], with all that can be built beforehand built so.

They are asked for the accuracy that nashcheck asks for, and compute no duality gap afterwards.
"""

from copy import copy

import clarabel
import cvxpy as cp
import ecos
import numpy as np

from reference_impl import Maximin
from reference_impl.numerics.cone import constraint_entries, sparsity_patterns
from reference_impl.numerics.duality import TOLERANCE

ECOS_SETTINGS = {"abstol": TOLERANCE, "reltol": TOLERANCE, "feastol": TOLERANCE}


def cone_data(rows, columns):
    """The costs, the right side, and a matrix whose first row is Σμ = 1, to write entries into."""
    matrix = copy(sparsity_patterns(rows, columns)[1])
    return -np.eye(1, rows + 1, rows)[0], np.eye(1, matrix.shape[0])[0], matrix


def ecos_solver(rows, columns):
    costs, bounds, matrix = cone_data(rows, columns)
    cones, inequalities = {"l": rows, "q": [rows + 1] * columns}, matrix[1:]
    settings = {"A": matrix[:1], "b": bounds[:1], "verbose": False, **ECOS_SETTINGS}

    def solve_one(entries):
        inequalities.data = entries
        return ecos.solve(costs, inequalities, bounds[1:], cones, **settings)["x"]

    def solve(q, w):
        entries = constraint_entries(q, w).compress(matrix.indices > 0, axis=1)
        return as_answer(np.array(list(map(solve_one, entries))))

    return solve


def clarabel_solver(rows, columns):
    costs, bounds, matrix = cone_data(rows, columns)
    costs, bounds, (zero, _) = costs.tolist(), bounds.tolist(), sparsity_patterns(rows, columns)
    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(rows)]
    cones += [clarabel.SecondOrderConeT(rows + 1)] * columns
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.equilibrate_enable = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = TOLERANCE

    def solve_one(entries):
        matrix.data = entries
        return clarabel.DefaultSolver(zero, costs, matrix, bounds, cones, settings).solve().x

    return lambda q, w: as_answer(np.array(list(map(solve_one, constraint_entries(q, w)))))


def cvxpy_solver(rows, columns):
    """One parametrised problem, compiled once, over ECOS."""
    payoffs, weights = cp.Parameter((rows, columns)), cp.Parameter((rows, columns), nonneg=True)
    mix, value = cp.Variable((rows, 1), nonneg=True), cp.Variable()
    spread = cp.multiply(weights, mix @ np.ones((1, columns)))
    guarded = cp.SOC(mix[:, 0] @ payoffs - value, spread, axis=0)
    problem = cp.Problem(cp.Maximize(value), [cp.sum(mix) == 1, guarded])

    def solve_one(q, w):
        payoffs.value, weights.value = q, w
        problem.solve(solver=cp.ECOS, **ECOS_SETTINGS)
        return [*mix.value[:, 0], value.value]

    return lambda q, w: as_answer(np.array(list(map(solve_one, q, w))))


def as_answer(solutions):
    return Maximin(solutions[:, :-1], solutions[:, -1], np.zeros(len(solutions)))
