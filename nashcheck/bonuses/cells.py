"""Each cell's own interval, so that no cell counts for more than its possible range.

A pooled width such as √(Σ_a π(a)²/n(a)) can charge a cell of a few rows more than an unseen one.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Protocol, Self, cast

import numpy as np

from nashcheck.bonuses.hoeffding import unseen_value
from reference_impl import Array, Backup, Bonus, Cone, Margin, Model, Play, stage_value
from reference_impl.numerics.arrays import divide

FEW_ROWS = 30
"""A cell with more rows than this is never thin."""


class ModelWithReturns(Model, Protocol):
    def remaining(self, step: int, player: int) -> tuple[float, float]:
        """The least and the most that remains to be paid to a player from this step on."""


def range_end(backup: Backup) -> Array:
    """The worst that r + V_{h+1} can be for this side: [..., 1, 1]."""
    floor, ceiling = cast(ModelWithReturns, backup.model).remaining(backup.step, backup.player)
    return np.asarray(np.minimum(np.maximum(unseen_value(backup), floor), ceiling))


def cell_bounds(backup: Backup, point_wise: Bonus) -> Array:
    """One end of each cell's own interval for Q, which stops at the range's end: [..., S, J]."""
    return _own_interval(backup, point_wise, range_end(backup))[1]


def _own_interval(backup: Backup, point_wise: Bonus, end: Array) -> tuple[Array, Array]:
    value, side = stage_value(backup, point_wise), float(backup.side)
    assert isinstance(value.width, Cone)
    return value.q, side * np.minimum(side * value.q + value.width.linear, side * end)


def thin_cells(counts: Array) -> Array:
    """The cells with few rows, and under a quarter of their state's geometric mean: [..., S, J]."""
    seen = counts > 0
    if not np.any(seen & (counts <= FEW_ROWS)):
        return np.zeros_like(seen)
    mean_log = divide(np.log(np.maximum(counts, 1)).sum(-1), seen.sum(-1))
    return np.asarray(seen & (counts <= np.minimum(np.exp(mean_log) / 4, FEW_ROWS)[..., None]))


@dataclass(frozen=True, eq=False)
class WithoutThinCells(Backup):
    """A backup whose bonus takes the thin cells for unseen ones."""

    @classmethod
    def of(cls, backup: Backup) -> Self:
        return cls(*(getattr(backup, field.name) for field in fields(Backup)))

    @cached_property
    def counts(self) -> Array:
        counts = super().counts
        return np.where(thin_cells(counts), 0, counts)


def within_range(pooled: Bonus, point_wise: Bonus) -> Bonus:
    """The lesser of two widths: `pooled` with each thin cell on its own, and every cell on its own.

    Thin cells are told by their counts alone, so leaving them out of `pooled` costs no δ.
    """

    def margin(backup: Backup) -> Margin:
        trimmed = WithoutThinCells.of(backup)
        of_the_rest = pooled(trimmed).width
        end = range_end(backup)
        estimates, bounds = _own_interval(backup, point_wise, end)
        own = (backup.counts > 0) * backup.side * (bounds - estimates)
        of_thin_cells = own * (trimmed.counts == 0)

        def width(play: Play) -> Array:
            together = of_the_rest(play) + play.mean(of_thin_cells)
            return np.asarray(np.minimum(together, play.mean(own)))

        return Margin(width, end)

    return margin
