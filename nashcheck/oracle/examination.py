"""Run the checks of one op, and make a witness of what fails."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.answers import Answers
from nashcheck.oracle.cases import cases_of, designed_cases
from nashcheck.oracle.checks import checks_of, judge
from nashcheck.oracle.diagnosis import diagnose
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import CheckResult, FailedRequest, OperationResult
from nashcheck.oracle.shrinking import shrink
from nashcheck.oracle.wire import plain
from reference_impl.numerics.checks import non_negative


@dataclass(frozen=True)
class Settings:
    """`known` are the known failures, and `shrink` the seconds that a witness may take."""

    seed: int = 0
    atol: float = 1e-6
    rtol: float = 1e-6
    known: Mapping[str, str] = field(default_factory=dict)
    shrink: float = 4.0

    def __post_init__(self) -> None:
        for name in ("atol", "rtol", "shrink"):
            non_negative(name, getattr(self, name))

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.atol, self.rtol)


def examine(
    peer: Peer, op: str, settings: Settings, only: Request | None = None
) -> OperationResult:
    """Run each check up to its first failure, on the run's cases or on `only` one.

    Once an answer cannot even be read the other checks are skipped: they would say the same.
    """
    ask = Answers(peer)
    outcome = OperationResult(op=op, status="passed")
    failures = {}
    for check in checks_of(op):
        result = CheckResult(name=check, status="passed" if ask.all_readable else "skipped")
        outcome.checks.append(result)
        if result.status == "skipped":
            continue
        stride = 3 if check == "relabelling" else 1  # it costs a request of its own
        for request in [only] if only else islice(cases_of(op, settings.seed), 0, None, stride):
            if fault := judge(check, request, ask, settings.tolerance):
                result.status = fault.status
                result.message = fault.message
                result.known = settings.known.get(f"{op}-{check}", settings.known.get(op))
                failures[check] = request, fault
                break
    outcome.cases = len(ask.outcomes)
    if failures:
        first = min(outcome.faults, key=lambda result: result.known is not None)
        outcome.status = first.status
        outcome.witness = _witness(first.name, *failures[first.name], ask, settings)
    return outcome


def _witness(
    check: str, failing: Request, fault: Fault, ask: Answers, settings: Settings
) -> FailedRequest:
    tolerance = settings.tolerance
    readable = ask.all_readable
    request = failing
    if not fault.hung:  # each try would cost the whole timeout
        request = shrink(check, failing, ask, tolerance, settings.shrink)
        fault = judge(check, request, ask, tolerance) or fault
    diagnosis = []
    if readable and check in ("values", "strategy"):
        others = designed_cases(request.op, settings.seed)
        diagnosis = diagnose([request, failing], others, ask, tolerance)
    repeats = True
    if settings.shrink and readable and not diagnosis:
        ask.peer.stop()
        repeats = judge(check, request, Answers(ask.peer), tolerance) is not None
    received = ask.outcomes[request]
    return FailedRequest(
        op=request.op,
        check=check,
        case=request.name,
        message=fault.message,
        equation=fault.equation,
        step=fault.place.get("step"),
        state=fault.place.get("state"),
        player=fault.place.get("player"),
        diagnosis=diagnosis,
        repeats=repeats,
        horizon=request.sizes.horizon,
        states=request.sizes.states,
        actions=list(request.sizes.actions),
        args=plain(request.args),
        expected=plain(request.expected),
        received=None if isinstance(received, Fault) else plain(received),
    )
