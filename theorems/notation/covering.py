"""Distances between mixes, nets of a class (Cui & Du, Definition 1)."""

import itertools
import math
from functools import cache

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    BOOL,
    All,
    Sum,
    Symbol,
    Term,
    between,
    defined,
    definition,
    finite,
    have,
    implies,
    symbol,
    unfold,
    variables,
    where,
)
from nashcheck.proving.known import exp, log

from .estimates import L, allowed
from .games import H, State, Step, h, s, zero_sum
from .mixes import A, Mix, Player, a, j, k, m, p, swap, x, y, z
from .samples import independent, n
from .worlds import Mixes, World


@symbol("distance", Player, Mix, Mix)
def distance(world: World, j: int, x: Mixes, y: Mixes) -> float:
    """The ℓ1 distance ‖x_j − y_j‖₁ of one player's two mixes."""
    return float(abs(np.subtract(x[j - 1], y[j - 1])).sum())


@symbol("hybrid", Player, Mix, Mix, sort=Mix)
def hybrid(world: World, j: int, x: Mixes, y: Mixes) -> Mixes:
    """The mixes in which the players from j on use x, and the others use y."""
    return y[: j - 1] + x[j - 1 :]


def apart(first: Term, second: Term) -> Term:
    """The ℓ1 distance between the joint action's distributions under two sets of mixes."""
    return Sum(a, abs(p(first, a) - p(second, a)))


hybrids = definition(
    "Hybrids lead from x to y, one player at a time",
    (hybrid(1, x, y) == x)
    & (hybrid(m + 1, x, y) == y)
    & (hybrid(j, x, y) == swap(hybrid(j + 1, x, y), j, x))
    & (hybrid(j + 1, x, y) == swap(hybrid(j + 1, x, y), j, y)),
)
one_player_apart = definition(
    "The players act independently, so a shared part adds no distance",
    apart(swap(z, j, x), swap(z, j, y)) == distance(j, x, y),
)
swaps_keep_distance = definition(
    "A swap changes one player's distance alone",
    distance(j, swap(x, k, z), swap(y, k, z)) == where(j == k, 0, distance(j, x, y)),
)

# The size of a finite class

is_listed = Symbol(
    "Π is a list", (), BOOL, lambda world: isinstance(world.strategy_class, ref.Finite)
)()
class_size = Symbol("|Π|", meaning=lambda world: len(world.members))()


@cache
def _options(world: World, j: int, h: int, s: int) -> list[tuple[float, ...]]:
    """The mixes in Π_{h,j}(s). For the full class they are those of the few drawn members."""
    listed = ref.Finite(world.members) if world.strategy_class is ref.FULL else world.strategy_class
    assert not isinstance(listed, ref.classes.Full)
    return sorted(set(map(tuple, listed.options(world.sizes, j - 1)[:, h - 1, s - 1].tolist())))


@symbol("options", Player, Step, State)
def options(world: World, j: int, h: int, s: int) -> int:
    """How many mixes player j has in this step and state."""
    return len(_options(world, j, h, s))


def log_of_definition_1(size: Term) -> Term:
    """log N(Π) = log Σ_{h,s} ∏_j size, for nets of this size. The product is written exp Σ log."""
    return log(Sum([h, s], exp(Sum(j, log(size)))))


list_covers_itself = definition(
    "Definition 1, where a list is its own cover",
    log_of_definition_1(options(j, h, s)) == L,
    [is_listed],
)
options_are_few = definition(
    "Each member has one mix in each place", between(1, options(j, h, s), class_size), [is_listed]
)

# The N(Π) points of Definition 1, each a step, a state and a mix for every player


@cache
def _points(world: World) -> list[tuple[int, int, Mixes]]:
    sizes = world.sizes
    players = range(1, sizes.players + 1)
    return [
        (h, s, mixes)
        for h, s in itertools.product(range(1, sizes.horizon + 1), range(1, sizes.states + 1))
        for mixes in itertools.product(*(_options(world, j, h, s) for j in players))
    ]


Point, N = finite("point of the net", "N", lambda world: len(_points(world)))
[i] = variables("i", Point)

step_of = Symbol("step", (Point,), Step, lambda world, i: _points(world)[i - 1][0])
state_of = Symbol("state", (Point,), State, lambda world, i: _points(world)[i - 1][1])
mix_of = Symbol("mix", (Point,), Mix, lambda world, i: _points(world)[i - 1][2])


@defined("ε_cover", [], 1 / (where(zero_sum, 1, m) * Sum(j, A(j)) * H**2 * n**2))
def _eps_cover(world: World) -> float:
    """The resolution of the net, as in the proofs of Lemmas 6 and 19."""
    return world.resolution


eps_cover = _eps_cover()


@symbol("nearest", Step, State, Mix, sort=Point)
def nearest(world: World, h: int, s: int, x: Mixes) -> int:
    """The point of the net, in this step and state, that is nearest to the mixes x."""

    def miss(point: tuple[int, int, Mixes]) -> tuple[bool, float]:
        return point[:2] != (h, s), sum(map(math.dist, point[2], x))

    return 1 + _points(world).index(min(_points(world), key=miss))


_near = nearest(h, s, x)
is_net = All(
    [h, s, x, j],
    (step_of(_near) == h)
    & (state_of(_near) == s)
    & implies(allowed(j, h, s, x), distance(j, x, mix_of(_near)) <= eps_cover),
)
"""The points are those of Definition 1: in each place, an ε_cover-net for each player."""

is_large = (log(N) <= L) & (log(2) <= L)
"""The bonus's L is at least log N(Π), and N(Π) ≥ 2."""

resolution_is = unfold(eps_cover)
players_have_actions = have(A(j) >= 1)

[eps] = variables("eps")

# The data are independent, the net covers the class, and L is at least log N(Π) and log 2.
with_net = [independent, is_net, is_large]
