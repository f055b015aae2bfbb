"""The polish of all steps together, with the gradient from the chain rule.

One backward pass gives each step's slopes, in its own mixes and in the next step's bounds. One
forward pass multiplies them up. So a gradient takes H evaluations of a stage, and not H² S ΣA_j.
"""

from functools import partial

import numpy as np

from nashcheck.solvers.newton import Simplices
from nashcheck.solvers.nudges import by_player, nudged
from reference_impl import Array, Bonus, Model, Strategy
from reference_impl.algorithms.local_search import TEMPERATURES, relaxed_surrogate, stage_at
from reference_impl.solvers.descent import DIFFERENCE, lower_by_gradient

MOST_STATES = 32
"""A `Model` shows P̂ one vector at a time, so slopes cost S² a step. Larger games go unpolished."""

TOLERANCE = 1e-6
"""A descent ends when an iteration gains less than this share of the surrogate."""


def polish_by_chain_rule(model: Model, bonus: Bonus, strategy: Strategy) -> Strategy:
    """Descend the relaxed surrogate as the temperature falls. One step needs no polish."""
    if model.sizes.horizon == 1 or model.sizes.states > MOST_STATES:
        return strategy
    size = float(relaxed_surrogate(model, bonus, strategy, 0))
    for temperature in TEMPERATURES:
        if temperature * model.sizes.horizon < size:  # or the softening would drown the surrogate
            objective = partial(value_and_slopes, model, bonus, temperature=temperature)
            strategy = lower_by_gradient(objective, strategy, TOLERANCE * min(size, 1))
    return strategy


def value_and_slopes(
    model: Model, bonus: Bonus, strategy: Strategy, temperature: float
) -> tuple[float, Strategy]:
    """`relaxed_surrogate`, and its slope towards each action of each step and state."""
    sizes, players = model.sizes, Simplices(model.sizes.actions)
    points = np.concatenate(strategy, axis=-1)
    _, states, size = points.shape
    # Bounds are [side, player, nudge, state]. The nudges: none, each action, each next bound.
    # A player's bounds depend on that player's next bounds alone, so all are nudged together.
    shifts = np.eye(1 + size + 2 * states, 2 * states, -1 - size).reshape(-1, 2, states)
    shifts = DIFFERENCE * shifts.swapaxes(0, 1)[:, None]
    bounds, slopes = np.zeros((2, sizes.players, 1, states)), []
    for h in reversed(range(sizes.horizon)):
        mixes = np.concatenate([nudged(players, points[h]), points[[h] * 2 * states]])
        stage = stage_at(model, bonus, h, *(bounds + shifts))
        found: Array = np.array(stage.bounds(by_player(players, mixes), temperature))
        bounds = found[:, :, :1]
        slopes.append((found[:, :, 1:] - bounds) / DIFFERENCE)

    influence = np.multiply.outer([[-1] * sizes.players, [1] * sizes.players], model.start)
    value, gradient = float((influence * bounds[:, :, 0]).sum()), []
    for slope in reversed(slopes):
        gradient.append(np.einsum("ijs,ijas->sa", influence, slope[:, :, :size]))
        passed_on = np.einsum("ijs,ijts->jt", influence, slope[:, :, size:])
        influence = passed_on.reshape(-1, 2, states).swapaxes(0, 1)
    return value, by_player(players, np.array(gradient))
