"""Mistakes in the exact quantities of a known game."""

from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, mistake
from reference_impl import Array, Game, Play, Strategy, coverage, exact, strategies


@mistake("a Gap that is the largest gain of one player, not the sum", exact.gap)
def gap_is_largest_gain(true: Function, game: Game, strategy: Strategy) -> Any:
    return exact.gaps(game, strategy).max(-1)


@mistake("a coefficient of the strategy alone, with no deviations", coverage.unilateral_occupancy)
def deviations_ignored(true: Function, game: Game, strategy: Strategy) -> Any:
    return coverage.occupancy(game, strategy)


@mistake("a coefficient whose deviator cannot steer towards a state", coverage.reach)
def deviator_cannot_steer(true: Function, game: Game, strategy: Strategy, player: int) -> Any:
    return coverage.occupancy(game, strategy).sum(-1)


@mistake("a Gap that is the mean of the players' gains, not the sum", exact.gap)
def gap_is_mean_gain(true: Function, game: Game, strategy: Strategy) -> Any:
    return exact.gaps(game, strategy).mean(-1)


@mistake("a Gap that adds up the first two players only", exact.gap)
def gap_of_two_players(true: Function, game: Game, strategy: Strategy) -> Any:
    return exact.gaps(game, strategy)[..., :2].sum(-1)


@mistake("a Gap that is taken as 0 when it is below 0.0001", exact.gap)
def small_gap_dropped(true: Function, game: Game, strategy: Strategy) -> Any:
    gap = true(game, strategy)
    return np.where(gap < 1e-4, 0, gap)


@mistake("a best response that deviates at one step only", exact.best_response_values)
def deviates_once(true: Function, game: Game, strategy: Strategy) -> Any:
    values = exact.values(game, strategy)
    best = np.zeros_like(values)
    for h, j in np.ndindex(game.sizes.horizon, game.sizes.players):
        ahead = game.expected_next(h, values[..., h + 1 : h + 2, :, j].sum(-2))
        play = Play(strategies.at_step(strategy, h), j)
        best[..., h, :, j] = play.mean(game.rewards[h, ..., j] + ahead).max(-1)
    return best


@mistake("a coefficient that looks at the first step only", coverage.largest_ratio)
def first_step_only(true: Function, needed: Array, held: Array) -> Any:
    return true(needed[..., :1, :, :], held[..., :1, :, :])


@mistake("a coefficient that looks at the last step only", coverage.largest_ratio)
def last_step_only(true: Function, needed: Array, held: Array) -> Any:
    return true(needed[..., -1:, :, :], held[..., -1:, :, :])


@mistake("a coefficient in which 0/0 is infinite", coverage.largest_ratio)
def zero_over_zero_infinite(true: Function, needed: Array, held: Array) -> Any:
    return true(needed + (held == 0), held)


@mistake("a coefficient that passes over cells with no data", coverage.largest_ratio)
def uncovered_cells_passed_over(true: Function, needed: Array, held: Array) -> Any:
    return true(needed * (held > 0), held)


@mistake("a coefficient that takes occupancies below 1e-12 as 0", coverage.largest_ratio)
def rare_cells_dropped(true: Function, needed: Array, held: Array) -> Any:
    return true(needed * (needed >= 1e-12), held)


@mistake("a coefficient whose divisor is at least 1e-12", coverage.largest_ratio)
def divisor_floored(true: Function, needed: Array, held: Array) -> Any:
    return true(needed, np.maximum(held, 1e-12))


@mistake("a coefficient in which only the first player deviates", coverage.reach)
def first_deviator_only(true: Function, game: Game, strategy: Strategy, player: int) -> Any:
    return true(game, strategy, player) * (player == 0)


@mistake("a coefficient in which only the last player deviates", coverage.reach)
def last_deviator_only(true: Function, game: Game, strategy: Strategy, player: int) -> Any:
    return true(game, strategy, player) * (player == game.sizes.players - 1)


@mistake("a coefficient in which the last player never deviates", coverage.reach)
def last_player_never_deviates(true: Function, game: Game, strategy: Strategy, player: int) -> Any:
    return true(game, strategy, player) * (player < game.sizes.players - 1)


@mistake("a true best response that never tries the last action", exact.expected_total)
def last_action_untried(
    true: Function, game: Game, strategy: Strategy, gain: exact.Gain, deviator: int | None
) -> Any:
    def deterred(step: int, play: Play) -> Array:
        gains = gain(step, play).copy()
        gains[..., 1:][..., -1:] = -np.inf
        return gains

    return true(game, strategy, deterred, deviator)
