"""Each claim with all that a run's evidence says of it."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from nashcheck.claims.claim import Claim
from nashcheck.claims.evidence import Evidence, Sharpness
from nashcheck.claims.findings import Severity
from nashcheck.claims.papers import Paper
from nashcheck.claims.proofs import Proof, proofs_of
from nashcheck.claims.verdicts import AS_PRINTED, Verdict, is_against_printed, lack, verdict


class FindingRef(BaseModel):
    """The key of a table in the paper's `findings`."""

    id: str
    severity: Severity


class JudgedClaim(Claim):
    """`lacks` says why checks that passed earned no verdict.

    `failed_premises` are the failed claims that it rests on, however indirectly.
    """

    verdict: Verdict
    lacks: str | None = None
    sharpness: Sharpness | None = None
    finding: FindingRef | None = None
    proof: Proof | None = None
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
        """The claims from which its proof derives it."""
        assumes = self.proof.assumes if self.proof else []
        return list(dict.fromkeys(one.name for one in assumes if one.kind == "claim"))

    @property
    def premises(self) -> list[str]:
        return list(dict.fromkeys([*self.rests_on, *self.checked_premises]))

    @property
    def own_evidence(self) -> list[Evidence]:
        """A check that several claims share counts for one of them."""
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
    """`planned` is the number of checks that should have given each claim some evidence."""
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


def _symbolic_proof(claim: Claim, evidence: Sequence[Evidence]) -> Proof | None:
    """Algebra or enumeration that covers the whole statement assumes nothing."""
    covered = any(item.proves for item in evidence)
    return Proof(complete=True, corrected=bool(claim.correction)) if covered else None


def _sharpest(evidence: Sequence[Evidence]) -> Sharpness | None:
    """Of the claim's own bound, which for an erratum is the corrected one."""
    own = (item for item in evidence if not (item.stronger or item.refutes))
    found = (item.sharpness for item in own if item.sharpness)
    return max(found, key=lambda sharpness: sharpness.ratio, default=None)
