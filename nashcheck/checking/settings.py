"""The search of a sampled check for the settings that fail most often.

A setting's score is noisy, and the best of many scores is partly luck. So a setting that looks
suspect gets more datasets, first during the search and then in a race among the leaders.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from nashcheck.checking.binomial import least_rate_ruled_out, refutes
from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.controls import Function
from nashcheck.checking.run import Run, Tally, split_results, worst
from nashcheck.checking.sampling import (
    by_dataset,
    delta_of,
    quantile,
    ruled_out,
    sample,
    without_false_slack,
)
from nashcheck.checking.search.climbing import Candidate
from nashcheck.checking.search.replaying import Inputs
from nashcheck.checking.search.worst_case import WorstCaseSearch, judged
from reference_impl import Array

SCOUTING_TRIALS = 100
"""The datasets first drawn for each setting during the search. They only rank the settings."""

MOST_SCOUTING_TRIALS = 800
"""The datasets of a setting that goes on looking false during the search."""

PLAINLY_FALSE = 1e-8
"""A setting whose failures would refute the claim at this level needs no more scouting."""

SUSPECT = 0.95
"""A setting is suspect if its nearness to failing is above this."""

MOST_ENTRANTS = 32
"""The settings that enter the race, if one is suspect."""

RACING_TRIALS = 1000
"""The datasets of each setting in the race's first round. Each further round doubles them."""

CONFIRMED = 3
"""How many of the worst settings are then tested. They share the check's false-alarm budget."""


@dataclass
class Score:
    """How near one comparison is to failing, on the datasets of one setting so far."""

    delta: float
    nearness: Array = field(default_factory=lambda: np.empty(0))
    failures: int = 0
    doubtful: int = 0
    undefined: int = 0
    non_vacuous: bool = False

    def add(self, comparison: Comparison) -> None:
        failures = int(by_dataset(comparison.fails_clearly).any(1).sum())
        self.nearness = np.append(self.nearness, worst(by_dataset(comparison.nearness), axis=1))
        undefined = by_dataset(comparison.is_undefined).any(1)
        self.undefined += int(undefined.sum())
        self.failures += int((undefined | by_dataset(comparison.fails_clearly).any(1)).sum())
        self.doubtful += int(by_dataset(~comparison.holds).any(1).sum()) - failures
        self.non_vacuous |= bool(comparison.non_vacuous.any())

    @property
    def value(self) -> float:
        """The score, which is above 1 where more than δ of the datasets fail.

        From there on it is the failure rate alone, since the test does not ask how far they fail.
        """
        if not self.non_vacuous:
            return -np.inf
        rate = self.failures / len(self.nearness)
        if self.looks_false:
            return rate / self.delta if self.delta else 1 + rate
        near = min(float(np.nan_to_num(quantile(self.nearness, self.delta), nan=0)), 1)
        return max(near, rate / self.delta) if self.failures else near

    @property
    def looks_false(self) -> bool:
        return self.failures > self.delta * len(self.nearness)

    @property
    def is_plainly_false(self) -> bool:
        return refutes(self.failures, len(self.nearness), self.delta, PLAINLY_FALSE)

    @property
    def is_plainly_true(self) -> bool:
        return least_rate_ruled_out(self.failures, len(self.nearness)) <= self.delta


@dataclass
class Scout:
    """Scores one setting, without testing it. Each batch goes on with the same `run.rng`."""

    body: Function
    run: Run
    case: dict[str, Any]
    scores: dict[int, Score] = field(default_factory=dict)
    drawn: int = 0

    def draw_until(self, datasets: int) -> None:
        while self.drawn < datasets:
            judged(self._add, self.case)
            self.drawn += self.run.trials

    def draw_while_in_doubt(self, datasets: int) -> None:
        """Draw up to so many datasets, but stop once the setting is plainly false or true."""
        while self.drawn < datasets and not (self.is_plainly_false or self.is_plainly_true):
            self.draw_until(self.drawn + 1)

    def _add(self, case: dict[str, Any]) -> Tally:
        comparisons, _, _ = split_results(self.body(self.run, **case))
        for number, one in enumerate(comparisons):
            self.scores.setdefault(number, Score(delta_of(one))).add(one)
        return Tally()

    @property
    def looks_false(self) -> bool:
        return any(one.looks_false for one in self.scores.values())

    @property
    def is_plainly_false(self) -> bool:
        return any(one.is_plainly_false for one in self.scores.values())

    @property
    def is_plainly_true(self) -> bool:
        return self.drawn > 0 and all(one.is_plainly_true for one in self.scores.values())

    def nearness(self) -> float:
        return max((one.value for one in self.scores.values()), default=-np.inf)

    def tally(self) -> Tally:
        scores = self.scores.values()
        return Tally(
            cases=1,
            non_vacuous=any(one.non_vacuous for one in scores),
            nearness=[one.value for one in scores],
            is_doubtful=any(one.doubtful > 0.01 * len(one.nearness) for one in scores),
            is_undefined=any(one.undefined > 0.01 * len(one.nearness) for one in scores),
        )


