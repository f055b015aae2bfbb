"""What the report is told of one proof: its statement, its main steps, and what it uses."""

import inspect
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

from nashcheck.claims.evidence import (
    Assumed,
    Assumption,
    Definition,
    Derivation,
    Formula,
    MainStep,
    Outline,
)
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import implies
from nashcheck.proving.core.rules import Source, Theorem, history, without
from nashcheck.proving.core.terms import Symbol, Term
from nashcheck.proving.showing.key import conjuncts, entries, entry, is_trivial, names_in, shown
from nashcheck.proving.showing.printing import lines

LONGEST_STEP = 400
"""A step, or an instance of a claim with a proof, of more characters than this is cut short."""

MOST_UNLABELLED = 6


class _Label(NamedTuple):
    line: int
    text: str


_LABELS: WeakKeyDictionary[Theorem, _Label] = WeakKeyDictionary()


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
    frame = inspect.currentframe()
    _LABELS[labelled] = _Label(frame.f_back.f_lineno if frame and frame.f_back else 0, text)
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
            instances=list(map(_brief if proofs.get(one) else shown, instances[one])),
            cases=cases.get(one),
            through=[statement.name],
            proofs=proofs.get(one, []),
        )
        for one in sources_of(theorem, "claim", "textbook", "definition")
    ]
    defined = [*sources_of(theorem, "defined"), *(one for one in cases if one.kind == "defined")]
    symbols = {one: _defined_by(one) for one in defined}
    return Derivation(
        claim=statement.name,
        statement=_text(statement.formula, statement.given),
        corrected=statement.corrected,
        part=statement.part,
        assumes=assumes,
        library=sorted({one.name for one in sources_of(theorem, "library")}),
        definitions=[
            Definition(
                name=one.name, entry=entry(symbol).id if symbol else "", cases=cases.get(one)
            )
            for one, symbol in symbols.items()
        ],
        outline=_outline(statement, theorem, list(filter(None, symbols.values()))),
    )


def _outline(statement: Source, theorem: Theorem, defined: Sequence[Symbol]) -> Outline:
    labelled = _labelled(theorem)
    steps = labelled or _last_reasons(theorem)
    same = [one.name for one in sources_of(theorem, "claim") if one.formula is statement.formula]
    given = {one: without(one.hypotheses, statement.given) for one in steps}
    stated = [*statement.given, *conjuncts(statement.formula)]
    names = names_in(stated)
    names += names_in(term for one in steps for term in (*given[one], one.formula))
    main_steps = [
        MainStep(
            text=text,
            formulas=[_brief(part) for part in conjuncts(one.formula) if not is_trivial(part)],
            given=list(map(_brief, given[one])),
        )
        for one, text in steps.items()
    ]
    return Outline(
        variables=[shown(one) for one in dict.fromkeys(it for term in stated for it in term.free)],
        hypotheses=[shown(part) for one in statement.given for part in conjuncts(one)],
        conclusions=[shown(one) for one in conjuncts(statement.formula)],
        main_steps=list({one.model_dump_json(): one for one in main_steps}.values()),
        restates=same[0] if same and not labelled else None,
        key=list(dict.fromkeys(entry(one).id for one in names)),
        entries=entries(dict.fromkeys([*names, *defined])),
    )


def _brief(formula: Term) -> Formula:
    return shown(formula, LONGEST_STEP, kept=LONGEST_STEP // 8)


def _labelled(theorem: Theorem) -> dict[Theorem, str]:
    """The main steps, in the order of their lines, but each after those that it uses."""
    found: dict[Theorem, str] = {}

    def add(last: Theorem) -> None:
        for one in sorted(
            filter(_LABELS.__contains__, history(last)[:-1]), key=_LABELS.__getitem__
        ):
            if one not in found:
                add(one)
                found[one] = _LABELS[one].text

    add(theorem)
    return found


def _last_reasons(theorem: Theorem) -> dict[Theorem, str]:
    """The steps and cited claims that the last step uses, for a proof that labels none."""
    reasons: dict[Theorem, str] = {}
    for one in theorem.premises:
        source = origin(one)
        if one.formula is theorem.formula and not source and one.premises:
            reasons |= _last_reasons(one if one.is_step else one.premises[-1])
        elif source and source.kind == "claim":
            reasons[one] = f"By {source.name}."
        elif not source and any(earlier.is_step for earlier in history(one)):
            reasons[one] = ""
    telling = [pair for pair in reasons.items() if not is_trivial(pair[0].formula)]
    return dict(telling[:MOST_UNLABELLED])


def _defined_by(source: Source) -> Symbol | None:
    """The symbol whose definition this is. A fact about a sort of tables has none."""
    found = ((one, definition_of(one)) for one in source.formula.symbols)
    return next((one for one, it in found if it and it.theorem.source is source), None)


def _instances(theorem: Theorem) -> dict[Source | None, list[Term]]:
    """For each source, the forms in which it enters a step, each under its own conditions."""
    forms: dict[Source | None, dict[Term, None]] = {}
    for one in history(theorem):
        for premise in one.premises if one.source or not origin(one) else ():
            form, conditions = premise.formula, premise.hypotheses
            form = implies(reduce(and_, conditions), form) if conditions else form
            forms.setdefault(origin(premise), {})[form] = None
    return {source: list(found) for source, found in forms.items()}


def _text(formula: Term, given: Sequence[Term]) -> str:
    return "\n".join([*(f"given {one}" for one in given), *lines(reduce(and_, conjuncts(formula)))])
