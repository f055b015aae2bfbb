"""Verdicts, which one rule computes from a run's evidence. docs/verdicts.md explains it."""

from collections.abc import Sequence
from typing import Literal

from nashcheck.claims.claim import Claim
from nashcheck.claims.evidence import Evidence
from nashcheck.claims.proofs import Proof

Verdict = Literal[
    "proved", "supported", "corrected", "refuted", "not_checkable", "vacuous", "failed", "not_run"
]

MEANINGS: dict[Verdict, str] = {
    "proved": "The whole printed statement is proved, for all sizes.",
    "supported": "No counterexample to the printed statement among cases that could have been one.",
    "corrected": "A check saw the printed statement fail, as a rate does along a family of games, "
    "but there is no single witness. Its correction holds.",
    "refuted": "A stored witness breaks the printed statement, and its correction holds.",
    "not_checkable": "About other work or about a design, so no computation bears on it.",
    "vacuous": "A check passed, but could not have failed.",
    "failed": "A check found a counterexample, or broke.",
    "not_run": "Its checks did not all run, or it lacks one that a verdict needs.",
}

AS_PRINTED = "the statement as printed"
"""The name of the control that `as_printed(...)` makes."""


def verdict(
    claim: Claim, evidence: Sequence[Evidence], planned: int, proof: Proof | None = None
) -> Verdict:
    """What the evidence earns, when `planned` checks should have given some."""
    statuses = {item.status for item in evidence}
    if "failed" in statuses:
        return "failed"
    if "vacuous" in statuses:
        return "vacuous"
    if not evidence or len(evidence) < planned:
        return "not_checkable" if claim.why_not_checkable else "not_run"
    if lack(claim, evidence, proof):
        return "not_run"
    if any(item.refutes for item in evidence):
        return "refuted"
    if any(map(is_against_printed, evidence)):
        return "corrected"
    return "proved" if proof and proof.complete else "supported"


def is_against_printed(item: Evidence) -> bool:
    """Whether the check saw the printed statement fail. Failing to prove it is no such evidence."""
    seen = any(control.name == AS_PRINTED and control.caught for control in item.controls)
    return item.refutes or (seen and item.kind != "proof")


def lack(claim: Claim, evidence: Sequence[Evidence], proof: Proof | None) -> str | None:
    """Why checks that all passed earn no verdict, if they do not."""
    against = any(map(is_against_printed, evidence))
    if claim.correction and not against:
        return (
            "It has a `correction`, but no check shows that the printed statement fails: "
            "yield as_printed(...) in one, or remove the correction."
        )
    if against and not claim.correction:
        return "A check shows that the printed statement fails, but the claim has no `correction`."
    if proof and proof.corrected != bool(claim.correction):
        return "Its proof must be marked as corrected exactly if the claim has a `correction`."
    tested = any(not item.refutes and item.kind != "proof" for item in evidence)
    if tested or (proof and proof.complete):
        return None
    if proof:
        return f"It has no check but a proof, which assumes {', '.join(proof.unproved)}."
    return "Its correction needs a check of its own, beside the witness."
