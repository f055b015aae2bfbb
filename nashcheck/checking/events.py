"""What good events are made of: true backups, their estimates' errors, and calibration.

Each `*_excess` is the largest |error|/bonus that it ranges over. An event that the bonus covers
those errors holds when that is at most 1.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

import reference_impl as ref
from reference_impl import (
    Array,
    Backup,
    Bonus,
    Cone,
    Game,
    InputError,
    Model,
    Play,
    Side,
    Sizes,
    Strategy,
)
from reference_impl.numerics.arrays import divide

__all__ = ["backup_errors", "calibrate", "error_ratio"]

T = TypeVar("T")


def next_values(step: int, values: Array) -> Array:
    """V_{h+1} [..., S] from values [..., H, S]; it is 0 after the last step."""
    last = step + 1 == values.shape[-2]
    return np.zeros_like(values[..., 0, :]) if last else values[..., step + 1, :]


def true_q(game: Game, step: int, values: Array, player: int = 0) -> Array:
    """One player's r + ⟨P, V_{h+1}⟩ in the true game, for values [..., H, S]: [..., S, J]."""
    return np.asarray(
        game.rewards[step, :, :, player] + game.expected_next(step, next_values(step, values))
    )


def cell_errors(game: Game, model: Model, step: int, values: Array, player: int = 0) -> Array:
    """r + ⟨P, V⟩ − r̂ − ⟨P̂, V⟩ at one step, and 0 on unplayed cells: [..., S, J]."""
    estimate = model.rewards[..., step, :, :, player] + model.expected_next(
        step, next_values(step, values)
    )
    return np.where(
        model.counts[..., step, :, :] > 0, true_q(game, step, values, player) - estimate, 0
    )


def backup_errors(game: Game, model: Model, values: Array, player: int = 0) -> Array:
    """The error r + ⟨P, V_{h+1}⟩ − r̂ − ⟨P̂, V_{h+1}⟩ of each cell's estimated backup.

    Args:
        game: The true game.
        model: The empirical game, or a batch of them.
        values: The values V [..., H, S]. They are 0 after the last step.
        player: Whose rewards are used, counted from 0.

    Returns:
        The errors [..., H, S, J], which are 0 on unplayed cells.
    """
    steps = [cell_errors(game, model, h, values, player) for h in range(game.sizes.horizon)]
    return np.stack(steps, axis=-3)


def play_excess(
    game: Game, model: Model, bonus: Bonus, plays: Sequence[Play], values: Array, player: int = 0
) -> Array:
    """The largest |error|/bonus over all steps and states, where step h plays `plays[h]`: [...]."""
    ratios = []
    for h, play in enumerate(plays):
        error = abs(play.mean(cell_errors(game, model, h, values, player)))
        ratios.append(error_ratio(error, _width(model, bonus, h, values)(play)).max(axis=(-2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def every_mix_excess(game: Game, model: Model, bonus: Bonus, values: Array, mixer: int) -> Array:
    """The largest |error|/bonus over all mixes of the player `mixer` and all pure replies: [...].

    By Cauchy–Schwarz, sup_μ |μ·e|/√(Σ μ² q) = √(Σ e²/q) over the positive errors or the negative
    ones. The bonus's constant term is left out, which errs towards a larger excess.
    """
    ratios = []
    for h in range(game.sizes.horizon):
        cone, errors = _width(model, bonus, h, values), cell_errors(game, model, h, values)
        assert isinstance(cone, Cone)
        for part in (errors.clip(0), (-errors).clip(0)):
            squares = error_ratio(part**2, cone.quadratic).reshape(
                *errors.shape[:-1], *game.sizes.actions
            )
            ratios.append(np.sqrt(squares.sum(axis=mixer - 2)).max(axis=(-2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def calibrate(attempt: Callable[[float], tuple[Array | float, T]]) -> tuple[float, T]:
    """Find about the least multiple of a bonus for which a good event holds.

    The errors depend on the multiple through V. So it rises from 0, by at least a tenth each time,
    until it is enough.

    Args:
        attempt: Takes a multiple, and runs the algorithm with the bonus scaled by it. It returns
            the multiple that this run's errors need, and any result of the run.

    Returns:
        The final multiple, and the result of the run with it.

    Raises:
        InputError: If no finite multiple is enough.
    """
    scale = 0.0
    while True:
        needed, result = attempt(scale)
        if needed <= scale:
            return scale, result
        scale = max(1.02 * float(needed), 1.1 * scale)
        if not np.isfinite(scale):
            raise InputError(f"no multiple of the bonus covers the errors: they need {needed}")


def _width(model: Model, bonus: Bonus, step: int, values: Array) -> Callable[[Play], Array]:
    """The first player's bonus at this step, as a function of the mixes played."""
    ahead = next_values(step, values)
    return bonus(Backup(model, step, 0, Side.LOWER, ahead, ahead)).width


def error_ratio(error: Array, bonus: Array) -> Array:
    """The multiple of the bonus that would cover each error.

    Args:
        error: The errors. One that is 0 or less needs no bonus.
        bonus: The unscaled bonus, which broadcasts against them.

    Returns:
        error/bonus, which is infinite where a positive error has a bonus of 0.
    """
    return np.where(error <= 0, 0, divide(error, bonus, at_zero=np.inf))


def steps_left(sizes: Sizes) -> Array:
    """H − h + 1, the largest value that is possible at each step: [H, 1]."""
    return np.arange(sizes.horizon, 0, -1)[:, None]


def exploited_values(game: Game, strategy: Strategy) -> tuple[Array, Array]:
    """V^{μ,*} and V^{*,ν}: the first player's values [..., H, S] when either one replies best.

    The game must be zero-sum.
    """
    best = ref.best_response_values(game, strategy)
    return steps_left(game.sizes) - best[..., 1], best[..., 0]
