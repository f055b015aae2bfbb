"""The words beside a plot: what each line is, and why a slope is not the one predicted."""

from collections.abc import Sequence

import numpy as np

from nashcheck.experiments.fits import Curve
from nashcheck.experiments.results import Result

UNEXPLAINED = "The slope is far from the prediction, and the experiment gives no reason."

HIDING = 0.012
"""A line hides another that stays this near to it, as a share of the panel's height."""


def legend(result: Result, curves: Sequence[Curve]) -> list[str]:
    """An entry for each of one panel's curves."""
    reasons = _reasons(result)
    entries = []
    for curve in curves:
        facts = [curve.describe().replace("-", "−")]
        if cover := _drawn_over(curve, curves):
            facts.append(f"overlaps “{cover.line.name}”")
        entry = ": ".join(filter(None, [curve.line.name, "; ".join(filter(None, facts))]))
        if reason := _reason(curve):
            entry += f" (note\N{NO-BREAK SPACE}{reasons.index(reason) + 1})"
        entries.append(entry)
    return entries


def notes(result: Result) -> list[str]:
    """The notes that the legends refer to."""
    return [f"Note {k}. {reason}" for k, reason in enumerate(_reasons(result), 1)]


def key(result: Result) -> str:
    """What the marks mean."""
    seeds = result.table["repeat"].shape[1]
    return (
        f"Points are means over {seeds} seeds. Bars and brackets are 95% intervals. "
        "A thick line is a fit, and a dotted one has the predicted slope."
    )


def _reasons(result: Result) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_reason, result.curves))))


def _reason(curve: Curve) -> str:
    return curve.line.why or (UNEXPLAINED if curve.is_far_from_prediction else "")


def _drawn_over(curve: Curve, curves: Sequence[Curve]) -> Curve | None:
    """The last of the later curves that hides this one."""
    if not len(curve.x):
        return None
    height = np.ptp(np.log(np.concatenate([one.y for one in curves])))
    for later in curves[: curves.index(curve) : -1]:
        same_x = np.array_equal(later.x, curve.x)
        if same_x and abs(np.log(later.y / curve.y)).max() <= HIDING * height:
            return later
    return None
