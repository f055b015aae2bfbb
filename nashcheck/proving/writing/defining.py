"""The ways in which authors define symbols and sorts. The core sees that none can be false."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nashcheck.proving.core import definitions
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import spelled_out, unused
from nashcheck.proving.core.rules import RuleError, Theorem
from nashcheck.proving.core.terms import REAL, Meaning, Operand, Sort, Symbol, Term, as_term

_TABLES: dict[object, "Tables"] = {}
tables_of = _TABLES.get  # by their sort, or by the term for its size


def unfold(term: Term) -> Theorem:
    """The definition of a symbol, at the arguments that it has in this term.

    Args:
        term: A defined symbol with its arguments, such as `V(pi, j, h, s)`.
    """
    term = spelled_out(term)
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
    return definitions.define(name, parameters, formula, meaning)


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
        step: Takes the new symbol, and gives its value at h. It may define nothing else from it.
        start: Its value one past the last h.
        forward: Whether instead `start` is its value at 1, and `step` gives its value at h + 1.
    """
    return definitions.recursion(name, parameters, on, step, as_term(start), forward, meaning)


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
    return definitions.choose(name, parameters, one, condition, meaning)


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
    return definitions.saddle_point(names, parameters, row, column, payoff)


class Tables(definitions.Tables):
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
        entries = Symbol(entry, tuple(domain), values, meaning)
        super().__init__(name, entries, such_that or (lambda _: as_term(0) <= 0), samples)
        _TABLES[self.sort] = self


class Tuples(definitions.Tuples, Tables):
    """A new finite `sort`, of the tuples whose j-th entry is one of the first few of a finite sort.

    Args:
        name, entry, meaning: As for `Tables`.
        size: The number of tuples, as a new symbol's name and meaning. It is then the term `size`.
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
        entries, number = Symbol(entry, meaning=meaning), Symbol(size[0], meaning=size[1])
        super().__init__(name, entries, number, (index, value, count))
        assert self.sort.size is not None
        self.size = self.sort.size
        _TABLES[self.sort] = _TABLES[self.size] = self


# The same definitions as decorators, so that a formula stands right above its code

Decorator = Callable[[Meaning], Symbol]


def defined(name: str, parameters: Sequence[Term], formula: Term) -> Decorator:
    """Define a symbol as a formula, with the decorated function as its code.

    Args:
        name: How it is printed.
        parameters: Its arguments, which must include every free variable of the formula.
        formula: Its value.
    """
    return partial(define, name, parameters, formula)


def recursive(
    name: str,
    parameters: Sequence[Term],
    on: Term,
    step: Callable[[Symbol], Term],
    *,
    start: Operand = 0,
    forward: bool = False,
) -> Decorator:
    """Define a symbol by `recursion`, with the decorated function as its code.

    Args:
        name: How it is printed.
        parameters: Its arguments.
        on: The parameter h, of a finite sort.
        step: Takes the new symbol, and gives its value at h from its values at h + 1.
        start: Its value one past the last h.
        forward: Whether instead `start` is its value at 1, and `step` gives its value at h + 1.
    """
    return partial(recursion, name, parameters, on, step, start=start, forward=forward)


def tabulated(
    tables: Tables, name: str, parameters: Sequence[Term], over: Sequence[Term], entry: Term
) -> Decorator:
    """Define a symbol whose value is a table, with the decorated function as its code.

    Args:
        tables: The kind of table.
        name: How the symbol is printed.
        parameters: Its arguments.
        over: The variables that index the table.
        entry: The table's entry at those indices.
    """
    return partial(tables.define, name, parameters, over, entry)
