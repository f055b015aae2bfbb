"""Equilibria of matrix games at a vertex, for the truth in a known game.

An interior point leaves tiny probabilities on unused actions, which would make C(π) infinite.
"""

import numpy as np

from reference_impl.numerics.arrays import Array, onto_simplex
from reference_impl.numerics.cone import cone_program
from reference_impl.numerics.duality import TOLERANCE, Normalised, chunks, with_duality_gap
from reference_impl.numerics.simplex import simplex


def matrix_equilibria(payoffs: Array) -> tuple[Array, Array]:
    """Return equilibrium mixes μ [S, A] and ν [S, B] of the matrix games with payoffs [S, A, B].

    Where rounding leaves the simplex method's duality gap open, the cone program steps in.
    """
    no_weights = np.zeros(payoffs.shape)
    unit = Normalised.of(payoffs, no_weights).payoffs
    found = [simplex(unit[chunk]) for chunk in chunks(*unit.shape)]
    mu, nu, _ = map(np.concatenate, zip(*found, strict=True))
    left = with_duality_gap(unit, no_weights, mu, nu, no_weights).errors > TOLERANCE
    if left.any():
        mu[left] = cone_program(unit[left], no_weights[left]).mixes
        nu[left] = cone_program(-unit[left].mT, no_weights[left].mT).mixes
    return onto_simplex(mu), onto_simplex(nu)
