"""Finite-horizon Markov games (Cui & Du, section 2), and their special kinds."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics import validation
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.stationary import Transitions, distinct_steps, every_step
from reference_impl.numerics.validation import ROUNDING, InputError, require, require_shape


@dataclass(frozen=True)
class Sizes:
    """The sizes of a game. A *cell* is a triple (h, s, a): a step, a state and a joint action.

    Args:
        horizon: The number H of steps.
        states: The number S of states.
        actions: Each player's number of actions, (A_1, ..., A_m).
    """

    horizon: int
    states: int
    actions: tuple[int, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "actions", tuple(self.actions))
        counts = self.horizon, self.states, self.players, *self.actions
        if not all(isinstance(count, Integral) for count in counts):
            raise InputError(f"sizes must be whole numbers: {self}")
        if min(counts) < 1:
            raise InputError(f"a game needs a step, a state and an action for each player: {self}")

    @classmethod
    def of(cls, name: str, table: Array) -> Self:
        """The sizes of a table [H, S, A_1, ..., A_m, last]."""
        if table.ndim < 4:
            raise InputError(f"{name} has shape {table.shape}, but needs axes [H][S][A1]..[Am][·]")
        return cls(table.shape[0], table.shape[1], table.shape[2:-1])

    @property
    def players(self) -> int:
        return len(self.actions)

    @property
    def joint_actions(self) -> int:
        """J = ∏ A_j. Along a joint-action axis the last player's action varies fastest."""
        return math.prod(self.actions)

    @property
    def cells(self) -> tuple[int, int, int]:
        """(H, S, J): the shape of a table with one entry for each cell (h, s, a)."""
        return self.horizon, self.states, self.joint_actions

    def unflatten(self, table: Array) -> Array:
        """[..., J, last] as [..., A_1, ..., A_m, last]."""
        return table.reshape(*table.shape[:-2], *self.actions, table.shape[-1])

    def matrices(self, table: Array) -> Array:
        """[..., J] as [..., A, B]: the first player has the rows, and the second the columns."""
        return table.reshape(table.shape[:-1] + self.actions)

    def require_two_players(self, what: str) -> None:
        """Raise unless there are two players. The message says that `what` needs them."""
        if self.players != 2:
            raise InputError(f"{what} needs two players, but there are {self.players}")


