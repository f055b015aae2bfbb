"""The published report, rendered from its JSON and driven in a browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from nashcheck.report.graph import lay_out
from nashcheck.report.html import render_html
from nashcheck.report.markdown import render_markdown
from nashcheck.report.model import Report

PUBLISHED = Path(__file__).parents[2] / "reports" / "report.json"
BROWSER = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
HOSTILE = '<img src=x onerror="window.broken=1"> | *x*'


@pytest.fixture(scope="module")
def report():
    return Report.model_validate_json(PUBLISHED.read_bytes())


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


def opened(browser, report, width=1280):
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    page.set_content(render_html(report))
    return page


def shown(page):
    return page.locator("#table tbody:visible").evaluate_all("rows => rows.map(row => row.id)")


def test_the_filter(browser, report):
    page = opened(browser, report)
    assert shown(page) == [claim.id for claim in report.claims]
    page.click(".counts .refuted")
    assert shown(page) == [claim.id for claim in report.claims if claim.verdict == "refuted"]
    page.fill("#words", "LEMMA-12")
    assert shown(page) == ["cd-lemma-12"]
    assert page.inner_text("#shown") == f"1 of {len(report.claims)} claims"

    page.evaluate("location.hash = 'cd-theorem-3'")  # a link to a claim that is filtered out
    page.locator("#cd-theorem-3 .evidence").first.wait_for(timeout=10_000)
    assert "nashcheck verify --claim" in page.inner_text("#cd-theorem-3")


def test_a_phone_needs_no_sideways_scrolling(browser, report):
    page = opened(browser, report, width=360)
    page.evaluate("document.querySelectorAll('tbody').forEach(row => row.classList.add('open'))")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_users_text_stays_text(browser, report):
    texts = dict.fromkeys(["id", "title", "statement", "remark"], HOSTILE)
    claim = report.claims[0].model_copy(update=texts | {"maths": rf"\text{{{HOSTILE}}}"})
    own = report.model_copy(update={"claims": [claim]})
    page = opened(browser, own)
    assert page.locator("img[src=x]").count() == 0
    assert HOSTILE in page.inner_text("#table")
    assert r"\<img" in render_markdown(own)
    assert r"\| \*x\*" in render_markdown(own)


def test_every_edge_of_the_graph_points_right_and_no_nodes_overlap(report):
    graph = lay_out(report.claims)
    assert len(graph.edges) == sum(len(claim.premises) for claim in report.claims)
    assert all(edge.premise.x < edge.conclusion.x for edge in graph.edges)
    pairs = [(a, b) for a in graph.nodes for b in graph.nodes if a is not b and a.x == b.x]
    assert min(abs(a.y - b.y) for a, b in pairs) > 20


def test_the_published_report_is_whole_and_full(report):
    generated = [
        item for claim in report.claims for item in claim.evidence if item.kind == "generated"
    ]
    assert (report.complete, report.provenance.profile) == (True, "full")
    assert min(item.non_vacuous for item in generated) >= 1000
    table = PUBLISHED.with_suffix(".md").read_text(encoding="utf-8").split("## All claims")[1]
    for claim in report.claims:
        [row] = [line for line in table.splitlines() if line.startswith(f"| {claim.id} |")]
        assert row.endswith(f"| {claim.controls_caught} |")
        assert claim.verdict.split("_")[-1] in row.split("|")[-4]


def test_inline_formulas_are_typeset_and_prices_are_not(browser, report):
    statement = r"If $x_1 < \frac{1}{2}$ it costs $5 or $6, or \$7, and $\oops{y}$ is a typo."
    claim = report.claims[0].model_copy(update={"statement": statement, "title": ""})
    own = report.model_copy(update={"claims": [claim]})
    cell = opened(browser, own).locator("#table .row td.wide").first
    assert (cell.locator("math").count(), cell.locator("mfrac").count()) == (1, 1)
    assert r"it costs $5 or $6, or $7, and \oops{y} is a typo." in cell.inner_text()
    assert r"If $`x_1 < \frac{1}{2}`$ it costs \$5 or \$6" in render_markdown(own)
