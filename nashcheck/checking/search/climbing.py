"""The optimiser: hill climbing with restarts, by turns with successive halving.

Each generator here yields after each evaluation, so that its caller can pause it at any point.
"""

from collections import abc, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count, islice
from random import Random
from typing import Any

import numpy as np

from nashcheck.checking.run import Tally
from nashcheck.checking.search.ascent import ascend
from nashcheck.checking.search.choices import Address, Changes, Choice, Recipe
from nashcheck.checking.search.evolution import Evolution
from nashcheck.checking.search.moves import (
    Parts,
    away_from,
    part_at,
    random_cut,
    random_move,
    scattered,
)
from nashcheck.checking.search.shapes import Curve, long_columns, on_curves, stretched_to
from nashcheck.checking.witnesses import encode_case
from reference_impl import Array

HILL_CLIMBING = 1200
"""After this many evaluations, hill climbing stops restarting and successive halving has a turn."""

STALL = 150
PROGRESS = 0.03
"""A hill climb ends once `STALL` evaluations gain less than this part of its distance to 0 or 1."""

HALVING_ROUNDS = (12, 100), (4, 300), (2, 600)
"""For each round of successive halving, how many climbers go on and for how many evaluations."""

PATIENCE = 12
"""The evolution strategy starts again after this many generations without a gain."""

NEARBY_PAIRS = 40, 50
"""From how many cases nearby pairs are scattered, and how many from each."""

SHAPE_ROUNDS = (24, 4), (48, 7), (96, 11), (256, 14), (1000, 16)
"""For each round of smooth shapes, the length of the lists and the terms of each polynomial."""

SHAPE_BUDGET = 2000
"""The most that the smooth shapes on one grid may cost, in evaluations."""

ANNEALING = 500
"""The evaluations in which annealing cools."""

LONG = 400
"""An evaluation counts once for each so many entries in the case's lists, and at least once."""

GAIN = 1e-4
"""The least rise in height that counts as a gain."""


@dataclass(eq=False)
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
        return Recipe(self.recipe.family, self.recipe.values | values, known=self.choices)

    @cached_property
    def parts(self) -> Parts:
        """Its choices, sorted for the moves."""
        return Parts(self.choices)

    @property
    def inputs(self) -> dict[str, Any]:
        """The case as a witness saves it."""
        return encode_case(self.case, self.recipe)

    @property
    def size(self) -> int:
        """How many numbers it was built from."""
        return sum(one.size for one in self.choices.values())

    @property
    def cost(self) -> float:
        """What it counts for in a budget of evaluations. A long list takes long to check."""
        entries = 0
        for one in self.choices.values():
            entries += one.size if one.lengths else 10 * one.value if one.kind == "length" else 0
        return max(1, entries / LONG)


Evaluate = Callable[[Recipe], Candidate | None]

Phase = abc.Generator[None, None, Candidate]
"""One turn of a method. It yields after each evaluation, and returns the best case so far."""


def climb(evaluate: Evaluate, starts: Iterator[Recipe], rng: Random) -> Iterator[None]:
    """Optimise without end, by the four methods in turn. `starts` gives cases to restart from."""
    leader = None
    while leader is None:
        leader = evaluate(next(starts))
        yield
    for number in count():
        leader = yield from _hill_climbing(leader, evaluate, starts, rng)
        for is_logarithmic in (False, True) if number % 3 == 0 else ():
            leader = yield from _smooth_shapes(leader, evaluate, rng, is_logarithmic=is_logarithmic)
        leader = yield from _nearby_pairs(leader, evaluate, starts, rng)
        leader = yield from _successive_halving(number, leader, evaluate, starts, rng)


