"""Trying one method after another on stage problems, until the duality gap is small."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.duality import Maximin, Normalised, as_problems, with_duality_gap

Attempt = Callable[[Array, Array], tuple[Array, Array, Array]]
"""From problems [N, A, B] of size 1, proposes the μ, ν and u of `with_duality_gap`."""

TOLERANCE = 5e-10
"""An answer is accepted once its duality gap is this small, relative to what is at stake."""

WORST_ERROR = 1e-8
"""An answer whose duality gap exceeds this, on a problem of size 1, is never returned."""

CHUNK = 2**16
"""The most matrix entries that are worked on at once. It caps the memory, and suits the cache."""


def accepted_error(least_payoffs: Array, values: Array) -> Array:
    """On problems of size 1. Large weights set the size, but may leave the value untouched."""
    deepest = np.minimum(np.minimum(least_payoffs, values), -1e-5)  # above rounding
    return np.asarray(-TOLERANCE * np.maximum(deepest, -1.0))


def chunks(count: int, rows: int, columns: int) -> list[slice]:
    """Nearly equal pieces of a batch of problems, each within `CHUNK` or of one problem."""
    most = max(CHUNK // (rows * max(rows, columns)), 1)
    if count <= most:
        return [slice(None)]
    pieces = math.ceil(count / most)
    return [slice(*ends) for ends in pairwise(k * count // pieces for k in range(pieces + 1))]


def best_attempt(payoffs: ArrayLike, weights: ArrayLike, attempts: Sequence[Attempt]) -> Maximin:
    """Solve stage problems [..., A, B]. Each attempt gets those with no accepted answer so far."""
    q, w = as_problems(payoffs, weights)
    *batch, rows, columns = q.shape
    q = q.reshape(-1, rows, columns)
    w = w.reshape(-1, rows, columns)
    found = []
    for chunk in chunks(*q.shape):
        unit = Normalised.of(q[chunk], w[chunk])
        found.append(unit.restore(_in_turn(unit.payoffs, unit.weights, attempts)))
    return Maximin.joined(found).reshape(batch)


def _in_turn(q: Array, w: Array, attempts: Sequence[Attempt]) -> Maximin:
    """The best answers to problems [N, A, B] of size 1."""
    least = q.min(axis=(1, 2))
    best = with_duality_gap(q, w, *attempts[0](q, w))
    for attempt in attempts[1:]:
        (left,) = (best.errors > accepted_error(least, best.values)).nonzero()
        if not left.size:
            return best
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
    return best
