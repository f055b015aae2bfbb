"""Tests a formula about probabilities on redrawn data.

A `Pr` is given a confidence interval for its value, so a formula fails only if it is false
throughout that interval. The intervals are exact binomial ones.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

import numpy as np
from scipy.special import betaincinv

from nashcheck.proving.attacking.cases import Clause
from nashcheck.proving.attacking.counterexamples import excess
from nashcheck.proving.attacking.equations import redraw_of
from nashcheck.proving.attacking.intervals import Interval
from nashcheck.proving.attacking.trials import Case, Trial
from nashcheck.proving.attacking.worlds import Data, Interpretation, NoValue, Values
from nashcheck.proving.core.terms import Term
from nashcheck.reproducibility import Profile

FALSE_ALARM = 1e-12
"""The chance, at most, that one end of one interval misses the probability."""

SCOUTING, TESTING, CONFIRMING = 12, 200, 4000
"""The datasets drawn to rank a setting, to test one of the worst, and for one that looks false."""

SETTINGS = {Profile.QUICK: (48, 4), Profile.FULL: (200, 16)}
"""The most settings that are ranked, and that are tested."""

WORK = {Profile.QUICK: 40_000, Profile.FULL: 1_000_000}
"""Ranking and testing each take no new setting once they have computed this many values."""

SUSPECT_RATES = 0.25, 0.75
"""A test counts only if it would have failed, had the event held at one of these rates."""


@dataclass
class Counts:
    """How often an event `held`, and how often it was `open`, in so many `datasets`."""

    datasets: int = 0
    held: float = 0
    open: int = 0

    def interval(self) -> Interval:
        """Clopper and Pearson's interval. An open dataset may have gone either way."""
        failed = self.datasets - self.held - self.open
        return Interval(self._least(self.held), 1 - self._least(failed))

    def estimate(self) -> float:
        return (self.held + self.open / 2) / self.datasets

    def supposing(self, rate: float) -> Interval:
        """The interval, had the event held in this part of the datasets that settled it."""
        return replace(self, held=rate * (self.datasets - self.open)).interval()

    def _least(self, count: float) -> float:
        return float(betaincinv(count, self.datasets - count + 1, FALSE_ALARM)) if count > 0 else 0


@dataclass(eq=False)
class Setting:
    """A world and values for the variables, with what each event has done on redrawn data."""

    world: Interpretation
    at: Values
    rng: np.random.Generator
    datasets: int = SCOUTING
    work: int = 0
    counts: dict[tuple[Any, ...], Counts] = field(default_factory=dict)

    def reading(self, value: Callable[[Counts], Any]) -> Interpretation:
        """The world in which each probability has this value, as a function of its counts."""
        return replace(self.world, chance=lambda _, term, at: value(self._counted(term, at)))

    def _counted(self, probability: Term, at: Values) -> Counts:
        [random], [event] = probability.bound, probability.parts
        redraw = redraw_of(random.sort)
        if redraw is None:
            raise NoValue
        at = {one: at[one] for one in probability.free}
        counts = self.counts.setdefault((id(probability), *at.values()), Counts())
        while counts.datasets < self.datasets:
            fresh, drawn = replace(self.world), redraw(self.world.world, self.rng)
            if drawn is None:
                raise NoValue
            truth = fresh.holds(event, {**at, random: Data(drawn)})
            counts.datasets += 1
            counts.held += bool(truth)
            counts.open += truth is None
            self.work += 20 + len(fresh.known)
        return counts


def settings(cases: Iterable[Case], seed: int) -> Iterator[Setting]:
    """The cases, each with a generator of its own."""
    for number, (world, at) in enumerate(cases):
        yield Setting(world, at, np.random.default_rng([seed, number]))


def simulate(clause: Clause, cases: Iterable[Case], profile: Profile, seed: int) -> Trial:
    """Rank some of the cases by how near they come to failing, and test the worst.

    Its cases are the datasets of the tests that could have failed. The settings are fixed before
    any data are drawn, so choosing among them only multiplies the false alarms by their number.
    """
    found = [
        one
        for one in settings(cases, seed)
        if all(one.world.holds(condition, one.at) for condition in clause.certain)
        and _has_power(clause, one.at, partial(_unseen, one.world), rates=(0, 1))
    ]
    Random(seed).shuffle(found)
    most_ranked, most_tested = SETTINGS[profile]
    scores = {one: _score(clause, one) for one in _affordable(found[:most_ranked], profile)}
    worst = sorted(scores, key=scores.__getitem__, reverse=True)[:most_tested]
    held = 0
    for setting in _affordable(worst, profile):
        setting.datasets = TESTING
        truth = clause.judge(setting.reading(Counts.interval), setting.at)
        if truth is None and _score(clause, setting) > 0:
            setting.datasets = CONFIRMING
            truth = clause.judge(setting.reading(Counts.interval), setting.at)
        if truth is False:
            failure = clause.failure(setting.reading(Counts.estimate), setting.at)
            return Trial(held, f"{failure}, on {setting.datasets} redrawn datasets")
        if clause.is_met(setting.reading(Counts.interval), setting.at):
            held += setting.datasets * _has_power(clause, setting.at, setting.reading)
    return Trial(held)


def _affordable(found: Iterable[Setting], profile: Profile) -> Iterator[Setting]:
    spent = 0
    for setting in found:
        if spent < WORK[profile]:
            before = setting.work
            yield setting
            spent += setting.work - before


def _score(clause: Clause, setting: Setting) -> float:
    """How false the clause looks, if each probability is its event's frequency so far."""
    world = setting.reading(Counts.estimate)
    if not clause.is_met(world, setting.at):
        return -2
    score = excess(world, clause.conclusion, setting.at)
    is_settled = all(one.open < one.datasets for one in setting.counts.values())
    return score if is_settled else -2


def _unseen(world: Interpretation, value: Callable[[Counts], Any]) -> Interpretation:
    """The world as a test would read it, before any data are drawn."""
    return replace(world, chance=lambda *_: value(Counts(TESTING)))


def _has_power(
    clause: Clause,
    at: Values,
    reading: Callable[[Callable[[Counts], Any]], Interpretation],
    rates: Iterable[float] = SUSPECT_RATES,
) -> bool:
    """Whether the test would fail, had the event held at one of these rates."""
    worlds = (reading(partial(Counts.supposing, rate=rate)) for rate in rates)
    return any(world.holds(clause.conclusion, at) is False for world in worlds)
