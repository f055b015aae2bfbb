"""The optimiser: hill climbing with restarts, by turns with successive halving and CMA-ES.

Each generator here yields after each evaluation, so that its caller can pause it at any point.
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

from nashcheck.checking.run import Tally
from nashcheck.checking.search.choices import (
    Address,
    Changes,
    Choice,
    Recipe,
    away_from,
    part_at,
    random_cut,
    random_move,
)
from reference_impl import Array

HILL_CLIMBING = 1200
"""After this many evaluations, hill climbing stops restarting and successive halving has a turn."""

STALL = 150
PROGRESS = 0.03
"""A hill climb ends once `STALL` evaluations gain less than this part of its distance to 0 or 1."""

HALVING_ROUNDS = (12, 100), (4, 300), (2, 600)
"""For each round of successive halving, how many climbers go on and for how many evaluations."""

PATIENCE = 12
"""CMA-ES starts again after this many generations without a gain."""

GAIN = 1e-4
"""The least rise in height that counts as a gain."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A case that has been evaluated, with the choices that built it and the check's tally."""

    recipe: Recipe
    choices: dict[Address, Choice]
    case: dict[str, Any]
    tally: Tally

    def nearness(self, aim: int | None = None) -> float:
        """How near the case is to failing comparison number `aim`, or by default any of them."""
        values = self.tally.nearness
        return max(values if aim is None else values[aim : aim + 1], default=-np.inf)

    @cached_property
    def layout(self) -> tuple[object, ...]:
        """The address and shape of each choice. They change only when some size does."""
        return tuple((address, one.shape) for address, one in self.choices.items())

    def changed(self, values: Changes) -> Recipe:
        """The recipe of this case with some choices replaced."""
        return Recipe(self.recipe.family, self.recipe.values | values)


Evaluate = Callable[[Recipe], Candidate | None]

Phase = abc.Generator[None, None, Candidate]
"""One turn of a method. It yields after each evaluation, and returns the best case so far."""


def climb(evaluate: Evaluate, starts: Iterator[Recipe], rng: Generator) -> Iterator[None]:
    """Optimise without end, by the two methods in turn. `starts` gives cases to restart from."""
    leader = None
    while leader is None:
        leader = evaluate(next(starts))
        yield
    for number in count():
        leader = yield from _hill_climbing(leader, evaluate, starts, rng)
        leader = yield from _successive_halving(number, leader, evaluate, starts, rng)


def _hill_climbing(
    leader: Candidate, evaluate: Evaluate, starts: Iterator[Recipe], rng: Generator
) -> Phase:
    """Climb from the leader, and restart from a new case at each stall. Return the best case.

    This soon finds a worst case that lies at a corner.
    """
    climber = Climber(leader, evaluate, rng)
    spent = 0
    for number in count():
        for _ in climber.hill_climb():
            spent += 1
            yield
        leader = max(leader, climber.best, key=Candidate.nearness)
        if spent >= HILL_CLIMBING:
            break
        aim = None if number % 2 else _slack_comparison(leader, rng)
        climber = Climber(evaluate(next(starts)) or leader, evaluate, rng, aim)
        yield
    return leader


