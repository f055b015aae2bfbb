"""What a check asks of an answer, and the first place at which the answer falls short."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from reference_impl import Array
from reference_impl.arrays import divide

Relation = Literal["be", "be at most", "be at least"]


class Tolerance(BaseModel, frozen=True):
    """Numbers agree when they are within absolute + relative · |expected|."""

    absolute: float = 1e-6
    relative: float = 1e-6

    def times(self, factor: float) -> "Tolerance":
        return Tolerance(absolute=factor * self.absolute, relative=factor * self.relative)


@dataclass(frozen=True, eq=False)
class Demand:
    """Entry by entry, `received` should `relation` `expected`, because of `equation`.

    `unit` multiplies the absolute tolerance, and `slack` the whole of it.
    """

    subject: str
    received: ArrayLike
    relation: Relation
    expected: ArrayLike
    equation: str
    axes: tuple[str, ...] = ()
    unit: float = 1.0
    slack: float = 1.0

    def excess(self, tolerance: Tolerance) -> Array:
        """Each entry's shortfall as a multiple of what is allowed. Infinity matches only itself."""
        got, wanted = np.broadcast_arrays(self.received, self.expected)
        with np.errstate(all="ignore"):
            above = np.where(got == wanted, 0, got - wanted)
            short = {"be": abs(above), "be at most": above, "be at least": -above}[self.relation]
            allowed = tolerance.absolute * self.unit + tolerance.relative * abs(wanted)
            ratio = divide(short, self.slack * allowed, at_zero=np.inf)
        return np.where(short <= 0, 0, np.where(np.isnan(ratio), np.inf, ratio))


@dataclass(frozen=True)
class Finding:
    """A fault. `status` is "error" if there was no answer to judge.

    `excess` is the worst shortfall, as a multiple of the tolerance.
    """

    message: str
    status: Literal["failed", "error"] = "failed"
    equation: str | None = None
    place: dict[str, int] = field(default_factory=dict)
    excess: float = np.inf
    hung: bool = False


def first_unmet(demands: Iterable[Demand], tolerance: Tolerance) -> Finding | None:
    """The fault that backward induction meets first: the latest step, then the lowest indices."""
    findings = [found for demand in demands if (found := _unmet(demand, tolerance))]
    return max(findings, key=lambda found: found.place.get("step", -1), default=None)


def readable(number: float, unit: float = 1.0) -> str:
    """Ten digits, with a solver's dust shown as 0."""
    return f"{0 if abs(number) < 1e-10 * unit else number:.10g}"


def _unmet(demand: Demand, tolerance: Tolerance) -> Finding | None:
    excess = demand.excess(tolerance)
    if (excess <= 1).all():
        return None
    places = [dict(zip(demand.axes, at, strict=True)) for at in np.argwhere(excess > 1).tolist()]
    place = max(places, key=lambda one: one.get("step", 0))
    sides = np.broadcast_arrays(demand.received, demand.expected)
    got, wanted = (readable(side[tuple(place.values())], demand.unit) for side in sides)
    where = " at " + ", ".join(f"{axis} {index}" for axis, index in place.items()) if place else ""
    message = f"{demand.subject}{where} is {got}, but should {demand.relation} {wanted}"
    return Finding(message, "failed", demand.equation, place, float(excess.max()))
