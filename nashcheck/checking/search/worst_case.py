"""One search: the stored case, then Hypothesis and the optimiser by turns, until a case fails."""

import hashlib
import pickle
import time
import warnings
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

from nashcheck.checking.run import Run, Tally
from nashcheck.checking.search.choices import Recipe
from nashcheck.checking.search.climbing import Candidate, climb
from nashcheck.checking.search.replaying import Inputs, choices_so_far, replay
from nashcheck.checking.search.simplifying import Simplifier
from nashcheck.checking.witnesses import Draws, encode
from nashcheck.claims.evidence import readable
from nashcheck.reproducibility import Profile, seed_of

Judge = Callable[[dict[str, Any]], Tally]
HardCases = Sequence[Mapping[str, Any]]

EXPLORING_ROUND, STEERED_ROUND = 11, 100
"""The cases in a round of Hypothesis that explores, and in one that seeks a high sharpness.

After ten cases Hypothesis mostly varies those that it has seen, so exploring rounds are short.
"""

IDLE_ROUNDS = 4
"""Hypothesis gives up after this many rounds in a row with no new non-vacuous case."""

PACE = 25
"""Evaluations that the optimiser makes for each case of hypothesis, while they take turns."""

RESERVE = 1200
"""Evaluations that wait until hypothesis has finished, so that they can start from its best."""

LEADERS = 24
"""How many of the sharpest cases are kept."""

RECENT = 200
"""How many evaluations are remembered, so that a repeated one costs nothing."""

UNDEFINED = ArithmeticError, RuntimeWarning, ValueError
"""How arithmetic breaks down on a degenerate case, such as a 0/0 or a singular matrix."""


class _Stop(Exception):
    """Tells hypothesis that a case has failed."""


def families(inputs: Inputs, hard_cases: HardCases) -> list[Inputs]:
    """The sets of strategies to search: the check's own, and then one for each hard case."""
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
    """The tally of one case. If the check raises an error, the case is added to its message."""
    try:
        return judge(case)
    except Exception as error:
        error.add_note(f"on this case:\n{readable(encode(case), '  ')}")
        raise
    finally:
        for draws in (value for value in case.values() if isinstance(value, Draws)):
            draws.rewind()


