"""The shortcut for large, repeated and mostly empty transitions, against the plain sum."""

import pickle

import numpy as np
import pytest

import reference_impl as ref
from reference_impl.numerics.stationary import Transitions

STATES = 120


def board_game(seed, successors):
    """Each cell leads to so many states at random. With one, many cells have the same row."""
    rng = np.random.default_rng(seed)
    weights = np.eye(STATES)[rng.integers(STATES, size=(successors, STATES, 3, 2))].sum(0)
    return ref.stationary_game(rng.random((STATES, 3, 2, 2)), weights / successors, horizon=3)


@pytest.mark.parametrize("batch", [(), (0,), (2, 3)], ids=str)
@pytest.mark.parametrize("successors", [1, 3, 40], ids=["few rows", "sparse", "dense"])
def test_the_mean_is_that_of_the_whole_table(successors, batch):
    game = board_game(0, successors)
    value = np.random.default_rng(1).random((*batch, STATES))
    expected = np.einsum("sat,...t->...sa", game.transitions[1], value)
    np.testing.assert_allclose(game.expected_next(1, value), expected, rtol=1e-13)
    assert (Transitions(game.transitions).rows is None) == (successors == 40)


def test_what_is_kept_follows_the_table():
    game, value = board_game(0, 1), np.arange(float(STATES))
    game.expected_next(0, value)
    game.transitions = board_game(1, 1).transitions
    for one in game, pickle.loads(pickle.dumps(game)):
        np.testing.assert_array_equal(one.expected_next(0, value), game.transitions[0] @ value)


def test_a_table_that_can_be_written_to_is_read_afresh():
    game, value = board_game(0, 1), np.arange(float(STATES))
    game = ref.Game(game.sizes, game.rewards, game.transitions.copy())
    game.expected_next(0, value)
    game.transitions[0] = np.eye(STATES)[7]
    assert (game.expected_next(0, value) == 7).all()
