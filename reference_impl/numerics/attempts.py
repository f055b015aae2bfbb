"""Trying one method after another on stage problems, until the duality gap is small."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.duality import Maximin, normalise, with_duality_gap

Attempt = Callable[[Array, Array], tuple[Array, Array, Array]]
"""From problems [N, A, B] of size 1, proposes the μ, ν and u of `with_duality_gap`."""

TOLERANCE = 5e-10
"""An answer is accepted once its duality gap is this small, relative to what is at stake."""

WORST_ERROR = 1e-8
"""An answer whose duality gap exceeds this, on a problem of size 1, is never returned."""


def accepted_error(least_payoffs: Array, values: Array) -> Array:
    """On problems of size 1. Large weights set the size, but may leave the value untouched."""
    at_stake = -np.minimum(least_payoffs, values)
    return np.asarray(TOLERANCE * np.minimum(np.maximum(at_stake, 1e-5), 1))  # above rounding


def best_attempt(payoffs: ArrayLike, weights: ArrayLike, attempts: Sequence[Attempt]) -> Maximin:
    """Solve stage problems [..., A, B]. Each attempt gets those with no accepted answer so far."""
    problems = normalise(payoffs, weights)
    *batch, rows, columns = problems.payoffs.shape
    q = problems.payoffs.reshape(-1, rows, columns)
    w = problems.weights.reshape(-1, rows, columns)
    least = q.min(axis=(1, 2))
    best = with_duality_gap(q, w, *attempts[0](q, w))
    for attempt in attempts[1:]:
        (left,) = np.nonzero(best.errors > accepted_error(least, best.values))
        if not left.size:
            break
        found = with_duality_gap(q[left], w[left], *attempt(q[left], w[left]))
        better = found.errors < best.errors[left]
        best.mixes[left[better]] = found.mixes[better]
        best.values[left[better]] = found.values[better]
        best.errors[left[better]] = found.errors[better]
    if not (best.errors <= WORST_ERROR).all():
        raise ArithmeticError(
            f"no method solved a stage problem: the least duality gap is "
            f"{best.errors.max():.3g} of its size, and at most {WORST_ERROR:g} is allowed"
        )
    return problems.restore(best.reshape(batch))
