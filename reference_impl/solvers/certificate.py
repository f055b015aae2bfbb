"""The stage problem of eq. 5, and a duality gap that does not rely on any solver.

For payoffs Q [..., A, B] and weights w [..., A, B] ≥ 0 the problem is

    max over μ of  min_b  μ·Q[:, b] − ‖μ ∘ w[:, b]‖.

Any μ gives a lower bound. As ‖x‖ ≥ u·x for every ‖u‖ ≤ 1, any mix ν over b with unit
directions u_b gives the upper bound  max_a Σ_b ν_b (Q[a, b] − w[a, b] u_b[a]).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.arrays import (
    Array,
    InputError,
    divide,
    non_negative,
    numbers,
    require,
    require_shape,
)

LARGEST = 1e300
"""Differences of larger payoffs could overflow."""


@dataclass(frozen=True, eq=False)
class Maximin:
    """Mixes [..., A], what each is sure to earn [...], and how far that may be from the best."""

    mixes: Array
    values: Array
    errors: Array

    def reshape(self, batch: Sequence[int]) -> "Maximin":
        """The same answers along other batch axes."""
        mixes = self.mixes.reshape(*batch, self.mixes.shape[-1])
        return Maximin(mixes, self.values.reshape(batch), self.errors.reshape(batch))


StageSolver = Callable[[Array, Array], Maximin]


@dataclass(frozen=True, eq=False)
class Normalised:
    """Stage problems moved and scaled to size 1: payoffs in [−1, 0] and weights in [0, 1]."""

    payoffs: Array
    weights: Array
    offset: Array
    scale: Array

    def restore(self, answer: Maximin) -> Maximin:
        """An answer to these problems, in the units of the original ones."""
        values = self.offset + self.scale * answer.values
        return Maximin(answer.mixes, values, self.scale * answer.errors)


def as_problems(payoffs: ArrayLike, weights: ArrayLike) -> tuple[Array, Array]:
    """Payoffs and weights [..., A, B], checked."""
    q, w = numbers("payoffs", payoffs), non_negative("weights", weights)
    if q.ndim < 2 or 0 in q.shape[-2:]:
        raise InputError(f"payoffs has shape {q.shape}, but needs axes [A][B] with A, B ≥ 1")
    require_shape("weights", w, q.shape, "that of payoffs")
    require("payoffs", q, abs(q) <= LARGEST, f"its magnitude must be at most {LARGEST:g}")
    return q, w


def normalise(payoffs: ArrayLike, weights: ArrayLike) -> Normalised:
    """Check the problems and bring them to size 1. Solvers' tolerances are absolute."""
    q, w = as_problems(payoffs, weights)
    offset = q.max(axis=(-2, -1))
    scale = np.maximum(offset - q.min(axis=(-2, -1)), w.max(axis=(-2, -1)))
    unit = np.where(scale > 0, scale, 1)[..., None, None]
    return Normalised((q - offset[..., None, None]) / unit, w / unit, offset, scale)


def reply_values(payoffs: Array, weights: Array, mixes: Array) -> Array:
    """μ·Q[:, b] − ‖μ ∘ w[:, b]‖ for each pure reply b: [..., B]."""
    row = mixes[..., None, :]
    return np.asarray(row @ payoffs - np.sqrt(row**2 @ weights**2))[..., 0, :]


def unit_columns(vectors: Array) -> Array:
    """Each column of [..., A, B] at length 1. A column of zeros stays."""
    return divide(vectors, np.sqrt((vectors * vectors).sum(-2, keepdims=True)))


def dual_bound(payoffs: Array, weights: Array, replies: Array, directions: Array) -> Array:
    """The upper bound from a mix ν [..., B] and directions u [..., A, B]: [...]."""
    rows = (payoffs - weights * unit_columns(abs(directions))) @ replies[..., None]
    return np.asarray(rows.max(axis=(-2, -1)))


def onto_simplex(points: Array) -> Array:
    """A solver's nearly feasible points as distributions; uniform where it returned nothing."""
    kept = np.where(np.isfinite(points) & (points > 0), points, 0)
    return divide(kept, kept.sum(-1, keepdims=True), at_zero=1 / points.shape[-1])


def certify(
    payoffs: Array, weights: Array, mixes: Array, replies: Array, directions: Array
) -> Maximin:
    """What `mixes` earns, and its distance from the upper bound. That distance is ε_opt."""
    mixes = onto_simplex(mixes)
    lower = reply_values(payoffs, weights, mixes).min(-1)
    directions = np.where(np.isfinite(directions), directions, 0)
    upper = dual_bound(payoffs, weights, onto_simplex(replies), directions)
    return Maximin(mixes, lower, np.maximum(upper - lower, 0))
