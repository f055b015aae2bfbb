"""The record of one check's run."""

from typing import Any, Literal

from pydantic import BaseModel

Kind = Literal["symbolic", "exact", "generated", "monte_carlo", "rate"]
Status = Literal["passed", "vacuous", "failed"]


class ControlResult(BaseModel):
    """Whether the check failed, as it should, on a broken variant, and by which comparison."""

    name: str
    caught: bool
    by: str | None = None


class BinomialTest(BaseModel):
    """More than `allowed` failures would reject the claim. `detectable_rate` very likely would."""

    trials: int
    failures: int
    allowed: int
    delta: float
    false_alarm: float
    detectable_rate: float


class Fit(BaseModel):
    """A log-log slope with its 95% interval, and the slope that the theory predicts, if any."""

    name: str
    slope: float
    interval: tuple[float, float]
    predicted: float | None = None


class Figure(BaseModel):
    """An experiment's plot, as the text of an SVG file."""

    id: str
    caption: str
    svg: str
    fits: list[Fit]


class Witness(BaseModel):
    """The arguments on which a check shows its statement to be false."""

    format: Literal[1] = 1
    check: str
    inputs: dict[str, Any]


class Evidence(BaseModel):
    """`message` says why the status is not "passed". `violation` is what a refutation shows."""

    kind: Kind
    test: str
    status: Status
    message: str | None = None
    description: str = ""
    source: str = ""
    cases: int
    non_vacuous: int
    worst_ratio: float | None = None
    ratio_histogram: list[int] = []
    controls: list[ControlResult] = []
    proves: bool = False
    refutes: bool = False
    witness: Witness | None = None
    violation: str | None = None
    binomial_tests: list[BinomialTest] = []
    figures: list[Figure] = []
    replay: str = ""
