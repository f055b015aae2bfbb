"""A game with a name, labels, and payoffs in its own units."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from reference_impl import Array, Game, InputError, Sizes
from reference_impl.numerics.arrays import divide
from reference_impl.numerics.stationary import distinct_steps, every_step

MOST_TRANSITIONS = 60_000_000
"""The limit on states² × joint actions, at which the table of transitions takes 480 MB."""


@dataclass(frozen=True, eq=False)
class StandardGame:
    """A game with a name, labels, and payoffs in its own units.

    Args:
        name: The name under which `load` finds it.
        scale: The range of the payoffs. A Gap in `unit`, times this, is in the game's own units.
        unit: The same game with its payoffs moved to [0, 1].
        payoffs: The game's own payoffs [H, S, J, m].
        states: The label of each state.
        actions: For each player, the label of each action.
    """

    name: str
    scale: float
    unit: Game = field(repr=False)
    payoffs: Array = field(repr=False)
    states: list[str] = field(repr=False)
    actions: list[list[str]] = field(repr=False)

    @classmethod
    def of(
        cls,
        name: str,
        payoffs: Array,
        transitions: Array,
        states: list[str],
        actions: list[list[str]],
    ) -> Self:
        """The game with `transitions` [S, J, S] at every step, which starts in its first state."""
        sizes = Sizes(len(payoffs), len(states), tuple(map(len, actions)))
        paid = distinct_steps(payoffs)
        scale = float(np.ptp(paid))
        rewards = every_step(divide(paid - paid.min(), scale, at_zero=0.5), sizes.cells)
        unit = Game(sizes, rewards, every_step(transitions[None], sizes.cells))
        return cls(name, scale, unit, payoffs, states, actions)


def require_size(name: str, horizon: int, states: int, joint_actions: int, most_cells: int) -> None:
    """Refuse a game that is at least this large, before its tables exist."""
    limits = [
        (states**2 * joint_actions, MOST_TRANSITIONS, "states² × joint actions"),
        (horizon * states * joint_actions, most_cells, "steps × states × joint actions"),
    ]
    for size, most, what in limits:
        if size > most:
            raise InputError(
                f"{name} is too large: with H = {horizon:,}, S = {states:,} and {joint_actions:,} "
                f"joint actions it already passes the limit of {most:,} {what}. "
                "Choose smaller parameters"
            )
