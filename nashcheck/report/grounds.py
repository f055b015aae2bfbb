"""The one list of all that a proof rests on, in the same words in every format."""

from dataclasses import dataclass, field

from nashcheck.claims.evidence import Assumption, Definition, Formula
from nashcheck.claims.foundations import Premise, ProofStatus
from nashcheck.report.wording import counted, listed

AXIOMS = "Axioms"

MOST_INSTANCES = 4

ABOUT_THE_KEY = (
    "In a formal statement x/0 is 0, and so is the root of a negative number. A sum runs over all "
    "values of its variable. An argument that is the dataset D is left out."
)


@dataclass(frozen=True)
class Ground:
    """One thing that a proof rests on, with a `note` in words and any `instances`.

    It may link to a `claim`, or to an `entry` of the key.
    """

    name: str
    note: str = ""
    instances: list[Formula] = field(default_factory=list)
    claim: str = ""
    entry: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.note})" if self.note else self.name


def grounds(proof: ProofStatus) -> dict[str, list[Ground]]:
    """All that a proof rests on, through every claim beneath it, under a heading for each kind."""
    with_code = [one for one in proof.definitions if one.cases]
    found = {
        AXIOMS: list(map(_axiom, proof.axioms)),
        "Claims": list(map(_premise, proof.premises)),
        "The library": [Ground(name) for name in proof.library],
        "Definitions tied to the code": list(map(_definition, with_code)),
        "Definitions not tied to the code": [
            _definition(one) for one in proof.definitions if not one.cases
        ],
    }
    return {title: some for title, some in found.items() if some}


def _axiom(axiom: Assumption) -> Ground:
    instances = axiom.instances or [Formula(text=axiom.statement)]
    left_out = len(instances[MOST_INSTANCES:])
    notes = [
        "a claim with no proof that counts in this run" if axiom.kind == "claim" else "",
        f"used by {listed(axiom.through)}" if axiom.through else "",
        f"held on the code in {counted(axiom.cases, 'case')}" if axiom.cases else "not run",
        f"report.json has {counted(left_out, 'more instance')}" if left_out else "",
    ]
    claim = axiom.name if axiom.kind == "claim" else ""
    return Ground(axiom.name, "; ".join(filter(None, notes)), instances[:MOST_INSTANCES], claim)


def _premise(premise: Premise) -> Ground:
    notes = ["corrected" * premise.corrected, premise.part and f"only {premise.part}"]
    return Ground(premise.name, "; ".join(filter(None, notes)), claim=premise.name)


def _definition(definition: Definition) -> Ground:
    note = counted(definition.cases, "case") if definition.cases else ""
    return Ground(definition.name, note, entry=definition.entry)
