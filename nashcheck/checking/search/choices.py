"""The choices that a strategy consumes, each as a point that an optimiser can move."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from reference_impl import Array

Address = tuple[str | int, ...]
"""Where a choice is made: an argument's name, then which draw it is within each enclosing one."""

WIDEST = 10**6
"""How far from 0 the optimiser goes where a range has no end."""

STEPS = 2**20
"""A range is cut into this many steps, so that no two values differ by mere rounding."""


@dataclass(frozen=True)
class Recipe:
    """What to answer when strategies ask for choices. Any that it lacks is made at random.

    `family` is 0 for a check's own strategies, and k for its kth hard case. Choices come by their
    address, or `in_order` as hypothesis made them.
    """

    family: int = 0
    values: dict[Address, Any] = field(default_factory=dict)
    in_order: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Choice:
    """A number or an array between `low` and `high`. The rows of a simplex sum to 1 as well."""

    value: Any
    kind: Literal["float", "integer", "boolean", "simplex", "string", "bytes"]
    low: float = 0
    high: float = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return getattr(self.value, "shape", ())

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("integer", "boolean")

    @cached_property
    def is_movable(self) -> bool:
        low, high = self.ends
        return self.kind not in ("string", "bytes") and float(low) < float(high)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The part of the range that the optimiser uses."""
        low = self.low if self.low > -1e18 else min(self.high, 0) - WIDEST
        high = self.high if self.high < 1e18 else max(self.low, 0) + WIDEST
        return low, high

    @cached_property
    def position(self) -> Array:
        """The value on a scale from 0 to 1."""
        start, stop = self._warped_ends
        low, high = map(float, self.ends)
        value = np.fmin(np.fmax(np.asarray(self.value, float), low), high)  # a NaN goes to `low`
        return np.asarray((self._warps[0](value) - start) / (stop - start))

    def at(self, position: Array | float) -> Any:
        """The permitted value that is nearest to a position, which may lie beyond the scale."""
        position = np.rint(np.asarray(position) * STEPS) / STEPS
        if self.kind == "simplex":
            return nearest_distributions(position)
        start, stop = self._warped_ends
        low, high = self.ends
        value = self._warps[1](start + position.clip(0, 1) * (stop - start))
        if self.is_discrete:
            return min(max(round(float(value)), low), high)
        return np.clip(value, low, high)

    @cached_property
    def _warps(self) -> tuple[Any, Any]:
        """A range over several orders of magnitude gets a logarithmic scale."""
        low, high = self.ends
        if low >= 1e-15 and high > 100 * low:
            return np.log, np.exp
        return (np.arcsinh, np.sinh) if high - low > 1000 else (np.asarray, np.asarray)

    @cached_property
    def _warped_ends(self) -> Array:
        return np.asarray(self._warps[0](np.array(self.ends, float)))


def nearest_distributions(rows: Array) -> Array:
    """Euclidean projection onto the simplex, along the last axis."""
    rows = rows - rows.max(-1, keepdims=True)
    surplus = np.cumsum(-np.sort(-rows), -1) - 1
    level = (surplus / np.arange(1, rows.shape[-1] + 1)).max(-1, keepdims=True)
    return np.asarray((rows - level).clip(0))
