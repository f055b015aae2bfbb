"""The good events are likely: Hoeffding's inequality on a net, and a short step to the net."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *

change = p(x, a) - p(y, a)
apart_is_positive = have(abs(change) >= 0).summed(a)


def laws_are_close():
    """That ‖x − y‖₁ ≤ m ε, given that each player's mixes are within ε."""
    mixed, following = hybrid(j, x, y), hybrid(j + 1, x, y)
    steps = Induction(apart(mixed, y) <= (m - j + 1) * eps, on=j)
    last = have(abs(p(hybrid(m + 1, x, y), a) - p(y, a)) == 0, hybrids)
    one, other, goal = (p(mix, a) for mix in (mixed, following, y))
    by_way = have(abs(one - goal) <= abs(one - other) + abs(other - goal))
    step = [by_way.summed(a), steps.hypothesis, hybrids, one_player_apart(z=following)]
    every = steps.conclude(base=last.summed(a), step=[step, suppose(are_close)])
    return have(apart(x, y) <= m * eps, every(j=1), hybrids(j=1))


def means_are_close(term, *by):
    """That |E_x f − E_y f| ≤ H ‖x − y‖₁, from reasons for |f| ≤ H."""
    product = have(implies(abs(v) <= w, (u * v <= w * abs(u)) & (-u * v <= w * abs(u))))
    cell = product(u=change, v=term, w=H)
    sides = [have(sign * change * term <= H * abs(change), cell, by) for sign in (1, -1)]
    return have(abs(E(x, term) - E(y, term)) <= H * apart(x, y), [one.summed(a) for one in sides])


def roots_are_close(weight, *by):
    """That √Σ w p² moves by at most ‖x − y‖₁, from reasons for w being in [0, 1]."""
    product = have(implies(between(0, w, 1) & (abs(u) <= v), w * u**2 <= abs(u) * v))
    cell = have(
        weight * change**2 <= abs(change) * apart(x, y),
        [product(u=change, v=apart(x, y), w=weight), each_term(a, abs(change)), by],
    )
    root = have(implies((v >= 0) & (u <= v**2), sqrt(u) <= v))
    return have(
        abs(norm(a, weight, p(x, a)) - norm(a, weight, p(y, a))) <= apart(x, y),
        [norms_differ(a, weight, p(x, a), p(y, a), by), cell.summed(a), apart_is_positive],
        root(u=Sum(a, weight * change**2), v=apart(x, y)),
    )


@proof(lemma_29, WORLDS, controls=[variant("no factor m", abs(E(x, f(a)) - E(y, f(a))) <= eps * H)])
def test_means_move_little():
    """The players change their mixes one at a time."""
    return [means_are_close(f(a), suppose(All(a, abs(f(a)) <= H))), times(H, laws_are_close())]


@proof(lemma_30, WORLDS, controls=[variant("no factor 2 m", root_change <= sqrt(eps))])
def test_bonuses_move_little():
    """The root moves by at most m ε, and it lies in [0, 1]."""
    weights = have(between(0, any_weight, 1), suppose(All(a, any_count(a) >= 1)))
    probability = [mixes_are_laws, each_term(a, p(x, a), mixes_are_laws)]
    product = have(implies(between(0, w, 1) & between(0, u, 1), w * u**2 <= u))
    cell = have(
        any_weight * p(x, a) ** 2 <= p(x, a), product(w=any_weight, u=p(x, a)), weights, probability
    )
    small = have(
        norm(a, any_weight, p(x, a)) <= 1,
        [
            cell.summed(a),
            mixes_are_laws,
            have(implies(u <= 1, sqrt(u) <= 1))(u=Sum(a, any_weight * p(x, a) ** 2)),
        ],
    )
    least = have(implies(between(0, u, 1) & (u <= v), u <= sqrt(2 * v)))
    return [
        roots_are_close(any_weight, weights),
        laws_are_close(),
        small,
        small(x=y),
        least(u=root_change, v=m * eps),
    ]


def hoeffding_for(player, ahead, *by):
    """Hoeffding's inequality, from reasons for the value being in range and reading later data."""
    is_fit = have(between(0, ahead, H - h) & reads_later_data(ahead), by).for_all([D, t])
    return hoeffding(player, ahead).provided(is_fit)


def one_mix(player, values, events, *by):
    """Hoeffding's inequality for two next values, at 4 log(events/δ), where it needs far less."""
    odds = events / delta
    exponent = 4 * log(odds)
    large = have(odds >= 2, constants)
    logarithm = have(log(odds) >= 0, large, log_increases(u=1, v=odds), log_of_two)
    grows = have(
        odds * odds <= exp(exponent),
        [exp_of_sum(u=log(odds), v=log(odds)), exp_of_log(u=odds), large],
        [exp_increases(u=2 * log(odds), v=exponent), logarithm],
    )
    rare = have(implies((u >= v * v) & (v * delta >= 2) & between(0, delta, 1), 4 / u <= delta))
    inequalities = [within_radius(x, player, one, exponent) for one in values]
    return [
        [hoeffding_for(player, one, by)(tau=exponent) for one in values],
        union_of_two(D, *inequalities),
        have(
            4 / exp(exponent) <= delta,
            rare(u=exp(exponent), v=odds),
            grows,
            constants,
            have(odds * delta >= 2, constants),
        ),
    ]


