"""The contents of report.json."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from nashcheck.claims.evidence import Assumption, Evidence, Figure
from nashcheck.claims.papers import Paper
from nashcheck.claims.verdicts import MEANINGS, JudgedClaim, Verdict
from nashcheck.reproducibility import Provenance


class Failure(BaseModel):
    """A claim, the check that it failed, and the claims that rest on it."""

    claim: str
    check: Evidence
    affects: list[str]


class Report(BaseModel):
    """All that one run of `verify` found.

    Attributes:
        failures: The failed checks. They are worked out from `claims`.
        complete: Whether every check of every claim ran. If not, `why_partial` says why.
        chosen: The ids of the claims that the run was asked for, if it was not for all.
        plots: Each picture once. A figure in the evidence names its picture by its id.
    """

    format: Literal[1] = 1
    failures: list[Failure] = []
    complete: bool
    why_partial: str | None = None
    chosen: list[str] = []
    papers: list[Paper] = []
    false_alarm_budget: float
    provenance: Provenance
    claims: list[JudgedClaim]
    plots: list[Figure] = []

    @model_validator(mode="after")
    def _gather_plots(self) -> Self:
        """Move the pictures out of the evidence and into `plots`."""
        plots = {plot.id: plot for plot in self.plots}
        figures = (one for claim in self.claims for item in claim.evidence for one in item.figures)
        for figure in filter(lambda one: one.svg or one.panels, figures):
            while plots.setdefault(figure.id, figure.model_copy()) != figure:
                figure.id += "+"  # another picture has this id
            figure.svg = ""
            figure.panels = []
        self.plots = list(plots.values())
        return self

    @model_validator(mode="after")
    def _trace_failures(self) -> Self:
        """Fill in `failures`, and each claim's `failed_premises`."""
        failed = [claim for claim in self.claims if claim.verdict == "failed"]
        affects = {claim.id: self._resting_on(claim.id) for claim in failed}
        for claim in self.claims:
            claim.failed_premises[:] = [name for name in affects if claim.id in affects[name]]
        self.failures = [
            Failure(claim=claim.id, check=item, affects=affects[claim.id])
            for claim in failed
            for item in claim.evidence
            if item.status == "failed"
        ]
        return self

    def _resting_on(self, name: str) -> list[str]:
        """The ids of the claims that rest on this one, however indirectly."""
        conclusions = defaultdict(list)
        for claim in self.claims:
            for premise in claim.premises:
                conclusions[premise].append(claim.id)
        reached = [name]
        for premise in reached:
            reached += conclusions.pop(premise, [])
        return list(dict.fromkeys(reached[1:]))

    def claim(self, name: str) -> JudgedClaim:
        return next(claim for claim in self.claims if claim.id == name)

    def claims_of(self, plot: Figure) -> list[JudgedClaim]:
        """The claims whose evidence has this plot."""
        return [
            claim
            for claim in self.claims
            if any(figure.id == plot.id for item in claim.evidence for figure in item.figures)
        ]

    def assumptions(self) -> dict[tuple[str, str], list[Assumption]]:
        """What the proofs assume, by kind and name. One result may be used in several forms."""
        forms: dict[tuple[str, str], dict[str, Assumption]] = defaultdict(dict)
        for claim in self.claims:
            for one in claim.proof.assumes if claim.proof else []:
                forms[one.kind, one.name].setdefault(one.statement, one)
        return {key: list(found.values()) for key, found in forms.items()}

    def chosen_claims(self) -> list[JudgedClaim]:
        return [claim for claim in self.claims if claim.id in self.chosen]

    def counts(self) -> dict[Verdict, int]:
        return count_verdicts(self.claims)


def count_verdicts(claims: Iterable[JudgedClaim]) -> dict[Verdict, int]:
    """How many claims have each verdict that occurs."""
    found = Counter(claim.verdict for claim in claims)
    return {verdict: found[verdict] for verdict in MEANINGS if found[verdict]}
