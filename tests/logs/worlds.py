"""True games of two states, their episodes, and their exact gains, in plain loops."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

STATES, ACTIONS = 2, 2
JOINT = {players: np.array(list(product(range(ACTIONS), repeat=players))) for players in (1, 2, 3)}


@dataclass
class World:
    """Rewards [H, S, J, m] are the chances of a win. The last successor ends the episode.

    A player's first action is always legal, and `habits` [2, S, m] are the chances of the second,
    after the first and after the second. With `paid_once`, only the last step pays. `cuts`
    [S] are the chances that the log of an episode stops as it enters each state.
    """

    wins: np.ndarray
    transitions: np.ndarray
    start: np.ndarray
    has_second: np.ndarray
    habits: np.ndarray
    zero_sum: bool
    paid_once: bool
    cuts: tuple = (0, 0)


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


def straining_world(rng):
    """One player's first move decides for good between a state that pays and one that does not.

    A bound that takes two unseen states for one then misses most of that player's gain.
    """
    horizon = rng.choice([2, 3], p=[0.8, 0.2])
    while len((world := random_world(rng)).wins) != horizon:
        pass
    players = world.wins.shape[-1]
    chooser, sure = rng.integers(players), rng.choice([1, 0.95])
    paying = np.where(JOINT[players][:, chooser], sure, 1 - sure)
    transitions = np.tile(np.eye(STATES, STATES + 1)[:, None], (horizon, 1, len(paying), 1))
    transitions[0] = np.column_stack([1 - paying, paying, 0 * paying])
    wins = np.zeros_like(world.wins)
    wins[-1 if world.paid_once else 1 :, 1] = 1
    if world.zero_sum and chooser == 1:
        wins[-1 if world.paid_once else 1 :] = 1 - wins[-1 if world.paid_once else 1 :]
    return replace(
        world,
        wins=wins,
        transitions=transitions,
        start=np.array([1.0, 0]),
        has_second=np.ones_like(world.has_second),
        habits=rng.uniform(0.3, 0.7, world.habits.shape),
    )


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
        if any(world.cuts):
            goes_on &= rng.random(len(ahead)) >= np.append(world.cuts, 0)[ahead]
        episode, state, actions = episode[goes_on], ahead[goes_on], actions[goes_on]
    return pd.concat(steps, ignore_index=True)


def chances_of(mixes):
    """Of each joint action, from each player's chance of the second action [m]."""
    return np.where(JOINT[len(mixes)], mixes, 1 - mixes).prod(-1)


def population_frequencies(world):
    """Each player's chance of the second action in the logged rounds: [H, S, m]."""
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
        present *= 1 - np.array(world.cuts)[:, None]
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
