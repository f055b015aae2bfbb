"""Soccer against cases worked by hand, its own symmetry, and OpenSpiel's `markov_soccer`."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nashcheck
import reference_impl as ref
from nashcheck.games import soccer

KICK_OFFS = {"d2 b3 A": 0.5, "d2 b3 B": 0.5}
TURNED = {"N": "S", "S": "N", "E": "W", "W": "E", "stand": "stand"}


@pytest.fixture(scope="module")
def game():
    return soccer(horizon=1)


def outcome(game, board, a, b):
    """A's mean payoff, and the chance of each next board."""
    cell = 0, game.states.index(board), 5 * game.actions[0].index(a) + game.actions[1].index(b)
    row = game.unit.transitions[cell]
    return game.payoffs[cell][0], {game.states[s]: row[s] for s in np.flatnonzero(row)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("board", "a", "b", "payoff", "following"),
    [
        ("d2 b3 A", "W", "N", 0, {"c2 b2 A": 1}),
        ("a1 e4 A", "W", "S", 0, {"a1 e4 A": 1}),  # walls, beside the goal
        ("a2 e4 B", "W", "stand", 0, {"a2 e4 B": 1}),  # no goal without the ball
        ("e2 a4 A", "E", "stand", 0, {"e2 a4 A": 1}),  # no own goal
        ("a2 e4 A", "W", "N", 1, KICK_OFFS),
        ("a1 e3 B", "N", "E", -1, KICK_OFFS),
        ("c2 b2 A", "W", "stand", 0, {"c2 b2 B": 1}),  # running into B loses the ball
        ("c2 b2 A", "stand", "E", 0, {"c2 b2 A": 1}),  # and running into A does not win it
        ("c2 b2 A", "W", "E", 0, {"c2 b2 A": 0.5, "c2 b2 B": 0.5}),  # the second mover loses
        ("c2 b2 A", "W", "N", 0, {"c2 b1 B": 0.5, "b2 b1 A": 0.5}),
        ("d2 b2 A", "W", "E", 0, {"c2 b2 A": 0.5, "d2 c2 B": 0.5}),
        # If B is first it runs into A, who gets the ball and scores with it.
        ("a2 b2 B", "W", "W", 0.5, {"a2 b2 A": 0.5, "d2 b3 A": 0.25, "d2 b3 B": 0.25}),
    ],
)
def test_the_published_rules(game, board, a, b, payoff, following):
    assert outcome(game, board, a, b) == (payoff, following)


def test_the_game_starts_at_the_kick_off_and_is_zero_sum(game):
    assert game.unit.sizes == ref.Sizes(1, 20 * 19 * 2, (5, 5))
    assert game.states[game.unit.initial_state] == "d2 b3 A"
    assert not game.payoffs.sum(-1).any()
    assert_allclose(game.scale * game.unit.rewards - 1, game.payoffs)


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (3, 3), (2, 5)])
def test_turning_the_pitch_exchanges_the_players(rows, columns):
    game = soccer(4, rows=rows, columns=columns)

    def turned(board):
        *squares, holder = board.split()
        a, b = (f"{chr(2 * 97 + columns - 1 - ord(x))}{rows + 1 - int(y)}" for x, y in squares)
        return f"{b} {a} {'B' if holder == 'A' else 'A'}"

    for board, a, b in product(game.states, TURNED, TURNED):
        payoff, following = outcome(game, board, a, b)
        expected = -payoff, {turned(one): chance for one, chance in following.items()}
        assert outcome(game, turned(board), TURNED[b], TURNED[a]) == expected

    equilibrium = ref.zero_sum_equilibrium(game.unit)
    goals = 2 * ref.values(game.unit, equilibrium)[0, :, 0] - 4
    assert goals.max() >= 1
    assert_allclose(
        goals[[game.states.index(turned(one)) for one in game.states]], -goals, atol=1e-8
    )


@pytest.mark.slow
def test_gap_of_standing_still():
    """A needs four steps to reach the goal past a B who stands. B can never take the ball."""
    for horizon, discount, gain in (3, 1, 0), (4, 1, 1), (4, 0.9, 0.9**3):
        game = soccer(horizon, discount=discount)
        stand = {"strategy": ref.pure_strategy(game.unit.sizes, [4, 4])}
        assert nashcheck.gap(game, stand).by_player == pytest.approx([gain, 0])


@pytest.mark.slow
def test_every_move_is_open_spiels(game, pyspiel):
    """OpenSpiel's pitch is ours turned round. Its ball starts loose, and a goal ends its game."""
    names = {"up": "S", "down": "N", "left": "E", "right": "W", "stand": "stand"}

    def board_of(node):
        cells = str(node).replace("\n", "")[::-1]
        if "O" in cells:
            return None
        a, b = (divmod(cells.lower().index(player), 5) for player in "ab")
        return " ".join([*("abcde"[x] + str(y + 1) for y, x in (a, b)), "AB"["B" in cells]])

    first = pyspiel.load_game("markov_soccer").new_initial_state()
    waiting = [first.child(first.legal_actions()[0])]
    seen, compared = {str(waiting[0])}, set()
    for position in waiting:
        for actions in product(range(5), repeat=2):
            chosen = position.clone()
            chosen.apply_actions(actions)
            payoff, following = 0, Counter()
            for order, chance in chosen.chance_outcomes():
                node = chosen.child(order)
                payoff += chance * node.returns()[0]
                for board, share in (
                    KICK_OFFS if node.is_terminal() else {board_of(node): 1}
                ).items():
                    following[board] += chance * share
                if not node.is_terminal() and str(node) not in seen:
                    seen.add(str(node))
                    waiting.append(node)
            if board := board_of(position):
                a, b = (names[position.action_to_string(0, action)] for action in actions)
                assert outcome(game, board, a, b) == (payoff, following)
                compared.add(board)
    assert compared == set(game.states)
