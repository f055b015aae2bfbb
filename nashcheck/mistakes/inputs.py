"""Mistakes in reading a game, a dataset or a strategy."""

from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, mistake
from reference_impl import Array, Dataset, Model, Strategy, empirical, games, strategies
from reference_impl.numerics.arguments import as_strategy
from reference_impl.numerics.arrays import divide


@mistake("a game that always starts in state 0", games.markov_game)
def game_starts_in_state_zero(true: Function, *tables: Any, **named: Any) -> Any:
    return replace(true(*tables, **named), initial_state=0)


@mistake("an empirical game that always starts in state 0", empirical.estimate)
def data_starts_in_state_zero(true: Function, data: Dataset) -> Any:
    return true(replace(data, initial_state=0))


@mistake("joint actions that are flattened in column-major order", games.flat_tables)
def column_major_actions(true: Function, names: tuple[str, str], *tables: Array) -> Any:
    def scrambled(table: Array) -> Array:
        return table.reshape(*table.shape[:2], -1, table.shape[-1], order="F").reshape(table.shape)

    return true(names, *(scrambled(np.asarray(table)) for table in tables))


@mistake("a second player who is always paid 1 − r₁", games.flat_tables)
def game_taken_as_zero_sum(true: Function, names: tuple[str, str], *tables: Array) -> Any:
    sizes, rewards, successors = true(names, *tables)
    rewards = rewards.copy()
    rewards[..., 1] = successors.sum(-1) - rewards[..., 0]
    return sizes, rewards, successors


@mistake("a first player who is paid 1 − r₂, and not r₁", games.flat_tables)
def second_reward_read(true: Function, names: tuple[str, str], *tables: Array) -> Any:
    sizes, rewards, successors = true(names, *tables)
    return sizes, successors.sum(-1, keepdims=True) - rewards[..., ::-1], successors


@mistake("tables whose first step serves for every step", games.flat_tables)
def tables_stationary(true: Function, names: tuple[str, str], *tables: Array) -> Any:
    return true(names, *(np.broadcast_to(table[0], np.shape(table)) for table in tables))


@mistake("counts that wrap at 32 bits", empirical.estimate)
def counts_wrapped(true: Function, data: Dataset) -> Any:
    return replace(true(data), counts=data.counts.astype(np.int64).astype(np.int32).clip(0))


@mistake("cells that count as unplayed when they were seen once", empirical.estimate)
def once_seen_cells_dropped(true: Function, data: Dataset) -> Any:
    return replace(true(data), counts=np.where(data.counts > 1, data.counts, 0))


@mistake("averages that divide by n(a) + 1", empirical.estimate)
def averages_smoothed(true: Function, data: Dataset) -> Any:
    model = true(data)
    share = (data.counts / (data.counts + 1))[..., None]
    return replace(model, rewards=model.rewards * share, transitions=model.transitions * share)


@mistake("an n that adds up the samples of all steps", empirical.fewest_samples)
def samples_added_up(true: Function, model: Model) -> Any:
    return np.maximum(model.samples.sum(-1), 1)


@mistake("a last term √ι/n whose n is the greatest n_h, not the least", empirical.fewest_samples)
def most_samples_divide(true: Function, model: Model) -> Any:
    return np.maximum(model.samples.max(-1), 1)


@mistake("an n that passes over steps with no data", empirical.fewest_samples)
def empty_steps_passed_over(true: Function, model: Model) -> Any:
    return np.where(model.samples > 0, model.samples, empirical.most_samples(model)).min(-1)


@mistake("an ι whose n is the least n_h, not the greatest", empirical.most_samples)
def fewest_samples_in_iota(true: Function, model: Model) -> Any:
    return np.maximum(model.samples.min(-1), 1)


@mistake("a strategy whose first step serves for every step", strategies.at_step)
def strategy_stationary(true: Function, strategy: Strategy, step: int) -> Any:
    return true(strategy, 0)


@mistake("a strategy whose probabilities below 1e-6 are taken as 0", as_strategy)
def rare_actions_dropped(true: Function, *arguments: Any) -> Any:
    kept = [np.where(part < 1e-6, 0, part) for part in true(*arguments)]
    return [divide(part, part.sum(-1, keepdims=True)) for part in kept]


@mistake("a strategy whose steps are read in reverse order", strategies.at_step)
def strategy_read_backwards(true: Function, strategy: Strategy, step: int) -> Any:
    return true(strategy, -1 - step)
