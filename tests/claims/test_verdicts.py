"""The one rule for verdicts, and what proofs and sharpness add to it."""

import pytest

from nashcheck.claims.evidence import Assumption, ControlResult, Derivation, Evidence, Sharpness
from nashcheck.claims.papers import Claim
from nashcheck.claims.verdicts import AS_PRINTED, judge

PLAIN = Claim(id="a", statement="")
MENDED = Claim(id="a", statement="", correction="Add N ≥ 2.")
PRINTED_FAILS = [ControlResult(name=AS_PRINTED, caught=True)]


def check(status="passed", kind="exact", **fields):
    return Evidence(kind=kind, test="t", status=status, cases=1, non_vacuous=1, **fields)


def proof(statement="a", given=(), corrected=False, **fields):
    """Here a claim's formal statement is its id."""
    assumes = [Assumption(kind="claim", name=name, statement=name) for name in given]
    assumes += [Assumption(kind="textbook", name="Jensen", statement="")]
    derivation = Derivation(statement=statement, assumes=assumes, corrected=corrected)
    return check(kind="proof", derivation=derivation, **fields)


def judged(claim=PLAIN, planned=None, **evidence):
    claims = {name: Claim(id=name, statement="") for name in evidence} | {"a": claim}
    counts = {name: planned or len(items) for name, items in evidence.items()}
    return {one.id: one for one in judge(claims, evidence, counts, [])}


@pytest.mark.parametrize(
    ("claim", "found", "planned", "expected"),
    [
        (PLAIN, [check()], 1, "supported"),
        (PLAIN, [check(), check(proves=True)], 2, "proved"),
        (PLAIN, [proof()], 1, "proved"),
        (PLAIN, [check(proves=True)], 2, "not_run"),
        (PLAIN, [], 0, "not_run"),
        (PLAIN, [check(proves=True), check("vacuous")], 2, "vacuous"),
        (PLAIN, [check("failed"), check("vacuous")], 3, "failed"),
        (PLAIN, [check("failed"), proof()], 2, "failed"),
        (MENDED, [check(controls=PRINTED_FAILS)], 1, "corrected"),
        (MENDED, [check(refutes=True), check()], 2, "refuted"),
        (MENDED, [check(refutes=True), proof(corrected=True)], 2, "refuted"),
        (Claim(id="a", statement="", why_not_checkable="Cited."), [], 0, "not_checkable"),
    ],
)
def test_verdicts(claim, found, planned, expected):
    assert judged(claim, planned, a=found)["a"].verdict == expected


@pytest.mark.parametrize(
    ("claim", "found", "reason"),
    [
        (MENDED, [check()], "no check shows that the printed statement fails"),
        (MENDED, [proof(corrected=True, controls=PRINTED_FAILS)], "no check shows"),
        (PLAIN, [check(controls=PRINTED_FAILS)], "has no `correction`"),
        (MENDED, [check(refutes=True)], "needs a check of its own"),
        (MENDED, [check(refutes=True), proof()], "marked as corrected"),
        (PLAIN, [check(), proof(corrected=True)], "marked as corrected"),
        (PLAIN, [proof(given="b")], "no check but a proof, which assumes b"),
    ],
)
def test_no_verdict_is_typed_in_and_no_repair_passes_as_printed(claim, found, reason):
    result = judged(claim, a=found)["a"]
    assert result.verdict == "not_run"
    assert reason in result.lacks


@pytest.mark.parametrize(
    ("others", "complete"),
    [
        ({"b": [proof("b", given="c")], "c": [proof("c")]}, True),
        ({"b": [proof("b", given="c"), proof("b")]}, True),
        ({"b": [proof("b", given="c")], "c": [check()]}, False),
        ({"b": [proof("b", given="a")]}, False),
        ({"b": [proof("something else")]}, False),
        ({"b": [proof("b", status="vacuous")]}, False),
        ({"b": [proof("b"), check("failed")]}, False),
        ({}, False),
    ],
)
def test_a_proof_is_complete_only_if_what_it_assumes_is_proved(others, complete):
    result = judged(a=[check(), proof(given="b")], **others)["a"]
    assert result.proof.complete == complete
    assert result.proof.unproved == ([] if complete else ["b"])
    assert result.verdict == ("proved" if complete else "supported")


def test_sharpness_is_that_of_the_claims_own_bound():
    found = [check(sharpness=Sharpness(ratio=ratio)) for ratio in (0.2, 0.4)]
    found += [check(sharpness=Sharpness(ratio=0.9), stronger=True), check()]
    assert judged(a=found)["a"].sharpness.ratio == 0.4


def test_what_does_not_apply_is_null():
    saved = judged(a=[check()])["a"].model_dump()
    assert [saved["sharpness"], saved["finding"], saved["proof"]] == [None, None, None]
