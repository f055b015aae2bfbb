"""A result as a picture. The same result always gives the same bytes."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator, NullLocator

from nashcheck.claims import evidence
from nashcheck.experiments.declaration import Panel
from nashcheck.experiments.fits import Curve, crossing
from nashcheck.experiments.results import Result

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
MARKS = list(zip(COLOURS, "os^DvPX", strict=True))
"""Okabe and Ito's colour-blind-safe palette, with a marker for each colour."""

STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10.5,
    "font.size": 9.5,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",
    "text.parse_math": False,
}

# The layout, in inches. A panel has its title above it, and its x label and legend below.
AXES_WIDTH, AXES_HEIGHT = 4.5, 2.7
LEFT, RIGHT, ABOVE, BELOW = 0.85, 0.25, 0.4, 0.6
TEXT_LINE = 0.19
LETTERS_PER_INCH = 14.5

KEY = "95% intervals over {} seeds. Solid: fit. Dotted: predicted slope."
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def picture(result: Result, kind: str, *, captioned: bool = True) -> bytes:
    """The bytes of an "svg" or a "png" file."""
    file = io.BytesIO()
    metadata = {"Date": None, "Creator": None} if kind == "svg" else None
    with matplotlib.style.context(["default", STYLE | {"svg.hashsalt": result.experiment.id}]):
        _draw(result, captioned).savefig(file, format=kind, dpi=130, metadata=metadata)
    return file.getvalue()


def report_figure(result: Result) -> evidence.Figure:
    """The plot for report.json, whose reader prints the caption."""
    return evidence.Figure(
        id=result.experiment.id,
        caption=result.experiment.caption,
        svg=picture(result, "svg", captioned=False).decode(),
        fits=list(result.fits.values()),
    )


def _draw(result: Result, captioned: bool) -> Figure:
    """Panels two to a row, above the caption."""
    rows = [result.panels[first : first + 2] for first in range(0, len(result.panels), 2)]
    pitch = LEFT + AXES_WIDTH + RIGHT
    width = pitch * len(rows[0])
    notes = [result.experiment.caption] * captioned + [KEY.format(result.table["repeat"].shape[1])]
    text = [row for note in notes for row in textwrap.wrap(note, int(LETTERS_PER_INCH * width) - 4)]
    legends = [max(len(curves) for _, curves in row) for row in rows]
    heights = [ABOVE + AXES_HEIGHT + BELOW + TEXT_LINE * lines for lines in legends]
    height = sum(heights) + TEXT_LINE * len(text) + 0.25

    figure = Figure(figsize=(width, height))
    for number, row in enumerate(rows):
        bottom = height - sum(heights[:number]) - ABOVE - AXES_HEIGHT
        for column, (panel, curves) in enumerate(row):
            left = column * pitch + LEFT
            box = left / width, bottom / height, AXES_WIDTH / width, AXES_HEIGHT / height
            _draw_panel(figure.add_axes(box), panel, curves)
    figure.text(0.15 / width, 0.12 / height, "\n".join(text), va="bottom", linespacing=1.35)
    return figure


def _draw_panel(axes: Axes, panel: Panel, curves: Sequence[Curve]) -> None:
    axes.set(xscale="log", yscale="log", xlabel=panel.x_label or panel.x, title=panel.title)
    axes.set_ylabel(panel.y_label or ", ".join(dict.fromkeys(curve.line.y for curve in curves)))
    handles = [_draw_curve(axes, curve, number) for number, curve in enumerate(curves)]
    pair = [curve for curve in curves if curve.line.y in (panel.crossing or ())]
    if len(pair) == 2 and (x := crossing(*pair)):
        axes.axvline(x, color="0.45", linewidth=0.8, linestyle="--")
        along_top = axes.get_xaxis_transform()
        axes.text(x, 1, f"crossover at {x:.3g} ", transform=along_top, ha="right", va="top")
    _tick(axes.xaxis, np.unique(np.concatenate([curve.x for curve in curves])).tolist())
    _tick(axes.yaxis, [])
    axes.grid(color="0.92", linewidth=0.6)
    corner = (0.2 - LEFT) / AXES_WIDTH, (0.1 - BELOW) / AXES_HEIGHT
    entries = [_legend_entry(curve) for curve in curves]
    options: dict[str, Any] = {"borderaxespad": 0, "borderpad": 0, "handlelength": 1}
    axes.legend(handles, entries, loc="upper left", bbox_to_anchor=corner, frameon=False, **options)


def _draw_curve(axes: Axes, curve: Curve, number: int) -> Any:
    colour, marker = MARKS[number % len(MARKS)]
    gaps = np.full(len(curve.x), np.nan)
    ends = np.ravel([curve.y / curve.spread, curve.y * curve.spread, gaps], order="F")
    axes.plot(np.repeat(curve.x, 3), ends, color=colour, linewidth=1)
    joining = 0 if curve.fit and curve.fitted.all() else 0.6
    (handle,) = axes.plot(
        curve.x, curve.y, marker, ls="-", lw=joining, ms=4.5, color=colour, fillstyle="none"
    )
    if curve.fit is not None:
        log_x, log_y = np.log(curve.x[curve.fitted]), np.log(curve.y[curve.fitted])
        span = log_x[[0, -1]]
        for slope, dashes in ((curve.fit.slope, "-"), (curve.line.predicted, ":")):
            if slope is not None:
                heights = log_y.mean() + slope * (span - log_x.mean())
                axes.plot(np.exp(span), np.exp(heights), dashes, color=colour, linewidth=1.3)
    return handle


def _legend_entry(curve: Curve) -> str:
    line = curve.line
    label = line.label or ", ".join([line.y, *(f"{k} = {v}" for k, v in line.where.items())])
    return ": ".join(filter(None, [label, curve.describe().replace("-", "−")]))


def _tick(axis: Axis, values: Sequence[float]) -> None:
    """Ticks at the values if they are few and round, and else at round numbers."""
    low, high = axis.get_view_interval()
    if 0 < len(values) <= 8 and all(value == round(value) for value in values):
        axis.set_major_locator(FixedLocator(values))
    else:
        digits = (1, 2, 3, 4, 6, 8) if high < 8 * low else (1, 2, 5) if high < 300 * low else (1,)
        axis.set_major_locator(LogLocator(subs=digits, numticks=9))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: _number(value))


def _number(value: float) -> str:
    exponent = math.floor(math.log10(value) + 1e-9)
    leading = f"{value / 10.0**exponent:.3g}"
    if -2 <= exponent <= (2 if leading == "1" else 4):
        return f"{value:g}"
    return f"{leading}×".removeprefix("1×") + "10" + str(exponent).translate(SUPERSCRIPTS)
