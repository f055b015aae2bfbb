"""False axioms and statements are refuted, and true ones are counted only where they could fail."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy.stats import binom

from nashcheck.proving import (
    REAL,
    All,
    Dataset,
    Max,
    Pr,
    Sampling,
    Sort,
    Sum,
    Symbol,
    axiom,
    between,
    define,
    finite,
    have,
    implies,
    named,
    proof,
    sqrt,
    statement,
    variables,
    variant,
    where,
)
from nashcheck.proving.attacking.attacks import attack
from nashcheck.proving.attacking.simulation import FALSE_ALARM, Counts
from nashcheck.proving.known import exp, floor, log
from nashcheck.reproducibility import Profile


@dataclass(frozen=True, eq=False)
class Die:
    """A die with the chances `law`, and some throws of it."""

    law: np.ndarray
    throws: np.ndarray

    def thrown(self, rng):
        return replace(self, throws=rng.choice(len(self.law), len(self.throws), p=self.law))


def die(weights, throws):
    law = np.array(weights) / sum(weights)
    return Die(law, np.zeros(throws)).thrown(np.random.default_rng(0))


def dice(size):
    weights = st.lists(st.floats(0.5, 1), min_size=size // 2, max_size=size)
    return st.builds(die, weights, st.sampled_from([30, 100]))


Face, F = finite("face", "F", lambda die: len(die.law))
Throw, n = finite("throw", "n", lambda die: len(die.throws))
Free, N = finite("index", "N")
[b], [i], [k] = variables("b", Face), variables("i", Throw), variables("k", Free)
x, y, z, tau = variables("x y z tau")
p = Symbol("p", (Face,), meaning=lambda die, b: die.law[b - 1])


def throws(redraw=Die.thrown):
    data = Dataset(i, redraw=redraw)
    return data, data.field("face", sort=Face, meaning=lambda die, i: die.throws[i - 1] + 1)


data, face = throws()
D = data.D
share = define(
    "share", [D, b], Sum(i, where(face == b, 1, 0)) / n, lambda die, b: np.mean(die.throws == b - 1)
)
error = share(b) - p(b)
radius = sqrt(tau / (2 * n))


def assuming(formula, worlds=dice, seed=0):
    """What the attack finds on a proof that assumes the formula, and how often that held."""
    fact = axiom("assumed", formula)
    found = attack(
        statement("goal", x <= x).source, have(x <= x, fact), worlds, Profile.QUICK, seed
    )
    return found, found.cases.get(fact.source)


# Each pair is a slip, and the true statement that was meant.
SLIPS = {
    "few faces": (F <= 6, F >= 1),
    "a harmonic sum": (Sum(k, 1 / k) <= 6, Sum(k, 1 / k) <= 1 + log(N)),
    "a large die": (p(b) >= 0.04, p(b) >= 1 / (2 * F)),
    "a factor of √F": (Sum(b, sqrt(p(b))) <= 4, Sum(b, sqrt(p(b))) <= sqrt(F)),
    "a large number": (x**3 <= 500 * x**2 + 1, implies(x <= 500, x**3 <= 500 * x**2 + 1)),
    "too wide a range": tuple(
        implies(between(0, x, end), exp(x) <= 1 + x + x**2) for end in (1.8, 1.79)
    ),
    "too low a range": tuple(implies(x >= end, log(1 + x) >= x - x**2) for end in (-0.69, -0.68)),
    "a narrow dip": tuple(implies(x > 0, x * log(x) >= -end) for end in (0.36787, 0.36788)),
    "a narrow valley": tuple(
        implies((x > 0) & (y > 0), x * y + 2 / x + 4 / y >= end) for end in (6.001, 6)
    ),
    "strict at 0": (exp(x) > 1 + x, implies(x != 0, exp(x) > 1 + x)),
    "a closed end": tuple(implies(end, x / x == 1) for end in (x >= 0, x > 0)),
    "a whole number": tuple(implies(x > 0, floor(x) < x + end) for end in (0, 0.001)),
    "on a line": tuple(implies(x + 3 * y == 7, x * y <= end) for end in (4, 49 / 12 + 1e-9)),
    "at a joint boundary": tuple(
        implies(end & (x > 0) & (y > 0), 1 / (1 - x - y) > 1) for end in (x + y <= 1, x + y < 1)
    ),
    "a value fitted to the data": tuple(
        implies(tau > 0, Pr(D, Sum(b, error * value) > radius) <= 1 / exp(tau))
        for value in (where(error > 0, 1, 0), where(2 * b > F, 1, 0))
    ),
    "no union bound": tuple(
        implies(
            tau > 0, Pr(D, Max(b, error) > sqrt(2 * tau / (F * n)) + tau / n) <= times / exp(tau)
        )
        for times in (0.2, 2 * F)
    ),
    "half the radius": tuple(
        implies(tau > 0, Pr(D, error <= part * radius) >= 1 - 1 / exp(tau)) for part in (0.4, 1)
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_refuted_and_its_correction_is_not(slip):
    false, true = SLIPS[slip]
    assert "a counterexample breaks “assumed”" in (assuming(false)[0].failure or "")
    found, cases = assuming(true)
    assert (found.failure, found.doubt) == (None, None)
    assert cases >= 30


@pytest.mark.slow
@pytest.mark.parametrize(("lowest", "is_refuted"), [(1, True), (2, False)])
def test_a_condition_on_all_datasets_is_tried_on_each_worlds_own(lowest, is_refuted):
    condition = All([D, i], face >= lowest) & (tau > 0)
    found, _ = assuming(implies(condition, Pr(D, error > radius / 10) <= 1 / exp(tau)))
    assert bool(found.failure) == is_refuted


sigmoid = Symbol("sigmoid", (REAL,), meaning=lambda _, x: 1 / (1 + math.exp(-x)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "formula",
    [
        exp(x) > 0,
        (x + y) ** 4 - x**4 - 4 * x**3 * y - 6 * x**2 * y**2 - 4 * x * y**3 == y**4,
        implies(x != 0, exp(x * x) > 1),
        implies(x != 0, (1 + x**6 > 1) & (sqrt(1 + x**6) > 1)),
        implies(x * x <= 0, x == 0),
        implies(x >= 0, sqrt(x) * sqrt(x) == x),
        log(exp(x)) == x,
        floor(x / 49 * 49) == floor(x),
        (sigmoid(x) > 0) & (sigmoid(x) < 1),
        where(Sum(b, p(b)) * x < x, 1, 0) == 0,
    ],
    ids=str,
)
def test_rounding_refutes_no_true_axiom(formula):
    found, cases = assuming(formula)
    assert found.failure is None
    assert cases >= 30


[undeclared] = variables("E", Sort("experiment", lambda die: [0, 1]))
result = Symbol("result", (undeclared.sort,), meaning=lambda die, experiment: experiment)


@pytest.mark.slow
@pytest.mark.parametrize(
    "formula",
    [
        Pr(undeclared, result(undeclared) > 0) <= 0.1,
        Pr(D, error > 0) <= 1,
        Pr(D, error > 1) <= 0.9,
        Pr(D, ~All(undeclared, result(undeclared) + error <= 5)) <= 0.1,
        implies(All(undeclared, result(undeclared) <= 1), p(b) >= 1),
        implies(p(b) > 1, p(b) > 2),
        (p(b) >= 0) & (Symbol("opaque")() >= 0),
        n >= F,
    ],
    ids=str,
)
def test_an_axiom_that_could_not_have_failed_has_no_cases(formula):
    found, cases = assuming(formula, dice(4))
    assert (found.failure, cases) == (None, 0)


def test_a_statement_is_attacked_though_its_axiom_cannot_be_run():
    opaque = Symbol("opaque", (REAL,))
    bounds = axiom("bounds", between(log(1 + x), opaque(x), sqrt(x) * 0.8))
    claim = statement("goal", log(1 + x) <= sqrt(x) * 0.8).source
    found = attack(claim, have(claim.formula, bounds), st.none(), Profile.QUICK, 0)
    assert "the statement is false" in found.failure


def test_a_cited_claim_with_no_proof_is_attacked():
    lemma = statement("unproved lemma", x * x >= x)
    check = proof(statement("goal", x * x + 1 >= x), controls=[variant("0", x >= 0)])(lambda: lemma)
    assert "breaks “unproved lemma”" in check.run(Profile.QUICK, 0).message


def test_the_interval_is_the_exact_binomial_one():
    interval = Counts(datasets=200, held=60, open=10).interval()
    assert binom.sf(59, 200, interval.low) == pytest.approx(FALSE_ALARM, rel=1e-6, abs=0)
    assert binom.cdf(70, 200, interval.high) == pytest.approx(FALSE_ALARM, rel=1e-6, abs=0)


def loaded(die, rng):
    return replace(die, throws=np.minimum(die.thrown(rng).throws, die.thrown(rng).throws))


def copied(die, rng):
    return replace(die, throws=0 * die.throws + die.thrown(rng).throws[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("redraw", "law", "doubt"),
    [
        (Die.thrown, p(b), None),
        (loaded, p(b), "is declared to be"),
        (copied, p(b), "is declared to be"),
        (None, 2 * p(b), "= 1 is false"),
    ],
)
def test_the_data_must_be_drawn_as_declared(redraw, law, doubt):
    data, face = throws(redraw)
    sampling = Sampling(data, "tuples", laws={face == b: law})
    claim = statement("goal", x <= x, [sampling.hypothesis]).source
    found = attack(claim, have(x <= x), dice, Profile.QUICK, 0)
    assert found.doubt is None if doubt is None else doubt in found.doubt


@pytest.mark.slow
def test_a_sampling_is_tested_under_any_name():
    data, face = throws(loaded)
    is_fair = named("is_fair", Sampling(data, "tuples", laws={face == b: p(b)}).hypothesis)
    claim = statement("goal", x <= x, [is_fair]).source
    assert "is declared to be" in attack(claim, have(x <= x), dice, Profile.QUICK, 0).doubt


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "is_doubted"), [("episodes", False), ("tuples", True)])
def test_episodes_are_not_independent_tuples(kind, is_doubted):
    [h], [s] = (variables(name, finite(name, name, lambda _: 2)[0]) for name in "hs")
    [e] = variables("e", finite("episode", "K", lambda _: 50)[0])
    walks = Dataset(e, h, redraw=lambda _, rng: rng.integers(1, 3, (3, 50)))
    state = walks.field("state", sort=s.sort, meaning=lambda walk, h, e: walk[h - 1, e - 1])
    after = walks.field("after", sort=s.sort, meaning=lambda walk, h, e: walk[h, e - 1])
    sampling = Sampling(walks, kind, design=[state], laws={after == s: 0.5})
    claim = statement("goal", x <= x, [sampling.hypothesis]).source
    worlds = st.just(np.ones((3, 50), int))
    assert bool(attack(claim, have(x <= x), worlds, Profile.QUICK, 0).doubt) == is_doubted


def test_a_large_bound_on_a_chance_is_refuted_if_the_event_is_sure():
    found, _ = assuming(Pr(D, error <= 5) <= 0.7)
    assert found.failure
