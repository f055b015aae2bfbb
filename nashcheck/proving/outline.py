"""What the report is told of one proof: its statement, its main steps, and what it uses."""

from collections.abc import Mapping, Sequence
from typing import cast
from weakref import WeakKeyDictionary

from nashcheck.claims.evidence import Assumed, Assumption, Definition, Derivation, Formula
from nashcheck.proving.core.rules import Source, Theorem, history
from nashcheck.proving.core.terms import Term
from nashcheck.proving.printing import lines

_LABELS: WeakKeyDictionary[Theorem, str] = WeakKeyDictionary()


def step(text: str, theorem: Theorem) -> Theorem:
    """Label a theorem as a main step. The report shows those that a proof uses, in order.

    Args:
        text: A sentence on what the step shows. Formulas may stand between dollar signs.
        theorem: The step.

    Returns:
        The same theorem with its label. Use it in place of the other.
    """
    if not (isinstance(text, str) and isinstance(theorem, Theorem)):
        raise TypeError('a main step is step("a sentence", theorem), of one theorem')
    labelled = theorem.at({})  # a copy, since other proofs may use the theorem itself
    _LABELS[labelled] = text
    return labelled


def sources_of(theorem: Theorem, *kinds: str) -> list[Source]:
    """The sources of these kinds that a theorem was derived from."""
    found = dict.fromkeys(one.source for one in history(theorem))
    return [one for one in found if one and one.kind in kinds]


def origin(theorem: Theorem) -> Source | None:
    """The source that the theorem is, or comes from without the solver. Otherwise None."""
    while len(theorem.premises) == 1 and not (theorem.is_step or theorem.source):
        [theorem] = theorem.premises
    return theorem.source


def derivation_of(
    statement: Source,
    theorem: Theorem,
    cases: Mapping[Source, int],
    proofs: Mapping[Source, list[str]],
) -> Derivation:
    """The record of a proof, given how often its sources held, and the cited claims' proofs."""
    instances = _instances(theorem)
    assumes = [
        Assumption(
            kind=cast(Assumed, one.kind),
            name=one.name,
            statement=_text(one.formula, one.given),
            instances=[Formula(text=_text(it.formula, it.hypotheses)) for it in instances[one]],
            cases=cases.get(one),
            through=[statement.name],
            proofs=proofs.get(one, []),
        )
        for one in sources_of(theorem, "claim", "textbook", "definition")
    ]
    return Derivation(
        claim=statement.name,
        statement=_text(statement.formula, statement.given),
        corrected=statement.corrected,
        part=statement.part,
        assumes=assumes,
        library=sorted({one.name for one in sources_of(theorem, "library")}),
        definitions=[
            Definition(name=one.name, cases=cases.get(one))
            for one in sources_of(theorem, "defined")
        ],
    )


def _instances(theorem: Theorem) -> dict[Source | None, list[Theorem]]:
    """For each source, the distinct forms in which it enters a step, or a rule with others."""
    forms: dict[Source | None, dict[Term, Theorem]] = {}
    for one in history(theorem):
        if one.source or not origin(one):
            for premise in one.premises:
                forms.setdefault(origin(premise), {}).setdefault(premise.formula, premise)
    return {source: list(found.values()) for source, found in forms.items()}


def _text(formula: Term, given: Sequence[Term]) -> str:
    return "\n".join([*(f"given {one}" for one in given), *lines(formula)])
