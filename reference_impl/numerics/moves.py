"""⟨P, V⟩ without reading all of P, for the transitions of board games and grid worlds.

Those are the same at every step and mostly 0, and many cells lead to the same next states. A table
that is the same at every step is read-only, so what is found out about it can be kept.
"""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.contractions import expectation
from reference_impl.numerics.stationary import distinct_steps

FEW_ENTRIES = 50_000
"""A matrix up to this size is quickest to read whole."""


@dataclass(frozen=True, eq=False)
class Moves:
    """The different `rows` of P_h, dense or sparse, and `which` of them each cell has [S, J]."""

    rows: Any
    which: Array

    def expectation(self, value: Array) -> Array:
        by_row = self.rows @ value.reshape(-1, value.shape[-1]).T
        means: Array = by_row.T.take(self.which, axis=-1)
        return means.reshape(value.shape[:-1] + self.which.shape)


_known: dict[int, Moves | None] = {}
"""By the `id` of each table, for as long as it lives."""


def expectation_at(transitions: Array, step: int, value: Array) -> Array:
    """The mean of `value` [..., S] under one step of `transitions` [H, S, J, S]: [..., S, J]."""
    key = id(transitions)
    table = transitions[step]
    is_new = table.size > FEW_ENTRIES and key not in _known
    if is_new and distinct_steps(transitions) is not transitions:
        _known[key] = _moves(table) if np.count_nonzero(table) < table.size / 10 else None
        weakref.finalize(transitions, _known.pop, key, None)
    moves = _known.get(key)
    return expectation(table, value) if moves is None else moves.expectation(value)


def _moves(table: Array) -> Moves:
    cells = table.reshape(-1, table.shape[-1])
    first, which = np.unique(_first_equal(cells), return_inverse=True)
    rows = cells[first]
    return Moves(
        rows if rows.size <= FEW_ENTRIES else _sparse(rows), which.reshape(table.shape[:-1])
    )


def _first_equal(rows: Array) -> list[int]:
    """For each row, the first that is equal to it."""
    seen: dict[bytes, int] = {}
    return [seen.setdefault(row.tobytes(), k) for k, row in enumerate(rows)]


def _sparse(rows: Array) -> Any:
    from scipy.sparse import csr_array  # slow to import

    return csr_array(rows)
