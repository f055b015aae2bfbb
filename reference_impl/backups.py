"""The equations that every algorithm's loop shares: the Q table and the projection.

A *backup* is one step of value iteration: it estimates V_h from V_{h+1}.

The papers' b_h(s, π) takes its arguments in two goes: `bonus(backup).width(play)`. The `Backup`
gives h, the `Play` gives π, and the result holds every s. The loops call that `width` `b_h`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.numerics.arrays import Array, divide
from reference_impl.strategies import Play


class Side(IntEnum):
    """Which estimate is meant: `LOWER` is the pessimistic V̲, and `UPPER` the optimistic V̄.

    Its value is the sign of the bonus.
    """

    LOWER = -1
    UPPER = 1


@dataclass(frozen=True, eq=False)
class Backup:
    """One step of value iteration: which estimate V̲_{h,j} or V̄_{h,j} is made, and from what.

    Q reads only the next value of its own side. The paper's bonuses read neither, but others may
    read both. The algorithms give one player and one side, but bonuses broadcast over arrays.

    Args:
        model: The empirical game, from `estimate`.
        step: The step h.
        player: The player j.
        side: Whether the lower or the upper estimate is made.
        next_lower: V̲_{h+1,j} [..., S].
        next_upper: V̄_{h+1,j} [..., S].
    """

    model: Model
    step: int
    player: int | Array
    side: Side | Array
    next_lower: Array
    next_upper: Array

    @property
    def next_value(self) -> Array:
        """V̲_{h+1} for a lower estimate, and V̄_{h+1} for an upper one: [..., S]."""
        return self.next_lower if self.side is Side.LOWER else self.next_upper

    @cached_property
    def next_extremes(self) -> tuple[Array, Array]:
        """The least and the greatest `next_value` over the states, each [...]."""
        return self.next_value.min(-1), self.next_value.max(-1)

    @property
    def next_span(self) -> Array:
        """The greatest `next_value` less the least: [...]."""
        least, greatest = self.next_extremes
        return greatest - least

    @property
    def counts(self) -> Array:
        """n_h(s, a): [..., S, J]."""
        return self.model.counts[..., self.step, :, :]

    @cached_property
    def _inverse_counts(self) -> Array:
        return divide(1.0, self.counts)


Width = Callable[[Play], Array]
"""The paper's b_h(s, π), as a function of how the players act: [..., S, K], like `Play.mean`."""


@dataclass(frozen=True, eq=False)
class Margin:
    """What a bonus gives for one backup.

    Args:
        width: The bonus b_h, as a function of the play.
        unseen: The value of Q on unplayed cells, where n_h(s, a) = 0.
    """

    width: Width
    unseen: Array | float


Bonus = Callable[[Backup], Margin]
"""A rule that gives b_h at any backup. bonuses.py has the paper's."""


def q_and_bonus(backup: Backup, bonus: Bonus) -> tuple[Array, Width]:
    """The table Q_h(s, a) [..., S, J], and the function b_h(s, ·).

        Q̲ = r̂ + ⟨P̂, V̲_{h+1}⟩                         eq. 2 and 11
        Q̄ = r̂ + ⟨P̂, V̄_{h+1}⟩ + H · 1{a ∉ K_h(s)}     eq. 6 and 14

    Outside K_h(s), the set of played joint actions, r̂ and P̂ are 0. So there Q̲ is 0 and Q̄ is H.
    The bonus supplies these two numbers (`bonuses.unseen_value`), since sharper ones use others.
    """
    margin = bonus(backup)
    q = np.where(backup.counts > 0, empirical_q(backup), margin.unseen)
    return q, margin.width


def empirical_q(backup: Backup) -> Array:
    """r̂_{h,j}(s, a) + ⟨P̂_h(s, a), V_{h+1,j}⟩, with the V of the backup's side: [..., S, J]."""
    rewards = backup.model.rewards[..., backup.step, :, :, backup.player]
    return rewards + backup.model.expected_next(backup.step, backup.next_value)


def project(value: Array, sizes: Sizes, step: int) -> Array:
    """proj_[0, H − h + 1]. `step` counts from 0 and the paper's h from 1, so the top is H − step.

    >>> project(np.array([-1.0, 1.5, 9.0]), Sizes(horizon=3, states=3, actions=(1,)), step=1)
    array([0. , 1.5, 2. ])
    """
    return np.minimum(np.maximum(value, 0.0), float(sizes.horizon - step))


def inverse_counts(backup: Backup) -> Array:
    """1/n_h(s, a), and 0 on unplayed cells, which the sums over K_h(s) leave out: [..., S, J]."""
    return backup._inverse_counts


@dataclass(frozen=True, eq=False)
class StageValue:
    """E_π Q(s, a) ∓ b_h(s, π) before the projection, as a function of the play: [..., S, K]."""

    q: Array
    width: Width
    side: Side | Array

    def __call__(self, play: Play) -> Array:
        return np.asarray(play.mean(self.q) + self.side * self.width(play))


def stage_value(backup: Backup, bonus: Bonus) -> StageValue:
    """V̲^π_h or V̄^π_h (eq. 3 and 7) as a function of π_h, to study or to search over.

    The algorithms' loops do not call it. They write the same sum out.

    Args:
        backup: The step, player and side, and the next values.
        bonus: The bonus b_h.

    Returns:
        The function from a `Play` to E_π Q ∓ b_h [..., S, K], before the projection.
    """
    return StageValue(*q_and_bonus(backup, bonus), backup.side)
