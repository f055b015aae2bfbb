"""Examining an op with no reference answer, by trials on data from known games."""

from collections.abc import Iterable
from contextlib import suppress

from nashcheck.oracle.adapter import reference
from nashcheck.oracle.answers import Answers
from nashcheck.oracle.examination.examiner import Examiner, Settings
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.promises import PROMISES
from nashcheck.oracle.promises.learners import LADDER, teach
from nashcheck.oracle.promises.trials import Bench, Promise
from nashcheck.oracle.protocol import LEARNERS, Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import Curve, FailedRequest, OperationResult
from reference_impl import InputError


class ByPromise(Examiner[Promise]):
    def __init__(self, peer: Peer, op: str, settings: Settings, only: Request | None) -> None:
        super().__init__(peer, op, settings, only)
        self.benches: dict[str, dict[str, Bench]] = {check: {} for check in PROMISES[op]}
        names = [case.name for cases in PROMISES[op].values() for case in cases]
        if only and only.name not in names:
            raise InputError(f"{op} has no case “{only.name}”, so the witness cannot be replayed")

    def cases(self, check: str) -> Iterable[Promise]:
        cases = sorted(PROMISES[self.op][check], key=lambda case: case.cells)
        if self.only:
            return [case for case in cases if case.name == self.only.name]
        answers = (one for one in self.ask.outcomes.values() if not isinstance(one, Fault))
        return [] if check == "bound" and all("gap_bound" not in one for one in answers) else cases

    def _bench(self, case: Promise, ask: Answers) -> Bench:
        return case.bench(self.op, self.settings.seed, ask, self.settings.tolerance)

    def judge(self, check: str, case: Promise) -> Fault | None:
        bench = self.benches[check][case.name] = self._bench(case, self.ask)
        try:
            return bench.verdict()
        except Fault as unanswered:
            return unanswered

    def gives_up(self, fault: Fault) -> bool:
        return fault.hung

    def witness(self, check: str, failing: Promise, fault: Fault) -> FailedRequest:
        bench = self.benches[check][failing.name]
        return self._record(check, bench.request, fault, seed=self.settings.seed, **bench.shown)

    def annotate(self, outcome: OperationResult) -> None:
        """Add how near each bound came to failing, and the curves of the rate and of a failure."""
        for result in outcome.checks:
            shares = (share for one in self.benches[result.name].values() for share in one.shares)
            result.sharpness = max(shares, default=None)
        hung = any(isinstance(one, Fault) and one.hung for one in self.ask.outcomes.values())
        if self.op in LEARNERS and self.settings.curves and not hung:
            plotted = PROMISES[self.op]["rate"][:1]
            if (failed := outcome.witness) and failed.check in ("convergence", "rate", "coverage"):
                plotted.append(self.benches[failed.check][failed.case].case)
            with suppress(Fault):  # a learner with no answer has no curve
                outcome.curves = [self._curve(case) for case in dict.fromkeys(plotted)]

    def _curve(self, case: Promise) -> Curve:
        def gaps(ask: Answers) -> list[float]:
            bench = self._bench(case, ask)
            return [teach(bench, samples).gap for samples in LADDER]

        theirs = gaps(self.ask)
        return Curve(
            case=case.name, samples=LADDER, gaps=theirs, reference=gaps(Answers(Peer(reference)))
        )
