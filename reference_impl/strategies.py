"""Product strategies (Cui & Du, section 2), and expectations under them.

A *mix* is one player's distribution over their own actions in one step and state: the paper's
π_{h,j}^s, or μ_h^s and ν_h^s. A player's *part* of a strategy holds all of that player's mixes.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.games import Sizes
from reference_impl.numerics.arrays import Array, averager
from reference_impl.numerics.validation import (
    InputError,
    indices,
    require_players,
    require_record,
    require_shape,
)

Strategy = Sequence[Array]
"""π: for each player j, an array [..., H, S, A_j]."""

Mixes = Sequence[Array]
"""π_h: for each player j, an array [..., S, A_j]."""


@dataclass(frozen=True)
class Play:
    """How the players act at one step: by π_h, or by (a_j, π_{h,−j}) if player j is the deviator.

    A deviator tries each of their actions a_j, so results have a last axis of length K = A_j.
    With no deviator, K = 1.

    Args:
        mixes: π_h, as an array [..., S, A_j] for each player.
        deviator: The player j, if any.
        states: The states that `mixes` are for. Only the local search ever leaves some out.

    >>> mixes = [np.array([[0.5, 0.5]]), np.array([[0.25, 0.75]])]  # one state
    >>> q = np.array([[4, 0, 8, 4]])  # the matrix [[4, 0], [8, 4]], flat
    >>> Play(mixes).mean(q)
    array([[3.]])
    >>> Play(mixes, deviator=0).mean(q)
    array([[1., 5.]])
    """

    mixes: Mixes
    deviator: int | None = None
    states: slice | Array = field(default_factory=lambda: slice(None))
    _average: Callable[[Array], Array] = field(init=False, repr=False, compare=False)
    _mapped: dict[Hashable, "Play"] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        vars(self).update(_average=averager(self.mixes, self.deviator), _mapped={})

    def mean(self, table: Array) -> Array:
        """E_{a ∼ π} table(s, a) = Σ_a π(a) table(s, a): from [..., S, J] to [..., S, K]."""
        return self._average(table[..., self.states, :])

    @property
    def squared(self) -> "Play":
        """The play whose `mean` is Σ_a π(a)² table(s, a), as in the bonus."""
        return self.map(np.square)

    def map(self, function: Callable[..., Array], *arguments: Hashable) -> "Play":
        """The same play with `function(π_j, *arguments)` in place of each π_j.

        The function must map 0 to 0 and 1 to 1, which are a deviator's probabilities. The result is
        kept, since every backup of a step asks for it.
        """
        key = function, arguments
        if key not in self._mapped:
            mixes = [
                mix if j == self.deviator else function(mix, *arguments)
                for j, mix in enumerate(self.mixes)
            ]
            self._mapped[key] = Play(mixes, self.deviator, self.states)
        return self._mapped[key]


def at_step(strategy: Strategy, step: int) -> Mixes:
    """π_h: each player's mixes at this step, [..., S, A_j]."""
    return [part[..., step, :, :] for part in strategy]


def deviate(strategy: Strategy, player: int, part: Array) -> Strategy:
    """(π'_j, π_−j): a strategy with one player's part replaced.

    Args:
        strategy: π.
        player: j.
        part: π'_j [..., H, S, A_j].
    """
    if player not in range(len(strategy)):
        raise InputError(f"player is {player}, but the players are 0 to {len(strategy) - 1}")
    return [*strategy[:player], part, *strategy[player + 1 :]]


def uniform_strategy(sizes: Sizes) -> Strategy:
    """The strategy in which every player picks every action with equal probability.

    Args:
        sizes: The game's sizes.
    """
    require_record("sizes", sizes)
    return [np.full((sizes.horizon, sizes.states, count), 1 / count) for count in sizes.actions]


def pure_strategy(sizes: Sizes, choices: Sequence[ArrayLike]) -> Strategy:
    """The strategy in which every player plays given actions.

    Args:
        sizes: The game's sizes.
        choices: For each player, one action, or one for each step and state [..., H, S].
    """
    require_record("sizes", sizes)
    require_players("choices", choices, sizes.players)
    parts = []
    for player, count in enumerate(sizes.actions):
        chosen = indices(f"choices[{player}]", choices[player], count)
        shape = (*chosen.shape[:-2], sizes.horizon, sizes.states)
        if chosen.ndim:
            require_shape(f"choices[{player}]", chosen, shape, "[H][S]")
        parts.append(np.eye(count)[np.broadcast_to(chosen, shape)])
    return parts


def stack_strategies(strategies: Sequence[Strategy]) -> Strategy:
    """Several strategies as one, along a new first axis."""
    return [np.stack(parts) for parts in zip(*strategies, strict=True)]
