"""Each claim's verdict, from a run's evidence. docs/verdicts.md explains the rule."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from nashcheck.claims.evidence import Assumption, Derivation, Evidence, Sharpness
from nashcheck.claims.papers import Claim, Paper, Severity


class ProofStatus(BaseModel):
    """What a claim's proof shows. It is `complete` unless it assumes `unproved` claims.

    A `corrected` proof is of the claim's correction, and says nothing for the printed statement.
    """

    assumes: list[Assumption] = []
    complete: bool
    unproved: list[str] = []
    corrected: bool = False


def proofs_of(evidence: Mapping[str, Sequence[Evidence]]) -> dict[str, ProofStatus]:
    """The best proof of each claim that has one.

    An assumed claim counts as proved only in the very words in which it was assumed.
    """
    derivations = [
        (name, item.derivation)
        for name, items in evidence.items()
        for item in items
        if item.derivation and all(one.status == "passed" for one in items)
    ]
    proved: set[tuple[str, str]] = set()
    while True:  # from nothing upwards, so that a circle of proofs is never complete
        reached = {(name, one.statement) for name, one in derivations if not _unproved(one, proved)}
        if reached == proved:
            break
        proved = reached

    proofs = {}
    for name, one in sorted(derivations, key=lambda pair: not _unproved(pair[1], proved)):
        unproved = _unproved(one, proved)
        proofs[name] = ProofStatus(
            assumes=one.assumes, complete=not unproved, unproved=unproved, corrected=one.corrected
        )
    return proofs


def _unproved(derivation: Derivation, proved: Collection[tuple[str, str]]) -> list[str]:
    """The ids of the claims that a proof assumes, and that are not among the `proved`."""
    premises = (one for one in derivation.assumes if one.kind == "claim")
    names = (one.name for one in premises if (one.name, one.statement) not in proved)
    return list(dict.fromkeys(names))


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
    claim: Claim, evidence: Sequence[Evidence], planned: int, proof: ProofStatus | None = None
) -> Verdict:
    """A claim's verdict, from its evidence and its proof. `planned` checks should have run."""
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


def lack(claim: Claim, evidence: Sequence[Evidence], proof: ProofStatus | None) -> str | None:
    """What a claim whose checks all passed still lacks for a verdict, in words, or None."""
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


class FindingRef(BaseModel):
    """The finding that an erratum belongs to, by its id in the paper's `findings`."""

    id: str
    severity: Severity


class JudgedClaim(Claim):
    """A claim with its evidence, and the verdict that this earns.

    `lacks` says why checks that passed earned no verdict. `failed_premises` are the failed claims
    that it rests on, however indirectly.
    """

    verdict: Verdict
    lacks: str | None = None
    sharpness: Sharpness | None = None
    finding: FindingRef | None = None
    proof: ProofStatus | None = None
    evidence: list[Evidence]
    failed_premises: list[str] = Field(default_factory=list)

    @property
    def is_erratum(self) -> bool:
        return self.verdict in ("refuted", "corrected")

    @property
    def merely_broke(self) -> bool:
        """Whether it failed only because checks raised errors, with no counterexample."""
        failed = [item for item in self.evidence if item.status == "failed"]
        return bool(failed) and all(item.broke for item in failed)

    @property
    def checked_premises(self) -> list[str]:
        """The ids of the claims that its machine-checked proof assumes."""
        assumes = self.proof.assumes if self.proof else []
        return list(dict.fromkeys(one.name for one in assumes if one.kind == "claim"))

    @property
    def premises(self) -> list[str]:
        """The ids of the claims that it rests on, by the paper or by its machine-checked proof."""
        return list(dict.fromkeys([*self.rests_on, *self.checked_premises]))

    @property
    def own_evidence(self) -> list[Evidence]:
        """The evidence whose cases count for this claim. A shared check counts for only one."""
        return [item for item in self.evidence if item.counted_for in (None, self.id)]

    @property
    def controls_caught(self) -> str:
        caught = [control.caught for item in self.evidence for control in item.controls]
        return f"{sum(caught)} of {len(caught)}"

    @property
    def violation(self) -> str:
        """How the printed statement was seen to fail, on a stored witness if there is one."""
        against = sorted(filter(is_against_printed, self.evidence), key=lambda one: not one.refutes)
        seen = (one.by for item in against for one in item.controls if one.name == AS_PRINTED)
        return next(filter(None, [*(item.violation for item in against), *seen]), "")


def judge(
    claims: Mapping[str, Claim],
    evidence: Mapping[str, list[Evidence]],
    planned: Mapping[str, int],
    papers: Sequence[Paper],
) -> list[JudgedClaim]:
    """Each claim with its verdict. `evidence` and `planned`, its number of checks, go by its id."""
    proofs = proofs_of(evidence)
    findings = {
        name: FindingRef(id=key, severity=finding.severity)
        for paper in papers
        for key, finding in paper.findings.items()
        for name in finding.claims
    }
    judged = []
    for name, claim in claims.items():
        items = evidence[name]
        proof = _symbolic_proof(claim, items) or proofs.get(name)
        earned = verdict(claim, items, planned[name], proof)
        all_ran = items and len(items) >= planned[name]
        judged.append(
            JudgedClaim(
                **dict(claim),
                verdict=earned,
                lacks=lack(claim, items, proof) if earned == "not_run" and all_ran else None,
                sharpness=_sharpest(items),
                finding=findings.get(name) if earned in ("refuted", "corrected") else None,
                proof=None if earned in ("failed", "vacuous") else proof,
                evidence=items,
            )
        )
    return judged


def _symbolic_proof(claim: Claim, evidence: Sequence[Evidence]) -> ProofStatus | None:
    """A complete proof, if algebra or enumeration covered the whole statement, or else None."""
    covered = any(item.proves for item in evidence)
    return ProofStatus(complete=True, corrected=bool(claim.correction)) if covered else None


def _sharpest(evidence: Sequence[Evidence]) -> Sharpness | None:
    """The largest sharpness that a check found for the claim's own bound, or its correction's."""
    own = (item for item in evidence if not (item.stronger or item.refutes))
    found = (item.sharpness for item in own if item.sharpness)
    return max(found, key=lambda sharpness: sharpness.ratio, default=None)
