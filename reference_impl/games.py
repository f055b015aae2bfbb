"""Finite-horizon Markov games (Cui & Du, section 2), and their special kinds."""

import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.numerics import checks
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.checks import ROUNDING, InputError, require, require_shape
from reference_impl.numerics.moves import expectation_at
from reference_impl.numerics.stationary import distinct_steps, every_step


@dataclass(frozen=True)
class Sizes:
    """H, S and (A_1, ..., A_m). A *cell* is a triple (h, s, a): step, state and joint action."""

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
        if self.players != 2:
            raise InputError(f"{what} needs two players, but there are {self.players}")


@dataclass(eq=False)
class Game:
    """Mean rewards r [H, S, J, m] in [0, 1], transitions P [H, S, J, S] and the state s_1.

    A table that `np.broadcast_to` repeats along the steps is kept once, and is read-only.
    """

    sizes: Sizes
    rewards: Array
    transitions: Array
    initial_state: int = 0

    def __post_init__(self) -> None:
        sizes = self.sizes
        checks.require_record("sizes", sizes)
        self.rewards = np.asarray(self.rewards)
        self.transitions = np.asarray(self.transitions)
        require_shape("rewards", self.rewards, (*sizes.cells, sizes.players), "[H, S, J, m]")
        require_shape("transitions", self.transitions, (*sizes.cells, sizes.states), "[H, S, J, S]")
        rewards = sizes.unflatten(distinct_steps(self.rewards))
        transitions = sizes.unflatten(distinct_steps(self.transitions))
        self.rewards = every_step(checks.unit_interval("rewards", rewards), sizes.cells)
        self.transitions = every_step(checks.distributions("transitions", transitions), sizes.cells)
        self.initial_state = int(checks.indices("initial_state", self.initial_state, sizes.states))

    def __getstate__(self) -> dict[str, Any]:
        """Left alone, pickle would write out a repeated table once for each step."""
        return vars(self) | {"transitions": distinct_steps(self.transitions)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.transitions = every_step(self.transitions, self.sizes.cells)

    @property
    def is_zero_sum(self) -> bool:
        """Whether r_2 = 1 − r_1, which is what zero-sum means for rewards in [0, 1]."""
        return self.sizes.players == 2 and bool(abs(self.rewards.sum(-1) - 1).max() <= ROUNDING)

    def expected_next(self, step: int, value: Array) -> Array:
        """⟨P_h(s, a), V⟩: [..., S] to [..., S, J]."""
        return expectation_at(self.transitions, step, value)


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
    """`checks.numbers`, which looks at a repeated step only once."""
    if not isinstance(table, np.ndarray) or distinct_steps(table) is table:
        return checks.numbers(name, table)
    once = np.ascontiguousarray(checks.numbers(name, distinct_steps(table)))
    return np.broadcast_to(once, table.shape)


def markov_game(rewards: ArrayLike, transitions: ArrayLike, initial_state: int = 0) -> Game:
    """A game from rewards [H, S, A_1, ..., A_m, m] and transitions [H, S, A_1, ..., A_m, S]."""
    return Game(*flat_tables(("rewards", "transitions"), rewards, transitions), initial_state)


def zero_sum_game(rewards: ArrayLike, transitions: ArrayLike, initial_state: int = 0) -> Game:
    """The first player earns `rewards` [H, S, A, B], and the second 1 minus that."""
    first = checks.unit_interval("rewards", rewards)
    return markov_game(np.stack([first, 1 - first], axis=-1), transitions, initial_state)


def stationary_game(
    rewards: ArrayLike, transitions: ArrayLike, horizon: int, initial_state: int = 0
) -> Game:
    """The same rewards [S, A_1, ..., A_m, m] and transitions [S, A_1, ..., A_m, S] at each step.

    The steps share one copy of each table, so the horizon costs no memory. A `Dataset` from the
    game is still dense, with H S² J counts.
    """
    paid = checks.floats("rewards", rewards)[None]
    moves = checks.floats("transitions", transitions)[None]
    one_step, paid, moves = flat_tables(("rewards", "transitions"), paid, moves)
    sizes = replace(one_step, horizon=horizon)
    return Game(sizes, every_step(paid, sizes.cells), every_step(moves, sizes.cells), initial_state)


def one_shot_game(rewards: ArrayLike) -> Game:
    """A game of one step and one state, from rewards [A_1, ..., A_m, m]."""
    table = checks.unit_interval("rewards", rewards)[None, None]
    return markov_game(table, np.ones((*table.shape[:-1], 1)))


def matrix_game(rewards: ArrayLike) -> Game:
    """The one-shot zero-sum game in which the row player earns `rewards` [A, B]."""
    table = checks.unit_interval("rewards", rewards)[None, None]
    return zero_sum_game(table, np.ones((*table.shape, 1)))


def turn_based_game(game: Game, movers: ArrayLike) -> Game:
    """The game in which only player `movers[h, s]` acts; the others' actions count as 0."""
    checks.require_record("game", game)
    sizes = game.sizes
    mover = checks.indices("movers", movers, sizes.players)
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

    φ is `features` [S, A, B, d] with ‖φ‖ ≤ 1, θ is `reward_weights` [H, d], μ `measures` [H, d, S].
    """
    phi = checks.numbers("features", features)
    theta = checks.numbers("reward_weights", reward_weights)
    mu = checks.numbers("measures", measures)
    if phi.ndim != 4 or theta.ndim != 2:
        raise InputError("features needs axes [S][A][B][d], and reward_weights [H][d]")
    require_shape("reward_weights", theta, (len(theta), phi.shape[-1]), "[H, d]")
    require_shape("measures", mu, (*theta.shape, len(phi)), "[H, d, S]")
    norms = np.linalg.norm(phi, axis=-1)
    require("features", norms, norms <= 1 + ROUNDING, "it must be at most 1", "has norm")
    rewards = np.einsum("sabd,hd->hsab", phi, theta)
    return zero_sum_game(rewards, np.einsum("sabd,hdt->hsabt", phi, mu), initial_state)
