"""The cases on which a formula is run: worlds, sizes, and values for its variables."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from random import Random
from typing import Any

from hypothesis.strategies import SearchStrategy

from nashcheck.checking.search.choices import Recipe
from nashcheck.checking.search.replaying import replay
from nashcheck.proving.attacking.equations import (
    LIBRARY,
    ingredients,
    is_out_of_reach,
    is_random,
    is_size,
    lack,
)
from nashcheck.proving.attacking.intervals import Truth, middle
from nashcheck.proving.attacking.worlds import Interpretation, NoValue, Values, landmarks
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import apart_from, spelled_out
from nashcheck.proving.core.terms import COUNT, REAL, Name, Symbol, Term
from nashcheck.proving.writing.defining import tables_of
from nashcheck.proving.writing.instances import conjuncts
from nashcheck.reproducibility import Profile

Worlds = SearchStrategy[Any] | Callable[[int], SearchStrategy[Any]]
"""A Hypothesis strategy, or a function that gives one for the worlds of about a given size."""

SMALL_SIZES = 2, 3, 4
"""The sizes that a function for worlds is asked for, except by an attack."""

LARGE_SIZES = {Profile.QUICK: (8, 16, 32), Profile.FULL: (8, 16, 32, 64, 128)}

STEPS = 0, 0, 1e-6, 1e-3, 0.1, 1
"""How far from a boundary or a landmark a real variable is put."""

TINIEST, LARGEST = 1e-40, 1e4
"""Real variables are drawn between these sizes, unless the formula leads further."""


@dataclass(frozen=True, eq=False)
class Clause:
    """A formula that is to hold, for all values of its variables, wherever some conditions do."""

    conditions: tuple[Term, ...]
    conclusion: Term

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return (*self.conditions, self.conclusion)

    @cached_property
    def certain(self) -> list[Term]:
        """Its conditions that mention no probability."""
        return [one for one in self.conditions if not is_random(one)]

    @cached_property
    def variables(self) -> list[Term]:
        return list({one: None for term in self.terms for one in term.free})

    @cached_property
    def parts(self) -> list[Term]:
        """All the terms that running it may need."""
        return ingredients(self.terms)

    @cached_property
    def lack(self) -> str | None:
        """The first thing that it needs, and that the author left out."""
        return next(filter(None, map(lack, self.parts)), None)

    @cached_property
    def is_out_of_reach(self) -> bool:
        return any(map(is_out_of_reach, self.parts))

    @cached_property
    def needs_trust(self) -> bool:
        """Whether a condition is about all of a sort that is not finite, which no samples show."""
        return any(map(_is_about_all, self.conditions))

    @cached_property
    def sizes(self) -> list[Symbol]:
        """The sizes that it mentions and that no definition fixes."""
        found = [one.head for one in self.parts if is_size(one) and not tables_of(one)]
        return [one for one in found if isinstance(one, Symbol) and not definition_of(one)]

    @cached_property
    def runs_code(self) -> bool:
        """Whether it needs more of a world than sizes."""
        return any(_needs_world(one) and one.head not in self.sizes for one in self.parts)

    @cached_property
    def needs_world(self) -> bool:
        return any(map(_needs_world, self.parts))

    @cached_property
    def boundaries(self) -> list[Term]:
        """Its comparisons, outside sums and the like, that a real variable can tip."""
        return [one for term in self.terms for one in _boundaries(term)]

    def is_met(self, world: Interpretation, at: Values) -> bool:
        return all(world.holds(condition, at) for condition in self.conditions)

    def judge(self, world: Interpretation, at: Values) -> Truth:
        """Whether the conclusion holds, or None if this case cannot tell.

        A failure counts only if it stands in exact arithmetic.
        """
        truth = world.holds(self.conclusion, at) if self.is_met(world, at) else None
        if truth is not False:
            return truth
        is_met = all(world.exact.holds(one, at) is not False for one in self.conditions)
        return world.exact.holds(self.conclusion, at) if is_met else None

    def failure(self, world: Interpretation, at: Values) -> str:
        """The message for a case in which it is false."""
        numbers = ", ".join(f"{one} = {at[one]:.12g}" for one in at if one.sort.is_number)
        message = f"{self.conclusion} is false{f' at {numbers}' if numbers else ''}{world}"
        sides = self.sides(world, at)
        return f"{message}, where its sides are {sides[0]} and {sides[1]}" if sides else message

    def sides(self, world: Interpretation, at: Values) -> list[Any]:
        """The two numbers that the conclusion compares, or none if it is no such comparison."""
        with suppress(NoValue):
            if is_comparison(formula := spelled_out(self.conclusion)):
                return [world.value(part, at) for part in formula.parts]
        return []


def clauses(formula: Term, conditions: Sequence[Term] = ()) -> Iterator[Clause]:
    """The formula cut at each `and`, with its conditions set aside and each `All` opened."""
    whole = spelled_out(formula)
    if whole.head == "∀":
        whole = apart_from(whole, {one for condition in conditions for one in condition.free})
        yield from clauses(whole.parts[0], conditions)
    elif whole.head == "and":
        for part in whole.parts:
            yield from clauses(part, conditions)
    elif whole.head == "⇒":
        yield from clauses(whole.parts[1], [*conditions, whole.parts[0]])
    else:
        yield Clause(tuple(one for part in conditions for one in conjuncts(part)), formula)


def small_worlds(worlds: Worlds, count: int, seed: int) -> Iterator[Interpretation]:
    """About this many worlds. They are drawn as they are needed, and shared by all formulas."""
    for number in range(math.ceil(count / 10)):
        yield from batch(worlds, SMALL_SIZES[number % len(SMALL_SIZES)], seed, number)


def large_worlds(worlds: Worlds, profile: Profile, seed: int) -> Iterator[Interpretation]:
    """About ten worlds of each of the `LARGE_SIZES`. A plain strategy has none."""
    for size in () if isinstance(worlds, SearchStrategy) else LARGE_SIZES[profile]:
        yield from batch(worlds, size, seed)


@cache
def batch(worlds: Worlds, size: int, seed: int, number: int = 1) -> list[Interpretation]:
    """About ten worlds, drawn as the search draws its cases. The first batch has the simplest."""
    inputs, chance = {"world": of_size(worlds, size)}, Random(seed + number)
    recipes = (Recipe(0, is_simplest=not (number or place)) for place in range(10))
    drawn = (replay(inputs, one, chance, lambda case: case["world"]) for one in recipes)
    return [Interpretation(one[0]) for one in drawn if one]


def of_size(worlds: Worlds, size: int) -> SearchStrategy[Any]:
    return worlds if isinstance(worlds, SearchStrategy) else worlds(size)


def resized(
    world: Interpretation, sizes: Sequence[Symbol], clause: Clause, chance: Random
) -> Interpretation:
    """The world with these sizes drawn freely."""
    drawn = {one: _count(landmarks(*clause.terms), chance) for one in sizes}
    return replace(world, sizes=drawn) if drawn else world


def places(clause: Clause, world: Interpretation, count: int, chance: Random) -> list[Values]:
    """Up to this many random values for the clause's variables, which may miss its conditions."""
    if clause.needs_trust and not world.trusts_samples:
        return []
    if not all(world.holds(one, {}) for one in clause.certain if not one.free):
        return []
    try:
        drawn = [_place(clause, world, chance) for _ in range(count if clause.variables else 1)]
    except NoValue:
        return []
    return list({tuple(at.values()): at for at in drawn}.values())


