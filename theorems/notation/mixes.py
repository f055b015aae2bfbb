"""Players, their actions and their mixes, in one step and state (Cui & Du, section 2).

A joint action holds one action for each player, and a `Mix` one distribution for each player. The
players draw independently, so the probability of a joint action is a product.
"""

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    All,
    Product,
    Reason,
    Sum,
    Tables,
    Term,
    Theorem,
    Tuples,
    between,
    defined,
    finite,
    have,
    hence,
    substitute,
    suppose,
    symbol,
    tabulated,
    unfold,
    variables,
    where,
)
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.known import factor_of_product, kronecker
from nashcheck.proving.lemmas import (
    averaged,
    entries,
    for_any,
    indicator,
    product_is_positive,
    product_of_ones,
    times,
)

from .worlds import Mixes, World, entry

Player, m = finite("player", "m", lambda world: world.sizes.players)
Own, A_max = finite("player's action", "A_max", lambda world: max(world.sizes.actions))

j, k = variables("j k", Player)
[e] = variables("e", Own)


@symbol("A", Player, sort=Own)
def A(world: World, j: int) -> int:
    """How many actions player j has."""
    return world.sizes.actions[j - 1]


def _part(world: World, a: int, j: int) -> int:
    """Player j's own action in the joint action a."""
    return 1 + int(np.unravel_index(a - 1, world.sizes.actions)[j - 1])


Actions = Tuples(
    "joint action", "part", ("J", lambda world: world.sizes.joint_actions), k, e, A(k), _part
)
Action, part_of, J = Actions.sort, Actions.entry, Actions.size
a, c = variables("a c", Action)

parts_are_actions = for_any(
    have(
        All(k, part_of(a, k) <= A(k)), Actions.membership(a, [k], A(k)), hence(All(k, A(k) <= A(k)))
    )
)


def _weight(world: World, x: Mixes, j: int, e: int) -> float:
    """The probability that player j's mix in x gives to their own action e."""
    return x[j - 1][e - 1] if e <= len(x[j - 1]) else 0


def is_distribution(weight: Term, player: Term = k) -> Term:
    """The formula that a term in e is a distribution over this player's actions."""
    return (weight >= 0) & ((e <= A(player)) | (weight == 0)) & (Sum(e, weight) == 1)


MixTables = Tables(
    "mix for each player",
    "weight",
    [Player, Own],
    such_that=lambda weight: All([k, e], is_distribution(weight(k, e))),
    samples=lambda world: world.mixes,
    meaning=_weight,
)
Mix, weight_of = MixTables.sort, MixTables.entry
x, y, z = variables("x y z", Mix)

_first_action = indicator(e == 1)
weights_are_laws = for_any(
    have(
        All([k, e], is_distribution(weight_of(x, k, e))),
        MixTables.membership(x, [k, e], _first_action),
        have(is_distribution(_first_action), kronecker(e, 1, 1)).for_all([k, e]),
    )
)


def same_mixes(first: Term, second: Term, *by: Reason) -> Theorem:
    """Derive that two sets of mixes are one. `by` must show that all their weights agree."""
    weights = hence(All([k, e], weight_of(first, k, e) == weight_of(second, k, e)), by)
    return have(first == second, weights, MixTables.equality(first, second, [k, e]))


# Mixes that are made from others

[share] = variables("share")
is_share = between(0, share, 1)


def _between(portion: Term, first: Term, second: Term) -> Term:
    return portion * weight_of(first, k, e) + (1 - portion) * weight_of(second, k, e)


@tabulated(MixTables, "pure", [c], [k, e], indicator(e == part_of(c, k)))
def pure(world: World, c: int) -> Mixes:
    """The mixes that play the joint action c for sure."""
    own = np.unravel_index(c - 1, world.sizes.actions)
    return tuple(tuple(np.eye(count)[i]) for count, i in zip(world.sizes.actions, own, strict=True))


@tabulated(MixTables, "swap", [x, j, y], [k, e], _between(indicator(k == j), y, x))
def swap(world: World, x: Mixes, j: int, y: Mixes) -> Mixes:
    """The mixes x with player j's taken from y, which is (y_j, x_−j)."""
    return (*x[: j - 1], y[j - 1], *x[j:])


@tabulated(MixTables, "blend", [share, y, z], [k, e], _between(share, y, z))
def blend(world: World, share: float, y: Mixes, z: Mixes) -> Mixes | None:
    """The mixes λ y_j + (1 − λ) z_j, where λ is `share`."""
    pairs = zip(y, z, strict=True)
    mixes = (tuple(share * np.array(one) + (1 - share) * np.array(two)) for one, two in pairs)
    return tuple(mixes) if 0 <= share <= 1 else None


def reply(mix: Term, player: Term | int) -> Term:
    """The mixes in which one player instead plays their own part of the joint action c."""
    return swap(mix, player, pure(c))


pure_is = entries(pure(c), kronecker(e, part_of(c, k), 1), parts_are_actions(a=c))
swap_is = have(
    weight_of(swap(x, j, y), k, e) == where(k == j, weight_of(y, k, e), weight_of(x, k, e)),
    entries(swap(x, j, y), weights_are_laws),
)
blend_is = entries(blend(share, y, z), weights_are_laws, suppose(is_share))
own_swap = same_mixes(swap(x, j, x), x, swap_is)

