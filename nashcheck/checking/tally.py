"""Counting: how many cases a check saw, how many could have failed, and how near they came."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.controls import FalseStatement
from nashcheck.checking.search.choices import Recipe
from nashcheck.claims.evidence import BinomialTest, Figure, ImpliedConstant
from reference_impl import Array


@dataclass
class Tally:
    """`controls` has the false statements by name, each with how it failed, if it did.

    `witness` has the inputs that failed, `sharpest` those that gave the `sharpness`, and `recipe`
    the choices behind the worse of the two. `nearness` has one number for each comparison.
    A case `is_doubtful` if it fails only as rounding or a 0/0 could make it. `failed_at` is the
    place of the `yield` that failed.
    """

    cases: int = 0
    non_vacuous: int = 0
    settings: int | None = None
    evaluations: int = 0
    undefined: int = 0
    ratios: list[float] = field(default_factory=list)
    nearness: list[float] = field(default_factory=list)
    sharpness: float | None = None
    sharpest: dict[str, Any] | None = None
    recipe: Recipe | None = None
    implied_constant: ImpliedConstant | None = None
    failure: str | None = None
    failed_at: str | None = None
    is_doubtful: bool = False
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

    def include(self, other: "Tally") -> None:
        """Count the other's cases too."""
        self.cases += other.cases
        self.non_vacuous += other.non_vacuous
        self.ratios += other.ratios
        self.binomial_tests += other.binomial_tests
        if other.settings is not None:
            self.settings = (self.settings or 0) + other.settings
        self.note_share(other.sharpness)
        self.note_controls(other)

    def fail_as(self, other: "Tally", witness: dict[str, Any]) -> None:
        self.failure = other.failure
        self.failed_at = other.failed_at
        self.witness = witness

    def note_share(self, share: float | Array | None) -> None:
        if share is not None and share > (-np.inf if self.sharpness is None else self.sharpness):
            self.sharpness = float(share)

    def note_controls(self, other: "Tally") -> None:
        for name, failure in other.controls.items():
            self.controls[name] = self.controls.get(name) or failure

    def histogram(self) -> list[int]:
        """Cases by ratio: ten bins from 0 to 1, and one for all beyond rounding above 1."""
        bins = np.digitize(self.ratios, [*np.arange(1, 10) / 10, 1 + 1e-6])
        return list(map(int, np.bincount(bins.astype(int), minlength=11)))


def first_failure(comparisons: Sequence[Comparison]) -> Tally:
    """A tally of no cases yet, which says how and where the first comparison to fail does so."""
    for one in comparisons:
        if not one.holds.all():
            return Tally(failure=one.describe_failure(), failed_at=one.place)
    return Tally()


def worst(ratios: Array, axis: int | None = None) -> Array:
    """The largest ratio, or NaN where there is none."""
    return np.asarray(np.fmax.reduce(ratios, axis=axis, initial=np.nan))


def sorted_results(
    results: Iterable[object],
) -> tuple[list[Comparison], dict[str, list[Comparison]], list[Figure]]:
    """What a body yields: its claim, its false statements by name, and its figures."""
    claimed, figures = [], []
    false: dict[str, list[Comparison]] = {}
    for result in results:
        if isinstance(result, FalseStatement):
            false.setdefault(result.name, []).extend(map(_comparison, result.comparisons))
        elif isinstance(result, Figure):
            figures.append(result)
        else:
            claimed.append(_comparison(result))
    return claimed, false, figures


def count(results: Iterable[object], cases: Callable[[Sequence[Comparison]], Tally]) -> Tally:
    """`cases` judges the claim, and each false statement alike."""
    claimed, false, figures = sorted_results(results)
    tally = cases(claimed)
    tally.figures = figures
    tally.controls = {name: cases(comparisons).failure for name, comparisons in false.items()}
    return tally


def one_case(results: Iterable[object]) -> Tally:
    """All are one case. It is non-vacuous if any entry is live, and has the worst entry's ratio."""
    claimed, false, _ = sorted_results(results)
    tally = first_failure(claimed)
    if tally.failure:
        tally.is_doubtful = not any(one.fails_clearly.any() for one in claimed)
    ratio = worst(np.array([worst(one.ratios) for one in claimed]))
    tally.add(np.asarray(any(one.live.any() for one in claimed)), ratio)
    tally.note_share(ratio)
    tally.nearness = [float(np.fmax(worst(one.nearness), -np.inf)) for one in claimed]
    tally.controls = {name: first_failure(sides).failure for name, sides in false.items()}
    return tally


def each_entry(comparisons: Sequence[Comparison]) -> Tally:
    """Every entry of every comparison is a case, and all must hold."""
    tally = first_failure(comparisons)
    for comparison in comparisons:
        tally.add(comparison.live, comparison.ratios)
        tally.note_share(worst(comparison.ratios))
    return tally


def _comparison(result: object) -> Comparison:
    if not isinstance(result, Comparison):
        raise TypeError(f"a check yields comparisons, such as at_most(left, right), not {result!r}")
    return result