@proof(
    lemma_5,
    WORLDS,
    controls=[variant("a chance of δ/2", fails(both_within(1, sbmm_ahead, 2)) <= delta / 2)],
)
def test_one_pair_of_mixes():
    """Both inequalities hold at once."""
    return one_mix(1, sbmm_ahead, 2, sbmm_lower_range(s=t), sbmm_upper_range(s=t), sbmm_looks_ahead)


@proof(
    lemma_18,
    WORLDS,
    controls=[variant("that it never fails", fails(both_within(j, sbsm_ahead, 4)) == 0)],
)
def test_one_joint_mix():
    """The same for any player."""
    return one_mix(j, sbsm_ahead, 4, lower_range(s=t), upper_range(s=t), sbsm_looks_ahead)


# Every point of the net gets Hoeffding's radius at this exponent.
on_net = 3 * kappa + iota / 32
step_size = 1 / (H**2 * n**2)
large_class = suppose(is_large)
kappa_is_large = have((kappa >= L) & (L >= 0.69), large_class, log_of_two, scaling(u=1, v=S, w=L))


def half_the_bonus_suffices():
    """The algebra of a step to the net, where the error there is within Hoeffding's radius.

    If little mass is on seen cells, the bonus's last term covers the error. If not, √W is at
    least twice the step, so the step adds at most half to the radius.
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
    """That b/2 covers the error of x, if y is a step away and within its radius."""
    guess = estimate(player, ahead)
    top = times(H - h, have(Sum(t, P_hat(h, s, a, t)) <= 1, estimates_are_bounded))
    guess_range = have(
        between(0, guess, H),
        [over_estimates(have(side, in_range)) for side in (ahead >= 0, ahead <= H - h)],
        [estimates_are_bounded(j=player), top],
    )
    miss = r(player, h, s, a) + PV(ahead) - guess
    bounded = have(
        implies(abs(u) <= H, (abs(seen * u) <= H) & between(-H * seen, seen * u, H * seen))
    )
    errors = [bounded(u=miss), guess_range, q_range(player, ahead, in_range)]
    error = cell_error(player, ahead)
    mass = E(x, seen)
    on_seen = [
        times(p(x, a), have(side <= H * seen, errors), mixes_are_laws) for side in (error, -error)
    ]

    counts = have(visits >= 0, counts_are_whole)
    state_counts = have(
        Sum(a, visits) <= n, each_term(s, Sum(a, visits), counts.summed(a)), counts_add_up
    )
    spread = have(
        mass**2 <= n * sqrt(W(x)) ** 2,
        cauchy_schwarz(a, visits, p(x, a) / visits, 1).provided(counts.for_all(a)),
        squared(have(visits * p(x, a) / visits == p(x, a) * seen, counts).summed(a)),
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
        [roots_are_close(1 / visits, weights_are_bounded), [one.summed(a) for one in on_seen]],
        [spread, radii, have(sqrt(iota) >= 4, iota_is_large), bonus_is],
        [apart_from(x, kappa * iota), apart_from(y, on_net / 2)],
    )


point = nearest(h, s, x)
neighbour = mix_of(point)


def is_a_step_away(first, second, *by):
    """That the laws of two mixes are within the step, from reasons for each player's being near."""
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
    return substitute(term, {h: step_of(i), s: state_of(i), x: mix_of(i)})


def likely_on_net(over, player, plays, others, parts, enough):
    """The event that two plays are within their radius at each point. It fails with δ/parts.

    `plays` has a mix, a next value and the reasons for that being one, twice. The union is also
    over `others` values of the variables in `over`; `enough` are the reasons for their number.
    """
    events, chances = [], []
    for mix, ahead, by in plays:
        tail = hoeffding_for(player, ahead, by)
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
    return All([i, *over], event), have(
        fails(All([i, *over], event)) <= delta / parts,
        [anywhere, rare(u=e, v=union_size, w=others, tau=exp(on_net)), product, many, at_least],
        [union_is_large, have(others >= 0)],
    )


def exceeds(number):
    """That a number is at most exp κ, if its logarithm is at most κ."""
    return [exp_of_log(u=number), exp_increases(u=log(number), v=kappa)]


def odds_are():
    """Reasons for δ times the size in ι being at least 2 J, or 16 m J."""
    scale = where(zero_sum, 2, 16 * m) * J
    exact = times(scale * S * H * n, have(delta / delta == 1, constants))
    return [exact, times(scale, have(S * H * n >= 1, constants), have(scale >= 0))]


