"""The harness must not let a check that shows nothing pass."""

import pytest
from hypothesis import strategies as st
from scipy.stats import binom

from nashcheck.checking import Claim, at_most, exact, generated, monte_carlo, rarely_above, wrong
from nashcheck.checking.statistics import allowed_failures, detectable_rate
from nashcheck.profiles import Profile

CLAIM = Claim(id="demo", statement="For tests.")
NUMBERS = st.integers(0, 1000)
TOO_LOW = wrong("too low a bound", bound=10)


def below(x, bound=1000):
    yield at_most(x, bound)


def run(check, seed=0):
    return check.run(Profile.QUICK, seed)


def test_a_true_claim_with_a_caught_control_passes():
    evidence = run(generated(CLAIM, x=NUMBERS, controls=[TOO_LOW])(below))
    assert (evidence.status, evidence.controls[0].caught) == ("passed", True)
    assert evidence.non_vacuous == sum(evidence.ratio_histogram) >= 40


def test_a_false_claim_shrinks_to_its_smallest_counterexample():
    check = generated(CLAIM, x=st.integers(0, 10**6), controls=[TOO_LOW])(below)
    evidence = run(check)
    assert (evidence.status, evidence.witness.inputs) == ("failed", {"x": 1001})
    assert check.replay(evidence.witness).message == "1001 ≤ 1000 is false"


@pytest.mark.parametrize(
    ("inputs", "controls", "reason"),
    [
        (NUMBERS, [], "no negative control"),
        (st.integers(0, 50), [wrong("a harmless change", bound=2000)], "misses a control"),
        (st.integers(0, 28), [TOO_LOW], "only 29 of 29"),
        (NUMBERS.map(lambda x: x % 5), [TOO_LOW], "only 5 of 5"),  # equal cases count once
    ],
)
def test_a_pass_that_shows_nothing_is_vacuous(inputs, controls, reason):
    evidence = run(generated(CLAIM, x=inputs, controls=controls)(below))
    assert evidence.status == "vacuous"
    assert reason in evidence.message


def test_cases_that_could_not_fail_are_not_counted():
    @generated(CLAIM, x=st.integers(0, 100), controls=[TOO_LOW])
    def check(x, bound=1000):
        yield at_most(x, bound, live=x < 5)

    evidence = run(check)
    assert (evidence.status, evidence.non_vacuous) == ("vacuous", 5)


def test_a_control_that_crashes_is_not_caught():
    @exact(CLAIM, controls=[wrong("nonsense", divisor=0)])
    def check(divisor=1):
        yield at_most(1 / divisor, 2)

    with pytest.raises(ZeroDivisionError):
        run(check)


def test_evidence_depends_on_the_seed_alone():
    check = generated(CLAIM, x=NUMBERS, controls=[TOO_LOW])(below)
    assert run(check, 1) == run(check, 1) != run(check, 2)


@pytest.mark.parametrize(("rate", "status"), [(0.1, "passed"), (0.3, "failed")])
def test_sampled_failures_are_judged_against_delta(rate, status):
    @monte_carlo(CLAIM, controls=[wrong("too many failures", rate=0.5)])
    def check(run, rate=rate):
        yield rarely_above(run.rng.random(run.trials), 1 - rate, delta=0.1)

    assert run(check).status == status


def test_binomial_threshold_and_power_agree_with_scipy():
    allowed = allowed_failures(400, 0.1, 1e-8)
    assert binom.sf(allowed, 400, 0.1) <= 1e-8 < binom.sf(allowed - 1, 400, 0.1)
    assert binom.sf(allowed, 400, detectable_rate(400, allowed)) == pytest.approx(0.99)


def test_the_source_includes_helpers_of_the_same_file():
    def outer(bound=1000):
        yield from below(20, bound)

    assert "def below(" in run(exact(CLAIM, controls=[TOO_LOW])(outer)).source
