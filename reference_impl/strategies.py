"""Product strategies, and means of a table under them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.arrays import Array, InputError, distributions, indices, numbers, require_shape
from reference_impl.games import Sizes

Strategy = Sequence[Array]
"""π: for each player j, an array [..., H, S, A_j]."""

Mixes = Sequence[Array]
"""π_h: for each player j, an array [..., S, A_j]."""


def as_strategy(sizes: Sizes, strategy: Sequence[ArrayLike], name: str = "strategy") -> Strategy:
    """`strategy`, checked against the game's sizes."""
    _require_players(name, strategy, sizes)
    checked = []
    for player, actions in enumerate(sizes.actions):
        part = numbers(f"{name}[{player}]", strategy[player])
        shape = (*part.shape[:-3], sizes.horizon, sizes.states, actions)
        require_shape(f"{name}[{player}]", part, shape, "[H][S][Aj]")
        checked.append(distributions(f"{name}[{player}]", part))
    return checked


def uniform_strategy(sizes: Sizes) -> Strategy:
    """Every player picks every action with equal probability."""
    return [np.full((sizes.horizon, sizes.states, count), 1 / count) for count in sizes.actions]


def pure_strategy(sizes: Sizes, choices: Sequence[ArrayLike]) -> Strategy:
    """Player j plays `choices[j]`: one action, or one for each step and state [..., H, S]."""
    _require_players("choices", choices, sizes)
    parts = []
    for player, count in enumerate(sizes.actions):
        chosen = indices(f"choices[{player}]", choices[player], count)
        shape = (*chosen.shape[:-2], sizes.horizon, sizes.states)
        if chosen.ndim:
            require_shape(f"choices[{player}]", chosen, shape, "[H][S]")
        parts.append(np.eye(count)[np.broadcast_to(chosen, shape)])
    return parts


def _require_players(name: str, parts: Sequence[ArrayLike], sizes: Sizes) -> None:
    if len(parts) != sizes.players:
        raise InputError(f"{name} is for {len(parts)} players, but the game has {sizes.players}")


def deviate(strategy: Strategy, player: int, part: Array) -> Strategy:
    """(π'_j, π_−j): `strategy` with one player's part replaced."""
    if player not in range(len(strategy)):
        raise InputError(f"player is {player}, but the players are 0 to {len(strategy) - 1}")
    return [*strategy[:player], part, *strategy[player + 1 :]]


def stack_strategies(strategies: Sequence[Strategy]) -> Strategy:
    """Several strategies as one, along a new first axis."""
    return [np.stack(parts) for parts in zip(*strategies, strict=True)]


def batch_shape(tables: Sequence[Array]) -> tuple[int, ...]:
    """The leading axes `...` of a strategy, or of any tables [..., H, S, ·] together."""
    batches = {table.shape[:-3] for table in tables}
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        raise InputError(f"the batch axes {sorted(batches)} do not broadcast") from None


def at_step(strategy: Strategy, step: int) -> Mixes:
    """π_h."""
    return [part[..., step, :, :] for part in strategy]


def joint(mixes: Sequence[Array]) -> Array:
    """π(a) = ∏_j π_j(a_j): arrays [..., A_j] to one array [..., J]."""
    if len(mixes) <= 1:
        return mixes[0] if mixes else np.ones(1)
    half = len(mixes) // 2
    product: Array = joint(mixes[:half])[..., :, None] * joint(mixes[half:])[..., None, :]
    return product.reshape(*product.shape[:-2], -1)


@dataclass(frozen=True)
class Play:
    """How the players act at one step: as `mixes` says, or with one of them deviating.

    A deviator j tries each pure action against π_−j, so results have a last axis of K = A_j
    options. With no deviator K = 1. If the mixes cover only some states, `states` says which.
    """

    mixes: Mixes
    deviator: int | None = None
    states: slice | Array = field(default_factory=lambda: slice(None))

    def mean(self, table: Array) -> Array:
        """Σ_a π(a) table(s, a): [..., S, J] to [..., S, K]."""
        table = table[..., self.states, :]
        for mix, leading in self._others:
            if leading:
                table = table.reshape(*table.shape[:-1], mix.shape[-1], -1).mT
            else:
                table = table.reshape(*table.shape[:-1], -1, mix.shape[-1])
            table = np.matvec(table, mix)
        return table

    def map(self, function: Callable[[Array], Array]) -> "Play":
        """The same play with `function`, which must keep 0 and 1, applied to every π_j."""
        return Play([function(mix) for mix in self.mixes], self.deviator, self.states)

    @cached_property
    def squared(self) -> "Play":
        """The play whose `mean` is Σ_a π(a)² table(s, a)."""
        return self.map(np.square)

    @cached_property
    def _others(self) -> list[tuple[Array, bool]]:
        """The joint mixes to average over in turn, and whether each comes before the deviator.

        Each is of the half of the remaining players that the deviator is not in, so none is large.
        """
        if self.deviator is None:
            return [(joint(self.mixes), False)]
        halves, first, end = [], 0, len(self.mixes)
        while end - first > 1:
            middle = (first + end) // 2
            if self.deviator >= middle:
                halves.append((joint(self.mixes[first:middle]), True))
                first = middle
            else:
                halves.append((joint(self.mixes[middle:end]), False))
                end = middle
        return halves
