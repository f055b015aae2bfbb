"""What good events are made of: a backup's error, its ratio to a bonus, and calibration.

Each `*_excess` is the largest |error|/bonus that it ranges over. An event that the bonus covers
those errors holds when that is at most 1.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from reference_impl import Array, Backup, Bonus, Cone, Game, InputError, Model, Play, Side
from reference_impl.numerics.arrays import divide

__all__ = ["backup_errors", "calibrate", "error_ratio"]

T = TypeVar("T")


def after(step: int, values: Array) -> Array:
    """V_{h+1} [..., S] from values [..., H, S]; it is 0 after the last step."""
    last = step + 1 == values.shape[-2]
    return np.zeros_like(values[..., 0, :]) if last else values[..., step + 1, :]


def true_q(game: Game, step: int, values: Array, player: int = 0) -> Array:
    """r + ⟨P, V_{h+1}⟩ in the true game: [..., S, J]."""
    return np.asarray(
        game.rewards[step, :, :, player] + game.expected_next(step, after(step, values))
    )


def cell_errors(game: Game, model: Model, step: int, values: Array, player: int = 0) -> Array:
    """r + ⟨P, V⟩ − r̂ − ⟨P̂, V⟩ on seen cells, and 0 on the others: [..., S, J]."""
    estimate = model.rewards[..., step, :, :, player] + model.expected_next(
        step, after(step, values)
    )
    return np.where(
        model.counts[..., step, :, :] > 0, true_q(game, step, values, player) - estimate, 0
    )


def backup_errors(game: Game, model: Model, values: Array, player: int = 0) -> Array:
    """r + ⟨P, V_{h+1}⟩ − r̂ − ⟨P̂, V_{h+1}⟩ for values [..., H, S], and 0 on unseen cells.

    The errors are [..., H, S, J]. V is 0 after the last step.
    """
    steps = [cell_errors(game, model, h, values, player) for h in range(game.sizes.horizon)]
    return np.stack(steps, axis=-3)


def play_excess(
    game: Game, model: Model, bonus: Bonus, plays: Sequence[Play], values: Array, player: int = 0
) -> Array:
    """The largest |error|/bonus of one play for each step, over steps, states and options: [...]"""
    ratios = []
    for h, play in enumerate(plays):
        error = abs(play.mean(cell_errors(game, model, h, values, player)))
        ratios.append(error_ratio(error, _width(model, bonus, h, values)(play)).max(axis=(-2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def every_mix_excess(game: Game, model: Model, bonus: Bonus, values: Array, mixer: int) -> Array:
    """The same over all of one player's mixes against each pure reply: [...].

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
    """About the least multiple of a bonus for which an event holds, and the run with it.

    `attempt(scale)` runs the algorithm with the bonus times `scale`. It returns the scale that
    this run's errors need, and the run. The errors depend on the scale through V, so the scale
    rises from 0, by at least a tenth each time, until it is enough.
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
    ahead = after(step, values)
    return bonus(Backup(model, step, 0, Side.LOWER, ahead, ahead)).width


def error_ratio(error: Array, bonus: Array) -> Array:
    """The multiple of the bonus that each error needs. An error of 0 or less needs none."""
    return np.where(error <= 0, 0, divide(error, bonus, at_zero=np.inf))
