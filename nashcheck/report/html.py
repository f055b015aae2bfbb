"""report.html."""

import base64
from pathlib import Path

from nashcheck.claims.evidence import readable
from nashcheck.claims.findings import SEVERITIES
from nashcheck.claims.verdicts import MEANINGS
from nashcheck.pages import render
from nashcheck.report import graph, wording
from nashcheck.report.games import games_in, other_inputs
from nashcheck.report.maths import prose, typeset
from nashcheck.report.model import Report
from nashcheck.report.summary import band, summarise, tally


def render_html(report: Report) -> str:
    return render(
        Path(__file__).with_name("templates") / "report.html",
        report=report,
        summary=summarise(report),
        graph=graph.lay_out(report.claims),
        node_size=(graph.NODE_WIDTH, graph.NODE_HEIGHT),
        known={claim.id: claim for claim in report.claims},
        meanings=MEANINGS,
        severities=SEVERITIES,
        wording=wording,
        band=band,
        games_in=games_in,
        other_inputs=other_inputs,
        tally=tally,
        prose=prose,
        typeset=typeset,
        readable=readable,
        as_image=lambda svg: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
    )
