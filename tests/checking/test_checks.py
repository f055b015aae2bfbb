"""The harness must not let a check that shows nothing pass."""

import json
import re
import runpy

import pytest
from hypothesis import strategies as st
from scipy.stats import binom

from nashcheck.checking import (
    Claim,
    accepted_slopes,
    at_most,
    control,
    exact,
    generated,
    monte_carlo,
    rarely_above,
    rate,
    within,
    wrong,
)
from nashcheck.checking.binomial import allowed_failures, detectable_rate
from nashcheck.claims.evidence import Witness
from nashcheck.claims.papers import Paper
from nashcheck.experiments import Experiment, Line, Panel, grid
from nashcheck.reproducibility import Profile

CLAIM = Claim(id="demo", statement="For tests.")
SMALL = Paper(title="Small", quick_cases=40, quick_evaluations=100)
NUMBERS = st.integers(0, 1000)
TOO_LOW = wrong("too low a bound", bound=10)


def below(x, bound=1000):
    yield at_most(x, bound)


def run(check, seed=0):
    return check.run(Profile.QUICK, seed, SMALL)


def test_a_true_claim_with_a_caught_control_passes():
    evidence = run(generated(CLAIM, x=NUMBERS, controls=[TOO_LOW])(below))
    assert (evidence.status, evidence.controls[0].caught) == ("passed", True)
    assert evidence.non_vacuous == sum(evidence.ratio_histogram) >= 40


