"""Algorithms 2 and 3, put together into an interval for the Gap, in the user's units."""

import math
from dataclasses import dataclass, replace

import numpy as np

import reference_impl as ref
from nashcheck.bonuses.frequencies import doubt
from nashcheck.logs.certifying.announcing import announced
from nashcheck.logs.certifying.choice import Request, valid_bound
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Backup, Bonus, Margin, Side, Strategy


@dataclass(frozen=True, eq=False)
class Interval:
    """Bounds on the Gap [2], and on each player's gain [m, 2], and the name of their bonus."""

    total: Array
    by_player: Array
    bound: str


def gap_interval(
    log: Log, model: LogModel, strategy: Strategy, request: Request, doing: str = "Certifying"
) -> Interval:
    bound = valid_bound(log, request)
    by_player, total = from_each_state(log, model, strategy, announced(bound.bonus, doing))
    by_player = from_the_start(model, by_player, largest_gain(log), bound.first_states)
    total = from_the_start(model, total[:, None], largest_gap(log), bound.first_states)[0]
    return Interval(total, by_player, bound.name)


def from_each_state(
    log: Log, model: LogModel, strategy: Strategy, bonus: Bonus
) -> tuple[Array, Array]:
    """Bounds on each player's gain [S, m, 2] and on the Gap [S, 2], for each first state."""
    values = ref.evaluate(model, strategy, bonus)
    best_upper = ref.optimistic_best_response(model, strategy, bonus, values.lower)
    best_lower = np.maximum(
        pessimistic_best_response(model, strategy, bonus, best_upper), values.lower
    )
    if log.labels.horizon > 1:  # a bonus that reads both next bounds is narrower now
        best_upper = ref.optimistic_best_response(model, strategy, bonus, best_lower)

    least = (model.span * (best_lower[0] - values.upper[0])).clip(0, largest_gain(log))
    most = (model.span * (best_upper[0] - values.lower[0])).clip(0, largest_gain(log))
    least_gap = least.sum(-1, keepdims=True)
    most_gap = most.sum(-1, keepdims=True)
    if log.zero_sum:
        # The strategy's own values sum to H, so they drop out of the Gap, and their errors too.
        direct_least, direct_most = (
            model.span * (best[0].sum(-1, keepdims=True) - log.labels.horizon)
            for best in (best_lower, best_upper)
        )
        least_gap = np.maximum(least_gap, direct_least)
        most_gap = np.minimum(most_gap, direct_most).clip(0, largest_gap(log))
        # A player gains the Gap, less what the other gains.
        least, most = (
            np.maximum(least, least_gap - most[:, ::-1]),
            np.minimum(most, most_gap - least[:, ::-1]).clip(0),
        )
    return np.sort(np.stack([least, most], axis=-1)), np.sort(np.hstack([least_gap, most_gap]))


def from_the_start(model: LogModel, bounds: Array, largest: float, delta: float | None) -> Array:
    """From bounds [S, K, 2] within [0, `largest`], those [K, 2] on the population's average."""
    means = np.tensordot(model.start, bounds, axes=1)
    if delta is None:
        return means
    first = doubt(model.first_counts, -math.log(delta))
    least, greatest = bounds[model.start > 0].min(0), bounds[model.start > 0].max(0)
    lower = -first.most(-means[:, 0], -greatest[:, 0], -least[:, 0], 0)
    upper = first.most(means[:, 1], least[:, 1], greatest[:, 1], largest)
    return np.column_stack([abs(lower), upper])


def pessimistic_best_response(
    model: LogModel, strategy: Strategy, bonus: Bonus, known_upper: Array
) -> Array:
    """A lower bound on V^{*,π_−j} [H, S, m]: Algorithm 3 with the bonus of the other side."""
    above = np.concatenate([known_upper[1:], np.zeros_like(known_upper[:1])])

    def turned(backup: Backup) -> Margin:
        ceiling = above[backup.step, :, backup.player]
        lower = bonus(
            replace(backup, side=Side.LOWER, next_lower=backup.next_upper, next_upper=ceiling)
        )
        return Margin(lambda play: -lower.width(play), lower.unseen)

    return ref.optimistic_best_response(model, strategy, turned)


def largest_gain(log: Log) -> float:
    """The range of an episode's total reward, which no player can gain more than."""
    (low, high), later = log.layout.reward_range, log.labels.horizon - 1
    return high - low + later * (max(high, 0) - min(low, 0))


def largest_gap(log: Log) -> float:
    """The bound on the Gap that needs no data."""
    return largest_gain(log) * (1 if log.zero_sum else log.labels.sizes.players)


def estimates(model: LogModel, strategy: Strategy) -> tuple[Array, float]:
    """The players' values [m] and the Gap in the empirical game.

    An unseen cell is worth the middle of all that the steps left can pay.
    """

    def plain(backup: Backup) -> Margin:
        return replace(ref.no_bonus(backup), unseen=(model.sizes.horizon - backup.step) / 2)

    values = model.start @ ref.evaluate(model, strategy, plain).lower[0]
    best = model.start @ ref.optimistic_best_response(model, strategy, plain)[0]
    gap = model.span * float((best - values).clip(0).sum().round(13))
    return model.sizes.horizon * model.low + model.span * values, gap
