"""The advice, put to the test by following it."""

import numpy as np
import pytest

from nashcheck import certify, solve

ONE_SHOT = "action_1 action_2 reward count"


def assert_within_a_factor_of_two(upper_after, target):
    """`upper_after` takes the share of the advised rounds that are played."""
    assert upper_after(1) <= 1.02 * target
    assert upper_after(1 / 2) > target


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["uniform", "observed", "learned", "solve"])
@pytest.mark.parametrize("horizon", [1, 3])
def test_more_of_the_same_play(ring, strategy, horizon):
    log = ring(3, horizon)
    given = solve(log) if strategy == "learned" else strategy

    def run(columns):
        return solve(columns) if strategy == "solve" else certify(columns, given)

    before = run(log)
    growth = before.advice.more_rounds / before.rounds

    def upper_after(share):
        counts = np.ceil(log["count"] * (1 + share * growth))
        return run(log | {"count": counts}).certificate.gap_upper

    assert (before.advice.unplayed_cells, before.advice.unplayed_rounds) == (0, 0)
    assert_within_a_factor_of_two(upper_after, before.advice.target_gap)


def test_one_unplayed_cell_by_hand(table):
    """The Gap is at most (1 − q)/2 if that cell pays at least q, so 0.35 needs q ≥ 0.3.

    Hoeffding's inequality puts a fair coin above 0.3 from L/0.08 rounds. The path bound's L is
    log(1/0.0375), and at most log 6 more for its rates.
    """
    rows = [("up", "left", 1, 10**6), ("up", "right", 0, 10**6), ("down", "left", 0, 10**6)]
    result = certify(table(ONE_SHOT, rows), "uniform")
    advice = result.advice
    assert (advice.target_gap, advice.unplayed_cells) == (0.35, 1)
    assert 41 <= advice.more_rounds == advice.unplayed_rounds <= 1.25 * 64
    assert "go to the unplayed cell that matters" in " ".join(str(result).split())


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["uniform", "observed", "solve"])
@pytest.mark.parametrize("rounds", [30, 10**6])
@pytest.mark.parametrize("horizon", [1, 2])
def test_unplayed_cells(ring, strategy, rounds, horizon):
    """Of thick logs only the holes need rounds, and of thin ones every cell does."""
    log = ring(2, horizon, rounds=rounds)
    hole = (log["state"] == 0) & (log["action_1"] == 1) & (log["action_2"] == 0)
    matching = np.where(log["action_1"] == log["action_2"], 0.8, 0.2)  # so that every cell matters
    log["reward"] = np.where(hole, 0.5, matching)

    def run(counts):
        columns = log | {"count": np.ceil(counts)}
        return solve(columns) if strategy == "solve" else certify(columns, strategy)

    before = run(log["count"] * ~hole)
    advice = before.advice
    assert advice.unplayed_cells == horizon
    growth = (advice.more_rounds - horizon * advice.unplayed_rounds) / before.rounds

    def upper_after(share):
        in_holes = share * advice.unplayed_rounds / 3  # a cell has three rows
        return run(
            np.where(hole, in_holes, log["count"] * (1 + share * growth))
        ).certificate.gap_upper

    assert upper_after(2) <= advice.target_gap < upper_after(1 / 2)


def test_only_cells_that_one_deviation_reaches_need_rounds(table):
    log = table(ONE_SHOT, [("a", "a", 0.5, 10**6)])
    strategy = {"actions": [["a"], ["a"]], "strategy": [[1], [1]]}
    advice = certify(log, strategy, action_labels=[list("abcd")], target=0.2).advice
    assert advice.unplayed_cells == 6


def test_a_target_that_is_met_or_out_of_reach(ring):
    assert certify(ring(3), "uniform", target=3).advice.more_rounds == 0
    assert certify(ring(3), "uniform", target=0.01).advice.more_rounds is None


def test_the_costliest_cell_is_the_thin_one_that_matters(ring):
    log = ring(3, rounds=10**7)
    thin = (log["step"] == 1) & (log["state"] == 2) & (log["action_1"] > log["action_2"])
    log["count"][thin] = 2
    cell = certify(log, "uniform").advice.costly_cells[0]
    assert (cell.step, cell.state, cell.actions, cell.rounds) == (1, "2", ["1", "0"], 6)


@pytest.mark.parametrize("target", [1e-9, 1e-160, 5e-324])
def test_a_strict_equilibrium_reaches_any_target(table, target):
    """Each own interval has a radius of √(L/2n), with L from 3 to 8. They part at n = 2L/0.2²."""
    rows = [("a", "a", 0.5, 10), ("a", "b", 0.7, 10), ("b", "a", 0.3, 10), ("b", "b", 0.5, 10)]
    log, pure = table(ONE_SHOT, rows), [[[[1, 0]]]] * 2
    for result in certify(log, pure, target=target), solve(log, target=target):
        assert 4 * 150 <= result.advice.more_rounds <= 2 * 4 * 400
