"""Mistakes in this project's own bonuses."""

from dataclasses import replace

import numpy as np

from nashcheck import bonuses
from nashcheck.checking.controls import Function, Mistake, mistake
from reference_impl import Backup, Bonus, Side, Sizes, scaled


def halved(formula: Function) -> Mistake:
    return Mistake("half the radius", formula, lambda true, delta: scaled(true(delta), 0.5))


def without_span(formula: Function) -> Mistake:
    def replacement(true: Function, delta: float) -> Bonus:
        bonus: Bonus = true(delta)
        zeros = np.zeros(1)
        return lambda backup: bonus(replace(backup, next_lower=zeros, next_upper=zeros))

    return Mistake("a range R that leaves out the next values", formula, replacement)


@mistake("each player's radius for the other", bonuses.ball_radius)
def radii_swapped(true: Function, sizes: Sizes, side: Side, delta: float) -> float:
    return float(true(sizes, Side(-side), delta))


@mistake("no union over the grid", bonuses.grid_radius)
def grid_without_union(true: Function, sizes: Sizes, delta: float) -> float:
    return bonuses.fixed_radius(sizes, delta)


@mistake("unseen cells valued at 0", bonuses.unseen_value)
def unseen_cells_worth_nothing(true: Function, backup: Backup) -> float:
    return 0


@mistake("unseen cells valued at 1/2", bonuses.unseen_value)
def unseen_cells_worth_half(true: Function, backup: Backup) -> float:
    return 0.5
