"""A bound on the grid holds for every mix, since a mix can be rounded to the grid without bias.

Take two entries of one player that lie off the grid, and move mass between them in either direction
until one of them lands on it. Along that line the error and ∏φ are linear, and the root is concave.
So the bound holds for the mix if it does at both ends, which have fewer entries off the grid.
"""

from nashcheck.proving import (
    All,
    Induction,
    Product,
    Sum,
    between,
    have,
    implies,
    sqrt,
    step,
    substitute,
    suppose,
    unfold,
    variables,
    where,
)
from nashcheck.proving.known import factor_of_product, kronecker, u, v, w
from nashcheck.proving.lemmas import (
    below_root,
    entries,
    indicator,
    root_of_square,
    times,
)

from ..notation.estimates import weights_are_bounded
from ..notation.grid import (
    chord,
    on_grid,
    own_phi,
    phi,
    phi_is_positive,
    phi_on_grid,
    points,
    points_are_few,
    units,
    units_are,
    units_are_few,
    units_are_laws,
)
from ..notation.mixes import (
    A,
    E,
    MixTables,
    Own,
    Player,
    a,
    e,
    j,
    k,
    m,
    p,
    part_of,
    weight_of,
    weights_are_laws,
    x,
)
from ..notation.samples import visits
from ..notation.sharp_bonuses import grid_squares
from ..notation.whole_numbers import (
    Level,
    floor,
    floor_is_largest,
    floor_is_near,
    floors_are_integers,
    fraction,
    integers_subtract,
    is_counted,
    is_integer,
    level,
    levels_are_enough,
    sum_is_integer,
    top,
    zero_and_one,
)

[mover] = variables("mover", Player)
taker, giver = variables("taker giver", Own)
taken, given = units(x, mover, taker), units(x, mover, giver)


def in_its_cell(number, change):
    """The formula that the change takes the number no further than a neighbouring whole number."""
    return between(floor(number), number + change, floor(number) + 1)


can_move = (taker != giver) & ~is_integer(taken) & ~is_integer(given)
is_short = in_its_cell(taken, u) & in_its_cell(given, -u)

direction = where(k == mover, where(e == taker, 1, where(e == giver, -1, 0)), 0)
_new_weight = weight_of(x, k, e) + u * direction / points
moved = MixTables.define("moved", [x, mover, taker, giver, u], [k, e], _new_weight)(
    x, mover, taker, giver, u
)
"""The mixes x, after the mover shifts u units from one of their actions to another."""

_new_units = units(x, k, e) + u * direction
_stays = have(
    in_its_cell(units(x, k, e), u * direction),
    suppose(is_short),
    floor_is_near(u=units(x, k, e)),
    units_are_few,
)
_scaled = have(
    points * _new_weight == _new_units, units_are, times(u * direction, have(points / points == 1))
)


def _moved_is_a_mix():
    """Derive the weights of the moved mixes, which takes showing that they are distributions."""
    is_held = have(_new_units >= 0, _stays)
    cancel = have(implies((v >= 0) & (points * w == v), w >= 0))
    is_positive = have(_new_weight >= 0, is_held, _scaled, cancel(v=_new_units, w=_new_weight))
    is_own = have((e <= A(k)) | (direction == 0), suppose(can_move), units_are_laws, zero_and_one)
    is_action = have((e <= A(k)) | (_new_weight == 0), is_own, weights_are_laws)
    here = indicator(k == mover)
    apart = have(
        direction == indicator(e == taker) * here - indicator(e == giver) * here, suppose(can_move)
    )
    balanced = have(
        Sum(e, direction) == 0,
        apart.summed(e),
        kronecker(e, taker, here),
        kronecker(e, giver, here),
    )
    has_mass = have(Sum(e, _new_weight) == 1, times(u / points, balanced), weights_are_laws)
    return entries(moved, is_positive, is_action, has_mass)


moved_weights = _moved_is_a_mix()
moved_units = have(
    units(moved, k, e) == _new_units, units_are(x=moved), times(points, moved_weights), _scaled
)


def _chord_is_straight():
    """Derive that between two neighbouring whole numbers the chord is a straight line."""
    low, new = floor(v), floor(v + w)
    is_inside = in_its_cell(v, w) & between(0, v, top - 1)
    lands = have(
        (new == low) | ((new == low + 1) & (v + w == new)),
        [suppose(is_inside), floors_are_integers(u=v), floors_are_integers(u=v + w)],
        [floor_is_near(u=v), floor_is_near(u=v + w)],
        [floor_is_largest(u=v + w, v=low), floor_is_largest(u=v + w, v=low + 1)],
    )
    straight = chord(v + w) == chord(v) + w * (2 * low + 1)
    return have(straight, lands, unfold(chord(v)), unfold(chord(v + w))).discharge(is_inside)


