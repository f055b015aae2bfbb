"""Definitions. Each makes a new symbol or sort that surely exists, so none can be false."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from nashcheck.proving.core import formulas, terms
from nashcheck.proving.core.formulas import All, Sum, implies, listed, rewrite, substitute
from nashcheck.proving.core.rules import RuleError, Source, Theorem, _grant
from nashcheck.proving.core.terms import REAL, Code, Sort, Symbol, Term

Terms = Sequence[Term]
Step = Callable[[Symbol], Term]  # takes a symbol, and gives a term in it


@dataclass(frozen=True, eq=False)
class Definition:
    """What defines a symbol at its `parameters`, and the `inputs` whose values decide its own."""

    parameters: tuple[Term, ...]
    theorem: Theorem
    inputs: tuple[Term, ...]  # a variable that is no parameter stands for any value


_DEFINITIONS: dict[object, Definition] = {}
definition_of = _DEFINITIONS.get


def define(name: str, parameters: Terms, formula: Term, code: Code) -> Symbol:
    """A new symbol that equals a formula."""
    new = _fresh(name, parameters, REAL if formula.sort.is_number else formula.sort, code)
    return _record(new, new == formula, [formula])


def recursion(
    name: str, parameters: Terms, on: Term, step: Step, base: Term, forward: bool, code: Code
) -> Symbol:
    """A new symbol whose value at h comes from those at h + 1, or the reverse if `forward`."""
    new = _fresh(name, parameters, REAL if base.sort.is_number else base.sort, code)
    if on.sort.size is None or on not in new.free or on in base.free:
        raise RuleError(f"{on} must be a parameter of a finite sort, and not occur in {base}")
    known, wanted, first = (on, on + 1, 1) if forward else (on + 1, on, on.sort.size + 1)
    assert isinstance(new.head, Symbol)
    terms._UNFINISHED.add(new.head)
    formula = step(new.head)
    terms._UNFINISHED.remove(new.head)
    changing = {on}

    def hidden(part: Term) -> Term:
        """A recursive call as an unknown function of the arguments that it changes."""
        if part.head is not new.head:
            return part
        arguments = dict(zip(new.parts, part.parts, strict=True))
        if arguments[on] is not known:
            raise RuleError(f"{name} at {wanted} may use {name} only at {known}, and not {part}")
        changed = {one: value for one, value in arguments.items() if value is not one}
        changing.update(changed)
        return terms.make(Symbol(name, sort=new.sort), changed.values())

    body = rewrite(formula, hidden, avoid=new.parts)
    anywhere = {one: formulas.marked(one, 0) for one in changing}
    is_reached = anywhere[on] < on if forward else anywhere[on] >= on
    body, end = substitute(body, anywhere), substitute(base, anywhere)
    inputs = [formulas.where(is_reached, body, end), end, *sorted(changing, key=str)]
    equations = (substitute(new, {on: wanted}) == formula) & (substitute(new, {on: first}) == base)
    return _record(new, equations, inputs)


def choose(name: str, parameters: Terms, one: Term, condition: Term, code: Code) -> Symbol:
    """A new symbol that meets a condition on the variable `one`, wherever anything does."""
    new = _fresh(name, parameters, one.sort, code)
    return _record(new, implies(condition, substitute(condition, {one: new})), [condition], one)


def saddle_point(
    names: tuple[str, str], parameters: Terms, row: Term, column: Term, payoff: Term
) -> tuple[Symbol, Symbol]:
    """Two new symbols that are optimal mixes of a matrix game, as the minimax theorem allows."""
    mu = _fresh(names[0], [*parameters, row], REAL, None)
    nu = _fresh(names[1], [*parameters, column], REAL, None)
    laws = (mu >= 0) & (Sum(row, mu) == 1) & (nu >= 0) & (Sum(column, nu) == 1)
    optimal = laws & (Sum(column, nu * payoff) <= Sum(row, mu * payoff))
    game = Sum([row, column], payoff)
    return _record(mu, optimal, [game, row], column), _record(nu, optimal, [game, column], row)


@dataclass(frozen=True, eq=False, init=False)
class Tables:
    """A new `sort`, of the functions that meet `such_that`, and the symbol `entry` to apply them.

    If no function meets it, the sort has one element, of which nothing is known.
    """

    sort: Sort
    entry: Symbol
    _any: Symbol
    _condition: Term

    def __init__(self, name: str, entry: Symbol, such_that: Step, samples: Code) -> None:
        self._declare(Sort(name, samples), entry, such_that)

    def _declare(self, sort: Sort, entry: Symbol, such_that: Step) -> None:
        unknown = replace(entry, meaning=None)
        condition = terms.finished(such_that(unknown))
        for one in condition.free:
            raise RuleError(f"what a {sort.name} is must not depend on {one}, as in {condition}")
        entry = replace(entry, domain=(sort, *entry.domain))
        vars(self).update(sort=sort, entry=entry, _any=unknown, _condition=condition)

    def condition(self, over: Terms, term: Term) -> Term:
        """The formula that this term, as a function of these variables, is one of the tables."""
        domain, values = self._any.domain, self._any.sort
        if not (terms.fits(term, values) and tuple(one.sort for one in listed(over)) == domain):
            raise RuleError(f"{term}, as a function of {over}, is no {self.sort.name}")

        def filled(part: Term) -> Term:
            if part.head is not self._any:
                return part
            if values.size is not None and tuple(one.sort for one in part.parts) != domain:
                raise RuleError(f"{part} may lie outside the table, where it is no {values.name}")
            return substitute(term, dict(zip(over, part.parts, strict=True)))

        condition = rewrite(self._condition, filled, avoid=term.free.keys() - set(over))
        if values.size is None or term.sort is values:
            return condition
        return condition & All(over, formulas.between(1, term, values.size))

    def define(
        self, name: str, parameters: Terms, over: Terms, term: Term, meaning: Code = None
    ) -> Symbol:
        """A new symbol for the table with these entries, if they meet the `condition`."""
        new = _fresh(name, parameters, self.sort, meaning)
        entries = implies(self.condition(over, term), self.entry(new, *over) == term)
        return _record(new, entries, [term], *over)

    def membership(self, table: Term, over: Terms, example: Term) -> Theorem:
        """The theorem that a table meets the `condition`, if the example does."""
        meets = self.condition(over, self._entries(table, over))
        law = implies(self.condition(over, example), meets)
        return _grant(Source("defined", self.sort.name, law))

    def equality(self, first: Term, second: Term, over: Terms) -> Theorem:
        """The theorem that two tables with the same entries are the same."""
        same = All(over, self._entries(first, over) == self._entries(second, over))
        return _grant(Source("defined", self.sort.name, implies(same, first == second)))

    def _entries(self, table: Term, over: Terms) -> Term:
        _require_absent(over, table)
        if tuple(one.sort for one in (table, *over)) != self.entry.domain:
            raise RuleError(f"{table}, as a function of {over}, is no {self.sort.name}")
        return self.entry(table, *over)


@dataclass(frozen=True, eq=False, init=False)
class Tuples(Tables):
    """A new finite `sort`, of the tuples whose entry at `index` is a `value` up to `count`."""

    slot: tuple[Term, Term, Term]  # index, value and count

    def __init__(self, name: str, entry: Symbol, size: Symbol, slot: Terms) -> None:
        index, value, count = slot
        listed([index, value], finite=True)
        if not count.sort.is_whole:
            raise RuleError(f"{count} may be 0, so there may be no {name}")
        entry = replace(entry, domain=(index.sort,), sort=value.sort)
        sort = Sort(name, size=_fresh(size.name, [], terms.COUNT, size.meaning))
        self._declare(sort, entry, lambda at: All(index, at(index) <= count))
        vars(self).update(slot=(index, value, count))

    def distributivity(self, one: Term, term: Term) -> Theorem:
        """The theorem Σ_a Π_j f(j, a_j) = Π_j Σ_b f(j, b), where `one` is a and `term` is f."""
        index, value, count = self.slot
        _require_absent([one], term)
        each = formulas.Product(index, substitute(term, {value: self._entries(one, [index])}))
        sums = Sum(value, formulas.where(value <= count, 1, 0) * term)
        law = Sum(one, each) == formulas.Product(index, sums)
        return _grant(Source("library", "a product of sums, multiplied out", law))


def _fresh(name: str, parameters: Terms, sort: Sort, meaning: Code) -> Term:
    return Symbol(name, tuple(one.sort for one in listed(parameters)), sort, meaning)(*parameters)


def _record(new: Term, formula: Term, inputs: Terms, *others: Term) -> Symbol:
    """Keep a definition, whose only variables may be the symbol's parameters and the `others`."""
    assert isinstance(new.head, Symbol)
    if stray := formula.free.keys() - set(listed([*new.parts, *others])):
        raise RuleError(f"{new} must also take {', '.join(sorted(map(str, stray)))}")
    theorem = _grant(Source("defined", new.head.name, terms.finished(formula)))
    _DEFINITIONS[new.head] = Definition(new.parts, theorem, tuple(inputs))
    return new.head


def _require_absent(over: Terms, term: Term) -> None:
    if shared := term.free.keys() & set(over):
        raise RuleError(f"{shared.pop()} would be captured in {term}: use another variable")
