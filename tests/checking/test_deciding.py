"""A check on random data refutes its claim, rules out a stated margin, or says that it cannot."""

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy.stats import binom

from nashcheck.checking import (
    Claim,
    accepted_slopes,
    at_most,
    big_o,
    control,
    monte_carlo,
    rarely_above,
    rate,
    within,
    wrong,
)
from nashcheck.checking.binomial import FALSE_PASS, least_rate_ruled_out, sequential_test
from nashcheck.claims.papers import Paper
from nashcheck.claims.verdicts import by_todays_rule, judge
from nashcheck.experiments import Experiment, Line, Panel, grid
from nashcheck.reproducibility import Profile

CLAIM = Claim(id="demo", statement="For tests.")


def run(check, seed=0):
    return check.run(Profile.QUICK, seed, Paper(title="Small", quick_evaluations=300))


def failing(chance, delta=0.1, control_chance=0.9, **options):
    """A check whose datasets fail with exactly this chance."""

    @monte_carlo(CLAIM, **options)
    def check(run):
        draws = run.rng.random(run.trials)
        yield rarely_above(draws, 1 - chance, delta)
        yield control("a lower bound", rarely_above(draws, 1 - control_chance, delta))

    return check


def chance_of_ever(stops, rate, trials):
    """The exact chance that `stops(failures, trials)` holds at some time, looking after each."""
    going = np.ones(1)
    for n in range(1, trials + 1):
        going = np.convolve(going, [1 - rate, rate])
        going[stops(np.arange(n + 1), n)] = 0
    return 1 - going.sum()


def test_looking_after_every_dataset_keeps_the_false_alarm_rate():
    def refutes(failures, trials):
        return failures > sequential_test(0, trials, 0.1, 0.05).allowed

    def fixed_test_refutes(failures, trials):
        return binom.sf(failures - 1, trials, 0.1) <= 0.05

    assert 0 < chance_of_ever(refutes, 0.1, 500) <= 0.05
    assert chance_of_ever(fixed_test_refutes, 0.1, 500) > 0.2


@pytest.mark.parametrize(("failures", "trials"), [(0, 160), (7, 300), (500, 5000)])
def test_the_rate_that_is_ruled_out_solves_its_equation(failures, trials):
    least = least_rate_ruled_out(failures, trials)
    assert least > failures / trials
    assert (trials + 1) * binom.pmf(failures, trials, least) == pytest.approx(FALSE_PASS)


@pytest.mark.parametrize(
    ("chance", "status"), [(0.1, "passed"), (0.14, "failed"), (0.15, "failed")]
)
@pytest.mark.parametrize("seeds", [10, pytest.param(200, marks=pytest.mark.slow)])
def test_exactly_delta_passes_and_somewhat_more_is_refuted(chance, status, seeds):
    check = failing(chance)
    found = [run(check, seed) for seed in range(seeds)]
    assert {one.status for one in found} == {status}
    assert {one.sharpness.ratio <= 1 for one in found} == {status == "passed"}


def test_a_clear_case_is_cheap_and_says_what_it_ruled_out():
    evidence = run(failing(0))
    assert (evidence.status, evidence.cases) == ("passed", 160)
    assert "12.5%" in evidence.ruled_out
    assert run(failing(0.6)).cases == 160


@pytest.mark.parametrize("seed", range(4))
def test_the_sharpness_of_many_batches_replays(seed):
    check = failing(0.1)
    sharpness = run(check, seed).sharpness
    assert check.replay_sharpness(sharpness) == sharpness.ratio


def test_a_budget_that_ends_first_is_inconclusive():
    evidence = run(failing(0.12, most_datasets=500))
    assert (evidence.status, evidence.cases, evidence.ruled_out) == ("inconclusive", 500, None)
    assert f"{evidence.binomial_tests[0].failures} of 500" in evidence.message
    assert "most_datasets=5_000" in evidence.message


def test_an_earlier_pass_with_a_share_above_one_is_shown_as_inconclusive():
    saved = run(failing(0.12, most_datasets=2000)).model_copy(update={"status": "passed"})
    [claim] = judge({"demo": CLAIM}, {"demo": [saved]}, {"demo": 1}, [])
    assert (claim.verdict, claim.sharpness.ratio > 1) == ("supported", True)
    assert by_todays_rule(claim).verdict == "inconclusive"


