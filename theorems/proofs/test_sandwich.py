"""On the good event the estimates enclose the true values, and the surrogate bounds the Gap."""

from nashcheck.papers.theory.cui_du import *


@proof(
    zero_sum_gap,
    WORLDS,
    controls=[
        variant("a Gap from one player alone", Gap(pi) == best(pi, 1, 1, s1) - V(pi, 1, 1, s1))
    ],
)
def test_gap_of_a_zero_sum_game():
    """The two players' values add up to the number of steps left."""
    players = two_players(j=1)

    def opposed(mix, steps):
        """The two backups add up to the steps left, if the values ahead do."""
        return [over_actions(mix, rewards_are_opposed), one_step_on(mix, steps.hypothesis(s=t))]

    values = [bellman(j=1), bellman(j=2), players]
    steps = Induction(V(pi, 1, h, s) + V(pi, 2, h, s) == left, on=h, for_all=s)
    own = steps.conclude(base=values, step=[values, opposed(here, steps)])

    values = [best_bellman(j=2), worst_bellman, players]
    steps = Induction(guaranteed(pi, h, s) + best(pi, 2, h, s) == left, on=h, for_all=s)
    second = substitute(best_backup, {j: 2})
    for_each_reply = opposed(reply(here, 2), steps)
    at_extremes = [
        [one(c=arg(place)) for one in (*for_each_reply, extreme(second), extreme(worst_backup))]
        for place in (second, worst_backup)
    ]
    replies = steps.conclude(base=values, step=[values, at_extremes])

    two_terms = written_out(j, best(pi, j, 1, s1) - V(pi, j, 1, s1), 2)
    return [gap, two_terms, players, own(h=1, s=s1), replies(h=1, s=s1)]


@proof(lemma_7, WORLDS, controls=[wrong("errors of twice the bonus", event=G(2))])
def test_one_step_of_pessimism(event=G()):
    """Unseen cells count as 0 in V̲ and as H in V̄, and the bonus covers the rest."""
    return [
        suppose(event),
        estimate_is_close(reply(x, 2), 1, sbmm_lower(h + 1, t), sbmm_lower_range(s=t)),
        estimate_is_close(reply(x, 1), 1, sbmm_upper(h + 1, t), sbmm_upper_range(s=t)),
    ]


@proof(
    lemma_8,
    WORLDS,
    controls=[
        variant("that V̲ is below what any μ guarantees", sbmm_lower(h, s) <= guaranteed(pi, h, s))
    ],
)
def test_sbmm_encloses_its_guarantees():
    """Each step takes Lemma 7 at the reply that is truly best."""
    within_class = [sbmm_is_allowed(j=1), sbmm_is_allowed(j=2), two_players]

    values = [sbmm_lower_is, worst_bellman(pi=sbmm)]
    truth = substitute(worst_backup, {pi: sbmm})
    steps = Induction(sbmm_lower(h, s) <= guaranteed(sbmm, h, s), on=h, for_all=s)
    at_reply = [
        extreme(worst_case(played)),
        lemma_7(x=played),
        one_step_on(reply(played, 2), steps.hypothesis(s=t)),
    ]
    below = steps.conclude(
        base=values,
        step=[
            [values, within_class, extreme(truth), guaranteed_range(pi=sbmm)],
            [one(c=arg(truth)) for one in at_reply],
        ],
    )

    values = [sbmm_upper_is, best_bellman(pi=sbmm, j=1)]
    truth = substitute(best_backup, {pi: sbmm, j: 1})
    steps = Induction(best(sbmm, 1, h, s) <= sbmm_upper(h, s), on=h, for_all=s)
    at_reply = [
        extreme(best_case(played)),
        lemma_7(x=played),
        one_step_on(reply(played, 1), steps.hypothesis(s=t)),
    ]
    above = steps.conclude(
        base=values,
        step=[
            [values, within_class, extreme(truth), best_range(pi=sbmm, j=1)],
            [one(c=arg(truth)) for one in at_reply],
        ],
    )
    return [below, above]


@proof(lemma_20, WORLDS, controls=[wrong("errors of twice the bonus", event=G_marl(2))])
def test_algorithm_2_encloses_the_value(event=G_marl()):
    """The bonus covers the error, a backup is monotone, and the true value is in range."""
    good = [suppose(event), suppose(member(pi))]

    def by_induction(inequality, values, ahead, in_range):
        steps = Induction(inequality, on=h, for_all=s)
        return steps.conclude(
            base=[values, bellman],
            step=[
                [values, bellman, value_range, good],
                estimate_is_close(here, j, ahead, in_range(s=t)),
                one_step_on(here, steps.hypothesis(s=t)),
            ],
        )

    value = V(pi, j, h, s)
    return [
        by_induction(lower(pi, j, h, s) <= value, lower_is, lower(pi, j, h + 1, t), lower_range),
        by_induction(value <= upper(pi, j, h, s), upper_is, upper(pi, j, h + 1, t), upper_range),
    ]


@proof(lemma_21, WORLDS, controls=[wrong("the event as printed", event=G_marl())])
def test_surrogate_bounds_the_gap(event=G_plus()):
    """Algorithm 3 is above the best response, since the event covers the truly best action."""
    values = [best_upper_is, best_bellman]
    steps = Induction(best(pi, j, h, s) <= best_upper(pi, j, h, s), on=h, for_all=s)
    ahead = best_upper(pi, j, h + 1, t)
    any_action = have(
        backup(reply(here, j), j, best(pi, j, h + 1, t)) <= best_action,
        one_step_on(reply(here, j), steps.hypothesis(s=t)),
        estimate_is_close(reply(here, j), j, ahead, best_upper_range(s=t)),
        [suppose(event), suppose(member(pi)), extreme(best_action)],
    )
    above = steps.conclude(
        base=values, step=[values, best_range, extreme(best_backup), any_action(c=arg(best_backup))]
    )
    below = lemma_20.provided(G_plus_narrows(theta=1))
    each_player = have(
        at_start(best(pi, j, h, s) - V(pi, j, h, s))
        <= at_start(best_upper(pi, j, h, s) - lower(pi, j, h, s)),
        [above(h=1, s=s1), below(h=1, s=s1)],
    )
    bounded = have(Gap(pi) <= surrogate(pi), each_player.summed(j), gap, surrogate_is)
    output = [bounded.discharge(member(pi))(pi=sbsm), sbsm_minimises.discharge(sbsm_is_exact)]
    return [bounded, output, suppose(member(pi))]