@dataclass
class WorstCaseSearch:
    """The search for a case that fails one check, or else for the one that comes nearest.

    Attributes:
        judge: Runs the check on one case.
        families: The check's strategies, and those of each hard case.
        run: The seed and the budgets.
        total: The tally of all the cases so far.
        leaders: The sharpest cases, best first.
        climbable: The cases that the optimiser can start from, which an equality's are not.
        explored: The cases that Hypothesis drew, by fingerprint.
        recent: The optimiser's last evaluations, by fingerprint.
        peak: The case nearest to failing that the optimiser has reached.
        failed: The case that failed, if one has.
    """

    judge: Judge
    families: Sequence[Inputs]
    run: Run
    total: Tally = field(default_factory=Tally)
    leaders: list[Candidate] = field(default_factory=list)
    climbable: list[Candidate] = field(default_factory=list)
    explored: dict[bytes, Candidate] = field(default_factory=dict)
    recent: dict[bytes, Candidate | None] = field(default_factory=dict)
    peak: Candidate | None = None
    failed: Candidate | None = None

    def __post_init__(self) -> None:
        self.seed = seed_of(self.run.seed, self.run.name)
        self.random = Random(self.seed)
        self.rng = np.random.default_rng(self.seed)

    def find(self) -> Tally:
        """Search until a case fails or the budgets are spent, and return the tally."""
        stored = self._replayed(self.run.worst_case) if self.run.worst_case else None
        for family in range(1, len(self.families)):
            self._hypothesis(family, EXPLORING_ROUND, seed=family)
        first = [stored] if stored and self.run.profile is not Profile.FULL else []
        self.climbable += first
        early = climb(self._evaluate, self._starts(first), self.rng)
        for _ in self._rounds():
            allowance = PACE * self.total.non_vacuous
            self._optimise(early, until=min(allowance, self.run.evaluations - RESERVE))
        self.climbable += [self.peak] if self.peak else []
        late = climb(self._evaluate, self._starts(first), self.rng)
        self._optimise(late, until=self.run.evaluations)
        if self.failed is not None:
            self.total.fail_as(self.failed.tally, encode(self.failed.case))
        if self.leaders and self.leaders[0].tally.sharpness is not None:
            self.total.sharpness = self.leaders[0].tally.sharpness
            self.total.sharpest = encode(self.leaders[0].case)
            self.total.sharpest_among = self.leaders[0].tally.sharpest_among
        if worst := self.failed or next(iter(self.leaders), None):
            self.total.recipe = worst.recipe
        return self.total

    def _rounds(self) -> Iterator[None]:
        """Run Hypothesis in rounds, yielding after each, until enough cases were non-vacuous."""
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
                self.failed = Simplifier(self.failed, self.candidate).simplest(self.rng)
                self._rank(self.failed)

    def _hypothesis(self, family: int, cases: int, seed: int, *, steered: bool = False) -> None:
        """Let Hypothesis draw so many cases from a family. If `steered`, it seeks high nearness."""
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
            candidate = self._drawn(family, dict(zip(inputs, values, strict=True)))
            if candidate.tally.failure:
                self.failed = candidate  # hypothesis runs its smallest failing case last
                raise _Stop
            hypothesis.assume(candidate.tally.non_vacuous)
            hypothesis.target(float(np.clip(candidate.nearness(), -1e30, 1e30)))

        with suppress(_Stop, Unsatisfiable), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Generating overly large repr")  # of a failing case
            attempt()

    def _drawn(self, family: int, case: dict[str, Any]) -> Candidate:
        """Judge and count a case from Hypothesis, unless it has been drawn before."""
        case = _with_draws(case)
        draws_more = any(isinstance(value, Draws) for value in case.values())
        fingerprint = b"" if draws_more else _fingerprint(case)
        if fingerprint in self.explored:
            return self.explored[fingerprint]
        tally = judged(self.judge, case)
        fingerprint = fingerprint or _fingerprint(encode(case))
        candidate = Candidate(Recipe(family, in_order=choices_so_far()), {}, case, tally)
        if self.failed is None and fingerprint not in self.explored:
            self.total.include(tally)
            self.climbable += [candidate] if candidate.nearness() > -np.inf else []
        self.explored[fingerprint] = candidate
        self._rank(candidate)
        return candidate

    def _starts(self, first: Sequence[Candidate]) -> Iterator[Recipe]:
        """Cases for the optimiser to start from, without end.

        `first` comes first, and then each family's best. After that, every third is the best one
        not yet used, and the others are picked at random.
        """
        yield from (one.recipe for one in first)
        used = set(first)
        begun = set()
        for turn in count():
            left = [one for one in self.climbable if one not in used]
            of_new_families = [one for one in left if one.recipe.family not in begun]
            if left and (of_new_families or turn % 3 == 0):
                chosen = max(of_new_families or left, key=Candidate.nearness)
            else:
                chosen = self.random.choice(left or self.climbable)
            used.add(chosen)
            begun.add(chosen.recipe.family)
            yield chosen.recipe

    def _evaluate(self, recipe: Recipe) -> Candidate | None:
        """One evaluation for the optimiser, which is counted, and looked up if it is recent."""
        self.total.evaluations += 1
        key = _fingerprint(recipe)  # corners come up again and again
        if key not in self.recent:
            self.recent[key] = self._replayed(recipe)
        candidate = self.recent[key]
        if len(self.recent) > RECENT:
            del self.recent[next(iter(self.recent))]
        if candidate and (self.peak is None or candidate.nearness() > self.peak.nearness()):
            self.peak = candidate
        return candidate

    def _replayed(self, recipe: Recipe) -> Candidate | None:
        """Build and judge a case, and record it among the leaders or as the failure."""
        candidate = self.candidate(recipe)
        if candidate is not None:
            self._rank(candidate)
            self.total.note_controls(candidate.tally)
            if candidate.tally.failure:
                self.failed = candidate
        return candidate

    def candidate(self, recipe: Recipe) -> Candidate | None:
        """Build a case from the recipe, and judge it.

        It returns None if the case is outside the domain, or if only its arithmetic is at fault.
        """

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
        return Candidate(Recipe(recipe.family, values), choices, case, tally)

    def _rank(self, candidate: Candidate) -> None:
        """Put the candidate among the leaders, if it is sharp enough."""
        if candidate.tally.non_vacuous:
            insort(self.leaders, candidate, key=_rank_key)
            del self.leaders[LEADERS:]


def _rank_key(candidate: Candidate) -> tuple[float, float]:
    sharpness = candidate.tally.sharpness
    return np.inf if sharpness is None else -sharpness, -candidate.nearness()


def _with_draws(case: dict[str, Any]) -> dict[str, Any]:
    """The case with a recorder for each `st.data()`, so that what the body draws is saved too."""
    return {
        name: Draws.recording(value.draw) if isinstance(value, st.DataObject) else value
        for name, value in case.items()
    }


def _fingerprint(value: object) -> bytes:
    return hashlib.blake2b(pickle.dumps(value)).digest()