def _successive_halving(
    number: int, leader: Candidate, evaluate: Evaluate, starts: Iterator[Recipe], rng: Generator
) -> Phase:
    """Start many climbers, and give more evaluations to the most promising. Return the best case.

    `number` counts the earlier turns of this method. Later turns are longer.
    """
    aim = _slack_comparison(leader, rng) if number % 2 else None
    climbers = [Climber(leader, evaluate, rng, aim)]
    for recipe in islice(starts, HALVING_ROUNDS[0][0] - 1):
        if start := evaluate(recipe):
            climbers.append(Climber(start, evaluate, rng, aim))
        yield
    for survivors, evaluations in HALVING_ROUNDS:
        climbers.sort(key=lambda one: one.score, reverse=True)
        for climber in climbers[:survivors]:
            yield from climber.advance(evaluations * (1 + number // 3))
    return max([leader, *(one.best for one in climbers)], key=Candidate.nearness)


def _slack_comparison(leader: Candidate, rng: Generator) -> int | None:
    """The index of a comparison that the leader is not near to failing, for climbers to aim at.

    It is None unless the leader meets some other comparison almost with equality. That one may be
    true, and would otherwise draw every climber away from the rest.
    """
    others = [k for k, value in enumerate(leader.tally.nearness) if -np.inf < value < 0.99]
    return int(rng.choice(others)) if others and leader.nearness() >= 0.99 else None


class Climber:
    """A local search from one case, which keeps the best case that it has found.

    Its height is that case's nearness to failing the comparison `aim`. `trail` has the last few
    cases that it improved on, and `score` ranks it in successive halving.
    """

    def __init__(
        self, start: Candidate, evaluate: Evaluate, rng: Generator, aim: int | None = None
    ) -> None:
        self.best = start
        self.trail = deque([start], maxlen=8)
        self.evaluate = evaluate
        self.rng = rng
        self.aim = aim
        self.score = self.height
        self.steps = self._steps()

    @property
    def height(self) -> float:
        return self.best.nearness(self.aim)

    def hill_climb(self) -> Iterator[None]:
        """Make random moves, keeping those that lose no height, until progress stalls."""
        heights = deque([self.height], maxlen=STALL + 1)
        for _ in self._random_moves():
            yield
            heights.append(self.height)
            enough = PROGRESS * min(abs(self.height), abs(1 - self.height))
            if len(heights) > STALL and not self.height > heights[0] + enough:
                return

    def advance(self, evaluations: int) -> Iterator[None]:
        """Search for this many evaluations, and then set `score`.

        The score is the height plus what the second half of them gained, as a guess at what is
        still to come. A climber that gained nothing loses 1.
        """
        yield from islice(self.steps, evaluations // 2)
        halfway = self.height
        yield from islice(self.steps, evaluations // 2)
        gain = self.height - halfway if self.height > -np.inf else 0
        self.score = self.height + min(gain, 1) - (gain < GAIN)

    def _random_moves(self) -> Iterator[None]:
        """Try random moves without end. After one that loses height, try the opposite direction."""
        while True:
            earlier = self.trail[-min(self.rng.geometric(0.25), len(self.trail))]
            candidate = self._try(random_move(self.best.choices, earlier.choices, self.rng))
            yield
            if candidate is None or candidate.nearness(self.aim) >= self.height:
                continue
            if changes := away_from(candidate.choices, self.best.choices, self.rng):
                self._try(changes)
                yield

    def _steps(self) -> Iterator[None]:
        """Search without end, by turns with CMA-ES and with 100 random moves."""
        tied = self.rng.random() < 0.6
        while True:
            start = self.best
            free = yield from self._free_choices(start)
            if free:
                yield from self._evolve(start, free, tied)
            yield from islice(self._random_moves(), 100)
            tied = self.rng.random() < 0.4

    def _try(self, changes: Changes, start: Candidate | None = None) -> Candidate | None:
        """Evaluate the best case, or `start`, with these changes. Keep the result if no worse."""
        candidate = self.evaluate((start or self.best).changed(changes))
        if candidate is not None and candidate.nearness(self.aim) >= self.height:
            if candidate.nearness(self.aim) > self.height:
                self.trail.append(self.best)
            self.best = candidate
        return candidate

    def _free_choices(self, start: Candidate) -> abc.Generator[None, None, list[Address]]:
        """Probe the choices, and return those that CMA-ES can move: all but sizes and seeds."""
        free = []
        for address, choice in start.choices.items():
            if not choice.is_movable:
                continue
            low, high = choice.ends
            is_wide = high - low > 100
            probes = {(low + high) // 2 + k for k in (0, 1)} if is_wide else {low, high}
            probed: list[Candidate] = []
            for value in sorted(probes) if choice.is_discrete else ():
                probed += filter(None, [self._try({address: value}, start)])
                yield
            is_size = any(one.layout != start.layout for one in probed)
            heights = [one.nearness() for one in probed] if is_wide else []
            is_seed = not np.allclose(heights[:1], heights[-1:], rtol=5 / (high - low))
            if not (is_size or is_seed):
                free.append(address)
        return free

    def _evolve(self, start: Candidate, free: Sequence[Address], tied: bool) -> Iterator[None]:
        """Run CMA-ES on the free choices until it stalls.

        If `tied`, each array is kept constant along some of its axes, which leaves fewer unknowns.
        """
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
                candidate = self._try(changes, start)
                heights.append(-np.inf if candidate is None else candidate.nearness(self.aim))
                yield
            with warnings.catch_warnings(action="ignore"):
                strategy.tell(points, list(-np.clip(heights, -1e30, 1e30)))
            idle = 0 if max(heights) > record + GAIN else idle + 1
            record = max(record, *heights)


def _cma(origin: Array, spread: float, rng: Generator) -> Any:
    """A silent CMA-ES that starts at `origin` with this step size, and draws from `rng`."""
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
