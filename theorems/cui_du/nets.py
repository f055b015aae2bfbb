"""The argument that Lemmas 6 and 19 share: Hoeffding's inequality at each point of a net, and a
short step from any mix to the net.
"""

from nashcheck.proving import (
    All,
    Sum,
    between,
    have,
    implies,
    sqrt,
    step,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.known import (
    cauchy_schwarz,
    exp,
    exp_increases,
    exp_of_log,
    exp_of_sum,
    log,
    log_of_two,
    union_of_two,
)
from nashcheck.proving.lemmas import each_term, root_of_product, scaling, squared, times, u, v, w

from ..notation.concentration import hoeffding, tau, within_radius
from ..notation.covering import (
    N,
    apart,
    distance,
    eps_cover,
    i,
    is_large,
    mix_of,
    nearest,
    players_have_actions,
    resolution_is,
    state_of,
    step_of,
)
from ..notation.estimates import (
    L,
    W,
    W_is_positive,
    bonus_is,
    cell_error,
    constants,
    covers,
    delta,
    err,
    estimate,
    iota,
    iota_is,
    iota_is_large,
    kappa,
    over_estimates,
    union_is_large,
    union_size,
    weights_are_bounded,
)
from ..notation.games import PV, H, S, h, q_range, r, s, t, zero_sum
from ..notation.mixes import A, E, J, a, j, m, mixes_are_laws, p, x, y
from ..notation.samples import (
    D,
    P_hat,
    counts_add_up,
    counts_are_whole,
    estimates_are_bounded,
    fails,
    holds_everywhere,
    is_played,
    n,
    visits,
)
from .test_continuity import laws_are_close, means_are_close, roots_are_close

# Every point of the net gets Hoeffding's radius at this exponent.
# `step_size` is how far any mixes of the class are from the net, in ℓ1: "a step".
on_net = 3 * kappa + iota / 32
step_size = 1 / (H**2 * n**2)
large_class = suppose(is_large)
kappa_is_large = have((kappa >= L) & (L >= 0.69), large_class, log_of_two, scaling(u=1, v=S, w=L))


def half_the_bonus_suffices():
    """Derive, for plain numbers, that half the bonus covers an error one step from the net.

    The error at the net's point is within Hoeffding's radius. If little mass is on played cells,
    the bonus's last term covers the error. If not, √W is at least twice the step, so the step adds
    at most half to the radius.
    """
    error, mass, root, near, radius, wide, last = variables("error mass root near radius wide last")
    few = H * mass <= last / n / 2
    shift = have(implies((last >= 4) & (n >= 1) & (v * n * H == 1) & ~few, 2 * v < mass))
    long = have(
        implies(
            (2 * v < mass)
            & between(0, v * n, 1)
            & (v <= 1)
            & (n >= 1)
            & (mass**2 <= n * root**2)
            & (root >= 0),
            2 * v**2 <= root,
        )
    )
    unit = 1 / (n * H)
    is_long = have(
        implies((last >= 4) & (mass**2 <= n * root**2) & (root >= 0) & ~few, 2 * step_size <= root),
        [shift(v=unit), long(v=unit), constants],
        have((unit * n * H == 1) & between(0, unit * n, 1) & (unit <= 1), constants),
    )
    given = (
        (last >= 4) & (root >= 0) & (radius >= 0) & (3 * radius <= wide)
        & (error <= H * mass) & (mass**2 <= n * root**2)
        & (near <= root + step_size) & (error <= H * near * radius + H * step_size)
    )  # fmt: skip
    return have(
        implies(given, error <= (H * root * wide + last / n) / 2),
        [
            is_long,
            scaling(u=near, v=1.5 * root, w=H * radius),
            scaling(u=3 * radius, v=wide, w=H * root),
        ],
        [scaling(u=0, v=radius, w=H), scaling(u=0, v=root, w=H), scaling(u=0, v=wide, w=H * root)],
        [have(H * step_size <= 1 / n, constants), scaling(u=4, v=last, w=1 / n), constants],
    )


def from_the_net(player, ahead, in_range):
    """Derive that half the bonus covers the error of the mixes x, from that of nearby mixes y.

    y must be within `step_size` of x, with an error within Hoeffding's radius. `in_range` must show
    that the next value `ahead` lies in [0, H − h].
    """
    guess = estimate(player, ahead)
    top = times(H - h, have(Sum(t, P_hat(h, s, a, t)) <= 1, estimates_are_bounded))
    guess_range = have(
        between(0, guess, H),
        [over_estimates(have(side, in_range)) for side in (ahead >= 0, ahead <= H - h)],
        [estimates_are_bounded(j=player), top],
    )
    miss = r(player, h, s, a) + PV(ahead) - guess
    bounded = have(
        implies(
            abs(u) <= H,
            (abs(is_played * u) <= H) & between(-H * is_played, is_played * u, H * is_played),
        )
    )
    errors = [bounded(u=miss), guess_range, q_range(player, ahead, in_range)]
    error = cell_error(player, ahead)
    mass = E(x, is_played)
    on_played = [
        times(p(x, a), have(side <= H * is_played, errors), mixes_are_laws)
        for side in (error, -error)
    ]

    counts = have(visits >= 0, counts_are_whole)
    state_counts = have(
        Sum(a, visits) <= n, each_term(s, Sum(a, visits), counts.summed(a)), counts_add_up
    )
    spread = have(
        mass**2 <= n * sqrt(W(x)) ** 2,
        cauchy_schwarz(a, visits, p(x, a) / visits, 1).provided(counts.for_all(a)),
        squared(have(visits * p(x, a) / visits == p(x, a) * is_played, counts).summed(a)),
        times(
            Sum(a, visits),
            have(visits * (p(x, a) / visits) ** 2 == p(x, a) ** 2 / visits).summed(a),
        ),
        times(W(x), state_counts, W_is_positive),
        times(n, have(sqrt(W(x)) ** 2 == W(x), W_is_positive)),
    )
    radii = have(
        3 * sqrt(on_net / 2) <= sqrt(kappa * iota),
        have(implies((u >= 0.69) & (v >= 22), 9 * (3 * u + v / 32) / 2 <= u * v))(u=kappa, v=iota),
        have(implies(9 * u <= v, 3 * sqrt(u) <= sqrt(v)))(u=on_net / 2, v=kappa * iota),
        [kappa_is_large, iota_is_large],
    )

    def apart_from(mix, factor):
        whole = root_of_product(u=W(mix), v=factor)
        return times(H, have(whole.formula.parts[1], whole, W_is_positive(x=mix)))

    return have(
        implies(
            (apart(x, y) <= step_size) & within_radius(y, player, ahead, on_net),
            covers(x, player, ahead, 0.5),
        ),
        half_the_bonus_suffices()(
            error=abs(err(x, player, ahead)),
            mass=mass,
            root=sqrt(W(x)),
            near=sqrt(W(y)),
            radius=sqrt(on_net / 2),
            wide=sqrt(kappa * iota),
            last=sqrt(iota),
        ),
        [means_are_close(error, errors), scaling(u=apart(x, y), v=step_size, w=H)],
        [roots_are_close(1 / visits, weights_are_bounded), [one.summed(a) for one in on_played]],
        [spread, radii, have(sqrt(iota) >= 4, iota_is_large), bonus_is],
        [apart_from(x, kappa * iota), apart_from(y, on_net / 2)],
    )


point = nearest(h, s, x)
neighbour = mix_of(point)


def is_a_step_away(first, second, *by):
    """Derive that two sets of mixes are within `step_size` in ℓ1 distance.

    `by` must show that each player's two mixes are within ε_cover.
    """
    near = have(distance(j, first, second) <= eps_cover, by).for_all(j)
    actions = Sum(j, A(j))
    ratio = have(implies((u >= m) & (v >= 1), m / (v * u) <= 1))
    small = have(
        m / (where(zero_sum, 1, m) * actions) <= 1,
        ratio(u=actions, v=where(zero_sum, 1, m)),
        players_have_actions.summed(j),
    )
    return have(
        apart(first, second) <= step_size,
        laws_are_close()(x=first, y=second, eps=eps_cover).provided(near),
        [times(m, resolution_is), times(step_size, small, have(step_size >= 0, constants))],
    )


resolution_is_positive = have(
    eps_cover >= 0,
    [resolution_is, constants, players_have_actions.summed(j)],
)


def at_point(term):
    """The term at the step, state and mixes of the net's point i."""
    return substitute(term, {h: step_of(i), s: state_of(i), x: mix_of(i)})


def exceeds(number):
    """Reasons for a number being at most exp κ, if its logarithm is at most κ."""
    return [exp_of_log(u=number), exp_increases(u=log(number), v=kappa)]


def likely_on_net(over, player, plays, others, parts, enough):
    """An event about the whole net, and the theorem that it fails with at most δ/parts.

    The event says that at each point the errors of two plays are within Hoeffding's radius.

    Args:
        over: Further variables, for all values of which the event holds.
        player: Whose errors they are.
        plays: For each play, its mix, its next value, and the reasons for that value's range.
        others: How many values the variables in `over` have together.
        parts: The number by which δ is divided.
        enough: Reasons for ι being large enough to pay for `others` and `parts`.
    """
    events, chances = [], []
    for mix, ahead, by in plays:
        tail = hoeffding(player, ahead, by)
        tail = step("Hoeffding's inequality bounds the error of one fixed mix.", tail)
        chances.append(tail(x=mix, tau=on_net)(h=step_of(i), s=state_of(i), x=mix_of(i)))
        events.append(at_point(within_radius(mix, player, ahead, on_net)))
    event = events[0] & events[1]
    anywhere = holds_everywhere(
        [i, *over], event, 4 / exp(on_net), union_of_two(D, *events), chances
    )

    e = exp(kappa)
    sums = [(kappa, kappa), (2 * kappa, kappa), (3 * kappa, iota / 32)]
    first, second, third = (exp_of_sum(u=one, v=other) for one, other in sums)
    product = have(
        exp(on_net) == e**3 * union_size,
        [third, times(exp(iota / 32), second), times(e * exp(iota / 32), first)],
        times(
            e**3,
            have(exp(iota / 32) == union_size, iota_is, exp_of_log(u=union_size), union_is_large),
        ),
    )
    at_least = [have(one <= e, exceeds(one), large_class, kappa_is_large) for one in (N, 2)]
    many = have(2 * parts * others <= e * union_size * delta, enough, at_least)
    rare = have(
        implies(
            (u >= N)
            & (u >= 2)
            & (w >= 0)
            & (2 * parts * w <= u * v * delta)
            & (v > 0)
            & (tau == u**3 * v),
            N * w * 4 / tau <= delta / parts,
        )
    )
    everywhere = have(
        fails(All([i, *over], event)) <= delta / parts,
        [anywhere, rare(u=e, v=union_size, w=others, tau=exp(on_net)), product, many, at_least],
        [union_is_large, have(others >= 0)],
    )
    return All([i, *over], event), step("A union bound covers the whole net.", everywhere)


def odds_are():
    """Reasons for δ · `union_size` being at least 2 J in a zero-sum game, and otherwise 16 m J."""
    scale = where(zero_sum, 2, 16 * m) * J
    exact = times(scale * S * H * n, have(delta / delta == 1, constants))
    return [exact, times(scale, have(S * H * n >= 1, constants), have(scale >= 0))]
