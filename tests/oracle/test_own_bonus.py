"""The papers' algorithms with another bonus: declared in `own_bonus`, or diagnosed without it."""

import math

import numpy as np
import pytest

from nashcheck.oracle.display import describe
from nashcheck.oracle.examination import Settings, examine
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.runner import run_checks

WITH_BONUS = ["evaluate", "best_response", "surrogate", "sbsm", "sbmm"]
SMALLER_IOTA = "32 * math.log", "2 * math.log"
QUICK = Settings(shrink=0)


def declared(implementation, times=1):
    """The example implementation, with the bonus that it uses, or a multiple, as `own_bonus`."""

    def own_bonus(data, bonus, zero_sum):
        empirical = type(implementation).sbmm.__globals__["Empirical"](data)
        weights, constant = empirical.bonus_terms(bonus, zero_sum)
        return {"quadratic": (times * weights) ** 2, "linear": times * constant + 0 * weights}

    implementation.own_bonus = own_bonus
    return implementation


def result_of(implementation, op, settings=QUICK):
    report = run_checks(Peer(implementation), settings, [op])
    return next(result for result in report.operations if result.op == op)


@pytest.mark.slow
@pytest.mark.parametrize("op", [*WITH_BONUS, "own_bonus"])
def test_a_smaller_iota_passes_once_it_is_declared(op, plain):
    result = result_of(declared(plain(*SMALLER_IOTA)), op)
    assert result.status == "passed", result.witness
    assert result.own_bonus == (op != "own_bonus")


@pytest.mark.slow
@pytest.mark.parametrize("op", ["evaluate", "surrogate", "sbmm"])
def test_without_the_op_the_factor_is_given(op, plain):
    """Both terms of the bonus grow as √ι, and √(2/32) = 1/4."""
    witness = result_of(plain(*SMALLER_IOTA), op).witness
    assert witness.bonus_factors == pytest.approx([0.25], rel=1e-4)
    assert "0.25 times" in describe(witness)
    assert "own_bonus" in describe(witness)


@pytest.mark.slow
def test_a_wrong_constant_in_the_logarithm_gives_a_range_of_factors(plain):
    witness = result_of(plain("16 * len", "8 * len"), "evaluate").witness
    assert 0.9 < min(witness.bonus_factors) < max(witness.bonus_factors) < 1
    assert "a wrong term in ι" in describe(witness)


@pytest.mark.slow
@pytest.mark.parametrize("op", ["evaluate", "surrogate"])
def test_another_fault_is_not_taken_for_a_scaled_bonus(op, plain):
    witness = result_of(plain("[h, s] @ ahead", "[h, s] @ ahead * 0.99"), op).witness
    assert witness.bonus_factors == []
    assert "no known mistake" in describe(witness)


@pytest.mark.slow
def test_a_declared_bonus_that_is_not_the_one_in_use_fails(plain):
    witness = result_of(declared(plain(), times=3), "evaluate").witness
    assert "0.3333 times the one that own_bonus gives" in describe(witness)


@pytest.mark.slow
@pytest.mark.parametrize(
    "scale", ['1e4 * bonus.get("scale", 1.0)', '1e-7 * bonus.get("scale", 1.0)', "1"]
)
def test_a_bonus_of_any_size_leaves_the_rest_to_be_judged(scale, plain):
    """A huge one would clip the values, and a tiny one hide a wrong use of it."""
    sound, faulty = (plain('bonus.get("scale", 1.0)', scale) for _ in range(2))
    assert result_of(declared(sound), "evaluate").status == "passed"
    space = type(faulty).sbmm.__globals__
    plays = space["plays"]
    space["plays"] = lambda strategy, h, s, deviator=None: plays(strategy, 0, s, deviator)
    witness = result_of(declared(faulty), "evaluate").witness
    assert witness.diagnosis == ["a strategy whose first step serves for every step"]
    assert witness.case == "two steps"


