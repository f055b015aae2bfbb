"""A bonus that covers the errors gives a certificate, and each sharp bonus covers them."""

from nashcheck.papers.theory.sharp import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *

[flag] = variables("flag")


def is_cautious(one, mix, target, *by):
    """That the estimate lies beyond the true backup of a target, on the side of caution.

    The reasons show that the next value lies beyond the target, that the bonus covers the
    target's error, and that unseen cells get their worst.
    """
    sign = one.sign
    order = have(sign * target <= sign * one.ahead, by)
    truth = r(one.player, h, s, a) + PV(target)
    extremes = [extreme(Min(t, one.ahead)), extreme(Max(t, one.ahead))]
    furthest = Min(t, one.ahead) if sign < 0 else Max(t, one.ahead)
    unseen_cell = have(
        sign * truth <= sign * one.unseen,
        over_next_states(have(sign * target <= sign * furthest, order, extremes)),
        [rewards_are_bounded(j=one.player), by],
    )
    seen_cell = times(seen, over_estimates(order), have(seen >= 0))
    cell = have(
        sign * truth <= sign * (one.q + cell_error(one.player, target)),
        [seen_cell, times(1 - seen, unseen_cell, have(seen <= 1))],
    )
    means = times(p(mix, a), cell, mixes_are_laws(x=mix)).summed(a)
    return have(sign * backup(mix, one.player, target) <= sign * one.value(mix), means, by)


def sbmm_side(inequality, values, one, replier, stage, truth, event):
    steps = Induction(inequality, on=h, for_all=s)
    mix = reply(played, replier)
    any_reply = [
        is_cautious(one, mix, one.ahead, suppose(event)),
        one_step_on(mix, steps.hypothesis(s=t)),
        extreme(stage),
    ]
    step = [values, extreme(truth), [each(c=arg(truth)) for each in any_reply]]
    return steps.conclude(base=values, step=step)


def certificate(bonus, values):
    """`certifies`, from the bounds on the values."""
    each_player = have(
        at_start(best(pi, j, h, s) - V(pi, j, h, s))
        <= val(best_upper(bonus, pi, j, 1), s1) - val(lower(bonus, pi, j, 1), s1),
        values(h=1, s=s1),
    )
    bounded = [each_player.summed(j), gap, surrogate_is(B=bonus)]
    return have(certifies(bonus), values.for_all([j, h, s]), bounded)


def enclosure(bonus):
    """The induction for Algorithms 2 and 3, and the definitions that it uses."""
    steps = Induction(inner(certifies(bonus).parts[0]), on=h, for_all=s)
    estimates = [one(B=bonus) for one in (lower_is, upper_is, best_upper_is)]
    return steps, [estimates, bellman, best_bellman, value_range, best_range, extreme(best_backup)]


@proof(
    induction,
    WORLDS,
    controls=[
        wrong("a bonus that covers the strategy but not its deviations", deviations_too=False)
    ],
)
def test_bonus_gives_a_certificate(deviations_too=True):
    """Each estimate is beyond the true backup of its own next value, and a backup is monotone."""
    output = sbmm(B)
    event = sbmm_is_safe(B)
    first, second = sbmm_backups(B)
    sides = [
        sbmm_side(
            val(sbmm_lower(B, h), s) <= guaranteed(output, h, s),
            [sbmm_lower_is, worst_bellman(pi=output), guaranteed_range(pi=output)],
            *(first, 2, worst_case, substitute(worst_backup, {pi: output}), event),
        ),
        sbmm_side(
            best(output, 1, h, s) <= val(sbmm_upper(B, h), s),
            [sbmm_upper_is, best_bellman(pi=output, j=1), best_range(pi=output, j=1)],
            *(second, 1, best_case, substitute(best_backup, {pi: output, j: 1}), event),
        ),
    ]
    zero_sum_part = have(inner(encloses_sbmm(B)), sides).for_all([h, s])

    steps, values = enclosure(B)
    own_is_safe = All([j, h, s], inner(sbsm_is_safe(B)).parts[0])
    safe = suppose(sbsm_is_safe(B) if deviations_too else own_is_safe)
    truths = V(pi, j, h + 1, t), V(pi, j, h + 1, t), best(pi, j, h + 1, t)
    mixes = here, here, reply(here, j)
    cautious = []
    for one, mix, truth in zip(sbsm_backups(B), mixes, truths, strict=True):
        order = have(one.sign * truth <= one.sign * one.ahead, steps.hypothesis(s=t))
        beyond = one.sign * backup(mix, j, truth) <= one.sign * one.value(mix)
        cautious.append(
            have(beyond, is_cautious(one, mix, one.ahead, safe), one_step_on(mix, order))
        )
    *own, any_action = cautious
    best_action_is = [one(c=arg(best_backup)) for one in (any_action, extreme(best_action))]
    enclosed = have(steps.formula, steps.conclude(base=values, step=[values, own, best_action_is]))
    return [
        zero_sum_part.discharge(zero_sum, is_cone(B), event),
        certificate(B, enclosed).discharge(sbsm_is_safe(B)),
    ]


