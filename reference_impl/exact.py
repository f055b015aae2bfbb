"""The truth in a known game: values, best responses, Gap and the zero-sum equilibrium."""

from collections.abc import Callable

import numpy as np

from reference_impl.arrays import Array, InputError
from reference_impl.games import Game
from reference_impl.solvers.linear import matrix_equilibria
from reference_impl.strategies import Play, Strategy, as_strategy, at_step, batch_shape

Gain = Callable[[int, Play], Array]
"""What a play earns at a step, in each state and for each of its options: [..., S, K]."""

DUST = 1e-9
"""A solver's probabilities below this stand for 0."""


def expected_total(game: Game, strategy: Strategy, gain: Gain, deviator: int | None) -> Array:
    """E Σ_{t ≥ h} gain from each (h, s), where the deviator, if any, maximises it: [..., H, S]."""
    nothing = np.zeros((*batch_shape(strategy), game.sizes.states, 1))
    totals: list[Array] = []
    for h in reversed(range(game.sizes.horizon)):
        play = Play(at_step(strategy, h), deviator)
        ahead = play.mean(game.expected_next(h, totals[-1])) if totals else nothing
        totals.append((gain(h, play) + ahead).max(-1))
    return np.stack(totals[::-1], axis=-2)


def reward_of(game: Game, player: int) -> Gain:
    return lambda h, play: play.mean(game.rewards[h, :, :, player])


def values(game: Game, strategy: Strategy) -> Array:
    """V^π_{h,j}(s): [..., H, S, m]."""
    strategy, players = as_strategy(game.sizes, strategy), range(game.sizes.players)

    def rewards(h: int, play: Play) -> Array:
        return np.array([reward_of(game, j)(h, play) for j in players])

    return np.moveaxis(expected_total(game, strategy, rewards, None), 0, -1)


def best_response_values(game: Game, strategy: Strategy) -> Array:
    """V^{*,π_−j}_{h,j}(s): [..., H, S, m]."""
    strategy, players = as_strategy(game.sizes, strategy), range(game.sizes.players)
    return np.stack([expected_total(game, strategy, reward_of(game, j), j) for j in players], -1)


def gaps(game: Game, strategy: Strategy) -> Array:
    """What each player gains by deviating, V^{*,π_−j}_{1,j}(s_1) − V^π_{1,j}(s_1): [..., m]."""
    gains = best_response_values(game, strategy) - values(game, strategy)
    if gains.min() < -DUST * game.sizes.horizon:
        raise ArithmeticError(f"a best response loses {-gains.min():.3g}, more than rounding can")
    return np.asarray(np.maximum(gains[..., 0, game.initial_state, :], 0))


def gap(game: Game, strategy: Strategy) -> Array:
    """Gap(π), the sum of the players' gains: [...]."""
    return np.asarray(gaps(game, strategy).sum(-1))


def zero_sum_equilibrium(game: Game) -> Strategy:
    """An equilibrium (μ*, ν*) of a zero-sum game, by backward induction."""
    if not game.is_zero_sum:
        raise InputError("game must have two players whose rewards sum to 1")
    sizes = game.sizes
    mu, nu = (np.zeros((sizes.horizon, sizes.states, count)) for count in sizes.actions)
    value = np.zeros(sizes.states)
    for h in reversed(range(sizes.horizon)):
        q = game.rewards[h, :, :, 0] + game.expected_next(h, value)
        mu[h], nu[h] = map(without_dust, matrix_equilibria(q.reshape(-1, *sizes.actions)))
        value = Play([mu[h], nu[h]]).mean(q)[:, 0]
    return [mu, nu]


def without_dust(mixes: Array) -> Array:
    """Mixes with a solver's rounding noise set to 0."""
    kept = np.where(mixes < DUST, 0, mixes)
    return np.asarray(kept / kept.sum(-1, keepdims=True))