def point_wise(width):
    def own_bonus(data, bonus, zero_sum):
        counts = data["next_counts"].sum(-1)
        means = data["reward_sums"][..., 0] / counts.clip(1)
        log_term = math.log(2 * counts.size / bonus["delta"])
        linear = width(counts.clip(1), means, len(counts), log_term)
        return {"quadratic": np.zeros(counts.shape), "linear": linear}

    return own_bonus


def hoeffding(counts, means, horizon, log_term):
    return horizon * np.sqrt(log_term / 2 / counts)


WEAK_BONUSES = {
    "half": lambda *parts: hoeffding(*parts) / 2,
    "no H": lambda counts, means, horizon, log_term: hoeffding(counts, means, 1, log_term),
    "no root": lambda counts, means, horizon, log_term: 10 * horizon * log_term / counts,
    "the greatest count": lambda counts, *rest: hoeffding(0 * counts + counts.max(), *rest),
    "variance alone": lambda n, means, *rest: (
        hoeffding(n, means, *rest) * (means * (1 - means) > 0)
    ),
}


@pytest.mark.slow
def test_hoeffdings_bonus_covers_the_error_and_not_by_far(sweep_seed):
    result = examine(Peer(point_wise(hoeffding)), "own_bonus", Settings(sweep_seed))
    assert result.status == "passed"
    assert result.checks[0].sharpness > 0.6


@pytest.mark.slow
@pytest.mark.parametrize("name", WEAK_BONUSES)
def test_a_weak_bonus_does_not_cover(name, sweep_seed):
    result = examine(Peer(point_wise(WEAK_BONUSES[name])), "own_bonus", Settings(sweep_seed))
    assert "but the error is" in result.witness.message


def lapsing(where):
    """Hoeffding's bonus, but 0 in the cells where `where(H, step, state, a, b)` is true."""

    def width(counts, *rest):
        return hoeffding(counts, *rest) * ~where(len(counts), *np.indices(counts.shape))

    return point_wise(width)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "place"),
    [
        (lambda horizon, h, s, a, b: (h == 3) & (s == 5), (3, 5)),
        (lambda horizon, h, s, a, b: (horizon == 4) & (h == 2) & (s == 1), (2, 1)),
        (lambda horizon, h, s, a, b: (h == 5) & (s == 0) & (a == 4) & (b == 2), (5, 0)),
    ],
)
def test_a_bonus_that_lapses_in_one_place_does_not_cover(where, place, sweep_seed):
    witness = examine(Peer(lapsing(where)), "own_bonus", Settings(sweep_seed)).witness
    assert (witness.step, witness.state) == place


@pytest.mark.slow
def test_a_bonus_that_ignores_delta_does_not_cover(sweep_seed):
    def own_bonus(data, bonus, zero_sum):
        return point_wise(hoeffding)(data, bonus | {"delta": 1e-3}, zero_sum)

    assert "bad luck" in examine(Peer(own_bonus), "own_bonus", Settings(sweep_seed)).witness.case


@pytest.mark.slow
def test_a_bonus_for_one_fixed_mix_does_not_cover_every_mix(sweep_seed):
    def own_bonus(**args):
        linear = point_wise(hoeffding)(**args)["linear"]
        return {"quadratic": linear**2, "linear": 0 * linear}

    assert "many rows" in examine(Peer(own_bonus), "own_bonus", Settings(sweep_seed)).witness.case


@pytest.mark.parametrize(
    ("entry", "words"),
    [(-1, "cannot be negative"), (math.inf, "must be finite"), (math.nan, "NaN")],
)
def test_a_malformed_bonus_is_blamed(entry, words, plain):
    implementation = plain()
    implementation.own_bonus = point_wise(lambda counts, *_: np.full(counts.shape, entry))
    witness = result_of(implementation, "sbmm", Settings(shrink=0.1)).witness
    assert witness.message.startswith("own_bonus: ")
    assert "diagnosis" not in describe(witness)
    assert words in witness.message
