"""Mistakes in the maxima and minima that the algorithms take."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, Mistake, mistake
from reference_impl import (
    FULL,
    Array,
    Backup,
    Bonus,
    Margin,
    Maximin,
    Model,
    Play,
    Strategy,
    StrategyClass,
    local_search,
)
from reference_impl.backups import q_and_bonus
from reference_impl.classes import Full
from reference_impl.numerics.arrays import onto_simplex
from reference_impl.numerics.duality import column_values
from reference_impl.numerics.tables import for_each_dataset
from reference_impl.results import zero_sum_solution
from reference_impl.sbmm import maximin
from reference_impl.sbsm import Search, optimistic_best_response, sbsm, surrogate


def _best_response(name: str, combine: Callable[[Array], Array]) -> Mistake:
    """Algorithm 3 with `combine` for its maximum over a_j: every action is given that value."""

    def replacement(
        true: Function,
        model: Model,
        strategy: Strategy,
        bonus: Bonus,
        known_lower: Array | float = 0,
    ) -> Any:
        def levelled(backup: Backup) -> Margin:
            q, b = q_and_bonus(backup, bonus)

            def width(play: Play) -> Any:
                return combine(play.mean(q) + b(play))[..., None] - play.mean(q)

            return Margin(width, q)

        return true(model, strategy, levelled, known_lower)

    return Mistake(name, optimistic_best_response, replacement)


def _choice(name: str, choose: Callable[[Array], Array]) -> Mistake:
    """Algorithm 4 with `choose` for its argmin over the candidates."""

    def replacement(
        true: Function,
        model: Model,
        bonus: Bonus,
        strategies: StrategyClass = FULL,
        search: Search = local_search,
    ) -> Any:
        if isinstance(strategies, Full):
            tried = search(model, bonus)
        else:
            tried = strategies.members(model.sizes)
        best = choose(surrogate(model, for_each_dataset(tried, model), bonus))
        solution = true(model, bonus, strategies, lambda *_: tried)
        return replace(solution, strategy=[part[best] for part in tried])

    return Mistake(name, sbsm, replacement)


def _output(name: str, spoil: Callable[[Array], Array]) -> Mistake:
    """SBMM or PMVI, with `spoil` applied to each player's part of the output."""

    def replacement(true: Function, *records: Any) -> Any:
        solution = true(*records)
        return replace(solution, strategy=[spoil(part) for part in solution.strategy])

    return Mistake(f"right values, with {name}", zero_sum_solution, replacement)


best_response_averaged = _best_response(
    "a best response that averages over actions", lambda values: values.mean(-1)
)
best_response_minimised = _best_response(
    "a best response that takes the worst action", lambda values: values.min(-1)
)
last_action_untried = _best_response(
    "an optimistic best response that never tries the last action",
    lambda values: values[..., : max(values.shape[-1] - 1, 1)].max(-1),
)

surrogate_maximised = _choice(
    "an SBSM that takes the greatest surrogate", lambda scores: scores.argmax(0)
)
first_candidate_returned = _choice(
    "an SBSM that returns its first candidate", lambda scores: scores[:1].argmin(0)
)
last_candidate_skipped = _choice(
    "an SBSM that never picks its last candidate",
    lambda scores: scores[: max(len(scores) - 1, 1)].argmin(0),
)
first_candidate_skipped = _choice(
    "an SBSM that never picks its first candidate",
    lambda scores: np.concatenate([scores[:1] + np.inf, scores[1:]]).argmin(0),
)
surrogates_rounded = _choice(
    "an SBSM that compares surrogates to three decimals", lambda scores: scores.round(3).argmin(0)
)

strategy_steps_reversed = _output(
    "the steps of the strategy in reverse order", lambda part: np.flip(part, axis=-3)
)
strategy_actions_reversed = _output(
    "each mix's actions in reverse order", lambda part: np.flip(part, axis=-1)
)
strategy_uniform = _output("uniform mixes for a strategy", lambda part: onto_simplex(0 * part))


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


def _earning(payoffs: Array, weights: Array, mixes: Array) -> Maximin:
    values = column_values(payoffs, weights, mixes).min(-1)
    return Maximin(mixes, values, np.zeros_like(values))
