"""Cui & Du's algorithms with any bonus, and the events that a valid bonus makes likely."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck import bonuses
from nashcheck.proving import (
    BOOL,
    REAL,
    All,
    Max,
    Min,
    Sort,
    Sum,
    Symbol,
    Term,
    between,
    definition,
    implies,
    variables,
)

from .estimates import P_hat, err, estimate, on_data, reads_later_data, seen, visits
from .games import (
    Action,
    E,
    Gap,
    Mix,
    Player,
    State,
    Step,
    Strategy,
    V,
    a,
    at,
    best,
    c,
    guaranteed,
    h,
    here,
    j,
    pi,
    proj,
    recursion,
    reply,
    s,
    s1,
    t,
    x,
    zero_sum,
)
from .worlds import Profile, World, entry

Row = tuple[float, ...]

_BONUSES = {
    "ball": bonuses.ball_bonus,
    "box": bonuses.box_bonus,
    "grid": bonuses.grid_bonus,
    "point-wise": bonuses.tight_point_wise_bonus,
    "fixed": bonuses.fixed_strategy_bonus,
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

# Events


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
