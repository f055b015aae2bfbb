"""Sampled checks: binomial tests in each setting, and a search for the setting that fails most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nashcheck.checking import statistics
from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.controls import Function
from nashcheck.checking.run import Run
from nashcheck.checking.search.climbing import Trial
from nashcheck.checking.search.hunt import Hunt, judged
from nashcheck.checking.search.replaying import Inputs
from nashcheck.checking.sources import located
from nashcheck.checking.tally import Tally, count, sorted_results, worst
from nashcheck.checking.witnesses import encode
from nashcheck.claims.evidence import BinomialTest
from reference_impl import Array

SCOUTING_TRIALS = 100
"""Datasets for each setting while searching. They choose the settings, and decide nothing."""

CONFIRMED = 3
"""Settings that are then tested on fresh datasets. They share the check's false-alarm budget."""

SUSPECT = 0.95
SUSPECT_TRIALS = 4000
"""A setting that comes this near to failing is tested on at least so many."""


def sample(body: Function, run: Run, case: dict[str, Any], share: float = 1) -> Tally:
    """Each comparison is one binomial test. Together they get this share of the check's budget.

    Comparisons with no use of `run.rng` between them are of one setting, and of the same datasets.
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
            test = _test(comparison, share * statistics.FALSE_ALARM_PER_CHECK / len(comparisons))
            tally.binomial_tests.append(test)
            tally.note_share(_quantile(comparison, comparison.ratios))
            if test.failures > test.allowed and tally.failure is None:
                tally.failure = (
                    f"comparison {number}: {test.failures} of {test.trials} datasets fail, "
                    f"but δ = {test.delta} explains at most {test.allowed}"
                )
                tally.failed_at = comparison.place
            alike.setdefault((setting.get(comparison), test.trials), []).append(comparison)
        for group in alike.values():
            live = np.hstack([_by_dataset(one.live) for one in group])
            ratios = np.hstack([_by_dataset(one.ratios) for one in group])
            tally.add(np.asarray(live.any(1)), worst(ratios, axis=1))
        tally.settings = len(alike)
        return tally

    return count(results(), judge)


def search_settings(body: Function, families: Sequence[Inputs], run: Run) -> Tally:
    """Search on datasets of one seed, sift the leaders on a second, and test the worst on a third.

    The datasets of a test took no part in choosing its setting, so its false-alarm rate stands.
    """
    scouting = replace(run, name=f"{run.name} scouting", datasets=SCOUTING_TRIALS)
    effort = replace(run, cases=max(run.cases // 4, 10), evaluations=run.evaluations / 5)
    hunt = Hunt(partial(_scout, body, scouting), families, effort)
    searched = hunt.search()

    distinct = {repr(encode(trial.case)): trial for trial in hunt.leaders}
    leaders = list(distinct.values())[: CONFIRMED + searched.evaluations // 50]
    if len(leaders) > CONFIRMED:  # the best of many scores on one seed is partly luck
        sift = partial(_scout, body, replace(run, name=f"{run.name} sifting"))
        leaders = [replace(trial, tally=judged(sift, trial.case)) for trial in leaders]
        leaders.sort(key=Trial.nearness, reverse=True)

    total = Tally(settings=0, evaluations=searched.evaluations, undefined=searched.undefined)
    for number, trial in enumerate(leaders[:CONFIRMED]):
        is_suspect = number == 0 and trial.nearness() > SUSPECT
        trials = max(run.trials, SUSPECT_TRIALS) if is_suspect else run.trials
        fresh = replace(run, name=f"{run.name} test {number}", datasets=trials)
        tally = judged(partial(sample, body, fresh, share=1 / CONFIRMED), trial.case)
        total.include(tally)
        if tally.sharpness == total.sharpness:
            total.sharpest = encode(trial.case)
            total.recipe = trial.recipe
        if tally.failure:
            total.fail_as(tally, encode(trial.case))
            total.recipe = trial.recipe
            break
    return total


def retest(body: Function, run: Run, case: dict[str, Any]) -> Tally:
    """One saved setting, on fresh datasets."""
    return sample(body, replace(run, datasets=4 * SUSPECT_TRIALS), case)


def _scout(body: Function, run: Run, case: dict[str, Any]) -> Tally:
    """Nearness is above 1 about where more than δ of the datasets fail. Nothing fails yet."""
    comparisons, _, _ = sorted_results(body(run, **case))
    tally = Tally(cases=1, non_vacuous=any(one.live.any() for one in comparisons))
    for comparison in comparisons:
        failing = _by_dataset(comparison.fails_clearly).any(1).mean()
        tally.is_doubtful |= _by_dataset(~comparison.holds).any(1).mean() > failing + 0.01
        nearness = np.nan_to_num(_quantile(comparison, comparison.nearness), nan=0)
        tally.nearness.append(float(nearness + failing) if comparison.live.any() else -np.inf)
    return tally


def _test(comparison: Comparison, false_alarm: float) -> BinomialTest:
    trials = len(comparison.holds)
    allowed = statistics.allowed_failures(trials, _delta(comparison), false_alarm)
    return BinomialTest(
        trials=trials,
        failures=int(_by_dataset(~comparison.holds).any(1).sum()),
        allowed=allowed,
        delta=_delta(comparison),
        false_alarm=false_alarm,
        detectable_rate=statistics.detectable_rate(trials, allowed),
    )


def _quantile(comparison: Comparison, values: Array) -> float:
    """What the worst entry of all but δ of the datasets stays within. NaN if they have none."""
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