def search_settings(
    body: Function, families: Sequence[Inputs], run: Run, most: int | None
) -> Tally:
    """Search for the settings that fail most often, and test the worst on fresh datasets.

    The search, the race and the tests each have a seed of their own. So a test's datasets took no
    part in choosing its setting, and its false-alarm rate stands.
    """
    scouting = replace(run, name=f"{run.name} scouting", datasets=SCOUTING_TRIALS)
    effort = replace(run, cases=max(run.cases // 4, 10), evaluations=run.evaluations / 5)
    search = WorstCaseSearch(partial(_scout, body, scouting), families, effort)
    searched = search.find()

    racing = replace(run, name=f"{run.name} racing", datasets=SCOUTING_TRIALS)

    total = Tally(settings=0, evaluations=searched.evaluations, undefined=searched.undefined)
    for number, candidate in enumerate(_race(body, racing, search)):
        fresh = replace(run, name=f"{run.name} test {number}")
        tally = sample(body, fresh, candidate.case, most, budget_part=1 / CONFIRMED)
        total.include(tally)
        total.undecided = total.undecided or tally.undecided
        if tally.sharpness == total.sharpness:
            total.sharpest = candidate.inputs
            total.recipe = candidate.recipe
        if tally.failure:
            total.fail_as(tally, candidate.inputs)
            total.recipe = candidate.recipe
            return replace(total, undecided=None)
    if total.binomial_tests and not total.undecided:
        total.ruled_out = f"in the worst settings found, {ruled_out(total.binomial_tests)}"
    return without_false_slack(total)


def _scout(body: Function, run: Run, case: dict[str, Any]) -> Tally:
    """Score a setting for the search. Its datasets double while its failures may be luck.

    The search for a control's failure needs no worst case, so a plainly false setting ends it.
    """
    scout = Scout(body, run, case)
    scout.draw_until(SCOUTING_TRIALS)
    while scout.drawn < MOST_SCOUTING_TRIALS and scout.looks_false and not scout.is_plainly_false:
        scout.draw_until(2 * scout.drawn)
    is_enough = run.is_control and scout.is_plainly_false
    return replace(scout.tally(), failure="plainly false" if is_enough else None)


def _race(body: Function, run: Run, search: WorstCaseSearch) -> list[Candidate]:
    """The worst few settings of a search, by successive halving on fresh datasets.

    If no setting is suspect, one short round among the leaders is enough. If one is, others may
    have been unlucky, so more of them enter. It ends once those that would be left out are not
    suspect.
    """
    is_close = search.failed is None and any(one.nearness() > SUSPECT for one in search.leaders)
    drawn = sorted(search.climbable, key=Candidate.nearness, reverse=True) if is_close else []
    distinct = {repr(one.inputs): one for one in [*search.leaders, *drawn]}
    entrants = MOST_ENTRANTS if is_close else CONFIRMED + search.total.evaluations // 50
    left = list(distinct.values())[:entrants]
    scouts = {one: Scout(body, run, one.case) for one in left}
    datasets = RACING_TRIALS if is_close else SCOUTING_TRIALS
    while len(left) > CONFIRMED:
        for one in left:
            scouts[one].draw_while_in_doubt(datasets)
        left.sort(key=lambda one: scouts[one].nearness(), reverse=True)
        goes_on = is_close and scouts[left[CONFIRMED]].nearness() > SUSPECT
        del left[max(len(left) // 2, CONFIRMED) if goes_on else CONFIRMED :]
        datasets *= 2
    return left
