"""Numbers that are known only within limits, and comparisons that may therefore stay open."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from nashcheck.checking.comparisons import TOLERANCE

Truth = bool | None
"""True, false, or None if what is known does not settle it."""


@dataclass(frozen=True)
class Interval:
    """A real number that lies between `low` and `high`. Either may be infinite."""

    low: float
    high: float

    def __add__(self, other: Any) -> "Interval":
        low, high = ends(other)
        return _outward(Interval(self.low + low, self.high + high))

    def __mul__(self, other: Any) -> "Interval":
        corners = (one * two if one and two else 0 for one in ends(self) for two in ends(other))
        return _outward(hull(corners))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __abs__(self) -> "Interval":
        return Interval(max(self.low, -self.high, 0), max(-self.low, self.high))


def ends(value: Any) -> tuple[Any, Any]:
    """The least and the greatest that a number or an interval can be."""
    return (value.low, value.high) if type(value) is Interval else (value, value)


def middle(value: Any) -> float:
    return float(sum(ends(value)) / 2)


def hull(values: Iterable[Any]) -> Interval:
    """The smallest interval that holds all of these."""
    limits = [end for value in values for end in ends(value)]
    return Interval(min(limits), max(limits))


def blurred(value: float) -> Interval:
    """The numbers that rounding could have turned into this one."""
    error = TOLERANCE * (1 + abs(value))
    return Interval(value - error, value + error)


def unrounded(value: float) -> Fraction | Interval:
    """The simple fraction that a float stands for, such as 1/3, or else the float `blurred`."""
    simple = Fraction(value).limit_denominator(10_000)
    is_simple = abs(simple - value) <= 1e-14 * abs(value) and abs(value) < 1e9
    return simple if is_simple else blurred(value)


def inverse(value: Any) -> Any:
    """1/x, which is 0 at 0."""
    if type(value) is not Interval:
        return 1 / value if value else 0
    if value.low > 0 or value.high < 0:
        return _outward(Interval(1 / value.high, 1 / value.low))
    return Interval(-math.inf if value.low < 0 else 0, math.inf if value.high > 0 else 0)


def root(value: Any) -> Any:
    """√x, which is 0 below 0. That of a fraction is a fraction or an interval."""
    if type(value) is Interval:
        return _outward(hull(math.sqrt(max(end, 0)) for end in ends(value)))
    rough = math.sqrt(max(value, 0))
    if type(value) is not Fraction:
        return rough
    simple = unrounded(rough)
    return simple if simple * simple == max(value, 0) else blurred(rough)


def _outward(rounded: Interval) -> Interval:
    """The interval with each end but 0 moved out by as much as it may have been rounded."""
    low, high = ends(rounded)
    return Interval(low and math.nextafter(low, -math.inf), high and math.nextafter(high, math.inf))


def extreme(pick: Callable[..., Any], values: Sequence[Any]) -> Any:
    """The `max` or the `min` of numbers and intervals."""
    lows, highs = zip(*map(ends, values), strict=True)
    low, high = pick(lows), pick(highs)
    return low if low == high else Interval(low, high)


def is_at_most(left: Any, right: Any, tolerance: float) -> Truth:
    """Whether left ≤ right, where an excess within the absolute and relative tolerance is none."""
    if type(left) is not Interval and type(right) is not Interval:
        excess = left - right
        return excess <= tolerance * (1 + abs(right)) if math.isfinite(excess) else None
    (least, most), (low, high) = ends(left), ends(right)
    if is_at_most(most, low, tolerance):
        return True
    return False if is_at_most(least, high, tolerance) is False else None


def negation(truth: Truth) -> Truth:
    return None if truth is None else not truth


def conjunction(truths: Iterable[Truth]) -> Truth:
    """False as soon as one is false, and true only if all are."""
    result: Truth = True
    for truth in truths:
        if truth is None:
            result = None
        elif not truth:
            return False
    return result
