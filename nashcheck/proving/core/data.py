"""A dataset and its fields, and which of its samples a term reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import Sum, spelled_out, substitute
from nashcheck.proving.core.terms import REAL, Meaning, Sort, Symbol, Term, as_term, variable


@dataclass(frozen=True, eq=False)
class Read:
    """A term may use this `field`, or any if it is None, of this `sample` at this `step`.

    It does so only where all the `conditions` hold, and `through` these symbols, outermost first.
    """

    field: object
    step: Term
    sample: Term
    conditions: tuple[Term, ...] = ()
    through: tuple[Term, ...] = ()


class Dataset:
    """Random data, with one sample for each i, or for each i at each step h.

    `D` is the random variable. `since(h)` is its part from step h on, and `before(i)` its part that
    precedes sample i. In a world, a dataset is a world too, and a symbol whose first argument is a
    dataset has code that takes that world.

    Args:
        sample: The variable i, of a finite sort.
        step: The variable h, of a finite sort, if the data have steps.
        redraw: Takes a world and a numpy generator, and gives the world with fresh data.
        since, before: The code behind those two symbols.
    """

    def __init__(
        self,
        sample: Term,
        step: Term | None = None,
        *,
        redraw: Callable[[Any, Any], Any] | None = None,
        since: Meaning | None = None,
        before: Meaning | None = None,
    ) -> None:
        self.place = [sample] if step is None else [step, sample]
        Sum(self.place, 0)  # refuses anything but distinct variables of finite sorts
        self.sample, self.step = sample, as_term(1) if step is None else step
        self.redraw = redraw
        self.sort = Sort("dataset", lambda world: [world], is_data=True)
        self.D = variable("D", self.sort)
        self.since = Symbol("since", (self.sort, self.step.sort), self.sort, since)
        self.before = Symbol("before", (self.sort, sample.sort), self.sort, before)
        self.fields: frozenset[object] = frozenset()
        _DATASETS[self.sort] = self

    def field(
        self, name: str, *indices: Term, sort: Sort = REAL, meaning: Meaning | None = None
    ) -> Term:
        """Declare something that each sample holds, or holds for each value of some indices."""
        arguments = [self.D, *self.place, *indices]
        symbol = Symbol(name, tuple(one.sort for one in arguments), sort, meaning)
        self.fields |= {symbol}
        return symbol(*arguments)


_DATASETS: dict[Sort, Dataset] = {}
dataset_of = _DATASETS.get


@cache
def reads(data: Dataset, term: Term, depth: int = 0) -> list[Read]:
    """All that the term may read of the dataset D, through any abbreviations and definitions."""
    found = _reads(data, term, depth) if data.D in term.free else []
    distinct = {(one.field, one.step, one.sample, one.conditions): one for one in found}
    return list(distinct.values())


def _reads(data: Dataset, term: Term, depth: int) -> Iterator[Read]:
    def arbitrary(one: Term) -> Term:
        """A variable that differs from all others, since no declared name has a space."""
        return variable(f"{one} {depth}", one.sort)

    def scan(*parts: Term) -> list[Read]:
        return [one for part in parts for one in reads(data, part, depth + 1)]

    anything = Read(None, arbitrary(data.step), arbitrary(data.sample))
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
        inputs = list(term.parts) if spelled_out(term) is term else [spelled_out(term)]
        if found := definition_of(term.head):
            values = {one: arbitrary(one) for part in found.inputs for one in part.free}
            values |= dict(zip(found.parameters, term.parts, strict=True))
            inputs = [substitute(part, values) for part in found.inputs]
        yield from (replace(one, through=(term, *one.through)) for one in scan(*inputs))