def _place(clause: Clause, world: Interpretation, chance: Random) -> Values:
    """Random values, with real ones moved towards the conditions, and often to a boundary."""
    marks = landmarks(*clause.terms)

    def value(one: Term) -> Any:
        if one.sort is REAL or one.sort is COUNT:
            return _real(marks, chance) if one.sort is REAL else _count(marks, chance)
        elements = world.elements(one.sort)
        if isinstance(elements, range):
            return chance.choice(
                [1, elements[-1], *(chance.randint(1, elements[-1]) for _ in "ab")]
            )
        return chance.choice(elements)

    at = {one: value(one) for one in clause.variables}
    movable = [one for one in clause.certain if _reals(one)]
    for _ in range(4 * len(movable)):
        unmet = next((one for one in movable if not world.holds(one, at)), None)
        if unmet is None:
            break
        if _boundaries(unmet) and chance.random() < 0.3 + 0.6 * (unmet.head == "="):
            at = _at_boundary(chance.choice(_boundaries(unmet)), world, at, chance)
        else:
            one = chance.choice(_reals(unmet))
            at[one] = value(one)
    if clause.boundaries and chance.random() < 0.4:
        moved = _at_boundary(chance.choice(clause.boundaries), world, at, chance)
        return moved if all(world.holds(one, moved) for one in movable) else at
    return at


