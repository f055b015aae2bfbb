"""report.json."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from nashcheck.claims.evidence import Evidence
from nashcheck.claims.papers import Claim
from nashcheck.claims.verdicts import MEANINGS, Verdict
from nashcheck.provenance import Provenance

FILES = ("report.json", "report.html", "report.md")


class JudgedClaim(Claim):
    verdict: Verdict
    evidence: list[Evidence]


class Report(BaseModel):
    """`complete` if every check of every claim ran. If not, `why_partial` gives the reason.

    `chosen` are the claims that the run was asked for, if not all.
    """

    format: Literal[1] = 1
    complete: bool
    why_partial: str | None = None
    chosen: list[str] = []
    false_alarm_budget: float
    provenance: Provenance
    claims: list[JudgedClaim]

    def chosen_claims(self) -> list[JudgedClaim]:
        return [claim for claim in self.claims if claim.id in self.chosen]

    def counts(self) -> dict[Verdict, int]:
        return count_verdicts(self.claims)


def count_verdicts(claims: Iterable[JudgedClaim]) -> dict[Verdict, int]:
    """How many claims have each verdict that occurs."""
    found = Counter(claim.verdict for claim in claims)
    return {verdict: found[verdict] for verdict in MEANINGS if found[verdict]}
