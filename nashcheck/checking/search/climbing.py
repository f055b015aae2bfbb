"""The optimiser: CMA-ES from many starts, in a race, with jumps to corners and to other sizes."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.checking.search.choices import Address, Choice, Recipe
from nashcheck.checking.tally import Tally
from reference_impl import Array

RACE = (12, 100), (4, 300), (2, 600)
"""How many climbers run each leg of a race, and for how many evaluations."""

POLISH = 800
"""Jumps from the best case so far, between races."""

PATIENCE = 12
"""CMA-ES starts again after this many generations without a gain."""

GAIN = 1e-4

Cut = Sequence[float | None]
"""For each leading axis, a place from 0 to 1 along it, or None for all of it.

One cut serves all of a case's arrays, whose leading axes often mean the same: step, then state.
"""


@dataclass(frozen=True, eq=False)
class Trial:
    """A case, with the choices behind it and what the check made of it."""

    recipe: Recipe
    choices: dict[Address, Choice]
    case: dict[str, Any]
    tally: Tally

    def nearness(self, aim: int | None = None) -> float:
        """That of the comparison at which a climber aims, or else the largest."""
        values = self.tally.nearness
        return max(values if aim is None else values[aim : aim + 1], default=-np.inf)

    @cached_property
    def layout(self) -> tuple[object, ...]:
        """What stays the same while only numbers change, and no size."""
        return tuple((address, np.shape(one.value)) for address, one in self.choices.items())

    def changed(self, values: dict[Address, Any]) -> Recipe:
        return Recipe(self.recipe.family, self.recipe.values | values)


Evaluate = Callable[[Recipe], Trial | None]


def climb(evaluate: Evaluate, starts: Iterator[Trial], rng: Generator) -> None:
    """Race climbers from the starts, again and again, until `evaluate` raises or none is left."""
    leader = next(starts, None)
    if leader is None:
        return
    for number in count():
        polisher = Climber(leader, evaluate, rng)
        for _ in islice(polisher.jumps(), POLISH if number else POLISH // 8):
            leader = polisher.best
        aim = _open_comparison(leader, rng) if number % 2 else None
        climbers = [Climber(one, evaluate, rng, aim) for one in islice(starts, RACE[0][0] - 1)]
        climbers.append(Climber(leader, evaluate, rng, aim))
        for runners, evaluations in RACE:
            climbers.sort(key=lambda one: one.promise, reverse=True)
            for climber in climbers[:runners]:
                climber.advance(evaluations * (1 + number // 3))
        leader = max([leader, *(one.best for one in climbers)], key=Trial.nearness)


def _open_comparison(leader: Trial, rng: Generator) -> int | None:
    """A comparison that is true and tight must not draw all the climbers from the others."""
    others = [k for k, value in enumerate(leader.tally.nearness) if -np.inf < value < 0.99]
    return int(rng.choice(others)) if others and leader.nearness() >= 0.99 else None


class Climber:
    """One line of ascent. Each of its generators makes one evaluation for each item."""

    def __init__(
        self, start: Trial, evaluate: Evaluate, rng: Generator, aim: int | None = None
    ) -> None:
        self.best = start
        self.evaluate = evaluate
        self.rng = rng
        self.aim = aim
        self.promise = self.height
        self.steps = self._steps()

    @property
    def height(self) -> float:
        return self.best.nearness(self.aim)

    def advance(self, evaluations: int) -> None:
        """Its promise is then its height, and as much again as it gained in the second half."""
        heights = [self.height for _ in islice(self.steps, evaluations)]
        gain = self.height - heights[evaluations // 2] if self.height > -np.inf else 0
        self.promise = self.height + min(gain, 1) - (gain < GAIN)

    def jumps(self) -> Iterator[None]:
        """Change a choice or two at a time: a size, or part of an array."""
        while True:
            movable = [item for item in self.best.choices.items() if item[1].is_movable]
            weights = np.array([np.size(choice.value) ** 0.5 for _, choice in movable])
            changes = {}
            for _ in range(self.rng.geometric(0.7) if movable else 0):
                address, choice = movable[self.rng.choice(len(movable), p=weights / weights.sum())]
                changes[address] = _jumped(choice, self.rng)
            if self.rng.random() < 0.1:
                cut = _cut(self.rng, 0.3)
                changes |= {at: _spread(one, cut) for at, one in movable if np.ndim(one.value) > 1}
            self._try(changes)
            yield

    def _steps(self) -> Iterator[None]:
        tied = self.rng.random() < 0.6
        while True:
            start = self.best
            free: list[Address] = []
            yield from self._find_free(start, free)
            if free:
                yield from self._evolve(start, free, tied)
            yield from islice(self.jumps(), 100)
            tied = self.rng.random() < 0.4

    def _try(self, changes: dict[Address, Any], start: Trial | None = None) -> Trial | None:
        trial = self.evaluate((start or self.best).changed(changes))
        if trial is not None and trial.nearness(self.aim) >= self.height:
            self.best = trial
        return trial

    def _find_free(self, start: Trial, free: list[Address]) -> Iterator[None]:
        """Fill `free` with the choices that CMA-ES can move: all but sizes and seeds."""
        for address, choice in start.choices.items():
            if not choice.is_movable:
                continue
            low, high = choice.ends
            is_wide = high - low > 100
            probes = {(low + high) // 2 + k for k in (0, 1)} if is_wide else {low, high}
            trials: list[Trial] = []
            for value in sorted(probes) if choice.is_discrete else ():
                trials += filter(None, [self._try({address: value}, start)])
                yield
            is_size = any(one.layout != start.layout for one in trials)
            heights = [one.nearness() for one in trials] if is_wide else []
            is_seed = not np.allclose(heights[:1], heights[-1:], rtol=5 / (high - low))
            if not (is_size or is_seed):
                free.append(address)

    def _evolve(self, start: Trial, free: Sequence[Address], tied: bool) -> Iterator[None]:
        """One run of CMA-ES. If `tied`, each array is constant along some of its axes."""
        choices = [start.choices[address] for address in free]
        cut = _cut(self.rng, 0.45) if tied else []
        parts = [np.asarray(one.position[_part(one, cut)]) for one in choices]
        cuts = np.cumsum([part.size for part in parts])
        origin = np.concatenate([*(part.ravel() for part in parts), [0]])  # CMA-ES needs two
        strategy = _cma(origin, self.rng.choice([0.1, 0.3, 0.5, 0.5]), self.rng)
        record, idle = -np.inf, 0
        while idle < PATIENCE:
            points, heights = strategy.ask(), []
            for point in points:
                changes = {}
                for address, choice, part, piece in zip(
                    free, choices, parts, np.split(point, cuts), strict=False
                ):
                    position = np.broadcast_to(piece.reshape(part.shape), choice.position.shape)
                    changes[address] = choice.at(position)
                trial = self._try(changes, start)
                heights.append(-np.inf if trial is None else trial.nearness(self.aim))
                yield
            with warnings.catch_warnings(action="ignore"):
                strategy.tell(points, list(-np.clip(heights, -1e30, 1e30)))
            idle = 0 if max(heights) > record + GAIN else idle + 1
            record = max(record, *heights)


def _cma(origin: Array, spread: float, rng: Generator) -> Any:
    with warnings.catch_warnings(action="ignore"):
        import cma

        options = {
            "CMA_diagonal": len(origin) > 20,
            "randn": lambda *shape: rng.standard_normal(shape),
            "seed": np.nan,
            "verbose": -9,
            "signals_filename": "",
        }
        return cma.CMAEvolutionStrategy(origin, spread, options)


def _cut(rng: Generator, share: float) -> Cut:
    """A place along about this share of the axes. Half the time they are the leading ones."""
    chosen = rng.random(4) < share
    if rng.random() < 0.5:
        chosen = np.arange(4) < max(chosen.sum(), 1)
    return [rng.random() if one else None for one in chosen]


def _part(choice: Choice, cut: Cut) -> tuple[slice, ...]:
    """The entries of an array that lie at the cut. A distribution stays whole."""
    shape = choice.position.shape[:-1] if choice.kind == "simplex" else choice.position.shape
    return tuple(
        slice(None) if place is None else slice(int(place * length), int(place * length) + 1)
        for place, length in zip(cut, shape, strict=False)
    )


def _spread(choice: Choice, cut: Cut) -> Any:
    """The array with what lies at the cut repeated all along it."""
    return np.broadcast_to(choice.value[_part(choice, cut)], choice.value.shape)


def _jumped(choice: Choice, rng: Generator) -> Any:
    """The value with a part of it sent to a corner, copied from elsewhere, or shifted."""
    if choice.is_discrete and rng.random() < 0.6:
        step = int(rng.choice([-2, -1, 1, 2]))
        return min(max(choice.value + step, choice.low), choice.high)
    position = choice.position.copy()
    cut = _cut(rng, 0.75)
    part = _part(choice, cut)
    row = position.shape[-1:] if choice.kind == "simplex" else ()
    move = rng.random()
    if move < 0.4:
        position[part] = rng.integers(2, size=row)
    elif move < 0.6:
        elsewhere = [place and rng.random() for place in cut]
        position[part] = choice.position[_part(choice, elsewhere)]
    else:
        position[part] += rng.normal(0, 10 ** rng.uniform(-2.5, 0), row)
    return choice.at(position)


def simplified(trial: Trial, evaluate: Evaluate) -> Trial:
    """A failing trial with smaller sizes and rounder numbers, as far as it still fails."""
    for level in 0, 1, 2, 0, 3:
        for address in list(trial.choices):
            choice = trial.choices.get(address)
            for value in _simpler(choice, level) if choice and choice.is_movable else ():
                other = evaluate(trial.changed({address: value}))
                if other is not None and other.tally.failure:
                    trial = other
                    break
    return trial


def _simpler(choice: Choice, level: int) -> Iterator[Any]:
    """At level 0 the values nearest to zero, and then the value to level − 1 decimals."""
    if level == 0 and choice.is_discrete:
        least = min(max(0, choice.low), choice.high)
        yield from range(int(least), int(min(choice.value, least + 8)))
    elif not choice.is_discrete:
        value = np.round(choice.value, level - 1) if level else np.zeros_like(choice.value)
        value = np.asarray(value + 0.0).clip(choice.low, choice.high)
        if not np.array_equal(value, choice.value):
            yield value
