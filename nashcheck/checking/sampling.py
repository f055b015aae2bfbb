"""Checks that measure on random data: claims with probability 1 − δ, and big-O claims.

The first get binomial tests in each setting, and a search for the setting that fails most. The
second get the constant that the bound needs on a grid, and where that grows.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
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
from nashcheck.claims.evidence import BinomialTest, ImpliedConstant
from nashcheck.reproducibility import Profile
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

    return count(results(), judge, drawn_by=run)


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


Variables = Mapping[str, Sequence[float]]

REPEATS = {Profile.QUICK: 8, Profile.FULL: 32}
"""Runs of the whole grid, if the body is random."""

STANDARD_ERRORS = 4
"""How far beyond the slack a noisy slope must lie to count as growth."""


def checked_variables(variables: Variables) -> Variables:
    """Each variable's distinct values in rising order. Too few to show a slope raise an error."""
    if not variables:
        raise TypeError("big_o needs variables, such as n=[100, 10_000, 1_000_000]")
    for name, values in variables.items():
        if len(set(values)) < 3 or min(values) <= 0:
            raise TypeError(f"big_o needs three or more positive values of {name}")
    return {name: sorted(set(values)) for name, values in variables.items()}


def measure_order(body: Function, variables: Variables, slack: float, run: Run) -> Tally:
    """Run a `big_o` body on the whole grid, and judge the claim and each false statement."""
    grid = [dict(zip(variables, point, strict=True)) for point in product(*variables.values())]
    ratios: dict[str | None, Array] = {None: np.full((REPEATS[run.profile], len(grid)), np.nan)}
    for repeat in range(REPEATS[run.profile]):
        once = replace(run, name=f"{run.name} {repeat}")
        unused = once.rng.bit_generator.state
        for place, point in enumerate(grid):
            claimed, false, _ = split_results(body(once, **point))
            for name, comparisons in [(None, claimed), *false.items()]:
                table = ratios.setdefault(name, np.full_like(ratios[None], np.nan))
                table[repeat, place] = _ratio(comparisons, point)
        if once.rng.bit_generator.state == unused:
            break
    tallies = {name: _judge(one[: repeat + 1], variables, slack) for name, one in ratios.items()}
    tally = tallies.pop(None)
    tally.controls = {str(name): one.failure for name, one in tallies.items()}
    return tally


def _ratio(comparisons: Sequence[Comparison], point: dict[str, float]) -> float:
    """The largest measure/bound among the non-vacuous entries, or NaN if there are none."""
    ratios = [np.nan]
    for one in comparisons:
        if one.is_lower_bound:
            raise TypeError("big_o takes at_most(measure, bound), and not at_least")
        measure = (one.left - one.common)[one.non_vacuous]
        bound = (one.right - one.common)[one.non_vacuous]
        if not (np.isfinite(measure).all() and (bound > 0).all()) or np.isnan(one.right).any():
            raise ValueError(f"at {point} the measure must be finite, and the bound positive")
        ratios += list(measure / bound)
    return float(worst(np.array(ratios)))


def _judge(ratios: Array, variables: Variables, slack: float) -> Tally:
    """The implied constant and its growth, from measure/bound [repeats, points].

    A point where every entry was vacuous counts as 0.
    """
    counted = ~np.isnan(ratios).all(0)
    shape = [len(values) for values in variables.values()]
    ratios = np.nan_to_num(ratios).clip(0).reshape(len(ratios), *shape)
    means = ratios.mean(0)
    tally = Tally(cases=counted.size, non_vacuous=int((means > 0).sum()), settings=counted.size)
    slopes, grows = {}, []
    for axis, (name, values) in enumerate(variables.items()):
        slope, error = _slope(np.moveaxis(ratios, axis + 1, 1), values)
        slopes[name] = slope
        grows += [name] if slope - STANDARD_ERRORS * error > slack else []
    peak = np.unravel_index(means.argmax(), means.shape)
    at = {name: variables[name][k] for name, k in zip(variables, peak, strict=True)}
    tally.implied_constant = ImpliedConstant(
        constant=means.max(), at=at, slopes=slopes, grows=grows
    )
    if grows:
        growth = " and ".join(f"{name}^{slopes[name]:.2f}" for name in grows)
        tally.failure = f"the implied constant grows like {growth}, to {means.max():.3g}"
    return tally


def _slope(ratios: Array, values: Sequence[float]) -> tuple[float, float]:
    """The log-log slope of the worst mean ratio over the upper half of `values`, and its error.

    `ratios` is [repeats, values, ...], and the worst is taken over all the other variables.
    """
    half = (len(values) - 1) // 2
    upper = ratios.reshape(len(ratios), len(values), -1)[:, half:]
    peaks = upper[:, np.arange(upper.shape[1]), upper.mean(0).argmax(-1)]
    means = peaks.mean(0)
    if not means.any():
        return 0.0, 0.0
    means = means.clip(1e-6 * means.max())  # so that a rise from 0 has a slope
    logs = np.log(np.array(values[half:], float))
    weights = (logs - logs.mean()) / ((logs - logs.mean()) ** 2).sum()
    variances = (peaks / means).var(0) / max(len(peaks) - 1, 1)
    return float(weights @ np.log(means)), float(np.sqrt(weights**2 @ variances))
