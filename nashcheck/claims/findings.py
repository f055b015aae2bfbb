"""Findings: a paper's errata, grouped by their cause."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from nashcheck.claims.claim import Claim
from nashcheck.claims.tables import nearest
from reference_impl import InputError

Severity = Literal["substantive", "corner", "typo"]

SEVERITIES: dict[Severity, str] = {
    "substantive": "A result or a proof has to change.",
    "corner": "It fails only in a degenerate setting, which one more hypothesis rules out.",
    "typo": "A slip that the same text sets right elsewhere.",
}


class Finding(BaseModel):
    """One cause of errata: a table [findings.ID] of paper.toml. `stands` is what it leaves true."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    severity: Severity
    title: str = Field(min_length=1)
    claims: tuple[str, ...] = Field(min_length=1)
    cause: str = ""
    stands: str = ""


def require_errata(findings: Sequence[tuple[str, Finding]], claims: Mapping[str, Claim]) -> None:
    """Each finding names claims that have a correction, and that no other finding names."""
    causes: dict[str, str] = {}
    for finding, table in findings:
        if finding in causes.values():
            raise InputError(f"two papers have a finding {finding!r}: rename one")
        for name in table.claims:
            place = f"paper.toml: [findings.{finding}] names {name!r}"
            if name not in claims:
                raise InputError(f"{place}, which is no claim; {nearest(name, claims)}")
            if not claims[name].correction:
                raise InputError(f"{place}, which has no `correction`")
            if causes.setdefault(name, finding) != finding:
                raise InputError(f"{place}, and so does [findings.{causes[name]}]: keep one")
