"""Designed cases for the ops that take no data: `gap`, `unilateral_coefficient` and `maximin`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.checking.scenarios import random_game
from nashcheck.mistakes import inputs, optimisers, truth
from nashcheck.oracle.axes import renormalised
from nashcheck.oracle.cases.parts import Design, Parts, designer, styled_game, styled_strategy
from reference_impl import Array, Sizes
from reference_impl.numerics.arrays import onto_simplex

ONE_SHOT = Sizes(1, 1, (2, 3))
TWO = Sizes(3, 4, (2, 3))
THREE = Sizes(4, 3, (3, 2, 4))
WIDE = Sizes(1, 1, (13, 12))


def played(rng: Generator, sizes: Sizes, style: str = "mixed") -> Parts:
    """Draw a game and a strategy, which are the arguments of `gap`."""
    return {"game": styled_game(rng, sizes, style), "strategy": styled_strategy(rng, sizes, style)}


def near_equilibrium(rng: Generator, distance: float) -> Parts:
    """Draw a zero-sum game, and its equilibrium with a weight of `distance` on uniform play."""
    game = replace(random_game(rng, TWO, zero_sum=True), initial_state=1)
    parts = zip(ref.zero_sum_equilibrium(game), ref.uniform_strategy(TWO), strict=True)
    strategy = [(1 - distance) * exact + distance * uniform for exact, uniform in parts]
    return {"game": game, "strategy": strategy}


def covered(
    rng: Generator, sizes: Sizes, thin: int, factor: float = 1e-3, style: str = "mixed"
) -> Parts:
    """Draw a game, a strategy and an uneven data distribution.

    At step `thin`, one cell that a deviation reaches has its weight multiplied by `factor`.
    """
    parts = played(rng, sizes, style)
    held = rng.uniform(0.3, 1, sizes.cells)
    held[thin].flat[rng.choice(np.flatnonzero(ref.unilateral_occupancy(**parts)[thin]))] *= factor
    return _with_distribution(parts, held)


def just_covered(rng: Generator, sizes: Sizes, style: str) -> Parts:
    """Draw a game, a strategy, and data on just the cells that a deviation can reach."""
    parts = played(rng, sizes, style)
    needed = ref.unilateral_occupancy(**parts) > 0
    return _with_distribution(parts, rng.uniform(0.3, 1, sizes.cells) * needed)


def rarely_reached(rng: Generator, through: str, held_there: float) -> Parts:
    """Draw a case in which a cell that is reached with probability near 1e-18 decides C(π).

    `through` says whether the "strategy" or the "transitions" make it so rare, and `held_there` is
    its weight in the data.
    """
    parts = played(rng, TWO)
    rare = [part[-1, 0] for part in parts["strategy"]]
    for chances in rare if through == "strategy" else [parts["game"].transitions[-2]]:
        chances[..., 0] *= 1e-18
        chances[:] = onto_simplex(chances)
    held = rng.uniform(0.3, 1, TWO.cells)
    held[-1, 0, 0] = held_there
    return _with_distribution(parts, held)


def _with_distribution(parts: Parts, held: Array) -> Parts:
    return parts | {"distribution": renormalised("distribution", held)}


def _shapes(design: Callable[..., Design]) -> list[Design]:
    """The designs that vary the sizes and the first state, for both ops on a known game."""
    order = inputs.column_major_actions
    start = inputs.game_starts_in_state_zero
    return [
        design("a first state other than 0", start, sizes=Sizes(2, 3, (3, 2))),
        design("a strategy that varies by step", inputs.strategy_stationary, sizes=TWO),
        design("every size equal", inputs.tables_stationary, sizes=Sizes(3, 3, (3, 3, 3))),
        design("three players with unequal action counts", order, sizes=THREE),
        design("four players", order, sizes=Sizes(2, 2, (2, 2, 2, 2))),
        design("six players, two with one action", order, sizes=Sizes(2, 2, (1, 2, 3, 1, 2, 2))),
        design("a long horizon", inputs.strategy_stationary, sizes=Sizes(12, 2, (2, 2))),
        design("many states", start, sizes=Sizes(3, 12, (2, 2))),
        design("many actions", order, sizes=Sizes(2, 2, (12, 9))),
    ]


def gap_designs() -> list[Design]:
    design = designer(played, sizes=THREE)
    near = designer(near_equilibrium)
    return [
        design("one step and one state", truth.gap_is_largest_gain, sizes=ONE_SHOT),
        *_shapes(design),
        design("two players, general-sum", inputs.game_taken_as_zero_sum, sizes=TWO),
        design("a third player who gains", truth.gap_of_two_players),
        design("a best action that is the last of many", truth.last_action_untried, sizes=WIDE),
        design("gains at several steps", truth.deviates_once),
        design("pure play in a deterministic game", truth.deviates_once, style="pure"),
        design("actions that are never played", truth.gap_is_mean_gain, style="gaps"),
        design("tied best responses", truth.gap_is_largest_gain, style="twins"),
        near("an equilibrium", inputs.strategy_stationary, distance=0),
        near("a tiny Gap", truth.small_gap_dropped, distance=1e-4),
    ]


def coefficient_designs() -> list[Design]:
    peak = designer(covered, sizes=THREE, thin=-1)
    hole = designer(covered, sizes=TWO, factor=0, exposes=truth.uncovered_cells_passed_over)
    just = designer(just_covered, exposes=truth.zero_over_zero_infinite)
    rare = designer(rarely_reached, through="transitions", exposes=truth.rare_cells_dropped)
    return [
        peak("one step and one state", truth.deviations_ignored, sizes=ONE_SHOT),
        *_shapes(peak),
        peak("data that covers every cell well", truth.deviations_ignored, factor=1),
        peak("a peak at the first step", truth.last_step_only, thin=0),
        peak("a peak at a middle step", truth.last_step_only, thin=1),
        peak("a peak at the last step", truth.first_step_only),
        peak("a peak late in a long game", truth.first_step_only, sizes=Sizes(9, 3, (2, 2))),
        peak("a peak that only a deviation reaches", truth.deviations_ignored, style="pure"),
        peak("a peak that the deviator steers to", truth.deviator_cannot_steer),
        peak("a peak that an earlier player sets", truth.last_deviator_only),
        peak("a peak that a later player sets", truth.first_deviator_only),
        peak("a peak that the last player sets", truth.last_player_never_deviates),
        peak("a cell of probability 1e-16", truth.divisor_floored, factor=1e-16),
        hole("no data on a cell at the first step", thin=0),
        hole("no data on a cell at the last step", thin=-1),
        just("0/0 away from the first state", sizes=TWO, style="mixed"),
        just("0/0 where two players would have to deviate", sizes=THREE, style="pure"),
        just("0/0 in states that cannot be reached", sizes=TWO, style="gaps"),
        rare("no data behind a transition of 1e-18", held_there=0),
        rare("no data behind an action of 1e-18", held_there=0, through="strategy"),
        rare("a ratio of two tiny probabilities", held_there=1e-21),
    ]


def stage_request(
    rng: Generator,
    shape: tuple[int, int] = (4, 3),
    spread: float = 1.0,
    offset: float = 0.0,
    weight: float = 0.5,
    scale: float = 1.0,
    style: str = "plain",
) -> Parts:
    """Draw payoffs in `offset` + [0, `spread`] and weights in [0, `weight`], all times `scale`."""
    payoffs, weights = rng.random((2, *shape)).round(3)
    match style:
        case "ties":
            payoffs = np.round(2 * payoffs) / 2
            weights = np.round(weights)
        case "twins":
            for table in payoffs, weights:
                table[1] = table[0]
                table[:, 1] = table[:, 0]
        case "unweighted lines":
            weights[0] = weights[:, -1] = 0
        case "dominant row":
            payoffs[-1] += 2
        case "cyclic":
            payoffs = np.eye(*shape)
            weights = np.ones(shape)
        case "nearly pure":  # the second row is played with probability about 5e-4
            payoffs = np.array([[0.5 + 5e-4, 0.5], [0, 1]])
    return {"payoffs": scale * (offset + spread * payoffs), "weights": scale * weight * weights}


def maximin_designs() -> list[Design]:
    design = designer(stage_request)
    matrix_game = designer(stage_request, weight=0)
    dropped = optimisers.norm_dropped
    pure = optimisers.pure_actions_only
    blind = optimisers.tolerance_absolute
    return [
        matrix_game("a matrix game", pure, shape=(2, 2)),
        matrix_game("a square matrix game", optimisers.stage_transposed, shape=(3, 3)),
        design("weights", dropped, shape=(2, 3)),
        design("square, with weights", optimisers.stage_transposed, shape=(4, 4)),
        design("a norm over several rows", optimisers.norm_is_l1),
        design("a norm that moves the mix", optimisers.norm_added_afterwards),
        design("small weights", optimisers.weights_not_squared, weight=0.002),
        design("weights that outweigh the payoffs", optimisers.norm_is_l1, weight=40),
        design("negative payoffs", optimisers.stage_value_not_negative, offset=-3),
        matrix_game("a negative matrix game", optimisers.stage_value_not_negative, offset=-2),
        design("payoffs of both signs", pure, offset=-0.3),
        design("a large common offset", pure, offset=300),
        design("one row and one column", dropped, shape=(1, 1)),
        design("one row", optimisers.first_reply_only, shape=(1, 4)),
        design("one column", pure, shape=(5, 1), weight=1),
        matrix_game("constant payoffs", optimisers.constant_payoffs_lost, spread=0, offset=7),
        design("constant payoffs, with weights", optimisers.norm_is_l1, spread=0, offset=2),
        design("payoffs that are all 0", optimisers.stage_value_not_negative, spread=0),
        matrix_game("nothing but zeros", optimisers.constant_payoffs_lost, spread=0),
        design("ties", pure, style="ties", shape=(5, 5)),
        matrix_game("ties in a matrix game", pure, style="ties", shape=(5, 6)),
        design("equal rows and equal columns", optimisers.norm_is_l1, style="twins", shape=(5, 4)),
        design("a row and a column with no weight", dropped, style="unweighted lines"),
        design("a dominant row", dropped, style="dominant row"),
        design("a game with no saddle point", optimisers.norm_is_l1, style="cyclic", shape=(3, 3)),
        matrix_game(
            "a tiny probability", optimisers.mix_thinned, style="nearly pure", shape=(2, 2)
        ),
        design("a scale of 1e-9", blind, scale=1e-9),
        design("a scale of 1e-13", blind, scale=1e-13),
        matrix_game("a matrix game at a scale of 1e-9", blind, scale=1e-9),
        design("a scale of 1e6", optimisers.weights_not_squared, scale=1e6),
        design("a scale of 1e8", optimisers.weights_not_squared, scale=1e8),
        design("many rows", optimisers.last_row_unplayed, shape=(24, 4)),
        design("many columns", optimisers.last_reply_dropped, shape=(4, 24)),
        design("many rows and columns", optimisers.norm_added_afterwards, shape=(14, 12)),
    ]
