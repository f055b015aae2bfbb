"""The algorithms with any bonus, this project's sharp bonuses, and the statements about them."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck import bonuses as code
from nashcheck.papers.theory.estimates import *
from nashcheck.papers.theory.worlds import Mixes, Profile, World, entry
from nashcheck.proving.known import exp, log

Row = tuple[float, ...]

_BONUSES = {
    "ball": code.ball_bonus,
    "box": code.box_bonus,
    "grid": code.grid_bonus,
    "point-wise": code.tight_point_wise_bonus,
    "fixed": code.fixed_strategy_bonus,
}


def _named(world: World) -> list[str]:
    return list(_BONUSES) if world.zero_sum else list(_BONUSES)[1:]


Bonus = Sort("bonus", _named)
Value = Sort(
    "value of each state",
    lambda world: [(0.0, 1.5)[: world.sizes.states], (2.0, 0.25)[: world.sizes.states]],
)
[B] = variables("B", Bonus)
below, above = variables("below above", Value)

ball, box, grid, point_wise, fixed = (
    Symbol(name, sort=Bonus, meaning=lambda world, name=name: name)() for name in _BONUSES
)
is_cone = Symbol("is_cone", (Bonus,), BOOL, lambda world, name: name != "grid")
val = Symbol("value", (Value, State), meaning=lambda world, value, t: value[t - 1])


@cache
def _margin(world: World, name: str, sign: int, j: int, h: int, *ahead: Row) -> ref.Margin:
    backup = ref.Backup(world.model, h - 1, j - 1, ref.Side(sign), *map(np.array, ahead))
    return _BONUSES[name](world.delta)(backup)


# A bonus is shown the side (−1 for V̲, 1 for V̄), the player, the step, and both next values.


@on_data("b", Bonus, REAL, Player, Step, Value, Value, State, Mix)
def width(world: World, *shown: Any) -> float:
    *backup, s, x = shown
    return entry(_margin(world, *backup).width(world.play(x)), s, 1)


@on_data("Q_if_unseen", Bonus, REAL, Player, Step, Value, Value, State, Action)
def filler(world: World, *shown: Any) -> float:
    *backup, s, a = shown
    return entry(np.broadcast_to(_margin(world, *backup).unseen, world.sizes.cells[1:]), s, a)


def span(ahead: Term) -> Term:
    """R, the length of an interval that holds r + V(t)."""
    return 1 + Max(t, ahead) - Min(t, ahead)


@dataclass(frozen=True, eq=False)
class Backup:
    """One estimate at step h and state s, like the reference's record of the same name."""

    bonus: Term
    sign: int
    player: Term | int
    below: Term
    above: Term

    @property
    def ahead(self) -> Term:
        return val(self.below if self.sign < 0 else self.above, t)

    @property
    def unseen(self) -> Term:
        return filler(self.bonus, self.sign, self.player, h, self.below, self.above, s, a)

    @property
    def worst(self) -> Term:
        """The worst that r + V(t) can be, for this side."""
        return Min(t, self.ahead) if self.sign < 0 else 1 + Max(t, self.ahead)

    @property
    def q(self) -> Term:
        return seen * estimate(self.player, self.ahead) + (1 - seen) * self.unseen

    def width(self, mix: Term) -> Term:
        return width(self.bonus, self.sign, self.player, h, self.below, self.above, s, mix)

    def value(self, mix: Term) -> Term:
        return E(mix, self.q) + self.sign * self.width(mix)

    def covers(self, mix: Term) -> Term:
        """The bonus is at least the error, in the direction that matters."""
        return self.sign * err(mix, self.player, self.ahead) <= self.width(mix)

    def is_safe(self, mix: Term) -> Term:
        return self.covers(mix) & All(a, self.sign * self.worst <= self.sign * self.unseen)


# The algorithms


def _row(values: ref.Array, h: int) -> Row:
    return tuple(values[h - 1].tolist() if h <= len(values) else [0.0] * values.shape[1])


@cache
def _sbmm(world: World, name: str) -> ref.ZeroSumSolution:
    return ref.sbmm(world.model, _BONUSES[name](world.delta), world.strategy_class)


@cache
def _bounds(world: World, name: str, pi: Profile) -> list[ref.Array]:
    bonus = _BONUSES[name](world.delta)
    own = ref.evaluate(world.model, pi.parts, bonus)
    best = ref.optimistic_best_response(world.model, pi.parts, bonus, own.lower)
    return [own.lower, own.upper, best]