def test_a_false_claim_shrinks_to_its_smallest_counterexample():
    check = generated(CLAIM, x=st.integers(0, 10**6), controls=[TOO_LOW])(below)
    evidence = run(check)
    assert (evidence.status, evidence.witness.inputs) == ("failed", {"x": 1001})
    assert check.replay(evidence.witness).message.startswith("1001 ≤ 1000 is false")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("inputs", "controls", "reason"),
    [
        (NUMBERS, [], "no negative control"),
        (st.integers(0, 50), [wrong("a harmless change", bound=2000)], "misses a control"),
        (st.integers(0, 28), [TOO_LOW], "cases could have failed"),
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


@pytest.mark.parametrize(("chance", "status"), [(0.1, "passed"), (0.3, "failed")])
def test_sampled_failures_are_judged_against_delta(chance, status):
    @monte_carlo(CLAIM, controls=[wrong("too many failures", chance=0.5)])
    def check(run, chance=chance):
        yield rarely_above(run.rng.random(run.trials), 1 - chance, delta=0.1)

    assert run(check).status == status


def test_binomial_threshold_and_power_agree_with_scipy():
    allowed = allowed_failures(400, 0.1, 1e-8)
    assert binom.sf(allowed, 400, 0.1) <= 1e-8 < binom.sf(allowed - 1, 400, 0.1)
    assert binom.sf(allowed, 400, detectable_rate(400, allowed)) == pytest.approx(0.99)


def test_the_source_includes_helpers_of_the_same_file():
    def outer(bound=1000):
        yield from below(20, bound)

    assert "def below(" in run(exact(CLAIM, controls=[TOO_LOW])(outer)).source


@pytest.mark.slow
@pytest.mark.parametrize(("bound", "status"), [(500, "passed"), (1000, "vacuous")])
def test_a_false_statement_must_fail_and_counts_for_nothing_else(bound, status):
    @generated(CLAIM, x=NUMBERS)
    def check(x):
        yield at_most(x, 1000)
        yield control("another bound", at_most(x, bound))

    evidence = run(check)
    assert (evidence.status, evidence.witness) == (status, None)
    assert [one.name for one in evidence.controls] == ["another bound"]
    assert evidence.worst_ratio <= 1


@pytest.mark.slow
def test_a_false_statement_that_the_first_cases_miss_gets_a_longer_search():
    seen = set()

    @generated(CLAIM, x=NUMBERS)
    def check(x):
        seen.add(x)
        yield at_most(x, 1000)
        yield control("at most 300 cases exist", at_most(len(seen), 300))

    evidence = run(check)
    assert (evidence.status, evidence.cases < 300) == ("passed", True)


@pytest.mark.parametrize(("chance", "caught"), [(0.1, False), (0.3, True)])
def test_a_sampled_false_statement_must_fail_more_often_than_delta(chance, caught):
    @monte_carlo(CLAIM)
    def check(run):
        draws = run.rng.random(run.trials)
        yield rarely_above(draws, 0.95, delta=0.1)
        yield control("a lower bound", rarely_above(draws, 1 - chance, delta=0.1))

    evidence = run(check)
    assert (evidence.controls[0].caught, len(evidence.binomial_tests)) == (caught, 1)


@pytest.mark.parametrize(("power", "status"), [(-0.5, "passed"), (-0.3, "failed")])
def test_a_rate_check_measures_and_plots_its_experiment(power, status):
    experiment = Experiment(
        id="power",
        caption="A power of n.",
        measure=lambda rng, n: {"error": n**power * rng.uniform(1, 1.01)},
        points=grid(n=[10, 1000, 100_000]),
        panels=[Panel("n", [Line("error", accepted=(-0.55, -0.45))])],
    )

    @rate(CLAIM, experiment)
    def check(result):
        yield from accepted_slopes(result)
        yield control("1/n", within(result.fits["error:n"].slope, -1.1, -0.9))

    evidence = run(check)
    [figure] = evidence.figures
    assert evidence.status == status
    assert figure.fits[0].slope == pytest.approx(power, abs=0.01)


REFUTATIONS = """
from nashcheck.checking import *
CLAIM = Claim(id="square", statement="x ≤ x²", correction="x ≤ x² + 1/4")

@refutation(CLAIM)
def test_both_forms(x):
    yield as_printed(at_most(x, x**2))
    yield at_most(x, x**2 + SLACK)

@refutation(CLAIM, correction=wrong("a quarter more", slack=SLACK))
def test_one_form(x, slack=0):
    yield at_most(x, x**2 + slack)
"""


@pytest.mark.parametrize("name", ["both_forms", "one_form"])
@pytest.mark.parametrize(
    ("x", "slack", "status", "is_violated", "cause"),
    [
        (0.5, 0.25, "passed", True, ""),
        (2, 0.25, "failed", False, "printed"),
        (0.5, 0.1, "failed", True, "correction.*0.5 ≤ 0.35.*errata.py"),
    ],
)
def test_a_refutation_needs_both_its_halves(tmp_path, name, x, slack, status, is_violated, cause):
    (tmp_path / "witnesses").mkdir()
    witness = {"check": f"test_{name}", "inputs": {"x": x}}
    (tmp_path / "witnesses" / f"{name}.json").write_text(json.dumps(witness))
    (tmp_path / "errata.py").write_text(REFUTATIONS, encoding="utf-8")
    evidence = run(runpy.run_path(str(tmp_path / "errata.py"), {"SLACK": slack})[f"test_{name}"])
    assert evidence.status == status
    assert ("0.5 ≤ 0.25" in (evidence.violation or "")) == is_violated
    assert re.search(cause, evidence.message or "")


def test_a_refutation_takes_the_witness_beside_it_or_else_the_one_a_folder_up(tmp_path):
    def store(folder, x):
        (folder / "witnesses").mkdir()
        witness = {"check": "test_both_forms", "inputs": {"x": x}}
        (folder / "witnesses" / "both_forms.json").write_text(json.dumps(witness))

    file = tmp_path / "section" / "errata.py"
    file.parent.mkdir()
    file.write_text(REFUTATIONS, encoding="utf-8")
    check = runpy.run_path(str(file), {"SLACK": 0.25})["test_both_forms"]
    store(tmp_path, 0.5)
    assert run(check).witness.inputs == {"x": 0.5}
    store(file.parent, 0.4)
    assert run(check).witness.inputs == {"x": 0.4}


def test_a_refutation_replays_the_witness_that_it_is_given(tmp_path):
    (tmp_path / "errata.py").write_text(REFUTATIONS, encoding="utf-8")
    check = runpy.run_path(str(tmp_path / "errata.py"), {"SLACK": 0.25})["test_both_forms"]
    witness = Witness(check=check.name, inputs={"x": 0.4})
    evidence = check.replay(witness)
    assert (evidence.status, evidence.witness) == ("passed", witness)
    assert "0.4 ≤ 0.16" in evidence.violation
