"""What a check yields: two sides, whether the claim holds, and whether it could have failed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reference_impl import Array, InputError

TOLERANCE = 1e-9
"""Rounding that a floating-point comparison forgives, absolute plus relative."""

MARGIN = 1e-6
"""What it forgives besides in a case from the optimiser, which would otherwise hunt rounding."""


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
    `common` is a term of both sides. `tolerance` is None if the sides were compared exactly.
    One that fails is given the `place` at which its check yielded it.
    """

    left: Array
    right: Array
    holds: Array
    live: Array
    statement: str = "{left} ≤ {right}"
    delta: float | None = None
    is_equality: bool = False
    is_bound: bool = False
    common: Array | float = 0.0
    tolerance: float | None = None
    place: str | None = None

    def holds_within(self, tolerance: Tolerance) -> Array:
        """Where it holds at this tolerance. Infinity equals only itself."""
        size = abs(np.where(np.isfinite(self.right), self.right, 0))
        slack = tolerance.absolute + tolerance.relative * size
        below = self.left <= self.right + slack
        return np.asarray(below & (self.left >= self.right - slack) if self.is_equality else below)

    @property
    def ratios(self) -> Array:
        """The share of a bound that each live entry uses. NaN where the bound is near rounding."""
        used, allowed = self._own_terms()
        least = max(MARGIN, 100 * (self.tolerance or 0)) * (1 + np.abs(self.common))
        usable = self.is_bound & self.live & (allowed > least) & np.isfinite(used)
        ratios = np.where(usable, used, np.nan) / np.where(usable, allowed, 1)
        return np.where(self.holds, np.minimum(ratios, 1), ratios)

    @property
    def nearness(self) -> Array:
        """What the search drives up: about the ratio, and above 1 only beyond the margin.

        It is NaN where there is nothing to gain: in an equality, a tie, or an entry not live.
        """
        used, allowed = self._own_terms()
        margin = self._margin()
        with np.errstate(all="ignore"):
            of_negatives = -allowed / (np.maximum(-used, 0) + margin)
            nearness = np.where(allowed < 0, of_negatives, used / (allowed + margin))
            apart = abs(allowed - used) > TOLERANCE
        return np.where(self.live & apart & (not self.is_equality), nearness, np.nan)

    @property
    def fails_clearly(self) -> Array:
        """Where it fails by more than rounding or a 0/0 could explain."""
        with np.errstate(all="ignore"):
            beyond = abs(self.left - self.right) > self._margin()
        return np.asarray(~self.holds & (beyond | (self.tolerance is None)))

    def _own_terms(self) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            return self.left - self.common, self.right - self.common

    def _margin(self) -> Array:
        size = abs(np.where(np.isfinite(self.right), self.right, 0))
        return np.asarray((MARGIN + (self.tolerance or 0)) * (1 + size))

    def describe_failure(self) -> str:
        index = np.unravel_index(np.argmin(self.holds), self.holds.shape)
        place = f" at {[int(i) for i in index]}" if index else ""
        left, right = self.left[index], self.right[index]
        digits = next((n for n in range(4, 17) if f"{left:.{n - 1}g}" != f"{right:.{n - 1}g}"), 17)
        text = self.statement.replace("{left}", f"{left:.{digits}g}")
        return text.replace("{right}", f"{right:.{digits}g}") + f" is false{place}"


def at_most(
    left: ArrayLike,
    right: ArrayLike,
    live: ArrayLike = True,
    tolerance: float = TOLERANCE,
    *,
    common: ArrayLike = 0,
    is_bound: bool = True,
) -> Comparison:
    """left ≤ right. `live` marks where that is not trivial; an infinite right side always is.

    The share of the bound that is used is (left − common)/(right − common). Where that means
    nothing, as for a probability or a mere order, say `is_bound=False`.
    """
    a, b, shared, could_fail = np.broadcast_arrays(
        np.asarray(left, float), np.asarray(right, float), np.asarray(common, float), live
    )
    exactly = Comparison(
        a,
        b,
        holds=np.asarray(a <= b),
        live=np.asarray(could_fail & (b < np.inf)),
        is_bound=is_bound,
        common=shared,
        tolerance=tolerance,
    )
    return replace(exactly, holds=exactly.holds_within(Tolerance(tolerance, tolerance)))


def equal(
    left: ArrayLike, right: ArrayLike, live: ArrayLike = True, tolerance: float = TOLERANCE
) -> Comparison:
    """left = right."""
    sides = at_most(left, right, live, tolerance, is_bound=False)
    sides = replace(sides, statement="{left} = {right}", is_equality=True)
    return replace(sides, holds=sides.holds_within(Tolerance(tolerance, tolerance)))


def within(value: ArrayLike, low: float, high: float) -> Comparison:
    """low ≤ value ≤ high. The sides are the distance from the middle and half the width."""
    distance = abs(np.asarray(value, float) - (low + high) / 2)
    return replace(
        at_most(distance, (high - low) / 2, is_bound=False),
        statement=f"{low} ≤ {np.round(np.asarray(value), 4)} ≤ {high}",
    )


def rarely_above(
    left: ArrayLike,
    right: ArrayLike,
    delta: float,
    live: ArrayLike = True,
    *,
    common: ArrayLike = 0,
    is_bound: bool = True,
) -> Comparison:
    """With probability 1 − δ, left ≤ right in every entry. Datasets run along the first axis."""
    comparison = replace(at_most(left, right, live, common=common, is_bound=is_bound), delta=delta)
    if not 0 <= delta < 1:
        raise InputError(f"delta is {delta}, but it must be a probability below 1")
    if comparison.holds.ndim == 0:
        raise InputError("rarely_above needs one entry for each dataset, along the first axis")
    return comparison


def certainly_at_most(left: Any, right: Any, *, is_bound: bool = True) -> Comparison:
    """left ≤ right for mpmath intervals or exact numbers. Intervals that overlap decide nothing."""
    holds = left <= right
    if holds is None:
        raise ArithmeticError(f"the intervals {left} and {right} overlap")
    sides = (float(getattr(side, "mid", side)) for side in (left, right))
    return replace(_decided(bool(holds), *sides), is_bound=is_bound)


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
