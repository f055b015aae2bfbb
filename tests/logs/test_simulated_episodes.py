"""Episodes of players with a memory, under every option. NASHCHECK_LOGS sets how many logs."""

import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nashcheck import certify, solve
from nashcheck.logs.certifying import model
from tests.logs.worlds import (
    ACTIONS,
    STATES,
    play,
    population_frequencies,
    random_world,
    straining_world,
    true_gains,
)

pytestmark = pytest.mark.slow

LOGS = int(os.environ.get("NASHCHECK_LOGS", "60"))


def with_options(world, log, rng):
    """The log in some shape, the options that say so, and whose second actions are deviations."""
    horizon, _, _, players = world.wins.shape
    rewards = [f"reward_{j + 1}" for j in range(players)]
    options = {"action_labels": [0, 1], "state_labels": [0, 1]}
    if rng.random() < 0.3:
        del options["state_labels"]
    if rng.random() < 0.5:
        options["horizon"] = horizon
    if world.paid_once:
        options["return_range"] = (0, 1)

    may_deviate = np.ones_like(world.has_second)
    if not world.has_second.all() and rng.random() < 0.8:
        rows = [
            (s, j + 1, a)
            for s, j, a in np.ndindex(STATES, players, 2)
            if world.has_second[s, j] >= a
        ]
        table = pd.DataFrame(rows, columns=["state", "player", "action"])
        options |= {"legal_actions": table if rng.random() < 0.5 else "logged"}
        options["state_labels"] = [0, 1]
        may_deviate = world.has_second

    shape = rng.choice(["wide", "counted", "done", "long", "words", "filtered"])
    if world.zero_sum:
        log, rewards = (
            log.drop(columns="reward_2").rename(columns={"reward_1": "reward"}),
            ["reward"],
        )
    if players == 1:
        options |= {"actions": "action_1", "rewards": "reward_1"}
    if shape == "counted":
        log = log.drop(columns=["episode", "done"]).value_counts(dropna=False).reset_index()
        options["equal_rounds"] = True
    elif shape in ("done", "long"):
        log = log.drop(columns="next_state")
        options["done"] = "done"
        if shape == "long" and players == len(rewards) > 1:
            log = pd.wide_to_long(
                log, ["action", "reward"], ["episode", "step"], "who", "_"
            ).reset_index()
            options |= {"player": "who", "actions": "action", "rewards": "reward"}
    else:
        log = log.drop(columns="done")
    if shape == "words":
        log[rewards] = np.where(log[rewards], "won", "lost")
        options["reward_values"] = {"won": 1, "lost": 0}
    if shape == "filtered":
        log["site"] = np.where(log["episode"] % 5, "lab", "pilot")
        options["where"] = "site!=pilot"
    return log, options, may_deviate


def known_payoffs(world, log):
    """The choices alone, and a game in which a third state has ended."""
    horizon, _, joint_actions, players = world.wins.shape
    rewards = world.wins[..., :1] * [1, -1] if world.zero_sum else world.wins
    ended = np.broadcast_to([0, 0, 1], (horizon, 1, joint_actions, STATES + 1))
    axes = (horizon, STATES + 1, *[ACTIONS] * players, -1)
    game = {
        "rewards": np.pad(rewards, [(0, 0), (0, 1), (0, 0), (0, 0)]).reshape(axes),
        "transitions": np.concatenate([world.transitions, ended], axis=1).reshape(axes),
    }
    actions = [f"action_{j + 1}" for j in range(players)]
    return (
        log[["step", "state", *actions]],
        {"payoffs": game, "actions": actions},
        np.ones_like(world.has_second),
    )


