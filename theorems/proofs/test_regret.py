"""On the good event an estimate is short of the truth by at most the expected uncertainty."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.lemmas import *

costs = b_hat(theta)


def along_a_pure_deviation(player, picked, picks):
    """That the total uncertainty of a pure deviation is at most U."""
    strategy = deviate(pi, player, picked)
    action = picks.formula.parts[1].parts[0]
    totals = [total_bellman(g=costs, pi=strategy), most_bellman(g=costs, j=player), two_players]
    steps = Induction(total(costs, strategy, h, s) <= most(costs, pi, player, h, s), h, for_all=s)
    greatest = extreme(substitute(most_backup, {g: costs, j: player}))(c=action)
    ahead = one_step_on(at(strategy, h, s), steps.hypothesis(s=t))
    return steps.conclude(
        base=totals, step=[totals, greatest, ahead, picks, deviations(j=player, rho=picked)]
    )(h=1, s=s1)


@proof(lemma_9, WORLDS, controls=[wrong("errors beyond θ b", event=G(theta + 1))])
def test_regret_against_a_member(event=G(theta)):
    """V̲ is near what the member guarantees, by induction along its estimated best reply."""

    in_class = [members_are_allowed(j=1), members_are_allowed(j=2), suppose(member(pi))]

    def by_induction(sign, estimated, stage, replier, picked, picks, truth, true_stage, facts):
        """The two arguments are one, but for the sign of each value."""
        strategy = deviate(pi, replier, picked)
        action = arg(stage(here))
        mix = swap(here, replier, pure(action))
        cost = total(costs, strategy, h, s)
        recursions = [total_bellman(g=costs, pi=strategy), facts, two_players]
        in_range = sbmm_lower_range if sign == 1 else sbmm_upper_range
        solved = (sbmm_maximises if sign == 1 else sbmm_minimises)(x=here)

        steps = Induction(sign * (truth - estimated) <= cost + left * eps_opt, on=h, for_all=s)
        unclipped = have(
            sign * (truth - stage(here)) <= cost + (H - h) * eps_opt,
            [recursions, picks, deviations(j=replier, rho=picked), uncertainty_is(x=mix)],
            [extreme(stage(here)), extreme(true_stage)(c=action)],
            one_step_on(mix, steps.hypothesis(s=t)),
            estimate_is_close(mix, 1, following(estimated), in_range(s=t)),
            [suppose(event)(x=here, c=action), in_class],
        )
        step = [
            [unclipped, solved, recursions, in_class, have(left * eps_opt >= 0, solved)],
            total_is_positive(costs, strategy, cost_is_positive(x=at(strategy, h, s))),
        ]
        regret = steps.conclude(base=recursions, step=step)
        return [regret(h=1, s=s1), along_a_pure_deviation(replier, picked, picks)]

    below = by_induction(
        sign=1,
        estimated=sbmm_lower(h, s),
        stage=worst_case,
        replier=2,
        picked=worst_reply,
        picks=picks_worst,
        truth=guaranteed(pi, h, s),
        true_stage=worst_backup,
        facts=[sbmm_lower_is, worst_bellman, guaranteed_range],
    )
    above = by_induction(
        sign=-1,
        estimated=sbmm_upper(h, s),
        stage=best_case,
        replier=1,
        picked=best_reply,
        picks=picks_best,
        truth=best(pi, 1, h, s),
        true_stage=substitute(best_backup, {j: 1}),
        facts=[sbmm_upper_is, best_bellman(j=1), best_range(j=1)],
    )
    return [lemma_8.provided(G_widens)(h=1, s=s1), below, above]


@proof(
    prop_7,
    WORLDS,
    controls=[variant("no optimisation error", Gap(sbmm) <= Gap(pi) + U(1, pi) + U(2, pi))],
)
def test_sbmm_on_the_good_event():
    """The two regrets add up to the difference of the Gaps."""
    return [lemma_9, zero_sum_gap, zero_sum_gap(pi=sbmm)]


@proof(lemma_22, WORLDS, controls=[wrong("errors beyond θ b", event=G_marl(theta + 1))])
def test_estimates_are_within_the_uncertainty(event=G_marl(theta)):
    """Each step loses the bonus, the error, and at most H on unseen cells."""
    cost = total(costs, pi, h, s)

    def by_induction(loss, estimated, values, in_range):
        steps = Induction(loss <= cost, on=h, for_all=s)
        recursions = [values, bellman, total_bellman(g=costs)]
        step = [
            [recursions, value_range, uncertainty_is(x=here), suppose(event), suppose(member(pi))],
            estimate_is_close(here, j, following(estimated), in_range(s=t)),
            one_step_on(here, steps.hypothesis(s=t)),
            total_is_positive(costs, pi, cost_is_positive(x=here)),
        ]
        return steps.conclude(base=recursions, step=step)(h=1, s=s1)

    value, below, above = (one(pi, j, h, s) for one in (V, lower, upper))
    return [
        by_induction(value - below, below, lower_is, lower_range),
        by_induction(above - value, above, upper_is, upper_range),
    ]


@proof(lemma_23, WORLDS, controls=[wrong("the event as printed", event=G_marl(theta))])
def test_surrogate_is_near_the_gap(event=G_plus(theta)):
    """Algorithm 3 exceeds the best response by at most U_j, and Lemma 22 does the rest."""
    cost = most(costs, pi, j, h, s)
    steps = Induction(best_upper(pi, j, h, s) <= best(pi, j, h, s) + cost, on=h, for_all=s)
    mix = reply(here, j)
    greatest = extreme(substitute(most_backup, {g: costs}))
    recursions = [best_upper_is, best_bellman, most_bellman(g=costs)]
    any_action = have(
        best_action.parts[0] <= best(pi, j, h, s) + cost,
        [recursions, greatest, extreme(best_backup), uncertainty_is(x=mix)],
        [suppose(event), suppose(member(pi))],
        estimate_is_close(mix, j, best_upper(pi, j, h + 1, t), best_upper_range(s=t)),
        one_step_on(mix, steps.hypothesis(s=t)),
    )
    strategy = substitute(deviate(pi, j, greedy), {g: costs})
    positive = [
        total_is_positive(costs, strategy, cost_is_positive(x=at(strategy, h, s))),
        most_is_reached()(g=costs),
    ]
    above = steps.conclude(
        base=recursions,
        step=[
            recursions,
            extreme(best_action),
            any_action(c=arg(best_action)),
            best_range,
            positive,
        ],
    )
    each_player = have(
        at_start(best_upper(pi, j, h, s) - lower(pi, j, h, s))
        <= at_start(best(pi, j, h, s) - V(pi, j, h, s)) + U(j, pi) + U0(pi),
        [above(h=1, s=s1), lemma_22.provided(G_plus_narrows)],
    )
    return [each_player.summed(j), gap, surrogate_is]
