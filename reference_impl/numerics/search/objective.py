"""What the search minimises: the surrogate of Algorithm 4, without its projections.

The projected surrogate is flat wherever it is vacuous, so a descent could not leave such a place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reference_impl.backups import Backup, Bonus, Margin, Side, StageValue, project, stage_value
from reference_impl.empirical import Model
from reference_impl.numerics.arrays import Array
from reference_impl.strategies import Mixes, Play, Strategy, at_step


@dataclass(frozen=True, eq=False)
class Stage:
    """Each player's pessimistic and optimistic value at one step, as functions of the play."""

    pessimistic: Sequence[StageValue]
    optimistic: Sequence[StageValue]

    def bounds(self, mixes: Mixes, temperature: float = 0.0) -> tuple[list[Array], list[Array]]:
        """Each player's V̲^π and V̄^{*,π_−j} [..., S], unclipped, with the maximum softened."""
        play = Play(mixes)
        by_action = [value(Play(mixes, j)) for j, value in enumerate(self.optimistic)]
        lower = [value(play)[..., 0] for value in self.pessimistic]
        return lower, [soft_maximum(options, temperature) for options in by_action]

    def gains(self, mixes: Mixes, states: slice | Array) -> list[Array]:
        """V̄_j(s, a_j) − V̲_j(s) for each player, in the given states: [..., S, A_j]."""
        play = Play(mixes, states=states)
        pairs = enumerate(zip(self.pessimistic, self.optimistic, strict=True))
        return [upper(Play(mixes, j, states)) - lower(play) for j, (lower, upper) in pairs]


def soft_maximum(options: Array, temperature: float) -> Array:
    if temperature == 0:
        return np.asarray(options.max(-1))
    return np.asarray(temperature * np.logaddexp.reduce(options / temperature, axis=-1))


def stage_at(
    model: Model, bonus: Bonus, h: int, lower: Sequence[Array], upper: Sequence[Array]
) -> Stage:
    """Step h, given the next step's bounds, one array [..., S] for each player."""
    players = range(model.sizes.players)

    def values(side: Side) -> list[StageValue]:
        return [stage_value(Backup(model, h, j, side, lower[j], upper[j]), bonus) for j in players]

    return Stage(values(Side.LOWER), values(Side.UPPER))


def relaxed_surrogate(model: Model, bonus: Bonus, strategy: Strategy, temperature: float) -> Array:
    """The surrogate with no clipping and a softened maximum: [...]."""
    lower = upper = [np.zeros(model.sizes.states)] * model.sizes.players
    for h in reversed(range(model.sizes.horizon)):
        stage = stage_at(model, bonus, h, lower, upper)
        lower, upper = stage.bounds(at_step(strategy, h), temperature)
    return np.asarray((np.sum(upper, axis=0) - np.sum(lower, axis=0)) @ model.start)


def clipping(bonus: Bonus) -> Bonus:
    """`bonus`, cut short where it would take a value out of [0, H − h + 1]."""

    def margin(backup: Backup) -> Margin:
        value = stage_value(backup, bonus)

        def width(play: Play) -> Array:
            mean = play.mean(value.q)
            bound = project(mean + value.side * value.width(play), backup.model.sizes, backup.step)
            return np.asarray(value.side * (bound - mean))

        return Margin(width, value.q)

    return margin
