"""Algorithms 2 and 3, put together into an interval for the Gap, in the user's units."""

from dataclasses import dataclass, replace

import numpy as np

import reference_impl as ref
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Backup, Bonus, Margin, Side, Strategy


@dataclass(frozen=True, eq=False)
class Interval:
    """Bounds on the Gap [2], and on each player's gain [m, 2]."""

    total: Array
    by_player: Array


def gap_interval(log: Log, model: LogModel, strategy: Strategy, bonus: Bonus) -> Interval:
    values = ref.evaluate(model, strategy, bonus)
    best_upper = ref.optimistic_best_response(model, strategy, bonus, values.lower)
    best_lower = np.maximum(
        pessimistic_best_response(model, strategy, bonus, best_upper), values.lower
    )
    # A bonus that reads both bounds is narrower now that the lower one is known better.
    best_upper = ref.optimistic_best_response(model, strategy, bonus, best_lower)

    def averaged(lower: Array, upper: Array) -> Array:
        return np.stack([model.span * model.start @ end.clip(0) for end in (lower, upper)], axis=-1)

    by_player = averaged(best_lower[0] - values.upper[0], best_upper[0] - values.lower[0])
    by_player = by_player.clip(0, largest_gain(log))
    total = by_player.sum(0)
    if log.zero_sum:
        # The strategy's own values sum to H, so they drop out of the Gap, and their errors too.
        direct = averaged(
            *(best[0].sum(-1) - log.labels.horizon for best in (best_lower, best_upper))
        )
        total = np.array([max(total[0], direct[0]), min(total[1], direct[1], largest_gap(log))])
        rest = total - by_player[::-1, ::-1]
        by_player[:, 0] = np.maximum(by_player[:, 0], rest[:, 0])
        by_player[:, 1] = np.minimum(by_player[:, 1], rest[:, 1]).clip(0)
    return Interval(np.sort(total), np.sort(by_player))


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


def guessing(bonus: Bonus) -> Bonus:
    """`bonus`, with each unseen cell worth the middle of all that the steps left can pay."""
    return lambda backup: replace(
        bonus(backup), unseen=(backup.model.sizes.horizon - backup.step) / 2
    )


def estimates(model: LogModel, strategy: Strategy) -> tuple[Array, float]:
    """The players' values [m] and the Gap in the empirical game."""
    plain = guessing(ref.no_bonus)
    values = model.start @ ref.evaluate(model, strategy, plain).lower[0]
    best = model.start @ ref.optimistic_best_response(model, strategy, plain)[0]
    gap = model.span * float((best - values).clip(0).sum())
    return model.sizes.horizon * model.low + model.span * values, gap
