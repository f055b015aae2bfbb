"""The paper's bonuses: eq. 4, eq. 13 and the point-wise bonus.

Each is made from its constants, and is then a function from a `Backup` to a `Margin`, whose
`width` is b_h(s, ·). For two players, π(a) = μ(a) ν(b).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reference_impl.backups import Backup, Bonus, Margin, Side, inverse_counts
from reference_impl.empirical import Model, fewest_samples, most_samples
from reference_impl.numerics.arguments import sizes_of
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.validation import non_negative, require_delta
from reference_impl.strategies import Play

Iota = Callable[[Model, float], Array]


@dataclass(frozen=True, eq=False)
class Cone:
    """b(s, π) = √(Σ_a π(a)² quadratic(s, a)) + Σ_a π(a) linear(s, a), for tables [..., S, J].

    All the paper's bonuses have this form. It makes eq. 5 a second-order cone program.

    Args:
        quadratic: The coefficients under the root.
        linear: The coefficients outside it.

    >>> uniform = Play([np.full((1, 2), 0.5), np.full((1, 2), 0.5)])
    >>> Cone(quadratic=np.ones((1, 4)), linear=np.full((1, 4), 0.1))(uniform)  # √(4/16) + 0.1
    array([[0.6]])
    """

    quadratic: Array
    linear: Array

    def __call__(self, play: Play) -> Array:
        return np.asarray(np.sqrt(play.squared.mean(self.quadratic)) + play.mean(self.linear))


def strategy_wise(backup: Backup, complexity: float, iota: Array) -> Margin:
    """Eq. 4 and 13, which differ only in the complexity and in ι [...]:

        b_h(s, π) = H √(Σ_{a ∈ K_h(s)} π(a)²/n_h(s, a) · complexity · ι) + √ι/n.

    H enters the root as H². The last term is read as standing outside the root, since the proof of
    Proposition 6 calls it a constant. As Σ_a π(a) = 1, it is the `linear` entry of every cell.
    """
    horizon = backup.model.sizes.horizon
    quadratic = (horizon**2 * complexity * iota)[..., None, None] * inverse_counts(backup)
    last_term = np.sqrt(iota) / fewest_samples(backup.model)
    linear = np.full(quadratic.shape, last_term[..., None, None])
    return Margin(Cone(quadratic, linear), unseen_value(backup))


def unseen_value(backup: Backup) -> float:
    """Q on an unplayed cell: 0 in Q̲ (by eq. 1 and 10), and H in Q̄ (eq. 6 and 14)."""
    return backup.model.sizes.horizon * (backup.side == Side.UPPER)


def zero_sum_bonus(log_cover: float, delta: float) -> Bonus:
    """Eq. 4, SBMM's bonus, whose complexity is log N(Π).

    Args:
        log_cover: log N(Π), the logarithm of the covering number.
        delta: The failure probability δ.
    """
    non_negative("log_cover", log_cover)
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        return strategy_wise(backup, log_cover, zero_sum_iota(backup.model, delta))

    return margin


def zero_sum_iota(model: Model, delta: float) -> Array:
    """Eq. 4's ι = 32 log(2 A B S H n/δ): [...]. Its printed h is read as H, as in Lemma 6.

    Args:
        model: The empirical game, from `estimate`.
        delta: The failure probability δ.
    """
    require_delta(delta)
    sizes = sizes_of(model)
    events = 2 * math.prod(sizes.actions) * sizes.states * sizes.horizon
    iota: Array = 32 * (math.log(events) - math.log(delta) + np.log(most_samples(model)))
    return iota


def general_sum_bonus(log_cover: float, delta: float) -> Bonus:
    """Eq. 13, SBSM's bonus, whose complexity is S log N(Π).

    Args:
        log_cover: log N(Π), the logarithm of the covering number.
        delta: The failure probability δ.
    """
    non_negative("log_cover", log_cover)
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        complexity = backup.model.sizes.states * log_cover
        return strategy_wise(backup, complexity, general_sum_iota(backup.model, delta))

    return margin


def general_sum_iota(model: Model, delta: float) -> Array:
    """Eq. 13's ι = 32 log(16 ∏A_j m S H n/δ): [...].

    Args:
        model: The empirical game, from `estimate`.
        delta: The failure probability δ.
    """
    require_delta(delta)
    sizes = sizes_of(model)
    events = 16 * sizes.players * math.prod(sizes.cells)  # 16 m ∏A_j S H
    iota: Array = 32 * (math.log(events) - math.log(delta) + np.log(most_samples(model)))
    return iota


def point_wise_bonus(delta: float, iota: Iota = zero_sum_iota) -> Bonus:
    """b^point = H Σ_{a ∈ K_h(s)} π(a) √(ι/n_h(s, a)), the bonus that section 3 compares with.

    Args:
        delta: The failure probability δ.
        iota: Gives ι from the model and δ.
    """
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        roots = np.sqrt(iota(backup.model, delta)[..., None, None] * inverse_counts(backup))
        linear = backup.model.sizes.horizon * roots
        return Margin(Cone(np.zeros_like(linear), linear), unseen_value(backup))

    return margin


def no_bonus(backup: Backup) -> Margin:
    """The bonus b = 0. Unplayed cells keep the paper's values, 0 in Q̲ and H in Q̄.

    Args:
        backup: The backup for which the bonus is asked. The algorithms supply it.
    """
    zeros = np.zeros(backup.counts.shape)
    return Margin(Cone(zeros, zeros), unseen_value(backup))


def scaled(bonus: Bonus, scale: float) -> Bonus:
    """A bonus whose whole width is multiplied by a constant.

    Args:
        bonus: The bonus to scale.
        scale: The factor, 0 or more.
    """
    non_negative("scale", scale)

    def margin(backup: Backup) -> Margin:
        whole = bonus(backup)
        width = whole.width
        if isinstance(width, Cone):
            return Margin(Cone(scale**2 * width.quadratic, scale * width.linear), whole.unseen)
        return Margin(lambda play: scale * width(play), whole.unseen)

    return margin