def _bound(name: str, place: int) -> Callable[..., Term]:
    def meaning(world: World, bonus: str, pi: Profile, j: int, h: int) -> Row:
        return _row(_bounds(world, bonus, pi)[place][..., j - 1], h)

    return on_data(name, Bonus, Strategy, Player, Step, sort=Value)(meaning)


lower, upper, best_upper = _bound("V̲", 0), _bound("V̄", 1), _bound("V̄*", 2)
sbmm_lower = on_data("V̲", Bonus, Step, sort=Value)(lambda *at: _row(_sbmm(*at[:2]).lower, at[2]))
sbmm_upper = on_data("V̄", Bonus, Step, sort=Value)(lambda *at: _row(_sbmm(*at[:2]).upper, at[2]))
sbmm = on_data("SBMM", Bonus, sort=Strategy)(lambda *at: Profile.of(_sbmm(*at).strategy))


@on_data("surrogate", Bonus, Strategy)
def surrogate(world: World, name: str, pi: Profile) -> float:
    return float(ref.surrogate(world.model, pi.parts, _BONUSES[name](world.delta)))


def sbmm_backups(bonus: Term) -> list[Backup]:
    ahead = sbmm_lower(bonus, h + 1), sbmm_upper(bonus, h + 1)
    return [Backup(bonus, sign, 1, *ahead) for sign in (-1, 1)]


def sbsm_backups(bonus: Term) -> list[Backup]:
    """Algorithm 2's two, and Algorithm 3's."""
    low, high, highest = (one(bonus, pi, j, h + 1) for one in (lower, upper, best_upper))
    return [
        Backup(bonus, -1, j, low, high),
        Backup(bonus, 1, j, low, high),
        Backup(bonus, 1, j, low, highest),
    ]


played = at(sbmm(B), h, s)
worst_case = Min(c, sbmm_backups(B)[0].value(reply(played, 2)))
best_case = Max(c, sbmm_backups(B)[1].value(reply(played, 1)))
best_action = Max(c, sbsm_backups(B)[2].value(reply(here, j)))

suits_sbmm = [zero_sum, is_cone(B)]
sbmm_lower_is = recursion(
    "Algorithm 1 with any bonus: V̲", val(sbmm_lower(B, h), s), proj(worst_case), *suits_sbmm
)
sbmm_upper_is = recursion(
    "Algorithm 1 with any bonus: V̄", val(sbmm_upper(B, h), s), proj(best_case), *suits_sbmm
)
lower_is = recursion(
    "Algorithm 2 with any bonus: V̲",
    val(lower(B, pi, j, h), s),
    proj(sbsm_backups(B)[0].value(here)),
)
upper_is = recursion(
    "Algorithm 2 with any bonus: V̄",
    val(upper(B, pi, j, h), s),
    proj(sbsm_backups(B)[1].value(here)),
)
best_upper_is = recursion(
    "Algorithm 3 with any bonus", val(best_upper(B, pi, j, h), s), proj(best_action)
)
surrogate_is = definition(
    "The surrogate with any bonus",
    surrogate(B, pi) == Sum(j, val(best_upper(B, pi, j, 1), s1) - val(lower(B, pi, j, 1), s1)),
)
sbmm_looks_ahead = definition(
    "With a sharp bonus, Algorithm 1's values at step h + 1 come from later data alone",
    reads_later_data(val(sbmm_lower(B, h + 1), t)) & reads_later_data(val(sbmm_upper(B, h + 1), t)),
    suits_sbmm,
)
seen_cells_lead_somewhere = definition(
    "P̂ is a distribution on a seen cell", implies(visits > 0, Sum(t, P_hat(h, s, a, t)) == 1)
)

# The bonuses of docs/bonuses.md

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
    return 1 + _grids(world.sizes.actions).index(_roundings(x)[c - 1][1])


@symbol("∏φ", Mix, Action)
def phi(world: World, x: Mixes, a: int) -> float:
    return entry(ref.joint([code.rounded_square(np.array(mix), len(x)) for mix in x]), a)


chance = rounding_chance(x, c)
rounded_mix = on_grid(rounded(x, c))
rounding = definition(
    "A mix is rounded to the grid without bias, and ∏φ is the mean square",
    (chance >= 0)
    & (Sum(c, chance) == 1)
    & (Sum(c, chance * p(rounded_mix, a)) == p(x, a))
    & (Sum(c, chance * p(rounded_mix, a) ** 2) == phi(x, a)),
)

