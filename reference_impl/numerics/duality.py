"""The stage problem of eq. 5, and a duality gap that does not rely on any solver.

For payoffs Q [..., A, B] and weights w [..., A, B] ≥ 0 the problem is

    max over μ of  min_b  μ·Q[:, b] − ‖μ ∘ w[:, b]‖.

Any μ gives a lower bound. As ‖x‖ ≥ u·x for every ‖u‖ ≤ 1, any mix ν over the columns b with unit
directions u_b gives the upper bound  max_a Σ_b ν_b (Q[a, b] − w[a, b] u_b[a]).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics.arrays import JUNK, Array, divide, onto_simplex
from reference_impl.numerics.checks import (
    InputError,
    floats,
    non_negative,
    numbers,
    require,
    require_shape,
)

LARGEST = 1e300
"""Differences of larger payoffs could overflow."""


@dataclass(frozen=True, eq=False)
class Maximin:
    """Answers to stage problems.

    `mixes` is μ [..., A]. `values` [...] is what μ earns against the worst column. `errors` [...]
    bounds how much more the best μ would earn, so it is an ε_opt for eq. 8.
    """

    mixes: Array
    values: Array
    errors: Array

    @staticmethod
    def joined(batches: Sequence["Maximin"]) -> "Maximin":
        """Batches of answers, laid end to end."""
        if len(batches) == 1:
            return batches[0]
        fields = zip(*((one.mixes, one.values, one.errors) for one in batches), strict=True)
        return Maximin(*map(np.concatenate, fields))

    def reshape(self, batch: Sequence[int]) -> "Maximin":
        """The same answers along other batch axes."""
        if self.values.shape == tuple(batch):
            return self
        mixes = self.mixes.reshape(*batch, self.mixes.shape[-1])
        return Maximin(mixes, self.values.reshape(batch), self.errors.reshape(batch))


StageSolver = Callable[[Array, Array], Maximin]
"""Solves the stage problems with these payoffs and weights [..., A, B]."""


@dataclass(frozen=True, eq=False)
class Normalised:
    """Stage problems moved and scaled to size 1: payoffs in [−1, 0] and weights in [0, 1]."""

    payoffs: Array
    weights: Array
    offset: Array
    scale: Array

    @classmethod
    def of(cls, payoffs: Array, weights: Array) -> Self:
        offset = payoffs.max(axis=(-2, -1))
        below = payoffs - offset[..., None, None]
        scale = np.maximum(-below, weights).max(axis=(-2, -1))
        unit = np.where(scale, scale, 1.0)[..., None, None]
        return cls(below / unit, weights / unit, offset, scale)

    def restore(self, answer: Maximin) -> Maximin:
        """An answer to these problems, in the units of the original ones."""
        values = self.offset + self.scale * answer.values
        return Maximin(answer.mixes, values, self.scale * answer.errors)


def as_problems(payoffs: ArrayLike, weights: ArrayLike) -> tuple[Array, Array]:
    """Payoffs and weights [..., A, B], checked."""
    q = floats("payoffs", payoffs)
    w = floats("weights", weights)
    if q.ndim < 2 or 0 in q.shape[-2:]:
        raise InputError(f"payoffs has shape {q.shape}, but needs axes [A][B] with A, B ≥ 1")
    require_shape("weights", w, q.shape, "that of payoffs")
    in_range = abs(q) <= LARGEST
    if np.count_nonzero(in_range & (w >= 0.0) & np.isfinite(w)) < q.size:
        numbers("payoffs", q)
        non_negative("weights", w)
        require("payoffs", q, in_range, f"its magnitude must be at most {LARGEST:g}")
    return q, w


def normalise(payoffs: ArrayLike, weights: ArrayLike) -> Normalised:
    """Check the problems and bring them to size 1. Solvers' tolerances are absolute."""
    return Normalised.of(*as_problems(payoffs, weights))


def column_values(payoffs: Array, weights: Array, mixes: Array) -> Array:
    """μ·Q[:, b] − ‖μ ∘ w[:, b]‖ for each column b: [..., B]."""
    return np.asarray(np.vecmat(mixes, payoffs) - np.sqrt(np.vecmat(mixes**2, weights**2)))


def unit_columns(vectors: Array) -> Array:
    """Each column of [..., A, B] at length 1. A column of zeros stays."""
    return divide(vectors, np.sqrt((vectors * vectors).sum(-2, keepdims=True)))


def with_duality_gap(payoffs: Array, weights: Array, mu: Array, nu: Array, u: Array) -> Maximin:
    """What μ [..., A] earns, and its distance from the upper bound of ν [..., B] and u [..., A, B].

    The three may be a solver's raw output. They are first made feasible.
    """
    mu = onto_simplex(mu)
    if weights.any():
        lower = column_values(payoffs, weights, mu).min(-1)
        payoffs = payoffs - weights * unit_columns(np.fmin(abs(u), JUNK))
    else:
        lower = np.vecmat(mu, payoffs).min(-1)
    upper = np.matvec(payoffs, onto_simplex(nu)).max(-1)
    return Maximin(mu, lower, np.maximum(upper - lower, 0.0))
