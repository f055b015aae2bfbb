"""What the proofs of the sharp bonuses share: how δ is divided, and what each event implies."""

from nashcheck.proving import (
    All,
    Max,
    Min,
    Sum,
    between,
    extreme,
    have,
    implies,
    sqrt,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_of_log,
    log,
    log_increases,
    log_of_two,
    never_fails,
    union_of_two,
)
from nashcheck.proving.lemmas import inner, scaling, times, u, v, w

from ..notation.any_bonus import (
    FormalBackup,
    above,
    below,
    certifies,
    covers_every_reply,
    encloses_sbmm,
    is_cone,
    played_cells_lead_somewhere,
    reads_later_data,
    sbmm,
    sbmm_backups,
    sbmm_is_safe,
    sbmm_looks_ahead,
    sbmm_lower,
    sbmm_upper,
    sbsm_backups,
    sbsm_is_safe,
    span,
)
from ..notation.estimates import constants, delta
from ..notation.games import H, P, S, at, h, here, pi, r, s, t, transitions_are_laws, zero_sum
from ..notation.mixes import E, a, c, j, p, reply, x
from ..notation.samples import D, P_hat, fails, holds_everywhere, is_likelier, is_played, r_hat
from ..notation.sharp_bonuses import cones, episodes, hoeffding_event, radius, tests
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

two_corners = have(
    corners >= 2,
    [counting, log_of_two, scaling(u=1, v=S, w=log(2))],
    [exp_of_log(u=2), exp_of_log(u=corners), exp_increases(u=log(2), v=log(corners))],
)


def is_many(events):
    """Derive H S events/δ ≥ 1, so that the logarithm in `radius(events)` is not negative."""
    product = have(implies((u >= 1) & between(0, delta, 1) & (delta > 0), H * S * u / delta >= 1))
    return have(
        H * S * events / delta >= 1, product(u=events), have(events >= 1, two_corners), constants
    )


def share_of_delta(events):
    """Derive that the tail bound at `radius(events)` is `one_share(events)`."""
    odds = H * S * events / delta
    level = have(log(odds) >= 0, is_many(events), log_increases(u=1, v=odds), log_of_two)
    square = have(radius(events) ** 2 / 2 == log(odds), level)
    inverse = have(implies(u == v, 1 / u == 1 / v))(u=exp(radius(events) ** 2 / 2), v=odds)
    same = have(exp(radius(events) ** 2 / 2) == odds, square, exp_of_log(u=odds), is_many(events))
    return have(1 / exp(radius(events) ** 2 / 2) == 1 / odds, inverse, same)


def one_share(events):
    """δ/(H S events): one event's part of δ, if each step and state has this many events."""
    return 1 / (H * S * events / delta)


def in_every_place(event, events, *by):
    """Derive that the event holds in all steps and states with probability 1 − δ.

    `by` must show that in one of them it fails with at most `events` times `one_share(events)`.
    """
    chance = events / (H * S * events / delta)
    anywhere = holds_everywhere([h, s], event, chance, by)
    whole = have(implies((u >= 1) & (delta > 0), H * S * (u / (H * S * u / delta)) == delta))
    return have(
        fails(All([h, s], event)) <= delta,
        anywhere,
        whole(u=events),
        have(events >= 1, two_corners),
        constants,
    )


def in_every_place_of(over, pairs, events):
    """Join some events over all steps, states and values of `over`, by the union bound.

    `pairs` has each event with its tail bound. It returns the joint event, and the theorem that it
    fails with probability at most δ.
    """
    event, likely = pairs[0]
    reasons = [likely, share_of_delta(events)]
    for other, also in pairs[1:]:
        reasons += [also, union_of_two(D, event, other)]
        event &= other
    each = holds_everywhere(over, event, len(pairs) * one_share(events), reasons)
    return All([h, s, *over], event), in_every_place(All(over, event), events, each)


def is_positive_span(ahead):
    """Derive that the range 1 + max V − min V is at least 1, for the next value V in `ahead`."""
    return have(span(ahead) >= 1, extreme(Min(t, ahead)), extreme(Max(t, ahead)))


