"""One search: the stored case, then hypothesis and the optimiser by turns, until a case fails."""

import hashlib
import pickle
import time
from bisect import insort
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from nashcheck.checking.run import Run
from nashcheck.checking.search.choices import Recipe
from nashcheck.checking.search.climbing import Trial, climb
from nashcheck.checking.search.replaying import Inputs, choices_so_far, replay
from nashcheck.checking.search.simplifying import Simplifier
from nashcheck.checking.tally import Tally
from nashcheck.checking.witnesses import Draws, encode
from nashcheck.claims.evidence import readable
from nashcheck.reproducibility import Profile, seed_of

Judge = Callable[[dict[str, Any]], Tally]
HardCases = Sequence[Mapping[str, Any]]

EXPLORING_ROUND, STEERED_ROUND = 11, 100
"""Cases in one run of hypothesis. After ten it mostly varies cases that it has seen, so short
runs give variety, and long ones climb towards a high ratio."""

IDLE_ROUNDS = 4
"""Hypothesis gives up after this many rounds in a row with no new non-vacuous case."""

PACE = 25
"""Evaluations that the optimiser makes for each case of hypothesis, while they take turns."""

RESERVE = 1200
"""Evaluations that wait until hypothesis has finished, so that they can start from its best."""

LEADERS = 24
RECENT = 200

UNDEFINED = ArithmeticError, RuntimeWarning, ValueError
"""How arithmetic breaks down on a degenerate case, such as a 0/0 or a singular matrix."""


class _Stop(Exception):
    """Tells hypothesis that a case has failed."""


def families(inputs: Inputs, hard_cases: HardCases) -> list[Inputs]:
    """A check's strategies, and then the same with each hard case in the place of some."""
    found = [inputs]
    for hard in hard_cases:
        if not (isinstance(hard, Mapping) and hard.keys() <= inputs.keys()):
            raise TypeError(f"a hard case is a dict that gives some of {', '.join(inputs)}")
        given = {
            name: one if isinstance(one, st.SearchStrategy) else st.just(one)
            for name, one in hard.items()
        }
        found.append({**inputs, **given})
    return found


def judged(judge: Judge, case: dict[str, Any]) -> Tally:
    """If the check breaks, the error shows the case."""
    try:
        return judge(case)
    except Exception as error:
        error.add_note(f"on this case:\n{readable(encode(case), '  ')}")
        raise
    finally:
        for draws in (value for value in case.values() if isinstance(value, Draws)):
            draws.rewind()


