"""Runs a formula on random cases, and counts those in which it could have failed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from nashcheck.claims.evidence import FEWEST_AXIOM_CASES
from nashcheck.proving.cases import Clause, Worlds, places, resized, small_worlds
from nashcheck.proving.core.terms import REAL, Symbol
from nashcheck.proving.equations import is_out_of_reach, lack
from nashcheck.proving.worlds import Interpretation, OutsideSort, Values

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
    lacking = next(filter(None, map(lack, clause.parts)), None)
    is_hopeless = any(map(is_out_of_reach, clause.parts))
    trial = try_cases(
        clause, cases_in(clause, worlds_for(clause, worlds, count, seed), seed, tries)
    )
    if trial.failure or trial.cases >= FEWEST_AXIOM_CASES or (is_hopeless and not lacking):
        return trial
    if lacking:
        return replace(trial, shortfall=lacking)
    if count < MOST_WORLDS:
        return try_out(clause, worlds, MOST_WORLDS, seed, tries)
    only = len(list(worlds_for(clause, worlds, count, seed))) < FEWEST_AXIOM_CASES
    if trial.cases and only and not any(one.sort is REAL for one in clause.variables):
        return trial
    return replace(trial, shortfall="too few worlds meet its conditions and give it a value")


def can_be_met(clause: Clause, worlds: Worlds, seed: int) -> bool:
    """Whether some case meets the clause's conditions, taking each sort for its samples."""
    drawn = (one.trusting for one in worlds_for(clause, worlds, MOST_WORLDS, seed))
    real = [one for one in clause.conditions if any(part.sort is REAL for part in one.free)]
    return any(
        clause.is_met(world, at) and all(world.exact.holds(one, at) is not False for one in real)
        for world, at in cases_in(clause, drawn, seed)
    )
