"""Distances between mixes, nets of a class (Cui & Du, Definition 1)."""

import itertools
import math
from functools import cache

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    All,
    Sum,
    Term,
    Theorem,
    defined,
    finite,
    have,
    hence,
    implies,
    named,
    substitute,
    symbol,
    tabulated,
    unfold,
    variables,
    where,
)
from nashcheck.proving.known import log, u, v, w
from nashcheck.proving.lemmas import entries, indicator

from .estimates import L, allowed
from .games import H, State, Step, h, s, zero_sum
from .mixes import (
    A,
    Mix,
    MixTables,
    a,
    e,
    j,
    k,
    m,
    others_add_up,
    others_are_positive,
    others_chance,
    p,
    p_of_swap,
    part_of,
    same_mixes,
    swap,
    swap_is,
    weight_of,
    weights_are_laws,
    x,
    y,
    z,
)
from .samples import independent, n
from .worlds import Mixes, World

_difference = abs(weight_of(x, j, e) - weight_of(y, j, e))


@defined("distance", [j, x, y], Sum(e, _difference))
def distance(world: World, j: int, x: Mixes, y: Mixes) -> float:
    """The ℓ1 distance ‖x_j − y_j‖₁ of one player's two mixes."""
    return float(abs(np.subtract(x[j - 1], y[j - 1])).sum())


[cut] = variables("cut")
_is_late = indicator(k >= cut)
_hybrid_weight = _is_late * weight_of(x, k, e) + (1 - _is_late) * weight_of(y, k, e)


@tabulated(MixTables, "hybrid", [cut, x, y], [k, e], _hybrid_weight)
def hybrid(world: World, cut: float, x: Mixes, y: Mixes) -> Mixes:
    """The mixes in which the players from `cut` on use x, and the others use y."""
    return tuple(x[k] if k + 1 >= cut else y[k] for k in range(len(x)))


def apart(first: Term, second: Term) -> Term:
    """The ℓ1 distance between the joint action's distributions under two sets of mixes."""
    return Sum(a, abs(p(first, a) - p(second, a)))


distance_is = unfold(distance(j, x, y))
_hybrid_is = have(
    weight_of(hybrid(cut, x, y), k, e) == where(k >= cut, weight_of(x, k, e), weight_of(y, k, e)),
    entries(hybrid(cut, x, y), weights_are_laws),
)
_following = hybrid(j + 1, x, y)

# Hybrids lead from x to y, one player at a time.
hybrids = have(
    (hybrid(1, x, y) == x)
    & (hybrid(m + 1, x, y) == y)
    & (hybrid(j, x, y) == swap(_following, j, x))
    & (_following == swap(_following, j, y)),
    same_mixes(hybrid(1, x, y), x, _hybrid_is),
    same_mixes(hybrid(m + 1, x, y), y, _hybrid_is),
    same_mixes(hybrid(j, x, y), swap(_following, j, x), _hybrid_is, swap_is),
    same_mixes(_following, swap(_following, j, y), _hybrid_is, swap_is),
)


def _one_player_apart() -> Theorem:
    """Derive that players whose mixes are shared add no distance, as they act independently."""
    others = substitute(others_chance, {x: z})
    own = weight_of(x, j, part_of(a, j)) - weight_of(y, j, part_of(a, j))
    change = p(swap(z, j, x), a) - p(swap(z, j, y), a)
    factors = have(change == others * own, p_of_swap(x=z, y=x), p_of_swap(x=z))
    outside = have(implies((u >= 0) & (w == u * v), abs(w) == u * abs(v)))
    each_action = have(
        abs(change) == others * abs(own),
        [outside(u=others, v=own, w=change), factors, others_are_positive(x=z)],
    )
    is_own = hence(indicator(e <= A(j)) * _difference == _difference, weights_are_laws)
    return have(
        apart(swap(z, j, x), swap(z, j, y)) == distance(j, x, y),
        [each_action.summed(a), is_own.summed(e), distance_is],
        others_add_up(a, substitute(_difference, {x: z}))(x=z, z=x),
    )


one_player_apart = _one_player_apart()

_swapped = {x: swap(x, k, z), y: swap(y, k, z)}
swaps_keep_distance = have(
    substitute(distance(j, x, y), _swapped) == where(j == k, 0, distance(j, x, y)),
    hence(substitute(_difference, _swapped) == indicator(j != k) * _difference, swap_is).summed(e),
    [distance_is, distance_is.at(_swapped)],
)

# The N(Π) points of Definition 1, each a step, a state and a mix for every player


@cache
def _options(world: World, j: int, h: int, s: int) -> list[tuple[float, ...]]:
    """The mixes in Π_{h,j}(s). For the full class they are those of the few drawn members."""
    listed = ref.Finite(world.members) if world.strategy_class is ref.FULL else world.strategy_class
    assert not isinstance(listed, ref.classes.Full)
    return sorted(set(map(tuple, listed.options(world.sizes, j - 1)[:, h - 1, s - 1].tolist())))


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


@symbol("step_of", Point, sort=Step)
def step_of(world: World, i: int) -> int:
    """The step of point i of the net."""
    return _points(world)[i - 1][0]


@symbol("state_of", Point, sort=State)
def state_of(world: World, i: int) -> int:
    """The state of point i of the net."""
    return _points(world)[i - 1][1]


@symbol("mix_of", Point, sort=Mix)
def mix_of(world: World, i: int) -> Mixes:
    """The mixes of point i of the net."""
    return _points(world)[i - 1][2]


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
_is_in_place = (step_of(_near) == h) & (state_of(_near) == s)
_is_close = implies(allowed(j, h, s, x), distance(j, x, mix_of(_near)) <= eps_cover)
is_net = named("the N points cover Π", All([h, s, x, j], _is_in_place & _is_close))
"""The points are those of Definition 1: in each place, an ε_cover-net for each player."""

is_large = (log(N) <= L) & (log(2) <= L)
"""The bonus's L is at least log N(Π), and N(Π) ≥ 2."""

resolution_is = unfold(eps_cover)
players_have_actions = have(A(j) >= 1)

[eps] = variables("eps")

# The data are independent, the net covers the class, and L is at least log N(Π) and log 2.
with_net = [independent, is_net, is_large]
