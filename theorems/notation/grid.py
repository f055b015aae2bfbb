"""The grid of mixes whose entries are multiples of 1/(m A_j), its size G, and the function φ."""

import math

import numpy as np

import reference_impl as ref
from nashcheck import bonuses
from nashcheck.proving import (
    All,
    Induction,
    Product,
    Sum,
    Theorem,
    between,
    define,
    defined,
    have,
    implies,
    named,
    recursion,
    suppose,
    unfold,
    variables,
)
from nashcheck.proving.known import (
    exp,
    exp_is_steep,
    exp_of_log,
    exp_of_sums,
    log,
    log_increases,
    log_of_two,
    product_of_products,
    u,
    v,
)
from nashcheck.proving.lemmas import each_term, product_is_positive, squared, times

from .mixes import A, A_max, Own, a, e, k, m, p, part_of, weight_of, weights_are_laws, x
from .whole_numbers import (
    floor_is_near,
    fraction,
    is_integer,
    levels_are_enough,
    top,
)
from .worlds import Mixes, World, entry

points = m * A(k)  # how many units player k's mix is cut into
units = define("units", [x, k, e], points * weight_of(x, k, e))
units_are = unfold(units(x, k, e))
on_grid = named("on the grid", All([k, e], is_integer(units(x, k, e))))

units_are_laws = have(
    (units(x, k, e) >= 0)
    & ((e <= A(k)) | (units(x, k, e) == 0))
    & (Sum(e, units(x, k, e)) == points),
    [units_are, units_are.summed(e), weights_are_laws],
)
weights_from_units = have(weight_of(x, k, e) == units(x, k, e) / points, units_are)

points_are_few = have(points + 2 < top, levels_are_enough, times(m, have(A(k) <= A_max)))
units_are_few = have(
    between(0, units(x, k, e), top - 2),
    [units_are_laws, each_term(e, units(x, k, e), units_are_laws), points_are_few],
)

# The size of the grid

[d] = variables("d", Own)
ways = recursion("ways", [d, u], d, lambda ways: ways(d, u) * (u + d) / d, start=1, forward=True)
"""binom(u + d − 1, d − 1), which is the number of ways to share u units among d actions."""

ways_are = unfold(ways(d, u))
own_grid = ways(A(k), points)


@defined("G", [], Product(k, own_grid))
def _nodes(world: World) -> float:
    """The number of mixes on the grid, which is ∏ binom(m A_j + A_j − 1, A_j − 1)."""
    players, actions = world.sizes.players, world.sizes.actions
    return math.prod(math.comb(players * count + count - 1, count - 1) for count in actions)


nodes = _nodes()


def ways_are_at_least(least: int) -> Theorem:
    """Derive that `ways` is at least 0 from u = −1 on, or at least 1 from u = 0 on."""
    steps = Induction(implies(u >= least - 1, ways(d, u) >= least), on=d, forward=True)
    grows = have(implies((u >= least - 1) & (v >= least), v * (u + d) / d >= least))
    return steps.conclude(
        base=ways_are(d=1), step=[ways_are, steps.hypothesis, grows(v=ways(d, u))]
    )


def _grid_is_not_empty() -> Theorem:
    """Derive G ≥ 1, since the logarithm of each factor is at least 0."""
    each = have(own_grid >= 1, ways_are_at_least(1)(d=A(k), u=points), have(points >= 1))
    logs = have(log(own_grid) >= 0, each, log_increases(u=1, v=own_grid), log_of_two)
    factors = have(own_grid == exp(log(own_grid)), each, exp_of_log(u=own_grid))
    return have(
        nodes >= 1,
        [unfold(nodes), factors.multiplied(k), exp_of_sums(k, log(own_grid))],
        [logs.summed(k), exp_is_steep(u=Sum(k, log(own_grid)))],
    )


grid_is_not_empty = _grid_is_not_empty()

# The function φ

chord = define("chord", [u], u**2 + fraction(u) * (1 - fraction(u)))
"""The function that joins the squares of the whole numbers by straight lines."""

own_phi = chord(units(x, k, part_of(a, k))) / points**2


@defined("∏φ", [x, a], Product(k, own_phi))
def phi(world: World, x: Mixes, a: int) -> float:
    """The mean square of the joint action's probability, once x is rounded to the grid."""
    return entry(ref.joint([bonuses.rounded_square(np.array(mix), len(x)) for mix in x]), a)


_chord_is_positive = have(
    implies(between(0, u, top), chord(u) >= 0),
    [
        unfold(chord(u)),
        floor_is_near,
        have(implies(between(0, v, 1), u**2 + v * (1 - v) >= 0))(v=fraction(u)),
    ],
)
phi_is_positive = have(
    phi(x, a) >= 0,
    unfold(phi(x, a)),
    product_is_positive(
        k, own_phi, _chord_is_positive(u=units(x, k, part_of(a, k))), units_are_few(e=part_of(a, k))
    ),
)


def _phi_on_grid() -> Theorem:
    """Derive that ∏φ is the squared probability, for mixes on the grid."""
    own = {"e": part_of(a, k)}
    count, weight = units(x, k, part_of(a, k)), weight_of(x, k, part_of(a, k))
    square = have(implies(is_integer(u), chord(u) == u**2), unfold(chord(u)))
    each = have(
        own_phi == weight * weight,
        times(
            1 / points**2, have(chord(count) == count**2, square(u=count), suppose(on_grid)(**own))
        ),
        squared(weights_from_units(**own)),
    )
    return have(
        phi(x, a) == p(x, a) ** 2,
        [unfold(phi(x, a)), each.multiplied(k), product_of_products(k, weight, weight)],
        squared(unfold(p(x, a))),
    )


phi_on_grid = _phi_on_grid()
