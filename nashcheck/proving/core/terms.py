"""The terms that proofs are made of, which are written with Python's own operators."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from nashcheck.proving.showing.printing import text

Meaning = Callable[..., Any]  # the code behind a symbol: it takes a world, and the arguments
Code = Meaning | None


class RuleError(Exception):
    """A rule was used where it does not apply."""


@dataclass(frozen=True, eq=False)
class Sort:
    """A set that is not empty, over which variables can range.

    Args:
        name: What an element is called in messages, such as "strategy".
        samples: Takes a world, and gives some elements on which formulas are tried.
        size: If given, the sort is the numbers from 1 to this size. `finite` makes such a sort.
        is_data: Whether its elements are datasets. `Dataset` makes such a sort.
    """

    name: str
    samples: Callable[[Any], Sequence[Any]] | None = None
    size: "Term | None" = None
    is_data: bool = False

    def __post_init__(self) -> None:
        if self.size is not None and (finished(self.size).sort is not COUNT or self.size.free):
            raise TypeError(f"{self.size} may be 0, or may vary: make a finite sort with `finite`")

    @property
    def is_whole(self) -> bool:
        return self is COUNT or self.size is not None

    @property
    def is_number(self) -> bool:
        return self is REAL or self.is_whole


REAL = Sort("real", lambda world: (-1.5, 0, 0.25, 0.5, 1, 3, 40))
COUNT = Sort("count", lambda world: (1, 2, 5))  # the whole numbers from 1 up
BOOL = Sort("truth value")


@dataclass(frozen=True, eq=False)
class Symbol:
    """A total function. Call it to make a term, leaving out a first argument that is the data D.

    Args:
        name: How it is printed.
        domain: The sort of each argument. A constant has none.
        sort: The sort of its value.
        meaning: The code that computes it, from a world and the arguments' values.
    """

    name: str
    domain: tuple[Sort, ...] = ()
    sort: Sort = REAL
    meaning: Meaning | None = None

    def __call__(self, *arguments: "Operand") -> "Term":
        parts = tuple(map(as_term, arguments))
        if len(parts) == len(self.domain) - 1 and self.domain[0].is_data:
            parts = (variable("D", self.domain[0]), *parts)
        if len(parts) != len(self.domain) or not all(map(fits, parts, self.domain)):
            wanted = ", ".join(sort.name for sort in self.domain)
            given = ", ".join(part.sort.name for part in parts)
            raise TypeError(f"{self.name} takes ({wanted}), and not ({given})")
        return make(self, parts)


@dataclass(frozen=True)
class Name:
    """The name and sort of a variable, which is the `head` of its term. A copy has `marks`."""

    name: str
    sort: Sort
    marks: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Abbreviation:
    """A name for a term. It is applied to the term's free variables, or to what replaces them."""

    name: str
    term: "Term"


Head = str | Symbol | Name | Abbreviation | Fraction


def alike(first: "Operand", second: "Operand") -> tuple["Term", "Term"]:
    """Two operands as terms. Unless both are numbers or have one sort, it raises `TypeError`."""
    one, other = as_term(first), as_term(second)
    if not (one.sort is other.sort or (one.sort.is_number and other.sort.is_number)):
        raise TypeError(f"{one} is a {one.sort.name}, and {other} a {other.sort.name}")
    return one, other


def as_numbers(*operands: "Operand") -> tuple["Term", ...]:
    for term in (terms := tuple(map(as_term, operands))):
        if not term.sort.is_number:
            raise TypeError(f"{term} is a {term.sort.name}, where a number is needed")
    return terms


def as_formulas(*terms: "Term") -> tuple["Term", ...]:
    for term in terms:
        if not (isinstance(term, Term) and term.sort is BOOL):
            raise TypeError(f"{term} is not a formula")
    return terms


def _operator(head: str, checked: Callable[..., Iterable["Term"]]) -> Callable[..., "Term"]:
    return lambda *operands: make(head, checked(*operands))


