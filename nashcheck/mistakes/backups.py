"""Mistakes in one step of value iteration."""

from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, Mistake, mistake
from reference_impl import Array, Backup, Bonus, Cone, Play, Side, Sizes, backups, bonuses
from reference_impl.numerics.tables import value_table


def _bonus_times(scale: float, name: str) -> Mistake:
    """The mistake of applying the bonus at this multiple of its size."""

    def wrong(true: Function, backup: Backup, bonus: Bonus) -> Any:
        return true(backup, bonuses.scaled(bonus, scale))

    return Mistake(name, backups.q_and_bonus, wrong)


bonus_dropped = _bonus_times(0, "a bonus that is never applied")
bonus_halved = _bonus_times(0.5, "a bonus that is applied at half its size")
bonus_doubled = _bonus_times(2, "a bonus that is applied twice")


class _NegatedRoot(Cone):
    """A cone whose root is subtracted. A cone program cannot take that, so SBMM ignores it."""

    def __call__(self, play: Play) -> Any:
        return play.mean(self.linear) - np.sqrt(play.squared.mean(self.quadratic))


@mistake("a bonus with the wrong sign", backups.q_and_bonus)
def bonus_sign_flipped(true: Function, backup: Backup, bonus: Bonus) -> Any:
    q, width = true(backup, bonus)
    if isinstance(width, Cone):
        return q, _NegatedRoot(width.quadratic, -width.linear)
    return q, lambda play: -width(play)


@mistake("an upper bound that adds no H on unplayed cells", bonuses.unseen_value)
def unseen_cells_worth_nothing(true: Function, backup: Backup) -> float:
    return 0


@mistake("a lower bound that adds H on unplayed cells too", bonuses.unseen_value)
def unseen_cells_worth_everything(true: Function, backup: Backup) -> float:
    return backup.model.sizes.horizon


@mistake("a backup that takes the other bound's next value", backups.empirical_q)
def next_values_swapped(true: Function, backup: Backup) -> Any:
    return true(replace(backup, side=Side(-int(backup.side))))


@mistake("a backup that leaves out the next value", backups.empirical_q)
def next_value_dropped(true: Function, backup: Backup) -> Any:
    zeros = np.zeros_like(backup.next_value)
    return true(replace(backup, next_lower=zeros, next_upper=zeros))


@mistake("a backup that gives every player the first player's reward", backups.empirical_q)
def first_reward_for_all(true: Function, backup: Backup) -> Any:
    return true(replace(backup, player=0))


@mistake("values that are clipped to one less than the number of steps left", backups.project)
def clipped_one_short(true: Function, value: Array, sizes: Sizes, step: int) -> Any:
    return true(value, sizes, step + 1)


@mistake("values that are clipped to H at every step", backups.project)
def clipped_to_horizon(true: Function, value: Array, sizes: Sizes, step: int) -> Any:
    return true(value, sizes, 0)


@mistake("values that are never clipped", backups.project)
def never_clipped(true: Function, value: Array, sizes: Sizes, step: int) -> Any:
    return value


@mistake("values that are not clipped at 0", backups.project)
def not_clipped_below(true: Function, value: Array, sizes: Sizes, step: int) -> Any:
    return np.minimum(value, true(value, sizes, step))


@mistake("values that are clipped at the first step only", backups.project)
def clipped_at_the_end(true: Function, value: Array, sizes: Sizes, step: int) -> Any:
    return value if step else true(value, sizes, step)


@mistake("unplayed cells that are worth the number of steps left, not H", bonuses.unseen_value)
def unseen_cells_worth_steps_left(true: Function, backup: Backup) -> Any:
    return min(true(backup), backup.model.sizes.horizon - backup.step)


def _next_value_of(name: str, player: int) -> Mistake:
    """The mistake of using this player's next value in every player's backup."""

    class OnePlayersValues(np.ndarray):
        """A `value_table` that reads V[h, j] as V[h, player]."""

        def __getitem__(self, index: Any) -> Any:
            whole = np.asarray(self)
            return whole[index[0], player] if isinstance(index, tuple) else whole[index]

        def __setitem__(self, index: Any, values: Any) -> None:
            np.asarray(self)[index] = values

    def wrong(true: Function, *arguments: Any) -> Any:
        return true(*arguments).view(OnePlayersValues)

    return Mistake(
        f"a backup that gives every player the {name} player's next value", value_table, wrong
    )


first_next_value_for_all = _next_value_of("first", 0)
last_next_value_for_all = _next_value_of("last", -1)
