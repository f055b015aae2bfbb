"""Runs formulas on the code. A *world* is one case, in which each symbol has its meaning.

A formula is true, false or open. It is open if it needs a value that the world does not give, or
if the samples of a sort that is not finite do not settle it.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from nashcheck.checking.comparisons import TOLERANCE
from nashcheck.proving.attacking import intervals
from nashcheck.proving.attacking.equations import (
    LIBRARY,
    Choice,
    Entries,
    Equation,
    ingredients,
    places_of,
    recipe,
    same_entries,
)
from nashcheck.proving.attacking.intervals import Interval, Truth, conjunction, ends, hull, negation
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.terms import BOOL, COUNT, REAL, Abbreviation, Name, Sort, Symbol, Term
from nashcheck.proving.writing.defining import Tuples, tables_of

Values = Mapping[Term, Any]

LONGEST_SUM, MOST_TERMS = 2000, 50_000
"""A sum or the like has no value in a world where it has more terms, alone or with those inside."""


class NoValue(Exception):
    """A term has no value in this world."""


class OutsideSort(Exception):
    """The code gave a symbol a value that the solver takes it never to have."""


@dataclass(eq=False)
class Data:
    """A world as the value of a dataset, with the results of the code that has run in it."""

    world: Any
    results: dict[tuple[Any, ...], Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """The value of a defined table that has no code: its entries, at its parameters' values."""

    entries: Entries
    at: tuple[tuple[Term, Any], ...]


