"""Deterministic strategies, and how many joint actions a pure reply leaves possible."""

import reference_impl as ref
from nashcheck.proving import (
    All,
    Product,
    Sum,
    Term,
    Theorem,
    choose,
    have,
    hence,
    substitute,
    suppose,
    unfold,
    variables,
    where,
)
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.known import factor_of_product, kronecker, product_of_products
from nashcheck.proving.lemmas import first_few, indicator, product_of_ones, times

from .games import at, h, here, pi, s
from .mixes import (
    A,
    Action,
    Actions,
    J,
    a,
    c,
    e,
    j,
    k,
    mixes_are_laws,
    p,
    p_of_reply,
    part_of,
    parts_are_actions,
    pure,
    pure_is,
    reply,
    swap_is,
    weight_of,
    x,
)
from .worlds import HashableStrategy, World


def _likeliest(world: World, pi: HashableStrategy, h: int, s: int) -> int:
    """The joint action that π plays in this step and state, if it is deterministic there."""
    return 1 + int(ref.joint([part[h - 1, s - 1] for part in pi.parts]).argmax())


action_of = choose("action", [pi, h, s], c, here == pure(c), _likeliest)
actions_are_read = unfold(action_of(pi, h, s))


def is_pure(strategy: Term) -> Term:
    """The formula that the strategy is deterministic in every step and state."""
    return All([h, s], at(strategy, h, s) == pure(action_of(strategy, h, s)))


def support(mix: Term) -> Term:
    """The number of joint actions that these mixes may play."""
    return Sum(a, indicator(p(mix, a) > 0))


agrees = indicator(part_of(a, j) == part_of(c, j))


def _actions_with_one_part() -> Theorem:
    """Derive that J/A_j joint actions agree with c on player j's part, by multiplying out."""
    is_action = indicator(e <= A(k))
    choices = Sum(e, is_action)
    others = Product(k, where(k == j, 1, choices))
    in_all = have(
        A(j) * others == J,
        [Actions.distributivity(a, as_term(1)), times(J, product_of_ones(k, as_term(1)))],
        [factor_of_product(k, j, choices), times(others, first_few(e, A(j)))],
    )

    is_own = indicator(e == part_of(c, j))
    fits = where(k == j, is_own, 1)
    at_action = substitute(fits, {e: part_of(a, k)})
    each_action = have(
        Product(k, at_action) == agrees,
        factor_of_product(k, j, at_action),
        product_of_ones(k, where(k == j, 1, at_action)),
    )
    fitting = Sum(e, is_action * fits)
    only = hence(substitute(is_action * fits, {k: j}) == is_own, parts_are_actions)
    own = have(substitute(fitting, {k: j}) == 1, only.summed(e), kronecker(e, part_of(c, j), 1))
    any_other = have(is_action * fits == is_action, suppose(k != j)).summed(e).discharge(k != j)
    agreeing = have(
        Sum(a, agrees) == others,
        [each_action.summed(a), Actions.distributivity(a, fits)],
        [factor_of_product(k, j, fitting), own],
        have(where(k == j, 1, fitting) == where(k == j, 1, choices), any_other).multiplied(k),
    )
    return have(Sum(a, agrees) == J / A(j), in_all, agreeing)


replies_are_few = have(
    support(reply(x, j)) <= J / A(j),
    have(indicator(p(reply(x, j), a) > 0) <= agrees, p_of_reply).summed(a),
    _actions_with_one_part(),
)


[played] = variables("played", Action)


def _pure_replies_are_single() -> Theorem:
    """Derive that a pure reply to pure mixes plays one joint action: each chance is 0 or 1."""
    mix = reply(pure(played), j)
    weight, chance = weight_of(mix, k, part_of(a, k)), p(mix, a)
    squares = hence(weight * weight == weight, swap_is, pure_is).multiplied(k)
    is_square = have(
        chance * chance == chance, squares, product_of_products(k, weight, weight), unfold(chance)
    )
    each_action = have(indicator(chance > 0) == chance, is_square)
    return have(support(mix) <= 1, each_action.summed(a), mixes_are_laws(x=mix))


pure_replies_are_single = _pure_replies_are_single()
