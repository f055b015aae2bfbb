"""The fixed-strategy bonus, made narrower where the logged outcomes vary little."""

import math
from typing import Protocol, cast

import numpy as np

from nashcheck.bonuses import fixed_radius, linear_width, unseen_value
from nashcheck.logs.bonuses.joint_actions import chances, greatest
from nashcheck.logs.bonuses.point_wise import ModelWithReturns
from reference_impl import Array, Backup, Bonus, Margin, Model, Play
from reference_impl.backups import inverse_counts
from reference_impl.numerics.validation import require_delta


class ModelWithVariances(Model, Protocol):
    """A model that knows how much the logged outcomes of each cell vary."""

    def variance(self, step: int, player: int | Array, value: Array) -> Array:
        """The variance of r + V(s') over each cell's rows, with divisor n: [..., S, J]."""


def variance_bonus(delta: float) -> Bonus:
    """For Algorithms 2 and 3 on one strategy that was chosen without these data.

    Each of `fixed_strategy_bonus`'s three events gains a partner, which bounds the true variance
    by the sample's. So L = log(6 m H S/δ). The model must be a `ModelWithVariances`.
    """
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        log_term = fixed_radius(backup.model.sizes, delta / 2) ** 2 / 2
        extent, inverse = outcome_range(backup), inverse_counts(backup)
        hoeffding = log_term / 2 * extent**2 * inverse
        quadratic = 2 * log_term * deviation_bound(backup, extent) ** 2 * inverse
        jumps = (backup.counts > 0) * extent / np.maximum(backup.counts - 1, 1)

        def width(play: Play) -> Array:
            bernstein = np.sqrt(play.squared.mean(quadratic)) + range_term(play, jumps, log_term)
            return np.asarray(np.minimum(np.sqrt(play.squared.mean(hoeffding)), bernstein))

        return Margin(width, unseen_value(backup))

    return margin


def deviation_bound(backup: Backup, extent: Array) -> Array:
    """At least the sample standard deviation of r + V(s'), for any V within the next bounds."""
    model = cast(ModelWithVariances, backup.model)
    lower, upper = backup.next_lower, backup.next_upper
    of_middle = model.variance(backup.step, backup.player, (upper + lower) / 2)
    of_rest = model.expected_next(backup.step, ((upper - lower) / 2) ** 2)
    unbiased = np.sqrt(1 + 1 / np.maximum(backup.counts - 1, 1))
    return np.where(
        backup.counts > 1, unbiased * (np.sqrt(of_middle) + np.sqrt(of_rest)), extent / 2
    )


def range_term(play: Play, jumps: Array, log_term: float) -> Array:
    """(7/3) L max_a π(a) jumps(a), for each option of the play: [..., S, K]."""
    return 7 / 3 * log_term * greatest(play, chances(play) * jumps)


def fixed_cell_bonus(delta: float) -> Bonus:
    """Hoeffding's interval for each cell, around the true V^π and V^* of one fixed strategy."""

    def margin(backup: Backup) -> Margin:
        sizes = backup.model.sizes
        log_term = math.log(4 * sizes.players * math.prod(sizes.cells) / delta)
        linear = outcome_range(backup) * np.sqrt(log_term / 2 * inverse_counts(backup))
        return Margin(linear_width(linear), unseen_value(backup))

    return margin


def outcome_range(backup: Backup) -> Array:
    """R, at least the range of r + V(s') for any V within the next bounds: [..., 1, 1]."""
    span = (backup.next_upper.max(-1) - backup.next_lower.min(-1))[..., None, None]
    floor, ceiling = cast(ModelWithReturns, backup.model).remaining(backup.step, backup.player)
    return np.asarray(np.minimum(1 + np.maximum(span, 0), ceiling - floor))