@proof(lemma_6, WORLDS, controls=[variant("a tenth of the bonus", fails(G(0.1)) <= delta)])
def test_zero_sum_event_is_likely():
    """Each point of the net against each pure reply. Half of the bonus is enough."""
    sides = [
        (1, 2, sbmm_lower(h + 1, t), sbmm_lower_range(s=t)),
        (2, 1, sbmm_upper(h + 1, t), sbmm_upper_range(s=t)),
    ]
    plays = [
        (reply(x, replier), ahead, [in_range, sbmm_looks_ahead])
        for _, replier, ahead, in_range in sides
    ]
    doubled = have(
        union_size * delta >= 2 * J, odds_are(), times(J, have(where(zero_sum, 2, 16 * m) >= 2))
    )
    enough = [doubled, scaling(u=2, v=exp(kappa), w=union_size * delta)]
    event, likely = likely_on_net([c], 1, plays, J, 2, enough)

    covered_sides = []
    for mixer, replier, ahead, in_range in sides:
        own, other = reply(x, replier), reply(neighbour, replier)
        near = is_a_step_away(
            *(own, other, swaps_keep_distance(k=replier, y=neighbour, z=pure(c))),
            [
                suppose(is_net),
                suppose(allowed(mixer, h, s, x)),
                two_players,
                resolution_is_positive,
            ],
        )
        step = from_the_net(1, ahead, in_range)(x=own, y=other)
        side = have(
            covers(own, 1, ahead, 0.5), step, near, suppose(event)(i=point), suppose(is_net)
        )
        covered_sides.append(side.discharge(allowed(mixer, h, s, x)))
    halved = have(covered_sides[0].formula & covered_sides[1].formula, covered_sides).for_all(
        [h, s, x, c]
    )
    whole = G_widens(theta=0.5).provided(have(substitute(is_fraction, {theta: 0.5})))
    return [likely, is_likelier(event, halved), is_likelier(G(0.5), whole), constants]


@proof(lemma_19, WORLDS, controls=[variant("a tenth of the bonus", fails(G_plus(0.1)) <= delta)])
def test_general_sum_event_is_likely():
    """The error is linear in the next value, so it is enough to bound it at the 2^S corners."""
    extreme_value = (H - h) * indicator
    plays = [(mix, extreme_value, []) for mix in (x, reply(x, j))]
    setting = suppose(general_sum)
    few_corners = have(
        corners <= exp(kappa),
        exceeds(corners),
        counting,
        times(S, have(log(2) <= L, large_class)),
        setting,
    )
    wide = have(
        8 * m * J <= union_size * delta,
        odds_are(),
        times(J, have(where(zero_sum, 2, 16 * m) >= 8 * m, setting)),
    )
    enough = [times(corners, wide), times(union_size * delta, few_corners, wide, have(m * J >= 0))]
    event, likely = likely_on_net([j, c, corner], j, plays, m * J * corners, 4, enough)

    slope = E(y, seen * (P(h, s, a, t) - P_hat(h, s, a, t)))
    signs = {1: states_where("rising", slope > 0), -1: states_where("falling", -slope > 0)}
    product = have(implies(between(0, u, w) & (tau == where(v > 0, 1, 0)), v * u <= v * w * tau))

    def covered_play(play, near, ahead, in_range):
        """For a play that depends on the mix x, here a member's, and a value in range."""
        other = substitute(play, {x: neighbour})
        at_corners = []
        for sign, (chosen, defined) in signs.items():
            top = substitute(extreme_value, {corner: chosen})
            scalar = product(u=ahead, v=sign * slope, w=H - h, tau=where(contains(t, chosen), 1, 0))
            most_error = have(sign * slope * ahead <= sign * slope * top, scalar, defined, in_range)
            on_event = suppose(event)(i=point, corner=substitute(chosen, {y: other}))
            at_corners += [most_error.summed(t)(y=other), on_event]
        within = have(within_radius(other, j, ahead, on_net), at_corners, suppose(is_net))
        step = from_the_net(j, ahead, in_range)(x=play, y=other)
        return have(covers(play, j, ahead, 0.5), step, near, within)

    everyone = All(j, allowed(j, h, s, x))
    close = have(distance(j, x, neighbour) <= eps_cover, suppose(is_net), suppose(everyone))
    own = is_a_step_away(x, neighbour, close)
    swapped = swaps_keep_distance(y=neighbour, z=pure(c))
    deviating = is_a_step_away(
        reply(x, k), reply(neighbour, k), swapped, close, resolution_is_positive
    )(k=j)
    parts = [
        covered_play(x, own, lower(pi, j, h + 1, t), lower_range(s=t)),
        covered_play(x, own, upper(pi, j, h + 1, t), upper_range(s=t)),
        covered_play(reply(x, j), deviating, best_upper(pi, j, h + 1, t), best_upper_range(s=t)),
    ]
    is_allowed = have(allowed(j, h, s, here), members_are_allowed, suppose(member(pi))).for_all(j)
    all_three = have(parts[0].formula & parts[1].formula & parts[2].formula, parts)
    halved = all_three(x=here).provided(is_allowed).discharge(member(pi)).for_all([pi, j, h, s, c])
    whole = G_plus_widens(theta=0.5).provided(have(substitute(is_fraction, {theta: 0.5})))
    return [
        [likely, is_likelier(event, halved), is_likelier(G_plus(0.5), whole), constants],
        is_likelier(G_plus(), G_plus_narrows(theta=1)),
    ]