def _hill_climbing(
    leader: Candidate, evaluate: Evaluate, starts: Iterator[Recipe], rng: Random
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


def _smooth_shapes(
    leader: Candidate, evaluate: Evaluate, rng: Random, *, is_logarithmic: bool
) -> Phase:
    """Optimise long sequences as curves, longer and finer while that gains. Return the best case.

    Changing a few entries of a smooth sequence makes it rough, so random moves stall on one.
    """
    best, budget = leader, float(SHAPE_BUDGET)
    record = -np.inf
    for length, terms in SHAPE_ROUNDS:
        start: Candidate | None = best
        if changes := stretched_to(best.choices, length):
            start = evaluate(best.changed(changes))
            yield
        if start is None or not (columns := long_columns(start.choices)):
            break
        climber = Climber(start, evaluate, rng)
        curves = [Curve(one, terms, is_logarithmic=is_logarithmic) for one in columns]
        budget -= yield from climber.shape(curves, budget)
        best = climber.best
        leader = max(leader, best, key=Candidate.nearness)
        if budget <= 0 or not best.nearness() > record + GAIN:
            break
        record = best.nearness()
    return leader


def _nearby_pairs(
    leader: Candidate, evaluate: Evaluate, starts: Iterator[Recipe], rng: Random
) -> Phase:
    """Try close pairs all over the domain, if the claim is about a pair. Return the best case.

    Such a claim, as of a Lipschitz constant or monotonicity, is a tie when the two are equal. Many
    pairs may meet it with equality, and a climb would stay among those.
    """
    pairs = []
    alike = (pair for group in leader.parts.pairs for pair in combinations(group, 2))
    for first, second in islice(alike, 20):
        equal = evaluate(leader.changed({second: leader.choices[first].value}))
        yield
        if equal is None or equal.nearness() == -np.inf:
            pairs.append((first, second))
    for recipe in islice(starts, NEARBY_PAIRS[0] if pairs else 0):
        start, pair = evaluate(recipe), rng.choice(pairs)
        yield
        if start and any({*pair} <= {*group} for group in start.parts.pairs):
            for _ in range(NEARBY_PAIRS[1]):
                candidate = evaluate(start.changed(scattered(start.parts, pair, rng)))
                leader = max(leader, candidate or leader, key=Candidate.nearness)
                yield
    return leader


def _successive_halving(
    number: int, leader: Candidate, evaluate: Evaluate, starts: Iterator[Recipe], rng: Random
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


def _slack_comparison(leader: Candidate, rng: Random) -> int | None:
    """The index of a comparison that the leader is not near to failing, for climbers to aim at.

    It is None unless the leader meets some other comparison almost with equality. That one may be
    true, and would otherwise draw every climber away from the rest.
    """
    others = [k for k, value in enumerate(leader.tally.nearness) if -np.inf < value < 0.99]
    return rng.choice(others) if others and leader.nearness() >= 0.99 else None


class Climber:
    """A local search from one case, which keeps the best case that it has found.

    Its height is that case's nearness to failing the comparison `aim`. `trail` has the last few
    cases that it improved on, and `score` ranks it in successive halving.
    """

    def __init__(
        self, start: Candidate, evaluate: Evaluate, rng: Random, aim: int | None = None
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
            enough = PROGRESS * min(abs(self.height), max(abs(1 - self.height), 10 * GAIN))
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

    def shape(self, curves: Sequence[Curve], budget: float) -> abc.Generator[None, None, float]:
        """Optimise the coefficients of the curves within the budget, and return what that cost."""
        start, spent = self.best, 0.0

        def height(coefficients: Array) -> float:
            candidate = self._try(on_curves(curves, coefficients), start)
            return -np.inf if candidate is None else candidate.nearness(self.aim)

        for _ in ascend(height, np.concatenate([curve.fitted for curve in curves])):
            spent += start.cost
            yield
            if spent >= budget:
                break
        return spent

    def _random_moves(self) -> Iterator[None]:
        """Try random moves without end. After one that loses height, try the opposite direction."""
        while True:
            earlier = self.trail[-min(1 + int(self.rng.expovariate(0.29)), len(self.trail))]
            candidate = self._try(random_move(self.best.parts, earlier.choices, self.rng))
            yield
            if candidate is None or candidate.nearness(self.aim) >= self.height:
                continue
            if changes := away_from(candidate.choices, self.best.choices, self.rng):
                self._try(changes)
                yield

    def _steps(self) -> Iterator[None]:
        """Search without end, by turns with evolution or annealing, and with random moves."""
        tied = self.rng.random() < 0.6
        while True:
            start = self.best
            if start.parts.is_combinatorial:
                yield from self._anneal()
            elif free := (yield from self._free_choices(start)):
                yield from self._evolve(start, free, tied)
            yield from islice(self._random_moves(), 100)
            tied = self.rng.random() < 0.4

    def _anneal(self) -> Iterator[None]:
        """Walk by random moves, and take some that lose height, ever fewer as the walk cools."""
        here, losses = self.best, deque([0.0], maxlen=30)
        for step in range(ANNEALING):
            there = self._try(random_move(here.parts, here.choices, self.rng), here)
            yield
            if there is None or there.nearness(self.aim) == -np.inf:
                continue
            loss = here.nearness(self.aim) - there.nearness(self.aim)
            if loss > 0:
                losses.append(loss)
            temperature = sorted(losses)[len(losses) // 4] * 0.5 * (1 - step / ANNEALING)
            if loss <= temperature * self.rng.expovariate(1):
                here = there

    def _try(self, changes: Changes, start: Candidate | None = None) -> Candidate | None:
        """Evaluate the best case, or `start`, with these changes. Keep the result if no worse."""
        candidate = self.evaluate((start or self.best).changed(changes))
        if candidate is not None and candidate.nearness(self.aim) >= self.height:
            if candidate.nearness(self.aim) > self.height:
                self.trail.append(self.best)
            self.best = candidate
        return candidate

    def _free_choices(self, start: Candidate) -> abc.Generator[None, None, list[Address]]:
        """Probe the choices, and return those that can evolve: all but sizes, seeds and orders."""
        free = []
        for address, choice in start.choices.items():
            if not (choice.is_movable and choice.size) or choice.kind in ("permutation", "length"):
                continue
            if choice.shape:
                free.append(address)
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
        """Run an evolution strategy on the free choices until it stalls.

        If `tied`, each array is kept constant along some of its axes, which leaves fewer unknowns.
        """
        choices = [start.choices[address] for address in free]
        cut = random_cut(self.rng, 0.45) if tied else []
        parts = [np.asarray(one.position[part_at(one, cut)]) for one in choices]
        ends = np.cumsum([part.size for part in parts]).tolist()
        origin = np.concatenate([part.ravel() for part in parts])
        evolution = Evolution(origin, self.rng.choice([0.1, 0.3, 0.5, 0.5]), self.rng)
        record, idle = -np.inf, 0
        while idle < PATIENCE:
            points, heights = evolution.ask(), []
            values = []
            for choice, part, end in zip(choices, parts, ends, strict=True):
                pieces = points[:, end - part.size : end].reshape(-1, *part.shape)
                positions = np.broadcast_to(pieces, (len(points), *choice.shape))
                values.append(choice.at(positions) if choice.shape else map(choice.at, positions))
            for changes in zip(*values, strict=True):
                candidate = self._try(dict(zip(free, changes, strict=True)), start)
                heights.append(-np.inf if candidate is None else candidate.nearness(self.aim))
                yield
            evolution.tell(heights)
            idle = 0 if max(heights) > record + GAIN else idle + 1
            record = max(record, *heights)
