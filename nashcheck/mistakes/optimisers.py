"""Mistakes in the maxima and minima that the algorithms take."""

from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, mistake
from reference_impl import Array, Maximin, Model
from reference_impl.algorithms import evaluation, minimax, sbmm, sbsm
from reference_impl.solvers.certificate import onto_simplex, reply_values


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


@mistake("right values, with uniform mixes for a strategy", minimax.minimax_iteration)
def strategy_uniform(true: Function, model: Model, solve_stage: Function) -> Any:
    solution = true(model, solve_stage)
    return replace(solution, strategy=[onto_simplex(0 * part) for part in solution.strategy])


@mistake("an SBSM that never picks its last candidate", sbsm.least)
def last_candidate_skipped(true: Function, scores: Array) -> Any:
    return true(scores[: max(len(scores) - 1, 1)])


@mistake("an SBSM that never picks its first candidate", sbsm.least)
def first_candidate_skipped(true: Function, scores: Array) -> Any:
    return true(np.concatenate([scores[:1] + np.inf, scores[1:]]))


@mistake("an SBSM that compares surrogates to three decimals", sbsm.least)
def surrogates_rounded(true: Function, scores: Array) -> Any:
    return true(scores.round(3))


@mistake("a stage problem over pure actions only", sbmm.maximin)
def pure_actions_only(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    best = (payoffs - weights).min(-1).argmax(-1)
    return _earning(payoffs, weights, np.eye(payoffs.shape[-2])[best])


@mistake("a stage problem that leaves out the norm", sbmm.maximin)
def norm_dropped(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs, 0 * weights, *rest)


@mistake("a mix that is chosen without the norm, and then charged for it", sbmm.maximin)
def norm_added_afterwards(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return _earning(payoffs, weights, true(payoffs, 0 * weights, *rest).mixes)


@mistake("a stage problem with the l1 norm where l2 belongs", sbmm.maximin)
def norm_is_l1(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs - weights, 0 * weights, *rest)


@mistake("a stage problem that takes the weights as already squared", sbmm.maximin)
def weights_not_squared(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs, np.sqrt(weights), *rest)


@mistake("a stage problem that is solved for the column player", sbmm.maximin)
def stage_transposed(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return replace(true(payoffs, weights, *rest), values=true(payoffs.mT, weights.mT, *rest).values)


@mistake("a stage value that cannot be negative", sbmm.maximin)
def stage_value_not_negative(true: Function, *problem: Any) -> Any:
    answer = true(*problem)
    return replace(answer, values=answer.values.clip(0))


@mistake("a solver whose tolerance is absolute, and so blind to tiny payoffs", sbmm.maximin)
def tolerance_absolute(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return _earning(payoffs, weights, true(payoffs.round(7), weights.round(7), *rest).mixes)


@mistake("a mix whose probabilities below 0.001 are taken as 0", sbmm.maximin)
def mix_thinned(true: Function, *problem: Any) -> Any:
    answer = true(*problem)
    return replace(answer, mixes=onto_simplex(np.where(answer.mixes < 1e-3, 0, answer.mixes)))


@mistake("a solver that divides by the range of the payoffs, even when it is 0", sbmm.maximin)
def constant_payoffs_lost(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    answer = true(payoffs, weights, *rest)
    varied = np.ptp(payoffs, axis=(-2, -1)) > 0
    return replace(answer, values=np.where(varied, answer.values, np.nan))


@mistake(
    "an optimistic best response that never tries the last action", evaluation.best_action_value
)
def last_action_untried(true: Function, by_action: Array) -> Any:
    return true(by_action[..., : max(by_action.shape[-1] - 1, 1)])


@mistake("a stage problem that leaves out its last reply", sbmm.maximin)
def last_reply_dropped(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    kept = max(payoffs.shape[-1] - 1, 1)
    return true(payoffs[..., :kept], weights[..., :kept], *rest)


@mistake("a mix that never plays the last action", sbmm.maximin)
def last_row_unplayed(true: Function, *problem: Any) -> Any:
    answer = true(*problem)
    mixes = answer.mixes * (np.arange(answer.mixes.shape[-1], 0, -1) > 1)
    return replace(answer, mixes=onto_simplex(mixes))


def _earning(payoffs: Array, weights: Array, mixes: Array) -> Maximin:
    values = reply_values(payoffs, weights, mixes).min(-1)
    return Maximin(mixes, values, np.zeros_like(values))
