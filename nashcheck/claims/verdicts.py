"""Verdicts, which are computed from a run's evidence and never typed in."""

from collections.abc import Sequence
from typing import Literal

from nashcheck.claims.claim import Claim
from nashcheck.claims.evidence import Evidence

Verdict = Literal[
    "proved", "supported", "corrected", "refuted", "not_checkable", "vacuous", "failed", "not_run"
]

MEANINGS: dict[Verdict, str] = {
    "proved": "Symbolic or exhaustive evidence covers the whole statement.",
    "supported": "No counterexample among cases that could have been one.",
    "corrected": "Holds once a hypothesis or a factor is restored; no finite witness applies.",
    "refuted": "A stored witness breaks the printed statement, and its correction holds.",
    "not_checkable": "About other work or about a design, so no computation bears on it.",
    "vacuous": "A check passed, but could not have failed.",
    "failed": "A check found a counterexample, or broke.",
    "not_run": "Its checks did not all run.",
}


def verdict(claim: Claim, evidence: Sequence[Evidence], planned: int) -> Verdict:
    """What the evidence earns, when `planned` checks should have given some."""
    statuses = {item.status for item in evidence}
    if "failed" in statuses:
        return "failed"
    if "vacuous" in statuses:
        return "vacuous"
    if not evidence or len(evidence) < planned:
        return "not_checkable" if claim.why_not_checkable else "not_run"
    if any(item.refutes for item in evidence):
        correction_checked = claim.correction and not all(item.refutes for item in evidence)
        return "refuted" if correction_checked else "not_run"
    if claim.correction:
        return "corrected"
    return "proved" if any(item.proves for item in evidence) else "supported"
