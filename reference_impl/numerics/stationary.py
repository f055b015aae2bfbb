"""Tables that are the same at every step: they are held in memory once, and are read-only.

The transitions of board games and grid worlds are such a table. They are also mostly 0, and many
cells lead to the same next states, so `Transitions` finds ⟨P, V⟩ without reading all of P.
"""

from typing import Any

import numpy as np

from reference_impl.numerics.arrays import Array, expectation

FEW_ENTRIES = 50_000
"""A matrix up to this size is quickest to read whole."""


def distinct_steps(table: Array) -> Array:
    """A table [H, ...] as [1, ...] if all its steps are one piece of memory, and else unchanged."""
    is_repeated = table.ndim > 0 and len(table) > 1 and table.strides[0] == 0
    return table[:1] if is_repeated else table


def every_step(table: Array, cells: tuple[int, int, int]) -> Array:
    """A table [H or 1, S, A_1, ..., A_m, last] as [H, S, J, last]. One step is not copied."""
    flat = table.reshape(len(table), *cells[1:], table.shape[-1])
    return flat if len(flat) == cells[0] else np.broadcast_to(flat, (*cells, flat.shape[-1]))


class Transitions:
    """Takes means under one `table` of transitions [H, S, J, S].

    If the table is large, mostly 0 and the same at every step, its different rows are kept here,
    and each is multiplied just once.
    """

    def __init__(self, table: Array) -> None:
        self.table = table
        self.rows: Any = None
        step = table[0]
        is_large_and_repeated = step.size > FEW_ENTRIES and distinct_steps(table) is not table
        if is_large_and_repeated and np.count_nonzero(step) < step.size / 10:
            cells = step.reshape(-1, step.shape[-1])
            first, row_of_cell = np.unique(_first_equal(cells), return_inverse=True)
            rows = cells[first]
            self.rows = rows if rows.size <= FEW_ENTRIES else _sparse(rows)
            self.row_of_cell = row_of_cell.reshape(step.shape[:-1])

    def expectation(self, step: int, value: Array) -> Array:
        """The mean of `value` [..., S] after each cell of this step: [..., S, J]."""
        if self.rows is None:
            return expectation(self.table[step], value)
        by_row = self.rows @ value.reshape(-1, value.shape[-1]).T
        means: Array = by_row.T.take(self.row_of_cell, axis=-1)
        return means.reshape(value.shape[:-1] + self.row_of_cell.shape)


def _first_equal(rows: Array) -> list[int]:
    """For each row, the first that is equal to it."""
    seen: dict[bytes, int] = {}
    return [seen.setdefault(row.tobytes(), k) for k, row in enumerate(rows)]


def _sparse(rows: Array) -> Any:
    from scipy.sparse import csr_array  # slow to import

    return csr_array(rows)
