"""All that a log says of one strategy."""

from nashcheck.logs.certifying.advice import advise
from nashcheck.logs.certifying.choice import Request
from nashcheck.logs.certifying.intervals import estimates, gap_interval, largest_gap
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.certifying.scope import assumptions, remarks
from nashcheck.logs.presenting.results import Certificate, Result
from nashcheck.logs.reading.log import Log
from reference_impl import Strategy


def certificate_of(log: Log, model: LogModel, strategy: Strategy, request: Request) -> Certificate:
    interval = gap_interval(log, model, model.padded(strategy), request)
    lower, upper = interval.total.tolist()
    return Certificate(
        gap_lower=lower,
        gap_upper=upper,
        by_player=interval.by_player.tolist(),
        delta=request.delta,
        vacuous=upper >= largest_gap(log) * (1 - 1e-9),
        assumptions=assumptions(log, request.origin),
        bound=interval.bound,
        largest_gap=largest_gap(log),
    )


def assess(log: Log, model: LogModel, strategy: Strategy, method: str, request: Request) -> Result:
    padded, labels = model.padded(strategy), log.labels
    values, gap = estimates(model, padded)
    certificate = advice = None
    if request.bonus != "none":
        certificate = certificate_of(log, model, strategy, request)
        advice = advise(log, model, padded, request, certificate.gap_upper)
    return Result(
        method=method,
        best_guess=request.best_guess,
        rounds=int(log.counts.sum()),
        skipped_rows=log.skipped_rows,
        title_rows=log.title_rows,
        columns=log.columns.roles,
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
