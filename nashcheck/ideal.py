"""The empirical game of data with no noise, which shows what a bonus alone does."""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl import Game, Model
from reference_impl.empirical import EmpiricalGame


def noiseless_model(game: Game, counts: ArrayLike = 1.0) -> Model:
    """r̂ = r and P̂ = P on the seen cells, with `counts` broadcast to [..., H, S, J]."""
    visits = np.asarray(counts, dtype=float) * np.ones(game.sizes.cells)
    seen = visits[..., None] > 0
    return EmpiricalGame(
        sizes=game.sizes,
        counts=visits,
        samples=visits.sum(axis=(-2, -1)),
        rewards=game.rewards * seen,
        transitions=game.transitions * seen,
        start=np.eye(game.sizes.states)[game.initial_state],
    )
