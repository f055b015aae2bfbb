"""Soccer, from section 6.1 of Littman's "Markov games as a framework for multi-agent reinforcement
learning" (1994).
"""

from dataclasses import dataclass
from itertools import permutations, product
from numbers import Integral, Real
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from nashcheck.games.standard import StandardGame, require_size
from reference_impl import InputError

MOST_CELLS = 5_000_000
"""The limit on steps × states × joint actions. It allows 263 steps on the published pitch."""

A, B = 0, 1
MOVES = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1), "stand": (0, 0)}

Square = tuple[int, int]
"""A row, counted from the north, and a column, counted from the west."""


class Board(NamedTuple):
    """Where A and B stand, and which of them has the ball."""

    squares: tuple[Square, Square]
    holder: int

    def __str__(self) -> str:
        """As in "d2 b3 A": squares have a letter for the column and a number for the row."""
        names = [f"{ascii_lowercase[column]}{row + 1}" for row, column in self.squares]
        return " ".join([*names, "AB"[self.holder]])


@dataclass(frozen=True)
class Pitch:
    """The rules of soccer on a grid of this size."""

    rows: int
    columns: int

    def boards(self) -> list[Board]:
        """Every board, beginning with the kick-off at which A has the ball."""
        squares = product(range(self.rows), range(self.columns))
        boards = [Board(pair, holder) for pair in permutations(squares, 2) for holder in (A, B)]
        return sorted(boards, key=lambda board: board != self.kick_off(A))

    def kick_off(self, holder: int) -> Board:
        """The board at which play starts, with each player before the goal that they defend."""
        margin = (self.columns - 1) // 4
        east = (self.rows - 1) // 2, self.columns - 1 - margin
        west = self.rows // 2, margin
        return Board((east, west), holder)

    def is_goal(self, square: Square, player: int) -> bool:
        """Whether the player scores there: A beyond the west end, B the east, in a middle row."""
        row, column = square
        in_middle = (self.rows - 1) // 2 <= row <= self.rows // 2
        return in_middle and column == (-1 if player == A else self.columns)

    def play(
        self, board: Board, moves: tuple[str, ...], order: tuple[int, int]
    ) -> tuple[int, list[Board]]:
        """A's payoff, and the equally likely boards that follow, if the moves are made in order."""
        squares = list(board.squares)
        holder = board.holder
        for player in order:
            other = 1 - player
            south, east = MOVES[moves[player]]
            row, column = target = squares[player][0] + south, squares[player][1] + east
            if holder == player and self.is_goal(target, player):
                return (1 if player == A else -1), [self.kick_off(A), self.kick_off(B)]
            if target == squares[other]:
                holder = other
            elif 0 <= row < self.rows and 0 <= column < self.columns:
                squares[player] = target
        return 0, [Board((squares[A], squares[B]), holder)]


def soccer(
    horizon: int = 20, *, rows: int = 4, columns: int = 5, discount: float = 1.0
) -> StandardGame:
    """Return Littman's soccer as a game with a finite horizon.

    Args:
        horizon: The number of steps.
        rows: The height of the pitch, 2 or more.
        columns: Its length, 2 or more.
        discount: A goal at step h, counted from 0, is worth this to the power h.
    """
    for what, count, least in ("horizon", horizon, 1), ("rows", rows, 2), ("columns", columns, 2):
        if not isinstance(count, Integral) or count < least:
            raise InputError(f"{what} is {count!r}, but it must be a whole number, {least} or more")
    if not isinstance(discount, Real) or not 0 < discount <= 1:
        raise InputError(f"discount is {discount!r}, but it must be above 0 and at most 1")
    name = f"soccer(horizon={horizon},rows={rows},columns={columns},discount={discount})"
    joint_moves = list(product(MOVES, repeat=2))
    squares = int(rows) * int(columns)
    require_size(name, int(horizon), 2 * squares * (squares - 1), len(joint_moves), MOST_CELLS)

    pitch = Pitch(rows, columns)
    states = {board: state for state, board in enumerate(pitch.boards())}
    goals = np.zeros((len(states), len(joint_moves)))
    transitions = np.zeros((*goals.shape, len(states)))
    for (board, state), (joint_action, moves) in product(states.items(), enumerate(joint_moves)):
        for order in (A, B), (B, A):
            payoff, following = pitch.play(board, moves, order)
            goals[state, joint_action] += payoff / 2
            for one in following:
                transitions[state, joint_action, states[one]] += 1 / (2 * len(following))

    stage = np.stack([goals, 0 - goals], axis=-1)
    payoffs = np.broadcast_to(stage, (horizon, *stage.shape))
    if discount < 1:
        payoffs = payoffs * float(discount) ** np.arange(horizon)[:, None, None, None]
    return StandardGame.of(name, payoffs, transitions, [*map(str, states)], [[*MOVES], [*MOVES]])
