"""`serve` answers right, and goes on after a bad request."""

import io
import json
import math

import numpy as np
import pytest

from nashcheck.oracle import reference, server

HELLO = b'{"id": "last", "op": "hello"}'
PENNIES = {"rewards": [[[[[1, 0], [0, 1]], [[0, 1], [1, 0]]]]], "transitions": [[[[[1]] * 2] * 2]]}
HEADS = [[[[1, 0]]], [[[1, 0]]]]
ONE_CELL = {"next_counts": [[[[[10**6]]]]], "reward_sums": [[[[[600_000, 100_000]]]]]}
BONUS = {"delta": 0.05, "log_cover": 2}


def served(*lines):
    answers = io.BytesIO()
    server.serve(reference, io.BytesIO(b"\n".join(lines)), answers)
    return [json.loads(line) for line in answers.getvalue().splitlines()]


def line(op, **args):
    return json.dumps({"id": 7, "op": op, "args": args}).encode()


def empty(horizon, *actions):
    """Data of one state, with no samples."""
    return {
        "next_counts": np.zeros((horizon, 1, *actions, 1)).tolist(),
        "reward_sums": np.zeros((horizon, 1, *actions, len(actions))).tolist(),
    }


def test_answers_worked_by_hand():
    def width(events):
        iota = 32 * math.log(events * 1e6 / 0.05)
        return math.sqrt(2 * iota / 1e6) + math.sqrt(iota) / 1e6

    gap, uncovered, sbmm, surrogate, pmvi = (
        answer["result"]
        for answer in served(
            line("gap", game=PENNIES, strategy=HEADS),
            line(
                "unilateral_coefficient",
                game=PENNIES,
                strategy=HEADS,
                distribution=[[[[0.5, 0], [0.5, 0]]]],
            ),
            line("sbmm", data=ONE_CELL, bonus=BONUS),
            line("surrogate", data=ONE_CELL, strategy=[[[[1]]]] * 2, bonus=BONUS),
            line("pmvi", data=ONE_CELL, features=[[[[1]]]], beta=3),
        )
    )
    assert gap == {"gap": 1, "values": [1, 0], "best_response_values": [1, 1]}
    assert uncovered == {"coefficient": None}
    assert sbmm["lower"] == [[pytest.approx(0.6 - width(2))]]
    assert surrogate == {"surrogate": pytest.approx(4 * width(32))}
    assert pmvi["upper"] == [[pytest.approx(6e5 / (1e6 + 1) + 3 / math.sqrt(1e6 + 1))]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("request_line", "words"),
    [
        (b"not json", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 10**6, "not JSON"),
        (b'{"id": NaN, "op": "hello"}', "not JSON"),
        (b'{"id": ' + b"9" * 5000 + b"}", "5000 digits"),
        (b'{"op": "hello", "op": "gap"}', "'op' is given twice"),
        (b'{"id": 7, "op": "hello", "discount": 0.5}', "no 'discount'"),
        (b"[" + b"[]," * 3 * 10**6 + b"0]", "for numbers and lists"),
        (b"[" + b"{}," * 1001 + b"0]", "for objects and fields"),
        (line("gap", game=PENNIES | {"discount": 0.5}, strategy=HEADS), "game.discount"),
        (line("gap", game=PENNIES, strategy=HEADS * 11), "at most 20 items"),
        (line("sbmm", data=empty(2001, 1, 1), bonus=BONUS), "2,001 for steps"),
        (line("pmvi", data=empty(2001, 1, 1), features=[[[[1]]]], beta=1), "2,001 for steps"),
        (line("surrogate", data=empty(2001, 1, 1), strategy=HEADS, bonus=BONUS), "2,001 for steps"),
        (line("sbmm", data=empty(101, 1000, 1), bonus=BONUS), "for H S max(A, B)³"),
        (line("sbmm", data=empty(1, *[1] * 21), bonus=BONUS), "21 for players"),
        (line("sbmm", data=empty(251, *[1] * 20), bonus=BONUS), "100,400 for H m²"),
        (
            line("sbsm", data=empty(1, 100, 100), candidates=[HEADS] * 2001, bonus=BONUS),
            "20,010,000 for candidates × cells",
        ),
        (b"[1, 2]", "must be an object"),
        (b'{"id": 7}', "op is None"),
        (b'{"id": 7, "op": ["gap"]}', "must be one of"),
        (b'{"id": 7, "op": "__class__"}', "must be one of"),
        (b'{"id": 7, "op": "gap", "args": 3}', "args: must be an object"),
        (line("gap", game=PENNIES), "strategy: Field required"),
        (line("gap", game=PENNIES, strategy=[HEADS, HEADS]), "strategy.0: must have 3 axes"),
        (line("gap", game=PENNIES, strategy=[[[[1, 1]]]] * 2), "must sum to 1"),
        (line("gap", game=PENNIES | {"initial_state": 1}, strategy=HEADS), "initial_state is 1"),
        (line("maximin", payoffs=[[1, 2], [3]], weights=[[0]]), "payoffs: must be a number or"),
        (line("maximin", payoffs=[["1"]], weights=[[0]]), "payoffs: must be a number or"),
        (line("maximin", payoffs=[[None]], weights=[[0]]), "must be a finite number"),
        (line("maximin", payoffs=[[1]], weights=[[-1]]), "must not be negative"),
        (line("maximin", payoffs=[[]], weights=[[]]), "payoffs: must not be empty"),
        (line("maximin", payoffs=[[0]] * 1001, weights=[[0]] * 1001), "too large"),
        (line("sbmm", data=ONE_CELL, bonus=BONUS | {"scael": 0}), "bonus.scael"),
        (line("sbmm", data=ONE_CELL, bonus=BONUS | {"delta": 0}), "delta is 0"),
        (line("sbsm", data=ONE_CELL, bonus=BONUS, candidates=[]), "candidates is empty"),
        (line("pmvi", data=ONE_CELL, features=[[[[0] * 9999]]], beta=1), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_an_error_and_the_next_an_answer(request_line, words):
    refusal, greeting = served(request_line, b"", HELLO)
    assert words in refusal["error"]
    assert refusal["id"] == (7 if b'"id": 7' in request_line else None)
    assert (greeting["id"], greeting["result"]["protocol"]) == ("last", 1)


def test_an_oversized_request_gets_one_error(monkeypatch):
    monkeypatch.setattr(server, "LONGEST_LINE", 100)
    refusal, greeting = served(b"x" * 3 * 2**20, HELLO)
    assert "at most 100 bytes" in refusal["error"]
    assert greeting["id"] == "last"
