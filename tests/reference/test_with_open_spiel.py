"""Gap against OpenSpiel's `nash_conv`, which walks the game tree."""

import sys

import numpy as np
import pytest

import reference_impl as ref
from tests.reference.examples import random_strategy

if sys.version_info >= (3, 15):
    pytest.importorskip("pyspiel", reason="OpenSpiel has no wheels for this Python")

import pyspiel

from tests.reference.open_spiel_games import GAMES, convert


@pytest.mark.parametrize("name", GAMES)
def test_gap_is_nash_conv(name):
    converted, rng = convert(name), np.random.default_rng(0)
    game, sizes = converted.game, converted.game.sizes
    mixed = random_strategy(sizes, rng)
    pure = ref.pure_strategy(sizes, [part.argmax(-1) for part in mixed])
    for strategy in (ref.uniform_strategy(sizes), mixed, pure):
        expected = pyspiel.nash_conv(converted.turn_based, converted.policy(strategy))
        assert expected > 0.1
        assert abs(converted.scale * ref.gap(game, strategy) - expected) < 1e-10


@pytest.mark.parametrize("name", ["goofspiel-3", "oshi_zumo-4", "blotto-5"])
def test_the_zero_sum_equilibrium_cannot_be_exploited(name):
    converted = convert(name)
    policy = converted.policy(ref.zero_sum_equilibrium(converted.game))
    assert pyspiel.nash_conv(converted.turn_based, policy) < 1e-7
