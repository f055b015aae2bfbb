"""The polish: a descent in all steps together, with the gradient from the chain rule.

One backward pass gives each step's slopes, in its own mixes and in the next step's bounds. One
forward pass multiplies them up. So a gradient takes H evaluations of a stage, and not H² S ΣA_j.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from reference_impl.backups import Bonus
from reference_impl.empirical import Model
from reference_impl.numerics.arrays import Array, divide, onto_simplex
from reference_impl.numerics.newton import Simplices
from reference_impl.numerics.search.descent import DIFFERENCE, by_player, perturbed
from reference_impl.numerics.search.objective import relaxed_surrogate, stage_at
from reference_impl.strategies import Strategy

TEMPERATURES = (0.02, 0.004, 0.0008)
"""The best response's maximum is softened by these amounts in turn."""

TOLERANCE = 1e-6
"""A descent ends when an iteration gains less than this share of the surrogate."""


def polished(model: Model, bonus: Bonus, strategy: Strategy) -> Strategy:
    """Descend the relaxed surrogate as the temperature falls."""
    size = float(relaxed_surrogate(model, bonus, strategy, 0))
    for temperature in TEMPERATURES:
        if temperature * model.sizes.horizon < size:  # or the softening would drown the surrogate
            objective = partial(value_and_slopes, model, bonus, temperature=temperature)
            strategy = descend(objective, strategy, TOLERANCE * min(size, 1))
    return strategy


def value_and_slopes(
    model: Model, bonus: Bonus, strategy: Strategy, temperature: float
) -> tuple[float, Strategy]:
    """`relaxed_surrogate`, and its slope towards each action of each step and state."""
    sizes = model.sizes
    players = Simplices(sizes.actions)
    points = np.concatenate(strategy, axis=-1)
    _, states, size = points.shape
    # Bounds are [side, player, perturbation, state]. The perturbations are: none, each action, and
    # each next bound. A player's bounds read only their own next bounds, so all move together.
    shifts = np.eye(1 + size + 2 * states, 2 * states, -1 - size).reshape(-1, 2, states)
    shifts = DIFFERENCE * shifts.swapaxes(0, 1)[:, None]
    bounds = np.zeros((2, sizes.players, 1, states))
    slopes = []
    for h in reversed(range(sizes.horizon)):
        mixes = np.concatenate([perturbed(players, points[h]), points[[h] * 2 * states]])
        stage = stage_at(model, bonus, h, *(bounds + shifts))
        found: Array = np.array(stage.bounds(by_player(players, mixes), temperature))
        bounds = found[:, :, :1]
        slopes.append((found[:, :, 1:] - bounds) / DIFFERENCE)

    influence = np.multiply.outer([[-1] * sizes.players, [1] * sizes.players], model.start)
    value = float((influence * bounds[:, :, 0]).sum())
    gradient = []
    for slope in reversed(slopes):
        gradient.append(np.einsum("ijs,ijas->sa", influence, slope[:, :, :size]))
        passed_on = np.einsum("ijs,ijts->jt", influence, slope[:, :, size:])
        influence = passed_on.reshape(-1, 2, states).swapaxes(0, 1)
    return value, by_player(players, np.array(gradient))


def descend(
    objective: Callable[[Strategy], tuple[float, Strategy]], start: Strategy, tolerance: float
) -> Strategy:
    """L-BFGS-B on weights in [0, 1], which are normalised into mixes.

    `objective` gives a value, and its slopes towards each action.
    """
    from scipy.optimize import Bounds, minimize  # slow to import

    def weights_in(vector: Array) -> list[Array]:
        pieces = np.split(vector, np.cumsum([part.size for part in start[:-1]], dtype=int))
        return [piece.reshape(part.shape) for piece, part in zip(pieces, start, strict=True)]

    def value_and_gradient(vector: Array) -> tuple[float, Array]:
        weights = weights_in(vector)
        value, slopes = objective([onto_simplex(part) for part in weights])
        totals = [part.sum(-1, keepdims=True) for part in weights]
        return value, np.concatenate(list(map(divide, slopes, totals)), axis=None)

    first = np.concatenate(start, axis=None)
    options = {"maxiter": 40, "ftol": tolerance}
    found = minimize(
        value_and_gradient, first, jac=True, method="L-BFGS-B", bounds=Bounds(0, 1), options=options
    )
    return [onto_simplex(part) for part in weights_in(found.x)]
