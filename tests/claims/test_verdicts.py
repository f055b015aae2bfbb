"""The one rule for verdicts, and what proofs and sharpness add to it."""

import pytest

from nashcheck.claims.evidence import (
    Assumption,
    ControlResult,
    Derivation,
    Evidence,
    Formula,
    Sharpness,
)
from nashcheck.claims.papers import Claim
from nashcheck.claims.verdicts import AS_PRINTED, judge

PLAIN = Claim(id="a", statement="")
MENDED = Claim(id="a", statement="", correction="Add N ≥ 2.")
PRINTED_FAILS = [ControlResult(name=AS_PRINTED, caught=True)]


def check(status="passed", kind="exact", **fields):
    return Evidence(kind=kind, test="t", status=status, cases=1, non_vacuous=1, **fields)


def proof(name="a", given=(), corrected=False, axioms=(), part=None, cases=0, id=None, **fields):
    """Here a proof has its claim's id, and so has the statement that it is of."""
    assumes = [Assumption(kind="claim", name=one, statement=one, proofs=[one]) for one in given]
    derivation = Derivation(
        id=id or name,
        claim=name,
        statement=name,
        assumes=[one.model_copy(update={"through": [name]}) for one in (*assumes, *axioms)],
        corrected=corrected,
        part=part,
        cases=cases,
    )
    return check(kind="proof", derivation=derivation, **fields)


def jensen(cases=None, instance=""):
    used = [Formula(text=instance)]
    return [Assumption(kind="textbook", name="Jensen", statement="", cases=cases, instances=used)]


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
        (PLAIN, [proof(axioms=jensen(5), cases=30)], 1, "supported"),
        (PLAIN, [proof(axioms=jensen()), check()], 2, "supported"),
        (PLAIN, [proof(part="the upper bound"), check()], 2, "supported"),
        (PLAIN, [proof(axioms=jensen(), id="first"), proof()], 2, "proved"),
        (MENDED, [check(refutes=True), check(), proof(part="the upper bound")], 3, "refuted"),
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
        (PLAIN, [proof(axioms=jensen(4), cases=30)], "assumes Jensen with too few cases"),
        (PLAIN, [proof(axioms=jensen(5))], "statement could not be run"),
        (PLAIN, [proof(axioms=jensen(5), cases=29)], "only 29 cases"),
        (PLAIN, [proof(part="the upper bound", cases=99)], "a part: the upper bound"),
        (MENDED, [check(refutes=True), proof(corrected=True), proof(id="b")], "marked as"),
    ],
)
def test_no_verdict_is_typed_in_and_no_repair_passes_as_printed(claim, found, reason):
    result = judged(claim, a=found)["a"]
    assert result.verdict == "not_run"
    assert reason in result.lacks


@pytest.mark.parametrize(
    ("others", "axioms"),
    [
        ({"b": [proof("b", given="c")], "c": [proof("c")]}, []),
        ({"b": [proof("b", part="the upper bound")]}, []),
        ({"b": [proof("b", given="c")], "c": [check()]}, ["c"]),
        ({"b": [proof("b", given="c")], "c": [proof("c", axioms=jensen())]}, ["Jensen"]),
        ({"b": [proof("b", given="a")]}, ["b"]),
        ({"b": [proof("b", "c")], "c": [proof("c", "d")], "d": [proof("d", "c")]}, ["c"]),
        ({"b": [proof("b", id="of another statement")]}, ["b"]),
        ({"b": [proof("b", status="vacuous")]}, ["b"]),
        ({"b": [proof("b"), check("failed")]}, ["b"]),
        ({}, ["b"]),
    ],
)
def test_a_proofs_axioms_are_all_that_is_assumed_beneath_it(others, axioms):
    result = judged(a=[check(), proof(given="b")], **others)["a"]
    assert [one.name for one in result.proof.axioms] == axioms
    assert result.proof.unproved == [name for name in axioms if name != "Jensen"]
    assert result.proof.complete == (not axioms)
    assert result.verdict == ("supported" if axioms else "proved")


def test_of_several_proofs_of_a_premise_one_with_no_axiom_counts():
    top = proof(given="b")
    top.derivation.assumes[0].proofs = ["circular", "conditional", "b"]
    several = [proof("b", "a", id="circular"), proof("b", axioms=jensen(), id="conditional")]
    found = judged(a=[top], b=[*several, proof("b", corrected=True)])
    assert found["a"].verdict == "proved"
    assert [(one.name, one.corrected) for one in found["a"].proof.premises] == [("b", True)]


def test_an_axiom_is_listed_once_with_each_instance_and_each_claim_that_uses_it():
    beneath = proof("b", axioms=jensen(0, "at 2"))
    [axiom] = judged(a=[proof("a", "b", axioms=jensen(9, "at 1"))], b=[beneath])["a"].proof.axioms
    assert [one.text for one in axiom.instances] == ["at 1", "at 2"]
    assert (axiom.through, axiom.cases) == (["a", "b"], 0)


def test_sharpness_is_that_of_the_claims_own_bound():
    found = [check(sharpness=Sharpness(ratio=ratio)) for ratio in (0.2, 0.4)]
    found += [check(sharpness=Sharpness(ratio=0.9), stronger=True), check()]
    assert judged(a=found)["a"].sharpness.ratio == 0.4


def test_what_does_not_apply_is_null():
    saved = judged(a=[check()])["a"].model_dump()
    assert [saved["sharpness"], saved["finding"], saved["proof"]] == [None, None, None]
