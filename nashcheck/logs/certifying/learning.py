"""The algorithms' own strategies on a log, and the observed one. A certificate holds for any."""

from dataclasses import replace
from typing import Literal

import numpy as np

import reference_impl as ref
from nashcheck.logs.bonuses.joint_actions import own_counts
from nashcheck.logs.certifying.bounds import (
    BONUSES,
    BonusName,
    remaining_delta,
)
from nashcheck.logs.certifying.enclosure import with_progress
from nashcheck.logs.certifying.legal_actions import as_played, legal_only
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.limits import require_searchable
from nashcheck.logs.reading.log import Log
from nashcheck.solvers import batched_maximin, fast_search
from reference_impl import Array, Bonus, Strategy
from reference_impl.numerics.arrays import without_noise
from reference_impl.sampling import MOST_SAMPLES

Algorithm = Literal["sbmm", "sbsm", "pmvi"]


def candidates(
    log: Log,
    model: LogModel,
    algorithm: Algorithm,
    name: BonusName,
    delta: float,
    features: Array | None,
) -> list[Strategy]:
    """The strategies that an algorithm learns with the named bonus, on the log's own states.

    `solve` keeps the one with the best certificate.
    """
    chosen = BONUSES[name]
    if algorithm == "sbmm":
        cones = chosen.for_sbmm(log, model, remaining_delta(log, delta))
        found = [
            ref.sbmm(model, for_learning(model, cone), solver=batched_maximin).strategy
            for cone in cones
        ]
    elif algorithm == "sbsm":
        require_searchable(model.sizes.actions)
        bonus = chosen.for_sbsm(log, model, remaining_delta(log, delta))
        found = [ref.sbsm(model, for_learning(model, bonus), search=fast_search).strategy]
    else:
        found = [_pmvi(log, model, name, delta, features)]
    return [tidied(log, model, strategy) for strategy in found]


def for_learning(model: LogModel, bonus: Bonus) -> Bonus:
    """The same bonus, kept to legal actions and with messages of progress."""
    return with_progress(legal_only(model, bonus), "Learning")


def observed_strategy(log: Log, model: LogModel) -> Strategy:
    """Each player's own frequencies in each step and state, and uniform where there are none."""
    choices = model.choices[:, : len(log.labels.states)]
    return as_played(model, own_counts(choices, model.sizes.actions), choices.sum(-1) > 0)


def tidied(log: Log, model: LogModel, strategy: Strategy) -> Strategy:
    """The strategy on the log's own states, less the solver's noise, and uniform without data."""
    played = model.counts[:, : len(log.labels.states)].sum(-1) > 0
    return as_played(model, list(map(without_noise, strategy)), played)


def _pmvi(
    log: Log, model: LogModel, name: BonusName, delta: float, features: Array | None
) -> Strategy:
    sizes, own = model.sizes, len(log.labels.states)
    dimension = own * sizes.joint_actions if features is None else features.shape[-1]
    beta = BONUSES[name].for_pmvi(model, dimension, delta)
    model = replace(model, counts=np.minimum(model.counts, MOST_SAMPLES))
    if features is not None and sizes.states > own:  # the absorbing state gets a feature to itself
        features = np.pad(features, [(0, sizes.states - own), (0, 0), (0, 0), (0, 1)])
        features[own, :, :, -1] = 1
    return ref.pmvi(model, features, beta, batched_maximin).strategy
