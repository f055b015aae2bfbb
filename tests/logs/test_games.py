"""Known games: their files, strategy files, exact Gaps and sampled logs."""

import json
from fractions import Fraction

import numpy as np
import pytest

from nashcheck import InputError, certify, gap, sample, solve
from nashcheck.logs.games.nfg import parse_nfg

PAYOFF_FORM = 'NFG 1 R "2 by 3" { "r" "c" } { 2 3 }\n4 1 0 0 1 0 2 3 0 2 3 1\n'
OUTCOME_FORM = """NFG 1 D "a \\"title\\" {" { "r" "c" } { { "up" "down" } { "x" "y" "z" } }
"a comment
on two lines" { { "" 8/2, 1 } { "" 1e0 0 } { "" 2, 3 } { "" 0,2 } { "" 3, 1 } } 1 0 2 3 4 5"""
FIRST, SECOND = [[4, 1, 0], [0, 2, 3]], [[1, 0, 2], [0, 3, 1]]
TWO_BY_THREE = {
    "rewards": [[np.stack([FIRST, SECOND], -1)]],
    "transitions": np.ones((1, 1, 2, 3, 1)),
}


@pytest.mark.parametrize(
    ("text", "rows"), [(PAYOFF_FORM, ["1", "2"]), (OUTCOME_FORM, ["up", "down"])]
)
def test_the_first_players_action_varies_fastest(text, rows):
    payoffs, actions = parse_nfg(text)
    assert (np.moveaxis(payoffs, -1, 0).tolist(), actions[0]) == ([FIRST, SECOND], rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAYOFF_FORM[:-2], "ends where a payoff"),
        (PAYOFF_FORM + "7", "line 3 .* '7' where the end"),
        (PAYOFF_FORM.replace("4", "4/0"), "line 2 .* '4/0'"),
        (PAYOFF_FORM.replace("{ 2 3 }", "{ 99999999 99999999 }"), "ends where a payoff"),
        (PAYOFF_FORM.replace("NFG", "EFG"), "'EFG' where 'NFG'"),
        (OUTCOME_FORM[:-1] + "6", "'6' where an outcome from 0 to 5"),
    ],
)
def test_faults_in_nfg_files(text, message):
    with pytest.raises(InputError, match=message):
        parse_nfg(text)


def test_gambits_games(outside_data):
    answers = json.loads((outside_data / "nfg" / "answers.json").read_text())
    assert len(answers) == 15
    exact = np.vectorize(lambda number: float(Fraction(number)))
    for name, answer in answers.items():
        uniform = gap(outside_data / "nfg" / name, "uniform")
        assert uniform.values == pytest.approx(exact(answer["uniform_profile_payoffs"]), abs=1e-9)
        expected = exact(answer["uniform_profile_gap_by_player"])
        assert uniform.by_player == pytest.approx(expected, abs=1e-9)
        for equilibrium in answer["equilibria"]:
            assert gap(outside_data / "nfg" / name, list(map(exact, equilibrium))).gap < 1e-8


def test_a_strategy_is_matched_by_its_labels():
    """Down against y is the equilibrium. Against x the players gain 4 and 3."""
    strategy = {"actions": [["1"], [2, 1, 0]], "strategy": [[1], [0, 1, 0]]}
    assert gap(TWO_BY_THREE, strategy).gap == 0
    found = gap(TWO_BY_THREE, strategy | {"strategy": [[1], [0, 0, 1]]})
    assert (found.by_player, found.values, found.best_response_values) == ([4, 3], [0, 0], [4, 3])


def off_path_game():
    """Row's second action leads to state 1, where Column's second action pays Row 4."""
    paid, ahead = np.zeros((2, 4, 2, 2)), np.full((2, 4, 2, 2), 2)
    paid[:, 0, 0], paid[:, 1, :, 1], ahead[:, 0, 1] = 1, 4, 1
    return {"rewards": np.stack([paid, -paid], -1), "transitions": np.eye(4)[ahead]}


def test_a_state_that_a_deviation_reaches_must_be_given():
    def strategy(states, column):
        return {
            "states": states,
            "strategy": [np.tile(m, (2, len(states), 1)) for m in ([1, 0], column)],
        }

    with pytest.raises(InputError, match="lacks the states '1', which"):
        gap(off_path_game(), strategy([0, 2], [1, 0]))
    for column, gain in [([1, 0], 0), ([0.5, 0.5], 1), ([0, 1], 3)]:  # nothing leads to state 3
        assert gap(off_path_game(), strategy([2, 1, 0], column)).by_player == [gain, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"strategy": [[1, 0]]}', "lacks player 2"),
        ('{"strategy": [[1, 0], [0.5, 0.4, 0]]}', r"strategy\[1\].* sums to 0.9"),
        ('{"strategy": [[1, 0], [1, 0]]}', r"strategy\[1\] has shape"),
        ('{"strategy": [[1], [1]], "actions": [["0"], ["w"]]}', "player 2 play 'w'"),
        ('{"strategy": [[1], [1, 0]], "actions": [["0"], ["0", "0"]]}', "different labels"),
        ('{"strategy": [[1, 0], [1, 0, 0]], "Actions": []}', "must be spelt 'actions'"),
        ('{"strategy": 1, "strategy": 2}', "given twice"),
        ('{"strategy": "uniform"}', "must hold lists"),
        ('{"format": 2, "strategy": []}', "newer nashcheck"),
        ('{"policy": []}', "no field 'strategy'"),
        ('{"strategy": [', "not valid JSON"),
    ],
)
def test_faults_in_strategy_files(tmp_path, content, message):
    (tmp_path / "strategy.json").write_text(content, encoding="utf-16")
    with pytest.raises(InputError, match=message):
        gap(TWO_BY_THREE, tmp_path / "strategy.json")


def test_a_strategy_for_a_log_needs_every_state_and_an_unambiguous_order(ring):
    with pytest.raises(InputError, match="lacks the states '2'"):
        certify(ring(3), solve(ring(2), bonus="none"))
    with pytest.raises(InputError, match="needs the field 'states'"):
        certify(ring(11), [np.full((3, 11, 2), 0.5)] * 2)


def test_sampled_rewards_are_the_ends_of_the_range_with_the_right_mean():
    behaviour = [[0.25, 0.75], [0, 0.5, 0.5]]
    drawn = sample(TWO_BY_THREE, 10**12, strategy=behaviour)
    assert set(drawn.columns["reward_1"]) == set(drawn.columns["reward_2"]) == {0, 4}
    result = certify(drawn.columns, "observed", **drawn.options)
    assert result.rounds == 10**12
    assert np.concatenate(result.strategy, -1).ravel() == pytest.approx(
        np.concatenate(behaviour), abs=1e-5
    )
    assert result.estimated_values == pytest.approx([2, 1.75], abs=1e-4)


def test_a_constant_sum_game_has_one_reward_column_and_a_row_a_round():
    game = off_path_game()
    game["rewards"][..., 1] += 7
    drawn, again, other = (sample(game, 50, seed=seed).columns for seed in (1, 1, 2))
    assert list(drawn) == ["step", "state", "next_state", "action_1", "action_2", "reward"]
    assert np.bincount(drawn["step"]).tolist() == [50, 50]
    assert all(np.array_equal(drawn[name], again[name]) for name in drawn)
    assert not np.array_equal(drawn["action_1"], other["action_1"])
