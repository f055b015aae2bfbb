"""One step of a primal-dual interior-point method, for a batch of problems

    maximise over x   Σ_groups  min over the group's b of  f_b(x),    with each f_b concave.

x [A] is one or more mixes laid end to end. So are the multipliers y [B] of the pieces f_b: one mix
for each group. docs/solver.md derives the step. The batch axis N comes last here, so that numpy's
inner loops run along it, and not along axes of length 2.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reference_impl.numerics.arrays import Array

FIRST_SLACK = 0.15
"""Where the slacks start, on problems of size 1."""

LEAST_STIFFNESS = 3e-9
"""Added to slack/y, so that its inverse cannot swamp the other terms of Newton's matrix."""


@dataclass(frozen=True)
class Simplices:
    """Mixes of these lengths, laid end to end along the second-last axis."""

    lengths: Sequence[int]

    @cached_property
    def members(self) -> Array:
        """Which entries belong to each mix: [mixes, entries]."""
        return np.repeat(np.eye(len(self.lengths)), self.lengths, axis=1)

    def totals(self, entries: Array) -> Array:
        """For each entry, the sum over its mix."""
        if len(self.lengths) == 1:
            return np.asarray(entries.sum(-2, keepdims=True))
        return np.asarray(self.members.T @ (self.members @ entries))


@dataclass(frozen=True, eq=False)
class Expansion:
    """The values and derivatives of the functions f_b at the current x.

    `values` [B, N] are the f_b, `jacobian` [A, B, N] their gradients, `ascent` [A, N] the gradient
    of Σ_b y_b f_b, and `curvature` [A, A, N] minus its Hessian.
    """

    values: Array
    jacobian: Array
    ascent: Array
    curvature: Array


@dataclass(frozen=True, eq=False)
class Iterate:
    """The method's current point, x stacked on y [A + B, N], and a slack for each entry.

    All are positive. `own` says how x is split into mixes, and `groups` how y is.
    """

    own: Simplices
    groups: Simplices
    point: Array
    slack: Array

    @classmethod
    def uniform(cls, own: Simplices, groups: Simplices, count: int) -> Self:
        """The starting point for `count` problems, at which every mix is uniform."""
        lengths = [*own.lengths, *groups.lengths]
        point = np.ones(count) / np.repeat(lengths, lengths)[:, None]
        return cls(own, groups, point, np.full_like(point, FIRST_SLACK))

    @property
    def x(self) -> Array:
        return self.point[: sum(self.own.lengths)]

    @property
    def y(self) -> Array:
        return self.point[sum(self.own.lengths) :]

    @cached_property
    def complementarity(self) -> Array:
        """Σ point · slack, which is 0 at a solution: [N]."""
        return np.asarray(np.einsum("in,in->n", self.point, self.slack))

    def only(self, kept: Array) -> "Iterate":
        """The problems for which `kept` [N] is true."""
        point = self.point.compress(kept, -1)
        slack = self.slack.compress(kept, -1)
        return Iterate(self.own, self.groups, point, slack)

    def step(self, pieces: Expansion, caution: float) -> "Iterate":
        """Return the next iterate, by Mehrotra's predictor and corrector.

        Far from the end, no entry shrinks below `caution` times its size.
        """
        stiffness = self.slack / self.point
        respond = self._newton_system(pieces, stiffness)
        fraction = 1 - caution * np.minimum(np.maximum(300 * self.complementarity, 0.01), 1)

        def move(push: Array | float) -> tuple[Array, Array, Array]:
            change = respond(push)
            slack_change = push - self.slack - stiffness * change
            shrinkage = -np.minimum(change / self.point, slack_change / self.slack).min(0)
            return change, slack_change, fraction / np.maximum(shrinkage, fraction)

        def moved(change: Array, slack_change: Array, length: Array) -> Iterate:
            point = self.point + length * change
            slack = self.slack + length * slack_change
            return Iterate(self.own, self.groups, point, slack)

        change, slack_change, length = move(0.0)
        progress = moved(change, slack_change, length).complementarity / self.complementarity
        target = progress * progress**2 * self.complementarity / len(self.point)
        return moved(*move((target - length * change * slack_change) / self.point))

    def _newton_system(
        self, pieces: Expansion, stiffness: Array
    ) -> Callable[[Array | float], Array]:
        """The change of (x, y) as a function of the push τ/point, with y's change eliminated."""
        size = len(self.x)
        groups = self.groups
        give = 1 / (stiffness[size:] + LEAST_STIFFNESS)
        share = give / groups.totals(give)
        centred = pieces.jacobian - groups.totals(pieces.jacobian * share)
        pull = centred * give
        matrix = pieces.curvature + gram(pull, centred)
        diagonal(matrix)[...] += stiffness[:size]
        solve = _solver_within(self.own, matrix)
        ascent = pieces.ascent - self.own.totals(pieces.ascent * self.x)
        shortfall = groups.totals(pieces.values * self.y) - pieces.values
        residual = np.concatenate([ascent, shortfall])

        def respond(push: Array | float) -> Array:
            force = residual + push
            on_y = force[size:] - groups.totals(force[size:] * share)
            dx = solve(force[:size] + np.einsum("abn,bn->an", pull, on_y))
            return np.concatenate([dx, give * on_y - np.einsum("abn,an->bn", pull, dx)])

        return respond


def batch_last(array: Array) -> Array:
    """[N, ...] as [..., N], in memory too."""
    return np.ascontiguousarray(np.moveaxis(array, 0, -1))


def diagonal(matrices: Array) -> Array:
    """A writable view of the diagonal of [A, A, N]: [A, N]."""
    return np.asarray(np.einsum("aan->an", matrices))


def gram(left: Array, right: Array) -> Array:
    """The products left · rightᵀ, from [A, B, N] to [A, A, N]. BLAS pays only for a large A."""
    if len(left) <= 12:
        return np.asarray(np.einsum("abn,cbn->acn", left, right))
    return batch_last(left.transpose(2, 0, 1).copy() @ right.transpose(2, 1, 0).copy())


def _solver_within(own: Simplices, matrix: Array) -> Callable[[Array], Array]:
    """For M [A, A, N] ⪰ 0 and C = `own.members`, the map from r to d: M d + Cᵀλ = r, C d = 0.

    Gaussian elimination turns [K | I] into [D Lᵀ | L⁻¹] for K = [[M + CᵀC, Cᵀ], [C, 0]] = L D Lᵀ.
    CᵀC leaves d alone and makes the first block definite, so that no rows need swapping.
    """
    size, _, count = matrix.shape
    total = size + len(own.lengths)
    rows = np.zeros((total, total + size, count))
    rows[:size, :size] = matrix + (own.members.T @ own.members)[..., None]
    rows[:size, size:total] = own.members.T[..., None]
    pivots = diagonal(rows[:, :total])
    inverse = rows[:, total:]
    diagonal(inverse[:size])[...] = 1
    pivots *= 1 + 1e-15  # or rounding could take a pivot to 0 where the optimum is not unique
    for k in range(1, total):
        window = rows[: k + 1, k : total + k]
        window[k] -= np.einsum("in,ijn->jn", window[:k, 0] / pivots[:k], window[:k])

    def solve(right: Array) -> Array:
        halfway = np.einsum("ian,an->in", inverse, right) / pivots
        return np.asarray(np.einsum("ian,in->an", inverse, halfway))

    return solve
