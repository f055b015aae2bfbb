"""A result as a picture with its legends. The same result always gives the same bytes."""

import io
import math
import re
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator, NullLocator

from nashcheck.claims import evidence
from nashcheck.experiments.declaration import Panel
from nashcheck.experiments.results import Curve, Result, crossing
from reference_impl import Array

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
MARKS = list(zip(COLOURS, "os^DvPX", "○□△◇▽✚✕", strict=True))
"""Okabe and Ito's colour-blind-safe palette, with a marker for each colour, and its glyph."""

STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10.5,
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9.5,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",
    "text.parse_math": False,
}

# A file's layout, in inches. A panel has its title above it, and its x label and legend below.
AXES_WIDTH, AXES_HEIGHT = 4.5, 2.7
LEFT, RIGHT, ABOVE, BELOW = 0.95, 0.25, 0.4, 0.6
HEADING = 0.35
TEXT_LINE = 0.19
LETTERS_PER_INCH = 14
LEGEND_LETTERS = 80

REPORT_PANEL = 3.75, 2.8
"""A panel's size in the report, in inches. It is 360 CSS pixels wide, to suit a phone."""

AXIS_LETTERS = 36
"""The number of digits that fit along the x axis of a panel in the report."""

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def picture(result: Result, kind: str) -> bytes:
    """The bytes of an "svg" or a "png" file, with all the panels and all the words."""
    with _style(result):
        return _saved(_draw(result), kind)


def report_figure(result: Result) -> evidence.Figure:
    """The plot as report.json holds it: an SVG for each panel, and the words as text."""
    return evidence.Figure(
        id=result.experiment.id,
        title=result.experiment.title,
        caption=result.experiment.caption,
        panels=[_report_panel(result, panel, curves) for panel, curves in result.panels],
        notes=notes(result),
        key=_key(result),
        fits=list(result.fits.values()),
    )


def _report_panel(result: Result, panel: Panel, curves: Sequence[Curve]) -> evidence.FigurePanel:
    with _style(result):
        figure = Figure(figsize=REPORT_PANEL, layout="constrained")
        axes = figure.add_subplot()
        _draw_panel(axes, result, panel, curves)
        svg = _saved(figure, "svg").decode()
    entries = _legend_entries(result, curves)
    legend = [
        evidence.LegendEntry(mark=sign, colour=colour, text=text, fitted=bool(curve.line.fit))
        for curve, text, (colour, _, sign) in zip(curves, entries, cycle(MARKS))
    ]
    return evidence.FigurePanel(
        title=panel.title,
        x_label=axes.get_xlabel(),
        y_label=axes.get_ylabel(),
        svg=_compact(svg),
        legend=legend,
    )


def _style(result: Result) -> AbstractContextManager[None]:
    return matplotlib.style.context(["default", STYLE | {"svg.hashsalt": result.experiment.id}])


def _saved(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"]) if kind == "svg" else None
    figure.savefig(file, format=kind, dpi=130, metadata=metadata)
    return file.getvalue()


def _compact(svg: str) -> str:
    """A smaller SVG, without indentation or groups' names, and with coordinates to two decimals."""

    def short(tag: re.Match[str]) -> str:
        return re.sub(r'(?<=\.\d\d)\d+|(?<=<g) id="\w+\.?\w*"', "", " ".join(tag[0].split()))

    return re.sub(r"<[^>]+>(?:\n *)?", short, svg[svg.index("<svg") :])


def _draw(result: Result) -> Figure:
    """The whole picture: the title, the panels two to a row, and the caption."""
    rows = [result.panels[first : first + 2] for first in range(0, len(result.panels), 2)]
    pitch = LEFT + AXES_WIDTH + RIGHT
    width = pitch * len(rows[0])
    letters = int(LETTERS_PER_INCH * width) - 4
    heading = textwrap.wrap(result.experiment.title, int(0.7 * letters))
    paragraphs = [result.experiment.caption, *notes(result), _key(result)]
    text = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, letters)]
    entries = {
        id(panel): [textwrap.fill(one, LEGEND_LETTERS) for one in _legend_entries(result, curves)]
        for panel, curves in result.panels
    }
    lines = [max("\n".join(entries[id(one)]).count("\n") + 1 for one, _ in row) for row in rows]
    heights = [ABOVE + AXES_HEIGHT + BELOW + TEXT_LINE * count for count in lines]
    panels_top = sum(heights) + TEXT_LINE * len(text) + 0.2
    height = panels_top + HEADING * len(heading)

    figure = Figure(figsize=(width, height))
    for number, row in enumerate(rows):
        bottom = panels_top - sum(heights[:number]) - ABOVE - AXES_HEIGHT
        for column, (panel, curves) in enumerate(row):
            left = column * pitch + LEFT
            box = left / width, bottom / height, AXES_WIDTH / width, AXES_HEIGHT / height
            axes = figure.add_axes(box, title=panel.title)
            _draw_legend(axes, _draw_panel(axes, result, panel, curves), entries[id(panel)])
    margin = 0.15 / width
    figure.text(margin, 1 - 0.15 / height, "\n".join(heading), va="top", size=12, weight="bold")
    figure.text(margin, 0.12 / height, "\n".join(text), va="bottom", linespacing=1.35)
    return figure


def _draw_legend(axes: Axes, handles: Sequence[Any], entries: Sequence[str]) -> None:
    corner = (0.2 - LEFT) / AXES_WIDTH, (0.1 - BELOW) / AXES_HEIGHT
    options: dict[str, Any] = {"borderaxespad": 0, "borderpad": 0, "handlelength": 1}
    axes.legend(handles, entries, loc="upper left", bbox_to_anchor=corner, frameon=False, **options)


