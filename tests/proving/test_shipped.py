"""The shipped proofs: their standing, their tie to the reference, and their margin."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from graphlib import TopologicalSorter

import pytest

from nashcheck import mistakes
from nashcheck.claims.papers import shipped_claims, shipped_folders
from nashcheck.mistakes import mistake
from nashcheck.proving.attacking.attacks import attack, ties
from nashcheck.proving.attacking.cases import clauses, small_worlds
from nashcheck.proving.attacking.equations import is_random
from nashcheck.proving.attacking.trials import cases_in, try_cases
from nashcheck.proving.core.rules import history
from nashcheck.proving.core.solver import EFFORT, decide
from nashcheck.proving.proofs import Proof
from nashcheck.proving.rechecking import opinions
from nashcheck.reproducibility import Profile
from nashcheck.suite.contents import load_suite
from reference_impl import empirical
from theorems.notation.algorithms import sbsm_is_exact
from theorems.notation.estimates import setting
from theorems.notation.worlds import WORLDS

pytestmark = pytest.mark.slow


@cache
def checks():
    return [one for one in load_suite(shipped_folders()).checks if isinstance(one, Proof)]


@cache
def proofs():
    return {one.statement: history(one.theorem()) for one in checks()}


def fresh_worlds():
    """The shipped worlds as a new strategy, for which nothing that the code gave is remembered."""
    return WORLDS.map(lambda world: world)


def sources(theorems, kind):
    return {one.source: None for one in theorems if one.source and one.source.kind == kind}


def everything():
    return [one for theorems in proofs().values() for one in theorems]


def test_a_cited_statement_is_the_one_that_is_proved_and_none_rests_on_itself():
    cited = {claim: sources(theorems, "claim") for claim, theorems in proofs().items()}
    TopologicalSorter(cited).prepare()
    unproved = {one.name for premises in cited.values() for one in premises if one not in cited}
    assert not unproved


def test_a_statement_is_marked_as_corrected_exactly_if_its_claim_has_a_correction():
    for one in [*proofs(), *sources(everything(), "claim")]:
        assert one.corrected == bool(shipped_claims()[one.name].correction), one.name


def test_every_step_needs_under_a_tenth_of_the_limit():
    for step in (one for one in everything() if one.is_step):
        answer = decide(tuple(one.formula for one in step.premises), step.formula)
        assert answer.effort < EFFORT / 10, step


def test_cvc5_confirms_every_step():
    second = opinions(one for one in everything() if one.is_step)
    assert len(second) > 1000
    assert not [step.formula for step, opinion in second.items() if opinion != "confirmed"]


def test_every_theorem_on_the_way_holds_on_the_reference():
    """An unsound rule or a misquoted axiom would give some formula that is false.

    A sort's samples are taken to meet a hypothesis about the whole sort, as the setting's do.
    """
    drawn = list(small_worlds(fresh_worlds(), 10, seed=1))[1:7]
    held = set()
    for formula, given in dict.fromkeys((one.formula, one.hypotheses) for one in everything()):
        if is_random(formula):
            continue
        closed = [one for one in given if not one.free and is_setting(one)]
        met = [world for world in drawn if all(world.trusting.holds(one, {}) for one in closed)]
        for clause in clauses(formula, [one for one in given if one not in set(closed)]):
            trial = try_cases(clause, cases_in(clause, met, seed=0, tries=1))
            assert trial.failure is None, trial.failure
            held |= {formula} if trial.cases else set()
    assert len(held) > 1000


def is_setting(hypothesis):
    return any(hypothesis is one for one in setting)


def test_every_definition_with_code_is_seen_to_hold():
    for check in checks():
        found = attack(check.statement, check.theorem(), check.worlds, Profile.QUICK, seed=0)
        assert (found.failure, found.doubt) == (None, None), check.id
        assert all(cases for one, cases in found.cases.items() if one.kind == "defined"), check.id


@pytest.mark.parametrize(
    "mistake",
    [
        mistakes.backups.bonus_halved,
        mistakes.backups.unseen_cells_worth_nothing,
        mistakes.backups.next_values_swapped,
        mistakes.backups.first_reward_for_all,
        mistakes.backups.clipped_to_horizon,
        mistakes.bonuses.factor_s_dropped,
        mistakes.bonuses.last_term_dropped,
        mistakes.bonuses.players_missing_from_iota,
        mistakes.inputs.averages_smoothed,
        mistakes.linear.penalty_sign_flipped,
        mistakes.optimisers.best_response_averaged,
        mistakes.optimisers.first_reply_only,
        mistakes.truth.gap_is_largest_gain,
        mistakes.truth.deviator_cannot_steer,
    ],
    ids=lambda mistake: mistake.name,
)
def test_a_bug_in_the_reference_breaks_a_definition(mistake):
    tied = {one: None for claim, theorems in proofs().items() for one in ties(claim, theorems[-1])}
    found = [clause for one in tied for clause in clauses(one.formula)]
    with mistake.applied():
        assert any(
            try_cases(clause, cases_in(clause, [world], seed)).failure
            for seed, world in enumerate(small_worlds(fresh_worlds(), 60, seed=0))
            for clause in found
        )


def test_a_wrong_solver_does_not_meet_the_hypothesis_that_it_is_exact():
    def is_ever_false(count):
        drawn = small_worlds(fresh_worlds(), count, seed=0)
        return any(world.holds(sbsm_is_exact, {}) is False for world in drawn)

    assert not is_ever_false(30)
    with mistakes.optimisers.surrogate_maximised.applied():
        assert is_ever_false(400)  # few worlds list two members with different surrogates


@pytest.mark.parametrize(
    ("symbol", "table", "wrong"),
    [
        ("r̂", "rewards", lambda model: 1 - model.rewards),
        ("r̂", "rewards", lambda model: model.rewards[..., ::-1]),
        ("P̂", "transitions", lambda model: model.transitions[..., ::-1]),
        ("n", "counts", lambda model: model.counts + (model.counts > 0)),
        ("n", "counts", lambda model: model.counts[::-1]),
    ],
)
def test_a_wrong_estimate_breaks_a_proof_under_theorem_1(symbol, table, wrong):
    @mistake(f"a wrong {symbol}", empirical.estimate)
    def misestimated(true, data):
        return replace(true(data), **{table: wrong(true(data))})

    [theorem] = [one for one in checks() if one.statement.name == "cd-theorem-1"]
    worlds = fresh_worlds()
    with misestimated.applied():
        runs = (replace(one, worlds=worlds).run(Profile.QUICK, 0) for one in theorem.beneath())
        assert any(f"the code breaks “{symbol}”" in (one.message or "") for one in runs)


def test_loading_the_proofs_does_not_import_the_solver():
    script = (
        "import sys; from nashcheck.claims.papers import shipped_folders;"
        "from nashcheck.suite.contents import load_suite;"
        "load_suite(shipped_folders()); sys.exit(bool({'z3', 'cvc5'} & {*sys.modules}))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
