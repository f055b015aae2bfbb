"""Files that 0.2.0 saved still open whole. tests/oracle/test_files.py has its oracle's witnesses.

That release called itself 0.1.0 in its reports. In release_0_2_0/, `verify --suite` wrote
report.json and test_half.json, and `solve log.csv --json` wrote strategy.json.
"""

import json
from pathlib import Path

import pytest

from nashcheck import certify
from nashcheck.report.folder import read_report
from nashcheck.report.html import render_html
from nashcheck.report.markdown import render_markdown
from nashcheck.report.schema import Report
from nashcheck.report.tex import render_tex

RELEASE = Path(__file__).with_name("release_0_2_0")


def saved(name):
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


def test_a_report_keeps_every_field():
    report = read_report(RELEASE / "report.json")
    assert report.model_dump(mode="json", exclude_unset=True) == saved("report.json")


@pytest.mark.parametrize("render", [render_html, render_markdown, render_tex])
def test_every_format_shows_a_reports_proof_and_its_failure(render):
    page = render(read_report(RELEASE / "report.json"))
    assert "a chance is at most 1" in page  # what the proof assumes
    assert "sums.py, line 29" in page  # where the check failed


def test_what_a_saved_proof_assumes_is_now_an_axiom():
    report = read_report(RELEASE / "report.json")
    [axiom] = report.claim("sum-of-chances").proof.axioms
    assert (axiom.name, axiom.through) == ("a chance is at most 1", ["sum-of-chances"])
    assert "proved" not in report.by_todays_rule().counts()
    for render in render_html, render_markdown, render_tex:
        assert "conditional proof, given a chance is at most 1" in render(report)
        assert "Proved for all sizes" not in render(report)


def test_a_saved_proof_has_the_axioms_of_the_claims_beneath_it():
    stored = saved("report.json")
    lemma = next(claim for claim in stored["claims"] if claim["proof"])
    cited = [{"kind": "claim", "name": lemma["id"], "statement": ""}]
    stored["claims"].append(lemma | {"id": "top", "proof": lemma["proof"] | {"assumes": cited}})
    proof = Report.model_validate(stored).by_todays_rule().claim("top").proof
    assert [(one.name, one.through) for one in proof.axioms] == [
        ("a chance is at most 1", ["sum-of-chances"])
    ]
    assert not proof.complete


@pytest.mark.slow
def test_a_witness_fails_its_check_as_it_did(nashcheck_command, tmp_path):
    replay = "--suite", RELEASE, "--replay", RELEASE / "test_half.json", "--out", tmp_path
    assert nashcheck_command("verify", *replay, cwd=tmp_path).returncode == 1

    [failure] = read_report(tmp_path / "report.json").failures
    [then] = saved("report.json")["failures"]
    assert (failure.claim, failure.check.message) == (then["claim"], then["check"]["message"])
    assert failure.check.witness.inputs == saved("test_half.json")["inputs"]


def test_a_strategy_is_certified_as_it_was_saved():
    """The log is a prisoner's dilemma, and both players of the strategy defect for 0.2 each."""
    columns = {"actions": ["me", "you"], "rewards": ["mine", "yours"], "count": "count"}
    result = certify(RELEASE / "log.csv", RELEASE / "strategy.json", **columns)
    assert result.actions == [["C", "D"], ["C", "D"]]
    assert [part.ravel().tolist() for part in result.strategy] == [[0, 1], [0, 1]]
    assert result.estimated_values == pytest.approx([0.2, 0.2])
