"""How well data covers a strategy's deviations: occupancies, C(π) and Ĉ(π)."""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.empirical import Model, fewest_samples
from reference_impl.games import Game
from reference_impl.numerics.arguments import as_distribution, as_strategy, game_sizes, sizes_of
from reference_impl.numerics.arrays import Array, divide, joint
from reference_impl.numerics.tables import batch_shape
from reference_impl.strategies import Play, Strategy, at_step, deviate


def occupancy(game: Game, strategy: Strategy) -> Array:
    """d^π_h(s, a), the probability of each cell: [..., H, S, J].

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
    """
    cells = joint(as_strategy(game_sizes(game), strategy))
    present = np.arange(game.sizes.states) == game.initial_state
    for h in range(game.sizes.horizon):
        cells[..., h, :, :] *= present[..., None]
        present = np.einsum("...sa,sat->...t", cells[..., h, :, :], game.transitions[h])
    return cells


def reach(game: Game, strategy: Strategy, player: int) -> Array:
    """The player's best probability, against π_−j, of being in s at step h: [..., H, S]."""
    sizes = game.sizes
    best = np.zeros((*batch_shape(strategy), sizes.horizon, sizes.states))
    for target_step in range(sizes.horizon):
        # One backward induction for each target state, along the second-last axis.
        chance = np.eye(sizes.states)
        for h in reversed(range(target_step)):
            play = Play([mix[..., None, :, :] for mix in at_step(strategy, h)], player)
            chance = play.mean(np.tensordot(chance, game.transitions[h], (-1, -1))).max(-1)
        best[..., target_step, :] = chance[..., game.initial_state]
    return best


def unilateral_occupancy(game: Game, strategy: Strategy) -> Array:
    """The most of d_h^{π'_j, π_−j}(s, a) over players j and deviations π'_j: [..., H, S, J].

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
    """
    strategy = as_strategy(game_sizes(game), strategy)
    by_player = [
        reach(game, strategy, j)[..., None] * joint(deviate(strategy, j, np.ones_like(part)))
        for j, part in enumerate(strategy)
    ]
    return np.asarray(np.max(by_player, axis=0))


def largest_ratio(needed: Array, held: Array) -> Array:
    """The most of needed/held over the cells, where 0/0 is 0 and x/0 infinite: [...]."""
    with np.errstate(over="ignore"):
        ratios = np.where(needed > 0, divide(needed, held, at_zero=np.inf), 0)
    return np.asarray(ratios.max(axis=(-3, -2, -1)))


def unilateral_coefficient(game: Game, strategy: Strategy, distribution: ArrayLike) -> Array:
    """Definition 2: C(π) = max over h, j, π′_j, s, a of d_h^{π′_j,π_−j}(s, a)/d_h(s, a). [...]

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
        distribution: The data distribution d_h(s, a), as [H, S, J] or [H, S, A_1, ..., A_m].
    """
    held = as_distribution(game_sizes(game), distribution)
    return largest_ratio(unilateral_occupancy(game, strategy), held)


def empirical_coefficient(game: Game, strategy: Strategy, model: Model) -> Array:
    """Definition 3: Ĉ(π) is C(π) with d̂_h(s, a) = n_h(s, a)/n in place of d_h. [...]

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
        model: The empirical game, whose counts give d̂_h.
    """
    sizes_of(model, game_sizes(game))
    held = model.counts / fewest_samples(model)[..., None, None, None]
    return largest_ratio(unilateral_occupancy(game, strategy), held)
