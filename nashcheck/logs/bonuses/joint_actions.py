"""Tables [..., S, J] over joint actions, grouped by one player's own action.

A `Play` with a deviator has one *option* for each of that player's actions, and each joint action
belongs to one of them. A `Play` without a deviator has a single option.
"""

import numpy as np

from reference_impl import Array, Play, joint


def chances(play: Play) -> Array:
    """The chance of each joint action under its option: [..., S, J]."""
    mixes = list(play.mixes)
    if play.deviator is not None:
        mixes[play.deviator] = np.ones_like(mixes[play.deviator])
    return joint(mixes)


def greatest(play: Play, table: Array) -> Array:
    """The greatest entry among each option's joint actions: [..., S, J] to [..., S, K]."""
    actions = [mix.shape[-1] for mix in play.mixes]
    others = tuple(j - len(actions) for j in range(len(actions)) if j != play.deviator)
    by_player = table.reshape(*table.shape[:-1], *actions)
    return np.asarray(by_player.max(others).reshape(*table.shape[:-1], -1))


def own_counts(counts: Array, actions: tuple[int, ...]) -> list[Array]:
    """How often each player took each action: [..., J] to one array [..., A_j] for each."""
    by_player = counts.reshape(*counts.shape[:-1], *actions)
    axes = range(-len(actions), 0)
    return [by_player.sum(tuple(other for other in axes if other != own)) for own in axes]
