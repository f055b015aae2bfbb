"""What a check yields: two sides, whether the claim holds, and whether it could have failed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reference_impl import Array, InputError

TOLERANCE = 1e-9
"""Rounding that a floating-point comparison forgives, absolute plus relative."""


@dataclass(frozen=True)
class Tolerance:
    """A comparison forgives absolute + relative · |right side|."""

    absolute: float
    relative: float

    def times(self, factor: float) -> "Tolerance":
        return Tolerance(factor * self.absolute, factor * self.relative)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Arrays of one shape. An entry is `live` if it could have failed.

    With a `delta`, the first axis runs over independent datasets, of which that share may fail.
    """

    left: Array
    right: Array
    holds: Array
    live: Array
    statement: str = "{left} ≤ {right}"
    delta: float | None = None
    is_equality: bool = False

    def holds_within(self, tolerance: Tolerance) -> Array:
        """Where it holds at this tolerance. Infinity equals only itself."""
        size = abs(np.where(np.isfinite(self.right), self.right, 0))
        slack = tolerance.absolute + tolerance.relative * size
        below = self.left <= self.right + slack
        return np.asarray(below & (self.left >= self.right - slack) if self.is_equality else below)

    @property
    def ratios(self) -> Array:
        """left/right on the live entries where the right side is well above 0; NaN elsewhere."""
        usable = self.live & (self.right > 1e3 * TOLERANCE) & np.isfinite(self.left)
        return np.where(usable, self.left / np.where(usable, self.right, 1), np.nan)

    def describe_failure(self) -> str:
        index = np.unravel_index(np.argmin(self.holds), self.holds.shape)
        place = f" at {[int(i) for i in index]}" if index else ""
        left, right = self.left[index], self.right[index]
        digits = next((n for n in range(4, 17) if f"{left:.{n - 1}g}" != f"{right:.{n - 1}g}"), 17)
        text = self.statement.replace("{left}", f"{left:.{digits}g}")
        return text.replace("{right}", f"{right:.{digits}g}") + f" is false{place}"


def at_most(
    left: ArrayLike, right: ArrayLike, live: ArrayLike = True, tolerance: float = TOLERANCE
) -> Comparison:
    """left ≤ right. `live` marks where that is not trivial; an infinite right side always is."""
    a, b, could_fail = np.broadcast_arrays(np.asarray(left, float), np.asarray(right, float), live)
    exactly = Comparison(a, b, np.asarray(a <= b), np.asarray(could_fail & (b < np.inf)))
    return replace(exactly, holds=exactly.holds_within(Tolerance(tolerance, tolerance)))


def equal(
    left: ArrayLike, right: ArrayLike, live: ArrayLike = True, tolerance: float = TOLERANCE
) -> Comparison:
    """left = right."""
    sides = replace(at_most(left, right, live), statement="{left} = {right}", is_equality=True)
    return replace(sides, holds=sides.holds_within(Tolerance(tolerance, tolerance)))


def within(value: ArrayLike, low: float, high: float) -> Comparison:
    """low ≤ value ≤ high. The sides are the distance from the middle and half the width."""
    distance = abs(np.asarray(value, float) - (low + high) / 2)
    return replace(
        at_most(distance, (high - low) / 2),
        statement=f"{low} ≤ {np.round(np.asarray(value), 4)} ≤ {high}",
    )


def rarely_above(
    left: ArrayLike, right: ArrayLike, delta: float, live: ArrayLike = True
) -> Comparison:
    """With probability 1 − δ, left ≤ right in every entry. Datasets run along the first axis."""
    comparison = replace(at_most(left, right, live), delta=delta)
    if not 0 <= delta < 1:
        raise InputError(f"delta is {delta}, but it must be a probability below 1")
    if comparison.holds.ndim == 0:
        raise InputError("rarely_above needs one entry for each dataset, along the first axis")
    return comparison


def certainly_at_most(left: Any, right: Any) -> Comparison:
    """left ≤ right for mpmath intervals or exact numbers. Intervals that overlap decide nothing."""
    holds = left <= right
    if holds is None:
        raise ArithmeticError(f"the intervals {left} and {right} overlap")
    return _decided(bool(holds), *(float(getattr(side, "mid", side)) for side in (left, right)))


def identical(left: Any, right: Any) -> Comparison:
    """Two sympy expressions, or matrices of them, are equal for all values of their symbols."""
    import sympy

    difference = sympy.Matrix([left - right])
    holds = all(sympy.cancel(entry) == 0 for entry in difference)
    return replace(_decided(holds), statement=f"{left} = {right}")


def provably_at_most(left: Any, right: Any) -> Comparison:
    """sympy shows that right − left ≥ 0 from the signs of the symbols."""
    import sympy

    slack = sympy.sympify(right - left)
    forms = (slack, sympy.factor(slack), sympy.expand(slack))
    holds = any(form.is_nonnegative for form in forms)
    return replace(_decided(holds), statement=f"{left} ≤ {right}")


def _decided(holds: bool, left: float = np.nan, right: float = np.nan) -> Comparison:
    return Comparison(np.asarray(left), np.asarray(right), np.asarray(holds), np.asarray(True))
