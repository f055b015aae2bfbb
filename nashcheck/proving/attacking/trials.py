"""Runs a formula on random cases, and counts those in which it could have failed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from nashcheck.claims.evidence import FEWEST_AXIOM_CASES
from nashcheck.proving.attacking.cases import Clause, Worlds, places, resized, small_worlds
from nashcheck.proving.attacking.worlds import Interpretation, OutsideSort, Values
from nashcheck.proving.core.terms import REAL, Symbol

MOST_WORLDS = 400
"""How many worlds are drawn for a formula that rarely applies."""

PLACES = 4
"""How many values of its variables a formula is tried at, in each world."""

Case = tuple[Interpretation, Values]


@dataclass(frozen=True)
class Trial:
    """What running a formula showed.

    Attributes:
        cases: How often it held where it could have failed.
        failure: The first case in which it is false.
        shortfall: Why it ran too rarely, if it did and the author can mend that.
    """

    cases: int = 0
    failure: str | None = None
    shortfall: str | None = None


def weakest(trials: Iterable[Trial]) -> Trial:
    """The trial of a formula from those of its clauses: the first failure, or the fewest cases."""
    found = []
    for trial in trials:
        if trial.failure:
            return trial
        found.append(trial)
    shortfall = next((one.shortfall for one in found if one.shortfall), None)
    return Trial(min(one.cases for one in found), shortfall=shortfall)


def worlds_for(clause: Clause, worlds: Worlds, count: int, seed: int) -> Iterator[Interpretation]:
    """The small worlds, or as many empty ones if the clause needs none."""
    if clause.needs_world:
        return small_worlds(worlds, count, seed)
    return (Interpretation(None) for _ in range(count if clause.variables or clause.sizes else 1))


def cases_in(
    clause: Clause,
    worlds: Iterable[Interpretation],
    seed: int,
    tries: int = PLACES,
    free: Sequence[Symbol] = (),
) -> Iterator[Case]:
    """Random cases in these worlds. The `free` sizes are drawn, as are those with no code."""
    chance = Random(seed)
    sizes = [one for one in clause.sizes if one.meaning is None or one in free]
    for world in worlds:
        for _ in range(tries if sizes else 1):
            sized = resized(world, sizes, clause, chance)
            yield from ((sized, at) for at in places(clause, sized, 2 if sizes else tries, chance))


def try_cases(clause: Clause, cases: Iterable[Case]) -> Trial:
    """Run the clause on each case, until it fails."""
    held = 0
    try:
        for world, at in cases:
            truth = clause.judge(world, at)
            if truth is False:
                return Trial(held, clause.failure(world, at))
            held += bool(truth)
    except OutsideSort as error:
        return Trial(held, str(error))
    return Trial(held)


def try_out(clause: Clause, worlds: Worlds, count: int, seed: int, tries: int = PLACES) -> Trial:
    """Run the clause in this many small worlds, and in more if it rarely applies."""
    drawn = worlds_for(clause, worlds, count, seed)
    trial = try_cases(clause, cases_in(clause, drawn, seed, tries))
    if trial.failure or trial.cases >= FEWEST_AXIOM_CASES:
        return trial
    if clause.lack or clause.is_out_of_reach:
        return replace(trial, shortfall=None if clause.is_out_of_reach else clause.lack)
    if count < MOST_WORLDS:
        return try_out(clause, worlds, MOST_WORLDS, seed, tries)
    has_few_worlds = len(list(worlds_for(clause, worlds, count, seed))) < FEWEST_AXIOM_CASES
    if trial.cases and has_few_worlds and not any(one.sort is REAL for one in clause.variables):
        return trial
    return replace(trial, shortfall="too few worlds meet its conditions and give it a value")
