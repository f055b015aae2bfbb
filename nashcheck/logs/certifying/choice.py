"""Which bonus is valid for a log and a strategy, and at what δ."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

import reference_impl as ref
from nashcheck.bonuses.arrivals import arrival_bonus, point_wise_arrival_bonus
from nashcheck.bonuses.replies import reply_bonus
from nashcheck.bonuses.variance import variance_bonus
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Backup, Bonus, Margin, Play

BonusName = Literal["sharp", "paper", "pointwise", "none"]
Origin = Literal["fitted", "observed", "independent"]
"""How a strategy may depend on the log: in any way, through its counts alone, or not at all."""

LATE_ACTIONS = 0.1
"""The share of δ that is kept for logs in which some action first occurs after the first step."""


@dataclass(frozen=True)
class Bound:
    """A bonus that makes both ends of the interval hold, and its name in the docs."""

    name: str
    bonus: Bonus


def valid_bound(log: Log, origin: Origin, name: BonusName, delta: float) -> Bound:
    sizes = log.labels.sizes
    delta = remaining_delta(log, delta)
    if name == "pointwise":
        return Bound("point-wise", point_wise_arrival_bonus(delta))
    one_shot = sizes.horizon == 1
    if (origin == "independent" and not has_late_actions(log)) or (origin != "fitted" and one_shot):
        # The bonus pays for three events a player. The lower end needs one more for each action.
        share = 3 * sizes.players / (3 * sizes.players + sum(sizes.actions))
        sharp = Bound("variance", variance_bonus(share * delta))
    elif one_shot and log.zero_sum:
        sharp = Bound("reply", reply_bonus(delta))
    else:
        sharp = Bound("arrival", arrival_bonus(delta))
    if name == "paper":
        return Bound("paper", _wider_of(paper_bonus(log, delta), sharp.bonus))
    return sharp


def remaining_delta(log: Log, delta: float) -> float:
    """δ, less what it costs to read the horizon and the actions from the log."""
    sizes = log.labels.sizes
    if log.layout.horizon is None and "step" in log.columns.places:
        delta /= sizes.horizon * (sizes.horizon + 1)
    if has_late_actions(log):
        return delta * LATE_ACTIONS / math.prod(count * (count + 1) for count in sizes.actions)
    if sizes.horizon > 1 and log.layout.action_labels is None:
        return delta * (1 - LATE_ACTIONS)
    return delta


def has_late_actions(log: Log) -> bool:
    """Whether the set of actions depends on where the episodes went."""
    sizes = log.labels.sizes
    first = log.cells[log.cells < sizes.states * sizes.joint_actions] % sizes.joint_actions
    played = tuple(len(np.unique(own)) for own in np.unravel_index(first, sizes.actions))
    return log.layout.action_labels is None and played != sizes.actions


def paper_bonus(log: Log, delta: float) -> Bonus:
    """Eq. 4 or eq. 13 of Cui & Du, for the class of all strategies."""
    formula = ref.zero_sum_bonus if log.zero_sum else ref.general_sum_bonus
    cover = ref.log_cover(ref.FULL, log.labels.sizes, log.counts.sum(), zero_sum=log.zero_sum)
    return formula(cover, delta)


def _wider_of(paper: Bonus, valid: Bonus) -> Bonus:
    """The paper's proofs assume independent tuples, so its width counts only above a valid one."""

    def margin(backup: Backup) -> Margin:
        one, other = paper(backup), valid(backup)

        def width(play: Play) -> Array:
            return np.asarray(np.maximum(one.width(play), other.width(play)))

        return Margin(width, one.unseen)

    return margin
