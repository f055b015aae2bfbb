"""Gathers the evidence of a pytest session, and writes the report when the session ends."""

import shlex
import signal
from collections import defaultdict
from pathlib import Path

import pytest
from pydantic import BaseModel

from nashcheck.checking.statistics import FALSE_ALARM_BUDGET
from nashcheck.claims.evidence import Evidence
from nashcheck.claims.papers import Claim, catalogue
from nashcheck.claims.verdicts import verdict
from nashcheck.files import write_text
from nashcheck.provenance import provenance
from nashcheck.report.model import JudgedClaim, Report
from nashcheck.report.summary import tally
from nashcheck.report.write import write_report
from nashcheck.suite.layout import suite_files

PROPERTY = "nashcheck"


class Finding(BaseModel):
    """One check's evidence, with its claims and how many checks each of them has."""

    claims: list[Claim]
    planned: dict[str, int]
    evidence: Evidence


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self.options, self.root = config.option, config.rootpath
        self.folder: Path = self.options.out or config.rootpath / "nashcheck-out"
        self.findings: list[Finding] = []
        self.report: Report | None = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            texts = [str(text) for name, text in report.user_properties if name == PROPERTY]
            self.findings += map(Finding.model_validate_json, texts)

    def pytest_sessionstart(self) -> None:
        if self.options.out:  # as `verify` runs it, and stops it
            signal.signal(signal.SIGTERM, signal.default_int_handler)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if not (self.findings or self.options.out):
            return
        self.findings.sort(key=lambda one: (one.evidence.kind == "rate", one.evidence.test))
        self._save_counterexamples()
        claims = self._judge()
        why_partial = self._why_partial(
            claims, interrupted=exitstatus == pytest.ExitCode.INTERRUPTED
        )
        self.report = Report(
            complete=why_partial is None,
            why_partial=why_partial,
            chosen=self._chosen(claims),
            false_alarm_budget=FALSE_ALARM_BUDGET,
            provenance=provenance(self.options.seed, self.options.profile),
            claims=claims,
        )
        write_report(self.report, self.folder)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.report is not None and not self.options.out:
            counts = tally(self.report.counts())
            terminalreporter.write_line(f"claims: {counts}; see {self.folder / 'report.html'}")

    def _judge(self) -> list[JudgedClaim]:
        claims = {} if self.options.own_suite else dict(catalogue())
        evidence: dict[str, list[Evidence]] = defaultdict(list)
        planned: dict[str, int] = defaultdict(int)
        for finding in self.findings:
            planned |= finding.planned
            for claim in finding.claims:
                claims[claim.id] = claim
                evidence[claim.id].append(finding.evidence)
        if self.options.replay:  # one case can fail a claim, but it cannot support one
            planned = defaultdict(lambda: len(self.findings) + 1)
        return [
            JudgedClaim(
                **dict(claim),
                verdict=verdict(claim, evidence[name], planned[name]),
                evidence=evidence[name],
            )
            for name, claim in claims.items()
        ]

    def _chosen(self, claims: list[JudgedClaim]) -> list[str]:
        narrowed = self.options.own_suite or self.options.replay
        return self.options.claim or [claim.id for claim in claims if narrowed and claim.evidence]

    def _why_partial(self, claims: list[JudgedClaim], *, interrupted: bool) -> str | None:
        if interrupted:
            return "The run was interrupted."
        if self.options.claim or self.options.replay or self.options.own_suite:
            return "Only the chosen checks were run."
        ran = {self.root / finding.evidence.test.partition("::")[0] for finding in self.findings}
        if any(claim.verdict == "not_run" for claim in claims) or not ran >= set(suite_files()):
            return "Some checks were not run."
        return None

    def _save_counterexamples(self) -> None:
        for evidence in (finding.evidence for finding in self.findings):
            if evidence.status == "failed" and evidence.witness is not None:
                path = self.folder / "witnesses" / f"{evidence.witness.check}.json"
                write_text(path, evidence.witness.model_dump_json())
                evidence.replay += f" --replay {shlex.quote(str(path))}"
