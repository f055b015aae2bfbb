"""The formulas that proofs are made of. They are written with Python's own operators.

Every function is total: x/0 is 0, and so is the root of a negative number.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

Meaning = Callable[..., Any]
"""What a symbol stands for: a function of a world, and of the values of the symbol's arguments."""


@dataclass(frozen=True, eq=False)
class Sort:
    """A set that is not empty. `samples(world)` gives some of its elements, to try facts on.

    With a `size` it is finite: it is the numbers from 1 to that size.
    """

    name: str
    samples: Callable[[Any], Sequence[Any]] | None = None
    size: "Term | None" = None

    def __post_init__(self) -> None:
        if self.size is not None and (self.size.sort is not COUNT or self.size.free):
            raise TypeError(f"{self.size} may be 0, or may vary: make a finite sort with `finite`")

    @property
    def is_number(self) -> bool:
        return self is REAL or self is COUNT or self.size is not None


REAL = Sort("real", lambda world: (-1.5, 0, 0.25, 0.5, 1, 3, 40))
COUNT = Sort("count", lambda world: (1, 2, 5))
"""The whole numbers from 1 up."""
BOOL = Sort("truth value")


@dataclass(frozen=True, eq=False)
class Symbol:
    """A function of which the solver knows only what it is told. Call it to make a term."""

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
    """The head of a variable."""

    text: str


Head = str | Symbol | Name | Fraction


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """An operator with its `parts`, in which it binds the variables in `bound`.

    Terms that are written alike are one object. `==` makes a formula, so compare terms by `is`.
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
        own = [self.head] if isinstance(self.head, Symbol) else []
        return frozenset(own).union(*(part.symbols for part in self.parts))

    def __repr__(self) -> str:
        from nashcheck.proving.printing import text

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
        return make("≤", _numbers(self, other), BOOL)

    def __lt__(self, other: "Operand") -> "Term":
        return make("<", _numbers(self, other), BOOL)

    def __ge__(self, other: "Operand") -> "Term":
        return as_term(other) <= self

    def __gt__(self, other: "Operand") -> "Term":
        return as_term(other) < self

    def __add__(self, other: "Operand") -> "Term":
        return make("+", _numbers(self, other))

    def __radd__(self, other: "Operand") -> "Term":
        return as_term(other) + self

    def __neg__(self) -> "Term":
        return make("−", _numbers(self))

    def __sub__(self, other: "Operand") -> "Term":
        return self + -as_term(other)

    def __rsub__(self, other: "Operand") -> "Term":
        return as_term(other) - self

    def __mul__(self, other: "Operand") -> "Term":
        return make("·", _numbers(self, other))

    def __rmul__(self, other: "Operand") -> "Term":
        return as_term(other) * self

    def __truediv__(self, other: "Operand") -> "Term":
        return self * make("1/", _numbers(other))

    def __rtruediv__(self, other: "Operand") -> "Term":
        return as_term(other) / self

    def __pow__(self, power: int) -> "Term":
        if not (isinstance(power, int) and power >= 1):
            raise TypeError(f"a power must be a whole number from 1 up, and not {power}")
        return make("·", _numbers(self) * power)

    def __abs__(self) -> "Term":
        return make("abs", _numbers(self))

    def sqrt(self) -> "Term":
        """numpy's `sqrt` calls this, so a formula in the code can be applied to terms."""
        return make("√", _numbers(self))

    def __and__(self, other: "Term") -> "Term":
        return make("and", _formulas(self, other), BOOL)

    def __or__(self, other: "Term") -> "Term":
        return make("or", _formulas(self, other), BOOL)

    def __invert__(self) -> "Term":
        return make("not", _formulas(self), BOOL)


Operand = Term | int | float | Fraction
Variables = Term | Sequence[Term]


def make(head: Head, parts: Iterable[Term], sort: Sort = REAL, bound: Iterable[Term] = ()) -> Term:
    return _interned(head, tuple(parts), sort, tuple(bound))


_interned = cache(Term)


def as_term(value: Operand) -> Term:
    """A float stands for the decimal that it prints as."""
    return value if isinstance(value, Term) else make(Fraction(str(value)), ())


def variables(names: str, sort: Sort = REAL) -> list[Term]:
    """One variable for each of the names, which spaces separate."""
    return [make(Name(name), (), sort) for name in names.split()]


def finite(name: str, size: str, meaning: Meaning | None = None) -> tuple[Sort, Term]:
    """A finite sort and its size, which may be any whole number from 1 up."""
    count = Symbol(size, (), COUNT, meaning)()
    return Sort(name, size=count), count


