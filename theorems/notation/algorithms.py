"""Cui & Du's Algorithms 1 to 4, and their good events."""

import reference_impl as ref
from nashcheck.proving import (
    BOOL,
    All,
    Max,
    Min,
    Reason,
    Sum,
    Term,
    Theorem,
    definition,
    have,
    implies,
    suppose,
    symbol,
)
from nashcheck.proving.lemmas import scaling

from .estimates import (
    allowed,
    b,
    bonus_is_positive,
    covers,
    is_fraction,
    member,
    on_data,
    optimistic,
    pessimistic,
    theta,
)
from .games import (
    Gap,
    Player,
    State,
    Step,
    Strategy,
    at,
    c,
    h,
    here,
    j,
    pi,
    proj,
    recursion,
    reply,
    rho,
    s,
    s1,
    stays_in_range,
    t,
    x,
    zero_sum,
)
from .worlds import HashableStrategy, World, value_at

# Algorithm 1, SBMM


@on_data("V̲", Step, State)
def sbmm_lower(world: World, h: int, s: int) -> float:
    """SBMM's pessimistic value V̲_h(s)."""
    return value_at(world.sbmm.lower, h, s)


@on_data("V̄", Step, State)
def sbmm_upper(world: World, h: int, s: int) -> float:
    """SBMM's optimistic value V̄_h(s)."""
    return value_at(world.sbmm.upper, h, s)


sbmm = on_data("SBMM", sort=Strategy)(lambda world: HashableStrategy.of(world.sbmm.strategy))()
eps_opt = on_data("ε_opt")(lambda world: float(world.sbmm.eps_opt))()


def worst_case(mix: Term) -> Term:
    """The first player's least pessimistic value with this mix, over the opponent's actions."""
    return Min(c, pessimistic(reply(mix, 2), 1, sbmm_lower(h + 1, t)))


def best_case(mix: Term) -> Term:
    """The greatest optimistic value against the second player's mix, over the first's actions."""
    return Max(c, optimistic(reply(mix, 1), 1, sbmm_upper(h + 1, t)))


# The mixes that SBMM's output plays at step h and state s.
played = at(sbmm, h, s)

sbmm_lower_is = recursion("Algorithm 1: V̲", sbmm_lower(h, s), proj(worst_case(played)), zero_sum)
sbmm_upper_is = recursion("Algorithm 1: V̄", sbmm_upper(h, s), proj(best_case(played)), zero_sum)
sbmm_is_allowed = definition(
    "Algorithm 1 plays within Π_h(s)", allowed(j, h, s, played), [zero_sum]
)
sbmm_maximises = definition(
    "Eq. 8: μ is within ε_opt of the best",
    implies(allowed(1, h, s, x), worst_case(x) <= worst_case(played) + eps_opt) & (eps_opt >= 0),
    [zero_sum],
)
sbmm_minimises = definition(
    "Eq. 9: ν is within ε_opt of the best",
    implies(allowed(2, h, s, x), best_case(played) <= best_case(x) + eps_opt) & (eps_opt >= 0),
    [zero_sum],
)

sbmm_lower_range = stays_in_range(sbmm_lower(h, s), sbmm_lower_is)
sbmm_upper_range = stays_in_range(sbmm_upper(h, s), sbmm_upper_is)


def G(part: Term | float = 1) -> Term:
    """The good event of Lemma 6: the bonus covers each mix of the class against each pure reply.

    With `part`, that fraction of the bonus does.
    """
    first = implies(allowed(1, h, s, x), covers(reply(x, 2), 1, sbmm_lower(h + 1, t), part))
    second = implies(allowed(2, h, s, x), covers(reply(x, 1), 1, sbmm_upper(h + 1, t), part))
    return All([h, s, x, c], first & second)


# Algorithms 2, 3 and 4, SBSM