def test_a_control_is_drawn_until_it_is_decided_too():
    assert run(failing(0, control_chance=0.14)).status == "passed"
    assert run(failing(0, control_chance=0.08)).status == "vacuous"
    evidence = run(failing(0, control_chance=0.14, most_datasets=500))
    assert (evidence.status, evidence.controls[0].undecided) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("chance", "delta", "status"),
    [(0, 0, "passed"), (0.05, 0, "failed"), (0, 1e-9, "inconclusive"), (0.5, 0.85, "passed")],
)
def test_the_ends_of_the_range_of_delta(chance, delta, status):
    evidence = run(failing(chance, delta, control_chance=1))
    assert (evidence.status, evidence.cases < 10_000) == (status, True)


def test_copies_of_one_batch_are_not_more_evidence():
    @monte_carlo(CLAIM)
    def check(run):
        yield rarely_above(np.random.default_rng(0).random(run.trials), 0.95, 0.1)

    evidence = run(check)
    assert (evidence.status, evidence.cases) == ("inconclusive", 160)
    assert "run.rng" in evidence.message


def test_batches_that_differ_in_their_comparisons_are_refused():
    @monte_carlo(CLAIM)
    def check(run):
        yield rarely_above(run.rng.random(run.trials), 0.9, run.rng.uniform(0.09, 0.11))

    with pytest.raises(TypeError, match="the same comparisons"):
        run(check)


@pytest.mark.parametrize("budget", [0, 1, 1e6, "many"])
def test_a_budget_is_a_whole_number(budget):
    with pytest.raises(TypeError, match="most_datasets"):
        failing(0, most_datasets=budget)


@pytest.mark.slow
def test_the_one_false_setting_is_found_among_many_that_are_nearly_so():
    """Three settings picked by luck alone would hold it at 3 seeds in 20."""

    @monte_carlo(CLAIM, setting=st.integers(0, 19))
    def check(run, setting):
        chance = 0.07 if setting == 13 else 0.05
        yield rarely_above(run.rng.random(run.trials), 1 - chance, 0.05)

    found = [check.run(Profile.QUICK, seed).witness for seed in range(20)]
    assert [one.inputs for one in found if one].count({"setting": 13}) >= 16


def noisy_order(power, control_power=1, **options):
    @big_o(CLAIM, n=[1, 4, 16], **options)
    def check(run, n):
        noise = run.rng.exponential()
        yield at_most(noise * n**power, 1)
        yield control("a smaller bound", at_most(noise * n**control_power, 1))

    return check


@pytest.mark.parametrize(
    ("check", "status", "words"),
    [
        (noisy_order(0.45), "failed", "grows like n"),
        (noisy_order(-0.15), "passed", "ruled out"),
        (noisy_order(0.45, most_repeats=16), "inconclusive", "most_repeats=160"),
        (noisy_order(-3, 0.45, most_repeats=16), "inconclusive", "a smaller bound"),
        (noisy_order(-3, -0.5), "vacuous", "slope in n is -0."),
    ],
)
def test_a_noisy_order_is_repeated_until_it_is_decided(check, status, words):
    evidence = run(check)
    assert evidence.status == status
    assert words in (evidence.message or evidence.ruled_out)


@pytest.mark.parametrize(("power", "status"), [(0, "passed"), (1, "failed")])
def test_zeros_by_luck_decide_no_order(power, status):
    @big_o(CLAIM, n=[1, 10, 1000])
    def check(run, n):
        yield at_most((run.rng.random() < 0.2) * n**power, 1)
        yield control("a smaller bound", at_most(n, 1))

    assert {run(check, seed).status for seed in range(20)} == {status}


def noisy_rate(power, **options):
    experiment = Experiment(
        id="noisy",
        caption="A power of n, with much noise.",
        measure=lambda rng, n: {"error": n**power * rng.exponential()},
        points=grid(n=[1, 10, 100]),
        panels=[Panel("n", [Line("error", accepted=(-0.7, -0.3))])],
        repeats=4,
    )

    @rate(CLAIM, experiment, **options)
    def check(result):
        yield from accepted_slopes(result)
        yield control("1/n²", within(result.fits["error:n"].slope, -2.1, -1.9))

    return check


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_rate_is_repeated_until_it_is_decided(seed):
    assert run(noisy_rate(-0.5), seed).status == "passed"
    assert run(noisy_rate(-0.15), seed).status == "failed"
    assert run(noisy_rate(-0.15, most_repeats=8), seed).status == "inconclusive"


@pytest.mark.parametrize(
    ("slope", "most", "status"),
    [(-0.5, None, "passed"), (-0.3, None, "failed"), (-0.39, 8, "inconclusive")],
)
def test_a_rate_that_measures_for_itself_is_judged_by_its_mean(slope, most, status):
    @rate(CLAIM, controls=[wrong("no fall", slope=0.5)], most_repeats=most)
    def check(run, slope=slope):
        yield at_most(run.rng.normal(slope, 0.1), -0.4)

    assert {run(check, seed).status for seed in range(5)} == {status}
