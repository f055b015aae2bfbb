"""What a claim's proof shows, given what became of the claims that it assumes."""

from collections.abc import Collection, Mapping, Sequence

from pydantic import BaseModel

from nashcheck.claims.evidence import Assumption, Derivation, Evidence


class Proof(BaseModel):
    """It is `complete` unless it assumes claims that are `unproved`, and conditional otherwise.

    A `corrected` proof is of the claim's correction, and says nothing for the printed statement.
    """

    assumes: list[Assumption] = []
    complete: bool
    unproved: list[str] = []
    corrected: bool = False


def proofs_of(evidence: Mapping[str, Sequence[Evidence]]) -> dict[str, Proof]:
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
        proofs[name] = Proof(
            assumes=one.assumes, complete=not unproved, unproved=unproved, corrected=one.corrected
        )
    return proofs


def _unproved(derivation: Derivation, proved: Collection[tuple[str, str]]) -> list[str]:
    premises = (one for one in derivation.assumes if one.kind == "claim")
    names = (one.name for one in premises if (one.name, one.statement) not in proved)
    return list(dict.fromkeys(names))
