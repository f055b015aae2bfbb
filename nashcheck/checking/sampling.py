"""Sampled checks: binomial tests in each setting, and a search for the setting that fails most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import bdtrc, betaincinv

from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.controls import Function
from nashcheck.checking.run import Run, Tally, count, located, split_results, worst
from nashcheck.checking.search.climbing import Candidate
from nashcheck.checking.search.replaying import Inputs
from nashcheck.checking.search.worst_case import WorstCaseSearch, judged
from nashcheck.checking.witnesses import encode
from nashcheck.claims.evidence import BinomialTest
from reference_impl import Array

FALSE_ALARM_BUDGET = 1e-6
"""The chance, at most, that some binomial test of a run fails although its claim is true."""

MOST_SAMPLED_CHECKS = 100
FALSE_ALARM_PER_CHECK = FALSE_ALARM_BUDGET / MOST_SAMPLED_CHECKS

POWER = 0.99


def allowed_failures(trials: int, delta: float, false_alarm: float) -> int:
    """The least k for which P(Binomial(trials, δ) > k) ≤ false_alarm."""
    return next(k for k in range(trials + 1) if bdtrc(k, trials, delta) <= false_alarm)


def detectable_rate(trials: int, allowed: int) -> float:
    """The least failure rate that a test which allows so many failures detects 99 times in 100."""
    return float(betaincinv(allowed + 1, trials - allowed, POWER)) if allowed < trials else 1.0


SCOUTING_TRIALS = 100
"""The datasets drawn for each setting during the search. They only rank the settings."""

CONFIRMED = 3
"""How many of the worst settings are then tested. They share the check's false-alarm budget."""

SUSPECT = 0.95
"""The worst setting is suspect if its nearness to failing is above this."""

SUSPECT_TRIALS = 4000
"""The fewest datasets on which a suspect setting is tested."""


def sample(body: Function, run: Run, case: dict[str, Any], budget_part: float = 1) -> Tally:
    """Run a sampled check in one setting, with one binomial test for each comparison.

    The tests together get `budget_part` of the check's false-alarm budget. Comparisons with no use
    of `run.rng` between them are of the same datasets, which are counted once.
    """
    setting: dict[Comparison, str] = {}

    def results() -> Iterator[object]:
        for result in located(body(run, **case)):
            if isinstance(result, Comparison):
                setting[result] = str(run.rng.bit_generator.state)
            yield result

    def judge(comparisons: Sequence[Comparison]) -> Tally:
        tally = Tally()
        alike: dict[object, list[Comparison]] = {}
        for number, comparison in enumerate(comparisons, 1):
            test = _test(comparison, budget_part * FALSE_ALARM_PER_CHECK / len(comparisons))
            tally.binomial_tests.append(test)
            tally.note_sharpness(_quantile(comparison, comparison.sharpness))
            if test.failures > test.allowed and tally.failure is None:
                tally.failure = (
                    f"comparison {number}: {test.failures} of {test.trials} datasets fail, "
                    f"but δ = {test.delta} explains at most {test.allowed}"
                )
                tally.failed_at = comparison.place
            alike.setdefault((setting.get(comparison), test.trials), []).append(comparison)
        for group in alike.values():
            non_vacuous = np.hstack([_by_dataset(one.non_vacuous) for one in group])
            sharpness = np.hstack([_by_dataset(one.sharpness) for one in group])
            tally.add(np.asarray(non_vacuous.any(1)), worst(sharpness, axis=1))
        tally.settings = len(alike)
        return tally

    return count(results(), judge)


def search_settings(body: Function, families: Sequence[Inputs], run: Run) -> Tally:
    """Search for the settings that fail most often, and test the worst on fresh datasets.

    The search, the ranking of its leaders and the tests each have a seed of their own. So a test's
    datasets took no part in choosing its setting, and its false-alarm rate stands.
    """
    scouting = replace(run, name=f"{run.name} scouting", datasets=SCOUTING_TRIALS)
    effort = replace(run, cases=max(run.cases // 4, 10), evaluations=run.evaluations / 5)
    search = WorstCaseSearch(partial(_scout, body, scouting), families, effort)
    searched = search.find()

    distinct = {repr(encode(candidate.case)): candidate for candidate in search.leaders}
    leaders = list(distinct.values())[: CONFIRMED + searched.evaluations // 50]
    if len(leaders) > CONFIRMED:  # the best of many scores on one seed is partly luck
        sift = partial(_scout, body, replace(run, name=f"{run.name} sifting"))
        leaders = [replace(candidate, tally=judged(sift, candidate.case)) for candidate in leaders]
        leaders.sort(key=Candidate.nearness, reverse=True)

    total = Tally(settings=0, evaluations=searched.evaluations, undefined=searched.undefined)
    for number, candidate in enumerate(leaders[:CONFIRMED]):
        is_suspect = number == 0 and candidate.nearness() > SUSPECT
        trials = max(run.trials, SUSPECT_TRIALS) if is_suspect else run.trials
        fresh = replace(run, name=f"{run.name} test {number}", datasets=trials)
        tally = judged(partial(sample, body, fresh, budget_part=1 / CONFIRMED), candidate.case)
        total.include(tally)
        if tally.sharpness == total.sharpness:
            total.sharpest = encode(candidate.case)
            total.recipe = candidate.recipe
        if tally.failure:
            total.fail_as(tally, encode(candidate.case))
            total.recipe = candidate.recipe
            break
    return total


def retest(body: Function, run: Run, case: dict[str, Any]) -> Tally:
    """Test one saved setting on fresh datasets."""
    return sample(body, replace(run, datasets=4 * SUSPECT_TRIALS), case)


def _scout(body: Function, run: Run, case: dict[str, Any]) -> Tally:
    """Score a setting for the search, without testing it.

    Its nearness is above 1 about where more than δ of the datasets fail.
    """
    comparisons, _, _ = split_results(body(run, **case))
    tally = Tally(cases=1, non_vacuous=any(one.non_vacuous.any() for one in comparisons))
    for comparison in comparisons:
        failing = _by_dataset(comparison.fails_clearly).any(1).mean()
        tally.is_doubtful |= _by_dataset(~comparison.holds).any(1).mean() > failing + 0.01
        nearness = np.nan_to_num(_quantile(comparison, comparison.nearness), nan=0)
        tally.nearness.append(
            float(nearness + failing) if comparison.non_vacuous.any() else -np.inf
        )
    return tally


def _test(comparison: Comparison, false_alarm: float) -> BinomialTest:
    """The binomial test of whether more datasets fail this comparison than δ explains."""
    trials = len(comparison.holds)
    allowed = allowed_failures(trials, _delta(comparison), false_alarm)
    return BinomialTest(
        trials=trials,
        failures=int(_by_dataset(~comparison.holds).any(1).sum()),
        allowed=allowed,
        delta=_delta(comparison),
        false_alarm=false_alarm,
        detectable_rate=detectable_rate(trials, allowed),
    )


def _quantile(comparison: Comparison, values: Array) -> float:
    """The 1 − δ quantile, over the datasets, of each one's largest value. NaN if they have none."""
    level = 1 - _delta(comparison)
    each = np.nan_to_num(worst(_by_dataset(values), axis=1), nan=-np.inf, posinf=np.inf)
    quantile = float(np.quantile(each, level, method="inverted_cdf"))
    return quantile if quantile > -np.inf else np.nan


def _delta(comparison: Comparison) -> float:
    if comparison.delta is None:
        raise TypeError("a monte_carlo check must yield rarely_above(...)")
    return comparison.delta


def _by_dataset(entries: Array) -> Array:
    return entries.reshape(len(entries), -1)
