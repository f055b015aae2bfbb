"""Designed cases for the ops on a known game: `gap` and `unilateral_coefficient`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.mistakes import inputs, truth
from nashcheck.oracle.axes import renormalised
from nashcheck.oracle.cases.parts import Design, designer, game_args, random_game, random_strategy
from reference_impl import Sizes

ONE_SHOT, TWO, THREE = Sizes(1, 1, (2, 3)), Sizes(3, 4, (2, 3)), Sizes(4, 3, (3, 2, 4))
WIDE = Sizes(1, 1, (13, 12))


def played(rng: Generator, sizes: Sizes, style: str = "mixed") -> dict[str, Any]:
    game = game_args(random_game(rng, sizes, style))
    return {"game": game, "strategy": random_strategy(rng, sizes, style.replace("twins", "mixed"))}


def near_equilibrium(rng: Generator, distance: float) -> dict[str, Any]:
    """A zero-sum game's equilibrium, mixed with a little uniform play."""
    tables = game_args(random_game(rng, TWO))
    game = ref.zero_sum_game(tables["rewards"][..., 0], tables["transitions"], 1)
    parts = zip(ref.zero_sum_equilibrium(game), ref.uniform_strategy(TWO), strict=True)
    strategy = [(1 - distance) * exact + distance * uniform for exact, uniform in parts]
    return {"game": game_args(game), "strategy": strategy}


def covered(
    rng: Generator, sizes: Sizes, thin: int, share: float = 1e-3, style: str = "mixed"
) -> dict[str, Any]:
    """Uneven data, in which one needed cell of step `thin` has only `share` of its due."""
    args, held = played(rng, sizes, style), rng.uniform(0.3, 1, sizes.cells)
    held[thin].flat[rng.choice(np.flatnonzero(_needed(args)[thin]))] *= share
    return _with_distribution(args, held)


def just_covered(rng: Generator, sizes: Sizes, style: str) -> dict[str, Any]:
    """Data on every cell that a deviation can reach, and on no other."""
    args = played(rng, sizes, style)
    return _with_distribution(args, rng.uniform(0.3, 1, sizes.cells) * (_needed(args) > 0))


def rarely_reached(rng: Generator, through: str, held_there: float) -> dict[str, Any]:
    """The peak is in a cell that is needed with a probability near 1e-18."""
    args, held = played(rng, TWO), rng.uniform(0.3, 1, TWO.cells)
    if through == "transitions":
        args["game"]["transitions"][-2, ..., 0] *= 1e-18
        args["game"]["transitions"] = renormalised(through, args["game"]["transitions"])
    else:
        for part in args["strategy"]:
            part[-1, 0, 0] = 1e-18
        args["strategy"] = [renormalised(through, part) for part in args["strategy"]]
    held[-1, 0, 0] = held_there
    return _with_distribution(args, held)


def _needed(args: dict[str, Any]) -> ref.Array:
    return ref.unilateral_occupancy(ref.markov_game(**args["game"]), args["strategy"])


def _with_distribution(args: dict[str, Any], held: ref.Array) -> dict[str, Any]:
    shape = args["game"]["rewards"].shape[:-1]
    return args | {"distribution": renormalised("distribution", held.reshape(shape))}


def _shapes(design: Callable[..., Design]) -> list[Design]:
    order, start = inputs.column_major_actions, inputs.game_starts_in_state_zero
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
    design, near = designer(played, sizes=THREE), designer(near_equilibrium)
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
    peak, hole = designer(covered, sizes=THREE, thin=-1), designer(covered, sizes=TWO, share=0)
    just, rare = designer(just_covered), designer(rarely_reached, through="transitions")
    zeros, dust = truth.zero_over_zero_infinite, truth.rare_cells_dropped
    return [
        peak("one step and one state", truth.deviations_ignored, sizes=ONE_SHOT),
        *_shapes(peak),
        peak("data that covers every cell well", truth.deviations_ignored, share=1),
        peak("a peak at the first step", truth.last_step_only, thin=0),
        peak("a peak at a middle step", truth.last_step_only, thin=1),
        peak("a peak at the last step", truth.first_step_only),
        peak("a peak late in a long game", truth.first_step_only, sizes=Sizes(9, 3, (2, 2))),
        peak("a peak that only a deviation reaches", truth.deviations_ignored, style="pure"),
        peak("a peak that the deviator steers to", truth.deviator_cannot_steer),
        peak("a peak that an earlier player sets", truth.last_deviator_only),
        peak("a peak that a later player sets", truth.first_deviator_only),
        peak("a peak that the last player sets", truth.last_player_never_deviates),
        peak("a cell of probability 1e-16", truth.divisor_floored, share=1e-16),
        hole("no data on a cell at the first step", truth.uncovered_cells_passed_over, thin=0),
        hole("no data on a cell at the last step", truth.uncovered_cells_passed_over, thin=-1),
        just("0/0 away from the first state", zeros, sizes=TWO, style="mixed"),
        just("0/0 where two players would have to deviate", zeros, sizes=THREE, style="pure"),
        just("0/0 in states that cannot be reached", zeros, sizes=TWO, style="gaps"),
        rare("no data behind a transition of 1e-18", dust, held_there=0),
        rare("no data behind an action of 1e-18", dust, held_there=0, through="strategy"),
        rare("a ratio of two tiny probabilities", dust, held_there=1e-21),
    ]
