"""Mistakes in the formula of the bonus."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, Mistake, mistake
from reference_impl import Array, Backup, Bonus, Cone, Margin, Model, backups, bonuses
from reference_impl.backups import Width


def _of_the_cone(name: str, width: Function) -> Mistake:
    """The mistake of using `width(true cone, H)` in place of the bonus of eq. 4 and 13."""

    def wrong(true: Function, backup: Backup, *rest: Any) -> Any:
        margin = true(backup, *rest)
        return replace(margin, width=width(margin.width, backup.model.sizes.horizon))

    return Mistake(name, bonuses.strategy_wise, wrong)


@mistake("a bonus that lacks the factor S", bonuses.general_sum_bonus)
def factor_s_dropped(true: Function, log_cover: float, delta: float) -> Any:
    return lambda backup: true(log_cover / backup.model.sizes.states, delta)(backup)


@mistake("a bonus with n(a)² where n(a) belongs", backups.inverse_counts)
def counts_squared(true: Function, backup: Backup) -> Any:
    return true(backup) ** 2


@mistake("a bonus that counts unplayed cells as seen once", backups.inverse_counts)
def unseen_cells_counted_once(true: Function, backup: Backup) -> Any:
    return 1 / np.maximum(backup.counts, 1)


@partial(_of_the_cone, "a bonus with π(a) where π(a)² belongs")
def square_dropped(cone: Cone, horizon: int) -> Width:
    return lambda play: np.sqrt(play.mean(cone.quadratic)) + play.mean(cone.linear)


@mistake("a zero-sum bonus with the general-sum factor S", bonuses.zero_sum_bonus)
def factor_s_added(true: Function, log_cover: float, delta: float) -> Any:
    return lambda backup: true(log_cover * backup.model.sizes.states, delta)(backup)


@mistake("a bonus with the number of steps left where H belongs", bonuses.strategy_wise)
def horizon_shrinks(true: Function, backup: Backup, complexity: float, iota: Array) -> Any:
    return true(backup, complexity * (1 - backup.step / backup.model.sizes.horizon) ** 2, iota)


@mistake("a bonus that lacks the factor H", bonuses.strategy_wise)
def factor_h_dropped(true: Function, backup: Backup, complexity: float, iota: Array) -> Any:
    return true(backup, complexity / backup.model.sizes.horizon**2, iota)


def _floored(kind: str, formula: Function) -> Mistake:
    def wrong(true: Function, log_cover: float, delta: float) -> Any:
        return true(max(log_cover, math.log(2)), delta)

    return Mistake(f"a {kind} bonus that raises log N(Π) to log 2", formula, wrong)


general_sum_log_cover_floored = _floored("general-sum", bonuses.general_sum_bonus)
zero_sum_log_cover_floored = _floored("zero-sum", bonuses.zero_sum_bonus)


@partial(_of_the_cone, "a bonus that lacks the last term √ι/n")
def last_term_dropped(cone: Cone, horizon: int) -> Width:
    return Cone(cone.quadratic, 0 * cone.linear)


@partial(_of_the_cone, "a bonus whose last term √ι/n is multiplied by H")
def last_term_times_h(cone: Cone, horizon: int) -> Width:
    return Cone(cone.quadratic, horizon * cone.linear)


@partial(_of_the_cone, "a bonus whose last term √ι/n is inside the root")
def last_term_inside_root(cone: Cone, horizon: int) -> Width:
    return lambda play: np.sqrt(
        play.squared.mean(cone.quadratic) + horizon**2 * play.mean(cone.linear)
    )


@partial(_of_the_cone, "a point-wise bonus: a sum of roots, not the root of a sum")
def roots_summed(cone: Cone, horizon: int) -> Width:
    return Cone(0 * cone.quadratic, cone.linear + np.sqrt(cone.quadratic))


@mistake("the zero-sum ι in the general-sum bonus", bonuses.general_sum_iota)
def zero_sum_iota_used(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(8 * model.sizes.players)


@mistake("the general-sum ι in the zero-sum bonus", bonuses.zero_sum_iota)
def general_sum_iota_used(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta / (8 * model.sizes.players))


@mistake("an ι with Σ A_j where ∏ A_j belongs", bonuses.general_sum_iota)
def actions_summed_in_iota(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(model.sizes.joint_actions / sum(model.sizes.actions))


@mistake("an ι that lacks the factor m", bonuses.general_sum_iota)
def players_missing_from_iota(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(model.sizes.players)


@mistake("an ι with logarithms to base 2", bonuses.strategy_wise)
def iota_in_bits(true: Function, backup: Backup, complexity: float, iota: Array) -> Any:
    return true(backup, complexity, iota / math.log(2))


@mistake("a general-sum bonus whose δ is always 0.05", bonuses.general_sum_iota)
def general_sum_delta_fixed(true: Function, model: Model, delta: float) -> Any:
    return true(model, 0.05)


@mistake("a zero-sum bonus whose δ is always 0.05", bonuses.zero_sum_iota)
def zero_sum_delta_fixed(true: Function, model: Model, delta: float) -> Any:
    return true(model, 0.05)


@mistake("a scale that is ignored", bonuses.scaled)
def scale_ignored(true: Function, bonus: Bonus, scale: float) -> Any:
    return bonus


@mistake("a scale of 0 that is taken as 1", bonuses.scaled)
def zero_scale_ignored(true: Function, bonus: Bonus, scale: float) -> Any:
    return true(bonus, scale or 1)


@mistake("a scale that does not reach the last term √ι/n", bonuses.scaled)
def last_term_unscaled(true: Function, bonus: Bonus, scale: float) -> Any:
    def margin(backup: Backup) -> Margin:
        whole: Any = bonus(backup)
        return Margin(Cone(scale**2 * whole.width.quadratic, whole.width.linear), whole.unseen)

    return margin


@mistake("an ι that lacks its factor 32", bonuses.strategy_wise)
def iota_factor_dropped(true: Function, backup: Backup, complexity: float, iota: Array) -> Any:
    return true(backup, complexity, iota / 32)


@mistake("a zero-sum ι that lacks the 2 in its logarithm", bonuses.zero_sum_iota)
def two_missing_from_iota(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(2)


@mistake("a general-sum ι that lacks the 16 in its logarithm", bonuses.general_sum_iota)
def sixteen_missing_from_iota(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(16)
