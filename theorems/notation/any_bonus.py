"""Any bonus, as a table, and one estimated backup with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import reference_impl as ref
from nashcheck import bonuses
from nashcheck.proving import REAL, All, Max, Min, Tables, Term, variables

from .estimates import err, estimate
from .games import State, Step, h, s, t
from .mixes import Action, E, Mix, Player, a
from .samples import is_played
from .worlds import World, entry

Row = tuple[float, ...]


def _some_values(world: World) -> list[Row]:
    ends = (0, 1.5), (2, 0.25)
    return [tuple(np.linspace(*one, world.sizes.states).tolist()) for one in ends]


def _value(world: World, value: Row, t: int) -> float:
    """The value of the state t."""
    return value[t - 1]


Values = Tables("value of each state", "value", [State], samples=_some_values, meaning=_value)
Value, val = Values.sort, Values.entry
below, above = variables("below above", Value)
[sign] = variables("sign")  # negative for V̲, and otherwise for V̄


@dataclass(frozen=True)
class BonusTable:
    """A bonus of the code, with the numbers that it takes from one world's data."""

    make: Callable[[float], ref.Bonus]
    world: World

    def __call__(self, backup: ref.Backup) -> ref.Margin:
        return self.make(self.world.delta)(replace(backup, model=self.world.model))

    def margin(self, sign: float, j: int, h: int, *ahead: Row) -> ref.Margin:
        side = ref.Side.LOWER if sign < 0 else ref.Side.UPPER
        return self(ref.Backup(self.world.model, h - 1, j - 1, side, *map(np.array, ahead)))


def _some_widths(world: World) -> list[BonusTable]:
    makers = [bonuses.box_bonus, bonuses.grid_bonus, bonuses.fixed_strategy_bonus]
    makers += [bonuses.tight_point_wise_bonus, *[bonuses.ball_bonus] * world.zero_sum]
    return [BonusTable(one, world) for one in makers]


def _some_fillers(world: World) -> list[BonusTable]:
    return [BonusTable(bonuses.box_bonus, world), BonusTable(lambda _: world.bonus, world)]


def _width(world: World, bonus: BonusTable, *shown: Any) -> float:
    """The bonus B of the mixes x, for a side, a player, a step, both next values and a state."""
    *backup, s, x = shown
    return entry(world.once(bonus.margin, *backup).width(world.play(x)), s, 1)


def _filler(world: World, bonus: BonusTable, *shown: Any) -> float:
    """The value that U gives to the cell a if it is unplayed, with other arguments as for b."""
    *backup, s, a = shown
    unseen = world.once(bonus.margin, *backup).unseen
    return entry(np.broadcast_to(unseen, world.sizes.cells[1:]), s, a)


_shown = [REAL, Player, Step, Value, Value, State]
Widths = Tables("bonus", "b", [*_shown, Mix], samples=_some_widths, meaning=_width)
Fillers = Tables(
    "value of unplayed cells",
    "Q_if_unplayed",
    [*_shown, Action],
    samples=_some_fillers,
    meaning=_filler,
)
width, filler = Widths.entry, Fillers.entry


class FormalBonus(NamedTuple):
    """A bonus as two tables: its width B for each mix, and its value U for each unplayed cell.

    Both may depend on the side, the player, the step, both next values and the state.
    """

    B: Term
    U: Term


any_bonus = FormalBonus(*variables("B", Widths.sort), *variables("U", Fillers.sort))


def span(ahead: Term) -> Term:
    """R = 1 + max V − min V, the range of a reward plus a next value V, which is `ahead`."""
    return 1 + Max(t, ahead) - Min(t, ahead)


@dataclass(frozen=True, eq=False)
class FormalBackup:
    """One estimated backup at step h and state s, as terms. It mirrors the reference's `Backup`.

    `sign` is −1 for V̲ and 1 for V̄, and `below` and `above` are the two next values.
    """

    bonus: FormalBonus
    sign: int
    player: Term | int
    below: Term
    above: Term

    @property
    def ahead(self) -> Term:
        """The next value that this side backs up."""
        return val(self.below if self.sign < 0 else self.above, t)

    @property
    def unplayed(self) -> Term:
        """The value that an unplayed cell gets."""
        return filler(self.bonus.U, self.sign, self.player, h, self.below, self.above, s, a)

    @property
    def worst(self) -> Term:
        """The least that r + V(t) can be for V̲, or the most for V̄."""
        return Min(t, self.ahead) if self.sign < 0 else 1 + Max(t, self.ahead)

    @property
    def q(self) -> Term:
        """The cell's estimate r̂ + ⟨P̂, V⟩, or the value that it gets if it is unplayed."""
        return is_played * estimate(self.player, self.ahead) + (1 - is_played) * self.unplayed

    @property
    def is_cautious(self) -> Term:
        """The formula that an unplayed cell gets a value no better than its worst."""
        return self.unplayed <= self.worst if self.sign < 0 else self.worst <= self.unplayed

    def width(self, mix: Term) -> Term:
        return width(self.bonus.B, self.sign, self.player, h, self.below, self.above, s, mix)

    def value(self, mix: Term) -> Term:
        """The mean estimate under these mixes, less the bonus for V̲ or plus the bonus for V̄."""
        return E(mix, self.q) + self.sign * self.width(mix)

    def covers(self, mix: Term) -> Term:
        """The formula that the bonus is at least the error, in the direction that matters."""
        error = err(mix, self.player, self.ahead)
        return (-error if self.sign < 0 else error) <= self.width(mix)

    def is_safe(self, mix: Term) -> Term:
        """The formula that the bonus covers the error, and unplayed cells get their worst value."""
        return self.covers(mix) & All(a, self.is_cautious)
