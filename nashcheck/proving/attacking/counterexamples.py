"""Looks for a counterexample to a formula with the search for a worst case."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from hypothesis import strategies as st

from nashcheck.checking.run import Run, Tally
from nashcheck.checking.search.worst_case import WorstCaseSearch
from nashcheck.proving.attacking.cases import (
    LARGEST,
    SMALL_SIZES,
    Clause,
    Worlds,
    is_comparison,
    of_size,
)
from nashcheck.proving.attacking.intervals import middle
from nashcheck.proving.attacking.worlds import Interpretation, NoValue, OutsideSort, Values
from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.terms import COUNT, REAL, Term
from nashcheck.reproducibility import Profile

EVALUATIONS = {Profile.QUICK: 200, Profile.FULL: 2000}
"""The cases that the optimiser tries in each round."""

WORLD_COST = 4
"""A round that builds a new world for each case tries so many times fewer."""

ZOOMS = 1, 0.1
"""Later rounds keep the worst case, but for its real variables, which move by this part at most."""

REACH = math.asinh(LARGEST)
REALS = st.floats(-1, 1).map(lambda position: math.sinh(REACH * position))
COUNTS = st.floats(0, 1).map(lambda position: round(LARGEST ** (position**2)))


def excess(world: Interpretation, formula: Term, at: Values) -> float:
    """How false the formula is, from −1 to 1. It is above 0 about where the formula fails."""
    formula = spelled_out(formula)
    head = formula.head

    def of_parts() -> Iterator[float]:
        return (excess(world, part, at) for part in formula.parts)

    with suppress(NoValue):
        if is_comparison(formula):
            left, right = (middle(world.value(part, at)) for part in formula.parts)
            part = (left - right) / (abs(left) + abs(right) + 1e-9)
            return -1 if math.isnan(part) else abs(part) if head == "=" else part
        if head in ("and", "or"):
            return max(of_parts()) if head == "and" else min(of_parts())
        if head in ("not", "⇒"):
            first, *rest = of_parts()
            return min([-first, *rest])
        if head == "∀":
            return max(excess(world, formula.parts[0], one) for one in world.each(formula, at))
    return 1 if world.holds(formula, at) is False else -1


class _Drawn:
    """A world inside a case. The search pickles each case, and a world may not allow that."""

    numbers = count()

    def __init__(self, world: Any) -> None:
        self.world, self.number = world, next(self.numbers)

    def __repr__(self) -> str:
        return repr(self.world)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return int, (self.number,)


def search(clause: Clause, worlds: Worlds, profile: Profile, seed: int) -> str | None:
    """The failure that the optimiser finds, by moving the world and the variables, or None."""
    free = [one for one in clause.sizes if one.meaning is None]
    inputs: dict[str, st.SearchStrategy[Any]] = {}
    inputs |= {f"variable {k}": _choices(one) for k, one in enumerate(clause.variables)}
    inputs |= {f"size {k}": COUNTS for k in range(len(free))}
    if clause.needs_world:
        inputs["world"] = of_size(worlds, SMALL_SIZES[-1]).map(_Drawn)

    def judge(case: dict[str, Any]) -> Tally:
        sizes = {one: case[f"size {k}"] for k, one in enumerate(free)}
        world = Interpretation(case["world"].world if clause.needs_world else None, sizes)
        tally = Tally(cases=1, non_vacuous=1, nearness=[-math.inf])
        try:
            at = {
                one: _chosen(one, case[f"variable {k}"], world)
                for k, one in enumerate(clause.variables)
            }
            tally.nearness = [_nearness(clause, world, at)]
            if clause.judge(world, at) is False:
                tally.failure = clause.failure(world, at)
        except OutsideSort as error:
            tally.failure = str(error)
        except NoValue:
            pass
        return tally

    reals = [f"variable {k}" for k, one in enumerate(clause.variables) if one.sort is REAL]
    run = Run(profile, seed, is_control=True, cases=20, evaluations=EVALUATIONS[profile])
    first = replace(run, evaluations=run.evaluations / WORLD_COST) if clause.needs_world else run
    searching = WorstCaseSearch(judge, [inputs], first)
    can_climb = reals or (inputs and spelled_out(clause.conclusion).head != "=")
    failure = searching.find().failure if can_climb else None
    for width in ZOOMS:
        if reals and searching.leaders and not failure:
            best = searching.leaders[0].case
            near = {name: st.just(value) for name, value in best.items()}
            near |= {name: _near(best[name], width) for name in reals}
            searching = WorstCaseSearch(judge, [near], run)
            failure = searching.find().failure
    return failure


def _near(value: float, width: float) -> st.SearchStrategy[float]:
    return st.floats(-1, 1).map(lambda position: value + position * width * (abs(value) + 0.01))


def _choices(one: Term) -> st.SearchStrategy[float]:
    return REALS if one.sort is REAL else COUNTS if one.sort is COUNT else st.floats(0, 1)


def _chosen(one: Term, choice: float, world: Interpretation) -> Any:
    """The variable's value. For a sort with elements, the choice is a position among them."""
    if one.sort is REAL or one.sort is COUNT:
        return choice
    elements = world.elements(one.sort)
    return elements[min(int(choice * len(elements)), len(elements) - 1)]


def _nearness(clause: Clause, world: Interpretation, at: Values) -> float:
    """From 0 to 2 where the conditions hold, and above 1 in a failure. Elsewhere it is below 0."""
    for number, condition in enumerate(clause.conditions):
        if not world.holds(condition, at):
            return number - len(clause.conditions) - abs(excess(world, condition, at))
    return 1 + excess(world, clause.conclusion, at)
