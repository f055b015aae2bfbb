"""A dataset and its fields, and which of its samples a term reads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import listed, marked, spelled_out, substitute
from nashcheck.proving.core.terms import REAL, Code, Sort, Symbol, Term, as_term, variable


@dataclass(frozen=True, eq=False)
class Read:
    """A term may use this `field`, or any if it is None, of this `sample` at this `step`."""

    field: object
    step: Term
    sample: Term
    conditions: tuple[Term, ...] = ()  # it does so only where they all hold
    through: tuple[Term, ...] = ()  # the symbols on the way, outermost first


@dataclass(frozen=True, eq=False, init=False)
class Dataset:
    """Random data `D`, with one sample for each i, or for each i at each step h.

    `since(h)` is its part from step h on, and `before(i)` its part that precedes sample i.
    """

    D: Term
    sort: Sort
    step: Term  # the number 1, if the data have no steps
    sample: Term
    place: tuple[Term, ...]
    since: Symbol
    before: Symbol
    fields: frozenset[object]

    def __init__(self, sample: Term, step: Term | None, since: Code, before: Code) -> None:
        place = listed([sample] if step is None else [step, sample], finite=True)
        step = as_term(1) if step is None else step
        sort = Sort("dataset", lambda world: [world], is_data=True)
        vars(self).update(D=variable("D", sort), sort=sort, fields=frozenset())
        vars(self).update(step=step, sample=sample, place=tuple(place))
        vars(self).update(since=Symbol("since", (sort, step.sort), sort, since))
        vars(self).update(before=Symbol("before", (sort, sample.sort), sort, before))

    def field(self, name: str, *indices: Term, sort: Sort = REAL, meaning: Code = None) -> Term:
        """Declare something that each sample holds, or holds for each value of some indices."""
        arguments = listed([self.D, *self.place, *indices])
        symbol = Symbol(name, tuple(one.sort for one in arguments), sort, meaning)
        vars(self).update(fields=self.fields | {symbol})
        return symbol(*arguments)


@cache
def reads(data: Dataset, term: Term, depth: int = 1) -> tuple[Read, ...]:
    """All that the term may read of the dataset D, through any abbreviations and definitions."""
    found = _reads(data, term, depth) if data.D in term.free else []
    distinct = {(one.field, one.step, one.sample, one.conditions): one for one in found}
    return tuple(distinct.values())


def _reads(data: Dataset, term: Term, depth: int) -> Iterator[Read]:
    arbitrary = partial(marked, mark=depth)  # a variable that stands for any value

    def scan(*parts: Term) -> list[Read]:
        return [one for part in parts for one in reads(data, part, depth + 1)]

    any_step = arbitrary(data.step) if data.step.free else data.step
    anything = Read(None, any_step, arbitrary(data.sample))
    is_direct = bool(term.parts) and term.parts[0] is data.D
    if term is data.D:
        yield anything
    elif is_direct and term.head in data.fields:
        step = term.parts[1] if len(data.place) == 2 else data.step
        yield from [Read(term.head, step, term.parts[len(data.place)]), *scan(*term.parts[1:])]
    elif is_direct and term.head in (data.since, data.before):
        limit = term.parts[1]
        inside = anything.step >= limit if term.head is data.since else anything.sample < limit
        yield from [replace(anything, conditions=(inside,)), *scan(limit)]
    elif term.head == "if":
        condition, then, otherwise = term.parts
        yield from scan(condition)
        for known, branch in (condition, then), (~condition, otherwise):
            usable = () if data.D in known.free else (known,)
            yield from (replace(one, conditions=one.conditions + usable) for one in scan(branch))
    elif term.bound:
        yield from scan(substitute(term.parts[0], {one: arbitrary(one) for one in term.bound}))
    elif isinstance(term.head, str):
        yield from scan(*term.parts)
    else:
        inputs = list(term.parts) if isinstance(term.head, Symbol) else [spelled_out(term)]
        if found := definition_of(term.head):
            values = {one: arbitrary(one) for part in found.inputs for one in part.free}
            values |= dict(zip(found.parameters, term.parts, strict=True))
            inputs = [substitute(part, values) for part in found.inputs]
        yield from (replace(one, through=(term, *one.through)) for one in scan(*inputs))
