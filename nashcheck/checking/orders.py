"""Big-O claims: the constant that a bound needs on a grid, and where that grows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.controls import Function
from nashcheck.checking.run import Run, Tally, split_results, worst
from nashcheck.claims.evidence import ImpliedConstant
from nashcheck.reproducibility import Profile
from reference_impl import Array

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
