"""The loader against OpenSpiel's own `nash_conv`, which walks the game tree."""

import json
import re
import sys
from itertools import product

import numpy as np
import pytest

import nashcheck
import reference_impl as ref
from nashcheck.games import open_spiel
from tests.reference.examples import random_strategy

if sys.version_info >= (3, 15):
    pytest.importorskip("pyspiel", reason="OpenSpiel has no wheels for this Python")

import pyspiel

from tests.games.policies import policy_of

ZERO_SUM = [
    "goofspiel(num_cards=3)",  # chance, at the start and later
    "goofspiel(num_cards=4,points_order=descending,returns_type=point_difference)",
    "oshi_zumo(coins=4,size=1,min_bid=1)",  # early endings
    "oshi_zumo(coins=3,size=1,horizon=3)",  # states that recur
    "blotto(coins=5,fields=3)",
]
GENERAL_SUM = [
    "goofspiel(num_cards=3,players=3,points_order=ascending,returns_type=total_points)",
    "repeated_game(stage_game=matrix_pd(),num_repetitions=3,recall=3)",  # paid at each step
    "matching_pennies_3p",
]


def nash_conv(name, game, strategy):
    source = pyspiel.load_game(name)
    policy = policy_of(strategy, game, source)
    return pyspiel.nash_conv(pyspiel.convert_to_turn_based(source), policy)


@pytest.mark.slow
@pytest.mark.parametrize("name", ZERO_SUM + GENERAL_SUM)
def test_gap_is_nash_conv(name):
    game = open_spiel(name)
    mixed = random_strategy(game.unit.sizes, np.random.default_rng(0))
    pure = ref.pure_strategy(game.unit.sizes, [part.argmax(-1) for part in mixed])
    for strategy in mixed, pure:
        expected = nash_conv(name, game, strategy)
        assert expected > 0.1
        assert abs(nashcheck.gap(game, {"strategy": strategy}).gap - expected) < 1e-10
        assert abs(game.scale * ref.gap(game.unit, strategy) - expected) < 1e-10


@pytest.mark.slow
@pytest.mark.parametrize("name", ZERO_SUM + GENERAL_SUM)
def test_uniform_play_is_open_spiels_uniform_policy(name):
    in_turns = pyspiel.convert_to_turn_based(pyspiel.load_game(name))
    expected = pyspiel.nash_conv(in_turns, pyspiel.UniformRandomPolicy(in_turns))
    assert abs(nashcheck.gap(f"openspiel:{name}", "uniform").gap - expected) < 1e-10


@pytest.mark.slow
@pytest.mark.parametrize("name", ZERO_SUM)
def test_the_zero_sum_equilibrium_cannot_be_exploited(name):
    game = open_spiel(name)
    assert nash_conv(name, game, ref.zero_sum_equilibrium(game.unit)) < 1e-7


@pytest.mark.slow
@pytest.mark.parametrize("horizon", [4, 5, 7])
def test_a_game_with_a_hidden_clock(horizon):
    """`markov_soccer` pays nothing for a goal at its last step. `nash_conv` cannot take it.

    Placing the ball takes one step, and A needs three more to score.
    """
    known = {}

    def best_against_uniform(node):
        if node.is_terminal():
            return node.returns()[0]
        if node.is_chance_node():
            return sum(p * best_against_uniform(node.child(a)) for a, p in node.chance_outcomes())
        key = len(node.history()), str(node)
        if key not in known:
            worth = np.zeros((5, 5))
            for actions in product(range(5), repeat=2):
                following = node.clone()
                following.apply_actions(actions)
                worth[actions] = best_against_uniform(following)
            known[key] = worth.mean(1).max()
        return known[key]

    source = pyspiel.load_game("markov_soccer", {"grid": "..B\nAO.", "horizon": horizon})
    expected = best_against_uniform(source.new_initial_state())
    assert expected == 0 if horizon == 4 else 0 < expected < 1
    found = nashcheck.gap(open_spiel(source), "uniform").best_response_values[0]
    assert found == pytest.approx(expected)


