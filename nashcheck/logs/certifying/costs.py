"""Where lack of data costs most. It is a rough guide."""

import numpy as np

import reference_impl as ref
from nashcheck.logs.certifying.enclosure import Enclosure
from nashcheck.logs.certifying.model import LogModel
from reference_impl import Array, Play, Strategy
from reference_impl.numerics.arrays import divide

RADIUS = 1.7
"""A state's width is taken to be this times √(Σ_a π(a)²/n(a)), as Hoeffding's is at L = 6."""


def cell_costs(model: LogModel, strategy: Strategy, values: Enclosure, zero_sum: bool) -> Array:
    """Each cell's share of the uncertainty in the upper end: [H, S, J].

    That end follows each player's most promising deviation, and in a general-sum game the strategy
    too. A state costs the width that it adds, as often as those plays reach it.
    """
    players = range(model.sizes.players)
    costs = sum(_along(model, strategy, values, j) for j in players)
    if not zero_sum:
        costs = costs + len(players) * _along(model, strategy, values, None)
    return divide(costs, np.sum(costs))


def _along(model: LogModel, strategy: Strategy, values: Enclosure, deviator: int | None) -> Array:
    steps = slice(model.sizes.horizon)
    played, inverse = model.counts > 0, divide(1.0, model.counts)
    floor, ceiling = model.remaining(steps, deviator or 0)
    if deviator is not None:
        ahead = model.expected_next(steps, values.next_best(steps, deviator)[1])
        q = np.where(played, model.rewards[..., deviator] + ahead, ceiling)
        play = Play(strategy, deviator)
        promise = play.mean(q) + RADIUS * np.sqrt(play.squared.mean(inverse))
        best = np.where(model.legal[deviator], promise, -np.inf).argmax(-1)
        strategy = ref.deviate(strategy, deviator, np.arange(promise.shape[-1]) == best[..., None])

    weights = ref.joint(strategy)
    noise = weights**2 * inverse
    of_played = RADIUS * divide(noise, np.sqrt(noise.sum(-1, keepdims=True)))
    of_unplayed = weights * (ceiling - floor) / 2
    widths = np.where(played, np.minimum(of_played, of_unplayed), of_unplayed)
    return np.asarray(model.presence(weights)[..., None] * widths)