def share_of_delta(events):
    """That each of this many events, in each step and state, fails with δ over their number."""
    odds = H * S * events / delta
    level = have(log(odds) >= 0, is_many(events), log_increases(u=1, v=odds), log_of_two)
    square = have(radius(events) ** 2 / 2 == log(odds), level)
    inverse = have(implies(u == v, 1 / u == 1 / v))(u=exp(radius(events) ** 2 / 2), v=odds)
    same = have(exp(radius(events) ** 2 / 2) == odds, square, exp_of_log(u=odds), is_many(events))
    return have(1 / exp(radius(events) ** 2 / 2) == 1 / odds, inverse, same)


def is_many(events):
    product = have(implies((u >= 1) & between(0, delta, 1) & (delta > 0), H * S * u / delta >= 1))
    return have(
        H * S * events / delta >= 1, product(u=events), have(events >= 1, two_corners), constants
    )


two_corners = have(
    corners >= 2,
    [counting, log_of_two, scaling(u=1, v=S, w=log(2))],
    [exp_of_log(u=2), exp_of_log(u=corners), exp_increases(u=log(2), v=log(corners))],
)


def in_every_place(event, events, *by):
    """That it holds in all steps and states with probability 1 − δ.

    The reasons show that it fails in one with at most `events` shares of δ.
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


def one_share(events):
    return 1 / (H * S * events / delta)


def in_every_place_of(over, pairs, events):
    """The event that these hold for all values of `over`, and that it holds everywhere, likely."""
    event, likely = pairs[0]
    reasons = [likely, share_of_delta(events)]
    for other, also in pairs[1:]:
        reasons += [also, union_of_two(D, event, other)]
        event &= other
    each = holds_everywhere(over, event, len(pairs) * one_share(events), reasons)
    return All([h, s, *over], event), in_every_place(All(over, event), events, each)


def is_positive_span(ahead):
    return have(span(ahead) >= 1, extreme(Min(t, ahead)), extreme(Max(t, ahead)))


def sbmm_follows(bonus, formula, event, covered):
    """From `covers_every_reply` on the event, that SBMM's values enclose the true ones too."""
    fills = formula(j=1, below=sbmm_lower(bonus, h + 1), above=sbmm_upper(bonus, h + 1))
    safe = [
        have(one.sign * one.worst <= one.sign * one.unseen, fills).for_all(a)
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
    cone = have(is_cone(bonus), cones)
    return have(reads_later_data(ahead), sbmm_looks_ahead(B=bonus).provided(cone)).for_all([D, t])


def in_a_ball(one, replier, line_of):
    """For one side: an event, its chance to fail, and that on it the bonus covers every mix."""
    [line] = variables(line_of.name, line_of.sort)
    lines = rows + columns
    miss = r(1, h, s, a) + PV(one.ahead) - estimate(1, one.ahead)
    score = where(line_of(a) == line, 1, 0) * seen * miss
    reach = span(one.ahead) / 2 * ball_radius(one.sign)
    inside = Sum(a, visits * score**2) <= reach**2
    likely = textbook(
        "the tail bound of Hsu, Kakade and Zhang for a sub-Gaussian vector",
        fails(inside) <= 1 / exp(ball_level),
        [zero_sum, independent, is_from_later_data(one.ahead)],
    ).provided(looks_ahead(ball, one.ahead))
    level = [exp_of_log(u=H * S * lines / delta), is_many(lines)]
    chance = holds_everywhere([line], inside, one_share(lines), likely, level)

    mix = reply(x, replier)
    weight = p(mix, a) / visits
    own = substitute(score, {line: line_of(c)})
    counts = have(visits >= 0, counts_are_whole)
    picked = have(
        visits * weight * where(line_of(a) == line_of(c), 1, 0) * seen == p(mix, a) * seen,
        [counts, replies_keep_to_a_line],
    )
    scores, length = variables("scores length")
    algebra = have(
        implies(
            (u**2 <= w * scores) & (w == v) & (scores <= length**2) & (v >= 0) & (length >= 0),
            abs(u) <= length * sqrt(v),
        )
    )(
        u=Sum(a, visits * weight * own),
        v=W(mix),
        w=Sum(a, visits * weight**2),
        scores=Sum(a, visits * own**2),
        length=reach,
    )
    covered = have(
        one.covers(mix),
        [algebra, cauchy_schwarz(a, visits, weight, own).provided(counts.for_all(a))],
        [times(miss, picked).summed(a), have(visits * weight**2 == p(mix, a) * weight).summed(a)],
        [suppose(All(line, inside))(**{line_of.name: line_of(c)}), W_is_positive(x=mix)],
        times(ball_radius(one.sign), is_positive_span(one.ahead)),
        ball_is(j=1, below=one.below, above=one.above, x=mix),
    )
    return All(line, inside), chance, covered


@proof(
    ball_is_valid,
    WORLDS,
    controls=[variant("a chance of δ/2", fails(encloses_sbmm(ball)) <= delta / 2)],
)
def test_ball_covers_every_mix():
    """The scores of one pure reply lie in a ball, and Cauchy–Schwarz covers every mix at once."""
    sides = map(in_a_ball, sbmm_backups(ball), (2, 1), (column_of, row_of))
    events, chances, covered = zip(*sides, strict=True)
    inside = events[0] & events[1]
    likely = in_every_place(inside, rows + columns, chances, union_of_two(D, *events))
    event = All([h, s], inside)
    balls = [have(inner(one), suppose(event)).for_all(one.bound) for one in events]
    both = have(covered[0].formula & covered[1].formula, covered).provided(*balls)
    return [likely, sbmm_follows(ball, ball_is, event, both)]


def box_part():
    """One interval for each cell and side, averaged under any mix."""
    pairs = []
    for one in sbmm_backups(box):
        error = one.sign * cell_error(1, one.ahead)
        given = independent, is_from_later_data(one.ahead)
        event, likely = hoeffding(error, 1 / visits, span(one.ahead), 2 * J, *given)
        pairs.append((event, likely.provided(looks_ahead(box, one.ahead))))
    event, likely = in_every_place_of([a], pairs, 2 * J)
    sides = [
        have(
            one.covers(x),
            times(p(x, a), have(cell, suppose(event)), mixes_are_laws).summed(a),
            box_is(j=1, below=one.below, above=one.above),
        )(x=reply(x, replier))
        for one, (cell, _), replier in zip(sbmm_backups(box), pairs, (2, 1), strict=True)
    ]
    both = have(sides[0].formula & sides[1].formula, sides)
    follows = sbmm_follows(box, box_is, event, both)
    goal = fails(covers_every_reply(box) & encloses_sbmm(box)) <= delta
    return have(goal, likely, follows).discharge(zero_sum, independent)


# A test is a signed reward, or the indicator of a set of next states. Each has a range of 1.
reward_miss = seen * (r(j, h, s, a) - r_hat(j, h, s, a))
move_miss = seen * (P(h, s, a, t) - P_hat(h, s, a, t))
set_miss = Sum(t, move_miss * indicator)
no_net_miss = have(
    Sum(t, move_miss) == 0,
    [times(seen, have(Sum(t, P(h, s, a, t)) == 1, transitions_are_laws))],
    have(seen * Sum(t, P_hat(h, s, a, t)) == seen, seen_cells_lead_somewhere),
)


def every_test_holds(place, measured, squares, improper_is_exact):
    """The event that each test is within its radius at each place, and that it is likely.

    `measured` turns the cells' errors into the error at the place.
    """
    events = tests * place.sort.size
    share = [share_of_delta(events)]
    (up, likely_up), (down, likely_down), (sets, likely_sets) = (
        hoeffding(measured(miss), squares, 1, events, episodes)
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
        each = have(move_miss * indicator == members * move_miss, suppose(condition))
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


def every_value_follows(bonus, formula, event, reach, tested):
    """From `tested(miss)`, that E_x miss ≤ reach for each test, to a certificate for every π."""
    slope = E(x, move_miss)
    flat = times(p(x, a), no_net_miss).summed(a)
    sides = []
    for sign in (-1, 1):
        one = Backup(bonus, sign, j, below, above)
        least, length = Min(t, one.ahead), span(one.ahead) - 1
        chosen, defined = states_where("rising" if sign > 0 else "falling", sign * slope > 0)
        inside = substitute(indicator, {corner: chosen})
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
            outside = substitute(indicator, {corner: others})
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
        fill = have(one.sign * one.worst <= one.sign * one.unseen, formula(**ahead))
        safe += [fill.for_all(a), covered(x=mix, **ahead)]
    inside = inner(sbsm_is_safe(bonus))
    certified = have(certifies(bonus), have(inside, safe).for_all([j, h, s, c]), induction(B=bonus))
    both = [covered.for_all([j, h, s, x, below, above]), certified.for_all(pi)]
    return is_likelier(event, have(both[0].formula & both[1].formula, both))


@proof(
    point_wise_is_valid,
    WORLDS,
    controls=[
        variant(
            "the box on whole trajectories",
            implies(zero_sum & episodes, fails(encloses_sbmm(box)) <= delta),
        )
    ],
)
def test_point_wise_bonuses_cover_every_cell():
    """The box is told SBMM's next values. The other bonus covers every test, and so all values."""
    event, likely = every_test_holds(a, lambda miss: miss, 1 / visits, lambda zero: zero)
    size = radius(tests * J) / 2

    def tested(miss):
        cell = have(miss <= size * sqrt(1 / visits), suppose(event))
        return times(p(x, a), cell, mixes_are_laws).summed(a)

    follows = every_value_follows(point_wise, point_wise_is, event, size * cell_roots, tested)
    goal = fails(covers_everything(point_wise) & All(pi, certifies(point_wise))) <= delta
    return [box_part(), have(goal, likely, follows).discharge(episodes)]


@proof(
    grid_is_valid,
    WORLDS,
    controls=[variant("a chance of δ/2", fails(covers_everything(grid)) <= delta / 2)],
)
def test_grid_covers_every_strategy():
    """A mix is a mean of mixes on the grid, and the mean of their radii is at most its own."""
    mix = on_grid(node)
    event, likely = every_test_holds(
        node, lambda miss: E(mix, miss), W(mix), lambda zero: times(p(mix, a), zero).summed(a)
    )
    size = radius(tests * nodes) / 2
    root = sqrt(W(rounded_mix))
    mean_root = Sum(c, chance * root)
    squares_are = have(root**2 == W(rounded_mix), W_is_positive(x=rounded_mix))
    jensen = have(
        mean_root <= grid_root,
        below_root(u=mean_root, v=Sum(a, phi(x, a) / visits)),
        cauchy_schwarz(c, chance, root, 1).provided(have(chance >= 0, rounding).for_all(c)),
        times(Sum(c, chance * root**2), have(Sum(c, chance) == 1, rounding)),
        times(chance, squares_are).summed(c),
        times(
            1 / visits, have(Sum(c, chance * p(rounded_mix, a) ** 2) == phi(x, a), rounding)
        ).summed(a),
    )

    def tested(miss):
        each = have(E(rounded_mix, miss) <= size * root, suppose(event)(node=rounded(x, c)))
        unbiased = times(miss, have(Sum(c, chance * p(rounded_mix, a)) == p(x, a), rounding))
        return have(
            E(x, miss) <= size * grid_root,
            [times(chance, each, rounding).summed(c), unbiased.summed(a), times(size, jensen)],
        )

    return [likely, every_value_follows(grid, grid_is, event, size * grid_root, tested)]


@proof(
    fixed_is_valid,
    WORLDS,
    controls=[
        variant(
            "a strategy that is learned from the data", fails(All(pi, certifies(fixed))) <= delta
        )
    ],
)
def test_fixed_strategy_is_certified():
    """Hoeffding's inequality is used on true values alone, whose range the bounds enclose."""
    truths = V(pi, j, h + 1, t), V(pi, j, h + 1, t), best(pi, j, h + 1, t)
    mixes = here, here, swap(here, j, pure(arg(best_backup)))
    plays = list(zip(sbsm_backups(fixed), mixes, truths, strict=True))
    pairs = [
        hoeffding(one.sign * err(mix, j, truth), W(mix), span(truth), 3 * m, episodes)
        for one, mix, truth in plays
    ]
    event, likely = in_every_place_of([j], pairs, 3 * m)

    steps, values = enclosure(fixed)
    own_is_lower = no_deviation_beats_best()(rho=pi, s=t)
    ahead = have(
        substitute(steps.next, {s: t}) & (V(pi, j, h + 1, t) <= best(pi, j, h + 1, t)),
        [steps.hypothesis(s=t), own_is_lower, own_deviation],
    )
    cautious = []
    for one, mix, truth in plays:
        wide = substitute(bracket, {below: one.below, above: one.above})
        ends = [Max(t, truth), Min(t, truth)]
        bounds = [ahead, extreme(Max(t, val(one.above, t))), extreme(Min(t, val(one.below, t)))]
        narrower = have(
            span(truth) <= 1 + where(wide >= 0, wide, 0),
            [[extreme(end), [each(t=arg(end)) for each in bounds]] for end in ends],
        )
        scale = radius(3 * m) * sqrt(W(mix))
        formula = fixed_is(below=one.below, above=one.above, x=mix)
        reasons = [ahead, suppose(event), formula, times(scale, narrower, have(scale >= 0))]
        cautious.append(is_cautious(one, mix, truth, reasons))
    greatest = extreme(substitute(best_action, {B: fixed}))(c=arg(best_backup))
    enclosed = have(steps.formula, steps.conclude(base=values, step=[values, cautious, greatest]))
    return [likely, is_likelier(event, certificate(fixed, enclosed))]