@dataclass(eq=False)
class Interpretation:
    """The values of terms in one world. The code runs once for each symbol and arguments.

    Attributes:
        world: What the code is given.
        sizes: The sizes or constants that were drawn, in place of the code's or for want of any.
        is_exact: Whether it computes with fractions, and with intervals for what was rounded.
            Otherwise it computes with floats, and forgives rounding in each comparison.
        trusts_samples: Whether it takes a sort's samples for the whole sort.
        chance: Gives the value of a `Pr` in an interpretation, at values of its variables.
        data: The world as a dataset.
    """

    world: Any
    sizes: Mapping[Symbol, int] = field(default_factory=dict)
    is_exact: bool = False
    trusts_samples: bool = False
    chance: Callable[["Interpretation", Term, Values], Any] | None = None
    data: Data = field(default_factory=lambda: Data(None))
    known: dict[tuple[Any, ...], Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.data.world = self.world
        self.tolerance = 0 if self.is_exact else TOLERANCE

    def __str__(self) -> str:
        sizes = ", ".join(f"{one.name} = {size}" for one, size in self.sizes.items())
        world = "" if self.world is None else f" in the world {self.world}"
        return (f" with {sizes}" if sizes else "") + world

    @cached_property
    def exact(self) -> "Interpretation":
        """The same world without rounding, which is slow, and has the last word on a failure."""
        return replace(self, is_exact=True)

    @cached_property
    def trusting(self) -> "Interpretation":
        """The same world, with each sort taken for its samples."""
        return replace(self, trusts_samples=True)

    def holds(self, formula: Term, at: Values) -> Truth:
        """Whether the formula is true at these values of its variables, or None if it is open."""
        try:
            truth: Truth = self.value(formula, at)
        except NoValue:
            return None
        return truth

    def value(self, term: Term, at: Values) -> Any:
        """The term's value at these values of its variables. It may raise `NoValue`."""
        if self.is_exact:
            at = {one: self.number(at[one]) if one.sort is REAL else at[one] for one in term.free}
        try:
            return _compiled(term)(self, at)
        except (RecursionError, OverflowError):
            raise NoValue from None

    def number(self, value: Any) -> Any:
        """A float as the kind of number that this interpretation computes with."""
        return (
            intervals.unrounded(value) if self.is_exact and type(value) is not Interval else value
        )

    def elements(self, sort: Sort) -> Sequence[Any]:
        """All the elements of a finite sort in this world, or the samples of any other."""
        if sort.size is not None:
            return range(1, _compiled(sort.size)(self, {}) + 1)
        if sort.is_data:
            return [self.data]
        if (sort,) not in self.data.results:
            self.data.results[sort,] = sort.samples and sort.samples(self.world)
        samples: Sequence[Any] | None = self.data.results[sort,]
        if samples is None or not len(samples):
            raise NoValue
        return samples

    def each(self, binder: Term, at: Values) -> Iterator[Values]:
        """The values `at`, with each value in turn for the variable of a sum or the like."""
        [one] = binder.bound
        elements = self.elements(one.sort)
        if one.sort is REAL:
            near = [mark + step for mark in landmarks(binder) for step in (0, 0.001, -0.001)]
            elements = list(map(self.number, dict.fromkeys([*elements, *near])))
        if self._terms(binder) > MOST_TERMS:
            raise NoValue
        inside = dict(at)
        for inside[one] in elements:
            yield inside

    def apply(self, symbol: Symbol, arguments: tuple[Any, ...]) -> Any:
        """The symbol's value at these arguments, from its code or else from its definition."""
        key = (symbol, *arguments)
        value = self.known.get(key, _MISSING)
        if value is _MISSING:
            try:
                value = self._applied(symbol, arguments)
            except NoValue:
                value = None
            self.known[key] = value
        if value is None:
            raise NoValue
        return value

    def _terms(self, binder: Term) -> float:
        """How many terms a sum or the like has, with those of the longest chain inside it."""
        if (binder,) not in self.known:
            [one] = binder.bound
            count = 1 if binder.head == "Pr" else len(self.elements(one.sort)[: LONGEST_SUM + 1])
            inside = max(map(self._terms, _binders(binder.parts[0])), default=1)
            self.known[binder,] = count * inside if count <= LONGEST_SUM else math.inf
        terms: float = self.known[binder,]
        return terms

    def _applied(self, symbol: Symbol, arguments: tuple[Any, ...]) -> Any:
        if symbol in self.sizes:
            return self.sizes[symbol]
        if any(one is None for one in arguments):
            raise NoValue
        if symbol.meaning is None or any(type(one) is Table for one in arguments):
            return self._derived(symbol, arguments)
        if symbol in LIBRARY and type(arguments[0]) is Interval:  # each rises, log only above 0
            if symbol.name == "log" and arguments[0].low <= 0:
                raise NoValue
            found = hull(self.apply(symbol, (end,)) for end in ends(arguments[0]))
            return found.low if found.low == found.high else found
        plain = tuple(map(_plain, arguments, symbol.domain))
        value = self._called(symbol, plain)
        if not (self.is_exact and symbol.sort is REAL and value is not None):
            return value
        reals = [one for one, sort in zip(arguments, symbol.domain, strict=True) if sort is REAL]
        return self.number(value) if all(map(_is_modest, reals)) else intervals.blurred(value)

    def _called(self, symbol: Symbol, arguments: tuple[Any, ...]) -> Any:
        """The result of the symbol's code, which runs in the world of a first argument's data."""
        reads_data = bool(arguments) and symbol.domain[0].is_data
        data, rest = (arguments[0], arguments[1:]) if reads_data else (self.data, arguments)
        key = (symbol, *rest)
        if key not in data.results:
            assert symbol.meaning is not None
            try:
                worlds = [one.world if type(one) is Data else one for one in rest]
                value = symbol.meaning(data.world, *worlds)
            except (ArithmeticError, RuntimeWarning, ValueError, IndexError) as error:
                if not (isinstance(error, OverflowError) or self._is_unusual(symbol, arguments)):
                    error.add_note(f"in the code of {symbol.name}, at {rest}{self}")
                    raise
                value = None
            data.results[key] = None if value is None else self._sorted(value, symbol, arguments)
        return data.results[key]

    def _is_unusual(self, symbol: Symbol, arguments: tuple[Any, ...]) -> bool:
        """Whether the code may be unready for these arguments, such as any real number."""
        was_drawn = any(
            sort.size is not None and sort.size.head in self.sizes for sort in symbol.domain
        )
        return was_drawn or REAL in symbol.domain or not self._are_inside(symbol.domain, arguments)

    def _are_inside(self, sorts: Sequence[Sort], values: Sequence[Any]) -> bool:
        pairs = zip(sorts, values, strict=True)
        return all(sort.size is None or one in self.elements(sort) for sort, one in pairs)

    def _sorted(self, value: Any, symbol: Symbol, arguments: tuple[Any, ...]) -> Any:
        """A result of the code as a value of the symbol's sort. An infinite one is no value."""
        sort = symbol.sort
        if sort is BOOL:
            return bool(value)
        if not sort.is_number:
            return Data(value) if sort.is_data else value
        if math.isinf(value):
            return None
        if sort is REAL and not math.isnan(value):
            return float(value)
        is_count = value >= 1 and value % 1 == 0
        if is_count and (sort is COUNT or int(value) in self.elements(sort)):
            return int(value)
        if self._is_unusual(symbol, arguments) and (sort is REAL or REAL not in symbol.domain):
            return None
        raise OutsideSort(f"{symbol.name} gives {value}, which is no {sort.name},{self}")

    def _derived(self, symbol: Symbol, arguments: tuple[Any, ...]) -> Any:
        """The value of a symbol whose code is missing, or cannot take a table that has none."""
        definition, found = definition_of(symbol), recipe(symbol)
        if definition is None:
            return self._of_tables(symbol, arguments)
        at = dict(zip(definition.parameters, map(_index, arguments, symbol.domain), strict=True))
        if isinstance(found, Equation) and found.step is not None:
            assert found.first is not None
            assert found.start is not None
            if at[found.step] == _compiled(found.first)(self, {}):
                return _compiled(found.start)(self, at)
            at[found.step] -= found.is_forward
        if not self._are_inside(symbol.domain, list(at.values())):
            raise NoValue
        if isinstance(found, Equation):
            return _compiled(found.value)(self, at)
        if isinstance(found, Entries) and _compiled(found.condition)(self, at):
            return Table(found, tuple(at.items()))
        if isinstance(found, Choice) and (found.one.sort.size is not None or self.trusts_samples):
            for one in self.elements(found.one.sort)[:LONGEST_SUM]:
                if _compiled(found.condition)(self, {**at, found.one: one}):
                    return one
        raise NoValue

    def _of_tables(self, symbol: Symbol, arguments: tuple[Any, ...]) -> Any:
        """An entry of a table, or the number of tuples. Tuples are in lexicographic order."""
        tables = tables_of(symbol.domain[0] if arguments else symbol())
        if tables is None or (arguments and symbol is not tables.entry):
            raise NoValue
        arguments = tuple(map(_index, arguments, symbol.domain))
        if not self._are_inside(symbol.domain, arguments):
            raise NoValue
        if arguments and type(table := arguments[0]) is Table:
            at = dict(table.at) | dict(zip(table.entries.over, arguments[1:], strict=True))
            return _compiled(table.entries.value)(self, at)
        if not isinstance(tables, Tuples):
            raise NoValue
        index, count = places_of(tables)
        counts = [int(self.value(count, {index: one})) for one in self.elements(index.sort)]
        if not arguments:
            return math.prod(counts)
        number, place = arguments
        return (number - 1) // math.prod(counts[place:]) % counts[place - 1] + 1


_MISSING = object()


def _is_modest(argument: Any) -> bool:
    """Whether a round result at this argument is likely exact. That of e^−1000, 0, is not."""
    return type(argument) is not Interval and abs(argument) <= 16 and argument * 60 % 1 == 0


def _index(value: Any, sort: Sort) -> Any:
    """An argument, as a Python integer if its sort is whole."""
    return _plain(value, sort) if sort.is_whole else value


def _plain(value: Any, sort: Sort) -> Any:
    """An argument as the code takes it. An interval that is wider than rounding has no value."""
    if type(value) is Interval:
        if not value.high - value.low <= 1e-6 * (1 + abs(value.low)) < math.inf:
            raise NoValue
        value = intervals.middle(value)
    return float(value) if sort is REAL else round(value) if sort.is_whole else value


@cache
def landmarks(*terms: Term) -> list[float]:
    """The numbers that the terms mention, with either sign, and 0 and ±1."""
    numbers = [float(one.head) for one in ingredients(terms) if isinstance(one.head, Fraction)]
    return sorted({sign * one + 0.0 for one in (0, 1, *numbers) for sign in (1, -1)})


@cache
def _binders(term: Term) -> list[Term]:
    """The outermost sums and the like in a term."""
    if term.bound:
        return [term]
    return list({one: None for part in spelled_out(term).parts for one in _binders(part)})


Function = Callable[[Interpretation, Values], Any]


@cache
def _compiled(term: Term) -> Function:
    """The term as a Python function. That of a formula gives None in place of `NoValue`."""
    head = term.head
    if isinstance(head, Name):
        return lambda world, at: at[term]
    if isinstance(head, Fraction):
        rough = int(head) if head.denominator == 1 else float(head)
        return lambda world, at: head if world.is_exact else rough
    if isinstance(head, Abbreviation):
        return _remembered(term, _compiled(spelled_out(term)))
    parts = list(map(_compiled, term.parts))
    if isinstance(head, Symbol):
        function = _application(head, parts)
    elif term.bound:
        function = _remembered(term, _binder(term, *parts))
    else:
        function = _operation(term, parts)
    return _or_open(function) if term.sort is BOOL else function


def _application(symbol: Symbol, parts: Sequence[Function]) -> Function:
    return lambda world, at: world.apply(symbol, tuple([part(world, at) for part in parts]))


def _remembered(term: Term, function: Function) -> Function:
    """The function, which runs once in a world for each value of the term's variables."""
    free = list(term.free)

    def remembering(world: Interpretation, at: Values) -> Any:
        key = (function, *[at[one] for one in free])
        if key not in world.known:
            world.known[key] = function(world, at)
        return world.known[key]

    return remembering


def _or_open(function: Function) -> Function:
    def truth(world: Interpretation, at: Values) -> Any:
        try:
            return function(world, at)
        except NoValue:
            return None

    return truth


def _operation(term: Term, parts: Sequence[Function]) -> Function:
    first, second = parts[0], parts[1 if len(parts) > 1 else 0]

    def product(world: Interpretation, at: Values) -> Any:
        result = 1
        for part in parts:
            result = result * part(world, at)
            if not result:
                break
        return result

    def branch(world: Interpretation, at: Values) -> Any:
        truth = first(world, at)
        if truth is not None:
            return (second if truth else parts[2])(world, at)
        if not term.sort.is_number:
            raise NoValue
        return hull(part(world, at) for part in parts[1:])

    def either(world: Interpretation, at: Values) -> Truth:
        return negation(conjunction(negation(part(world, at)) for part in parts))

    def implication(world: Interpretation, at: Values) -> Truth:
        met = first(world, at)
        follows = met is False or second(world, at)
        return follows if met or follows else None

    def at_most(world: Interpretation, at: Values) -> Truth:
        return intervals.is_at_most(first(world, at), second(world, at), world.tolerance)

    def below(world: Interpretation, at: Values) -> Truth:
        return negation(intervals.is_at_most(second(world, at), first(world, at), world.tolerance))

    def equal(world: Interpretation, at: Values) -> Truth:
        return _are_equal(world, term.parts[0].sort, first(world, at), second(world, at))

    functions: dict[object, Function] = {
        "+": lambda world, at: sum([part(world, at) for part in parts]),
        "·": product,
        "−": lambda world, at: -first(world, at),
        "1/": lambda world, at: intervals.inverse(_exactly(world, first(world, at))),
        "√": lambda world, at: intervals.root(_exactly(world, first(world, at))),
        "abs": lambda world, at: abs(first(world, at)),
        "if": branch,
        "and": lambda world, at: conjunction(part(world, at) for part in parts),
        "or": either,
        "not": lambda world, at: negation(first(world, at)),
        "⇒": implication,
        "≤": at_most,
        "<": below,
        "=": equal,
    }
    return functions[term.head]


def _exactly(world: Interpretation, value: Any) -> Any:
    """The value, as a fraction if it is an integer that must not be rounded."""
    return Fraction(value) if world.is_exact and type(value) is int else value


def _are_equal(world: Interpretation, sort: Sort, left: Any, right: Any) -> Truth:
    if sort.is_number:
        if type(left) is int and type(right) is int:
            return left == right
        pairs = (left, right), (right, left)
        return conjunction(intervals.is_at_most(*pair, world.tolerance) for pair in pairs)
    if left is None or right is None:
        return None
    tables = tables_of(sort)
    if tables and (tables.entry.meaning or Table in (type(left), type(right))):
        one, other, same = same_entries(sort)
        return world.holds(same, {one: left, other: right})
    return bool(left == right) or (None if sort.is_data else False)


def _binder(term: Term, body: Function) -> Function:
    head, [one] = term.head, term.bound

    def is_sampled(world: Interpretation) -> bool:
        return one.sort.size is None and not world.trusts_samples

    def values(world: Interpretation, at: Values) -> list[Any]:
        return [body(world, inside) for inside in world.each(term, at)]

    def everywhere(world: Interpretation, at: Values) -> Truth:
        truth = conjunction(body(world, inside) for inside in world.each(term, at))
        return None if truth and is_sampled(world) else truth

    def extreme(world: Interpretation, at: Values) -> Any:
        beyond = [Interval(-math.inf, math.inf)] if is_sampled(world) else []
        return intervals.extreme(max if head == "max" else min, values(world, at) + beyond)

    def place(world: Interpretation, at: Values) -> int:
        found = [value if head == "argmax" else -value for value in values(world, at)]
        best = max(range(len(found)), key=lambda k: ends(found[k])[0])
        least = ends(found[best])[0]
        highs = [ends(value)[1] for value in found]
        if any(high >= least for high in highs[:best]) or any(
            high > least for high in highs[best + 1 :]
        ):
            raise NoValue
        return best + 1

    def chance(world: Interpretation, at: Values) -> Any:
        if world.chance is None:
            raise NoValue
        return world.chance(world, term, at)

    functions: dict[object, Function] = {
        "Σ": lambda world, at: sum(values(world, at)),
        "Π": lambda world, at: math.prod(values(world, at)),
        "∀": everywhere,
        "max": extreme,
        "min": extreme,
        "argmax": place,
        "argmin": place,
        "Pr": chance,
    }
    return functions[head]