# The probability of a joint action

_chance = weight_of(x, k, part_of(a, k))


def _joint(x: Mixes) -> ref.Array:
    return ref.joint([np.array(mix) for mix in x])


@defined("p", [x, a], Product(k, _chance))
def p(world: World, x: Mixes, a: int) -> float:
    """The probability of the joint action a under the mixes x."""
    return entry(world.once(_joint, x), a)


def E(mix: Term, term: Term) -> Term:
    """The mean of a term over the joint action a, under these mixes."""
    return Sum(a, p(mix, a) * term)


# The probability that the players other than j play their parts of a.
others_chance = Product(k, where(k == j, 1, _chance))

others_are_positive = product_is_positive(
    k, where(k == j, 1, _chance), weights_are_laws(e=part_of(a, k))
)
p_factors = have(
    p(x, a) == weight_of(x, j, part_of(a, j)) * others_chance,
    [unfold(p(x, a)), factor_of_product(k, j, _chance)],
)
_swapped = substitute(_chance, {x: swap(x, j, y)})
p_of_swap = have(
    p(swap(x, j, y), a) == weight_of(y, j, part_of(a, j)) * others_chance,
    [p_factors(x=swap(x, j, y)), swap_is(k=j, e=part_of(a, j))],
    hence(where(k == j, 1, _swapped) == where(k == j, 1, _chance), swap_is).multiplied(k),
)


def others_add_up(action: Term, term: Term) -> Theorem:
    """Derive Σ_a others(a) f(a_j) = Σ_{e ≤ A_j} f(e), since each other player's mix has mass 1.

    `action` is the variable a, `term` is f as a term in e, and others(a) is `others_chance`.
    """
    factor = where(k == j, term, weight_of(x, k, e))
    at_action = substitute(factor, {e: part_of(action, k)})
    others = substitute(others_chance, {a: action})
    each_action = have(
        Product(k, at_action) == others * substitute(term, {e: part_of(action, j)}),
        factor_of_product(k, j, at_action),
        have(
            where(k == j, 1, at_action) == substitute(where(k == j, 1, _chance), {a: action})
        ).multiplied(k),
    )

    counted = indicator(e <= A(k)) * factor
    mass = Sum(e, counted)
    is_weight = have(counted == weight_of(x, k, e), weights_are_laws, suppose(k != j))
    has_mass = have(mass == 1, is_weight.summed(e), weights_are_laws).discharge(k != j)
    own = indicator(e <= A(j)) * term
    return have(
        Sum(action, each_action.formula.parts[1]) == Sum(e, own),
        [each_action.summed(action), Actions.distributivity(action, factor)],
        [factor_of_product(k, j, mass), product_of_ones(k, where(k == j, 1, mass), has_mass)],
        have(substitute(counted, {k: j}) == own).summed(e),
    )


def marginal(action: Term, term: Term) -> Theorem:
    """Derive Σ_a p(x, a) f(a_j) = Σ_e x_j(e) f(e), where `action` is a and `term` is f of e."""
    weighted = weight_of(x, j, e) * term
    at_action = substitute(term, {e: part_of(action, j)})
    return have(
        Sum(action, p(x, action) * at_action) == Sum(e, weighted),
        [others_add_up(action, weighted), times(at_action, p_factors(a=action)).summed(action)],
        times(
            term,
            have(
                indicator(e <= A(j)) * weight_of(x, j, e) == weight_of(x, j, e),
                weights_are_laws(k=j),
            ),
        ).summed(e),
    )


mixes_are_laws = have(
    (p(x, a) >= 0) & (Sum(a, p(x, a)) == 1),
    [unfold(p(x, a)), product_is_positive(k, _chance, weights_are_laws(e=part_of(a, k)))],
    [marginal(a, as_term(1)), weights_are_laws(k=j)],
)
mixes_are_linear = have(
    p(swap(x, j, blend(share, y, z)), a)
    == share * p(swap(x, j, y), a) + (1 - share) * p(swap(x, j, z), a),
    [p_of_swap(y=blend(share, y, z)), times(share, p_of_swap), times(1 - share, p_of_swap(y=z))],
    times(others_chance, blend_is(k=j, e=part_of(a, j))),
)
_agrees = indicator(part_of(a, j) == e)
p_of_reply = hence(
    p(reply(x, j), a) == substitute(_agrees, {e: part_of(c, j)}) * others_chance, p_of_swap, pure_is
)
mixes_average_actions = have(
    p(swap(x, j, y), a) == Sum(c, p(y, c) * p(reply(x, j), a)),
    [p_of_swap, times(p(y, c), p_of_reply).summed(c)],
    times(others_chance, marginal(c, _agrees)(x=y)),
    times(others_chance, kronecker(e, part_of(a, j), weight_of(y, j, e))),
)


def over_actions(mix: Term, theorem: Theorem, action: Term = a) -> Theorem:
    """From the theorem f(a) ≤ g(a), derive the same for the means of f and g under these mixes."""
    return averaged(theorem, action, p(mix, action), mixes_are_laws(x=mix, a=action))


def mean_of_replies(mix: Term, player: Term | int, own: Term, term: Term) -> Theorem:
    """Derive that E f under (own_j, mix_−j) is the mean, under `own`, of each pure reply's E f."""
    return times(term, mixes_average_actions(x=mix, j=player, y=own)).summed(a)
