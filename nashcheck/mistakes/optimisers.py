"""Mistakes in the maxima and minima that the algorithms take."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.checking.controls import Function, Mistake, mistake
from reference_impl import Array, Backup, Bonus, Margin, Maximin, Model, Strategy
from reference_impl.numerics.arrays import onto_simplex
from reference_impl.numerics.duality import column_values
from reference_impl.numerics.tables import for_each_dataset, zero_sum_solution
from reference_impl.sbmm import maximin


def _for_the_maximum(name: str, combine: Function) -> Mistake:
    """The mistake of using `combine` in place of Algorithm 3's maximum over the actions a_j."""

    def wrong(
        true: Function, model: Model, strategy: Strategy, bonus: Bonus, *rest: Any, **named: Any
    ) -> Any:
        def levelled(backup: Backup) -> Margin:
            value = ref.stage_value(backup, bonus)
            q = value.q
            return Margin(lambda play: combine(value(play))[..., None] - play.mean(q), unseen=q)

        return true(model, strategy, levelled, *rest, **named)

    return Mistake(name, ref.optimistic_best_response, wrong)


def _for_the_argmin(name: str, choose: Function) -> Mistake:
    """The mistake of using `choose` in place of Algorithm 4's argmin over the candidates."""

    def wrong(
        true: Function,
        model: Model,
        bonus: Bonus,
        strategies: Any = ref.FULL,
        search: Function = ref.local_search,
    ) -> Any:
        tried = search(model, bonus) if strategies == ref.FULL else strategies.members(model.sizes)
        best = choose(ref.surrogate(model, for_each_dataset(tried, model), bonus))
        solution = true(model, bonus, strategies, lambda *_: tried)
        return replace(solution, strategy=[part[best] for part in tried])

    return Mistake(name, ref.sbsm, wrong)


def _on_each_part(name: str, spoil: Function) -> Mistake:
    """The mistake of applying `spoil` to each player's part of the output of SBMM or PMVI."""

    def wrong(true: Function, *records: Any) -> Any:
        solution = true(*records)
        return replace(solution, strategy=[spoil(part) for part in solution.strategy])

    return Mistake(name, zero_sum_solution, wrong)


@partial(_for_the_maximum, "a best response that averages over actions")
def best_response_averaged(by_action: Array) -> Any:
    return by_action.mean(-1)


@partial(_for_the_maximum, "a best response that takes the worst action")
def best_response_minimised(by_action: Array) -> Any:
    return by_action.min(-1)


@partial(_for_the_maximum, "an optimistic best response that never tries the last action")
def last_action_untried(by_action: Array) -> Any:
    return by_action[..., : max(by_action.shape[-1] - 1, 1)].max(-1)


@partial(_for_the_argmin, "an SBSM that takes the greatest surrogate")
def surrogate_maximised(scores: Array) -> Any:
    return scores.argmax(0)


@partial(_for_the_argmin, "an SBSM that returns its first candidate")
def first_candidate_returned(scores: Array) -> Any:
    return scores[:1].argmin(0)


@partial(_for_the_argmin, "an SBSM that never picks its last candidate")
def last_candidate_skipped(scores: Array) -> Any:
    return scores[: max(len(scores) - 1, 1)].argmin(0)


@partial(_for_the_argmin, "an SBSM that never picks its first candidate")
def first_candidate_skipped(scores: Array) -> Any:
    return np.concatenate([scores[:1] + np.inf, scores[1:]]).argmin(0)


@partial(_for_the_argmin, "an SBSM that compares surrogates to three decimals")
def surrogates_rounded(scores: Array) -> Any:
    return scores.round(3).argmin(0)


@partial(_on_each_part, "right values, with the steps of the strategy in reverse order")
def strategy_steps_reversed(part: Array) -> Any:
    return np.flip(part, axis=-3)


@partial(_on_each_part, "right values, with each mix's actions in reverse order")
def strategy_actions_reversed(part: Array) -> Any:
    return np.flip(part, axis=-1)


@partial(_on_each_part, "right values, with uniform mixes for a strategy")
def strategy_uniform(part: Array) -> Any:
    return onto_simplex(0 * part)


@mistake("a stage problem that guards against the first reply only", maximin)
def first_reply_only(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs[..., :1], weights[..., :1], *rest)


