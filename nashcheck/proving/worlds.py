"""Runs formulas on the code. A *world* is one case, in which each symbol has its meaning."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import hypothesis
from hypothesis.strategies import SearchStrategy

from nashcheck.checking.comparisons import TOLERANCE
from nashcheck.proving.core.rules import Source
from nashcheck.proving.core.terms import COUNT, Name, Sort, Symbol, Term

Values = Mapping[Term, Any]

ASSERTED, EXACT, DENIED = 1, 0, -1
"""How a formula is used: as a claim, as a plain value, or negated, as a condition is."""


PLACES = 4
"""How many values of its variables a fact is tried at, in each world."""

OPERATIONS: dict[str, Any] = {
    "+": lambda *terms: math.fsum(terms),
    "·": lambda *factors: math.prod(factors),
    "−": lambda x: -x,
    "1/": lambda x: 1 / x if x else 0,
    "√": lambda x: math.sqrt(max(x, 0)),
    "abs": abs,
    "Σ": math.fsum,
    "max": max,
    "min": min,
    "argmax": lambda values: 1 + values.index(max(values)),
    "argmin": lambda values: 1 + values.index(min(values)),
}


class OutsideSort(ValueError):
    """The code gave a symbol a value that the solver takes it never to have."""


class Interpretation:
    """The values of terms in one world. The code runs once for each symbol and arguments."""

    def __init__(self, world: Any) -> None:
        self.world = world
        self.known: dict[tuple[Any, ...], Any] = {}

    def holds(self, formula: Term, at: Values, stance: int = ASSERTED) -> bool:
        """Whether the formula is true at these values of its variables.

        Rounding is forgiven in what is asserted. A condition, which is denied, must hold exactly.
        """
        parts = formula.parts
        match formula.head:
            case "and":
                return all(self.holds(part, at, stance) for part in parts)
            case "or":
                return any(self.holds(part, at, stance) for part in parts)
            case "not":
                return not self.holds(parts[0], at, -stance)
            case "⇒":
                return not self.holds(parts[0], at, -stance) or self.holds(parts[1], at, stance)
            case "∀":
                return all(self.holds(parts[0], one, stance) for one in self._each(formula, at))
            case "≤" | "<" | "=":
                left, right = (self.value(part, at) for part in parts)
                if not parts[0].sort.is_number:
                    return bool(left == right)
                if not math.isfinite(left - right):
                    raise OverflowError(f"{formula} compares {left} with {right}")
                if formula.head == "<":
                    return bool(left < right)
                excess = abs(left - right) if formula.head == "=" else left - right
                return bool(excess <= (stance == ASSERTED) * TOLERANCE * (1 + abs(right)))
        return bool(self.value(formula, at))

    def value(self, term: Term, at: Values) -> Any:
        """The term's value at these values of its variables."""
        head = term.head
        if isinstance(head, Name):
            return at[term]
        if isinstance(head, Fraction):
            return int(head) if head.denominator == 1 else float(head)
        key = (id(term), *[at[one] for one in term.free])
        if key not in self.known:
            self.known[key] = self._computed(term, at)
        return self.known[key]

    def elements(self, sort: Sort) -> Sequence[Any]:
        """All the elements of a finite sort in this world, or the samples of any other."""
        if sort.size is not None:
            return range(1, self.value(sort.size, {}) + 1)
        assert sort.samples is not None
        return sort.samples(self.world)

    def _computed(self, term: Term, at: Values) -> Any:
        head, parts = term.head, term.parts
        if isinstance(head, Symbol):
            return self._called(head, [self.value(part, at) for part in parts])
        if head == "if":
            return self.value(parts[1] if self.holds(parts[0], at, EXACT) else parts[2], at)
        if head not in OPERATIONS:
            return self.holds(term, at, EXACT)
        assert isinstance(head, str)
        if term.bound:
            return OPERATIONS[head]([self.value(parts[0], one) for one in self._each(term, at)])
        return OPERATIONS[head](*[self.value(part, at) for part in parts])

    def _called(self, symbol: Symbol, arguments: list[Any]) -> Any:
        key = (symbol, *arguments)
        if key not in self.known:
            assert symbol.meaning is not None
            pairs = zip(arguments, symbol.domain, strict=True)
            whole = [one if sort.size is None else int(one) for one, sort in pairs]
            value = symbol.meaning(self.world, *whole)
            if not self._belongs(value, symbol.sort):
                raise OutsideSort(
                    f"{symbol.name} gives {value}, which is no {symbol.sort.name},"
                    f" in the world {self.world}"
                )
            self.known[key] = value
        return self.known[key]

    def _belongs(self, value: Any, sort: Sort) -> bool:
        if sort is COUNT:
            return bool(value >= 1 and value % 1 == 0)
        return sort.size is None or bool(value % 1 == 0 and int(value) in self.elements(sort))

    def _each(self, binder: Term, at: Values) -> Iterator[Values]:
        """The values `at`, extended by each choice of values for the binder's variables."""
        for values in product(*(self.elements(one.sort) for one in binder.bound)):
            yield {**at, **dict(zip(binder.bound, values, strict=True))}


