"""Definitions. Each makes a new symbol or sort that surely exists, so none can be false."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nashcheck.proving.core import formulas
from nashcheck.proving.core.formulas import All, Sum, implies, listed, rewrite, substitute, unused
from nashcheck.proving.core.rules import RuleError, Source, Theorem, _grant
from nashcheck.proving.core.terms import (
    REAL,
    Meaning,
    Operand,
    Sort,
    Symbol,
    Term,
    as_term,
    fits,
    make,
    variable,
)


@dataclass(frozen=True, eq=False)
class Definition:
    """What defines a symbol at its `parameters`, and the terms whose values decide its own.

    A variable of those `inputs` that is no parameter stands for any value.
    """

    parameters: tuple[Term, ...]
    theorem: Theorem
    inputs: tuple[Term, ...]


_DEFINITIONS: dict[object, Definition] = {}
definition_of = _DEFINITIONS.get

_TABLES: dict[object, "Tables"] = {}
tables_of = _TABLES.get  # by their sort, or by the term for its size


def unfold(term: Term) -> Theorem:
    """The definition of a symbol, at the arguments that it has in this term.

    Args:
        term: A defined symbol with its arguments, such as `V(pi, j, h, s)`.
    """
    if not (found := definition_of(term.head)):
        raise RuleError(f"{term} has no definition")
    taken = {*term.free, *found.theorem.formula.free, *found.parameters}
    others = [one for one in found.theorem.formula.free if one not in set(found.parameters)]
    values = {one: unused(one, taken) for one in others if one in term.free}
    return found.theorem.at(values | dict(zip(found.parameters, term.parts, strict=True)))


def define(
    name: str, parameters: Sequence[Term], formula: Term, meaning: Meaning | None = None
) -> Symbol:
    """A new symbol that equals a formula.

    Args:
        name: How it is printed.
        parameters: Its arguments, which must include every free variable of the formula.
        formula: Its value.
        meaning: Code that is meant to compute it. A proof that uses the symbol compares the two.
    """
    new = _fresh(name, parameters, REAL if formula.sort.is_number else formula.sort, meaning)
    return _record(new, new == formula, [formula])


def recursion(
    name: str,
    parameters: Sequence[Term],
    on: Term,
    step: Callable[[Symbol], Term],
    meaning: Meaning | None = None,
    *,
    start: Operand = 0,
    forward: bool = False,
) -> Symbol:
    """A new symbol whose value at h comes from its values at h + 1.

    Args:
        name, parameters, meaning: As for `define`.
        on: The parameter h, of a finite sort.
        step: Takes the new symbol, and gives its value at h.
        start: Its value one past the last h.
        forward: Whether instead `start` is its value at 1, and `step` gives its value at h + 1.
    """
    base = as_term(start)
    new = _fresh(name, parameters, REAL if base.sort.is_number else base.sort, meaning)
    if on.sort.size is None or on not in new.free or on in base.free:
        raise RuleError(f"{on} must be a parameter of a finite sort, and not occur in {base}")
    known, wanted, first = (on, on + 1, 1) if forward else (on + 1, on, on.sort.size + 1)
    assert isinstance(new.head, Symbol)
    formula = step(new.head)
    changing = {on}

    def hidden(part: Term) -> Term:
        """A recursive call as an unknown function of the arguments that it changes."""
        if part.head is not new.head:
            return part
        arguments = dict(zip(parameters, part.parts, strict=True))
        if arguments[on] is not known:
            raise RuleError(f"{name} at {wanted} may use {name} only at {known}, and not {part}")
        changed = {one: value for one, value in arguments.items() if value is not one}
        changing.update(changed)
        return make(Symbol(name, sort=new.sort), changed.values())

    body = rewrite(formula, hidden, avoid=parameters)
    anywhere = {one: variable(f"any {one}", one.sort) for one in changing}
    is_reached = anywhere[on] < on if forward else anywhere[on] >= on
    body, end = substitute(body, anywhere), substitute(base, anywhere)
    inputs = [formulas.where(is_reached, body, end), end, *sorted(changing, key=str)]
    equations = (substitute(new, {on: wanted}) == formula) & (substitute(new, {on: first}) == base)
    return _record(new, equations, inputs)


def choose(
    name: str,
    parameters: Sequence[Term],
    one: Term,
    condition: Term,
    meaning: Meaning | None = None,
) -> Symbol:
    """A new symbol that meets a condition wherever anything does.

    Args:
        name, parameters, meaning: As for `define`.
        one: The variable that stands for the symbol in the condition.
        condition: A formula. `unfold` says that if `one` meets it, then so does the symbol.
    """
    new = _fresh(name, parameters, one.sort, meaning)
    return _record(new, implies(condition, substitute(condition, {one: new})), [condition], one)


def saddle_point(
    names: tuple[str, str], parameters: Sequence[Term], row: Term, column: Term, payoff: Term
) -> tuple[Symbol, Symbol]:
    """Two new symbols that are optimal mixes of a matrix game, as the minimax theorem allows.

    Args:
        names: How the maximiser's and the minimiser's probabilities are printed.
        parameters: As for `define`. The row, or the column, is one more argument.
        row, column: The two players' actions, as variables of finite sorts.
        payoff: What the first player wins.
    """
    mu = _fresh(names[0], [*parameters, row], REAL, None)
    nu = _fresh(names[1], [*parameters, column], REAL, None)
    laws = (mu >= 0) & (Sum(row, mu) == 1) & (nu >= 0) & (Sum(column, nu) == 1)
    optimal = laws & (Sum(column, nu * payoff) <= Sum(row, mu * payoff))
    inputs = [Sum([row, column], payoff)]
    return _record(mu, optimal, inputs, column), _record(nu, optimal, inputs, row)


class Tables:
    """A new `sort`, of all functions from some sorts to another, and their symbol `entry`.

    If no function meets `such_that`, the sort has one element, of which nothing is known.

    Args:
        name: What a table is called, such as "strategy".
        entry: How an entry is printed. Its arguments are the table and the indices.
        domain: The sort of each index.
        values: The sort of the entries.
        such_that: Takes a function of the indices, and gives a formula that all tables must meet.
        samples: As for `Sort`.
        meaning: The code behind `entry`.
    """

    def __init__(
        self,
        name: str,
        entry: str,
        domain: Sequence[Sort],
        values: Sort = REAL,
        *,
        such_that: Callable[[Symbol], Term] | None = None,
        samples: Callable[[Any], Sequence[Any]] | None = None,
        meaning: Meaning | None = None,
    ) -> None:
        self._any = Symbol(entry, tuple(domain), values)
        self._condition = such_that(self._any) if such_that else as_term(0) <= 0
        if self._condition.free:
            raise RuleError(f"every variable must be bound in {self._condition}")
        self.sort = self._new_sort(name, samples)
        self.entry = Symbol(entry, (self.sort, *domain), values, meaning)
        _TABLES[self.sort] = _TABLES[self.sort if self.sort.size is None else self.sort.size] = self

    def _new_sort(self, name: str, samples: Callable[[Any], Sequence[Any]] | None) -> Sort:
        return Sort(name, samples)

    def condition(self, over: Sequence[Term], term: Term) -> Term:
        """The formula that this term, as a function of these variables, is one of the tables."""
        values = self._any(*listed(over)).sort
        if not (fits(term, values) and [one.sort for one in over] == list(self._any.domain)):
            raise RuleError(f"{term}, as a function of {over}, is no {self.sort.name}")

        def filled(part: Term) -> Term:
            is_entry = part.head is self._any
            return substitute(term, dict(zip(over, part.parts, strict=True))) if is_entry else part

        condition = rewrite(self._condition, filled, avoid=term.free.keys() - set(over))
        if values.size is None or term.sort is values:
            return condition
        return condition & All(over, formulas.between(1, term, values.size))

    def define(
        self,
        name: str,
        parameters: Sequence[Term],
        over: Sequence[Term],
        term: Term,
        meaning: Meaning | None = None,
    ) -> Symbol:
        """A new symbol for the table with these entries, if they meet the `condition`."""
        new = _fresh(name, parameters, self.sort, meaning)
        entries = implies(self.condition(over, term), self.entry(new, *over) == term)
        return _record(new, entries, [term], *over)

    def membership(self, table: Term, over: Sequence[Term], example: Term) -> Theorem:
        """The theorem that a table meets the `condition`, if the example does."""
        _require_absent(over, table)
        meets = implies(
            self.condition(over, example), self.condition(over, self.entry(table, *over))
        )
        return _grant(Source("defined", self.sort.name, meets))

    def equality(self, first: Term, second: Term, over: Sequence[Term]) -> Theorem:
        """The theorem that two tables with the same entries are the same."""
        _require_absent(over, first == second)
        self.condition(over, self.entry(first, *over))
        same = All(over, self.entry(first, *over) == self.entry(second, *over))
        return _grant(Source("defined", self.sort.name, implies(same, first == second)))


class Tuples(Tables):
    """A new finite `sort`, of the tuples whose j-th entry is one of the first few of a finite sort.

    Args:
        name, entry, meaning: As for `Tables`.
        size: The number of tuples, as a new symbol's name and meaning.
        index, value: Variables of finite sorts, for a place in a tuple and for an entry.
        count: How many values the place `index` can take, as a term of a finite sort or a size.
    """

    def __init__(
        self,
        name: str,
        entry: str,
        size: tuple[str, Meaning | None],
        index: Term,
        value: Term,
        count: Term,
        meaning: Meaning | None = None,
    ) -> None:
        if not count.sort.is_whole or Sum([index, value], 0).free:
            raise RuleError(f"{count} may be 0, so there may be no {name}")
        self._size, self._index, self._value, self._count = size, index, value, count

        def is_tuple(entries: Symbol) -> Term:
            return All(index, entries(index) <= count)

        super().__init__(name, entry, [index.sort], value.sort, such_that=is_tuple, meaning=meaning)

    def _new_sort(self, name: str, samples: object) -> Sort:
        return formulas.finite(name, *self._size)[0]

    def distributivity(self, one: Term, term: Term) -> Theorem:
        """The theorem Σ_a Π_j f(j, a_j) = Π_j Σ_b f(j, b), where `one` is a and `term` is f."""
        index, value = self._index, self._value
        _require_absent([one], term)
        each = formulas.Product(index, substitute(term, {value: self.entry(one, index)}))
        sums = Sum(value, formulas.where(value <= self._count, 1, 0) * term)
        law = Sum(one, each) == formulas.Product(index, sums)
        return _grant(Source("library", "a product of sums, multiplied out", law))


def _fresh(name: str, parameters: Sequence[Term], sort: Sort, meaning: Meaning | None) -> Term:
    return Symbol(name, tuple(one.sort for one in listed(parameters)), sort, meaning)(*parameters)


def _record(new: Term, formula: Term, inputs: Sequence[Term], *others: Term) -> Symbol:
    """Keep a definition, whose only variables may be the symbol's parameters and the `others`."""
    assert isinstance(new.head, Symbol)
    if stray := formula.free.keys() - set(listed([*new.parts, *others])):
        raise RuleError(f"{new} must also take {', '.join(sorted(map(str, stray)))}")
    theorem = _grant(Source("defined", new.head.name, formula))
    _DEFINITIONS[new.head] = Definition(new.parts, theorem, tuple(inputs))
    return new.head


def _require_absent(over: Sequence[Term], term: Term) -> None:
    if shared := term.free.keys() & set(over):
        raise RuleError(f"{shared.pop()} would be captured in {term}: use another variable")
