"""Mistakes in the formula of the bonus."""

from typing import Any

import numpy as np

from nashcheck.mistakes.base import Function, mistake
from reference_impl import Array, Backup, Cone, Margin, Play, backups, bonuses


@mistake("a bonus that lacks the factor S", bonuses.general_sum_bonus)
def factor_s_dropped(true: Function, log_cover: float, delta: float) -> Any:
    return lambda backup: true(log_cover / backup.model.sizes.states, delta)(backup)


@mistake("a bonus with n(a)² where n(a) belongs", backups.inverse_counts)
def counts_squared(true: Function, backup: Backup) -> Any:
    return true(backup) ** 2


@mistake("a bonus that counts unseen cells as seen once", backups.inverse_counts)
def unseen_cells_counted_once(true: Function, backup: Backup) -> Any:
    return 1 / np.maximum(backup.counts, 1)


@mistake("a bonus with π(a) where π(a)² belongs", bonuses.strategy_wise)
def square_dropped(true: Function, backup: Backup, complexity: float, iota: Array) -> Any:
    margin = true(backup, complexity, iota)
    cone: Cone = margin.width

    def width(play: Play) -> Any:
        return np.sqrt(play.mean(cone.quadratic)) + play.mean(cone.linear)

    return Margin(width, margin.unseen)