@dataclass(eq=False)
class Game:
    """A finite-horizon Markov game.

    A table that `np.broadcast_to` repeats along the steps is kept once, and is read-only.

    Args:
        sizes: H, S and the numbers of actions.
        rewards: The mean rewards r, in [0, 1] [H, S, J, m].
        transitions: The probabilities P of the next states [H, S, J, S].
        initial_state: The first state s_1.
    """

    sizes: Sizes
    rewards: Array
    transitions: Array
    initial_state: int = 0

    def __post_init__(self) -> None:
        sizes = self.sizes
        validation.require_record("sizes", sizes)
        self.rewards = np.asarray(self.rewards)
        self.transitions = np.asarray(self.transitions)
        require_shape("rewards", self.rewards, (*sizes.cells, sizes.players), "[H, S, J, m]")
        require_shape("transitions", self.transitions, (*sizes.cells, sizes.states), "[H, S, J, S]")
        rewards = sizes.unflatten(distinct_steps(self.rewards))
        transitions = sizes.unflatten(distinct_steps(self.transitions))
        self.rewards = every_step(validation.unit_interval("rewards", rewards), sizes.cells)
        self.transitions = every_step(
            validation.distributions("transitions", transitions), sizes.cells
        )
        self.initial_state = int(
            validation.indices("initial_state", self.initial_state, sizes.states)
        )

    def __getstate__(self) -> dict[str, Any]:
        """Left alone, pickle would write out a repeated table once for each step."""
        state = {name: value for name, value in vars(self).items() if name != "_prepared"}
        return state | {"transitions": distinct_steps(self.transitions)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.transitions = every_step(self.transitions, self.sizes.cells)

    @property
    def is_zero_sum(self) -> bool:
        """Whether r_2 = 1 − r_1, which is what zero-sum means for rewards in [0, 1]."""
        return self.sizes.players == 2 and bool(abs(self.rewards.sum(-1) - 1).max() <= ROUNDING)

    def expected_next(self, step: int, value: Array) -> Array:
        """⟨P_h(s, a), V⟩: [..., S] to [..., S, J]."""
        if self._prepared.table is not self.transitions:  # the table has been replaced
            del self._prepared
        return self._prepared.expectation(step, value)

    @cached_property
    def _prepared(self) -> Transitions:
        return Transitions(self.transitions)


def flat_tables(
    names: tuple[str, str], by_player: ArrayLike, by_next_state: ArrayLike
) -> tuple[Sizes, Array, Array]:
    """Tables [H, S, A_1, ..., A_m, m] and [H, S, A_1, ..., A_m, S], the joint action flattened."""
    first = _numbers(names[0], by_player)
    second = _numbers(names[1], by_next_state)
    sizes = Sizes.of(names[0], first)
    require_shape(names[0], first, (*first.shape[:-1], sizes.players), "[H][S][A1]..[Am][m]")
    require_shape(names[1], second, (*first.shape[:-1], sizes.states), "[H][S][A1]..[Am][S]")
    return sizes, first.reshape(*sizes.cells, -1), second.reshape(*sizes.cells, -1)


def _numbers(name: str, table: ArrayLike) -> Array:
    """`validation.numbers`, which looks at a repeated step only once."""
    if not isinstance(table, np.ndarray) or distinct_steps(table) is table:
        return validation.numbers(name, table)
    once = np.ascontiguousarray(validation.numbers(name, distinct_steps(table)))
    return np.broadcast_to(once, table.shape)


def markov_game(rewards: ArrayLike, transitions: ArrayLike, initial_state: int = 0) -> Game:
    """A game from tables in which each player's action has an axis of its own.

    Args:
        rewards: The mean rewards, in [0, 1] [H, S, A_1, ..., A_m, m].
        transitions: The probabilities of the next states [H, S, A_1, ..., A_m, S].
        initial_state: The first state s_1.
    """
    return Game(*flat_tables(("rewards", "transitions"), rewards, transitions), initial_state)


def zero_sum_game(rewards: ArrayLike, transitions: ArrayLike, initial_state: int = 0) -> Game:
    """A game of two players, in which the second earns 1 minus what the first does.

    Args:
        rewards: The first player's mean rewards, in [0, 1] [H, S, A, B].
        transitions: The probabilities of the next states [H, S, A, B, S].
        initial_state: The first state s_1.
    """
    first = validation.unit_interval("rewards", rewards)
    return markov_game(np.stack([first, 1 - first], axis=-1), transitions, initial_state)


def stationary_game(
    rewards: ArrayLike, transitions: ArrayLike, horizon: int, initial_state: int = 0
) -> Game:
    """A game with the same rewards and transitions at every step.

    The steps share one copy of each table, so the horizon costs no memory. A `Dataset` from the
    game is still dense, with H S² J counts.

    Args:
        rewards: The mean rewards, in [0, 1] [S, A_1, ..., A_m, m].
        transitions: The probabilities of the next states [S, A_1, ..., A_m, S].
        horizon: The number H of steps.
        initial_state: The first state s_1.
    """
    paid = validation.floats("rewards", rewards)[None]
    moves = validation.floats("transitions", transitions)[None]
    one_step, paid, moves = flat_tables(("rewards", "transitions"), paid, moves)
    sizes = replace(one_step, horizon=horizon)
    return Game(sizes, every_step(paid, sizes.cells), every_step(moves, sizes.cells), initial_state)


def one_shot_game(rewards: ArrayLike) -> Game:
    """A game of one step and one state.

    Args:
        rewards: Each player's mean reward, in [0, 1] [A_1, ..., A_m, m].
    """
    table = validation.unit_interval("rewards", rewards)[None, None]
    return markov_game(table, np.ones((*table.shape[:-1], 1)))


def matrix_game(rewards: ArrayLike) -> Game:
    """A zero-sum game of one step and one state.

    Args:
        rewards: The row player's mean reward, in [0, 1] [A, B].
    """
    table = validation.unit_interval("rewards", rewards)[None, None]
    return zero_sum_game(table, np.ones((*table.shape, 1)))


def turn_based_game(game: Game, movers: ArrayLike) -> Game:
    """A game in which only one player acts at each step and state. The others' actions count as 0.

    Args:
        game: The game whose rewards and transitions are used.
        movers: The player who acts [H, S].
    """
    validation.require_record("game", game)
    sizes = game.sizes
    mover = validation.indices("movers", movers, sizes.players)
    require_shape("movers", mover, sizes.cells[:2], "[H, S]")
    actions = np.indices(sizes.actions).reshape(sizes.players, -1)
    strides = np.array([math.prod(sizes.actions[j + 1 :]) for j in range(sizes.players)])
    played = (actions * strides[:, None])[mover][..., None]
    rewards = np.take_along_axis(game.rewards, played, axis=2)
    transitions = np.take_along_axis(game.transitions, played, axis=2)
    return Game(sizes, rewards, transitions, game.initial_state)


def linear_game(
    features: ArrayLike, reward_weights: ArrayLike, measures: ArrayLike, initial_state: int = 0
) -> Game:
    """The zero-sum game r_h = φᵀθ_h, P_h = φᵀμ_h of the PMVI slides.

    Args:
        features: φ [S, A, B, d], with ‖φ‖ ≤ 1.
        reward_weights: θ [H, d].
        measures: μ [H, d, S].
        initial_state: The first state s_1.
    """
    phi = validation.numbers("features", features)
    theta = validation.numbers("reward_weights", reward_weights)
    mu = validation.numbers("measures", measures)
    if phi.ndim != 4 or theta.ndim != 2:
        raise InputError("features needs axes [S][A][B][d], and reward_weights [H][d]")
    require_shape("reward_weights", theta, (len(theta), phi.shape[-1]), "[H, d]")
    require_shape("measures", mu, (*theta.shape, len(phi)), "[H, d, S]")
    norms = np.linalg.norm(phi, axis=-1)
    require("features", norms, norms <= 1 + ROUNDING, "it must be at most 1", "has norm")
    rewards = np.einsum("sabd,hd->hsab", phi, theta)
    return zero_sum_game(rewards, np.einsum("sabd,hdt->hsabt", phi, mu), initial_state)
