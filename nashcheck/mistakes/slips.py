"""Slips of an index or a constant that turn up in implementations written from the papers."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.checking.controls import Function, Mistake, mistake
from reference_impl import Array, Backup, Bonus, Model, Strategy, bonuses, strategies
from reference_impl.numerics.tables import value_table, zero_sum_solution
from reference_impl.sbmm import maximin


def _next_value_of(name: str, player: int) -> Mistake:
    class Table(np.ndarray):
        """A `value_table` that reads V[h, j] as V[h, player]."""

        def __getitem__(self, index: Any) -> Any:
            whole = np.asarray(self)
            return whole[index[0], player] if isinstance(index, tuple) else whole[index]

        def __setitem__(self, index: Any, values: Any) -> None:
            np.asarray(self)[index] = values

    def wrong(true: Function, *arguments: Any) -> Any:
        return true(*arguments).view(Table)

    return Mistake(
        f"a backup that gives every player the {name} player's next value", value_table, wrong
    )


first_next_value_for_all = _next_value_of("first", 0)
last_next_value_for_all = _next_value_of("last", -1)


def _second_stage(
    name: str, untransposed: Callable[[Array, Array], tuple[Array, Array]]
) -> Mistake:
    """SBMM, whose solver gets the second player's payoffs and weights in another form."""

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


@mistake("an ι that lacks its factor 32", bonuses.strategy_wise)
def iota_factor_dropped(true: Function, backup: Backup, complexity: float, iota: Array) -> Any:
    return true(backup, complexity, iota / 32)


@mistake("a zero-sum ι that lacks the 2 in its logarithm", bonuses.zero_sum_iota)
def two_missing_from_iota(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(2)


@mistake("a general-sum ι that lacks the 16 in its logarithm", bonuses.general_sum_iota)
def sixteen_missing_from_iota(true: Function, model: Model, delta: float) -> Any:
    return true(model, delta) - 32 * math.log(16)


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


@mistake("a strategy whose steps are read in reverse order", strategies.at_step)
def strategy_read_backwards(true: Function, strategy: Strategy, step: int) -> Any:
    return true(strategy, -1 - step)