@dataclass
class Hunt:
    """`total` counts the cases. `leaders` are those that used most of the bound, best first.

    The optimiser can start from those that are `climbable`, which an equality's cases are not.
    `peak` is the highest case that it has reached.
    """

    judge: Judge
    families: Sequence[Inputs]
    run: Run
    total: Tally = field(default_factory=Tally)
    leaders: list[Trial] = field(default_factory=list)
    climbable: list[Trial] = field(default_factory=list)
    explored: dict[bytes, Trial] = field(default_factory=dict)
    recent: dict[bytes, Trial | None] = field(default_factory=dict)
    peak: Trial | None = None
    failed: Trial | None = None

    def __post_init__(self) -> None:
        self.seed = seed_of(self.run.seed, self.run.name)
        self.random = Random(self.seed)
        self.rng = np.random.default_rng(self.seed)

    def search(self) -> Tally:
        stored = self._replayed(self.run.worst_case) if self.run.worst_case else None
        for family in range(1, len(self.families)):
            self._hypothesis(family, EXPLORING_ROUND, seed=family)
        first = [stored] if stored and self.run.profile is not Profile.FULL else []
        self.climbable += first
        early = climb(self._evaluate, self._starts(first), self.rng)
        for _ in self._rounds():
            share = PACE * self.total.non_vacuous
            self._optimise(early, until=min(share, self.run.evaluations - RESERVE))
        self.climbable += [self.peak] if self.peak else []
        late = climb(self._evaluate, self._starts(first), self.rng)
        self._optimise(late, until=self.run.evaluations)
        if self.failed is not None:
            self.total.fail_as(self.failed.tally, encode(self.failed.case))
        if self.leaders and self.leaders[0].tally.sharpness is not None:
            self.total.sharpness = self.leaders[0].tally.sharpness
            self.total.sharpest = encode(self.leaders[0].case)
        if worst := self.failed or next(iter(self.leaders), None):
            self.total.recipe = worst.recipe
        return self.total

    def _rounds(self) -> Iterator[None]:
        """Runs of hypothesis, until `run.cases` distinct cases could have failed."""
        found: list[int] = []
        while self.total.non_vacuous < self.run.cases and self.failed is None:
            if found.count(self.total.non_vacuous) == IDLE_ROUNDS:
                break
            found.append(self.total.non_vacuous)
            # Half of every 200 cases explore. The others are steered.
            cycle = min(self.run.cases, 2 * STEERED_ROUND)
            left = cycle - self.total.non_vacuous % cycle
            steered = left <= cycle // 2
            self._hypothesis(0, max(left * steered, EXPLORING_ROUND), len(found), steered=steered)
            yield
            if time.monotonic() > self.run.deadline:
                break

    def _optimise(self, steps: Iterator[None], until: float) -> None:
        """Go on with the optimiser, up to this many evaluations in all."""
        while self.climbable and self.failed is None:
            spent = self.total.evaluations >= until
            if spent or time.monotonic() > self.run.deadline:
                break
            next(steps)
            if self.failed is not None and not self.run.is_control:
                self.failed = Simplifier(self.failed, self.trial).simplest(self.rng)
                self._rank(self.failed)

    def _hypothesis(self, family: int, cases: int, seed: int, *, steered: bool = False) -> None:
        if self.failed is not None:
            return
        phases = [Phase.generate] + [Phase.target] * steered
        settings = hypothesis.settings(
            max_examples=cases,
            database=None,
            deadline=None,
            derandomize=False,
            phases=phases if self.run.is_control else [*phases, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        inputs = self.families[family]

        @hypothesis.seed(seed_of(self.seed, seed))
        @settings
        @hypothesis.given(st.tuples(*inputs.values()))
        def attempt(values: tuple[Any, ...]) -> None:
            trial = self._drawn(family, dict(zip(inputs, values, strict=True)))
            if trial.tally.failure:
                self.failed = trial  # hypothesis runs its smallest failing case last
                raise _Stop
            hypothesis.assume(trial.tally.non_vacuous)
            hypothesis.target(float(np.clip(trial.nearness(), -1e30, 1e30)))

        with suppress(_Stop, Unsatisfiable):
            attempt()

    def _drawn(self, family: int, case: dict[str, Any]) -> Trial:
        """Judge and count a case from hypothesis, unless it has been seen."""
        case = _with_draws(case)
        draws_more = any(isinstance(value, Draws) for value in case.values())
        fingerprint = b"" if draws_more else _fingerprint(case)
        if fingerprint in self.explored:
            return self.explored[fingerprint]
        tally = judged(self.judge, case)
        fingerprint = fingerprint or _fingerprint(encode(case))
        trial = Trial(Recipe(family, in_order=choices_so_far()), {}, case, tally)
        if self.failed is None and fingerprint not in self.explored:
            self.total.include(tally)
            self.climbable += [trial] if trial.nearness() > -np.inf else []
        self.explored[fingerprint] = trial
        self._rank(trial)
        return trial

    def _starts(self, first: Sequence[Trial]) -> Iterator[Recipe]:
        """After `first`, each family's best case. Then by turns the best one left, and any two."""
        yield from (one.recipe for one in first)
        used = set(first)
        begun = set()
        for turn in count():
            left = [one for one in self.climbable if one not in used]
            of_new_families = [one for one in left if one.recipe.family not in begun]
            if left and (of_new_families or turn % 3 == 0):
                chosen = max(of_new_families or left, key=Trial.nearness)
            else:
                chosen = self.random.choice(left or self.climbable)
            used.add(chosen)
            begun.add(chosen.recipe.family)
            yield chosen.recipe

    def _evaluate(self, recipe: Recipe) -> Trial | None:
        self.total.evaluations += 1
        key = _fingerprint(recipe)  # corners come up again and again
        if key not in self.recent:
            self.recent[key] = self._replayed(recipe)
        trial = self.recent[key]
        if len(self.recent) > RECENT:
            del self.recent[next(iter(self.recent))]
        if trial and (self.peak is None or trial.nearness() > self.peak.nearness()):
            self.peak = trial
        return trial

    def _replayed(self, recipe: Recipe) -> Trial | None:
        trial = self.trial(recipe)
        if trial is not None:
            self._rank(trial)
            self.total.note_controls(trial.tally)
            if trial.tally.failure:
                self.failed = trial
        return trial

    def trial(self, recipe: Recipe) -> Trial | None:
        """None if the case is outside the domain, or if only its arithmetic is at fault."""

        def use(case: dict[str, Any]) -> tuple[dict[str, Any], Tally]:
            case = _with_draws(case)
            return case, judged(self.judge, case)

        if recipe.family >= len(self.families):  # it was stored for a hard case that has gone
            return None
        try:
            result = replay(self.families[recipe.family], recipe, self.random, use)
        except UNDEFINED:
            self.total.undefined += 1
            return None
        if result is None:
            return None
        (case, tally), choices = result
        if tally.is_doubtful:
            self.total.undefined += 1
            return None
        values = {address: choice.value for address, choice in choices.items()}
        return Trial(Recipe(recipe.family, values), choices, case, tally)

    def _rank(self, trial: Trial) -> None:
        if trial.tally.non_vacuous:
            insort(self.leaders, trial, key=_place)
            del self.leaders[LEADERS:]


def _place(trial: Trial) -> tuple[float, float]:
    share = trial.tally.sharpness
    return np.inf if share is None else -share, -trial.nearness()


def _with_draws(case: dict[str, Any]) -> dict[str, Any]:
    """What a body draws from `st.data()` is part of its case."""
    return {
        name: Draws.recording(value.draw) if isinstance(value, st.DataObject) else value
        for name, value in case.items()
    }


def _fingerprint(value: object) -> bytes:
    return hashlib.blake2b(pickle.dumps(value)).digest()
