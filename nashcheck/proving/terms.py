"""The terms that proofs are made of, which are written with Python's own operators, and their text.

Every function is total: x/0 is 0, and so is the root of a negative number.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

Meaning = Callable[..., Any]
"""What a symbol stands for: a function of a world, and of the values of the symbol's arguments."""


@dataclass(frozen=True, eq=False)
class Sort:
    """A set that is not empty, over which variables can range.

    Args:
        name: What an element is called in messages, such as "strategy".
        samples: Takes a world, and gives some elements on which definitions are tried.
        size: If given, the sort is the numbers from 1 to this size. `finite` makes such a sort.
    """

    name: str
    samples: Callable[[Any], Sequence[Any]] | None = None
    size: "Term | None" = None

    def __post_init__(self) -> None:
        if self.size is not None and (self.size.sort is not COUNT or self.size.free):
            raise TypeError(f"{self.size} may be 0, or may vary: make a finite sort with `finite`")

    @property
    def is_number(self) -> bool:
        """Whether its elements are numbers, on which arithmetic is allowed."""
        return self is REAL or self is COUNT or self.size is not None


REAL = Sort("real", lambda world: (-1.5, 0, 0.25, 0.5, 1, 3, 40))
COUNT = Sort("count", lambda world: (1, 2, 5))
"""The whole numbers from 1 up."""
BOOL = Sort("truth value")


@dataclass(frozen=True, eq=False)
class Symbol:
    """A function of which the solver knows only what it is told. Call it to make a term.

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
        if len(parts) != len(self.domain) or not all(map(fits, parts, self.domain)):
            wanted = ", ".join(sort.name for sort in self.domain)
            given = ", ".join(part.sort.name for part in parts)
            raise TypeError(f"{self.name} takes ({wanted}), and not ({given})")
        return make(self, parts, self.sort)


@dataclass(frozen=True)
class Name:
    """The name of a variable, which is the `head` of its term."""

    text: str


Head = str | Symbol | Name | Fraction


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """An expression or a formula. Terms come from `variables`, symbols and operators.

    Terms that are written alike are one object. `==` makes a formula, so compare terms by `is`.

    Attributes:
        head: Its outermost operator, or the symbol, name or number that it is.
        parts: The terms that the head is applied to.
        sort: The sort of its value, which is `BOOL` for a formula.
        bound: The variables that it binds, if it is a sum, an extreme, an `All` or a probability.
    """

    head: Head
    parts: tuple["Term", ...]
    sort: Sort
    bound: tuple["Term", ...]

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
        return frozenset(own).union(*(part.symbols for part in self.parts))

    def __repr__(self) -> str:
        return text(self)

    def __bool__(self) -> bool:
        raise TypeError(f"{self} is a formula: use &, | and ~, and between(low, x, high)")

    __hash__ = object.__hash__

    def __eq__(self, other: "Operand") -> "Term":  # type: ignore[override]
        other = as_term(other)
        if not (self.sort is other.sort or (self.sort.is_number and other.sort.is_number)):
            raise TypeError(f"{self} is a {self.sort.name}, and {other} a {other.sort.name}")
        return make("=", (self, other), BOOL)

    def __ne__(self, other: "Operand") -> "Term":  # type: ignore[override]
        return ~(self == other)

    def __le__(self, other: "Operand") -> "Term":
        return make("≤", as_numbers(self, other), BOOL)

    def __lt__(self, other: "Operand") -> "Term":
        return make("<", as_numbers(self, other), BOOL)

    def __ge__(self, other: "Operand") -> "Term":
        return as_term(other) <= self

    def __gt__(self, other: "Operand") -> "Term":
        return as_term(other) < self

    def __add__(self, other: "Operand") -> "Term":
        return make("+", as_numbers(self, other))

    def __radd__(self, other: "Operand") -> "Term":
        return as_term(other) + self

    def __neg__(self) -> "Term":
        return make("−", as_numbers(self))

    def __sub__(self, other: "Operand") -> "Term":
        return self + -as_term(other)

    def __rsub__(self, other: "Operand") -> "Term":
        return as_term(other) - self

    def __mul__(self, other: "Operand") -> "Term":
        return make("·", as_numbers(self, other))

    def __rmul__(self, other: "Operand") -> "Term":
        return as_term(other) * self

    def __truediv__(self, other: "Operand") -> "Term":
        return self * make("1/", as_numbers(other))

    def __rtruediv__(self, other: "Operand") -> "Term":
        return as_term(other) / self

    def __pow__(self, power: int) -> "Term":
        if not (isinstance(power, int) and power >= 1):
            raise TypeError(f"a power must be a whole number from 1 up, and not {power}")
        return make("·", as_numbers(self) * power)

    def __abs__(self) -> "Term":
        return make("abs", as_numbers(self))

    def sqrt(self) -> "Term":
        """Its square root. numpy's `sqrt` calls this, so a formula in the code can take terms."""
        return make("√", as_numbers(self))

    def __and__(self, other: "Term") -> "Term":
        return make("and", as_formulas(self, other), BOOL)

    def __or__(self, other: "Term") -> "Term":
        return make("or", as_formulas(self, other), BOOL)

    def __invert__(self) -> "Term":
        return make("not", as_formulas(self), BOOL)


