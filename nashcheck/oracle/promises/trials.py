"""Judging a promise that holds with some probability: trials on fresh data, and a binomial test."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.checking.comparisons import Tolerance
from nashcheck.checking.sampling import FALSE_ALARM_PER_CHECK, allowed_failures
from nashcheck.oracle.cases.parts import as_arguments
from nashcheck.oracle.promises.settings import Recipe, Setting
from nashcheck.oracle.protocol import Answer, Fault
from nashcheck.oracle.request import Ask, Request
from nashcheck.reproducibility import seed_of
from reference_impl import Dataset

DELTA = 1e-3
"""The δ that a peer is given. It is small, so that a few misses are enough to refute a promise."""


@dataclass(frozen=True)
class Promise:
    """A case: a setting, and a `trial` on fresh data that returns a fault if it is a miss.

    A sound peer misses with probability `chance` at most, or else `delta`. One that has no miss in
    its first `screen` trials passes; any other faces the test on all of its `trials`.
    """

    name: str
    recipe: Recipe
    trial: Callable[["Bench"], Fault | None]
    screen: int = 1
    trials: int = 60
    delta: float = DELTA
    chance: float | None = None

    @cached_property
    def cells(self) -> int:
        """The size of its game, which is the same at every seed."""
        return int(self.recipe(np.random.default_rng(0))["shares"].size)

    def bench(self, op: str, seed: int, ask: Ask, tolerance: Tolerance) -> "Bench":
        rng = np.random.default_rng(seed_of(op, self.name, seed))
        return Bench(op, self, self.recipe(rng), rng, ask, tolerance)


@dataclass
class Bench:
    """A case under test. `shares` gathers how much of a bound each trial used up.

    `request` is the latest that was sent, and `shown` what a witness should hold beside it.
    """

    op: str
    case: Promise
    setting: Setting
    rng: Generator
    ask: Ask
    tolerance: Tolerance
    shares: list[float] = field(default_factory=list)
    request: Request = field(init=False)
    shown: dict[str, Any] = field(default_factory=dict)

    def send(self, data: Dataset, **args: Any) -> Answer:
        self.request = Request(self.op, as_arguments({"data": data, **args}), self.case.name)
        self.shown = {}
        return self.ask(self.request)

    def verdict(self) -> Fault | None:
        """The latest miss, once there are more than chance explains. It stops when that is settled.

        Stopping early only ever acquits, so the false-alarm rate of the whole test stands.
        """
        case = self.case
        chance = case.delta if case.chance is None else case.chance
        allowed = allowed_failures(case.trials, chance, FALSE_ALARM_PER_CHECK)
        misses = 0
        for done in range(1, case.trials + 1):
            if fault := case.trial(self):
                misses += 1
                if misses > allowed:
                    fault.message += f" ({misses} of {done} trials missed)" * (chance > 0)
                    return fault
            elif (done >= case.screen and not misses) or misses + case.trials - done <= allowed:
                break
        return None
