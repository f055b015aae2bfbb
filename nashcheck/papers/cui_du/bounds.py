"""Right sides that several of the paper's statements share."""

import numpy as np

import reference_impl as ref
from reference_impl import Array, Bonus, Game, Model, Strategy


def sbsm_excess(
    game: Game,
    strategy: Strategy,
    model: Model,
    bonus: Bonus,
    deviating_from: Strategy | None = None,
) -> Array:
    """Σ_j U_j + m U_0 (Lemma 23). U_j is for deviations from `strategy`, unless told otherwise."""
    players, centre = game.sizes.players, deviating_from or strategy
    deviations = sum(
        ref.expected_uncertainty(game, centre, model, bonus, j) for j in range(players)
    )
    return np.asarray(deviations + players * ref.expected_uncertainty(game, strategy, model, bonus))