def _slope_of(product, factor, rate, *by):
    """The slope in u of a product over the players, and the theorem that it is linear in u.

    `by` must show that the move adds u · rate to a factor, in the direction of its entry.
    """
    new, towards = substitute(factor, {x: moved}), substitute(direction, {e: part_of(a, k)})
    each = have(new == factor + u * towards * rate, by)
    rest = where(k == mover, 1, factor)
    others = have(where(k == mover, 1, new) == rest, each).multiplied(k)
    slope = substitute(towards * rate, {k: mover}) * Product(k, rest)
    after = substitute(product, {x: moved})
    return slope, have(
        after == product + u * slope,
        [unfold(product), factor_of_product(k, mover, factor)],
        [unfold(after), factor_of_product(k, mover, new)],
        [times(substitute(new, {k: mover}), others), times(Product(k, rest), each(k=mover))],
    )


_rate = 2 * floor(units(x, k, e)) + 1
_moved_chord = have(
    chord(units(moved, k, e)) == chord(units(x, k, e)) + u * direction * _rate,
    [_chord_is_straight()(v=units(x, k, e), w=u * direction), _stays, moved_units, units_are_few],
)
p_slope, p_is_linear = _slope_of(
    p(x, a), weight_of(x, k, part_of(a, k)), 1 / points, moved_weights(e=part_of(a, k))
)
phi_slope, phi_is_linear = _slope_of(
    phi(x, a),
    own_phi,
    substitute(_rate, {e: part_of(a, k)}) / points**2,
    times(1 / points**2, _moved_chord(e=part_of(a, k))),
)

# Each end of the line has fewer entries off the grid.

_is_off = where(is_integer(units(x, k, e)), 0, 1)
off_grid = Sum([k, e], _is_off)


def _fewer_are_off():
    """Derive that fewer entries are off the grid, if the move puts one of the two on it."""
    landings = {taker: indicator(is_integer(taken + u)), giver: indicator(is_integer(given - u))}
    here = indicator(k == mover)
    landed = sum(indicator(e == one) * here * lands for one, lands in landings.items())
    each = have(substitute(_is_off, {x: moved}) <= _is_off - landed, moved_units, suppose(can_move))
    return have(
        implies(
            is_integer(taken + u) | is_integer(given - u),
            substitute(off_grid, {x: moved}) <= off_grid - 1,
        ),
        each.summed([k, e]),
        [kronecker(e, one, here * lands).summed(k) for one, lands in landings.items()],
        [kronecker(k, mover, lands) for lands in landings.values()],
    )


def _least(first, second):
    return where(first <= second, first, second)


forth, back = (
    _least(1 - fraction(taken), fraction(given)),
    _least(fraction(taken), 1 - fraction(given)),
)
_neighbours = [
    fact(k=mover, e=one)
    for fact in (
        floor_is_near(u=units(x, k, e)),
        floors_are_integers(u=units(x, k, e)),
        units_are_few,
    )
    for one in (taker, giver)
]
both_ways = have((forth > 0) & (back > 0), suppose(can_move), _neighbours)
fewer_are_off = _fewer_are_off()


def at_end(end, theorem):
    """The theorem about a short move, for the move to this end of the line."""
    return theorem(u=end).provided(have(substitute(is_short, {u: end}), _neighbours))


def _some_pair_can_move():
    """Derive that x is on the grid if no two entries can move, as a player's units are whole."""
    is_stuck = All([mover, taker, giver], ~can_move)
    count = units(x, mover, e)
    other = where(e == taker, 0, count)
    is_loose = ~is_integer(taken)
    rest = sum_is_integer(e, other, suppose(is_stuck)(giver=e), suppose(is_loose), zero_and_one)
    each = [is_counted(e)(e=A(k)), points_are_few, times(A(k), have(m >= 1))]
    whole = have(is_integer(points), sum_is_integer(j, A(k), each), points_are_few)(k=mover)
    split = have(other == count - indicator(e == taker) * count)
    lands = have(
        is_integer(taken),
        [rest.discharge(is_loose), whole, integers_subtract(u=m * A(mover), v=Sum(e, other))],
        [split.summed(e), kronecker(e, taker, count), units_are_laws(k=mover, e=taker)],
        have(other >= 0, units_are_laws(k=mover)).summed(e),
    )
    return lands(mover=k, taker=e).for_all([k, e]).discharge(is_stuck)


