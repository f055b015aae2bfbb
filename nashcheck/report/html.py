"""report.html."""

import base64
import json
from pathlib import Path

from nashcheck.claims.verdicts import MEANINGS
from nashcheck.pages import render
from nashcheck.report import graph
from nashcheck.report.maths import typeset
from nashcheck.report.model import Report
from nashcheck.report.summary import CAVEAT, summarise, tally, violation

NOTATION = {
    r"H, S, m, A_j, n": "steps, states, players, player j's actions, and samples at each step",
    r"L": "log N(Π), the log covering number of the strategy class",
    r"\iota": "the paper's logarithmic factor, given at eq. 4 and 13",
    r"\mathcal K_h(s)": "the joint actions that the data have seen in this step and state",
    r"W(\pi)": "the sum of π(a)²/n_h(s, a) over the seen joint actions",
    r"\mathrm{err}(\pi; V)": "the mean of r + V less its estimate, over the seen joint actions",
    r"\underline V, \overline V": "the pessimistic and the optimistic estimate",
    r"C, \hat C": "the unilateral coefficient in the data's distribution, and in the data",
    r"U_0, U_j": "the expected total uncertainty b̂ of a strategy, and its most over j's deviations",
    r"K, d, \beta": "PMVI's number of trajectories, feature dimension and penalty",
}


def render_html(report: Report) -> str:
    return render(
        Path(__file__).with_name("templates") / "report.html",
        report=report,
        summary=summarise(report),
        graph=graph.lay_out(report.claims),
        node_size=(graph.NODE_WIDTH, graph.NODE_HEIGHT),
        caveat=CAVEAT,
        meanings=MEANINGS,
        notation=NOTATION,
        tally=tally,
        typeset=typeset,
        violation=violation,
        as_json=json.dumps,
        as_image=lambda svg: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
    )
