"""report.html."""

from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from nashcheck.claims.evidence import readable
from nashcheck.claims.findings import SEVERITIES
from nashcheck.claims.verdicts import MEANINGS
from nashcheck.pages import render
from nashcheck.report import graph, wording
from nashcheck.report.cases import read_case
from nashcheck.report.font import maths_font
from nashcheck.report.maths import prose, typeset
from nashcheck.report.model import Report
from nashcheck.report.summary import summarise, tally


def render_html(report: Report) -> str:
    summary = summarise(report)
    assumptions = report.assumptions()
    return render(
        Path(__file__).with_name("templates") / "report.html",
        report=report,
        summary=summary,
        causes={cause.id: cause.title for cause in summary.major + summary.minor},
        graph=graph.lay_out(report.claims),
        node_size=(graph.NODE_WIDTH, graph.NODE_HEIGHT),
        known={claim.id: claim for claim in report.claims},
        meanings=MEANINGS,
        severities=SEVERITIES,
        wording=wording,
        assumptions=assumptions,
        anchors={key: f"assumption:{number}" for number, key in enumerate(assumptions, 1)},
        read_case=read_case,
        tally=tally,
        prose=prose,
        typeset=typeset,
        readable=readable,
        maths_font=maths_font,
        as_image=_as_image,
    )


def _as_image(svg: str) -> Markup:
    """An image's address, to stand in single quotes. As an image, an SVG can run no script."""
    return Markup("data:image/svg+xml," + quote(svg, safe=' "=/:;,()>'))
