"""Mistakes in the exact quantities of a known game."""

from typing import Any

from nashcheck.mistakes.base import Function, mistake
from reference_impl import Game, Strategy, coverage, exact


@mistake("a Gap that is the largest gain of one player, not the sum", exact.gap)
def gap_is_largest_gain(true: Function, game: Game, strategy: Strategy) -> Any:
    return exact.gaps(game, strategy).max(-1)


@mistake("a coefficient of the strategy alone, with no deviations", coverage.unilateral_occupancy)
def deviations_ignored(true: Function, game: Game, strategy: Strategy) -> Any:
    return coverage.occupancy(game, strategy)


@mistake("a coefficient whose deviator cannot steer towards a state", coverage.reach)
def deviator_cannot_steer(true: Function, game: Game, strategy: Strategy, player: int) -> Any:
    return coverage.occupancy(game, strategy).sum(-1)