@mistake("a stage problem over pure actions only", maximin)
def pure_actions_only(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    best = (payoffs - weights).min(-1).argmax(-1)
    return _earning(payoffs, weights, np.eye(payoffs.shape[-2])[best])


@mistake("a stage problem that leaves out the norm", maximin)
def norm_dropped(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs, 0 * weights, *rest)


@mistake("a mix that is chosen without the norm, and then charged for it", maximin)
def norm_added_afterwards(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return _earning(payoffs, weights, true(payoffs, 0 * weights, *rest).mixes)


@mistake("a stage problem with the l1 norm where l2 belongs", maximin)
def norm_is_l1(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs - weights, 0 * weights, *rest)


@mistake("a stage problem that takes the weights as already squared", maximin)
def weights_not_squared(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return true(payoffs, np.sqrt(weights), *rest)


@mistake("a stage problem that is solved for the column player", maximin)
def stage_transposed(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return replace(true(payoffs, weights, *rest), values=true(payoffs.mT, weights.mT, *rest).values)


@mistake("a stage value that cannot be negative", maximin)
def stage_value_not_negative(true: Function, *problem: Any) -> Any:
    answer = true(*problem)
    return replace(answer, values=answer.values.clip(0))


@mistake("a solver whose tolerance is absolute, and so blind to tiny payoffs", maximin)
def tolerance_absolute(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    return _earning(payoffs, weights, true(payoffs.round(7), weights.round(7), *rest).mixes)


@mistake("a mix whose probabilities below 0.001 are taken as 0", maximin)
def mix_thinned(true: Function, *problem: Any) -> Any:
    answer = true(*problem)
    return replace(answer, mixes=onto_simplex(np.where(answer.mixes < 1e-3, 0, answer.mixes)))


@mistake("a solver that divides by the range of the payoffs, even when it is 0", maximin)
def constant_payoffs_lost(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    answer = true(payoffs, weights, *rest)
    varied = np.ptp(payoffs, axis=(-2, -1)) > 0
    return replace(answer, values=np.where(varied, answer.values, np.nan))


@mistake("a stage problem that leaves out its last reply", maximin)
def last_reply_dropped(true: Function, payoffs: Array, weights: Array, *rest: Any) -> Any:
    kept = max(payoffs.shape[-1] - 1, 1)
    return true(payoffs[..., :kept], weights[..., :kept], *rest)


@mistake("a mix that never plays the last action", maximin)
def last_row_unplayed(true: Function, *problem: Any) -> Any:
    answer = true(*problem)
    mixes = answer.mixes * (np.arange(answer.mixes.shape[-1], 0, -1) > 1)
    return replace(answer, mixes=onto_simplex(mixes))


def _second_stage(
    name: str, untransposed: Callable[[Array, Array], tuple[Array, Array]]
) -> Mistake:
    """The mistake of passing the second player's stage problem in SBMM through `untransposed`."""

    def wrong(
        true: Function,
        model: Model,
        bonus: Bonus,
        strategies: Any = ref.FULL,
        solver: Function = ref.cone_program,
    ) -> Any:
        turns = cycle([solver, lambda *stage: solver(*untransposed(*stage))])
        return true(model, bonus, strategies, lambda *stage: next(turns)(*stage))

    return Mistake(name, ref.sbmm, wrong)


transpose_missing = _second_stage(
    "an SBMM that does not transpose the second player's stage problem",
    lambda payoffs, weights: (payoffs.mT, weights.mT),
)
weights_transpose_missing = _second_stage(
    "an SBMM that transposes the second player's payoffs, but not the weights",
    lambda payoffs, weights: (payoffs, weights.mT),
)


@mistake(
    "right values, with the players' parts of the strategy in reverse order", zero_sum_solution
)
def strategy_players_reversed(true: Function, *records: Any) -> Any:
    solution = true(*records)
    return replace(solution, strategy=solution.strategy[::-1])


@mistake("a right value, with the mix's actions in reverse order", maximin)
def mix_reversed(true: Function, *stage: Any) -> Any:
    found = true(*stage)
    return replace(found, mixes=np.flip(found.mixes, -1))


def _earning(payoffs: Array, weights: Array, mixes: Array) -> Maximin:
    """The answer that plays these mixes, with the values that they truly secure."""
    values = column_values(payoffs, weights, mixes).min(-1)
    return Maximin(mixes, values, np.zeros_like(values))
