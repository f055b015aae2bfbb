"""Mistakes in the maxima and minima that the algorithms take."""

from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.mistakes.base import Function, mistake
from reference_impl import Array, Model
from reference_impl.algorithms import evaluation, minimax, sbmm, sbsm


@mistake("a best response that averages over actions", evaluation.best_action_value)
def best_response_averaged(true: Function, by_action: Array) -> Any:
    return by_action.mean(-1)


@mistake("a best response that takes the worst action", evaluation.best_action_value)
def best_response_minimised(true: Function, by_action: Array) -> Any:
    return by_action.min(-1)


@mistake("an SBSM that takes the greatest surrogate", sbsm.least)
def surrogate_maximised(true: Function, scores: Array) -> Any:
    return true(-scores)


@mistake("an SBSM that returns its first candidate", sbsm.least)
def first_candidate_returned(true: Function, scores: Array) -> Any:
    return true(np.zeros_like(scores))


@mistake("a stage problem that guards against the first reply only", sbmm.maximin)
def first_reply_only(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs[..., :1], weights[..., :1], *rest)


@mistake("right values, with the steps of the strategy in reverse order", minimax.minimax_iteration)
def strategy_steps_reversed(true: Function, model: Model, solve_stage: Function) -> Any:
    solution = true(model, solve_stage)
    return replace(solution, strategy=[np.flip(part, axis=-3) for part in solution.strategy])


@mistake("right values, with each mix's actions in reverse order", minimax.minimax_iteration)
def strategy_actions_reversed(true: Function, model: Model, solve_stage: Function) -> Any:
    solution = true(model, solve_stage)
    return replace(solution, strategy=[np.flip(part, axis=-1) for part in solution.strategy])