@dataclass(frozen=True)
class FactResult:
    """The result of running a fact: the `cases` in which it held, and its first `failure`."""

    cases: int
    failure: str | None = None


@cache
def can_run(term: Term) -> bool:
    """Whether a world can give the term a value. It gives none to a probability."""
    if term.head == "Pr" or (isinstance(term.head, Symbol) and term.head.meaning is None):
        return False
    if isinstance(term.head, Name) and term.sort.size is None:
        return term.sort.samples is not None
    sizes = [term.sort.size] if term.sort.size is not None else []
    return all(map(can_run, [*term.parts, *term.bound, *sizes]))


def draw(worlds: SearchStrategy[Any], count: int, seed: int) -> list[Interpretation]:
    """Draw about this many worlds, in short runs of Hypothesis, as long ones repeat themselves."""
    found: list[Interpretation] = []

    def keep(world: Any) -> None:
        found.append(Interpretation(world))

    settings = hypothesis.settings(
        max_examples=11,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    for number in range(math.ceil(count / 10)):
        first = len(found)
        hypothesis.seed(seed + number)(settings(hypothesis.given(worlds)(keep)))()
        if number:
            del found[first]  # each round starts with the same simplest world
    return found


def occasions(
    conditions: Sequence[Term],
    rest: Term,
    worlds: Sequence[Interpretation],
    seed: int,
    stance: int = DENIED,
) -> Iterator[tuple[Interpretation, Values]]:
    """Yield each world with random values for the variables, wherever the conditions hold.

    The variables of the formula `rest` get values too.
    """
    chance = random.Random(seed)
    free = list({one: None for term in (*conditions, rest) for one in term.free})
    for world in worlds:
        choices = [world.elements(one.sort) for one in free]
        places = {tuple(map(chance.choice, choices)): None for _ in range(PLACES)}
        for place in places:
            at = dict(zip(free, place, strict=True))
            if all(world.holds(condition, at, stance) for condition in conditions):
                yield world, at


def try_out(fact: Source, worlds: Sequence[Interpretation], seed: int) -> FactResult:
    """Run a fact in each world, wherever its conditions hold, until it fails."""
    conditions = list(fact.given)
    formula = fact.formula
    while formula.head == "⇒":
        condition, formula = formula.parts
        conditions.append(condition)
    cases = 0
    try:
        for world, at in occasions(conditions, formula, worlds, seed):
            if not world.holds(formula, at):
                numbers = ", ".join(f"{one} = {at[one]}" for one in at if one.sort.is_number)
                place = f" at {numbers}" if numbers else ""
                return FactResult(cases, f"{formula} is false{place} in the world {world.world}")
            cases += 1
    except OutsideSort as error:
        return FactResult(cases, str(error))
    return FactResult(cases)
