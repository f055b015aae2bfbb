"""Tables that are the same at every step, and are held in memory once."""

import numpy as np

from reference_impl.numerics.arrays import Array


def distinct_steps(table: Array) -> Array:
    """A table [H, ...] as [1, ...] if all its steps are one piece of memory, and else unchanged."""
    is_repeated = table.ndim > 0 and len(table) > 1 and table.strides[0] == 0
    return table[:1] if is_repeated else table


def every_step(table: Array, cells: tuple[int, int, int]) -> Array:
    """A table [H or 1, S, A_1, ..., A_m, last] as [H, S, J, last]. One step is not copied."""
    flat = table.reshape(len(table), *cells[1:], table.shape[-1])
    return flat if len(flat) == cells[0] else np.broadcast_to(flat, (*cells, flat.shape[-1]))
