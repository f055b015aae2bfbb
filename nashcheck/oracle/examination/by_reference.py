"""Examining an op whose answers are compared with the reference's."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from nashcheck.oracle.answers import Answers
from nashcheck.oracle.cases import cases_of, designed_cases
from nashcheck.oracle.checks import judge
from nashcheck.oracle.diagnosis import bonus_factors, diagnose
from nashcheck.oracle.examination.examiner import DEFAULT_TOLERANCE, Examiner, Settings
from nashcheck.oracle.own_bonus import aimed
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import OPERATIONS, Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import FailedRequest, OperationResult
from nashcheck.oracle.shrinking import shrink


class ByReference(Examiner[Request]):
    def __init__(self, peer: Peer, op: str, settings: Settings, only: Request | None) -> None:
        super().__init__(peer, op, settings, only)
        self.own_bonus = "own_bonus" in peer.operations and "bonus" in OPERATIONS[op].arguments
        self.posed: dict[Request, Request] = {}

    def cases(self, check: str) -> Iterable[Request]:
        stride = 3 if check == "relabelling" else 1  # it costs a request of its own
        cases = [self.only] if self.only else cases_of(self.op, self.settings.seed)
        return map(self._pose, islice(cases, 0, None, stride))

    def _pose(self, case: Request) -> Request:
        """The case as this run asks it: at its tolerance, and with the peer's bonus."""
        if case not in self.posed:
            request = case
            if self.op == "maximin" and self.settings.atol > DEFAULT_TOLERANCE:
                request = replace(case, least_unit=1.0)
            if self.own_bonus:
                request = replace(case, ask_bonus=self.ask)
                with suppress(Fault):  # judging the case meets it again
                    request = request if self.only else aimed(request, self.ask)
            self.posed[case] = request
        return self.posed[case]

    def judge(self, check: str, case: Request) -> Fault | None:
        return judge(check, case, self.ask, self.settings.tolerance)

    def gives_up(self, fault: Fault) -> bool:
        """Once an answer cannot even be read, the other checks would say the same."""
        return fault.unreadable

    def witness(self, check: str, failing: Request, fault: Fault) -> FailedRequest:
        request = failing
        if not fault.hung:  # each try would cost the whole timeout
            request = shrink(
                check, failing, self.ask, self.settings.tolerance, self.settings.shrink
            )
            fault = self.judge(check, request) or fault
        try:
            found: dict[str, Any] = {"expected": request.expected, "own_bonus": self.own_bonus}
        except Fault:  # own_bonus gave no answer, so nothing can be expected
            return self._record(check, request, fault)
        if not fault.hung:
            found |= self._explanation(check, [request, failing], fault)
        return self._record(check, request, fault, **found)

    def _explanation(self, check: str, failing: list[Request], fault: Fault) -> dict[str, Any]:
        tolerance = self.settings.tolerance
        others = [self._pose(case) for case in designed_cases(self.op, self.settings.seed)]
        found: dict[str, Any] = {"diagnosis": diagnose(failing, others, self.ask, tolerance)}
        if fault.unreadable:
            return found
        if "bonus" in failing[0].args:
            found["bonus_factors"] = bonus_factors([*others, *failing], self.ask, tolerance)
        if self.settings.shrink and not any(found.values()):
            self.ask.peer.stop()
            afresh = judge(check, failing[0], Answers(self.ask.peer), tolerance)
            found["repeats"] = afresh is not None
        return found

    def annotate(self, outcome: OperationResult) -> None:
        outcome.own_bonus = self.own_bonus
