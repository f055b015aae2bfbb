"""The course of an op's checks, whichever way its cases are judged."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.answers import Answers
from nashcheck.oracle.checks import checks_of
from nashcheck.oracle.known import case_key
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.promises.trials import Promise
from nashcheck.oracle.protocol import Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import CheckResult, FailedRequest, OperationResult
from nashcheck.oracle.wire import plain
from reference_impl.numerics.checks import non_negative

DEFAULT_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Settings:
    """`known` are the known failures, and `shrink` the seconds that a witness may take.

    With `curves`, a learner's Gap is also measured against n, for the page.
    """

    seed: int = 0
    atol: float = DEFAULT_TOLERANCE
    rtol: float = DEFAULT_TOLERANCE
    known: Mapping[str, str] = field(default_factory=dict)
    shrink: float = 4.0
    curves: bool = False

    def __post_init__(self) -> None:
        for name in ("atol", "rtol", "shrink"):
            non_negative(name, getattr(self, name))

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.atol, self.rtol)


Case = TypeVar("Case", Request, Promise)


class Examiner(ABC, Generic[Case]):
    """Gives the cases of an op's checks, judges each, and explains one failure."""

    def __init__(self, peer: Peer, op: str, settings: Settings, only: Request | None) -> None:
        self.ask = Answers(peer)
        self.op = op
        self.settings = settings
        self.only = only

    def run(self) -> OperationResult:
        """Run each check up to its first failure, not counting cases that are known failures."""
        op = self.op
        known = self.settings.known
        outcome = OperationResult(op=op, status="passed")
        failures = {}
        given_up = False
        for check in checks_of(op):
            result = CheckResult(name=check, status="skipped")
            outcome.checks.append(result)
            for case in [] if given_up else self.cases(check):
                if not (fault := self.judge(check, case)):
                    result.status = "passed" if result.status == "skipped" else result.status
                    continue
                excuse = known.get(case_key(op, case.name))
                result.status = fault.status
                result.message = fault.message
                result.known = excuse or known.get(f"{op}-{check}", known.get(op))
                result.failed_cases.append(case.name)
                failures[check] = case, fault
                if not excuse:
                    given_up = self.gives_up(fault)
                    break
        outcome.cases = sum(request.op == op for request in self.ask.outcomes)
        if failures:
            first = min(outcome.faults, key=lambda result: result.known is not None)
            outcome.status = first.status
            outcome.witness = self.witness(first.name, *failures[first.name])
        self.annotate(outcome)
        return outcome

    @abstractmethod
    def cases(self, check: str) -> Iterable[Case]: ...

    @abstractmethod
    def judge(self, check: str, case: Case) -> Fault | None: ...

    @abstractmethod
    def gives_up(self, fault: Fault) -> bool:
        """Whether the later checks are skipped after this fault."""

    @abstractmethod
    def witness(self, check: str, failing: Case, fault: Fault) -> FailedRequest: ...

    @abstractmethod
    def annotate(self, outcome: OperationResult) -> None:
        """Add what is worth knowing beside the verdicts."""

    def _record(self, check: str, request: Request, fault: Fault, **more: Any) -> FailedRequest:
        received = self.ask.outcomes.get(request, fault)
        equations = (output.equation for output in request.operation.values.values())
        return FailedRequest(
            op=request.op,
            check=check,
            case=request.name,
            message=fault.message,
            equation=fault.equation or "; ".join(equations),
            horizon=request.sizes.horizon,
            states=request.sizes.states,
            actions=list(request.sizes.actions),
            args=plain(request.args),
            received=None if isinstance(received, Fault) else plain(received),
            tolerance=replace(self.settings.tolerance, absolute=self.settings.atol * request.unit),
            **plain(fault.place | more),
        )
