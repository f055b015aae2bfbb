"""The record of one check's run."""

from typing import Any, Literal

from pydantic import BaseModel, Field

Kind = Literal["proof", "symbolic", "exact", "generated", "monte_carlo", "rate"]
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

    def __str__(self) -> str:
        low, high = self.interval
        predicted = "" if self.predicted is None else f", predicted {self.predicted:g}"
        return f"{self.name}: slope {self.slope:.2f} [{low:.2f}, {high:.2f}]{predicted}"


class LegendEntry(BaseModel):
    mark: str
    colour: str = Field(pattern="^#[0-9A-Fa-f]{6}$")
    text: str
    fitted: bool


class FigurePanel(BaseModel):
    """One pair of axes as SVG. Its title and legend stay text, which a page can wrap and search."""

    title: str
    x_label: str
    y_label: str
    svg: str
    legend: list[LegendEntry]


class Figure(BaseModel):
    """A plot: the text of one SVG file or, from an experiment, its `panels`.

    `notes` explain slopes that are not as predicted, and `key` says what the marks mean.
    """

    id: str
    caption: str
    svg: str = ""
    fits: list[Fit]
    title: str = ""
    panels: list[FigurePanel] = []
    notes: list[str] = []
    key: str = ""


class Witness(BaseModel):
    """The arguments of one case: a counterexample, or the case that comes nearest to being one."""

    format: Literal[1] = 1
    check: str
    inputs: dict[str, Any]


class Sharpness(BaseModel):
    """The largest share of a bound that any case used, less the terms common to both sides.

    In a sampled check it is the share that all but δ of one setting's datasets stay within.
    A check without arguments has no `witness`.
    """

    ratio: float
    witness: Witness | None = None


class ImpliedConstant(BaseModel):
    """The largest measure/bound of a big-O claim, and the values `at` which it was found.

    `slopes` has its log-log slope along each variable, and `grows` those that are too steep.
    """

    constant: float
    at: dict[str, float]
    slopes: dict[str, float]
    grows: list[str]


class Assumption(BaseModel):
    """What a proof takes without proving it. A claim's `name` is its id.

    `cases` counts the times that a fact about the definitions was seen to hold on the code.
    """

    kind: Literal["claim", "textbook", "definition"]
    name: str
    statement: str
    cases: int | None = None


class Derivation(BaseModel):
    """A proof of a claim's whole `statement`, or of its correction, in `steps` for the solver."""

    statement: str
    corrected: bool = False
    assumes: list[Assumption] = []
    steps: int = 0


class Evidence(BaseModel):
    """`message` says why the status is not "passed". `violation` is what a refutation shows.

    A check that `broke` failed by raising an error, and so found nothing against its claim.

    `cases` are distinct inputs, or datasets from so many `settings`. They count for the claim
    `counted_for` alone. The search's `evaluations` are no cases, and on `undefined` of them the
    check's arithmetic broke down. A `stronger` check is of more than the claim states, so its
    sharpness is not the claim's.
    """

    kind: Kind
    test: str
    status: Status
    message: str | None = None
    broke: bool = False
    description: str = ""
    source: str = ""
    cases: int
    non_vacuous: int
    settings: int | None = None
    counted_for: str | None = None
    evaluations: int = 0
    undefined: int = 0
    sharpness: Sharpness | None = None
    stronger: bool = False
    implied_constant: ImpliedConstant | None = None
    worst_ratio: float | None = None
    ratio_histogram: list[int] = []
    controls: list[ControlResult] = []
    proves: bool = False
    derivation: Derivation | None = None
    refutes: bool = False
    witness: Witness | None = None
    violation: str | None = None
    binomial_tests: list[BinomialTest] = []
    figures: list[Figure] = []
    replay: str = ""


def readable(inputs: dict[str, Any], indent: str = "") -> str:
    """A witness's inputs for a reader: one field a line, without the type tags."""
    lines = []
    for name, value in inputs.items():
        plain = _untagged(value)
        if isinstance(plain, dict) and plain:
            lines += [f"{indent}{name}:", readable(plain, indent + "  ")]
        else:
            lines.append(f"{indent}{name}: {plain}")
    return "\n".join(lines)


def _untagged(value: Any) -> Any:
    match value:
        case list():
            return [_untagged(item) for item in value]
        case dict() if value and next(iter(value)).startswith("$"):
            return _untagged(next(iter(value.values())))
        case dict():
            return {key: _untagged(item) for key, item in value.items()}
    return value