def test_labels():
    game = open_spiel("oshi_zumo(coins=2,size=1,min_bid=1)")
    assert game.states[0] == "Coins: 2 2, Field: #.W.#"
    assert game.states[-1] == "finished"
    assert open_spiel("goofspiel(num_cards=2)").actions == [["Bid: 1", "Bid: 2"]] * 2
    assert open_spiel("matrix_pd").actions == [["Cooperate", "Defect"]] * 2


@pytest.mark.slow
def test_a_game_that_pays_nothing_is_zero_sum():
    assert open_spiel("capture_the_flag(horizon=2)").unit.is_zero_sum


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gofspiel", "no game 'gofspiel'. Those with simultaneous moves: blotto"),
        ("goofspiel(cards=3)", "Unknown parameter 'cards'"),
        ("tic_tac_toe", "do not move simultaneously"),
        ("goofspiel(num_cards=3,imp_info=True)", "do not see the whole state"),
        ("markov_soccer(horizon=1)", "ends before its players move"),
        ("goofspiel", "60,000,000 states² × joint actions"),
        ("oshi_zumo", "too large"),
        ("blotto(coins=50)", "1,000,000 steps × states × joint actions"),
        ("markov_soccer", "H = 1,000"),
        ("nfg_game", "cannot load or play 'nfg_game'"),
    ],
)
def test_a_game_that_does_not_fit_is_refused(name, message):
    with pytest.raises(ref.InputError, match=re.escape(message)):
        open_spiel(name)


class Forgetful(pyspiel.Game):
    """Two steps. The second pays the first player's first action, which is printed if `shown`."""

    def __init__(self, shown):
        given = pyspiel.load_game("repeated_game(stage_game=matrix_pd(),num_repetitions=2)")
        super().__init__(given.get_type(), pyspiel.GameInfo(2, 0, 2, 0, 1, None, 2), {})
        self.shown = shown

    def new_initial_state(self):
        return ForgetfulState(self)


class ForgetfulState(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.shown = game.shown
        self.played = []

    def current_player(self):
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else pyspiel.PlayerId.SIMULTANEOUS

    def _legal_actions(self, player):
        return [0, 1]

    def _apply_actions(self, actions):
        self.played.append(actions[0])

    def _action_to_string(self, player, action):
        return "same"

    def is_terminal(self):
        return len(self.played) == 2

    def returns(self):
        return [self.played[0] if self.is_terminal() else 0, 0]

    def __str__(self):
        return str(self.played if self.shown else len(self.played))


def test_text_that_hides_part_of_the_state_is_refused():
    game = open_spiel(Forgetful(shown=True))
    assert game.actions[0] == ["0 same", "1 same"]
    assert nashcheck.gap(game, "uniform").by_player == [0.5, 0]
    with pytest.raises(ref.InputError, match="print alike, as '1'"):
        open_spiel(Forgetful(shown=False))


def test_a_game_that_fails_in_play_is_bad_input(monkeypatch):
    monkeypatch.setattr(ForgetfulState, "_apply_actions", lambda state, actions: [][0])
    with pytest.raises(ref.InputError, match="IndexError"):
        open_spiel(Forgetful(shown=True))


def test_a_prize_that_is_paid_once_is_refused_with_two_histories_that_show_it():
    """`pathfinding` pays 100 for a first arrival alone, and does not print who has arrived.

    Going there and back takes two steps, so the third is the first at which that shows.
    """
    name = "pathfinding(horizon={},grid=AaB\n.b.,players=2)"
    assert open_spiel(name.format(2)).unit.sizes.horizon == 2
    with pytest.raises(ref.InputError, match="pays") as refusal:
        open_spiel(name.format(3))
    histories = re.search(r"histories (\[.*?]) and (\[.*?])", str(refusal.value)).groups()
    first, second = (pyspiel.load_game(name.format(3)).new_initial_state() for _ in histories)
    for position, history in zip((first, second), map(json.loads, histories), strict=True):
        while len(position.history()) < len(history):
            coming = history[len(position.history()) :]
            if position.is_chance_node():
                position.apply_action(coming[0])
            else:
                position.apply_actions(coming[:2])
    assert str(first) == str(second)
    assert abs(np.subtract(first.returns(), second.returns())).max() == pytest.approx(100, abs=0.1)
