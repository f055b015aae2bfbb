"""The optimiser: sprints of greedy jumps, by turns with races in which CMA-ES takes part.

Each generator here makes one evaluation for each item, so its caller can pause it at any point.
"""

import warnings
from collections import abc, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.checking.search.choices import Address, Choice, Recipe
from nashcheck.checking.search.jumps import Changes, away_from, jump, part_at, random_cut
from nashcheck.checking.tally import Tally
from reference_impl import Array

SPRINTS = 1200
"""Evaluations after which no further sprint starts, until the next race has been run."""

STALL = 150
PROGRESS = 0.03
"""A sprint ends once `STALL` evaluations gain less than this share of the way to 1, or from 0."""

RACE = (12, 100), (4, 300), (2, 600)
"""How many climbers run each leg of a race, and for how many evaluations."""

PATIENCE = 12
"""CMA-ES starts again after this many generations without a gain."""

GAIN = 1e-4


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
        return tuple((address, one.shape) for address, one in self.choices.items())

    def changed(self, values: Changes) -> Recipe:
        return Recipe(self.recipe.family, self.recipe.values | values)


Evaluate = Callable[[Recipe], Trial | None]

Leading = abc.Generator[None, None, Trial]
"""A part of the climb, which ends with the best case so far."""


def climb(evaluate: Evaluate, starts: Iterator[Recipe], rng: Generator) -> Iterator[None]:
    """Climb without end from the endless `starts`, and again from the best case so far."""
    leader = None
    while leader is None:
        leader = evaluate(next(starts))
        yield
    for number in count():
        leader = yield from _sprints(leader, evaluate, starts, rng)
        leader = yield from _race(number, leader, evaluate, starts, rng)


def _sprints(
    leader: Trial, evaluate: Evaluate, starts: Iterator[Recipe], rng: Generator
) -> Leading:
    """One climber at a time jumps until it stalls. That soon finds a worst case at a corner."""
    climber = Climber(leader, evaluate, rng)
    spent = 0
    for number in count():
        for _ in climber.sprint():
            spent += 1
            yield
        leader = max(leader, climber.best, key=Trial.nearness)
        if spent >= SPRINTS:
            break
        aim = None if number % 2 else _open_comparison(leader, rng)
        climber = Climber(evaluate(next(starts)) or leader, evaluate, rng, aim)
        yield
    return leader


def _race(
    number: int, leader: Trial, evaluate: Evaluate, starts: Iterator[Recipe], rng: Generator
) -> Leading:
    """Many climbers set out, and the most promising go on. Later races are longer."""
    aim = _open_comparison(leader, rng) if number % 2 else None
    climbers = [Climber(leader, evaluate, rng, aim)]
    for recipe in islice(starts, RACE[0][0] - 1):
        if start := evaluate(recipe):
            climbers.append(Climber(start, evaluate, rng, aim))
        yield
    for runners, evaluations in RACE:
        climbers.sort(key=lambda one: one.promise, reverse=True)
        for climber in climbers[:runners]:
            yield from climber.advance(evaluations * (1 + number // 3))
    return max([leader, *(one.best for one in climbers)], key=Trial.nearness)


def _open_comparison(leader: Trial, rng: Generator) -> int | None:
    """A comparison that is true and tight must not draw all the climbers from the others."""
    others = [k for k, value in enumerate(leader.tally.nearness) if -np.inf < value < 0.99]
    return int(rng.choice(others)) if others and leader.nearness() >= 0.99 else None


class Climber:
    """One line of ascent. `trail` has the last cases that it rose from."""

    def __init__(
        self, start: Trial, evaluate: Evaluate, rng: Generator, aim: int | None = None
    ) -> None:
        self.best = start
        self.trail = deque([start], maxlen=8)
        self.evaluate = evaluate
        self.rng = rng
        self.aim = aim
        self.promise = self.height
        self.steps = self._steps()

    @property
    def height(self) -> float:
        return self.best.nearness(self.aim)

    def sprint(self) -> Iterator[None]:
        """Jump until that gains little."""
        heights = deque([self.height], maxlen=STALL + 1)
        for _ in self._jumps():
            yield
            heights.append(self.height)
            enough = PROGRESS * min(abs(self.height), abs(1 - self.height))
            if len(heights) > STALL and not self.height > heights[0] + enough:
                return

    def advance(self, evaluations: int) -> Iterator[None]:
        """Run a leg. Its promise is its height, and as much again as the second half gained."""
        yield from islice(self.steps, evaluations // 2)
        halfway = self.height
        yield from islice(self.steps, evaluations // 2)
        gain = self.height - halfway if self.height > -np.inf else 0
        self.promise = self.height + min(gain, 1) - (gain < GAIN)

    def _jumps(self) -> Iterator[None]:
        """A jump that loses height shows a way down, so the opposite way is tried next."""
        while True:
            earlier = self.trail[-min(self.rng.geometric(0.25), len(self.trail))]
            trial = self._try(jump(self.best.choices, earlier.choices, self.rng))
            yield
            if trial is None or trial.nearness(self.aim) >= self.height:
                continue
            if changes := away_from(trial.choices, self.best.choices, self.rng):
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
            yield from islice(self._jumps(), 100)
            tied = self.rng.random() < 0.4

    def _try(self, changes: Changes, start: Trial | None = None) -> Trial | None:
        trial = self.evaluate((start or self.best).changed(changes))
        if trial is not None and trial.nearness(self.aim) >= self.height:
            if trial.nearness(self.aim) > self.height:
                self.trail.append(self.best)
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
        cut = random_cut(self.rng, 0.45) if tied else []
        parts = [np.asarray(one.position[part_at(one, cut)]) for one in choices]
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
                    position = np.broadcast_to(piece.reshape(part.shape), choice.shape)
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
