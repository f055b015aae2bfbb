"""The harness's comparisons, judged at the user's tolerance and worded for the user."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nashcheck.checking.comparisons import Comparison, Tolerance
from nashcheck.oracle.protocol import Fault


@dataclass(frozen=True, eq=False)
class Requirement:
    """A comparison that `equation` calls for, of a peer's `subject` with what it should be.

    The subject is the left side, unless it is `on_right`. `axes` name the comparison's axes.
    `slack` multiplies the tolerance, and `unit` its absolute part once more.
    """

    subject: str
    comparison: Comparison
    equation: str
    axes: tuple[str, ...] = ()
    on_right: bool = False
    unit: float = 1.0
    slack: float = 1.0

    def fault(self, tolerance: Tolerance) -> Fault | None:
        """The fault at the latest step, and there at the lowest indices."""
        sides = self.comparison
        allowed = Tolerance(tolerance.absolute * self.unit, tolerance.relative).times(self.slack)
        failing = np.argwhere(~sides.holds_within(allowed)).tolist()
        if not failing:
            return None
        index = tuple(max(failing, key=lambda at: at[0] if "step" in self.axes else 0))
        place = dict(zip(self.axes, index, strict=True))
        got, wanted = (readable(side[index], self.unit) for side in (sides.left, sides.right))
        relation = "be" if sides.is_equality else "be at most"
        if self.on_right:
            got, wanted = wanted, got
            relation = "be at least"
        where = " at " * bool(place) + ", ".join(f"{axis} {at}" for axis, at in place.items())
        message = f"{self.subject}{where} is {got}, but should {relation} {wanted}"
        return Fault(message, "failed", self.equation, place)


def first_fault(requirements: Iterable[Requirement], tolerance: Tolerance) -> Fault | None:
    """The fault that backward induction meets first."""
    with np.errstate(all="ignore"):  # a peer's numbers may be of any size
        faults = [fault for one in requirements if (fault := one.fault(tolerance))]
    return max(faults, key=lambda fault: fault.place.get("step", -1), default=None)


def readable(number: float, unit: float = 1.0) -> str:
    """Ten digits, with a solver's rounding noise shown as 0."""
    return f"{0 if abs(number) < 1e-10 * unit else number:.10g}"
