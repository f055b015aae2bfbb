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
    step,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.events import event_of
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
from nashcheck.proving.lemmas import inner, root_of_product, root_of_square, scaling, times, u, v, w

from ..notation.algorithms_with_any_bonus import (
    certifies,
    covers_every_reply,
    encloses_sbmm,
    sbmm,
    sbmm_backups,
    sbmm_is_safe,
    sbsm_backups,
    sbsm_is_safe,
)
from ..notation.any_bonus import FormalBackup, above, below, span
from ..notation.concentration import hoeffding_over_cells
from ..notation.estimates import cell_error, constants, delta
from ..notation.games import H, P, S, at, h, here, pi, r, s, t, transitions_are_laws, zero_sum
from ..notation.grid import grid_is_not_empty, nodes
from ..notation.mixes import E, a, c, j, k, p, reply, x
from ..notation.samples import (
    D,
    P_hat,
    P_hat_has_mass,
    as_episodes,
    as_tuples,
    fails,
    holds_everywhere,
    is_likelier,
    is_played,
    next_state,
    paid_is_bounded,
    r_hat,
    visits,
)
from ..notation.sharp_bonuses import exponent, radius, tests, tuples_or_episodes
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


def is_several(events):
    """Derive that a number of events is at least 1."""
    product = have(implies((u >= 1) & (v >= 1), u * v >= 1))
    factors = [product(u=events.parts[0], v=events.parts[1])] if events.head == "·" else []
    return have(
        events >= 1, factors, two_corners, [grid_is_not_empty] * (nodes.head in events.symbols)
    )


def share_of_delta(events):
    """Derive that `exponent(events)` is at least 0, and that its tail bound is `one_share`."""
    odds = H * S * events / delta
    product = have(implies((u >= 1) & between(0, delta, 1) & (delta > 0), H * S * u / delta >= 1))
    is_large = have(odds >= 1, product(u=events), is_several(events), constants)
    inverse = have(implies(u == v, 1 / u == 1 / v))(u=exp(exponent(events)), v=odds)
    return have(
        (exponent(events) >= 0) & (1 / exp(exponent(events)) == one_share(events)),
        [is_large, log_increases(u=1, v=odds), log_of_two, exp_of_log(u=odds), inverse],
    )


def one_share(events):
    """δ/(H S events): one event's part of δ, if each step and state has this many events."""
    return 1 / (H * S * events / delta)


def hoeffding_event(weight, player, ahead, ends, events, *by, sampling=None):
    """The event that a weighted error is within its radius, and the theorem that it is likely.

    It fails with at most `one_share(events)`, for tuples and for episodes, or else for the one
    `sampling`. `ends` are the two ends of the range, and the rest is as for `hoeffding_over_cells`.
    """
    low, high = ends
    miss = cell_error(player, ahead) if player is not None else Sum(t, move_miss * ahead)
    error, squares = Sum(a, weight * miss), Sum(a, weight**2 / visits)
    event = error <= (high - low) * radius(events) * sqrt(squares) / 2
    halves = have(
        implies(v >= 0, sqrt(u * v / 2) == sqrt(2 * v) * sqrt(u) / 2),
        root_of_product(u=2 * v, v=u),
        root_of_square(u=2, v=u * v / 2),
    )
    same = have(
        sqrt(squares * exponent(events) / 2) == radius(events) * sqrt(squares) / 2,
        [halves(u=squares, v=exponent(events)), share_of_delta(events)],
    )

    def likely_for(drawn):
        tail = hoeffding_over_cells(weight, player, ahead, low, high, by, sampling=drawn)
        tail = tail(tau=exponent(events))
        follows = have(event, suppose(event_of(tail)), times(high - low, same))
        reasons = [tail, is_likelier(event_of(tail), follows), share_of_delta(events)]
        return have(fails(event) <= one_share(events), reasons)

    if sampling:
        return event, likely_for(sampling)
    cases = [likely_for(drawn).discharge(drawn.hypothesis) for drawn in (as_tuples, as_episodes)]
    return event, have(fails(event) <= one_share(events), cases, suppose(tuples_or_episodes))


def value_event(weight, player, ahead, events, sampling=None):
    """`hoeffding_event` for a reward plus the next value `ahead`, whose range is its `span`."""
    if isinstance(player, int):  # a number may be no player, so take it as an instance
        event, likely = value_event(weight, k, ahead, events, sampling)
        return substitute(event, {k: player}), likely(k=player)
    least, most = Min(t, ahead), Max(t, ahead)
    in_range = [extreme(end)(t=next_state) for end in (least, most)]
    pay = suppose(paid_is_bounded)(j=player)
    return hoeffding_event(
        weight, player, ahead, (least, 1 + most), events, in_range, pay, sampling=sampling
    )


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
        is_several(events),
        constants,
    )


def in_every_place_of(over, pairs, events):
    """Join some events over all steps, states and values of `over`, by the union bound.

    `pairs` has each event with its tail bound. It returns the joint event, and the theorem that it
    fails with probability at most δ.
    """
    event, likely = pairs[0]
    reasons = [likely]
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
    first, _ = sbmm_backups(bonus)
    fills = formula(j=1, below=first.below, above=first.above)
    safe = [
        have(one.sign * one.worst <= one.sign * one.unplayed, fills).for_all(a)
        for one in sbmm_backups(bonus)
    ]
    inside = inner(sbmm_is_safe(bonus))
    everywhere = have(inside, safe, covered(x=at(sbmm(*bonus), h, s))).for_all([h, s, c])
    both = covers_every_reply(bonus) & encloses_sbmm(bonus)
    reasons = [
        covered.for_all([h, s, x, c]),
        everywhere,
        induction(**bonus._asdict()),
        suppose(zero_sum),
    ]
    return is_likelier(event, have(both, reasons))


# A test is a signed reward, or the indicator of a set of next states. Each has a range of 1.
reward_miss = is_played * (r(j, h, s, a) - r_hat(j, h, s, a))
move_miss = is_played * (P(h, s, a, t) - P_hat(h, s, a, t))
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
        fill = have(one.sign * one.worst <= one.sign * one.unplayed, formula(**ahead))
        safe += [fill.for_all(a), covered(x=mix, **ahead)]
    inside = inner(sbsm_is_safe(bonus))
    certified = have(
        certifies(bonus), have(inside, safe).for_all([j, h, s, c]), induction(**bonus._asdict())
    )
    both = [covered.for_all([j, h, s, x, below, above]), certified.for_all(pi)]
    return is_likelier(event, have(both[0].formula & both[1].formula, both))