def sbmm_follows(bonus, formula, event, covered):
    """Derive that SBMM's values enclose the true ones, at least as often as the event holds.

    `covered` must show that on the event the bonus covers every mix against every pure reply.
    """
    fills = formula(j=1, below=sbmm_lower(bonus, h + 1), above=sbmm_upper(bonus, h + 1))
    safe = [
        have(one.sign * one.worst <= one.sign * one.unplayed, fills).for_all(a)
        for one in sbmm_backups(bonus)
    ]
    inside = inner(sbmm_is_safe(bonus))
    everywhere = have(inside, safe, covered(x=at(sbmm(bonus), h, s))).for_all([h, s, c])
    both = covers_every_reply(bonus) & encloses_sbmm(bonus)
    reasons = [
        covered.for_all([h, s, x, c]),
        everywhere,
        induction(B=bonus),
        cones,
        suppose(zero_sum),
    ]
    return is_likelier(event, have(both, reasons))


def looks_ahead(bonus, ahead):
    """Derive that `ahead`, one of SBMM's next values with this bonus, reads only later data."""
    cone = have(is_cone(bonus), cones)
    return have(reads_later_data(ahead), sbmm_looks_ahead(B=bonus).provided(cone)).for_all([D, t])


# A test is a signed reward, or the indicator of a set of next states. Each has a range of 1.
reward_miss = is_played * (r(j, h, s, a) - r_hat(j, h, s, a))
move_miss = is_played * (P(h, s, a, t) - P_hat(h, s, a, t))
set_miss = Sum(t, move_miss * in_corner)
no_net_miss = have(
    Sum(t, move_miss) == 0,
    [times(is_played, have(Sum(t, P(h, s, a, t)) == 1, transitions_are_laws))],
    have(is_played * Sum(t, P_hat(h, s, a, t)) == is_played, played_cells_lead_somewhere),
)


def every_test_holds(place, measured, squares, improper_is_exact):
    """The event that each test's error is within its radius, and the theorem that it is likely.

    The event is over all values of `place`, which is a cell or a mix on the grid. `measured` turns
    the cells' errors into the error at that place.
    """
    events = tests * place.sort.size
    share = [share_of_delta(events)]
    (up, likely_up), (down, likely_down), (sets, likely_sets) = (
        hoeffding_event(measured(miss), squares, 1, events, episodes)
        for miss in (reward_miss, -reward_miss, set_miss)
    )
    rewards = holds_everywhere(
        [j],
        up & down,
        2 * one_share(events),
        [likely_up, likely_down, share],
        union_of_two(D, up, down),
    )

    def exact_if(condition, members):
        each = have(move_miss * in_corner == members * move_miss, suppose(condition))
        zero = have(set_miss == 0, each.summed(t), no_net_miss)
        sure = have(sets, improper_is_exact(zero), have(radius(events) * sqrt(squares) >= 0))
        return never_fails(D, sets).provided(sure.for_all(D)).discharge(condition)

    proper = where(is_empty | is_everything, 0, 1)
    each_set = have(
        fails(sets) <= proper * one_share(events),
        [exact_if(is_empty, 0), exact_if(is_everything, 1), likely_sets, share],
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
    each_place = holds_everywhere([place], inside, tests * one_share(events), reasons)
    return All([h, s, place], inside), in_every_place(All(place, inside), events, each_place)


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
    covered = have(sides[0].formula & sides[1].formula, sides)

    safe = []
    for one, mix in zip(sbsm_backups(bonus), (here, here, reply(here, j)), strict=True):
        ahead = {"below": one.below, "above": one.above}
        fill = have(one.sign * one.worst <= one.sign * one.unplayed, formula(**ahead))
        safe += [fill.for_all(a), covered(x=mix, **ahead)]
    inside = inner(sbsm_is_safe(bonus))
    certified = have(certifies(bonus), have(inside, safe).for_all([j, h, s, c]), induction(B=bonus))
    both = [covered.for_all([j, h, s, x, below, above]), certified.for_all(pi)]
    return is_likelier(event, have(both[0].formula & both[1].formula, both))
