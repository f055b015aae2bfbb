import json
from pathlib import Path

import pytest

from nashcheck.claims.claim import Claim
from nashcheck.claims.evidence import Evidence
from nashcheck.claims.papers import shipped_claims
from nashcheck.claims.verdicts import verdict
from nashcheck.report.maths import typeset

PLAIN, MENDED = Claim(id="a", statement=""), Claim(id="a", statement="", correction="Add N ≥ 2.")


def evidence(status="passed", **flags):
    return Evidence(kind="exact", test="t", status=status, cases=1, non_vacuous=1, **flags)


@pytest.mark.parametrize(
    ("claim", "found", "planned", "expected"),
    [
        (PLAIN, [evidence()], 1, "supported"),
        (PLAIN, [evidence(), evidence(proves=True)], 2, "proved"),
        (PLAIN, [evidence(proves=True)], 2, "not_run"),
        (PLAIN, [], 0, "not_run"),
        (PLAIN, [evidence(proves=True), evidence("vacuous")], 2, "vacuous"),
        (PLAIN, [evidence("failed"), evidence("vacuous")], 3, "failed"),
        (MENDED, [evidence(proves=True)], 1, "corrected"),
        (MENDED, [evidence(refutes=True), evidence()], 2, "refuted"),
        (MENDED, [evidence(refutes=True)], 1, "not_run"),  # the correction has no check
        (Claim(id="a", statement="", why_not_checkable="Cited."), [], 0, "not_checkable"),
    ],
)
def test_verdicts(claim, found, planned, expected):
    assert verdict(claim, found, planned) == expected


def test_the_papers_have_82_claims_of_which_four_are_not_checkable():
    claims = [claim for claim in shipped_claims().values() if claim.source != "This project"]
    assert len(claims) == 82
    assert sum(claim.why_not_checkable is not None for claim in claims) == 4
    assert all(claim.title and claim.place for claim in claims)


def test_every_formula_typesets():
    for claim in shipped_claims().values():
        for latex in filter(None, (claim.maths, claim.corrected_maths)):
            assert "\\" not in typeset(latex), claim.id


def test_each_stored_witness_names_its_check():
    paths = list((Path(__file__).parents[2] / "theorems" / "witnesses").glob("*.json"))
    assert paths
    for path in paths:
        assert json.loads(path.read_text(encoding="utf-8"))["check"] == f"test_{path.stem}"
