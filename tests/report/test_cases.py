"""Stored cases, as the report lays them out."""

import numpy as np

import reference_impl as ref
from nashcheck.checking.witnesses import encode
from nashcheck.report.case_tables import MOST_INPUTS, draw_case


def read(**inputs):
    return draw_case(encode(inputs))


def cells(table):
    return [cell for _, row in table.rows for cell in row]


def test_steps_that_are_alike_are_drawn_once_and_the_data_beside_them():
    sizes = ref.Sizes(horizon=3, states=1, actions=(1, 2))
    rewards = np.array([[0.25, 0.5], [0.25, 0.5], [1, 0]])[:, None, :, None]
    game = ref.Game(sizes, np.concatenate([rewards, 1 - rewards], -1), np.ones((3, 1, 2, 1)))
    counts = np.zeros((3, 1, 2, 1))
    counts[0, 0, 0] = 4
    sums = np.zeros((3, 1, 2, 2))
    sums[0, 0, 0] = 3, 1
    reading = read(game=game, data=ref.Dataset(sizes, sums, counts))
    [drawn] = reading.games
    assert [stage.caption for stage in drawn.stages] == ["Steps 1 and 2", "Step 3"]
    assert cells(drawn.stages[0]) == [["0.25"], ["0.5"]]
    assert cells(drawn.data[0]) == [["4", "off by +0.5"], ["unplayed"]]
    assert reading.others == []


def test_a_tuples_parts_are_numbered():
    others = dict(read(pair=(np.array([[1, 2], [3, 4.5]]), 1e-7)).others)
    assert cells(others["pair #1"]) == [["1"], ["2"], ["3"], ["4.5"]]
    assert others["pair #2"] == "1e−7"


def test_a_strategy_has_a_column_for_each_player():
    [(_, table)] = read(strategy=[np.full((2, 1, 2), 0.5), np.ones((2, 1, 1))]).others
    assert table.columns == ["Player 1", "Player 2"]
    assert table.rows == [("Steps 1 and 2", [["0.5, 0.5"], ["1"]])]


def test_whatever_a_check_takes_can_be_shown():
    others = read(
        odd=np.array([np.inf, np.nan]),
        empty=np.zeros((0, 3)),
        scalar=np.array(2.0),
        ragged=[[1], [2, 3]],
        huge=10**400,
        words=np.array(["a", "b"]),
        nothing=None,
        large=np.eye(100),
        level=np.full((2, 3), 0.5),
    ).others
    assert dict(others) | {"huge": ""} == {
        "odd": "inf, nan",
        "empty": "none",
        "scalar": "2",
        "ragged #1": "1",
        "ragged #2": "2, 3",
        "huge": "",
        "words": "a, b",
        "nothing": "None",
        "large": "an array of 100 × 100 entries",
        "level": "2 × 3 entries, all 0.5",
    }
    assert read(many=[[k] for k in range(MOST_INPUTS + 5)]).left_out == 5
    [game] = read(game=ref.matrix_game(np.zeros((20, 20)))).games
    assert "20 × 20 actions" in game.summary
    assert not game.stages
