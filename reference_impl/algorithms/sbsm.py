"""Algorithm 4 of Cui & Du: strategy-wise bonus and surrogate minimisation (SBSM)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reference_impl.algorithms.evaluation import surrogate
from reference_impl.algorithms.local_search import local_search
from reference_impl.arrays import Array
from reference_impl.backups import Bonus
from reference_impl.classes import FULL, Full, StrategyClass, require_class
from reference_impl.empirical import Model
from reference_impl.strategies import Strategy

Search = Callable[[Model, Bonus], Strategy]
"""Proposes strategies with a low surrogate, along a first axis, the most promising first."""


@dataclass(frozen=True, eq=False)
class GeneralSumSolution:
    """A strategy and its surrogate [...].

    Unless `exact`, it is a local optimum: the surrogate still bounds its Gap, but Theorem 3
    applies only up to an unknown optimisation error.
    """

    strategy: Strategy
    surrogate: Array
    exact: bool


def sbsm(
    model: Model, bonus: Bonus, strategies: StrategyClass = FULL, search: Search = local_search
) -> GeneralSumSolution:
    """Algorithm 4: exact over a finite class, and by `search` over the full one."""
    require_class(strategies)
    if isinstance(strategies, Full):
        candidates, exact = search(model, bonus), False
    else:
        candidates, exact = strategies.members(model.sizes), True
    dataset_axes = tuple(range(1, model.counts.ndim - 2))
    scores = surrogate(model, [np.expand_dims(part, dataset_axes) for part in candidates], bonus)
    best = least(scores)
    return GeneralSumSolution([part[best] for part in candidates], scores.min(0), exact)


def least(scores: Array) -> Array:
    """The first candidate with the least surrogate."""
    return np.asarray(scores.argmin(0))
