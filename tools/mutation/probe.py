"""Fixed calls of reference_impl's public functions, which share nothing with the suites.

The probe knows no right answer. It only shows whether a mutant runs, and changes a number.
"""

from collections.abc import Iterator
from dataclasses import astuple, is_dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

import reference_impl as ref

DELTA = 0.07

SETTINGS = (
    (ref.Sizes(3, 5, (4, 2)), 1e9),
    (ref.Sizes(4, 3, (2, 5)), 60),
    (ref.Sizes(5, 4, (2, 3, 2)), 1e11),
    (ref.Sizes(1, 1, (3, 2)), 1),
    (ref.Sizes(3, 1, (2, 3)), 1e6),
)
"""Sizes, and samples at each step."""


def numbers() -> Iterator[ref.Array]:
    """Every array that the calls return."""
    rng = np.random.default_rng(0)
    for sizes, samples in SETTINGS:
        game = draw_game(sizes, rng)
        yield from arrays_in([*about_games(game, rng), *about_data(game, samples, rng)])


def arrays_in(result: Any) -> Iterator[ref.Array]:
    if isinstance(result, list | tuple):
        for part in result:
            yield from arrays_in(part)
    elif is_dataclass(result):
        yield from arrays_in(astuple(result))
    else:
        yield np.asarray(result, dtype=float)


def draw_game(sizes: ref.Sizes, rng: Generator) -> ref.Game:
    """A random game, which is zero-sum if it has two players."""
    cells = sizes.horizon, sizes.states, *sizes.actions
    moves = rng.dirichlet([0.5] * sizes.states, cells)
    if sizes.players == 2:
        return ref.zero_sum_game(rng.random(cells), moves, sizes.states - 1)
    return ref.markov_game(rng.random((*cells, sizes.players)), moves)


def draw_strategy(sizes: ref.Sizes, rng: Generator) -> ref.Strategy:
    return [rng.dirichlet([1] * count, sizes.cells[:2]) for count in sizes.actions]


def about_games(game: ref.Game, rng: Generator) -> Iterator[Any]:
    sizes = game.sizes
    rewards = sizes.unflatten(game.rewards)
    yield game
    yield ref.stationary_game(rewards[0], sizes.unflatten(game.transitions)[0], 3)
    yield ref.one_shot_game(rewards[0, 0])
    yield ref.turn_based_game(game, rng.integers(sizes.players, size=sizes.cells[:2]))

    pure = ref.pure_strategy(sizes, [rng.integers(n, size=sizes.cells[:2]) for n in sizes.actions])
    mixed = draw_strategy(sizes, rng)
    for strategy in ref.uniform_strategy(sizes), pure, ref.deviate(mixed, 1, pure[1]), mixed:
        yield ref.values(game, strategy), ref.best_response_values(game, strategy)
        yield ref.gaps(game, strategy), ref.gap(game, strategy)
        yield ref.occupancy(game, strategy), ref.unilateral_occupancy(game, strategy)
        yield ref.unilateral_coefficient(game, strategy, ref.uniform_distribution(sizes))

    states = rng.integers(sizes.states, size=(11, sizes.horizon + 1))
    states[:, 0] = game.initial_state
    actions = rng.integers(sizes.actions, size=(11, sizes.horizon, sizes.players))
    paid = rng.random(actions.shape)
    yield ref.from_trajectories(sizes, states, actions, paid)
    yield ref.from_trajectories(sizes, states, actions, paid, split=False)
    yield ref.sample_episodes(game, mixed, 50, rng)


def about_data(game: ref.Game, samples: float, rng: Generator) -> Iterator[Any]:
    """The results of calls on two datasets: one from all cells, and one that misses some."""
    sizes = game.sizes
    whole = ref.sample_dataset(game, ref.uniform_distribution(sizes), samples, rng)
    holed = ref.sample_outcomes(game, whole.counts * (rng.random(sizes.cells) < 0.85), rng)
    for data in whole, holed:
        model = ref.estimate(data)
        yield model
        yield ref.from_counts(sizes.unflatten(data.next_counts), sizes.unflatten(data.reward_sums))
        yield from general_sum(game, model, samples, rng)
        if sizes.players == 2:
            yield from zero_sum(game, model, samples, rng)


def general_sum(game: ref.Game, model: ref.Model, samples: float, rng: Generator) -> Iterator[Any]:
    sizes = game.sizes
    strategy = draw_strategy(sizes, rng)
    finite = ref.Finite([strategy, draw_strategy(sizes, rng), ref.uniform_strategy(sizes)])
    for strategies in ref.FULL, ref.DETERMINISTIC, finite, ref.Finite([strategy]):
        yield [ref.log_cover(strategies, sizes, samples, zero_sum=flag) for flag in (False, True)]

    bonus = ref.general_sum_bonus(2.3, DELTA)
    yield ref.general_sum_iota(model, DELTA)
    yield ref.empirical_coefficient(game, strategy, model)
    yield ref.sbsm_bound(model, np.array(7.0), 2.3, DELTA)
    for one in bonus, ref.scaled(bonus, 0.003), ref.point_wise_bonus(DELTA), ref.no_bonus:
        yield ref.evaluate(model, strategy, one), ref.optimistic_best_response(model, strategy, one)
        yield [ref.expected_uncertainty(game, strategy, model, one, j) for j in (None, 1)]
    yield ref.surrogates(model, strategy, bonus), ref.sbsm(model, bonus, finite)
    if sizes.states == 1:
        yield ref.sbsm(model, bonus, ref.DETERMINISTIC)

    play = ref.Play([part[0] for part in strategy])
    for side in ref.Side:
        backup = ref.Backup(model, 0, 1, side, *np.sort(rng.random((2, sizes.states)), axis=0))
        yield ref.stage_value(backup, bonus)(play)


def zero_sum(game: ref.Game, model: ref.Model, samples: float, rng: Generator) -> Iterator[Any]:
    sizes = game.sizes
    equilibrium = ref.zero_sum_equilibrium(game)
    bonus = ref.zero_sum_bonus(2.3, DELTA)
    yield equilibrium, ref.matrix_game(rng.random(sizes.actions))
    yield ref.zero_sum_iota(model, DELTA), ref.sbmm_bound(model, np.array(7.0), 2.3, DELTA)
    yield ref.sbmm(model, ref.scaled(bonus, 0.003))
    for strategies in ref.DETERMINISTIC, ref.Finite([equilibrium, draw_strategy(sizes, rng)]):
        yield ref.sbmm(model, bonus, strategies)
    yield ref.projected_gradient(*rng.random((2, *sizes.actions)), steps=30)

    features = rng.dirichlet([1] * 3, (sizes.states, *sizes.actions))
    measures = rng.dirichlet([1] * sizes.states, (sizes.horizon, 3))
    yield ref.linear_game(features, rng.random((sizes.horizon, 3)), measures)
    yield ref.one_hot_features(sizes), ref.pmvi_beta(7, sizes.horizon, samples, DELTA)
    yield ref.pmvi(model, features, 0.3), ref.pmvi(model, None, 0.3)
    yield ref.relative_uncertainty(game, equilibrium, model, features)
