import json
from pathlib import Path

from nashcheck.claims.papers import shipped_claims
from nashcheck.report.maths import typeset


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
