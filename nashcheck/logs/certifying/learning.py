"""The algorithms' own strategies on a log, and the observed one. A certificate holds for any."""

from dataclasses import replace
from typing import Literal

import numpy as np

import reference_impl as ref
from nashcheck.bonuses import ball_bonus, box_bonus, box_radius
from nashcheck.logs.bonuses.arrivals import arrival_cone, point_wise_arrival_bonus
from nashcheck.logs.bonuses.frequencies import own_counts
from nashcheck.logs.certifying.announcing import announced
from nashcheck.logs.certifying.bounds import (
    BonusName,
    paper_bonus,
    remaining_delta,
    sharp_bonuses,
    wider_of,
)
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
    """Strategies on the log's own states, of which the one with the best certificate is kept."""
    if algorithm == "sbmm":
        cones = _cones(log, model, name, remaining_delta(log, delta))
        found = [
            ref.sbmm(model, for_learning(model, cone), solver=batched_maximin).strategy
            for cone in cones
        ]
    elif algorithm == "sbsm":
        require_searchable(model.sizes.actions)
        bonus = for_learning(
            model, _general_sum_bonus(log, model, name, remaining_delta(log, delta))
        )
        found = [ref.sbsm(model, bonus, search=fast_search).strategy]
    else:
        found = [_pmvi(log, model, name, delta, features)]
    return [tidied(log, model, strategy) for strategy in found]


def for_learning(model: LogModel, bonus: Bonus) -> Bonus:
    return announced(legal_only(model, bonus), "Learning")


def observed_strategy(log: Log, model: LogModel) -> Strategy:
    """Each player's own frequencies in each step and state, and uniform where there are none."""
    choices = model.choices[:, : len(log.labels.states)]
    return as_played(model, own_counts(choices, model.sizes.actions), choices.sum(-1) > 0)


def _general_sum_bonus(log: Log, model: LogModel, name: BonusName, delta: float) -> Bonus:
    if name == "none":
        return ref.no_bonus
    _, pooled, _ = sharp_bonuses(log, "fitted", name, delta)
    return wider_of(paper_bonus(log, model, delta), pooled) if name == "paper" else pooled


def _cones(log: Log, model: LogModel, name: BonusName, delta: float) -> list[Bonus]:
    """SBMM needs a convex bonus. The sharp one is the lesser of two, so each has a turn."""
    if name == "none":
        return [ref.no_bonus]
    if name == "paper":
        return [paper_bonus(log, model, delta)]
    if name == "pointwise":
        return [point_wise_arrival_bonus(delta)]
    if log.labels.horizon == 1:
        return [ball_bonus(delta / 2), box_bonus(delta / 2)]
    return [arrival_cone(delta), point_wise_arrival_bonus(delta)]


def tidied(log: Log, model: LogModel, strategy: Strategy) -> Strategy:
    """Without the added states or the solver's noise, and uniform where there are no data."""
    played = model.counts[:, : len(log.labels.states)].sum(-1) > 0
    return as_played(model, list(map(without_noise, strategy)), played)


def _pmvi(
    log: Log, model: LogModel, name: BonusName, delta: float, features: Array | None
) -> Strategy:
    sizes, own = model.sizes, len(log.labels.states)
    dimension = own * sizes.joint_actions if features is None else features.shape[-1]
    if name == "paper":
        beta = ref.pmvi_beta(dimension, sizes.horizon, model.samples[0], delta)
    else:
        beta = 0 if name == "none" else sizes.horizon / 2 * box_radius(sizes, delta)
    model = replace(model, counts=np.minimum(model.counts, MOST_SAMPLES))
    if features is not None and sizes.states > own:  # the absorbing state gets a feature to itself
        features = np.pad(features, [(0, sizes.states - own), (0, 0), (0, 0), (0, 1)])
        features[own, :, :, -1] = 1
    return ref.pmvi(model, features, beta, batched_maximin).strategy
