"""All that each proof rests on, through every claim beneath it."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from nashcheck.claims.evidence import Assumption, Definition, Derivation


class Premise(BaseModel):
    """A claim beneath a proof, with the form and the part in which its own proof shows it."""

    name: str
    corrected: bool = False
    part: str | None = None


class ProofStatus(BaseModel):
    """What a proof shows, and all that it rests on.

    Attributes:
        id: That of its `Derivation`. Algebra and enumeration have none.
        assumes: The claims and axioms that the proof itself uses, without their instances.
        complete: Whether it has no axiom, and covers the whole claim.
        axioms: All that it or any proof beneath it assumes. With any, it is conditional.
        unproved: The ids of the claims among those axioms.
        corrected: Whether it is of the claim's correction, and not of the printed statement.
        part: The part of the claim that it covers, if it is not the whole.
        premises: The claims beneath it that have a proof.
        library: The library's facts and tail bounds that it or any of those uses.
        definitions: The definitions that it or any of those uses.
    """

    id: str | None = None
    assumes: list[Assumption] = []
    complete: bool
    axioms: list[Assumption] = []
    unproved: list[str] = []
    corrected: bool = False
    part: str | None = None
    premises: list[Premise] = []
    library: list[str] = []
    definitions: list[Definition] = []


class Foundations:
    """The proofs that passed in one run, and which of them vouches for each cited claim."""

    def __init__(self, passed: Iterable[Derivation]) -> None:
        waiting = {one.id: one for one in passed}
        self._ranked: dict[str, Derivation] = {}
        # From nothing upwards, so that the proofs with no axiom come first, and in no circle.
        while free := [one for one in waiting.values() if all(map(self._best, one.assumes))]:
            self._ranked |= {one.id: waiting.pop(one.id) for one in free}
        self._ranked |= waiting
        self._circular = {
            name
            for name, one in self._ranked.items()
            if any(other is one for other in self._beneath(one))
        }

    def status(self, derivation: Derivation) -> ProofStatus:
        """What a proof shows, given the others."""
        beneath = self._beneath(derivation, skipped={derivation.id, *self._circular})
        whole = [derivation, *beneath]
        axioms = _merged([one for proof in whole for one in proof.assumes if self._is_axiom(one)])
        premises = {(one.claim, one.corrected, one.part): None for one in beneath}
        return ProofStatus(
            id=derivation.id,
            assumes=[one.model_copy(update={"instances": []}) for one in derivation.assumes],
            complete=not axioms and derivation.part is None,
            axioms=axioms,
            unproved=list(dict.fromkeys(one.name for one in axioms if one.kind == "claim")),
            corrected=derivation.corrected,
            part=derivation.part,
            premises=[Premise(name=name, corrected=it, part=part) for name, it, part in premises],
            library=sorted({name for proof in whole for name in proof.library}),
            definitions=_most_run([one for proof in whole for one in proof.definitions]),
        )

    def _best(self, cited: Assumption) -> Derivation | None:
        """The first proof of a cited statement. An axiom has none."""
        return next((one for name, one in self._ranked.items() if name in cited.proofs), None)

    def _is_axiom(self, cited: Assumption) -> bool:
        proof = self._best(cited)
        return proof is None or proof.id in self._circular

    def _beneath(self, top: Derivation, skipped: Iterable[str] = ()) -> list[Derivation]:
        """The proofs of all that this one cites, however indirectly, the nearest first."""
        found, seen = [top], set(skipped)
        for one in found:
            for proof in filter(None, map(self._best, one.assumes)):
                found += [] if proof.id in seen else [proof]
                seen.add(proof.id)
        return found[1:]


def _merged(axioms: Sequence[Assumption]) -> list[Assumption]:
    """Each axiom once, with all its instances, and the fewest cases that any use of it had."""
    uses: dict[tuple[str, str, str], list[Assumption]] = {}
    for one in axioms:
        uses.setdefault((one.kind, one.name, one.statement), []).append(one)
    return [
        Assumption(
            kind=same[0].kind,
            name=name,
            statement=statement,
            instances=list({form.text: form for one in same for form in one.instances}.values()),
            cases=min((one.cases for one in same), key=lambda cases: cases or 0),
            through=list(dict.fromkeys(claim for one in same for claim in one.through)),
        )
        for (_, name, statement), same in uses.items()
    ]


def _most_run(definitions: Sequence[Definition]) -> list[Definition]:
    """Each definition once, as the proof that ran it most often has it."""
    by_cases = sorted(definitions, key=lambda one: one.cases or 0)
    most = {(one.name, one.entry): one for one in by_cases}
    return [most[key] for key in sorted(most)]
