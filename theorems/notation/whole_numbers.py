"""The whole numbers that the grid needs, from 0 to just beyond m A_max, and sums of them.

Each is one less than a *level*, which is an element of a finite sort and so allows induction.
"""

from nashcheck.proving import (
    Induction,
    Reason,
    Sort,
    Sum,
    Term,
    Theorem,
    between,
    choose,
    have,
    implies,
    substitute,
    unfold,
    variables,
)
from nashcheck.proving.core.formulas import unused
from nashcheck.proving.core.terms import Operand
from nashcheck.proving.known import kronecker, u, v, whole, whole_is_near
from nashcheck.proving.lemmas import indicator, times

from .mixes import A_max, m

_room = m * A_max + 4
_levels = whole(_room)
Level = Sort("level", size=_levels)
[level] = variables("level", Level)
top = _levels - 1
levels_are_enough = have(m * A_max + 2 < top, whole_is_near(u=_room))

level_of = choose("level", [u], level, (level - 1 <= u) & (u < level))


def floor(number: Operand) -> Term:
    """The whole part of a number that lies between 0 and `top`."""
    return level_of(number) - 1


def fraction(number: Term) -> Term:
    """The fractional part of a number that lies between 0 and `top`."""
    return number - floor(number)


def is_integer(number: Operand) -> Term:
    """The formula that a number is one of 0, 1, …, `top`."""
    return floor(number) == number


def _floor_is_near() -> Theorem:
    """Derive that a number's floor lies just below it, by induction on a level above the number."""
    is_near = (floor(u) <= u) & (u < floor(u) + 1)
    steps = Induction(implies((u >= 0) & (u < level - 1), is_near), on=level, forward=True)
    found = steps.conclude(base=[], step=[steps.hypothesis, unfold(level_of(u))])
    return have(implies(between(0, u, top), is_near), found(level=_levels))


floor_is_near = _floor_is_near()
floor_is_largest = have(
    implies(is_integer(v) & between(v, u, top), v <= floor(u)),
    floor_is_near,
)
_is_exact = have(
    is_integer(level - 1),
    floor_is_near(u=level - 1),
)
zero_and_one = have(
    is_integer(0) & is_integer(1), _is_exact(level=1), _is_exact(level=2), levels_are_enough
)
floors_are_integers = have(
    is_integer(floor(u)) & implies(floor(u) + 1 <= top, is_integer(floor(u) + 1)),
    [_is_exact(level=level_of(u)), _is_exact(level=level_of(u) + 1)],
)
integers_add = have(
    implies(is_integer(u) & is_integer(v) & (u + v <= top), is_integer(u + v)),
    _is_exact(level=level_of(u) + level_of(v) - 1),
)
integers_subtract = have(
    implies(is_integer(u) & is_integer(v) & (v <= u), is_integer(u - v)),
    _is_exact(level=level_of(u) - level_of(v) + 1),
)


def is_counted(one: Term) -> Theorem:
    """Derive that a variable of a finite sort is a whole number, if it is at most `top`."""
    steps = Induction(implies(one <= top, is_integer(one)), on=one, forward=True)
    next_is = [steps.hypothesis, integers_add(u=one, v=1), zero_and_one]
    return have(steps.formula, steps.conclude(base=zero_and_one, step=next_is))


def up_to(over: Term, last: Term | int, term: Term) -> Term:
    """Σ_{b ≤ last} f(b), where `over` is b and `term` is f."""
    return Sum(over, indicator(over <= last) * term)


def one_more(over: Term, last: Term, term: Term) -> Theorem:
    """Derive Σ_{b ≤ d} f(b) = Σ_{b ≤ d − 1} f(b) + f(d), where the variable `last` is d."""
    split = have(indicator(over <= last) == indicator(over <= last - 1) + indicator(over == last))
    return have(
        up_to(over, last, term) == up_to(over, last - 1, term) + substitute(term, {over: last}),
        [times(term, split).summed(over), kronecker(over, last, term)],
    )


def none_yet(over: Term, term: Term) -> Theorem:
    """Derive Σ_{b ≤ 0} f(b) = 0."""
    return times(term, have(indicator(over <= 0) == 0)).summed(over)


def sum_is_integer(over: Term, term: Term, *by: Reason) -> Theorem:
    """Derive that a sum is whole, if it is at most `top`. `by` must show that each term is."""
    last = unused(over, {over, *term.free})
    before, each = up_to(over, last - 1, term), have(is_integer(term), by).at({over: last})
    steps = Induction(implies(before <= top, is_integer(before)), on=last, forward=True)
    added = integers_add(u=before, v=substitute(term, {over: last}))
    so_far = steps.conclude(
        base=[none_yet(over, term), zero_and_one],
        step=[steps.hypothesis, each, added, one_more(over, last, term)],
    )
    size = over.sort.size
    assert size is not None
    everything = times(term, have(indicator(over <= size) == 1)).summed(over)
    total = Sum(over, term)
    return have(implies(total <= top, is_integer(total)), so_far.at({last: size}), everything)
