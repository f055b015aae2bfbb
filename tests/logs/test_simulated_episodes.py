"""Episodes of players with a memory, under every option. NASHCHECK_LOGS sets how many logs."""

import os
from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from nashcheck import certify, solve

LOGS = int(os.environ.get("NASHCHECK_LOGS", "30"))
STATES, ACTIONS = 2, 2
JOINT = {players: np.array(list(product(range(ACTIONS), repeat=players))) for players in (1, 2, 3)}


@dataclass
class World:
    """Rewards [H, S, J, m] are the chances of a win. The last successor ends the episode.

    A player's first action is always legal, and `habits` [2, S, m] are the chances of the second,
    after the first and after the second. With `paid_once`, only the last step pays.
    """

    wins: np.ndarray
    transitions: np.ndarray
    start: np.ndarray
    has_second: np.ndarray
    habits: np.ndarray
    zero_sum: bool
    paid_once: bool


def random_world(rng):
    horizon, players = rng.integers(1, 4), rng.choice([1, 2, 2, 3])
    cells = (horizon, STATES, ACTIONS**players)
    zero_sum, paid_once = players == 2 and rng.random() < 0.6, rng.random() < 0.3
    wins = rng.beta(*[rng.choice([0.2, 1, 20])] * 2, (*cells, players))
    wins[:-1] *= not paid_once
    weights = rng.gamma(1, size=(*cells, STATES + 1)) * [1, 1, rng.choice([0, 0.4])]
    start = rng.dirichlet([3, 3]) if rng.random() < 0.4 else np.array([1.0, 0])
    has_second = rng.random((STATES, players)) > rng.choice([0, 0.3])
    habits = rng.uniform(0.15, 0.85, (2, STATES, players)) * has_second
    transitions = weights / weights.sum(-1, keepdims=True)
    return World(wins, transitions, start, has_second, habits, zero_sum, paid_once)


def play(world, episodes, rng):
    """One row for each round."""
    horizon, _, _, players = world.wins.shape
    episode, state = np.arange(episodes), rng.choice(STATES, episodes, p=world.start)
    actions, steps = np.zeros((episodes, players), int), []
    for h in range(horizon):
        chances = world.habits[actions, state[:, None], np.arange(players)]
        actions = (rng.random(chances.shape) < chances).astype(int)
        joint = actions @ ACTIONS ** np.arange(players)[::-1]
        won = rng.random(actions.shape) < world.wins[h, state, joint]
        ahead = (rng.random((len(state), 1)) > world.transitions[h, state, joint].cumsum(-1)).sum(
            -1
        )
        goes_on = (ahead < STATES) & (h < horizon - 1)
        table = {"episode": episode, "step": h, "state": state, "done": ~goes_on}
        table |= {f"action_{j + 1}": actions[:, j] for j in range(players)}
        table |= {f"reward_{j + 1}": won[:, j].astype(int) for j in range(players)}
        steps.append(pd.DataFrame(table | {"next_state": np.where(goes_on, ahead, np.nan)}))
        episode, state, actions = episode[goes_on], ahead[goes_on], actions[goes_on]
    return pd.concat(steps, ignore_index=True)


def chances_of(mixes):
    """Of each joint action, from each player's chance of the second action [m]."""
    return np.where(JOINT[len(mixes)], mixes, 1 - mixes).prod(-1)


def population_frequencies(world):
    """Each player's chance of the second action, given the step and the state: [H, S, m]."""
    horizon, _, _, players = world.wins.shape
    last = JOINT[players]
    present = np.outer(world.start, np.arange(len(last)) == 0)  # by state and last joint action
    frequencies = np.zeros((horizon, STATES, players))
    for h in range(horizon):
        taken = np.zeros_like(present)
        for s, before in np.ndindex(present.shape):
            taken[s] += present[s, before] * chances_of(
                world.habits[last[before], s, range(players)]
            )
        frequencies[h] = taken @ last / np.maximum(taken.sum(-1, keepdims=True), 1e-300)
        present = np.einsum("sa,sat->ta", taken, world.transitions[h, :, :, :STATES])
    return frequencies


def true_gains(world, mixes, may_deviate, horizon):
    players = world.wins.shape[-1]
    rewards = world.wins[..., :1] * [1, -1] if world.zero_sum else world.wins
    own, best = np.zeros((2, STATES + 1, players))
    for h in reversed(range(horizon)):
        q_own, q_best = (rewards[h] + world.transitions[h] @ value for value in (own, best))
        for s, j in np.ndindex(STATES, players):
            own[s, j] = chances_of(mixes[h, s]) @ q_own[s, :, j]
            options = [mixes[h, s, j], 0, 1 if may_deviate[s, j] else 0]
            plays = [np.where(np.arange(players) == j, one, mixes[h, s]) for one in options]
            best[s, j] = max(chances_of(one) @ q_best[s, :, j] for one in plays)
    return world.start @ (best - own)[:STATES]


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


def test_the_interval_holds_the_true_gap():
    seen = Counter()
    for seed in range(LOGS):
        rng = np.random.default_rng(seed)
        world = random_world(rng)
        log = play(world, int(10 ** rng.uniform(2.5, 4.2)), rng)
        if world.start[0] == 1 and rng.random() < 0.15:
            log, options, may_deviate = known_payoffs(world, log)
        else:
            log, options, may_deviate = with_options(world, log, rng)
        strategy = ["solve", "observed", "uniform"][seed % 3]
        options["target"] = 100  # which needs no forecast
        result = solve(log, **options) if strategy == "solve" else certify(log, strategy, **options)

        mixes = np.full((result.horizon, STATES, len(result.players)), 0.5)
        for place, state in enumerate(map(int, result.states[:STATES])):
            mixes[:, state] = np.transpose([part[:, place, 1] for part in result.strategy])
        if strategy == "observed":
            mixes = population_frequencies(world)
        gains = true_gains(world, mixes, may_deviate, result.horizon)
        found, truth = result.certificate, np.append(gains, gains.sum())
        lower, upper = np.transpose([*found.by_player, [found.gap_lower, found.gap_upper]])
        seen["missed"] += not np.all((lower - 1e-9 <= truth) & (truth <= upper + 1e-9))
        seen["non-vacuous"] += not found.vacuous
        seen["with a lower end"] += found.gap_lower > 0
        seen["by the path bound"] += found.bound == "path"
        seen["learned on half"] += result.learned_on_half
    print(f"{LOGS} logs: {dict(seen)}")
    assert seen["missed"] <= 0.05 * LOGS
    assert seen["non-vacuous"] > LOGS / 2
    assert min(seen["with a lower end"], seen["by the path bound"], seen["learned on half"]) > 0
