"""Sound implementations pass, however they break ties. `--oracle-seeds 20` sweeps twenty seeds."""

from types import SimpleNamespace

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.oracle import reference
from nashcheck.oracle.adapter import bonus_of, model_of
from nashcheck.oracle.examination import Settings, examine
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import COMPARED
from nashcheck.oracle.server import load
from tests.oracle.sound_learners import by_linprog

pytestmark = pytest.mark.slow


def assert_passes(implementation, op, seed):
    result = examine(Peer(implementation), op, Settings(seed, shrink=0))
    assert result.status == "passed", result.witness
    assert result.cases > 50


def vertices(payoffs, weights):
    """The simplex method, whose answers are corners where an interior method's are centres."""
    mixes = by_linprog(payoffs)
    return ref.Maximin(mixes, np.vecmat(mixes, payoffs).min(-1), np.zeros(len(mixes)))


def pmvi_by_simplex(data, features, beta):
    return vars(ref.pmvi(model_of(data), features, beta, vertices))


def sbmm_careless_where_clipped(data, bonus):
    """Clarabel, and the last action wherever the value is clipped, so that any mix is as good."""
    found = ref.sbmm(model_of(data), bonus_of(**bonus, zero_sum=True), solver=ref.cone_program)
    ceiling = np.arange(len(found.upper), 0, -1)[:, None]
    for part, clipped in zip(
        found.strategy, (found.lower == 0, found.upper == ceiling), strict=True
    ):
        part[clipped] = np.eye(part.shape[-1])[-1]
    return vars(found)


def maximin_by_clarabel(payoffs, weights):
    found = ref.cone_program(payoffs, weights)
    return {"mix": found.mixes, "value": found.values}


def sbsm_last_of_ties(data, candidates, bonus):
    return reference.sbsm(data, candidates[::-1], bonus)


VARIANTS = SimpleNamespace(
    pmvi=pmvi_by_simplex,
    sbmm=sbmm_careless_where_clipped,
    maximin=maximin_by_clarabel,
    sbsm=sbsm_last_of_ties,
)


@pytest.mark.parametrize("op", COMPARED)
def test_the_independent_implementation_passes(op, plain, sweep_seed):
    assert_passes(plain(), op, sweep_seed)


@pytest.mark.parametrize("op", vars(VARIANTS))
def test_other_solvers_and_other_tie_breaking_pass(op, sweep_seed):
    assert_passes(VARIANTS, op, sweep_seed)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
def test_plain_cvxpy_passes_at_the_documented_settings(examples, sweep_seed):
    pytest.importorskip("cvxpy")
    peer = Peer(load(f"{examples / 'cvxpy_maximin.py'}:maximin"))
    loose = examine(peer, "maximin", Settings(sweep_seed, atol=1e-5, shrink=0))
    assert loose.status == "passed", loose.witness

    tiny = "a scale of 1e-9", "a scale of 1e-13", "a matrix game at a scale of 1e-9"
    known = {f"maximin: {case}": "the solver does not rescale" for case in tiny}
    strict = examine(peer, "maximin", Settings(sweep_seed, known=known, shrink=0))
    assert strict.excused, strict.witness
    assert strict.cases == loose.cases
