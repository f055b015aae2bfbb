"""The array type, operations that are safe at zero, and sums over joint actions and next states.

The sums are arranged so that they need little time and memory.
"""

from collections.abc import Callable, Sequence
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


FEW_STATES = 8
"""With up to this many states, reshaping the transitions to one matrix saves no time."""


def joint(mixes: Sequence[ArrayLike]) -> Array:
    """π(a) = ∏_j π_j(a_j): from arrays [..., A_j] to one array [..., J].

    Args:
        mixes: Each player's probabilities [..., A_j].

    >>> joint([np.array([0.5, 0.5]), np.array([0.2, 0.8])])
    array([0.1, 0.4, 0.1, 0.4])
    """
    if len(mixes) <= 1:
        return np.asarray(mixes[0]) if len(mixes) else np.ones(1)
    half = len(mixes) // 2
    product: Array = joint(mixes[:half])[..., None] * joint(mixes[half:])[..., None, :]
    return product.reshape((*product.shape[:-2], -1))


def averager(mixes: Sequence[Array], kept: int | None) -> Callable[[Array], Array]:
    """The function that averages a table [..., J] over the mixes of all players but `kept`.

    Its result is [..., A_kept], or [..., 1] if no player is kept. It averages out the half of the
    players that `kept` is not in, then half of the rest, and so on. So no large product is formed.
    """
    if kept is None:
        whole = joint(mixes)
        return lambda table: np.matvec(table[..., None, :], whole)
    if len(mixes) == 1:
        return lambda table: table
    if len(mixes) == 2:
        return _against_one(mixes, kept)
    half = len(mixes) // 2
    if kept < half:
        last = joint(mixes[half:])
        rest = averager(mixes[:half], kept)
        return lambda table: rest(np.matvec(_split(table, -1, last.shape[-1]), last))
    first = joint(mixes[:half])
    rest = averager(mixes[half:], kept - half)
    return lambda table: rest(np.matvec(_split(table, first.shape[-1], -1).mT, first))


def _against_one(mixes: Sequence[Array], kept: int) -> Callable[[Array], Array]:
    other = mixes[1 - kept]
    if kept == 0:
        return lambda table: np.matvec(_split(table, -1, other.shape[-1]), other)
    return lambda table: np.vecmat(other, _split(table, other.shape[-1], -1))


def _split(table: Array, rows: int, columns: int) -> Array:
    return table.reshape((*table.shape[:-1], rows, columns))


def expectation(transitions: Array, value: Array) -> Array:
    """The mean of `value` [..., S] under each row of `transitions` [..., S, J, S]: [..., S, J]."""
    if value.ndim == 1 and transitions.shape[-1] <= FEW_STATES:
        return np.asarray(transitions @ value)
    *batch, states, joint_actions, _ = transitions.shape
    means = np.matvec(transitions.reshape(*batch, -1, states), value)
    return _split(means, states, joint_actions)