@on_data("V̲", Strategy, Player, Step, State)
def lower(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """Algorithm 2's pessimistic value of π for player j."""
    return value_at(world.once(ref.evaluate, world.model, pi, world.bonus).lower, h, s, j)


@on_data("V̄", Strategy, Player, Step, State)
def upper(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """Algorithm 2's optimistic value of π for player j."""
    return value_at(world.once(ref.evaluate, world.model, pi, world.bonus).upper, h, s, j)


@on_data("V̄*", Strategy, Player, Step, State)
def best_upper(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """Algorithm 3's optimistic value of player j's best response to π."""
    return value_at(world.once(ref.optimistic_best_response, world.model, pi, world.bonus), h, s, j)


@on_data("surrogate", Strategy)
def surrogate(world: World, pi: HashableStrategy) -> float:
    """Algorithm 4's upper bound on the Gap of π."""
    return float(ref.surrogate(world.model, pi.parts, world.bonus))


@on_data("SBSM", sort=Strategy)
def _sbsm(world: World) -> HashableStrategy:
    return HashableStrategy.of(ref.sbsm(world.model, world.bonus, world.strategy_class).strategy)


@symbol("SBSM is exact", sort=BOOL)
def _is_exact(world: World) -> bool:
    """Whether SBSM finds the least surrogate, as the paper assumes. On a listed class it does."""
    return isinstance(world.strategy_class, ref.Finite)


sbsm = _sbsm()
sbsm_is_exact = _is_exact()

lower_is = recursion(
    "Algorithm 2: V̲", lower(pi, j, h, s), proj(pessimistic(here, j, lower(pi, j, h + 1, t)))
)
upper_is = recursion(
    "Algorithm 2: V̄", upper(pi, j, h, s), proj(optimistic(here, j, upper(pi, j, h + 1, t)))
)
best_action = Max(c, optimistic(reply(here, j), j, best_upper(pi, j, h + 1, t)))
best_upper_is = recursion("Algorithm 3", best_upper(pi, j, h, s), proj(best_action))
surrogate_is = definition(
    "Algorithm 4: the surrogate",
    surrogate(pi) == Sum(j, best_upper(pi, j, 1, s1) - lower(pi, j, 1, s1)),
)
sbsm_minimises = definition(
    "Algorithm 4: the output is a member with the least surrogate",
    member(sbsm) & implies(member(pi), surrogate(sbsm) <= surrogate(pi)),
    [sbsm_is_exact],
)

lower_range = stays_in_range(lower(pi, j, h, s), lower_is)
upper_range = stays_in_range(upper(pi, j, h, s), upper_is)
best_upper_range = stays_in_range(best_upper(pi, j, h, s), best_upper_is)


def _on_members(part: Term | float) -> Term:
    """The formula that this part of the bonus covers the errors of π's own mixes, for V̲ and V̄."""
    below, above = (covers(here, j, one(pi, j, h + 1, t), part) for one in (lower, upper))
    return below & above


def G_marl(part: Term | float = 1) -> Term:
    """The formula that the bonus, or this `part` of it, covers the error of each member's mixes.

    The good event of Lemma 19 as printed: the bonus covers each member's own mixes.
    """
    return All([pi, j, h, s], implies(member(pi), _on_members(part)))


def G_plus(part: Term | float = 1) -> Term:
    """The formula that the bonus covers the errors of each member and of its pure deviations.

    This is the event G+, which is Lemma 19's with the deviations added. With `part`, that fraction
    of the bonus covers them.
    """
    deviation = covers(reply(here, j), j, best_upper(pi, j, h + 1, t), part)
    return All([pi, j, h, s, c], implies(member(pi), _on_members(part) & deviation))


# A class of one member, which may have N(Π) = 1


@symbol("Π has one member", sort=BOOL)
def _is_single(world: World) -> bool:
    is_list_of_one = isinstance(world.strategy_class, ref.Finite) and len(world.members) == 1
    return is_list_of_one or world.sizes.joint_actions == 1


is_single = _is_single()
members_are_one = definition(
    "A class of one member has one Gap",
    implies(member(pi) & member(rho), Gap(pi) == Gap(rho)),
    [is_single],
)
sbmm_is_the_member = definition(
    "Algorithm 1 outputs the only member", implies(zero_sum, member(sbmm)), [is_single]
)

# One event within another


def entails(stronger: Term, weaker: Term, *by: Reason) -> Theorem:
    """Derive the weaker event, given the stronger. Their variables must have the same names."""
    over: list[Term] = []
    inside = weaker
    while inside.head == "∀":
        over += inside.bound
        [inside] = inside.parts
    return have(inside, suppose(stronger), by).for_all(over)


def _within_bonus(*mixes: Term) -> Reason:
    """Reasons for θ b ≤ b at each of these mixes."""
    fraction = suppose(is_fraction)
    return [
        [scaling(u=theta, v=1, w=b(h, s, mix)), bonus_is_positive(x=mix), fraction] for mix in mixes
    ]


# If a fraction of the bonus covers the errors, so does the whole. And G+ implies Lemma 19's event.
G_widens = entails(G(theta), G(), _within_bonus(reply(x, 1), reply(x, 2)))
G_plus_widens = entails(G_plus(theta), G_plus(), _within_bonus(here, reply(here, j)))
G_plus_narrows = entails(G_plus(theta), G_marl(theta))