Operand = Term | int | float | Fraction


def make(head: Head, parts: Iterable[Term], sort: Sort = REAL, bound: Iterable[Term] = ()) -> Term:
    """The term with this head and these parts. Equal arguments give the same object."""
    return _interned(head, tuple(parts), sort, tuple(bound))


_interned = cache(Term)


def as_term(value: Operand) -> Term:
    """A number as a term, or a term as it is. A float stands for the decimal that it prints as."""
    return value if isinstance(value, Term) else make(Fraction(str(value)), ())


def fits(term: Term, sort: Sort) -> bool:
    """Whether the term may be an argument of this sort.

    In a finite sort h + 1 may be one too, although it can lie outside the sort.
    """
    if sort is REAL:
        return term.sort.is_number
    return term.sort is sort or (sort.size is not None and _is_whole(term, sort))


def _is_whole(term: Term, sort: Sort) -> bool:
    """Whether the term only adds and subtracts whole numbers, the sort's elements and its size."""
    if isinstance(term.head, Fraction):
        return term.head.denominator == 1
    if term.head in ("+", "−"):
        return all(_is_whole(part, sort) for part in term.parts)
    return term.sort is sort or term is sort.size


def as_numbers(*operands: Operand) -> tuple[Term, ...]:
    """The operands as terms. One that is not a number raises `TypeError`."""
    terms = tuple(map(as_term, operands))
    for term in terms:
        if not term.sort.is_number:
            raise TypeError(f"{term} is a {term.sort.name}, where a number is needed")
    return terms


def as_formulas(*terms: Term) -> tuple[Term, ...]:
    """The terms themselves. One that is not a formula raises `TypeError`."""
    for term in terms:
        if not (isinstance(term, Term) and term.sort is BOOL):
            raise TypeError(f"{term} is not a formula")
    return terms


# Printing

BINDING = {"∀": 0, "⇒": 1, "or": 2, "and": 3, "=": 4, "≤": 4, "<": 4, "+": 5, "−": 5, "·": 6}
TIGHTEST = 7


@cache
def text(term: Term) -> str:
    """The term as plain text, for the report and for messages."""
    head, parts = term.head, term.parts
    inner = ", ".join(map(text, parts))
    if isinstance(head, Fraction):
        return str(head)
    if isinstance(head, Name):
        return head.text
    if isinstance(head, Symbol):
        return f"{head.name}({inner})" if parts else head.name
    if head == "not" and parts[0].head == "∀" and parts[0].parts[0].head == "not":
        return f"(∃{parts[0].bound[0]}: {parts[0].parts[0].parts[0]})"
    if term.bound:
        over = ",".join(map(text, term.bound))
        if head != "∀":
            return f"{head}_{over}[{inner}]"
        return f"∀{over},{inner[1:]}" if parts[0].head == "∀" else f"∀{over}: {inner}"
    if head == "abs":
        return f"|{inner}|"
    if head in ("−", "1/"):
        return head + _within(parts[0], 6 if head == "−" else TIGHTEST)
    if head not in BINDING:
        return f"{head}({inner})"
    if head == "·" and len(parts) == 2 and parts[0] is parts[1]:
        return _within(parts[0], TIGHTEST) + "²"
    level = BINDING[head] + (head in ("⇒", "=", "≤", "<"))
    return _within(parts[0], level) + "".join(_joined(head, part, level) for part in parts[1:])


def lines(formula: Term) -> list[str]:
    """The text of a formula, with each part of a conjunction on a line of its own."""
    if formula.head != "and":
        return [text(formula)]
    first, second = map(lines, formula.parts)
    return [*first, f"and {second[0]}", *second[1:]]


def _joined(head: str, part: Term, level: int) -> str:
    """The text of a later operand, with the operator that joins it to the one before."""
    if head == "+" and part.head == "−":
        return " − " + _within(part.parts[0], 6)
    if head == "·" and part.head == "1/":
        return "/" + _within(part.parts[0], TIGHTEST)
    return (head if head == "·" else f" {head} ") + _within(part, level)


def _within(term: Term, level: int) -> str:
    """The term's text, in brackets if its operator binds less tightly than `level`."""
    head = term.head
    if isinstance(head, Fraction):
        own = TIGHTEST if head >= 0 and head.denominator == 1 else 5
    elif head == "1/":
        own = BINDING["·"]
    else:
        own = BINDING.get(head, TIGHTEST) if isinstance(head, str) else TIGHTEST
    return text(term) if own >= level else f"({text(term)})"
