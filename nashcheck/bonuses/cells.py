"""Each cell's own interval, so that no cell counts for more than its possible range.

A pooled width such as √(Σ_a π(a)²/n(a)) can charge a cell of a few rows more than an unseen one.
"""

from dataclasses import dataclass

import numpy as np

from nashcheck.bonuses.hoeffding import unseen_value
from reference_impl import Array, Backup, Bonus, Cone, Margin, Play, stage_value
from reference_impl.numerics.arrays import divide

FEW_ROWS = 30
"""A cell with more rows than this is never thin."""


def own_widths(backup: Backup, point_wise: Bonus) -> Array:
    """Each cell's point-wise bonus, cut short where the range of r + V_{h+1} ends: [..., S, J]."""
    value = stage_value(backup, point_wise)
    assert isinstance(value.width, Cone)
    return np.asarray(
        np.minimum(value.width.linear, backup.side * (unseen_value(backup) - value.q))
    )


def cell_bounds(backup: Backup, point_wise: Bonus) -> Array:
    """One end of each cell's own interval for Q: [..., S, J]."""
    estimates = stage_value(backup, point_wise).q
    return np.asarray(estimates + backup.side * own_widths(backup, point_wise))


def thin_cells(counts: Array) -> Array:
    """The cells with few rows, and under a quarter of their state's geometric mean: [..., S, J]."""
    seen = counts > 0
    mean_log = divide(np.log(np.maximum(counts, 1)).sum(-1), seen.sum(-1))
    return np.asarray(seen & (counts <= np.minimum(np.exp(mean_log) / 4, FEW_ROWS)[..., None]))


@dataclass(frozen=True, eq=False)
class WithoutThinCells(Backup):
    """A backup whose bonus takes the thin cells for unseen ones."""

    @property
    def counts(self) -> Array:
        counts = super().counts
        return np.where(thin_cells(counts), 0, counts)


def within_range(pooled: Bonus, point_wise: Bonus) -> Bonus:
    """The lesser of two widths: `pooled` with each thin cell on its own, and every cell on its own.

    Thin cells are told by their counts alone, so leaving them out of `pooled` costs no δ.
    """

    def margin(backup: Backup) -> Margin:
        of_the_rest = pooled(WithoutThinCells(**vars(backup))).width
        own = own_widths(backup, point_wise)
        of_thin_cells = own * thin_cells(backup.counts)

        def width(play: Play) -> Array:
            together = of_the_rest(play) + play.mean(of_thin_cells)
            return np.asarray(np.minimum(together, play.mean(own)))

        return Margin(width, unseen_value(backup))

    return margin
