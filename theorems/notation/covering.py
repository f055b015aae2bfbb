"""Distances between mixes, nets of a class (Cui & Du, Definition 1), and concentration."""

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
    Theorem,
    between,
    definition,
    finite,
    implies,
    sqrt,
    symbol,
    textbook,
    variables,
    where,
)
from nashcheck.proving.known import exp, log

from .algorithms import lower, sbmm_lower, sbmm_upper, upper
from .estimates import D, L, W, allowed, err, fails, independent, n, reads_later_data
from .games import (
    A,
    H,
    Mix,
    Player,
    State,
    Step,
    a,
    h,
    j,
    k,
    m,
    p,
    pi,
    s,
    swap,
    t,
    x,
    y,
    z,
    zero_sum,
)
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
eps_cover = Symbol("ε_cover", meaning=lambda world: world.resolution)()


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

resolution_is = definition(
    "ε_cover, as in the proofs of Lemmas 6 and 19",
    eps_cover == 1 / (where(zero_sum, 1, m) * Sum(j, A(j)) * H**2 * n**2),
)
players_have_actions = definition("Each player has an action", A(j) >= 1)

# Concentration

[tau] = variables("tau")


def is_next_value(ahead: Term) -> Term:
    """The formula that a value lies in [0, H − h], and depends on later steps' data alone."""
    return All([D, t], between(0, ahead, H - h) & reads_later_data(ahead))


def within_radius(mix: Term, player: Term | int, ahead: Term, exponent: Term = tau) -> Term:
    """The formula that |err| is within Hoeffding's radius H √(W τ/2), where τ is `exponent`."""
    return abs(err(mix, player, ahead)) <= H * sqrt(W(mix) * exponent / 2)


def hoeffding(player: Term | int, ahead: Term) -> Theorem:
    """Hoeffding's inequality for the error of a mix x that is chosen without the data.

    Given the counts of step h and all later data, err is a sum of independent terms with mean 0.
    A sample of the cell a adds one that lies in an interval of length H x(a)/n(a).
    """
    chance = fails(within_radius(x, player, ahead))
    return textbook(
        "Hoeffding's inequality", chance <= 2 / exp(tau), [independent, is_next_value(ahead)]
    )


sbmm_looks_ahead = definition(
    "Algorithm 1's values at step h + 1 come from later data alone",
    reads_later_data(sbmm_lower(h + 1, t)) & reads_later_data(sbmm_upper(h + 1, t)),
    [zero_sum],
)
sbsm_looks_ahead = definition(
    "Algorithm 2's values at step h + 1 come from later data alone",
    reads_later_data(lower(pi, j, h + 1, t)) & reads_later_data(upper(pi, j, h + 1, t)),
)

[eps] = variables("eps")

# The data are independent, the net covers the class, and L is at least log N(Π) and log 2.
with_net = [independent, is_net, is_large]
