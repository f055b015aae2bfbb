"""The array type, and small operations that are quick, and safe at zero."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

SOLVER_NOISE = 1e-9
"""A solver's probabilities below this stand for 0."""

JUNK = 1e100
"""Stands for infinity in a solver's output, and can still be squared and summed."""


def move_first(table: Array, place: int) -> Array:
    """`np.moveaxis(table, 0, place)` for a negative place, in a fifth of its time."""
    axes = list(range(1, table.ndim))
    axes.insert(table.ndim + place, 0)
    return table.transpose(axes)


def divide(numerator: ArrayLike, denominator: ArrayLike, at_zero: float = 0.0) -> Array:
    """The quotient, with `at_zero` wherever the denominator is 0."""
    divisor = np.asarray(denominator)
    if np.count_nonzero(divisor) == divisor.size:
        return np.asarray(np.divide(numerator, divisor))
    zero = divisor == 0
    return np.where(zero, at_zero, np.divide(numerator, divisor + zero))


def onto_simplex(points: Array) -> Array:
    """Clip points at 0 and normalise their last axis. All zeros, or NaN, become uniform."""
    kept = np.fmin(np.fmax(points, 0.0), JUNK)  # `fmax` takes NaN to 0
    return divide(kept, kept.sum(-1, keepdims=True), at_zero=1 / points.shape[-1])


def without_noise(mixes: Array) -> Array:
    """Mixes with a solver's rounding noise set to 0."""
    return onto_simplex(np.where(mixes < SOLVER_NOISE, 0, mixes))
