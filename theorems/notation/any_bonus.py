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
    Theorem,
    between,
    definition,
    implies,
    substitute,
    variables,
)

from .estimates import err, estimate
from .games import (
    Gap,
    State,
    Step,
    Strategy,
    V,
    at,
    best,
    finally_zero,
    guaranteed,
    h,
    here,
    pi,
    proj,
    s,
    s1,
    t,
    zero_sum,
)
from .mixes import Action, E, Mix, Player, a, c, j, reply, x
from .samples import D, P_hat, is_played, on_data, since, visits
from .worlds import HashableStrategy, World, entry

Row = tuple[float, ...]

_BONUSES = {
    "ball": bonuses.ball_bonus,
    "box": bonuses.box_bonus,
    "grid": bonuses.grid_bonus,
    "point-wise": bonuses.tight_point_wise_bonus,
    "fixed": bonuses.fixed_strategy_bonus,
}


def recursion(name: str, value: Term, formula: Term, *given: Term) -> Theorem:
    """Assume that a value equals the formula, and is 0 after the last step."""
    return definition(name, (value == formula) & finally_zero(value), given)


def reads_later_data(ahead: Term) -> Term:
    """The formula that the next value does not depend on the data of step h or an earlier one."""
    return ahead == substitute(ahead, {D: since(h + 1)})


def _named(world: World) -> list[str]:
    """The names of the bonuses that suit this world. The ball bonus needs a zero-sum game."""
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
    """The bonus B of the mixes x, in the backup that the other arguments describe."""
    *backup, s, x = shown
    return entry(_margin(world, *backup).width(world.play(x)), s, 1)


@on_data("Q_if_unplayed", Bonus, REAL, Player, Step, Value, Value, State, Action)
def filler(world: World, *shown: Any) -> float:
    """The value that the bonus B gives to the cell a if it is unplayed."""
    *backup, s, a = shown
    return entry(np.broadcast_to(_margin(world, *backup).unseen, world.sizes.cells[1:]), s, a)


def span(ahead: Term) -> Term:
    """R = 1 + max V − min V, the range of a reward plus a next value V, which is `ahead`."""
    return 1 + Max(t, ahead) - Min(t, ahead)


@dataclass(frozen=True, eq=False)
class FormalBackup:
    """One estimated backup at step h and state s, as terms. It mirrors the reference's `Backup`.

    `sign` is −1 for V̲ and 1 for V̄, and `below` and `above` are the two next values.
    """

    bonus: Term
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
        return filler(self.bonus, self.sign, self.player, h, self.below, self.above, s, a)

    @property
    def worst(self) -> Term:
        """The least that r + V(t) can be for V̲, or the most for V̄."""
        return Min(t, self.ahead) if self.sign < 0 else 1 + Max(t, self.ahead)

    @property
    def q(self) -> Term:
        """The cell's estimate r̂ + ⟨P̂, V⟩, or the value that it gets if it is unplayed."""
        return is_played * estimate(self.player, self.ahead) + (1 - is_played) * self.unplayed

    def width(self, mix: Term) -> Term:
        return width(self.bonus, self.sign, self.player, h, self.below, self.above, s, mix)

    def value(self, mix: Term) -> Term:
        """The mean estimate under these mixes, less the bonus for V̲ or plus the bonus for V̄."""
        return E(mix, self.q) + self.sign * self.width(mix)

    def covers(self, mix: Term) -> Term:
        """The formula that the bonus is at least the error, in the direction that matters."""
        return self.sign * err(mix, self.player, self.ahead) <= self.width(mix)

    def is_safe(self, mix: Term) -> Term:
        """The formula that the bonus covers the error, and unplayed cells get their worst value."""
        return self.covers(mix) & All(a, self.sign * self.worst <= self.sign * self.unplayed)


# The algorithms


def _row(values: ref.Array, h: int) -> Row:
    """Each state's value at step h, from values [H, S]. After the last step it is 0."""
    return tuple(values[h - 1].tolist() if h <= len(values) else [0.0] * values.shape[1])


@cache
def _sbmm(world: World, name: str) -> ref.ZeroSumSolution:
    return ref.sbmm(world.model, _BONUSES[name](world.delta), world.strategy_class)


@cache
def _bounds(world: World, name: str, pi: HashableStrategy) -> list[ref.Array]:
    """Algorithm 2's V̲ and V̄ and Algorithm 3's value, for π with the named bonus."""
    bonus = _BONUSES[name](world.delta)
    own = ref.evaluate(world.model, pi.parts, bonus)
    best = ref.optimistic_best_response(world.model, pi.parts, bonus, own.lower)
    return [own.lower, own.upper, best]


