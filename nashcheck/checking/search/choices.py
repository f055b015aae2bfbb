"""The choices from which a Hypothesis strategy builds a case, and the range of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from reference_impl import Array

Kind = Literal["float", "integer", "boolean", "simplex", "permutation", "length", "string", "bytes"]

Address = tuple[str | int, ...]
"""Where a choice is made: an argument's name, then which draw it is within each enclosing one."""

WIDEST = 10**6
"""How far from 0 the optimiser goes where a range has no end."""

STEPS = 2**20
"""A range is cut into this many steps, so that no two values differ by mere rounding."""


@dataclass(frozen=True)
class Recipe:
    """The choices from which a case is built again. Any that it lacks is made at random.

    Attributes:
        family: 0 for a check's own strategies, and k for its kth hard case.
        values: The choices by their address.
        in_order: In a file of version 0.2.0, the choices in the order that Hypothesis made them.
        is_simplest: Whether a choice that it lacks is the simplest one, and not a random one.
        known: The choices of the case that it is a change of, which need no second look.
    """

    family: int = 0
    values: dict[Address, Any] = field(default_factory=dict)
    in_order: tuple[Any, ...] = ()
    is_simplest: bool = False
    known: "Choices" = field(default_factory=dict, compare=False, repr=False)

    def key(self) -> tuple[object, ...]:
        """A value that is equal for two recipes if they have the same choices."""
        plain = [
            (value.shape, value.tobytes()) if type(value) is np.ndarray else value
            for value in self.values.values()
        ]
        return self.family, self.in_order, *self.values, *plain


class Choice:
    """One value that a strategy asked for, with the range from `low` to `high` that it allows.

    The value is a number or an array. If its kind is "simplex", each row also sums to 1. A list of
    numbers has the least and greatest of its `lengths`. Any other list has a choice of the kind
    "length", and the choices of its kth entry have that one's address followed by k.

    Attributes:
        ends: The least and greatest value that the optimiser tries, which are finite.
        is_movable: Whether it is numeric, and has more than one value to choose from.
    """

    def __init__(
        self,
        value: Any,
        kind: Kind,
        low: float = 0,
        high: float = 1,
        lengths: tuple[int, int] | None = None,
    ) -> None:
        self.value, self.kind, self.low, self.high, self.lengths = value, kind, low, high, lengths
        self.shape: tuple[int, ...] = getattr(value, "shape", ())
        self.size: int = getattr(value, "size", 1)
        self.is_discrete = kind not in ("float", "simplex")
        self.scale = _scale(low, high)
        self.ends = self.scale.low, self.scale.high
        self.is_movable = kind not in ("string", "bytes") and self.scale.width > 0
        self._position: Array | None = None

    @property
    def family(self) -> tuple[object, ...]:
        """What two choices share if one's value would do for the other."""
        return self.kind, self.ends, self.shape

    @property
    def position(self) -> Array:
        """Where the value lies in its range, on a scale from 0 to 1."""
        if self._position is None:
            self._position = self.scale.position(self.value)
        return self._position

    def at(self, position: Array | float) -> Any:
        """The permitted value that is nearest to a position, which may lie beyond the scale."""
        position = np.rint(position * STEPS) / STEPS
        if self.kind == "simplex":
            return nearest_distributions(np.asarray(position))
        value = self.scale.value(position)
        if not self.is_discrete:
            return value
        if self.shape:
            return np.rint(value).astype(int)
        return min(max(round(float(value)), self.ends[0]), self.ends[1])


Choices = Mapping[Address, Choice]
Changes = dict[Address, Any]


class Scale:
    """The map from a range to positions from 0 to 1. For a wide range it is logarithmic."""

    def __init__(self, low: float, high: float) -> None:
        self.low = low if low > -1e18 else min(high, 0) - WIDEST
        self.high = high if high < 1e18 else max(low, 0) + WIDEST
        self.floats = low, high = float(self.low), float(self.high)
        self.warp: Any = np.asarray
        self.unwarp: Any = np.asarray
        if low >= 1e-15 and high > 100 * low:
            self.warp, self.unwarp = np.log, np.exp
        elif high - low > 1000:
            self.warp, self.unwarp = np.arcsinh, np.sinh
        self.start = float(self.warp(low))
        self.width = float(self.warp(high)) - self.start

    def position(self, value: Any) -> Array:
        low, high = self.floats
        inside = np.fmin(np.fmax(np.asarray(value, float), low), high)  # a NaN goes to `low`
        return np.asarray((self.warp(inside) - self.start) / self.width)

    def value(self, position: Any) -> Any:
        low, high = self.floats
        if self.warp is not np.asarray:
            position = np.minimum(np.maximum(position, -0.01), 1.01)
        return np.minimum(np.maximum(self.unwarp(self.start + position * self.width), low), high)


_scale = lru_cache(maxsize=1024, typed=True)(Scale)


def nearest_distributions(rows: Array) -> Array:
    """Euclidean projection onto the simplex, along the last axis."""
    rows = rows - rows.max(-1, keepdims=True)
    surplus = np.cumsum(-np.sort(-rows), -1) - 1
    level = (surplus / np.arange(1, rows.shape[-1] + 1)).max(-1, keepdims=True)
    return np.asarray((rows - level).clip(0))
