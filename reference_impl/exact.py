"""The truth in a known game (Cui & Du, section 2): values, best responses, Gap and equilibria."""

from collections.abc import Callable

import numpy as np

from reference_impl.games import Game
from reference_impl.numerics.arguments import as_strategy, game_sizes
from reference_impl.numerics.arrays import Array, move_first, without_noise
from reference_impl.numerics.cone import matrix_equilibria
from reference_impl.numerics.tables import batch_shape
from reference_impl.numerics.validation import InputError
from reference_impl.strategies import Play, Strategy, at_step

Gain = Callable[[int, Play], Array]
"""What a play earns at a step, in each state and for each of its options: [..., S, K]."""

ROUNDING_PER_STEP = 1e-9
"""How far rounding could put a best response below the strategy's own value."""


def expected_total(game: Game, strategy: Strategy, gain: Gain, deviator: int | None) -> Array:
    """E Σ_{t ≥ h} gain from each (h, s), where the deviator, if any, maximises it: [..., H, S]."""
    nothing = np.zeros((*batch_shape(strategy), game.sizes.states, 1))
    totals: list[Array] = []
    for h in reversed(range(game.sizes.horizon)):
        play = Play(at_step(strategy, h), deviator)
        ahead = play.mean(game.expected_next(h, totals[-1])) if totals else nothing
        totals.append((gain(h, play) + ahead).max(-1))
    return move_first(np.array(totals[::-1]), -2)


def reward_of(game: Game, player: int) -> Gain:
    """E_{a ∼ π} r_{h,j}(s, a)."""
    return lambda h, play: play.mean(game.rewards[h, :, :, player])


def values(game: Game, strategy: Strategy) -> Array:
    """V^π_{h,j}(s) = E_π Σ_{t ≥ h} r_{t,j}: [..., H, S, m].

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
    """
    strategy = as_strategy(game_sizes(game), strategy)

    def rewards(h: int, play: Play) -> Array:
        return np.array([reward_of(game, j)(h, play) for j in range(game.sizes.players)])

    return move_first(expected_total(game, strategy, rewards, None), -1)


def best_response_values(game: Game, strategy: Strategy) -> Array:
    """V^{*,π_−j}_{h,j}(s) = max over π_j of V^{π_j,π_−j}_{h,j}(s): [..., H, S, m].

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
    """
    strategy = as_strategy(game_sizes(game), strategy)
    players = range(game.sizes.players)
    by_player = [expected_total(game, strategy, reward_of(game, j), j) for j in players]
    return move_first(np.array(by_player), -1)


def gaps(game: Game, strategy: Strategy) -> Array:
    """What each player gains by deviating, V^{*,π_−j}_{1,j}(s_1) − V^π_{1,j}(s_1): [..., m].

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.
    """
    strategy = as_strategy(game_sizes(game), strategy)
    gains = best_response_values(game, strategy) - values(game, strategy)
    if gains.min() < -ROUNDING_PER_STEP * game.sizes.horizon:
        raise ArithmeticError(f"a best response loses {-gains.min():.3g}, more than rounding can")
    return np.asarray(np.maximum(gains[..., 0, game.initial_state, :], 0))


def gap(game: Game, strategy: Strategy) -> Array:
    """Gap(π) = Σ_j V^{*,π_−j}_{1,j}(s_1) − V^π_{1,j}(s_1), which is PMVI's SubOpt too: [...].

    Args:
        game: The true game.
        strategy: π, as an array [..., H, S, A_j] for each player.

    In matching pennies, if both players pick heads, the loser gains 1 by switching:

    >>> import reference_impl as ref
    >>> game = ref.matrix_game([[1, 0], [0, 1]])
    >>> float(gap(game, ref.pure_strategy(game.sizes, [0, 0])))
    1.0
    """
    return np.asarray(gaps(game, strategy).sum(-1))


def zero_sum_equilibrium(game: Game) -> Strategy:
    """An equilibrium (μ*, ν*) of a zero-sum game, by backward induction.

    Args:
        game: A game of two players whose rewards sum to 1.
    """
    sizes = game_sizes(game)
    if not game.is_zero_sum:
        raise InputError("game must have two players whose rewards sum to 1")
    mu, nu = (np.zeros((sizes.horizon, sizes.states, count)) for count in sizes.actions)
    value = np.zeros(sizes.states)
    for h in reversed(range(sizes.horizon)):
        q = game.rewards[h, :, :, 0] + game.expected_next(h, value)
        mu[h], nu[h] = map(without_noise, matrix_equilibria(sizes.matrices(q)))
        value = Play([mu[h], nu[h]]).mean(q)[:, 0]
    return [mu, nu]
