"""The quantities in the papers' bounds: expected uncertainty, and the theorems' right sides."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.backups import Backup, Bonus, Side
from reference_impl.bonuses import general_sum_iota, zero_sum_iota
from reference_impl.empirical import Model, fewest_samples
from reference_impl.exact import Gain, expected_total
from reference_impl.games import Game
from reference_impl.numerics.arguments import as_features, as_strategy, game_sizes, sizes_of
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.validation import floats, indices
from reference_impl.pmvi import ridge
from reference_impl.strategies import Strategy


def width_of(model: Model, bonus: Bonus) -> Gain:
    """b_h(s, π), for a bonus that does not read the next step's values, as the paper's do not."""
    zeros = np.zeros(model.sizes.states)
    return lambda h, play: bonus(Backup(model, h, 0, Side.LOWER, zeros, zeros)).width(play)


def unseen_mass(model: Model) -> Gain:
    """Σ_{a ∉ K_h(s)} π(a)."""
    return lambda h, play: play.mean(np.where(model.counts[..., h, :, :] > 0, 0.0, 1.0))


def uncertainty(model: Model, bonus: Bonus) -> Gain:
    """b̂_h(s, π) = 2 b_h(s, π) + H Σ_{a ∉ K_h(s)} π(a) (sections 3.2 and 4.1)."""
    width = width_of(model, bonus)
    unplayed = unseen_mass(model)
    return lambda h, play: 2 * width(h, play) + model.sizes.horizon * unplayed(h, play)


def from_start(game: Game, strategy: Strategy, gain: Gain, deviator: int | None = None) -> Array:
    """E Σ_h gain from s_1: under π, or under the deviator's pure strategy that has most. [...]"""
    if deviator is not None:
        indices("deviator", deviator, game.sizes.players)
    totals = expected_total(game, as_strategy(game.sizes, strategy), gain, deviator)
    return totals[..., 0, game.initial_state]


def expected_uncertainty(
    game: Game, strategy: Strategy, model: Model, bonus: Bonus, deviator: int | None = None
) -> Array:
    """E_π Σ_h b̂_h, or its most over the deviator's pure strategies (Propositions 3 and 5).

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
        model: The empirical game, from `estimate`.
        bonus: The bonus b_h in b̂_h.
        deviator: The player who deviates from π, if any.
    """
    sizes_of(model, game_sizes(game))
    return from_start(game, strategy, uncertainty(model, bonus), deviator)


def sbmm_term(
    horizon: Any, states: Any, log_cover: Any, coefficient: Any, iota: Any, n: Any
) -> Any:
    """4 H² √(S log N(Π) Ĉ ι/n). The proof of Theorem 1 calls this with symbols."""
    return 4 * horizon**2 * np.sqrt(states * log_cover * coefficient * iota / n)


def sbmm_bound(model: Model, coefficient: ArrayLike, log_cover: float, delta: float) -> Array:
    """Theorem 1's statistical term, 4 H² √(S log N(Π) Ĉ ι/n): [...].

    Args:
        model: The empirical game, from `estimate`.
        coefficient: Ĉ, from `empirical_coefficient`.
        log_cover: log N(Π), the logarithm of the covering number.
        delta: The failure probability δ.
    """
    sizes = sizes_of(model)
    coefficient = floats("coefficient", coefficient)
    iota = zero_sum_iota(model, delta)
    n = fewest_samples(model)
    return np.asarray(sbmm_term(sizes.horizon, sizes.states, log_cover, coefficient, iota, n))


def sbsm_term(
    players: Any, horizon: Any, states: Any, log_cover: Any, coefficient: Any, iota: Any, n: Any
) -> Any:
    """4 m H² S √(Ĉ log N(Π) ι/n). The proof of Theorem 3 calls this with symbols."""
    return 4 * players * horizon**2 * states * np.sqrt(coefficient * log_cover * iota / n)


def sbsm_bound(model: Model, coefficient: ArrayLike, log_cover: float, delta: float) -> Array:
    """Theorem 3's statistical term, 4 m H² S √(Ĉ log N(Π) ι/n): [...].

    Args:
        model: The empirical game, from `estimate`.
        coefficient: Ĉ, from `empirical_coefficient`.
        log_cover: log N(Π), the logarithm of the covering number.
        delta: The failure probability δ.
    """
    sizes = sizes_of(model)
    coefficient = floats("coefficient", coefficient)
    iota = general_sum_iota(model, delta)
    n = fewest_samples(model)
    term = sbsm_term(sizes.players, sizes.horizon, sizes.states, log_cover, coefficient, iota, n)
    return np.asarray(term)


def feature_uncertainty(model: Model, features: ArrayLike) -> Gain:
    """√(φᵀ Λ_h⁻¹ φ), averaged over the play."""
    phi = as_features(model.sizes, features)
    return lambda h, play: play.mean(ridge(phi, model.counts[..., h, :, :]).uncertainty)


def relative_uncertainty(
    game: Game, equilibrium: Strategy, model: Model, features: ArrayLike
) -> Array:
    """PMVI's RU(D, s_1) at one equilibrium (π*, ν*): [...].

    It is the most of E Σ_h √(φ_hᵀ Λ_h⁻¹ φ_h) under any (π*, ν) or (π, ν*).
    The slides take the least over all equilibria, so this is an upper bound if there are several.

    Args:
        game: The true game.
        equilibrium: (π*, ν*).
        model: The empirical game, whose counts give Λ_h.
        features: φ [S, A, B, d].
    """
    sizes_of(model, game_sizes(game))
    gain = feature_uncertainty(model, features)
    return np.asarray(np.maximum(*(from_start(game, equilibrium, gain, j) for j in (0, 1))))
