"""What a proof earns: each way in which one can be wrong or empty is seen."""

import re

import pytest
from hypothesis import strategies as st

from nashcheck.proving import (
    REAL,
    Pr,
    Symbol,
    axiom,
    between,
    definition,
    finite,
    have,
    implies,
    named,
    proof,
    sqrt,
    statement,
    suppose,
    textbook,
    variables,
    variant,
    wrong,
)
from nashcheck.proving.core import solver
from nashcheck.reproducibility import Profile

x, y, z = variables("x y z")
square = Symbol("square", (REAL,), meaning=lambda world, x: x * x)
is_square = definition("a square", square(x) == x * x)
GOAL = statement("goal", square(x) >= 0)
TOO_MUCH = variant("at least 1", square(x) >= 1)


def run(body, goal=GOAL, controls=(TOO_MUCH,)):
    return proof(goal, st.integers(), controls=controls)(body).run(Profile.QUICK, 0)


def test_a_proof_records_its_statement_and_each_kind_of_assumption():
    lemma = statement("lemma", x * x >= 0, given=[x > 1])
    known = textbook("a known result", y <= abs(y))
    goal = statement("goal", square(x) >= 0, given=[x > 1], corrected=True)
    evidence = run(lambda: [is_square, lemma, known, known(y=z)], goal)

    assert (evidence.kind, evidence.status) == ("proof", "passed")
    assert evidence.derivation.statement == "given 1 < x\n0 ≤ square(x)"
    assert evidence.derivation.corrected
    fact, claim, result = evidence.derivation.assumes
    assert (fact.kind, fact.statement) == ("definition", "square(x) = x²")
    assert fact.cases >= 60
    assert (claim.kind, claim.name, claim.statement) == ("claim", "lemma", "given 1 < x\n0 ≤ x²")
    assert (result.kind, result.name) == ("textbook", "a known result")
    assert result.cases >= 60


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda: have(x <= x), "does not follow: 0 ≤ square.x.; its reasons allow .*square.x. = -"),
        (lambda: [is_square, have(x >= 0)], "does not follow: 0 ≤ x"),
        (lambda: [is_square, suppose(x > 0)], "hypothesis that the statement lacks: 0 < x"),
        (lambda: GOAL, "assumes its own claim"),
        (lambda: definition("size", square(x) == abs(x)), "the code breaks “size”.* at x = "),
    ],
)
def test_a_wrong_proof_fails(body, message):
    evidence = run(body)
    assert evidence.status == "failed"
    assert re.search(message, evidence.message)


def test_a_failed_step_is_told_in_the_authors_names_with_its_line():
    pen = named("pen", sqrt(x * x + 1) * (y + z) + y)

    def body():
        return have((x <= x + 1) & (pen <= 3), suppose(pen == 7))

    message = run(body, statement("goal", x <= x, [pen == 7])).message
    line = body.__code__.co_firstlineno + 1
    assert message == (
        "this does not follow: pen(x, y, z) ≤ 3; its reasons allow pen(x, y, z) = 7"
        f" (test_proofs.py, line {line})"
    )


def test_a_rule_that_refuses_fails_the_proof_with_its_message():
    evidence = run(lambda: suppose(x > 0).for_all(x))
    assert (evidence.status, evidence.broke) == ("failed", False)
    assert re.fullmatch(r"x is not arbitrary, .* \(test_proofs.py, line \d+\)", evidence.message)


def test_a_proof_by_contradiction_is_not_vacuous():
    absurd = have(x < x, suppose(x > x + 1)).discharge(x > x + 1)
    assert run(lambda: absurd, statement("goal", x <= x + 1)).status == "passed"


def test_a_proof_may_cite_a_part_of_its_own_claim():
    part = statement("goal", x * x >= 0, part="the algebra")
    assert run(lambda: [is_square, part]).status == "passed"


def test_a_value_outside_its_sort_breaks_a_definition():
    Step, H = finite("step", "H", lambda world: 3)
    [h] = variables("h", Step)
    after = Symbol("after", (Step,), Step, lambda world, h: h + 1)
    evidence = run(lambda: definition("next", after(h) == h + 1), statement("goal", h < H))
    assert evidence.status == "failed"
    assert "after gives 4, which is no step" in evidence.message


def test_a_claim_cannot_be_cited_in_notation_that_only_prints_the_same():
    [whole] = variables("x", finite("step", "H")[0])
    proof(statement("from-one", whole >= 1), controls=[])(lambda: ())
    evidence = run(lambda: statement("from-one", x >= 1), statement("goal", x >= 0))
    assert evidence.derivation.assumes[0].proofs == []


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    monkeypatch.setattr(solver, "EFFORT", 1)
    true = have(x**4 + y**4 + z**4 >= x * y * z * (x + y + z))
    evidence = run(lambda: [is_square, true])
    solver.decide.cache_clear()
    assert evidence.status == "failed"
    assert "gave up" in evidence.message


unknown = Symbol("unknown")()


@pytest.mark.parametrize(
    ("body", "changes", "message"),
    [
        (lambda: is_square, {"controls": []}, "no negative control"),
        (lambda: is_square, {"controls": [variant("true", square(x) >= -1)]}, "proves a control"),
        (lambda fact=is_square: fact, {"controls": [wrong("same", fact=is_square)]}, "a control"),
        (lambda: definition("so", square(x) >= 0), {}, "“so” restates the goal"),
        (lambda: textbook("so", square(y) >= 0)(y=x), {}, "“so” restates the goal"),
        (
            lambda: [textbook("a", unknown > 0), textbook("b", unknown < 0)],
            {},
            "contradict each other",
        ),
        (lambda: [is_square, definition("rare", implies(x * x < 0, x > 0))], {}, "only 0 cases"),
        (lambda: [is_square, definition("idle", unknown > 0)], {}, "only 0 cases"),
        (
            lambda: is_square,
            {"goal": statement("goal", square(x) >= 0, given=[x * x < 0])},
            "no world meets its hypotheses",
        ),
    ],
)
def test_an_empty_proof_is_vacuous(body, changes, message):
    evidence = run(body, **changes)
    assert evidence.status == "vacuous"
    assert message in evidence.message


def test_only_a_statement_can_be_proved():
    with pytest.raises(TypeError, match="statement"):
        proof(is_square, controls=[])


def test_an_axiom_about_probability_and_a_misquoted_lemma_support_nothing():
    [chance] = variables("chance")
    lemma = statement("a-lemma", chance * chance <= 1, [between(0, chance, 1)])
    misquoted = statement("a-lemma", chance * chance <= 1, [chance <= 1])
    proof(lemma, controls=[])(lambda: suppose(between(0, chance, 1)))

    def untestable(reason):
        goal = statement("a-theorem", chance <= chance + 1)
        check = proof(goal, controls=[])(lambda: reason.discharge(*reason.hypotheses))
        return check.run(Profile.QUICK, seed=0).derivation.untestable

    assert untestable(lemma) is None
    assert "another formula or other hypotheses" in untestable(misquoted)
    assert untestable(axiom("plain", chance * chance >= 0, [chance >= 0])) is None
    assert "probability" in untestable(axiom("rare", Pr(chance, chance > 2) <= 0.1, [chance >= 0]))
