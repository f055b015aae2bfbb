"""A learner's Gap against n, beside the reference's."""

import io

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from nashcheck.experiments.plots import COLOURS, STYLE
from nashcheck.oracle.results import Curve

LEAST_GAP = 1e-9
"""A smaller Gap is drawn here, as a logarithmic axis has no 0."""


def plot(curve: Curve, algorithm: str) -> Markup:
    """An <svg> element. It holds none of the peer's words."""
    samples = np.array(curve.samples)
    file = io.StringIO()
    with matplotlib.style.context(["default", STYLE | {"svg.hashsalt": algorithm + curve.case}]):
        figure = Figure(figsize=(5.4, 3.5), layout="constrained")
        axes = figure.add_subplot(xscale="log", yscale="log", ylim=(LEAST_GAP / 3, 10))
        axes.plot(samples, np.maximum(curve.gaps, LEAST_GAP), "o-", c=COLOURS[1], label="yours")
        expected = np.maximum(curve.reference, LEAST_GAP)
        label = f"the reference's {algorithm}"
        axes.plot(samples, expected, "s-", c=COLOURS[0], fillstyle="none", label=label)
        axes.plot(samples, samples**-0.5, ":", c="0.4", label="1/√n")
        axes.set(title=curve.case, xlabel="n, the samples at each step", ylabel="true Gap")
        axes.set_xticks(samples)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(lambda value, _: f"1e{np.log10(value):.0f}")
        axes.grid(color="0.92", linewidth=0.6)
        axes.legend(frameon=False)
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return Markup("<svg" + file.getvalue().partition("<svg")[2])
