"""The formulas of this project's sharp bonuses, as in docs/bonuses.md."""

import itertools
import math
from collections.abc import Callable
from functools import cache

import numpy as np

import reference_impl as ref
from nashcheck import bonuses
from nashcheck.proving import (
    BOOL,
    All,
    Max,
    Min,
    Sum,
    Symbol,
    Term,
    Theorem,
    definition,
    finite,
    sqrt,
    symbol,
    textbook,
    variables,
    where,
)
from nashcheck.proving.known import exp, log

from .any_bonus import (
    FormalBackup,
    Row,
    above,
    ball,
    below,
    box,
    fixed,
    grid,
    is_cone,
    point_wise,
    reads_later_data,
    span,
    val,
)
from .estimates import W, delta
from .games import H, S, t, zero_sum
from .mixes import Action, E, J, Mix, a, c, j, m, p, reply, x
from .samples import D, fails, visits
from .state_sets import corners
from .worlds import Mixes, World, entry

First, rows = finite("action of the first player", "A₁", lambda world: world.sizes.actions[0])
Second, columns = finite("action of the second player", "A₂", lambda world: world.sizes.actions[1])


def _own_action(player: int) -> Callable[[World, int], int]:
    return lambda world, a: 1 + int(np.unravel_index(a - 1, world.sizes.actions)[player])


row_of = Symbol("row", (Action,), First, _own_action(0))
column_of = Symbol("column", (Action,), Second, _own_action(1))
replies_keep_to_a_line = definition(
    "A pure reply stays in its own row or column",
    ((row_of(a) == row_of(c)) | (p(reply(x, 1), a) == 0))
    & ((column_of(a) == column_of(c)) | (p(reply(x, 2), a) == 0)),
    [zero_sum],
)


@cache
def _grids(actions: tuple[int, ...]) -> list[Mixes]:
    """The mixes whose entries are multiples of 1/(m A_j)."""

    def own(count: int) -> list[Row]:
        points = len(actions) * count
        splits = itertools.product(range(points + 1), repeat=count)
        return [tuple(part / points for part in split) for split in splits if sum(split) == points]

    return list(itertools.product(*map(own, actions)))


@cache
def _roundings(x: Mixes) -> list[tuple[float, Mixes]]:
    """The J ways to round the mixes to the grid, each with its probability.

    A player adds one uniform draw to all their cumulative sums, and takes the floors.
    """

    def own(mix: Row) -> list[tuple[float, Row]]:
        points = len(x) * len(mix)
        sums = (points * np.cumsum(mix[:-1])).clip(0, points)
        cuts = [0, *sorted(1 - sums % 1), 1]
        draws = [
            (high - low, min((low + high) / 2, 1 - 1e-12)) for low, high in itertools.pairwise(cuts)
        ]
        return [
            (chance, tuple(np.diff([0, *np.floor(sums + draw), points]) / points))
            for chance, draw in draws
        ]

    ways = itertools.product(*map(own, x))
    return [(math.prod(one[0] for one in way), tuple(one[1] for one in way)) for way in ways]


Node, nodes = finite("mix on the grid", "G", lambda world: len(_grids(world.sizes.actions)))
[node] = variables("node", Node)
on_grid = Symbol(
    "grid_mix", (Node,), Mix, lambda world, node: _grids(world.sizes.actions)[node - 1]
)
rounding_chance = Symbol("chance", (Mix, Action), meaning=lambda _, x, c: _roundings(x)[c - 1][0])


@symbol("rounded", Mix, Action, sort=Node)
def rounded(world: World, x: Mixes, c: int) -> int:
    """The mixes on the grid that x is rounded to in the cth way."""
    return 1 + _grids(world.sizes.actions).index(_roundings(x)[c - 1][1])


@symbol("∏φ", Mix, Action)
def phi(world: World, x: Mixes, a: int) -> float:
    """The mean square of the joint action's probability, over the ways to round x."""
    return entry(ref.joint([bonuses.rounded_square(np.array(mix), len(x)) for mix in x]), a)


