"""The path bound through `certify` and `solve`. NASHCHECK_LOGS sets how many logs strain it."""

import os
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import reference_impl as ref
from nashcheck import certify, solve
from nashcheck.logs.certifying import path
from nashcheck.logs.certifying.halves import learned_on_half
from nashcheck.logs.certifying.model import estimate_log
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log

LOGS = int(os.environ.get("NASHCHECK_LOGS", "30"))
KICKS = {"actions": ["kicker", "keeper"], "rewards": "goal"}


def test_reach_bounds_every_pure_deviation(ring):
    model = estimate_log(read_log(ring(3, rounds=4), Layout(state_labels=range(3))))
    rng = np.random.default_rng(0)
    strategy = [rng.dirichlet([1, 1], model.sizes.cells[:2]) for _ in range(2)]
    model = replace(model, first_counts=np.array([1.0, 0, 0, 0]))
    everywhere = model.counts > 0
    for player in (0, 1):
        reach = path.Path(model, strategy, None, player, everywhere, None).reach
        most = np.zeros_like(reach)
        for actions in product((0, 1), repeat=6):
            pure = np.eye(2)[np.pad(np.reshape(actions, (2, 3)), [(0, 1), (0, 1)])]
            weights = path.occupancy(model, ref.deviate(strategy, player, pure), everywhere)
            most = np.maximum(most, weights.sum(-1))
        assert np.all(most <= reach + 1e-12)
        assert reach[1] == pytest.approx(most[1])


def test_one_step_by_hand(table):
    """Uniform play on fair coins: the widest X is (w†_1 − w†_2) r, with two entries of 1/2.

    So the error's variance is 1/(8n), and Hoeffding's width √(L/(4n)), at L = log(1/0.0375). The
    rates add at most log 6 to L, and their spacing 6% to the width.
    """
    n = 10_000
    log = table("action_1 action_2 reward count", [(a, b, 0.5, n) for a in (0, 1) for b in (0, 1)])
    found = certify(log, "uniform").certificate
    assert found.bound == "path"
    least, most = (np.sqrt(np.log(union / 0.0375) / (4 * n)) for union in (1, 6))
    assert least < found.gap_upper < 1.06 * most


def test_the_shootouts(shootouts):
    """Bounding each player and side apart gives 0.627."""
    assert certify(shootouts, "uniform", **KICKS).certificate.gap_upper < 0.7 * 0.627


@pytest.mark.slow
@pytest.mark.parametrize("states", [["only"], ["x", "y"]])
def test_a_strict_equilibrium_has_no_gap_once_the_data_show_it(table, states):
    """A prisoner's dilemma, in which to keep pays 0.2 more than to help."""
    pays = {"help": {"help": 0.7, "keep": 0.1}, "keep": {"help": 0.9, "keep": 0.3}}

    def log(rounds):
        rows = [
            (s, a, b, pays[a][b], pays[b][a], rounds) for s in states for a in pays for b in pays
        ]
        return table("state action_1 action_2 reward_1 reward_2 count", rows)

    declared = {"state_labels": states}
    learned = solve(log(10**12), **declared)
    unseen_first_states = 0 if len(states) == 1 else 1e-10
    assert learned.certificate.gap_upper <= unseen_first_states
    assert (
        certify(log(10**12), learned, held_out=True, **declared).certificate.gap_upper
        <= unseen_first_states
    )
    assert certify(log(10), learned, held_out=True, **declared).certificate.gap_upper > 0.1
    if len(states) == 1:
        assert certify(log(200), learned, held_out=True, **declared).certificate.gap_upper == 0
        assert solve(log(500), **declared).certificate.gap_upper == 0


@pytest.mark.slow
def test_a_return_range_bounds_the_gap_and_narrows_the_interval(table):
    """One reward at the end of 12 steps."""

    def upper(rounds, **options):
        rows = [(h, 0, a, b, (h == 11) / 2, 0, rounds) for h, a, b in np.ndindex(12, 2, 2)]
        log = table("step state action_1 action_2 reward next_state count", rows)
        return certify(log, "uniform", **options).certificate

    assert upper(1).gap_upper == pytest.approx(12)
    assert upper(1, return_range=(0, 1)).gap_upper == pytest.approx(1)
    assert upper(1, return_range=(0, 1)).vacuous
    assert upper(1000, return_range=(0, 1)).gap_upper < upper(1000).gap_upper / 1.5


