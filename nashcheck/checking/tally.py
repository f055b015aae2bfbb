"""Counting: how many cases a check saw, how many could have failed, and how near they came."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nashcheck.checking import statistics
from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.controls import FalseStatement
from nashcheck.claims.evidence import BinomialTest, Figure
from reference_impl import Array


@dataclass
class Tally:
    """`controls` has the false statements by name, each with how it failed, if it did."""

    cases: int = 0
    non_vacuous: int = 0
    ratios: list[float] = field(default_factory=list)
    failure: str | None = None
    witness: dict[str, Any] | None = None
    violation: str | None = None
    controls: dict[str, str | None] = field(default_factory=dict)
    binomial_tests: list[BinomialTest] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def add(self, live: Array, ratios: Array) -> None:
        """Count one case for each entry."""
        self.cases += live.size
        self.non_vacuous += int(live.sum())
        self.ratios += ratios[~np.isnan(ratios)].tolist()

    def histogram(self) -> list[int]:
        """Cases by ratio: ten bins from 0 to 1, and one for all beyond rounding above 1."""
        bins = np.digitize(self.ratios, [*np.arange(1, 10) / 10, 1 + 1e-6])
        return list(map(int, np.bincount(bins.astype(int), minlength=11)))


def first_failure(comparisons: Sequence[Comparison]) -> str | None:
    return next((one.describe_failure() for one in comparisons if not one.holds.all()), None)


def worst(ratios: Array, axis: int | None = None) -> Array:
    """The largest ratio, or NaN where there is none."""
    return np.asarray(np.fmax.reduce(ratios, axis=axis, initial=np.nan))


def count(results: Iterable[object], cases: Callable[[Sequence[Comparison]], Tally]) -> Tally:
    """Sort what a body yields. `cases` judges the claim, and each false statement alike."""
    claimed, figures = [], []
    false: dict[str, list[Comparison]] = {}
    for result in results:
        if isinstance(result, FalseStatement):
            false.setdefault(result.name, []).extend(map(_comparison, result.comparisons))
        elif isinstance(result, Figure):
            figures.append(result)
        else:
            claimed.append(_comparison(result))
    tally = cases(claimed)
    tally.figures = figures
    tally.controls = {name: cases(comparisons).failure for name, comparisons in false.items()}
    return tally


def one_case(comparisons: Sequence[Comparison]) -> Tally:
    """All are one case. It is non-vacuous if any entry is live, and has the worst entry's ratio."""
    tally = Tally(failure=first_failure(comparisons))
    live = any(comparison.live.any() for comparison in comparisons)
    ratios = np.array([worst(comparison.ratios) for comparison in comparisons])
    tally.add(np.asarray(live), worst(ratios))
    return tally


def each_entry(comparisons: Sequence[Comparison]) -> Tally:
    """Every entry of every comparison is a case, and all must hold."""
    tally = Tally(failure=first_failure(comparisons))
    for comparison in comparisons:
        tally.add(comparison.live, comparison.ratios)
    return tally


def each_dataset(comparisons: Sequence[Comparison]) -> Tally:
    """Every dataset is a case, and each comparison is one binomial test."""
    tally = Tally()
    for number, comparison in enumerate(comparisons, 1):
        if comparison.delta is None:
            raise TypeError("a monte_carlo check must yield rarely_above(...)")
        trials = len(comparison.holds)
        alarm = statistics.FALSE_ALARM_PER_CHECK / len(comparisons)
        failures = int((~comparison.holds).reshape(trials, -1).any(1).sum())
        allowed = statistics.allowed_failures(trials, comparison.delta, alarm)
        live, ratios = comparison.live.reshape(trials, -1), comparison.ratios.reshape(trials, -1)
        tally.add(np.asarray(live.any(1)), worst(ratios, axis=1))
        tally.binomial_tests.append(
            BinomialTest(
                trials=trials,
                failures=failures,
                allowed=allowed,
                delta=comparison.delta,
                false_alarm=alarm,
                detectable_rate=statistics.detectable_rate(trials, allowed),
            )
        )
        if failures > allowed and tally.failure is None:
            tally.failure = (
                f"comparison {number}: {failures} of {trials} datasets fail, "
                f"but δ = {comparison.delta} explains at most {allowed}"
            )
    return tally


def _comparison(result: object) -> Comparison:
    if not isinstance(result, Comparison):
        raise TypeError(f"a check yields comparisons, such as at_most(left, right), not {result!r}")
    return result
