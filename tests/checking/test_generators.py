"""The generators reach the cases where faults hide, and often."""

import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, seed, settings

from nashcheck.checking.cases import cases
from nashcheck.checking.witnesses import decode, encode


@pytest.fixture(scope="module")
def drawn():
    """Hypothesis draws in clusters, so a share is steady only over many cases."""
    found = []

    @seed(0)
    @settings(
        max_examples=3000, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(cases())
    def collect(case):
        found.append(case)

    collect()
    return found


def largest(case):
    return np.concatenate(
        [part.max(-1).ravel() for part in case.strategy if part.shape[-1] > 1] or [[]]
    )


def is_turn_based(case):
    """Distinct rewards exist, and in each step and state they depend on one player's action."""
    rewards, players = case.sizes.unflatten(case.game.rewards), case.sizes.players
    matters = [
        np.ptp(rewards, axis=2 + j).reshape(*case.sizes.cells[:2], -1).any(-1)
        for j in range(players)
    ]
    return sum(matters).max() == 1 and sorted(case.sizes.actions)[-2] > 1


HARD_CASES = {
    "unplayed cells beside played ones": lambda c: 0 < (c.data.counts == 0).mean() < 1,
    "counts of 1": lambda c: (c.data.counts == 1).any(),
    "counts beyond 2^31": lambda c: c.data.counts.max() > 2**31,
    "ties": lambda c: 1 < len(np.unique(c.game.rewards)) < c.game.rewards.size / 2,
    "no ties": lambda c: len(np.unique(c.game.rewards)) == c.game.rewards.size > 8,
    "pure strategies": lambda c: (largest(c) == 1).any(),
    "nearly pure strategies": lambda c: ((largest(c) > 1 - 1e-4) & (largest(c) < 1)).any(),
    "mixed strategies": lambda c: (largest(c) < 0.9).any(),
    "unequal action counts": lambda c: len(set(c.sizes.actions)) > 1,
    "three or more players": lambda c: c.sizes.players >= 3,
    "turn-based games": is_turn_based,
    "several steps and states": lambda c: min(c.sizes.horizon, c.sizes.states) > 1,
    "a first state other than 0": lambda c: c.game.initial_state > 0,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases_are_common(drawn, name):
    assert sum(map(HARD_CASES[name], drawn)) >= len(drawn) / 50


@pytest.mark.slow
def test_cases_survive_being_saved(drawn):
    for case in drawn[::20]:
        again = decode(json.loads(json.dumps(encode(case))))
        assert (again.sizes, again.class_name) == (case.sizes, case.class_name)
        np.testing.assert_allclose(again.game.transitions, case.game.transitions, rtol=1e-15)
        np.testing.assert_array_equal(again.data.reward_sums, case.data.reward_sums)
        np.testing.assert_array_equal(again.members[1][-1], case.members[1][-1])
