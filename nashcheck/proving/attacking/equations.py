"""Reads a definition as a recipe for its symbol's value, and finds what a term needs to be run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import All, Product, implies, spelled_out, where
from nashcheck.proving.core.library import exp, log, whole
from nashcheck.proving.core.terms import (
    COUNT,
    Abbreviation,
    Code,
    Name,
    Sort,
    Symbol,
    Term,
    variable,
)
from nashcheck.proving.writing.defining import Tables, Tuples, tables_of
from nashcheck.proving.writing.sampling import dataset_of

LIBRARY = frozenset({exp, log, whole})
"""The symbols that mean the same in every world."""


@dataclass(frozen=True, eq=False)
class Equation:
    """A symbol's `value` at its parameters. A recursion has its own where `step` is `first`."""

    value: Term
    step: Term | None = None
    first: Term | None = None
    start: Term | None = None
    is_forward: bool = False


@dataclass(frozen=True, eq=False)
class Choice:
    """A symbol is some value of the variable `one` that meets the condition."""

    one: Term
    condition: Term


@dataclass(frozen=True, eq=False)
class Entries:
    """A symbol is the table with this `value` at the indices `over`, if the condition holds."""

    over: tuple[Term, ...]
    value: Term
    condition: Term


@cache
def recipe(symbol: Symbol) -> Equation | Choice | Entries | None:
    """How the symbol's definition gives its value, or None if it has no such definition."""
    found = definition_of(symbol)
    if found is None or found.theorem.source is None:
        return None
    formula, new = found.theorem.source.formula, symbol(*found.parameters)
    first, second = formula.parts
    if formula.head == "=":
        return Equation(second)
    if formula.head == "and":
        return _recursion(new, first, second) if first.head == second.head == "=" else None
    others = [one for one in formula.free if one not in set(found.parameters)]
    if first is found.inputs[0]:
        return Choice(others[0] if others else variable("any", symbol.sort), first)
    over, value = second.parts[0].parts[1:], second.parts[1]
    if symbol.sort.size is None:
        return Entries(over, value, first)
    one = variable("any tuple", symbol.sort)
    assert isinstance(second.parts[0].head, Symbol)
    return Choice(one, All(over, second.parts[0].head(one, *over) == value))


def _recursion(new: Term, step: Term, base: Term) -> Equation:
    on, first = next(
        (one, other)
        for one, other in zip(new.parts, base.parts[0].parts, strict=True)
        if one is not other
    )
    return Equation(step.parts[1], on, first, base.parts[1], is_forward=step.parts[0] is not new)


def places_of(tuples: Tuples) -> tuple[Term, Term]:
    """The variable for a place in a tuple, and the number of values that the place can take."""
    index, value, count = tuples.slot
    most = value.sort.size
    assert most is not None
    return index, where(count <= most, count, most)


@cache
def indices_of(tables: Tables) -> list[Term]:
    """One variable for each index of a table."""
    sorts = tables.entry.domain[1:]
    return [variable(f"index {number}", sort) for number, sort in enumerate(sorts, 1)]


@cache
def same_entries(sort: Sort) -> tuple[Term, Term, Term]:
    """Two variables for tables of this sort, and the formula that they have the same entries."""
    tables = tables_of(sort)
    assert tables is not None
    one, other, over = variable("one", sort), variable("another", sort), indices_of(tables)
    return one, other, All(over, tables.entry(one, *over) == tables.entry(other, *over))


def laws_of(tables: Tables) -> Term:
    """What the code behind a sort of tables must meet. Tuples must be all there, once each."""
    one, other, same = same_entries(tables.sort)
    over = indices_of(tables)
    meets = tables.condition(over, tables.entry(one, *over))
    if not isinstance(tables, Tuples):
        return meets
    assert tables.sort.size is not None
    is_complete = tables.sort.size == Product(*places_of(tables))
    return meets & is_complete & All(other, implies(same, one == other))


def ingredients(terms: Iterable[Term], *, past_code: bool = False) -> list[Term]:
    """The terms' parts, with the sizes of their sorts and the definitions of their symbols.

    The definition of a symbol that has code is followed only if `past_code`.
    """
    found: dict[Term, None] = {}
    waiting = list(terms)[::-1]
    while waiting:
        if (term := waiting.pop()) not in found:
            found[term] = None
            waiting += _next_to(term, past_code)[::-1]
    return list(found)


@cache
def _next_to(term: Term, past_code: bool) -> list[Term]:
    head, near = term.head, [*term.parts, *term.bound]
    if term.sort.size is not None:
        near.append(term.sort.size)
    if isinstance(head, Abbreviation):
        near.append(spelled_out(term))
    if isinstance(head, Symbol) and (past_code or head.meaning is None):
        if found := definition_of(head):
            near.append(found.theorem.formula)
        if isinstance(tuples := tables_of(term), Tuples):
            near += places_of(tuples)
    return near


@cache
def is_random(term: Term) -> bool:
    """Whether running the term needs a probability."""
    return any(one.head == "Pr" for one in ingredients([term]))


def redraw_of(sort: Sort) -> Code:
    """The code that draws a fresh dataset of this sort, if there is any."""
    data = dataset_of(sort)
    return data.redraw if data else None


def lack(term: Term) -> str | None:
    """What the author left out that this term, without its parts, needs in order to be run."""
    head = term.head
    if head == "Pr" and redraw_of(term.bound[0].sort) is None:
        return f"{term.bound[0]} is not the variable of a `Dataset` that has `redraw`"
    if isinstance(head, Name) and term.sort.size is None and term.sort.samples is None:
        return f"the sort “{term.sort.name}” has no samples"
    if isinstance(head, Symbol) and head.meaning is None:
        tables = tables_of(head.domain[0]) if head.domain else None
        is_entry = tables is not None and tables.entry is head
        if not (is_entry or definition_of(head) or is_size(term)):
            return f"{head.name} has no code"
    return None


def is_size(term: Term) -> bool:
    """Whether the term may be the size of a finite sort: a constant that is a count."""
    return isinstance(term.head, Symbol) and term.sort is COUNT and not term.parts


def is_out_of_reach(term: Term) -> bool:
    """Whether no code or worlds could settle this term, such as a supremum over all mixes."""
    if isinstance(term.head, Symbol) and term.head.meaning is None and definition_of(term.head):
        found = recipe(term.head)
        return found is None or (isinstance(found, Choice) and found.one.sort.size is None)
    return any(one.sort.size is None for one in term.bound)
