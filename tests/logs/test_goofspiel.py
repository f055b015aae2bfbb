"""Episodes of OpenSpiel's Goofspiel, logged by a plain loop, and judged by OpenSpiel."""

import csv
import random
from itertools import count, product

import pytest

from nashcheck import certify, solve

pytestmark = pytest.mark.slow

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheels for this Python")

OPTIONS = {
    "player": "player",
    "done": "done",
    "legal_actions": "logged",
    "reward_range": (-1, 1),
    "return_range": (-1, 1),
}


def play(game, episodes, path):
    """Uniform play, with one row for each player and step, a done flag and no next state."""
    rng = random.Random(episodes)
    with path.open("w", newline="") as file:
        log = csv.writer(file)
        log.writerow(["episode", "step", "state", "player", "action", "reward", "done"])
        for episode in range(episodes):
            state = game.new_initial_state()
            for step in count():
                if state.is_chance_node():
                    state.apply_action(rng.choice(state.legal_actions()))
                seen = str(state)
                cards = [rng.choice(state.legal_actions(player)) for player in (0, 1)]
                state.apply_actions(cards)
                done = state.is_terminal()
                for player, reward in enumerate(state.returns() if done else (0, 0)):
                    log.writerow([episode, step, seen, player, cards[player], reward, done])
                if done:
                    break
    return path


def nash_conv(game, result):
    """OpenSpiel's Gap of a result's strategy, which must play only the cards in hand."""
    policy = {}

    def visit(state, in_turns, step):
        if state.is_chance_node():
            for prize in state.legal_actions():
                visit(state.child(prize), in_turns.child(prize), step)
        elif not state.is_terminal():
            place = result.states.index(str(state).strip())
            hands = [state.legal_actions(player) for player in (0, 1)]
            for player, turn in enumerate([in_turns, in_turns.child(hands[0][0])]):
                mix = result.strategy[player][step, place, hands[player]]
                assert mix.sum() == pytest.approx(1, abs=1e-12)
                policy[turn.information_state_string()] = list(zip(hands[player], mix, strict=True))
            for first, second in product(*hands):
                after = state.clone()
                after.apply_actions([first, second])
                visit(after, in_turns.child(first).child(second), step + 1)

    in_turns = pyspiel.convert_to_turn_based(game)
    visit(game.new_initial_state(), in_turns.new_initial_state(), 0)
    return pyspiel.nash_conv(in_turns, policy)


@pytest.mark.parametrize("rules", ["num_cards=3", "num_cards=4,points_order=descending"])
def test_certificates_hold_and_halve_with_four_times_the_episodes(tmp_path, rules):
    game = pyspiel.load_game(f"goofspiel({rules})")
    bounds = []
    for episodes in (10_000, 40_000):
        log = play(game, episodes, tmp_path / "play.csv")
        learned = solve(log, **OPTIONS)
        assert nash_conv(game, learned) <= learned.certificate.gap_upper
        assert not learned.certificate.vacuous
        bounds.append(learned.certificate.gap_upper)
    assert bounds[1] <= bounds[0] / 2

    uniform = certify(log, "uniform", **OPTIONS)
    exact = nash_conv(game, uniform)
    assert exact == pytest.approx(uniform.estimated_gap, abs=0.05)
    assert uniform.certificate.gap_lower <= exact <= uniform.certificate.gap_upper
