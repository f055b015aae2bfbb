"""Worlds in which each symbol that has no code is a constant.

One such world that meets a statement's hypotheses shows that they do not contradict each other. So
a proof about the mathematics alone needs no code.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from nashcheck.proving.attacking.cases import Clause, places
from nashcheck.proving.attacking.compliance import declarations
from nashcheck.proving.attacking.equations import ingredients, lack
from nashcheck.proving.attacking.trials import PLACES, Case
from nashcheck.proving.attacking.worlds import Interpretation, landmarks
from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.terms import BOOL, REAL, Symbol, Term
from nashcheck.proving.writing.language import All
from nashcheck.proving.writing.sampling import sampling_of

CHANGES = 400
"""How often the search changes a constant, in each world that it starts from."""


def constant_cases(clause: Clause, worlds: Iterable[Interpretation], seed: int) -> Iterator[Case]:
    """Cases that may meet the clause's conditions, found by mending one unmet part at a time."""
    chance = Random(seed)
    parts = [one for condition in clause.certain for one in _parts(condition)]
    owners = {part: _without_code(part, clause) for part in (*parts, *clause.conditions)}
    symbols = list({one: None for found in owners.values() for one in found})
    marks = landmarks(*clause.terms)
    for world in worlds if symbols else ():
        constants = {one: _constant(one, marks, chance) for one in symbols}
        for _ in range(CHANGES):
            simple = replace(world, sizes=dict(constants))
            unmet = [one for one in parts if not (one.free or simple.holds(one, {}))]
            if not unmet:
                yield from ((simple, at) for at in places(clause, simple, PLACES, chance))
            if not (changeable := owners[chance.choice(unmet)] if unmet else symbols):
                break
            changed = chance.choice(changeable)
            constants[changed] = _constant(changed, marks, chance)


def _parts(formula: Term) -> list[Term]:
    """The formula cut at each `and`. Constant data follow a `Sampling` if they equal its means."""
    whole = spelled_out(formula)
    if whole.head == "and":
        return [one for part in whole.parts for one in _parts(part)]
    if whole.head == "∀":
        [over] = whole.bound
        return [All(over, one) if over in one.free else one for one in _parts(whole.parts[0])]
    if sampling := sampling_of(whole.head):
        exact = [one.term == one.mean for one in declarations(sampling)]
        return [All(list(one.free), one) for one in exact]
    return [formula]


def _without_code(formula: Term, clause: Clause) -> list[Symbol]:
    """The symbols and sizes that the formula needs, and that have no code or definition."""
    heads = (one.head for one in ingredients([formula]) if lack(one) or one.head in clause.sizes)
    return [one for one in heads if isinstance(one, Symbol) and one.meaning is None]


def _constant(symbol: Symbol, marks: list[float], chance: Random) -> Any:
    if symbol.sort is BOOL:
        return chance.random() < 0.5
    if symbol.sort is REAL:
        between = sum(chance.choices(marks, k=2)) / 2
        return chance.choice([0, 0.5, 1, 1, chance.choice(marks), between, abs(between) + 1])
    if symbol.sort.size is None and symbol.sort.is_whole:
        return chance.choice([1, 1, 2, max(int(chance.choice(marks)), 1)])
    return 1 if symbol.sort.is_whole else None