def symbol(name: str, *domain: Sort, sort: Sort = REAL) -> Callable[[Meaning], Symbol]:
    """Declare a symbol that means the decorated function."""
    return lambda meaning: Symbol(name, domain, sort, meaning)


def sqrt(value: Operand) -> Term:
    return as_term(value).sqrt()


def between(low: Operand, value: Term, high: Operand) -> Term:
    return (as_term(low) <= value) & (value <= high)


def implies(condition: Term, consequence: Term) -> Term:
    return make("⇒", _formulas(condition, consequence), BOOL)


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    return make("if", _formulas(condition) + _numbers(then, otherwise))


def Sum(over: Variables, term: Operand) -> Term:
    return _bind("Σ", _finite(over), _numbers(term)[0], REAL)


def Max(over: Term, term: Term) -> Term:
    return _bind("max", _finite(over), _numbers(term)[0], REAL)


def Min(over: Term, term: Term) -> Term:
    return _bind("min", _finite(over), _numbers(term)[0], REAL)


def arg(extreme: Term) -> Term:
    """The first place at which a `Max` or a `Min` is reached."""
    if extreme.head not in ("max", "min"):
        raise TypeError(f"{extreme} is no Max or Min")
    return make(f"arg{extreme.head}", extreme.parts, extreme.bound[0].sort, extreme.bound)


def All(over: Variables, formula: Term) -> Term:
    return _bind("∀", listed(over), _formulas(formula)[0], BOOL)


def Exists(over: Variables, formula: Term) -> Term:
    return ~All(over, ~formula)


def Pr(over: Term, event: Term) -> Term:
    """The probability of the event, where the variable is drawn by the one law of its sort."""
    return _bind("Pr", listed(over), _formulas(event)[0], REAL)


def listed(over: Variables) -> list[Term]:
    found = [over] if isinstance(over, Term) else list(over)
    for one in found:
        if not isinstance(one.head, Name):
            raise TypeError(f"{one} is not a variable")
    return found


def fits(term: Term, sort: Sort) -> bool:
    """Whether it may stand for an element. In a finite sort so may h + 1, which can lie outside."""
    if sort is REAL:
        return term.sort.is_number
    return term.sort is sort or (sort.size is not None and _is_whole(term, sort))


def substitute(term: Term, chosen: Mapping[Term, Operand]) -> Term:
    """Replace free variables, all at once. A bound variable that would capture is renamed."""
    values = {one: as_term(value) for one, value in chosen.items() if one in term.free}
    if not values:
        return term
    if isinstance(term.head, Name):
        return values[term]
    incoming = {one for value in values.values() for one in value.free}
    taken = {*incoming, *term.free, *term.bound}
    for one in term.bound:
        if one in incoming:
            values[one] = unused(one, taken)
            taken.add(values[one])
    parts = [substitute(part, values) for part in term.parts]
    return make(term.head, parts, term.sort, [values.get(one, one) for one in term.bound])


def unused(variable: Term, taken: set[Term]) -> Term:
    """The variable, with as many primes as it needs to differ from all of these."""
    while variable in taken:
        assert isinstance(variable.head, Name)
        variable = make(Name(variable.head.text + "′"), (), variable.sort)
    return variable


def _is_whole(term: Term, sort: Sort) -> bool:
    if isinstance(term.head, Fraction):
        return term.head.denominator == 1
    if term.head in ("+", "−"):
        return all(_is_whole(part, sort) for part in term.parts)
    return term.sort is sort or term is sort.size


def _bind(head: str, over: Sequence[Term], body: Term, sort: Sort) -> Term:
    for one in reversed(over):
        body = make(head, (body,), sort, (one,))
    return body


def _finite(over: Variables) -> list[Term]:
    for one in listed(over):
        if one.sort.size is None:
            raise TypeError(f"sums and extremes are over finite sorts, and {one} has none")
    return listed(over)


def _numbers(*operands: Operand) -> tuple[Term, ...]:
    terms = tuple(map(as_term, operands))
    for term in terms:
        if not term.sort.is_number:
            raise TypeError(f"{term} is a {term.sort.name}, where a number is needed")
    return terms


def _formulas(*terms: Term) -> tuple[Term, ...]:
    for term in terms:
        if not (isinstance(term, Term) and term.sort is BOOL):
            raise TypeError(f"{term} is not a formula")
    return terms
