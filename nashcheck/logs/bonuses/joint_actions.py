"""Tables of joint actions, as the options of a `Play` meet them.

Each joint action belongs to one option: the deviator's own action, or the only one there is.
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
