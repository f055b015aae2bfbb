"""What the proofs of the sharp bonuses share: how δ is divided among their events."""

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
)
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_of_log,
    log,
    log_increases,
    log_of_two,
    union_of_two,
)
from nashcheck.proving.lemmas import root_of_product, root_of_square, scaling, times, u, v
from nashcheck.proving.writing.events import event_of

from ..notation.any_bonus import span
from ..notation.concentration import hoeffding_over_cells
from ..notation.estimates import cell_error, constants, delta
from ..notation.games import H, P, S, h, s, t
from ..notation.grid import grid_is_not_empty
from ..notation.mixes import a, k
from ..notation.samples import (
    D,
    P_hat,
    as_episodes,
    as_tuples,
    fails,
    holds_everywhere,
    is_likelier,
    is_played,
    next_state,
    paid_is_bounded,
    visits,
)
from ..notation.sharp_bonuses import exponent, radius, tuples_or_episodes
from ..notation.state_sets import (
    corners,
    counting,
)

two_corners = have(
    corners >= 2,
    [counting, log_of_two, scaling(u=1, v=S, w=log(2))],
    [exp_of_log(u=2), exp_of_log(u=corners), exp_increases(u=log(2), v=log(corners))],
)


move_miss = is_played * (P(h, s, a, t) - P_hat(h, s, a, t))


def is_several(events):
    """Derive that a number of events is at least 1."""
    product = have(implies((u >= 1) & (v >= 1), u * v >= 1))
    factors = [product(u=events.parts[0], v=events.parts[1])] if events.head == "·" else []
    sizes = [
        one for one in (two_corners, grid_is_not_empty) if one.formula.symbols <= events.symbols
    ]
    return have(events >= 1, factors, sizes)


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
