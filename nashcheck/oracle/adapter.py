"""The reference, as an object with the protocol's ops for methods."""

from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.oracle.protocol import Answer, Arguments, greeting
from nashcheck.solvers import batched_maximin
from reference_impl import Array, InputError, Strategy
from reference_impl.algorithms import sbmm

LIMITS = {
    "steps": 500,
    "actions in a stage problem": 1000,
    "H d³": 5 * 10**10,
    "candidates × cells": 10**8,
    "H² S³ ∏A_j": 10**11,
}
"""Beyond these a short request could take minutes, or all the memory."""


class Reference:
    """Every op of the protocol. docs/protocol.md gives the arguments and the results."""

    def hello(self) -> Answer:
        return greeting(self)

    def gap(self, game: Arguments, strategy: Strategy) -> Answer:
        known = ref.markov_game(**game)
        start = 0, known.initial_state
        return {
            "gap": float(ref.gap(known, strategy)),
            "values": ref.values(known, strategy)[start],
            "best_response_values": ref.best_response_values(known, strategy)[start],
        }

    def unilateral_coefficient(
        self, game: Arguments, strategy: Strategy, distribution: Array
    ) -> Answer:
        known = ref.markov_game(**game)
        horizon, states, joint_actions = known.sizes.cells
        _within("steps", horizon)
        _within("H² S³ ∏A_j", horizon**2 * states**3 * joint_actions)
        return {"coefficient": float(ref.unilateral_coefficient(known, strategy, distribution))}

    def evaluate(self, data: Arguments, strategy: Strategy, bonus: Arguments) -> Answer:
        bounds = ref.evaluate(model_of(data), strategy, bonus_of(**bonus))
        return {"lower": bounds.lower, "upper": bounds.upper}

    def best_response(self, data: Arguments, strategy: Strategy, bonus: Arguments) -> Answer:
        return {"upper": ref.optimistic_best_response(model_of(data), strategy, bonus_of(**bonus))}

    def surrogate(self, data: Arguments, strategy: Strategy, bonus: Arguments) -> Answer:
        return {"surrogate": float(ref.surrogate(model_of(data), strategy, bonus_of(**bonus)))}

    def sbsm(self, data: Arguments, candidates: list[Strategy], bonus: Arguments) -> Answer:
        model = model_of(data)
        _within("candidates × cells", len(candidates) * model.counts.size)
        found = ref.sbsm(model, bonus_of(**bonus), ref.Finite(candidates))
        return {"strategy": found.strategy, "surrogate": float(found.surrogate)}

    def maximin(self, payoffs: Array, weights: Array) -> Answer:
        _within("actions in a stage problem", max(np.shape(payoffs), default=0))
        found = sbmm.maximin(payoffs, weights, None, 0, batched_maximin)
        return {"mix": found.mixes, "value": float(found.values)}

    def sbmm(self, data: Arguments, bonus: Arguments) -> Answer:
        width = bonus_of(**bonus, zero_sum=True)
        return _zero_sum(ref.sbmm(_stage_model(data), width, solver=batched_maximin))

    def pmvi(self, data: Arguments, features: Array, beta: float) -> Answer:
        model = _stage_model(data)
        _within("H d³", model.sizes.horizon * np.shape(features)[-1] ** 3)
        return _zero_sum(ref.pmvi(model, features, beta, solver=batched_maximin))


reference = Reference()


def model_of(data: Arguments) -> ref.Model:
    """The empirical game of the protocol's `data`."""
    return ref.estimate(ref.from_counts(**data))


def bonus_of(
    delta: float, log_cover: float, scale: float = 1.0, *, zero_sum: bool = False
) -> ref.Bonus:
    """Eq. 4 or eq. 13, from the fields of the protocol's `bonus`."""
    formula = ref.zero_sum_bonus if zero_sum else ref.general_sum_bonus
    return ref.scaled(formula(log_cover, delta), scale)


def _stage_model(data: Arguments) -> ref.Model:
    model = model_of(data)
    _within("actions in a stage problem", max(model.sizes.actions))
    return model


def _zero_sum(found: ref.ZeroSumSolution) -> dict[str, Any]:
    return {"strategy": found.strategy, "lower": found.lower, "upper": found.upper}


def _within(what: str, size: int) -> None:
    if size > LIMITS[what]:
        raise InputError(f"too large: {size:,} for {what}, but the limit is {LIMITS[what]:,}")