def _bound(name: str, place: int) -> Callable[..., Term]:
    """A symbol with this name for one of the three `_bounds`, at a given player and step."""

    def meaning(world: World, bonus: str, pi: HashableStrategy, j: int, h: int) -> Row:
        return _row(_bounds(world, bonus, pi)[place][..., j - 1], h)

    return on_data(name, Bonus, Strategy, Player, Step, sort=Value)(meaning)


lower, upper, best_upper = _bound("V̲", 0), _bound("V̄", 1), _bound("V̄*", 2)
sbmm_lower = on_data("V̲", Bonus, Step, sort=Value)(lambda *at: _row(_sbmm(*at[:2]).lower, at[2]))
sbmm_upper = on_data("V̄", Bonus, Step, sort=Value)(lambda *at: _row(_sbmm(*at[:2]).upper, at[2]))
sbmm = on_data("SBMM", Bonus, sort=Strategy)(lambda *at: HashableStrategy.of(_sbmm(*at).strategy))


@on_data("surrogate", Bonus, Strategy)
def surrogate(world: World, name: str, pi: HashableStrategy) -> float:
    """Algorithm 4's upper bound on the Gap of π, with the named bonus."""
    return float(ref.surrogate(world.model, pi.parts, _BONUSES[name](world.delta)))


def sbmm_backups(bonus: Term) -> list[FormalBackup]:
    """Algorithm 1's two backups with this bonus, for V̲ and V̄."""
    ahead = sbmm_lower(bonus, h + 1), sbmm_upper(bonus, h + 1)
    return [FormalBackup(bonus, sign, 1, *ahead) for sign in (-1, 1)]


def sbsm_backups(bonus: Term) -> list[FormalBackup]:
    """The three backups with this bonus: Algorithm 2's for V̲ and V̄, and Algorithm 3's."""
    low, high, highest = (one(bonus, pi, j, h + 1) for one in (lower, upper, best_upper))
    return [
        FormalBackup(bonus, -1, j, low, high),
        FormalBackup(bonus, 1, j, low, high),
        FormalBackup(bonus, 1, j, low, highest),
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
played_cells_lead_somewhere = definition(
    "P̂ is a distribution on a played cell", implies(visits > 0, Sum(t, P_hat(h, s, a, t)) == 1)
)

# Events


def encloses_sbmm(bonus: Term) -> Term:
    """The event that SBMM's values enclose what its strategies guarantee, everywhere."""
    first = val(sbmm_lower(bonus, h), s) <= guaranteed(sbmm(bonus), h, s)
    return All([h, s], first & (best(sbmm(bonus), 1, h, s) <= val(sbmm_upper(bonus, h), s)))


def certifies(bonus: Term) -> Term:
    """The event that Algorithms 2 and 3 bound π's values and best responses, and so its Gap."""
    low, high, highest = (val(one(bonus, pi, j, h), s) for one in (lower, upper, best_upper))
    values = between(low, V(pi, j, h, s), high) & (best(pi, j, h, s) <= highest)
    return All([j, h, s], values) & (Gap(pi) <= surrogate(bonus, pi))


def sbmm_is_safe(bonus: Term) -> Term:
    """The event that both of SBMM's backups are safe for its output, against each pure reply.

    A backup is safe if its bonus covers its error, and unplayed cells get their worst value.
    """
    first, second = sbmm_backups(bonus)
    output = at(sbmm(bonus), h, s)
    return All([h, s, c], first.is_safe(reply(output, 2)) & second.is_safe(reply(output, 1)))


def sbsm_is_safe(bonus: Term) -> Term:
    """The event that the backups of Algorithms 2 and 3 are safe for π and its pure deviations.

    A backup is safe if its bonus covers its error, and unplayed cells get their worst value.
    """
    first, second, third = sbsm_backups(bonus)
    own = first.is_safe(here) & second.is_safe(here)
    return All([j, h, s, c], own & third.is_safe(reply(here, j)))


def covers_every_reply(bonus: Term) -> Term:
    """The event that the bonus covers SBMM's errors for every mix against every pure reply."""
    first, second = sbmm_backups(bonus)
    return All([h, s, x, c], first.covers(reply(x, 2)) & second.covers(reply(x, 1)))


def covers_everything(bonus: Term) -> Term:
    """The event that the bonus covers the error of every mix and next value, in both directions."""
    first, second = (FormalBackup(bonus, sign, j, below, above).covers(x) for sign in (-1, 1))
    return All([j, h, s, x, below, above], first & second)
