"""Finite differences in every state at once. A state's values depend on its own mixes alone."""

from itertools import accumulate

import numpy as np

from reference_impl.numerics.arrays import Array
from reference_impl.numerics.newton import Simplices
from reference_impl.strategies import Mixes

DIFFERENCE = 1e-7


def by_player(players: Simplices, points: Array) -> Mixes:
    """Mixes laid end to end [..., ΣA_j], as one array [..., A_j] for each player."""
    ends = accumulate(players.lengths)
    return [points[..., end - size : end] for size, end in zip(players.lengths, ends, strict=True)]


def perturbed(players: Simplices, points: Array) -> Array:
    """Points [S, ΣA_j], and then each moved a little towards each action: [1 + ΣA_j, S, ΣA_j].

    The moved points are still mixes, so a bonus is never asked about anything else.
    """
    same_player = players.members.T @ players.members
    towards = np.eye(len(same_player))[:, None] - same_player[:, None] * points
    return np.concatenate([points[None], points + DIFFERENCE * towards])
