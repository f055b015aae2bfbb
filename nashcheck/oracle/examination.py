"""Run the checks of one op, and make a witness of what fails."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from nashcheck.oracle.agreement import Malformed, read_answer
from nashcheck.oracle.case import Case
from nashcheck.oracle.cases import cases_of, designed_cases
from nashcheck.oracle.checks import RELABELLING, STRATEGY, VALUES, Check, checks_of
from nashcheck.oracle.demands import Finding, Tolerance
from nashcheck.oracle.diagnosis import diagnose
from nashcheck.oracle.known import Known, reason_for
from nashcheck.oracle.peers import Peer, PeerError
from nashcheck.oracle.protocol import Answer
from nashcheck.oracle.results import CheckResult, OperationResult, Witness
from nashcheck.oracle.shrinking import shrink
from nashcheck.oracle.wire import plain
from reference_impl.arrays import non_negative


@dataclass(frozen=True)
class Settings:
    """`shrink` is the seconds that one witness may take to shrink."""

    seed: int = 0
    atol: float = 1e-6
    rtol: float = 1e-6
    known: Known = field(default_factory=dict)
    shrink: float = 4.0

    def __post_init__(self) -> None:
        for name in ("atol", "rtol", "shrink"):
            non_negative(name, getattr(self, name))

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(absolute=self.atol, relative=self.rtol)


@dataclass(frozen=True)
class Failure:
    check: Check
    case: Case
    finding: Finding


class Answers:
    """A peer's answers. Each case is sent once, however many checks look at it."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.outcomes: dict[Case, Answer | Malformed | PeerError] = {}

    def __call__(self, case: Case) -> Answer:
        if case not in self.outcomes:
            try:
                self.outcomes[case] = read_answer(case, self.peer.request(case.op, case.json))
            except (Malformed, PeerError) as error:
                self.outcomes[case] = error
        if isinstance(outcome := self.outcomes[case], Exception):
            raise outcome
        return outcome

    @property
    def all_readable(self) -> bool:
        return not any(isinstance(outcome, Exception) for outcome in self.outcomes.values())


def examine(peer: Peer, op: str, settings: Settings, only: Case | None = None) -> OperationResult:
    """Run each check up to its first failure, on the run's cases or on `only` one.

    Once an answer cannot even be read the other checks are skipped: they would say the same.
    """
    ask, checks, failures = Answers(peer), [], []
    for check in checks_of(op):
        if not ask.all_readable:
            checks.append(CheckResult(name=check.name, status="skipped"))
            continue
        cases = [only] if only else _cases(check, op, settings.seed)
        failure = _first_failure(check, cases, ask, settings.tolerance)
        result = CheckResult(name=check.name, status="passed")
        if failure:
            result.status, result.message = failure.finding.status, failure.finding.message
            result.known = reason_for(settings.known, op, check.name)
            failures.append((result.known is not None, failure))
        checks.append(result)

    outcome = OperationResult(op=op, status="passed", cases=len(ask.outcomes), checks=checks)
    if failures:
        _, failure = min(failures, key=lambda pair: pair[0])
        outcome.status, outcome.witness = failure.finding.status, _witness(failure, ask, settings)
    return outcome


def _cases(check: Check, op: str, seed: int) -> Iterable[Case]:
    """Relabelling costs a request of its own, so it takes every third case."""
    return islice(cases_of(op, seed), 0, None, 3 if check is RELABELLING else 1)


def _first_failure(
    check: Check, cases: Iterable[Case], ask: Answers, tolerance: Tolerance
) -> Failure | None:
    for case in cases:
        if finding := check(case, ask, tolerance):
            return Failure(check, case, finding)
    return None


def _witness(failure: Failure, ask: Answers, settings: Settings) -> Witness:
    check, op, tolerance = failure.check, failure.case.op, settings.tolerance
    readable = ask.all_readable
    case, finding = shrink(
        failure.case, failure.finding, lambda case: check(case, ask, tolerance), settings.shrink
    )
    diagnosis = []
    if readable and check in (VALUES, STRATEGY):
        diagnosis = diagnose(
            [case, failure.case], designed_cases(op, settings.seed), ask, tolerance
        )
    repeats = True
    if settings.shrink and readable and not diagnosis:
        ask.peer.restart()
        repeats = check(case, Answers(ask.peer), tolerance) is not None
    received = ask.outcomes[case]
    return Witness(
        op=op,
        check=check.name,
        case=case.name,
        message=finding.message,
        equation=finding.equation,
        step=finding.place.get("step"),
        state=finding.place.get("state"),
        player=finding.place.get("player"),
        diagnosis=diagnosis,
        repeats=repeats,
        horizon=case.sizes.horizon,
        states=case.sizes.states,
        actions=list(case.sizes.actions),
        args=plain(case.args),
        expected=plain(case.expected),
        received=None if isinstance(received, Exception) else plain(received),
    )
