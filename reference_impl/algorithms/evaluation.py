"""Algorithms 2 and 3 of Cui & Du, and the surrogate for Gap that they give."""

from dataclasses import dataclass

import numpy as np

from reference_impl.arrays import Array
from reference_impl.backups import Backup, Bonus, Side, project, stage_value
from reference_impl.empirical import Model, sizes_of
from reference_impl.strategies import Play, Strategy, as_strategy, at_step, batch_shape


@dataclass(frozen=True, eq=False)
class ValueBounds:
    """V̲^π and V̄^π: [..., H, S, m]."""

    lower: Array
    upper: Array


def evaluate(model: Model, strategy: Strategy, bonus: Bonus) -> ValueBounds:
    """Algorithm 2, for every player: a pessimistic and an optimistic value of the strategy."""
    sizes, strategy = model.sizes, as_strategy(sizes_of(model), strategy)
    lower, upper = _zero_values(model, strategy), _zero_values(model, strategy)
    for h in reversed(range(sizes.horizon)):
        play = Play(at_step(strategy, h))
        for j in range(sizes.players):
            ahead = lower[..., h + 1, :, j], upper[..., h + 1, :, j]
            pessimistic = stage_value(Backup(model, h, j, Side.LOWER, *ahead), bonus)
            optimistic = stage_value(Backup(model, h, j, Side.UPPER, *ahead), bonus)
            lower[..., h, :, j] = project(pessimistic(play)[..., 0], sizes, h)
            upper[..., h, :, j] = project(optimistic(play)[..., 0], sizes, h)
    return ValueBounds(lower[..., :-1, :, :], upper[..., :-1, :, :])


def optimistic_best_response(
    model: Model, strategy: Strategy, bonus: Bonus, known_lower: Array | float = 0.0
) -> Array:
    """Algorithm 3, for every player: V̄^{*,π_−j} [..., H, S, m].

    `known_lower` bounds the true values from below. The paper's bonuses do not read it.
    """
    sizes, strategy = model.sizes, as_strategy(sizes_of(model), strategy)
    lower, upper = _zero_values(model, strategy), _zero_values(model, strategy)
    lower[..., :-1, :, :] = known_lower
    for h in reversed(range(sizes.horizon)):
        for j in range(sizes.players):
            ahead = lower[..., h + 1, :, j], upper[..., h + 1, :, j]
            optimistic = stage_value(Backup(model, h, j, Side.UPPER, *ahead), bonus)
            by_action = optimistic(Play(at_step(strategy, h), deviator=j))  # eq. 15
            upper[..., h, :, j] = project(best_action_value(by_action), sizes, h)
    return upper[..., :-1, :, :]


def best_action_value(by_action: Array) -> Array:
    """The most over pure actions, which by convexity is the most over mixes (Proposition 4)."""
    return np.asarray(by_action.max(-1))


def surrogates(model: Model, strategy: Strategy, bonus: Bonus) -> Array:
    """V̄^{*,π_−j}_{1,j}(s_1) − V̲^π_{1,j}(s_1), for each player: [..., m]."""
    lower = evaluate(model, strategy, bonus).lower
    upper = optimistic_best_response(model, strategy, bonus, lower)
    return np.asarray(model.start @ (upper - lower)[..., 0, :, :])


def surrogate(model: Model, strategy: Strategy, bonus: Bonus) -> Array:
    """The objective of Algorithm 4, which bounds Gap(π) on the good event: [...]."""
    return np.asarray(surrogates(model, strategy, bonus).sum(-1))


def _zero_values(model: Model, strategy: Strategy) -> Array:
    """[..., H + 1, S, m], whose last step is V_{H+1} = 0."""
    sizes, batch = model.sizes, batch_shape([model.counts, *strategy])
    return np.zeros((*batch, sizes.horizon + 1, sizes.states, sizes.players))