def strained_log(rng):
    """Each player's second action is clearly the best, and the strategy never plays it.

    It pays at once, or rarely, or leads by chance to a state that pays.
    """
    chance, rounds = rng.choice([0.5, 0.1]), int(10 ** rng.uniform(3, 6))
    rows, later = [], rng.random() < 0.5
    for actions in product((0, 1), repeat=2):
        if later:
            lucky = rng.binomial(rounds, chance * max(actions))
            rows += [(0, 0, *actions, 0, 0, 1, lucky), (0, 0, *actions, 0, 0, 0, rounds - lucky)]
            rows += [(1, s, *actions, s, s, 0, rounds) for s in (0, 1)]
        else:
            wins = rng.binomial(rounds, chance * np.array(actions))
            rows.append((0, 0, *actions, *(wins / rounds), 0, rounds))
    return rows, 1 + later, 2 * chance


@pytest.mark.slow
def test_the_width_is_needed(table):
    misses, narrow_misses, trials = 0, 0, 4 * LOGS
    for seed in range(trials):
        rows, horizon, truth = strained_log(np.random.default_rng(seed))
        log = table("step state action_1 action_2 reward_1 reward_2 next_state count", rows)
        first = [np.tile([1, 0], (horizon, horizon, 1))] * 2
        declared = {"horizon": horizon, "state_labels": range(horizon), "action_labels": [0, 1]}
        result = certify(log, first, held_out=True, target=10, **declared)
        estimate, upper = result.estimated_gap, result.certificate.gap_upper
        misses += truth > upper
        narrow_misses += truth > estimate + (upper - estimate) / 3
    print(f"{trials} logs: {misses} missed, and {narrow_misses} with a third of the width")
    assert misses <= 0.05 * trials < narrow_misses


def pennies_twice(episodes):
    """Two steps of matching pennies. The first player's action sets the next state."""
    rng = np.random.default_rng(0)
    first, second = rng.integers(0, 2, (2, 2, episodes))
    return pd.DataFrame(
        {
            "episode": np.tile(np.arange(episodes), 2),
            "step": np.repeat([0, 1], episodes),
            "state": np.append(np.zeros(episodes, int), first[0]),
            "action_1": first.ravel(),
            "action_2": second.ravel(),
            "reward": rng.binomial(1, np.where(first == second, 0.7, 0.3)).ravel(),
            "done": np.repeat([False, True], episodes),
        }
    )


@pytest.mark.slow
def test_solve_learns_on_half_only_where_that_certifies_far_better():
    log = pennies_twice(5000)
    found, whole = solve(log, done="done"), solve(log, done="done", bonus="sharp")
    assert (found.learned_on_half, found.certificate.bound) == (True, "path")
    assert found.certificate.gap_upper < 0.8 * whole.certificate.gap_upper
    assert not whole.learned_on_half
    assert solve(log.sample(frac=1, random_state=0), done="done").to_json() == found.to_json()
    assert not solve(pennies_twice(10), done="done").learned_on_half


def test_nothing_of_the_second_half_enters_the_strategy():
    log = read_log(pennies_twice(300), Layout(done="done"))
    first, second = log.halves
    flipped = replace(second, means=1 - second.means, counts=second.counts[::-1])
    model = estimate_log(log)
    expected = learned_on_half(log, model)
    assert np.array_equal(learned_on_half(replace(log, halves=(first, flipped)), model), expected)
    assert not np.array_equal(
        learned_on_half(replace(log, halves=(second, first)), model), expected
    )


@pytest.mark.slow
@pytest.mark.parametrize("cut_off", range(4))
def test_an_episode_may_be_cut_off_in_either_half(cut_off):
    log = pennies_twice(5000).drop(5000 + cut_off)
    assert solve(log, done="done", state_labels=[0, 1], horizon=2).learned_on_half
