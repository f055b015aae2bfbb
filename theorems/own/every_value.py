"""From finitely many tests to every next value, and so to a certificate for every strategy."""

from nashcheck.proving import (
    All,
    Max,
    Min,
    Sum,
    between,
    extreme,
    have,
    implies,
    step,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.known import (
    never_fails,
    union_of_two,
)
from nashcheck.proving.lemmas import inner, times, u, v, w

from ..notation.algorithms_with_any_bonus import (
    certifies,
    sbsm_backups,
    sbsm_is_safe,
)
from ..notation.any_bonus import FormalBackup, above, below, span
from ..notation.games import P, h, here, pi, r, s, t, transitions_are_laws
from ..notation.mixes import E, a, c, j, p, reply, x
from ..notation.samples import (
    D,
    P_hat,
    P_hat_has_mass,
    fails,
    holds_everywhere,
    is_likelier,
    is_played,
    paid_is_bounded,
    r_hat,
)
from ..notation.sharp_bonuses import tests
from ..notation.state_sets import (
    contains,
    corner,
    corners,
    counting,
    in_corner,
    is_empty,
    is_everything,
    states_where,
)
from .test_induction import induction
from .union_bounds import hoeffding_event, is_positive_span, move_miss, one_share

# A test is a signed reward, or the indicator of a set of next states. Each has a range of 1.
reward_miss = is_played * (r(j, h, s, a) - r_hat(j, h, s, a))
set_miss = Sum(t, move_miss * in_corner)
no_net_miss = have(
    Sum(t, move_miss) == 0,
    [times(is_played, have(Sum(t, P(h, s, a, t)) == 1, transitions_are_laws))],
    have(is_played * Sum(t, P_hat(h, s, a, t)) == is_played, P_hat_has_mass),
)


def every_test_holds(weight, events):
    """The event that each test's error, with this weight on each cell, is within its radius.

    It also returns the theorem that the event fails with at most one share of δ for each test.
    """
    (up, likely_up), (down, likely_down) = (
        hoeffding_event(side * weight, j, as_term(0), (0, 1), events, suppose(paid_is_bounded))
        for side in (1, -1)
    )
    sets, likely_sets = hoeffding_event(weight, None, in_corner, (0, 1), events)
    rewards = holds_everywhere(
        [j],
        up & down,
        2 * one_share(events),
        [likely_up, likely_down],
        union_of_two(D, up, down),
    )

    def exact_if(condition, members):
        each = have(move_miss * in_corner == members * move_miss, suppose(condition))
        zero = have(set_miss == 0, each.summed(t), no_net_miss)
        sure = have(sets, times(weight, zero).summed(a), have(sets.parts[1] >= 0))
        return never_fails(D, sets).provided(sure.for_all(D)).discharge(condition)

    proper = where(is_empty | is_everything, 0, 1)
    each_set = have(
        fails(sets) <= proper * one_share(events),
        [exact_if(is_empty, 0), exact_if(is_everything, 1), likely_sets],
    )
    counted = times(one_share(events), have(Sum(corner, proper) == corners - 2, counting))
    both = All(j, up & down), All(corner, sets)
    reasons = [
        rewards,
        holds_everywhere([corner], sets, proper * one_share(events), each_set),
        counted,
        union_of_two(D, *both),
    ]
    inside = both[0] & both[1]
    return inside, have(fails(inside) <= tests * one_share(events), reasons)


[flag] = variables("flag")


def every_value_follows(bonus, formula, event, reach, tested):
    """Derive that the bonus certifies every π, at least as often as the event holds.

    `tested(miss)` must give the theorem E_x miss ≤ reach on the event, for each test's error.
    """
    slope = E(x, move_miss)
    flat = times(p(x, a), no_net_miss).summed(a)
    sides = []
    for sign in (-1, 1):
        one = FormalBackup(bonus, sign, j, below, above)
        least, length = Min(t, one.ahead), span(one.ahead) - 1
        chosen, defined = states_where("rising" if sign > 0 else "falling", sign * slope > 0)
        inside = substitute(in_corner, {corner: chosen})
        product = have(
            implies(between(0, u, w) & (flag == where(v > 0, 1, 0)), v * u <= v * w * flag)
        )
        at_corner = have(
            sign * slope * (one.ahead - least) <= sign * slope * length * inside,
            product(u=one.ahead - least, v=sign * slope, w=length, flag=inside),
            [defined, extreme(least), extreme(Max(t, one.ahead))],
        )
        if sign > 0:
            the_set = tested(set_miss)(corner=chosen)
        else:  # the error of a set is minus that of the others
            others, also = states_where("others", ~contains(t, chosen))
            outside = substitute(in_corner, {corner: others})
            apart = times(slope, have(-inside == outside - 1, also)).summed(t)
            the_set = have(
                -Sum(t, slope * inside) <= reach, apart, flat, tested(set_miss)(corner=others)
            )
        sides.append(
            have(
                one.covers(x),
                [at_corner.summed(t), times(least, flat), tested(sign * reward_miss), formula],
                times(length, the_set, is_positive_span(one.ahead)),
            )
        )
    covered = step(
        "A next value's error is largest at a set of states, so the bonus covers every next value.",
        have(sides[0].formula & sides[1].formula, sides),
    )

    safe = []
    for one, mix in zip(sbsm_backups(bonus), (here, here, reply(here, j)), strict=True):
        ahead = {"below": one.below, "above": one.above}
        fill = have(one.is_cautious, formula(**ahead))
        safe += [fill.for_all(a), covered(x=mix, **ahead)]
    inside = inner(sbsm_is_safe(bonus))
    certified = have(
        certifies(bonus), have(inside, safe).for_all([j, h, s, c]), induction(**bonus._asdict())
    )
    both = [covered.for_all([j, h, s, x, below, above]), certified.for_all(pi)]
    return is_likelier(event, have(both[0].formula & both[1].formula, both))
