"""The 2^S sets of states. Their indicators are the corners of the cube of values."""

from nashcheck.proving import (
    All,
    Sort,
    Sum,
    Term,
    Theorem,
    Tuples,
    have,
    hence,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.known import (
    exp,
    exp_of_log,
    exp_of_sums,
    kronecker,
    log,
    log_of_exp,
    whole,
    whole_is_near,
)
from nashcheck.proving.lemmas import entries, indicator, product_of_ones, times

from .games import S, t
from .worlds import World

_two = whole(2)
Bit = Sort("bit", size=_two)
[bit] = variables("bit", Bit)
_is_two = have(_two == 2, whole_is_near(u=2))


def _bit(world: World, corner: int, t: int) -> int:
    """2 if the set holds the state t, and 1 if it does not."""
    return 1 + ((corner - 1) >> (t - 1) & 1)


Corners = Tuples(
    "set of states", "bit", ("2^S", lambda world: 2**world.sizes.states), t, bit, _two, _bit
)
Corner, corners = Corners.sort, Corners.size
[corner] = variables("corner", Corner)


def contains(one: Term, states: Term) -> Term:
    """The formula that this state is in the set of states."""
    return Corners.entry(states, one) == 2


in_corner = indicator(contains(t, corner))
is_empty = All(t, ~contains(t, corner))
is_everything = All(t, contains(t, corner))


def states_where(name: str, condition: Term) -> tuple[Term, Theorem]:
    """The set of the states t that meet the condition, and the theorem that says so."""
    others = [one for one in condition.free if one is not t]
    chosen = Corners.define(name, others, [t], where(condition, 2, 1))(*others)
    return chosen, have(contains(t, chosen) == condition, entries(chosen, _is_two))


def _corners_are_counted() -> Theorem:
    """Derive log(corners) = S log 2, since each state is in a set or out of it."""
    ways = have(
        Sum(bit, indicator(bit <= _two)) == exp(log(2)),
        [have(indicator(bit <= _two) == 1).summed(bit), _is_two, exp_of_log(u=2)],
    )
    return have(
        log(corners) == S * log(2),
        [
            Corners.distributivity(corner, as_term(1)),
            times(corners, product_of_ones(t, as_term(1))),
        ],
        [ways.multiplied(t), exp_of_sums(t, log(2)), log_of_exp(u=S * log(2))],
    )


def _is_one_set(name: str, condition: Term, description: Term) -> Theorem:
    """Derive that just one set meets the description, which is of all states or of none."""
    chosen, defined = states_where(name, condition)
    same_bits = have(
        Corners.entry(corner, t) == Corners.entry(chosen, t), suppose(description), defined, _is_two
    )
    is_it = have(corner == chosen, same_bits.for_all(t), Corners.equality(corner, chosen, [t]))
    meets = hence(substitute(description, {corner: chosen}), defined)
    only = have(
        indicator(description) == indicator(corner == chosen), is_it.discharge(description), meets
    )
    return have(
        Sum(corner, indicator(description)) == 1, only.summed(corner), kronecker(corner, chosen, 1)
    )


_is_proper = where(is_empty | is_everything, 0, 1)
_not_both = have(~is_everything, suppose(is_everything).discharge(is_everything), suppose(is_empty))
counting = have(
    (log(corners) == S * log(2)) & (Sum(corner, _is_proper) == corners - 2),
    [
        _corners_are_counted(),
        _is_one_set("no state", S < 1, is_empty),
        _is_one_set("every state", S >= 1, is_everything),
    ],
    have(
        _is_proper == 1 - indicator(is_empty) - indicator(is_everything),
        _not_both.discharge(is_empty),
    ).summed(corner),
)