def _real(marks: Sequence[float], chance: Random) -> float:
    """A number at or near a landmark, between two, or of any size."""
    kind = chance.random()
    if kind < 0.3:
        return chance.choice(marks) + _step(chance)
    if kind > 0.97:  # code often treats tiny numbers apart
        return float(f"{TINIEST ** chance.random():.4g}")
    if kind < 0.7:
        value = chance.uniform(*chance.choices(marks, k=2)) if kind < 0.55 else chance.random()
    else:
        value = chance.choice([1, 1, -1]) * LARGEST ** chance.triangular(-1, 1)
    return float(f"{value:.4g}")


def _count(marks: Sequence[float], chance: Random) -> int:
    """A whole number from 1 up: a small one, one beside a landmark, or one of any size."""
    beside = int(abs(chance.choice(marks))) + chance.randint(-1, 1)
    wide = int(LARGEST ** (chance.random() ** 2))
    return max(chance.choice([chance.randint(1, 5), beside, wide, wide]), 1)


def _step(chance: Random) -> float:
    return chance.choice([1, -1]) * chance.choice(STEPS)


def _at_boundary(
    comparison: Term, world: Interpretation, at: Values, chance: Random
) -> dict[Term, Any]:
    """The values with one real variable moved to where the sides are equal, or just beside."""
    one = chance.choice(_reals(comparison))
    difference = comparison.parts[0] - comparison.parts[1]

    def gap(value: float) -> float:
        return middle(world.value(difference, {**at, one: value}))

    with suppress(NoValue):
        old, new = at[one] + 0.5, at[one]
        before = gap(old)
        for _ in range(12):  # the secant method
            now = gap(new)
            if not now or now == before or not math.isfinite(now - before):
                break
            old, new, before = new, new - now * (new - old) / (now - before), now
        if abs(new) <= LARGEST**3:
            is_equation = comparison.head == "=" and chance.random() < 0.8
            near = round(new, 9) if abs(round(new, 9) - new) < 1e-12 else new
            return {**at, one: near + (0 if is_equation else _step(chance))}
    return dict(at)


def _reals(term: Term) -> list[Term]:
    return [one for one in term.free if one.sort is REAL]


def is_comparison(term: Term) -> bool:
    return term.head in ("≤", "<", "=") and term.parts[0].sort.is_number


@cache
def _boundaries(term: Term) -> list[Term]:
    term = spelled_out(term)
    if term.bound or not _reals(term):
        return []
    own = [term] if is_comparison(term) else []
    return own + [one for part in term.parts for one in _boundaries(part)]


def _is_about_all(formula: Term) -> bool:
    whole = spelled_out(formula)
    return whole.head == "∀" and (whole.bound[0].sort.size is None or _is_about_all(whole.parts[0]))


def _needs_world(term: Term) -> bool:
    if isinstance(term.head, Symbol):
        return term.head.meaning is not None and term.head not in LIBRARY
    return isinstance(term.head, Name) and not term.sort.is_number