def _reflected(operator: Callable[..., "Term"]) -> Callable[["Term", "Operand"], "Term"]:
    return lambda term, other: operator(as_term(other), term)


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """An expression or a formula. Terms written alike are one object, so compare them by `is`.

    Attributes:
        head: Its outermost operator, or the symbol, name or number that it is.
        parts: The terms that the head is applied to.
        bound: The variables that it binds, if it is a sum, an extreme, an `All` or the like.
    """

    head: Head
    parts: tuple["Term", ...]
    bound: tuple["Term", ...]

    @cached_property
    def sort(self) -> Sort:
        """The sort of its value, which is `BOOL` for a formula."""
        if isinstance(self.head, Symbol | Name):
            return self.head.sort
        if self.head in ("argmax", "argmin"):
            return self.bound[0].sort
        if self.head in ("=", "≤", "<", "and", "or", "not", "⇒", "∀"):
            return BOOL
        if isinstance(self.head, Abbreviation):
            value = self.head.term  # if it is a variable h, then h + 1 may have replaced it
            return REAL if value in value.free and value.sort.is_number else value.sort
        is_number = self.head != "if" or self.parts[1].sort.is_number
        return REAL if is_number else self.parts[1].sort

    @cached_property
    def free(self) -> dict["Term", None]:
        """Its free variables, in the order in which they first occur."""
        if isinstance(self.head, Name):
            return {self: None}
        hidden = set(self.bound)
        return {one: None for part in self.parts for one in part.free if one not in hidden}

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """The symbols that occur anywhere in it."""
        own = [self.head] if isinstance(self.head, Symbol) else []
        named = [self.head.term] if isinstance(self.head, Abbreviation) else []
        return frozenset(own).union(*(part.symbols for part in (*self.parts, *named)))

    def __repr__(self) -> str:
        return text(self)

    def __bool__(self) -> bool:
        raise TypeError(f"{self} is a formula: use &, | and ~, and between(low, x, high)")

    __hash__ = object.__hash__

    __eq__ = _operator("=", alike)  # type: ignore[assignment]
    __le__ = _operator("≤", as_numbers)
    __lt__ = _operator("<", as_numbers)
    __add__ = _operator("+", as_numbers)
    __neg__ = _operator("−", as_numbers)
    __mul__ = _operator("·", as_numbers)
    __abs__ = _operator("abs", as_numbers)
    sqrt = _operator("√", as_numbers)  # numpy's `sqrt` calls this, so its formulas can take terms
    __and__ = _operator("and", as_formulas)
    __or__ = _operator("or", as_formulas)
    __invert__ = _operator("not", as_formulas)

    def __ne__(self, other: "Operand") -> "Term":  # type: ignore[override]
        return ~(self == other)

    def __sub__(self, other: "Operand") -> "Term":
        return self + -as_term(other)

    def __truediv__(self, other: "Operand") -> "Term":
        return self * make("1/", as_numbers(other))

    def __pow__(self, power: int) -> "Term":
        if not (isinstance(power, int) and power >= 1):
            raise TypeError(f"a power must be a whole number from 1 up, and not {power}")
        return make("·", as_numbers(self) * power)

    __ge__, __gt__ = _reflected(__le__), _reflected(__lt__)
    __radd__, __rsub__ = _reflected(__add__), _reflected(__sub__)
    __rmul__, __rtruediv__ = _reflected(__mul__), _reflected(__truediv__)


Operand = Term | int | float | Fraction

_interned = cache(Term)

_UNFINISHED: set[Head] = set()  # the symbols whose recursion is being written


def make(head: Head, parts: Iterable[Term] = (), bound: Iterable[Term] = ()) -> Term:
    """The term with this head and these parts. Equal arguments give the same object."""
    return _interned(head, tuple(parts), tuple(bound))


def variable(name: str, sort: Sort) -> Term:
    return make(Name(name, sort))


def finished(term: Term) -> Term:
    """The term, for use in a definition. It may hold no symbol whose recursion is being written."""
    for one in term.symbols & _UNFINISHED:
        raise RuleError(f"{one.name} is not defined yet, so nothing can be defined from {term}")
    return term


def as_term(value: Operand) -> Term:
    """A number as a term, or a term as it is. A float stands for the decimal that it prints as."""
    return value if isinstance(value, Term) else make(Fraction(str(value)))


def fits(term: Term, sort: Sort) -> bool:
    """Whether the term may be an argument of this sort. h + 1 may, though it can lie outside."""
    if sort is REAL:
        return term.sort.is_number
    if term.sort is sort or sort.size is None:
        return term.sort is sort
    if isinstance(term.head, Fraction):
        return term.head.denominator == 1
    if term.head in ("+", "−", "if"):
        return all(fits(part, sort) for part in term.parts if part.sort is not BOOL)
    return term is sort.size
