"""The published worst cases are the very ones that attained the published figures."""

from pathlib import Path

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.checking.witnesses import decode
from nashcheck.claims.papers import shipped_folders
from nashcheck.report.html import render_html
from nashcheck.report.schema import Report
from nashcheck.suite.contents import load_suite

PUBLISHED = Path(__file__).parents[2] / "reports" / "report.json"


@pytest.fixture(scope="module")
def report():
    return Report.model_validate_json(PUBLISHED.read_text(encoding="utf-8"))


@pytest.mark.slow
def test_each_sharpness_replays_from_its_stored_case(report):
    suite = load_suite(shipped_folders())
    checks = {check.name: check for check in suite.checks if check.kind != "proof"}
    found = [item.sharpness for claim in report.claims for item in claim.own_evidence]
    assert any(found)
    for sharpness in filter(None, found):
        name = sharpness.witness.check
        assert sharpness.witness.inputs or sharpness.attained.computed, name
        assert checks[name].replay_sharpness(sharpness) == pytest.approx(sharpness.ratio), name


def test_theorem_1s_figure_follows_from_the_data_that_are_shown(report):
    """SBMM runs on the stored dataset alone, and the theorem's term is written out."""
    [sharpness] = [
        item.sharpness
        for item in report.claim("cd-theorem-1").evidence
        if item.test.endswith("test_gap_in_the_empirical_coefficient")
    ]
    case = decode(sharpness.witness.inputs)["case"]
    named = decode(sharpness.attained.computed)
    game, size, n = case.game, case.sizes, case.samples
    output = ref.sbmm(case.model, case.bonus(zero_sum=True), case.strategy_class).strategy
    coefficient = ref.empirical_coefficient(game, named["The equilibrium"], case.model)
    iota = 32 * np.log(2 * np.prod(size.cells) * n / 0.1)
    inside = size.states * case.log_cover(zero_sum=True) * coefficient * iota / n
    term = 4 * size.horizon**2 * np.sqrt(inside)
    assert ref.gap(game, output) / term == pytest.approx(sharpness.ratio, rel=1e-3)
    assert named["SBMM's Gap"] == pytest.approx(ref.gap(game, output), rel=1e-3)
    assert named["The bound's term"] == pytest.approx(term)


@pytest.mark.slow
def test_the_page_says_why_theorem_3s_worst_case_is_bad(browser, report):
    page = browser.new_page()
    page.set_content(render_html(report))
    page.click("#cd-theorem-3 button")
    text = page.inner_text("#cd-theorem-3")
    for words in ("The equilibrium", "SBSM's choice", "SBSM's Gap", "The bound's term"):
        assert words in text


def test_the_proofs_that_only_restate_a_claim_are_named(report):
    restating = {claim.id: claim.restates for claim in report.claims if claim.restates}
    assert restating["cd-theorem-5"] == "cd-theorem-1"
    assert "cd-theorem-1" not in restating
    assert "Theorem 5 (Theorem 1)" in render_html(report)