tests = 2 * m + corners - 2


def radius(events: Term) -> Term:
    """The radius that pays for this many events in each step and state."""
    return sqrt(2 * log(H * S * events / delta))


ball_level = log(H * S * (rows + columns) / delta)


def ball_radius(sign: int) -> Term:
    own = rows if sign < 0 else columns
    return sqrt(own + 2 * sqrt(own * ball_level) + 2 * ball_level)


cell_roots = E(x, sqrt(1 / visits))
grid_root = sqrt(Sum(a, phi(x, a) / visits))
bracket = Max(t, val(above, t)) - Min(t, val(below, t))


def _formula(name: str, bonus: Term, formula: Callable[[Backup], Term], *given: Term) -> Theorem:
    sides = [Backup(bonus, sign, j, below, above) for sign in (-1, 1)]
    first, second = ((one.width(x) == formula(one)) & (one.unseen == one.worst) for one in sides)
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


def hoeffding(
    error: Term, squares: Term, length: Term | int, events: Term, *given: Term
) -> tuple[Term, Theorem]:
    """An event, and that it is likely. Given the counts, `error` must be a sum of independent terms
    with mean 0, in intervals whose squared lengths add up to at most length² · squares.
    """
    event = error <= length * radius(events) * sqrt(squares) / 2
    likely = fails(event) <= 1 / exp(radius(events) ** 2 / 2)
    return event, textbook("Hoeffding's inequality", likely, given)


def is_from_later_data(ahead: Term) -> Term:
    return All([D, t], reads_later_data(ahead))


# The statements


def encloses_sbmm(bonus: Term) -> Term:
    first = val(sbmm_lower(bonus, h), s) <= guaranteed(sbmm(bonus), h, s)
    return All([h, s], first & (best(sbmm(bonus), 1, h, s) <= val(sbmm_upper(bonus, h), s)))


def certifies(bonus: Term) -> Term:
    """Algorithms 2 and 3 enclose π's values and bound its best responses, and so its Gap."""
    low, high, highest = (val(one(bonus, pi, j, h), s) for one in (lower, upper, best_upper))
    values = between(low, V(pi, j, h, s), high) & (best(pi, j, h, s) <= highest)
    return All([j, h, s], values) & (Gap(pi) <= surrogate(bonus, pi))


def sbmm_is_safe(bonus: Term) -> Term:
    first, second = sbmm_backups(bonus)
    output = at(sbmm(bonus), h, s)
    return All([h, s, c], first.is_safe(reply(output, 2)) & second.is_safe(reply(output, 1)))


def sbsm_is_safe(bonus: Term) -> Term:
    first, second, third = sbsm_backups(bonus)
    own = first.is_safe(here) & second.is_safe(here)
    return All([j, h, s, c], own & third.is_safe(reply(here, j)))


def covers_every_reply(bonus: Term) -> Term:
    first, second = sbmm_backups(bonus)
    return All([h, s, x, c], first.covers(reply(x, 2)) & second.covers(reply(x, 1)))


def covers_everything(bonus: Term) -> Term:
    """Every mix and every next value, in both directions."""
    first, second = (Backup(bonus, sign, j, below, above).covers(x) for sign in (-1, 1))
    return All([j, h, s, x, below, above], first & second)


induction = statement(
    "nc-induction",
    implies(zero_sum & is_cone(B) & sbmm_is_safe(B), encloses_sbmm(B))
    & implies(sbsm_is_safe(B), certifies(B)),
)
ball_is_valid = statement(
    "nc-ball",
    fails(covers_every_reply(ball) & encloses_sbmm(ball)) <= delta,
    [zero_sum, independent],
)
grid_is_valid = statement(
    "nc-grid", fails(covers_everything(grid) & All(pi, certifies(grid))) <= delta, [episodes]
)
point_wise_is_valid = statement(
    "nc-point-wise",
    implies(zero_sum & independent, fails(covers_every_reply(box) & encloses_sbmm(box)) <= delta)
    & implies(
        episodes, fails(covers_everything(point_wise) & All(pi, certifies(point_wise))) <= delta
    ),
)
fixed_is_valid = statement("nc-fixed", fails(certifies(fixed)) <= delta, [episodes])
