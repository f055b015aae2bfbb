"""Bonuses that follow from Hoeffding's inequality with no slack in the constants.

Each has the form (R/2) · radius · a norm of π(a)/√n(a), where R is the range of r + V_{h+1}.
"""

import math

import numpy as np

from reference_impl import Array, Backup, Bonus, Cone, Margin, Play, Side, Sizes
from reference_impl.backups import inverse_counts
from reference_impl.numerics.checks import require_delta


def ball_bonus(delta: float) -> Bonus:
    """For SBMM on independent tuples: every mix against every pure reply, with no covering."""
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        radius = ball_radius(backup.model.sizes, backup.side, delta)
        return _norm_margin(backup, radius, _extremes(backup.next_value))

    return margin


def box_bonus(delta: float) -> Bonus:
    """For SBMM on independent tuples: the tight point-wise bonus."""
    require_delta(delta)
    return lambda backup: _sum_margin(backup, box_radius(backup.model.sizes, delta))


def grid_bonus(delta: float) -> Bonus:
    """For Algorithms 2 to 4: every product strategy, even one chosen from the same data."""
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        sizes = backup.model.sizes
        norm = _norm_margin(backup, grid_radius(sizes, delta), _extremes(backup.next_value))
        assert isinstance(norm.width, Cone)
        quadratic = norm.width.quadratic

        def width(play: Play) -> Array:
            return np.sqrt(play.map(lambda mix: rounded_square(mix, sizes.players)).mean(quadratic))

        return Margin(width, norm.unseen)

    return margin


def tight_point_wise_bonus(delta: float) -> Bonus:
    """For Algorithms 2 to 4: one interval for each cell, and so every strategy."""
    require_delta(delta)
    return lambda backup: _sum_margin(backup, point_wise_radius(backup.model.sizes, delta))


def fixed_strategy_bonus(delta: float) -> Bonus:
    """For Algorithms 2 and 3 on one strategy that was chosen without these data."""
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        bracket = _extremes(backup.next_lower)[0], _extremes(backup.next_upper)[1]
        return _norm_margin(backup, fixed_radius(backup.model.sizes, delta), bracket)

    return margin


def smaller_of(first: Bonus, second: Bonus) -> Bonus:
    """The lesser width of two bonuses that fill unseen cells alike. Their deltas add up."""

    def margin(backup: Backup) -> Margin:
        one, other = first(backup), second(backup)
        return Margin(lambda play: np.minimum(one.width(play), other.width(play)), one.unseen)

    return margin


def ball_radius(sizes: Sizes, side: Side, delta: float) -> float:
    """ρ, with ρ² = A + 2 √(A t) + 2 t and t = log(H S (A + B)/δ). For the upper bound A is B."""
    sizes.require_two_players("the ball bonus")
    mixed = sizes.actions[0 if side is Side.LOWER else 1]
    t = _log_union(sizes, sum(sizes.actions), delta)
    return math.sqrt(mixed + 2 * math.sqrt(mixed * t) + 2 * t)


def box_radius(sizes: Sizes, delta: float) -> float:
    """γ, with γ² = 2 log(2 H S A B/δ)."""
    return math.sqrt(2 * _log_union(sizes, 2 * sizes.joint_actions, delta))


def grid_radius(sizes: Sizes, delta: float) -> float:
    """β: a union over every test and every product strategy in multiples of 1/(m A_j)."""
    grids = (math.comb(sizes.players * count + count - 1, count - 1) for count in sizes.actions)
    return math.sqrt(2 * _log_union(sizes, math.prod(grids) * count_of_tests(sizes), delta))


def point_wise_radius(sizes: Sizes, delta: float) -> float:
    """A union over every test and every joint action."""
    return math.sqrt(2 * _log_union(sizes, sizes.joint_actions * count_of_tests(sizes), delta))


def fixed_radius(sizes: Sizes, delta: float) -> float:
    """Three events for each player: V^π from below and from above, and the best response."""
    return math.sqrt(2 * _log_union(sizes, 3 * sizes.players, delta))


def count_of_tests(sizes: Sizes) -> int:
    """The 2m signed rewards and the indicators of the 2^S − 2 proper sets of next states."""
    return 2 * sizes.players + (1 << sizes.states) - 2


def rounded_square(mix: Array, players: int) -> Array:
    """φ: the mean square of each probability once it is rounded, unbiased, to the grid."""
    points = players * mix.shape[-1]
    fraction = mix * points - np.floor(mix * points)
    return np.asarray(mix**2 + fraction * (1 - fraction) / points**2)


def _log_union(sizes: Sizes, events: int, delta: float) -> float:
    """log(H S · events/δ)."""
    return math.log(sizes.horizon * sizes.states * events) - math.log(delta)


def _extremes(value: Array) -> tuple[Array, Array]:
    """The least and greatest entry of [..., S], as [..., 1, 1]."""
    return value.min(-1)[..., None, None], value.max(-1)[..., None, None]


def unseen_value(backup: Backup) -> Array:
    """The worst that r + V_{h+1} can be for this side."""
    if backup.side is Side.LOWER:
        return np.asarray(backup.next_lower.min(-1, keepdims=True)[..., None])
    return np.asarray(1 + backup.next_upper.max(-1, keepdims=True)[..., None])


def _norm_margin(backup: Backup, radius: float, bracket: tuple[Array, Array]) -> Margin:
    """b = (R/2) · radius · √(Σ_a π(a)²/n(a)), for next values within `bracket`."""
    half_range = (1 + np.maximum(bracket[1] - bracket[0], 0)) / 2
    quadratic = (half_range * radius) ** 2 * inverse_counts(backup)
    return Margin(Cone(quadratic, np.zeros_like(quadratic)), unseen_value(backup))


def _sum_margin(backup: Backup, radius: float) -> Margin:
    """b = (R/2) · radius · Σ_a π(a)/√n(a)."""
    least, greatest = _extremes(backup.next_value)
    linear = (1 + greatest - least) / 2 * radius * np.sqrt(inverse_counts(backup))
    return Margin(Cone(np.zeros_like(linear), linear), unseen_value(backup))
