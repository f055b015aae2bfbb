"""Mistakes in this project's own bonuses."""

from dataclasses import replace

import numpy as np

from nashcheck import bonuses
from nashcheck.checking.controls import Mistake, mistake
from reference_impl import Side, scaled


def halved(formula):
    """The mistake of halving the bonus that this function makes."""
    return Mistake("half the radius", formula, lambda true, delta: scaled(true(delta), 0.5))


def without_span(formula):
    """The mistake of showing this function's bonus next values of 0, so that its range R is 1."""

    def replacement(true, delta):
        bonus = true(delta)
        zeros = np.zeros(1)
        return lambda backup: bonus(replace(backup, next_lower=zeros, next_upper=zeros))

    return Mistake("a range R that leaves out the next values", formula, replacement)


@mistake("each player's radius for the other", bonuses.ball_radius)
def radii_swapped(true, sizes, side, delta):
    return float(true(sizes, Side(-side), delta))


@mistake("no union over the grid", bonuses.grid_radius)
def grid_without_union(true, sizes, delta):
    return bonuses.fixed_radius(sizes, delta)


@mistake("unplayed cells valued at 0", bonuses.unseen_value)
def unplayed_cells_worth_nothing(true, backup):
    return 0
