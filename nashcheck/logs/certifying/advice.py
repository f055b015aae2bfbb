"""Where more data would help most, and how much more is needed."""

import math
from dataclasses import replace

import numpy as np

import reference_impl as ref
from nashcheck.logs.certifying.bounds import CertificateRequest
from nashcheck.logs.certifying.enclosure import LOGGER, Enclosure
from nashcheck.logs.certifying.forecast import Plan, future_of, plan_for
from nashcheck.logs.certifying.guess import best_guess
from nashcheck.logs.certifying.halves import certifying_half
from nashcheck.logs.certifying.intervals import Interval, estimates, gap_interval
from nashcheck.logs.certifying.learning import observed_strategy
from nashcheck.logs.certifying.legal_actions import legal_uniform
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.log import Log
from nashcheck.logs.results import Advice, CostlyCell
from reference_impl import Array, Play, Strategy
from reference_impl.numerics.arrays import divide

LISTED_CELLS = 5

HELD_OUT = 0.4
"""The share of a log that a forecast certifies on. It is under half, for the noise of learning."""

MOST_EXCESS = 1e15
"""A bound counts as at most so many times its target, so that the square stays a number."""


RADIUS = 1.7
"""A state's width is taken to be this times √(Σ_a π(a)²/n(a)), as Hoeffding's is at L = 6."""


def advise(
    log: Log,
    model: LogModel,
    strategy: Strategy,
    request: CertificateRequest,
    interval: Interval,
    gap: float,
) -> Advice:
    """The costly cells, and how many more rounds would certify the target.

    `gap` is the strategy's estimated Gap. The forecast holds the strategy fixed, unless it is the
    observed one or the best guess, which more rounds would change.
    """
    LOGGER.debug("Finding the costly cells")
    costs = cell_costs(model, strategy, interval.values, log.zero_sum)
    costly = _costliest(log, model, costs) if log.choices is None else []

    certified, target = float(interval.total[1]), request.target
    if request.best_guess:
        target = target or _usual_target(log, 0, certified)
        if target < certified:
            strategy = _later_guess(log, model, _excess(certified, target) ** 2, target)
    share = 1.0
    if request.best_guess and (half := certifying_half(log)):
        log = replace(log, layout=half.layout)
        request, share = replace(request, origin="independent"), HELD_OUT
    future = future_of(log, model, strategy)
    unplayed = len(future.cells)
    limit = gap
    if unplayed or request.best_guess:
        limit = estimates(future.after(future.doubling)[1], strategy)[1]
    target = target or _usual_target(log, limit, certified)
    if certified <= target:
        return Advice(costly, unplayed, target, 0, 0)

    def excess(plan: Plan) -> float:
        grown_log, grown = future.after(plan, share)
        observed = request.origin == "observed"
        played = grown.padded(observed_strategy(grown_log, grown)) if observed else strategy
        upper = gap_interval(grown_log, grown, played, request, "Forecasting").total[1]
        return _excess(upper - limit, target - limit)

    now = _excess(certified - limit, target - limit) if limit < target else None
    if not (now and (plan := plan_for(future, excess, now))):
        return Advice(costly, unplayed, target, None, None)
    each = _roughly(plan.each) if unplayed else 0
    return Advice(costly, unplayed, target, _roughly(plan.spread + each * unplayed), each)


def _excess(bound: float, target: float) -> float:
    return min(max(float(bound), 0) / target, MOST_EXCESS)


def _later_guess(log: Log, model: LogModel, growth: float, target: float) -> Strategy:
    """The best guess on a log `growth` times as long, or longer if that is far from the target."""
    future = future_of(log, model, legal_uniform(model))
    for further in (1, 1000):
        plan = future.doubling.of(further * (growth - 1) * future.doubling.rounds)
        grown_log, grown = future.after(plan)
        strategy = grown.padded(best_guess(grown_log, grown))
        if estimates(grown, strategy)[1] < target / 2:
            break
    return strategy


def _usual_target(log: Log, estimate: float, certified: float) -> float:
    """A target halfway down to the estimate, and at most a tenth of the range above it."""
    low, high = log.layout.reward_range
    room = min((high - low) / 10, (certified - estimate) / 2)
    return round(estimate + room, 1 - math.floor(math.log10(room))) if room > 0 else certified


def _roughly(rounds: float) -> int:
    """A number of rounds, rounded up to two significant digits."""
    unit = 10 ** max(math.floor(math.log10(max(rounds, 1))) - 1, 0)
    return int(math.ceil(rounds / unit) * unit)


def _costliest(log: Log, model: LogModel, costs: Array) -> list[CostlyCell]:
    labels, cells = log.labels, []
    is_named = np.arange(costs.shape[1]) < len(labels.states)  # cut-off episodes go beyond these
    costly = np.flatnonzero(costs * is_named[:, None])
    for place in costly[np.argsort(-costs.ravel()[costly], kind="stable")[:LISTED_CELLS]]:
        h, s, *own = np.unravel_index(place, (*costs.shape[:2], *labels.sizes.actions))
        actions = [names[a] for names, a in zip(labels.actions, own, strict=True)]
        rounds, share = int(model.counts.flat[place]), float(costs.flat[place])
        cells.append(CostlyCell(int(h) + log.first_step, labels.states[s], actions, rounds, share))
    return cells


def cell_costs(model: LogModel, strategy: Strategy, values: Enclosure, zero_sum: bool) -> Array:
    """Each cell's share of the uncertainty in the upper end: [H, S, J].

    That end follows each player's most promising deviation, and in a general-sum game the strategy
    too. A state costs the width that it adds, as often as those plays reach it.
    """
    players = range(model.sizes.players)
    costs = sum(_along(model, strategy, values, j) for j in players)
    if not zero_sum:
        costs = costs + len(players) * _along(model, strategy, values, None)
    return divide(costs, np.sum(costs))


def _along(model: LogModel, strategy: Strategy, values: Enclosure, deviator: int | None) -> Array:
    """Each cell's cost under one player's most promising deviation, or with None under none."""
    steps = slice(model.sizes.horizon)
    played, inverse = model.counts > 0, divide(1.0, model.counts)
    floor, ceiling = model.remaining(steps, deviator or 0)
    if deviator is not None:
        ahead = model.expected_next(steps, values.next_best(steps, deviator)[1])
        q = np.where(played, model.rewards[..., deviator] + ahead, ceiling)
        play = Play(strategy, deviator)
        promise = play.mean(q) + RADIUS * np.sqrt(play.squared.mean(inverse))
        best = np.where(model.legal[deviator], promise, -np.inf).argmax(-1)
        strategy = ref.deviate(strategy, deviator, np.arange(promise.shape[-1]) == best[..., None])

    weights = ref.joint(strategy)
    noise = weights**2 * inverse
    of_played = RADIUS * divide(noise, np.sqrt(noise.sum(-1, keepdims=True)))
    of_unplayed = weights * (ceiling - floor) / 2
    widths = np.where(played, np.minimum(of_played, of_unplayed), of_unplayed)
    return np.asarray(model.presence(weights)[..., None] * widths)
