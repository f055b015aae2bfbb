"""The paper's bonuses. Each is a function from a `Backup` to a `Margin`."""

import math
from collections.abc import Callable

import numpy as np

from reference_impl.arrays import Array, non_negative, require_delta
from reference_impl.backups import Backup, Bonus, Cone, Margin, Side, inverse_counts
from reference_impl.empirical import Model, fewest_samples, most_samples

Iota = Callable[[Model, float], Array]


def zero_sum_iota(model: Model, delta: float) -> Array:
    """ι = 32 log(2 A B S H n/δ), as at eq. 4: [...]."""
    require_delta(delta)
    log_cells = math.log(math.prod(model.sizes.cells))
    return np.asarray(
        32 * (math.log(2) + log_cells - math.log(delta) + np.log(most_samples(model)))
    )


def general_sum_iota(model: Model, delta: float) -> Array:
    """ι = 32 log(16 ∏A_j m S H n/δ), as at eq. 13: [...]."""
    require_delta(delta)
    log_cells = math.log(16 * model.sizes.players * math.prod(model.sizes.cells))
    return np.asarray(32 * (log_cells - math.log(delta) + np.log(most_samples(model))))


def unseen_value(backup: Backup) -> float:
    """Q on an unseen cell: 0 in a lower bound (eq. 1) and H in an upper one (eq. 6 and 14)."""
    return 0 if backup.side is Side.LOWER else backup.model.sizes.horizon


def strategy_wise(backup: Backup, complexity: float, iota: Array) -> Margin:
    """b = H √(Σ_{a ∈ K} π(a)²/n_h(s, a) · complexity · ι) + √ι/n."""
    horizon, samples = backup.model.sizes.horizon, fewest_samples(backup.model)
    quadratic = (horizon**2 * complexity * iota)[..., None, None] * inverse_counts(backup)
    constant = np.full(quadratic.shape, (np.sqrt(iota) / samples)[..., None, None])
    return Margin(Cone(quadratic, constant), unseen_value(backup))


def zero_sum_bonus(log_cover: float, delta: float) -> Bonus:
    """Eq. 4, whose complexity is log N(Π)."""
    non_negative("log_cover", log_cover)
    require_delta(delta)
    return lambda backup: strategy_wise(backup, log_cover, zero_sum_iota(backup.model, delta))


def general_sum_bonus(log_cover: float, delta: float) -> Bonus:
    """Eq. 13, whose complexity is S log N(Π)."""
    non_negative("log_cover", log_cover)
    require_delta(delta)
    return lambda backup: strategy_wise(
        backup, backup.model.sizes.states * log_cover, general_sum_iota(backup.model, delta)
    )


def point_wise_bonus(delta: float, iota: Iota = zero_sum_iota) -> Bonus:
    """b^point = H Σ_{a ∈ K} π(a) √(ι/n_h(s, a)), the bonus that section 3 compares with."""
    require_delta(delta)

    def margin(backup: Backup) -> Margin:
        roots = np.sqrt(iota(backup.model, delta)[..., None, None] * inverse_counts(backup))
        linear = backup.model.sizes.horizon * roots
        return Margin(Cone(np.zeros_like(linear), linear), unseen_value(backup))

    return margin


def no_bonus(backup: Backup) -> Margin:
    """b = 0. Unseen cells keep the paper's values."""
    zeros = np.zeros(backup.counts.shape)
    return Margin(Cone(zeros, zeros), unseen_value(backup))


def scaled(bonus: Bonus, scale: float) -> Bonus:
    """`bonus` with its whole width times `scale`."""
    non_negative("scale", scale)

    def margin(backup: Backup) -> Margin:
        whole = bonus(backup)
        width = whole.width
        if isinstance(width, Cone):
            return Margin(Cone(scale**2 * width.quadratic, scale * width.linear), whole.unseen)
        return Margin(lambda play: scale * width(play), whole.unseen)

    return margin