def _draw_panel(axes: Axes, result: Result, panel: Panel, curves: Sequence[Curve]) -> list[Any]:
    """Draw a panel's curves, and return the legend's handle for each.

    Panels of the same lines share the range of their y axes.
    """
    y_label = panel.y_label or ", ".join(dict.fromkeys(curve.line.y for curve in curves))
    axes.set(xscale="log", yscale="log")
    axes.set_xlabel(panel.x_label or panel.x, wrap=True)
    axes.set_ylabel(y_label, wrap=True)
    for other, its_curves in result.panels:
        if _subject(other) == _subject(panel):
            for curve in its_curves:
                for x, y in [_bars(curve), *_slopes(curve).values()]:
                    axes.update_datalim(np.column_stack([x, y]), updatex=False)
    handles = [_draw_curve(axes, curve, number) for number, curve in enumerate(curves)]
    pair = [curve for curve in curves if curve.line.y in (panel.crossing or ())]
    if len(pair) == 2 and (where := crossing(*pair)):
        axes.axvline(where, color="0.45", linewidth=0.8, linestyle="--")
        place: dict[str, Any] = {"xycoords": axes.get_xaxis_transform(), "ha": "right", "va": "top"}
        words = f"crossover at {where:.3g}"
        axes.annotate(words, (where, 1), (-4, 0), textcoords="offset points", **place)
    _tick(axes.xaxis, np.unique(np.concatenate([curve.x for curve in curves])).tolist())
    _tick(axes.yaxis, [])
    axes.grid(color="0.92", linewidth=0.6)
    return handles


def _subject(panel: Panel) -> tuple[object, ...]:
    return panel.x, panel.holding, [line.y for line in panel.lines]


def _draw_curve(axes: Axes, curve: Curve, number: int) -> Any:
    colour, marker, _ = MARKS[number % len(MARKS)]
    axes.plot(*_bars(curve), color=colour, linewidth=1)
    joining = 0 if curve.fit and curve.fitted.all() else 0.6
    (handle,) = axes.plot(
        curve.x, curve.y, marker, ls="-", lw=joining, ms=4.5, color=colour, fillstyle="none"
    )
    for dashes, (x, y) in _slopes(curve).items():
        axes.plot(x, y, dashes, color=colour, linewidth=1.3)
    return handle


def _bars(curve: Curve) -> tuple[Array, Array]:
    """The points' intervals, as the x and y of one line with gaps."""
    gaps = np.full(len(curve.x), np.nan)
    ends = np.ravel([curve.y / curve.spread, curve.y * curve.spread, gaps], order="F")
    return np.repeat(curve.x, 3), ends


def _slopes(curve: Curve) -> dict[str, tuple[Array, Array]]:
    """The x and y of the fitted line under the key "-", and of the predicted one under ":"."""
    if curve.fit is None:
        return {}
    log_x = np.log(curve.x[curve.fitted])
    log_y = np.log(curve.y[curve.fitted])
    span = log_x[[0, -1]]
    return {
        dashes: (np.exp(span), np.exp(log_y.mean() + slope * (span - log_x.mean())))
        for slope, dashes in ((curve.fit.slope, "-"), (curve.line.predicted, ":"))
        if slope is not None
    }


def _tick(axis: Axis, values: Sequence[float]) -> None:
    """Put ticks at the `values` if they are a few whole numbers, and else at round numbers."""
    low, high = axis.get_view_interval()
    if 0 < len(values) <= 8 and all(value == round(value) for value in values):
        axis.set_major_locator(FixedLocator(_apart(values, math.log(high / low))))
    else:
        digits = (1, 2, 3, 4, 6, 8) if high < 12 * low else (1, 2, 5) if high < 300 * low else (1,)
        axis.set_major_locator(LogLocator(subs=digits, numticks=9))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: _number(value))


def _apart(values: Sequence[float], span: float) -> list[float]:
    """The values whose labels do not overlap, on an axis where log(high/low) is `span`."""
    kept = [values[0]]
    for value in values[1:]:
        letters = (len(_number(kept[-1])) + len(_number(value))) / 2 + 0.4
        if math.log(value / kept[-1]) / span >= letters / AXIS_LETTERS:
            kept.append(value)
    return kept


def _number(value: float) -> str:
    exponent = math.floor(math.log10(value) + 1e-9)
    leading = f"{value / 10.0**exponent:.3g}"
    if -2 <= exponent <= (2 if leading == "1" else 4):
        return f"{value:g}"
    return f"{leading}×".removeprefix("1×") + "10" + str(exponent).translate(SUPERSCRIPTS)


UNEXPLAINED = "The slope is far from the prediction, and the experiment gives no reason."

HIDING = 0.012
"""A line hides another that stays this near to it, as a fraction of the panel's height."""


def _legend_entries(result: Result, curves: Sequence[Curve]) -> list[str]:
    """The legend's text for each of one panel's curves."""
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
    """The numbered notes under a plot, which say why a slope is not the one predicted."""
    return [f"Note {k}. {reason}" for k, reason in enumerate(_reasons(result), 1)]


def _key(result: Result) -> str:
    """The sentences under a plot that say what its marks mean."""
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
    """The topmost of the curves that are drawn after this one and hide it, if any is."""
    if not len(curve.x):
        return None
    height = np.ptp(np.log(np.concatenate([one.y for one in curves])))
    for later in curves[: curves.index(curve) : -1]:
        same_x = np.array_equal(later.x, curve.x)
        if same_x and abs(np.log(later.y / curve.y)).max() <= HIDING * height:
            return later
    return None
