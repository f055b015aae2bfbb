"""The shipped proofs: their standing, their tie to the reference, and their margin."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from graphlib import TopologicalSorter

import pytest

from nashcheck import mistakes
from nashcheck.claims.papers import shipped_claims, shipped_folders
from nashcheck.proving import worlds
from nashcheck.proving.attacks import MOST_WORLDS
from nashcheck.proving.core.rules import Source, history
from nashcheck.proving.core.solver import EFFORT, decide
from nashcheck.proving.proofs import Proof
from nashcheck.suite.contents import load_suite
from reference_impl import InputError
from theorems.notation.worlds import WORLDS

pytestmark = pytest.mark.slow


@cache
def proofs():
    checks = load_suite(shipped_folders()).checks
    return {one.statement: history(one.theorem()) for one in checks if isinstance(one, Proof)}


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


def test_every_theorem_on_the_way_holds_on_the_reference():
    """An unsound rule or a misquoted textbook result would give some formula that is false."""
    drawn = worlds.draw(WORLDS, 10, seed=1)[:5]
    tried = set()
    for formula, given in dict.fromkeys((one.formula, one.hypotheses) for one in everything()):
        if all(worlds.can_run(one) and is_decided(one) for one in (formula, *given)):
            for seed, world in enumerate(drawn):
                with suppress(InputError, OverflowError):  # SBMM for three, or an infinite C
                    trial = worlds.try_out(Source("textbook", "", formula, given), [world], seed)
                    assert trial.failure is None, trial.failure
                    tried |= {formula} if trial.cases else set()
    assert len(tried) > 1000


@cache
def is_decided(term):
    """Whether samples settle it. They do not settle an `All` over a sort that is not finite."""
    return all(one.sort.size is not None for one in term.bound) and all(map(is_decided, term.parts))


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
        mistakes.optimisers.surrogate_maximised,
        mistakes.optimisers.first_reply_only,
        mistakes.truth.gap_is_largest_gain,
        mistakes.truth.deviator_cannot_steer,
    ],
    ids=lambda mistake: mistake.name,
)
def test_a_bug_in_the_reference_breaks_a_definition(mistake):
    facts = sources(everything(), "definition")
    batches = (worlds.draw(WORLDS, 10, seed) for seed in range(MOST_WORLDS // 10))
    with mistake.applied():
        assert any(
            worlds.try_out(fact, batch, seed).failure
            for seed, batch in enumerate(batches)
            for fact in facts
        )


def test_loading_the_proofs_does_not_import_the_solver():
    script = (
        "import sys; from nashcheck.claims.papers import shipped_folders;"
        "from nashcheck.suite.contents import load_suite;"
        "load_suite(shipped_folders()); sys.exit('z3' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