def with_gaps(world, rng):
    """A log that hides some next states, with its options. Returns the world that it came from too.

    Episodes stop early, or a filter drops rows whose state was lost, or all rows of one state.
    """
    how = rng.choice(["done", "truncated", "lost", "hidden"])
    chances = np.broadcast_to(rng.uniform(0.3, 0.8, rng.choice([1, STATES])), STATES)
    if how in ("done", "truncated"):
        world = replace(world, cuts=tuple(chances))
    log = play(world, int(10 ** rng.uniform(3.5, 4.3)), rng).drop(columns="next_state")
    players = world.wins.shape[-1]
    options = {"action_labels": [0, 1], "horizon": len(world.wins), "done": "done"}
    options["actions"] = [f"action_{j + 1}" for j in range(players)]
    options["rewards"] = [f"reward_{j + 1}" for j in range(1 if world.zero_sum else players)]
    if world.paid_once:
        options["return_range"] = (0, 1)
    if how != "hidden" and rng.random() < 0.5:
        options["state_labels"] = [0, 1]
    if how == "truncated":
        is_last = log["step"] == log.groupby("episode")["step"].transform("max")
        log["stopped"] = is_last & ~log.pop("done")
        options |= {"done": None, "truncated": "stopped"}
    if how in ("lost", "hidden"):
        is_lost = (
            rng.random(len(log)) < chances[log["state"]] if how == "lost" else log["state"] == 1
        )
        is_lost &= log["step"] > 0
        log["state"] = log["state"].astype(str).mask(is_lost, "?")
        if is_lost.any():
            options["where"] = "state!=?"
    return world, log, options


def simulate(seed):
    """What one log's certificate did: a count for each thing that is true of it."""
    rng = np.random.default_rng(seed)
    has_gaps = seed % 2
    world = straining_world(rng) if has_gaps and rng.random() < 0.85 else random_world(rng)
    if has_gaps:
        world, log, options = with_gaps(world, rng)
        may_deviate = np.ones_like(world.has_second)
    else:
        log = play(world, int(10 ** rng.uniform(2.5, 4.2)), rng)
        if world.start[0] == 1 and rng.random() < 0.15:
            log, options, may_deviate = known_payoffs(world, log)
        else:
            log, options, may_deviate = with_options(world, log, rng)
    strategy = ["solve", "observed", "uniform"][seed % 3]
    if has_gaps and rng.random() < 2 / 3:  # the path bound needs a strategy fixed in advance
        horizon, _, _, players = world.wins.shape
        mixes = rng.dirichlet([8, 0.3], (players, horizon, STATES))
        strategy = {"states": [0, 1], "actions": [[0, 1]] * players, "strategy": list(mixes)}
        options["held_out"] = True
    options |= {"target": 100, "symmetric": False}  # that target needs no forecast
    result = solve(log, **options) if strategy == "solve" else certify(log, strategy, **options)

    mixes = np.full((result.horizon, STATES, len(result.players)), 0.5)
    if isinstance(strategy, dict):
        mixes = np.stack([part[..., 1] for part in strategy["strategy"]], axis=-1)
    for place, state in enumerate(map(int, result.states[:STATES])):
        mixes[:, state] = np.transpose([part[:, place, 1] for part in result.strategy])
    if strategy == "observed":
        mixes = population_frequencies(world)
    gains = true_gains(world, mixes, may_deviate, result.horizon)
    found, truth = result.certificate, np.append(gains, gains.sum())
    lower, upper = np.transpose([*found.by_player, [found.gap_lower, found.gap_upper]])
    is_missed = (truth < lower - 1e-9) | (upper + 1e-9 < truth)
    assert found.gap_lower <= result.estimated_gap <= found.gap_upper
    return {
        "missed": int(is_missed.any()),
        "missed the total": int(is_missed[-1]),
        "missed a player": int(is_missed[:-1].any()),
        "non-vacuous": int(not found.vacuous),
        "with a lower end": int(found.gap_lower > 0),
        "by the path bound": int(found.bound == "path"),
        "learned on half": int(result.learned_on_half),
        "cut off": int(any("cut off" in remark for remark in result.remarks)),
    }


def tally(seeds):
    seen = Counter()
    for seed in seeds:
        seen.update(simulate(seed))
    print(f"{len(seeds)} logs: {dict(seen)}")
    return seen


def test_the_interval_holds_the_true_gap():
    seen = tally(range(LOGS))
    assert seen["missed"] <= 0.05 * LOGS
    assert seen["non-vacuous"] > LOGS / 2
    assert seen["cut off"] > LOGS / 4
    assert min(seen["with a lower end"], seen["by the path bound"], seen["learned on half"]) > 0


def test_it_misses_if_all_cut_off_episodes_count_as_one_state(monkeypatch):
    """Only odd seeds have such episodes, and they alone miss more than δ of all the logs."""
    with_added_states = model._with_added_states
    monkeypatch.setattr(
        model, "_with_added_states", lambda *given: replace(with_added_states(*given), unknown=-1)
    )
    assert tally(range(1, LOGS, 2))["missed"] > 0.05 * LOGS
