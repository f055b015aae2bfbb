"""Gathers the evidence of a pytest session, and writes the report when the session ends."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from pydantic import BaseModel

from nashcheck.checking.statistics import FALSE_ALARM_BUDGET
from nashcheck.claims.evidence import Evidence
from nashcheck.claims.judging import JudgedClaim, judge
from nashcheck.provenance import provenance
from nashcheck.report.folder import write_report
from nashcheck.report.model import Report, count_verdicts
from nashcheck.report.summary import tally
from nashcheck.suite.contents import Paths, Suite, load_suite
from nashcheck.suite.selection import Selection
from reference_impl import InputError

PROPERTY = "nashcheck"


class Outcome(BaseModel):
    """One check's evidence, with the suite and the claims that it belongs to."""

    suite: Paths
    claims: list[str]
    evidence: Evidence


def selection_of(config: pytest.Config) -> Selection:
    return Selection(config.option.profile, config.option.claim, config.option.replay)


def folder_of(config: pytest.Config) -> Path:
    """The folder for the session's report."""
    return Path(config.option.out or config.rootpath / "nashcheck-out")


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Let pytest report bad input in one line, with no traceback."""
    try:
        yield
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self.options = config.option
        self.selection = selection_of(config)
        self.folder = folder_of(config)
        self.outcomes: list[Outcome] = []
        self.report: Report | None = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if outcome := _outcome_in(report):
            self.outcomes.append(outcome)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """A refutation passes when the paper's statement fails, which "PASSED" would hide."""
        outcome = _outcome_in(report)
        if outcome and outcome.evidence.refutes and report.passed:
            return "passed", "r", "COUNTEREXAMPLE REPRODUCED"
        return None

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        paths = self.outcomes[0].suite if self.outcomes else tuple(self.options.suite)
        if not paths or exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        suite = load_suite(paths)
        claims = self._judge(suite)
        why_partial = self._why_partial(suite, claims, exitstatus)
        narrowed = why_partial and (self.selection.replay or not self.options.suite)
        self.report = Report(
            complete=why_partial is None,
            why_partial=why_partial,
            chosen=self.options.claim or [one.id for one in claims if narrowed and one.evidence],
            papers=suite.papers,
            false_alarm_budget=FALSE_ALARM_BUDGET,
            provenance=provenance(self.options.seed, self.options.profile),
            claims=claims,
        )
        with as_usage_error():
            write_report(self.report, self.folder, self.selection.replay)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.report is None or self.options.suite:  # `verify` has a summary of its own
            return
        for outcome in self.outcomes:
            if outcome.evidence.refutes and outcome.evidence.status == "passed":
                terminalreporter.write_line(
                    f"counterexample reproduced for {', '.join(outcome.claims)} as printed: "
                    f"{outcome.evidence.violation}"
                )
        counts = tally(count_verdicts(self.report.chosen_claims() or self.report.claims))
        counts = counts.replace("not run", "checked in part") if self.report.chosen else counts
        terminalreporter.write_line(f"claims: {counts}; see {self.folder / 'report.html'}")

    def _judge(self, suite: Suite) -> list[JudgedClaim]:
        planned = Counter(name for one in self.selection.planned(suite) for name in one.claim_ids)
        if self.selection.replay:  # one case can fail a claim, but it cannot support one
            planned += Counter(suite.claims.keys())
        evidence: dict[str, list[Evidence]] = {name: [] for name in suite.claims}
        self.outcomes.sort(key=lambda one: (one.evidence.kind == "rate", one.evidence.test))
        for outcome in self.outcomes:
            for name in outcome.claims:
                evidence[name].append(outcome.evidence)
        return judge(suite.claims, evidence, planned, suite.papers)

    def _why_partial(self, suite: Suite, claims: list[JudgedClaim], exitstatus: int) -> str | None:
        if exitstatus == pytest.ExitCode.INTERRUPTED:
            return "The run was interrupted."
        if self.selection.replay:
            return "One witness was replayed, which can fail a claim but cannot support it."
        if self.selection.claims:
            return "Only the chosen checks were run."
        if len(self.outcomes) < len(self.selection.planned(suite)):
            return "Some checks were not run."
        unchecked = ", ".join(claim.id for claim in claims if claim.verdict == "not_run")
        return (
            f"These claims, or their corrections, lack a check in this profile: {unchecked}."
            if unchecked
            else None
        )


def _outcome_in(report: pytest.TestReport) -> Outcome | None:
    text = dict(report.user_properties).get(PROPERTY) if report.when == "call" else None
    return Outcome.model_validate_json(str(text)) if text else None
