"""One step of value iteration with a bonus. SBMM and Algorithms 2 and 3 are all made of it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reference_impl.arrays import Array, divide
from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.strategies import Play


class Side(IntEnum):
    """Which bound is wanted. Its value is the sign that the bonus takes."""

    LOWER = -1
    UPPER = 1


@dataclass(frozen=True, eq=False)
class Backup:
    """One bound on one player's value at one step, with the bounds [..., S] of the next step."""

    model: Model
    step: int
    player: int
    side: Side
    next_lower: Array
    next_upper: Array

    @property
    def next_value(self) -> Array:
        """V̲_{h+1} for a lower bound, V̄_{h+1} for an upper one."""
        return self.next_lower if self.side is Side.LOWER else self.next_upper

    @property
    def counts(self) -> Array:
        """n_h(s, a): [..., S, J]."""
        return self.model.counts[..., self.step, :, :]


Width = Callable[[Play], Array]
"""b_h(s, π) for each option of a play: [..., S, K]."""


@dataclass(frozen=True, eq=False)
class Cone:
    """The width √(Σ_a π(a)² quadratic(a)) + Σ_a π(a) linear(a), from two tables [..., S, J].

    It is convex in each π_j, and SBMM's stage problem with it is a cone program.
    """

    quadratic: Array
    linear: Array

    def __call__(self, play: Play) -> Array:
        return np.asarray(np.sqrt(play.squared.mean(self.quadratic)) + play.mean(self.linear))


@dataclass(frozen=True, eq=False)
class Margin:
    """What a bonus does at one backup: its width, and the Q that it gives to unseen cells."""

    width: Width
    unseen: Array | float


Bonus = Callable[[Backup], Margin]


@dataclass(frozen=True, eq=False)
class StageValue:
    """E_π Q(s, a) ∓ b_h(s, π), unclipped, as a function of the play (eq. 3, 7, 12 and 15)."""

    q: Array
    width: Width
    side: Side

    def __call__(self, play: Play) -> Array:
        return np.asarray(play.mean(self.q) + self.side * self.width(play))


def inverse_counts(backup: Backup) -> Array:
    """1/n_h(s, a), and 0 on unseen cells, which the sums over K_h(s) leave out: [..., S, J]."""
    return divide(1.0, backup.counts)


def empirical_q(backup: Backup) -> Array:
    """r̂ + ⟨P̂, V_{h+1}⟩ (eq. 2 and 11): [..., S, J]."""
    model, h = backup.model, backup.step
    return model.rewards[..., h, :, :, backup.player] + model.expected_next(h, backup.next_value)


def stage_value(backup: Backup, bonus: Bonus) -> StageValue:
    """Q, with unseen cells filled in (eq. 6 and 14), and the bonus to go with it."""
    margin = bonus(backup)
    q = np.where(backup.counts > 0, empirical_q(backup), margin.unseen)
    return StageValue(q, margin.width, backup.side)


def project(value: Array, sizes: Sizes, step: int) -> Array:
    """proj_[0, H − h + 1]. The paper counts h from 1, and `step` counts from 0."""
    return value.clip(0, sizes.horizon - step)
