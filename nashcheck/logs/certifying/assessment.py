"""All that a log says of one strategy."""

import math

import numpy as np

from nashcheck.logs.certifying.advice import cell_costs, growth_needed
from nashcheck.logs.certifying.choice import BonusName, Origin, valid_bound
from nashcheck.logs.certifying.intervals import estimates, gap_interval, largest_gap
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.certifying.scope import assumptions, remarks
from nashcheck.logs.presenting.results import Advice, Certificate, CostlyCell, Result
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Bonus, Strategy

LISTED_CELLS = 5


def certificate_of(
    log: Log, model: LogModel, strategy: Strategy, origin: Origin, bonus: BonusName, delta: float
) -> Certificate:
    bound, largest = valid_bound(log, origin, bonus, delta), largest_gap(log)
    interval = gap_interval(log, model, model.padded(strategy), bound.bonus)
    lower, upper = interval.total.tolist()
    return Certificate(
        gap_lower=lower,
        gap_upper=upper,
        by_player=interval.by_player.tolist(),
        delta=delta,
        vacuous=upper >= largest * (1 - 1e-9),
        assumptions=assumptions(log, model, origin),
        bound=bound.name,
        largest_gap=largest,
    )


def assess(
    log: Log,
    model: LogModel,
    strategy: Strategy,
    method: str,
    origin: Origin,
    bonus: BonusName,
    delta: float,
    target: float | None,
) -> Result:
    padded, labels = model.padded(strategy), log.labels
    values, gap = estimates(model, padded)
    certificate = advice = None
    if bonus != "none":
        certificate = certificate_of(log, model, strategy, origin, bonus, delta)
        valid = valid_bound(log, origin, bonus, delta).bonus
        advice = _advice(log, model, padded, valid, gap, certificate, target)
    return Result(
        method=method,
        rounds=int(log.counts.sum()),
        skipped_rows=log.skipped_rows,
        players=[log.columns.name(part) for part in log.columns.parts("action")],
        horizon=labels.horizon,
        first_step=log.first_step,
        states=labels.states,
        actions=labels.actions,
        strategy=list(strategy),
        estimated_values=values.tolist(),
        estimated_gap=gap,
        certificate=certificate,
        advice=advice,
        remarks=remarks(log, model),
        counts=model.counts[:, : len(labels.states)],
    )


def _advice(
    log: Log,
    model: LogModel,
    strategy: Strategy,
    bonus: Bonus,
    estimate: float,
    certificate: Certificate,
    target: float | None,
) -> Advice:
    certified = certificate.gap_upper
    target = _usual_target(log, estimate, certified) if target is None else target
    costs = cell_costs(log, model, strategy, bonus)
    unplayed = int(np.count_nonzero(costs[model.counts == 0]))
    rounds = 0 if certified <= target else None
    if estimate < target < certified:
        growth = growth_needed(log, model, strategy, bonus, estimate, target)
        rounds = round(float(f"{max((growth - 1) * log.counts.sum(), unplayed, 1):.2g}"))
    return Advice(_costliest(log, model, costs), unplayed, target, rounds)


def _usual_target(log: Log, estimate: float, certified: float) -> float:
    """Halfway down to the estimate, and at most a tenth of the reward range above it."""
    low, high = log.layout.reward_range
    room = min((high - low) / 10, (certified - estimate) / 2)
    return round(estimate + room, 1 - math.floor(math.log10(room))) if room > 0 else certified


def _costliest(log: Log, model: LogModel, costs: Array) -> list[CostlyCell]:
    labels, cells = log.labels, []
    costly = np.flatnonzero(costs)
    for place in costly[np.argsort(-costs.ravel()[costly], kind="stable")[:LISTED_CELLS]]:
        h, s, *own = np.unravel_index(place, (*costs.shape[:2], *labels.sizes.actions))
        actions = [names[a] for names, a in zip(labels.actions, own, strict=True)]
        rounds, share = int(model.counts.flat[place]), float(costs.flat[place])
        cells.append(CostlyCell(int(h) + log.first_step, labels.states[s], actions, rounds, share))
    return cells
