"""Sampled checks search their settings, and judge them on datasets that the search never saw."""

import numpy as np
import pytest
from hypothesis import strategies as st

from nashcheck import generators
from nashcheck.checking import Claim, control, monte_carlo, rarely_above
from nashcheck.checking.sampling import FALSE_ALARM_PER_CHECK
from nashcheck.claims.papers import Paper
from nashcheck.report import wording
from nashcheck.reproducibility import Profile

CLAIM = Claim(id="demo", statement="For tests.")
DELTA = 0.1
SMALL = Paper(title="Small", quick_evaluations=1000)


def bernstein_event(width):
    """Every cell's mean reward is within Bernstein's radius, times `width`."""
    games = generators.games(generators.sizes(players=1, horizon=3, states=10))

    @monte_carlo(CLAIM, game=games, visits=generators.sample_sizes(1, 6))
    def check(run, game, visits):
        means = game.rewards.ravel()
        errors = abs(run.rng.binomial(visits, means, (run.trials, means.size)) / visits - means)
        log = np.log(2 * means.size / DELTA)
        radius = np.sqrt(2 * means * (1 - means) * log / visits) + 2 * log / (3 * visits)
        yield rarely_above(errors, width * radius, DELTA)
        yield control("half the radius", rarely_above(errors, radius / 2, DELTA))

    return check


@pytest.mark.slow
def test_an_event_that_is_too_narrow_is_refuted_with_its_setting():
    check = bernstein_event(0.7)
    evidence = check.run(Profile.QUICK, 0, SMALL)
    assert (evidence.status, evidence.sharpness.ratio > 1) == ("failed", True)
    assert check.replay(evidence.witness, seed=1).status == "failed"
    assert bernstein_event(1).replay(evidence.witness).status == "passed"


@pytest.mark.slow
def test_a_claim_that_fails_with_exactly_delta_in_every_setting_passes():
    """The search finds settings that were unlucky, and fresh datasets clear them."""

    @monte_carlo(CLAIM, luck=st.integers(0, 50), scale=st.floats(1, 2))
    def check(run, luck, scale):
        draws = scale * run.rng.random((51, run.trials))[luck]
        yield rarely_above(draws, scale * (1 - DELTA), DELTA)
        yield control("twice δ", rarely_above(draws, scale * (1 - 2 * DELTA), DELTA))

    evidence = check.run(Profile.QUICK, 0)
    tests = evidence.binomial_tests
    assert evidence.status == "passed"
    assert sum(test.false_alarm for test in tests) == pytest.approx(FALSE_ALARM_PER_CHECK)
    assert (evidence.cases, evidence.settings) == (sum(test.trials for test in tests), len(tests))


def test_datasets_count_once_however_many_comparisons_they_meet():
    @monte_carlo(CLAIM)
    def check(run):
        for top in 1, 2:
            draws = run.rng.uniform(0, top, run.trials)
            yield rarely_above(draws, 4, DELTA)
            yield rarely_above(draws, 8, DELTA)

    evidence = check.run(Profile.FULL, 0)
    assert (evidence.cases, evidence.settings, len(evidence.binomial_tests)) == (3200, 2, 4)
    assert evidence.sharpness.ratio == pytest.approx(2 * (1 - DELTA) / 4, abs=0.01)


def test_a_setting_may_be_drawn_inside_the_body():
    @monte_carlo(CLAIM, data=st.data())
    def check(run, data):
        chance = data.draw(st.floats(0, 0.3))
        yield rarely_above(run.rng.random(run.trials), 1 - chance, DELTA)

    evidence = check.run(Profile.QUICK, 0, SMALL)
    assert evidence.status == check.replay(evidence.witness).status == "failed"


def rare_prize(most_chance):
    """A prize exceeds its bound with the drawn chance, and the further the rarer it is."""

    @monte_carlo(CLAIM, chance=st.floats(0.01, most_chance))
    def check(run, chance):
        prizes = (run.rng.random(run.trials) < chance) / chance**2
        yield rarely_above(prizes, 10, DELTA)
        yield control("a tenth of δ", rarely_above(prizes, 10, DELTA / 10))

    return check


@pytest.mark.parametrize("seed", range(3))
def test_the_search_prefers_frequent_failures_to_large_ones(seed):
    evidence = rare_prize(1.5 * DELTA).run(Profile.QUICK, seed, SMALL)
    assert evidence.status == "failed"
    assert evidence.witness.inputs["chance"] > 1.25 * DELTA


@pytest.mark.parametrize("seed", range(3))
def test_a_searched_bound_that_fails_with_exactly_delta_is_called_tight(seed):
    evidence = rare_prize(DELTA).run(Profile.QUICK, seed, SMALL)
    assert (evidence.status, evidence.sharpness) == ("passed", None)
    assert any("tight" in line for line in wording.measurements(evidence))


@pytest.mark.parametrize(("chance", "share"), [(DELTA, None), (DELTA / 10, 0.25)])
def test_a_two_point_law_has_a_low_sharpness_only_if_it_seldom_fails(chance, share):
    @monte_carlo(CLAIM)
    def check(run):
        yield rarely_above(np.where(run.rng.random(run.trials) < chance, 8, 1), 4, DELTA)

    for seed in range(4):
        sharpness = check.run(Profile.QUICK, seed).sharpness
        assert (sharpness and sharpness.ratio) == share
        assert (sharpness and check.replay_sharpness(sharpness)) == share