chance = rounding_chance(x, c)
rounded_mix = on_grid(rounded(x, c))
rounding = definition(
    "A mix is rounded to the grid without bias, and ∏φ is the mean square",
    (chance >= 0)
    & (Sum(c, chance) == 1)
    & (Sum(c, chance * p(rounded_mix, a)) == p(x, a))
    & (Sum(c, chance * p(rounded_mix, a) ** 2) == phi(x, a)),
)

# The number of tests. A test is an outcome whose error the union bound covers: a player's reward
# with either sign, or whether the next state is in a given set, other than none or all.
tests = 2 * m + corners - 2


def radius(events: Term) -> Term:
    """The radius, in standard errors, for a union over this many events in each step and state."""
    return sqrt(2 * log(H * S * events / delta))


ball_level = log(H * S * (rows + columns) / delta)


def ball_radius(sign: int) -> Term:
    """The ball bonus's radius ρ, in standard errors, for V̲ (sign −1) or for V̄ (sign 1).

    The errors of the cells that one pure reply meets form a vector, and ρ bounds its length.
    """
    own = rows if sign < 0 else columns
    return sqrt(own + 2 * sqrt(own * ball_level) + 2 * ball_level)


cell_roots = E(x, sqrt(1 / visits))
grid_root = sqrt(Sum(a, phi(x, a) / visits))
bracket = Max(t, val(above, t)) - Min(t, val(below, t))


def _formula(
    name: str, bonus: Term, formula: Callable[[FormalBackup], Term], *given: Term
) -> Theorem:
    """Define a bonus: on both sides it is this formula, and unplayed cells get the worst value."""
    sides = [FormalBackup(bonus, sign, j, below, above) for sign in (-1, 1)]
    first, second = ((one.width(x) == formula(one)) & (one.unplayed == one.worst) for one in sides)
    return definition(name, first & second, given)


ball_is = _formula(
    "The ball bonus",
    ball,
    lambda one: span(one.ahead) / 2 * ball_radius(one.sign) * sqrt(W(x)),
    zero_sum,
)
box_is = _formula(
    "The box bonus", box, lambda one: span(one.ahead) / 2 * radius(2 * J) * cell_roots
)
grid_is = _formula(
    "The grid bonus", grid, lambda one: span(one.ahead) / 2 * radius(tests * nodes) * grid_root
)
point_wise_is = _formula(
    "The tight point-wise bonus",
    point_wise,
    lambda one: span(one.ahead) / 2 * radius(tests * J) * cell_roots,
)
fixed_is = _formula(
    "The fixed-strategy bonus",
    fixed,
    lambda one: (1 + where(bracket >= 0, bracket, 0)) / 2 * radius(3 * m) * sqrt(W(x)),
)
cones = definition("The ball and the box are cones", is_cone(ball) & is_cone(box))

# Concentration

episodes = Symbol(
    "tuples or whole trajectories are independent and compliant", (), BOOL, lambda world: True
)()
"""Either way, the outcomes of one step are independent, given that step's states and actions."""


def hoeffding_event(
    error: Term, squares: Term, length: Term | int, events: Term, *given: Term
) -> tuple[Term, Theorem]:
    """The event that an error is within its radius, and Hoeffding's bound on how often it fails.

    Given the counts, `error` must be a sum of independent terms with mean 0, in intervals whose
    squared lengths add up to at most length² · squares.
    """
    event = error <= length * radius(events) * sqrt(squares) / 2
    likely = fails(event) <= 1 / exp(radius(events) ** 2 / 2)
    return event, textbook("Hoeffding's inequality", likely, given)


def is_from_later_data(ahead: Term) -> Term:
    """The formula that, for any data, the next value depends on later steps' data alone."""
    return All([D, t], reads_later_data(ahead))