some_pair_can_move = _some_pair_can_move()


def _root_is_concave():
    """Derive that if f ≤ c √g at both ends of a line, for linear f and g, then so in between."""
    line, rise, square, growth, size, up, down = variables("line rise square growth size up down")
    ends = [
        (square + end * growth >= 0) & (line + end * rise <= size * sqrt(square + end * growth))
        for end in (up, -down)
    ]
    known = (up > 0) & (down > 0) & (size >= 0) & ends[0] & ends[1]
    first, second = sqrt(square + up * growth), sqrt(square - down * growth)
    mean = down * first + up * second
    apart = have(implies((u > 0) & (v > 0), u * v * w**2 >= 0))(u=up, v=down, w=first - second)
    jensen = have(
        mean**2 <= (up + down) ** 2 * square,
        [apart, suppose(known)],
        times(down * (up + down), have(first**2 == square + up * growth, suppose(known))),
        times(up * (up + down), have(second**2 == square - down * growth, suppose(known))),
    )
    roots = have(
        mean <= (up + down) * sqrt(square),
        [jensen, below_root(u=mean, v=(up + down) ** 2 * square)],
        [root_of_square(u=up + down, v=square), suppose(known)],
    )
    weighted = [
        times(weight, have(end.parts[1], suppose(known)), suppose(known))
        for weight, end in zip((down, up), ends, strict=True)
    ]
    cancel = have(implies((w > 0) & (w * u <= w * v), u <= v))
    return have(
        line <= size * sqrt(square),
        [weighted, times(size, roots, suppose(known)), suppose(known)],
        cancel(w=up + down, u=line, v=size * sqrt(square)),
    ).discharge(known)


root_is_concave = _root_is_concave()
squares_are_positive = times(1 / visits, phi_is_positive, weights_are_bounded).summed(a)


def rounded(miss, size, *by):
    """Derive E_x miss ≤ size · √(Σ ∏φ/n) for all mixes x, by induction on the entries off the grid.

    `by` must show that size ≥ 0, and that E_x miss ≤ size · √W for mixes x on the grid.
    """
    bound = E(x, miss) <= size * sqrt(grid_squares)
    same_squares = times(1 / visits, phi_on_grid).summed(a).discharge(on_grid)
    on_the_grid = have(implies(on_grid, bound), same_squares, by)

    steps = Induction(implies(off_grid < level - 1, bound), on=level, for_all=x, forward=True)
    is_next = off_grid < level
    rise, growth = Sum(a, p_slope * miss), Sum(a, phi_slope / visits)
    square = grid_squares + u * growth
    at_moved = have(
        implies(
            substitute(off_grid, {x: moved}) < level - 1,
            (square >= 0) & (E(x, miss) + u * rise <= size * sqrt(square)),
        ),
        [steps.hypothesis(x=moved), squares_are_positive(x=moved)],
        [times(miss, p_is_linear).summed(a), times(1 / visits, phi_is_linear).summed(a)],
    )

    def holds_at(end):
        there = at_end(end, at_moved)
        fewer = substitute(at_moved.formula.parts[0], {u: end})
        return [there, have(fewer, at_end(end, fewer_are_off), suppose(is_next), _neighbours)]

    ends = [
        have(substitute(at_moved.formula.parts[1], {u: end}), holds_at(end), _neighbours)
        for end in (forth, -back)
    ]
    concave = root_is_concave(
        line=E(x, miss),
        rise=rise,
        square=grid_squares,
        growth=growth,
        size=size,
        up=forth,
        down=back,
    )
    between_ends = have(bound, ends, concave, both_ways, have(size >= 0, by)).discharge(can_move)
    is_stuck = have(~can_move, between_ends, suppose(~bound)).for_all([mover, taker, giver])
    one_more = have(bound, is_stuck.discharge(~bound), some_pair_can_move, on_the_grid)
    counted = steps.conclude(
        base=have(_is_off >= 0).summed([k, e]), step=one_more.discharge(is_next)
    )
    return step(
        "Rounding two entries at a time carries a test's bound from the grid to every mix.",
        have(
            bound, counted(level=Level.size), have(_is_off <= 1).summed([k, e]), levels_are_enough
        ),
    )
