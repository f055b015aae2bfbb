"""Examining an op with no reference answer, by trials on data from known games."""

from collections.abc import Iterable
from contextlib import suppress

from nashcheck.oracle.adapter import reference
from nashcheck.oracle.answers import Answers
from nashcheck.oracle.examination.examiner import Examiner, Settings
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.promises import PROMISES
from nashcheck.oracle.promises.trials import LADDER, Promise, Trials, learn
from nashcheck.oracle.protocol import LEARNERS, Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import Curve, FailedRequest, Misses, OperationResult
from reference_impl import InputError


class ByPromise(Examiner[Promise]):
    def __init__(self, peer: Peer, op: str, settings: Settings, only: Request | None) -> None:
        super().__init__(peer, op, settings, only)
        self.tried: dict[str, Trials] = {}
        names = [case.name for cases in PROMISES[op].values() for case in cases]
        if only and only.name not in names:
            raise InputError(f"{op} has no case “{only.name}”, so the witness cannot be replayed")

    def cases(self, check: str) -> Iterable[Promise]:
        cases = sorted(PROMISES[self.op][check], key=lambda case: case.cells)
        if self.only:
            return [case for case in cases if case.name == self.only.name]
        answers = (one for one in self.ask.outcomes.values() if not isinstance(one, Fault))
        if check == "bound" and all("gap_bound" not in one for one in answers):
            return []
        exceeded = [name for name, trials in self.tried.items() if trials.exceeded_bound]
        return [case for case in cases if case.follows in (None, *exceeded)]

    def _start(self, case: Promise, ask: Answers) -> Trials:
        return case.start(self.op, self.settings.seed, ask, self.settings.tolerance)

    def judge(self, check: str, case: Promise) -> Fault | None:
        trials = self.tried[case.name] = self._start(case, self.ask)
        try:
            return trials.run()
        except Fault as unanswered:
            return unanswered

    def gives_up(self, fault: Fault) -> bool:
        return fault.hung

    def witness(self, check: str, failing: Promise, fault: Fault) -> FailedRequest:
        trials = self.tried[failing.name]
        return self._record(check, trials.request, fault, seed=self.settings.seed, **trials.shown)

    def annotate(self, outcome: OperationResult) -> None:
        """Add each check's misses and sharpness, and the curves of the rate and of a failure."""
        for result in outcome.checks:
            names = (case.name for case in PROMISES[self.op][result.name])
            tried = [self.tried[name] for name in names if name in self.tried]
            result.sharpness = max(
                (one for trials in tried for one in trials.sharpness), default=None
            )
            result.misses = [
                Misses(
                    case=trials.case.name,
                    misses=trials.misses,
                    trials=trials.done,
                    chance=trials.case.miss_chance,
                )
                for trials in tried
                if trials.misses
            ]
        hung = any(isinstance(one, Fault) and one.hung for one in self.ask.outcomes.values())
        if self.op in LEARNERS and self.settings.curves and not hung:
            plotted = PROMISES[self.op]["rate"][:1]
            if (failed := outcome.witness) and failed.check in ("convergence", "rate", "coverage"):
                plotted.append(self.tried[failed.case].case)
            with suppress(Fault):  # a learner with no answer has no curve
                outcome.curves = [self._curve(case) for case in dict.fromkeys(plotted)]

    def _curve(self, case: Promise) -> Curve:
        def gaps(ask: Answers) -> list[float]:
            trials = self._start(case, ask)
            return [learn(trials, samples).gap for samples in LADDER]

        theirs = gaps(self.ask)
        return Curve(
            case=case.name, samples=LADDER, gaps=theirs, reference=gaps(Answers(Peer(reference)))
        )
