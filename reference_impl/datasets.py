"""Offline datasets, kept as the sufficient statistics that the algorithms read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.games import Sizes, flat_tables
from reference_impl.numerics import validation
from reference_impl.numerics.arrays import Array, divide
from reference_impl.numerics.validation import require, require_shape


@dataclass(eq=False)
class Dataset:
    """Offline data, as what happened in each cell.

    Counts are floats: they are exact up to 9e15, and their squares do not wrap.

    Args:
        sizes: The game's sizes.
        reward_sums: What each cell paid each player in all [..., H, S, J, m].
        next_counts: How often each cell led to each state [..., H, S, J, S].
        initial_state: The first state s_1.
    """

    sizes: Sizes
    reward_sums: Array
    next_counts: Array
    initial_state: int = 0

    def __post_init__(self) -> None:
        sizes = self.sizes
        validation.require_record("sizes", sizes)
        self.next_counts = validation.floats("next_counts", self.next_counts)
        self.reward_sums = validation.floats("reward_sums", self.reward_sums)
        cells = (*self.next_counts.shape[:-4], *sizes.cells)
        require_shape("next_counts", self.next_counts, (*cells, sizes.states), "[H, S, J, S]")
        require_shape("reward_sums", self.reward_sums, (*cells, sizes.players), "[H, S, J, m]")
        counts = validation.non_negative("next_counts", sizes.unflatten(self.next_counts))
        require("next_counts", counts, counts == counts.round(), "a count must be a whole number")
        sums = validation.numbers("reward_sums", sizes.unflatten(self.reward_sums))
        visits = counts.sum(-1, keepdims=True)
        require("reward_sums", sums, (visits > 0) | (sums == 0), "that cell was never seen")
        validation.unit_interval("the mean reward of reward_sums", divide(sums, visits))
        self.reward_sums = sums.clip(0, visits).reshape(self.reward_sums.shape)
        self.next_counts = counts.reshape(self.next_counts.shape)
        self.initial_state = int(
            validation.indices("initial_state", self.initial_state, sizes.states)
        )

    @property
    def counts(self) -> Array:
        """n_h(s, a): [..., H, S, J]."""
        return np.asarray(self.next_counts.sum(-1))


def from_counts(next_counts: ArrayLike, reward_sums: ArrayLike, initial_state: int = 0) -> Dataset:
    """A dataset from each cell's totals.

    Args:
        next_counts: How often each cell led to each state [H, S, A_1, ..., A_m, S].
        reward_sums: What each cell paid each player in all [H, S, A_1, ..., A_m, m].
        initial_state: The first state s_1.
    """
    tables = flat_tables(("reward_sums", "next_counts"), reward_sums, next_counts)
    return Dataset(*tables, initial_state)


def from_tuples(
    sizes: Sizes,
    steps: ArrayLike,
    states: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike,
    next_states: ArrayLike,
    initial_state: int = 0,
) -> Dataset:
    """A dataset from N tuples (h, s, a, r, s').

    Args:
        sizes: The game's sizes.
        steps: h [N].
        states: s [N].
        actions: Each player's action [N, m].
        rewards: Each player's reward, in [0, 1] [N, m].
        next_states: s' [N].
        initial_state: The first state s_1.
    """
    validation.require_record("sizes", sizes)
    step = validation.indices("steps", steps, sizes.horizon).ravel()
    state = validation.indices("states", states, sizes.states)
    successor = validation.indices("next_states", next_states, sizes.states)
    action = validation.numbers("actions", actions)
    reward = validation.unit_interval("rewards", rewards)
    if action.size == reward.size == 0:  # an empty list has lost its second axis
        action = reward = np.zeros((0, sizes.players))
    require_shape("states", state, step.shape, "[N]")
    require_shape("next_states", successor, step.shape, "[N]")
    require_shape("actions", action, (len(step), sizes.players), "[N, m]")
    require_shape("rewards", reward, (len(step), sizes.players), "[N, m]")
    own = [
        validation.indices(f"actions[:, {j}]", action[:, j], size)
        for j, size in enumerate(sizes.actions)
    ]
    cell = step, state, np.ravel_multi_index(own, sizes.actions)

    reward_sums = np.zeros((*sizes.cells, sizes.players))
    next_counts = np.zeros((*sizes.cells, sizes.states))
    np.add.at(reward_sums, cell, reward)
    np.add.at(next_counts, (*cell, successor), 1)
    return Dataset(sizes, reward_sums, next_counts, initial_state)


def from_trajectories(
    sizes: Sizes,
    states: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike,
    initial_state: int | None = None,
    *,
    split: bool = True,
) -> Dataset:
    """A dataset from K trajectories.

    Args:
        sizes: The game's sizes.
        states: The states, with the one after the last step [K, H + 1].
        actions: Each player's actions [K, H, m].
        rewards: Each player's rewards, in [0, 1] [K, H, m].
        initial_state: s_1. By default it is the state in which all the trajectories start.
        split: Whether trajectory k gives only its step k mod H, which makes the tuples independent
            (Assumption 1). To keep every step is right for PMVI, and outside that assumption.
    """
    validation.require_record("sizes", sizes)
    state = validation.indices("states", states, sizes.states)
    action = validation.numbers("actions", actions)
    reward = validation.unit_interval("rewards", rewards)
    if state.size == action.size == reward.size == 0:
        return from_tuples(sizes, [], [], [], [], [], initial_state or 0)
    require_shape("states", state, (*state.shape[:1], sizes.horizon + 1), "[K, H + 1]")
    require_shape("actions", action, (len(state), sizes.horizon, sizes.players), "[K, H, m]")
    require_shape("rewards", reward, action.shape, "[K, H, m]")
    if initial_state is None:
        initial_state = int(state[0, 0])
        rule = f"the first starts in {initial_state}; give initial_state"
        require("states", state[:, :1], state[:, :1] == initial_state, rule)
    episode, step = np.indices((len(state), sizes.horizon))
    kept = (episode % sizes.horizon == step) | (not split)
    tuples = np.asarray(step), state[:, :-1], action, reward, state[:, 1:]
    h, s, a, r, successor = (column[kept] for column in tuples)
    return from_tuples(sizes, h, s, a, r, successor, initial_state)
