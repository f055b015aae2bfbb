"""By convexity, best responses under the bonus are deterministic."""

from nashcheck.proving import (
    All,
    Exists,
    Induction,
    Max,
    Min,
    Sum,
    arg,
    extreme,
    have,
    proof,
    sqrt,
    statement,
    step,
    substitute,
    variant,
    wrong,
)
from nashcheck.proving.lemmas import example, norm_of_mean, squared, times

from ..notation.algorithms import (
    best_action,
    best_upper,
    best_upper_is,
    lower,
    sbmm_lower,
    sbmm_upper,
    upper,
    upper_is,
)
from ..notation.estimates import W, b, estimate, optimistic, over_estimates, weights_are_bounded
from ..notation.games import H, at, deviate, deviations, h, here, pi, picking, rho, s, t
from ..notation.mixes import (
    E,
    a,
    c,
    j,
    mean_of_replies,
    mixes_are_laws,
    mixes_average_actions,
    over_actions,
    p,
    reply,
    swap,
    x,
    y,
)
from ..notation.occupancy import deviant, deviation
from ..notation.samples import is_played, visits
from ..notation.worlds import WORLDS
from .test_convexity import bonus_is_a_norm, scale, stage_lower, stage_upper

# The worst reply is pure

# No mix y of player j gives a lower V̲, or a higher V̄, than the most extreme pure action c.
vertex = statement(
    "cd-vertex",
    (
        Min(c, substitute(stage_lower, {x: reply(x, j)}))
        <= substitute(stage_lower, {x: swap(x, j, y)})
    )
    & (
        substitute(stage_upper, {x: swap(x, j, y)})
        <= Max(c, substitute(stage_upper, {x: reply(x, j)}))
    ),
)


def bonus_of_a_mix():
    """Derive Jensen's inequality for the bonus: a mix's is at most the mean of its actions'.

    √W is a seminorm of the joint action's distribution, which is the mean of the pure replies'.
    """
    mixed, replied = swap(x, j, y), reply(x, j)
    shares = mixes_are_laws(x=y, a=c)
    roots = have(
        sqrt(W(mixed)) <= Sum(c, p(y, c) * sqrt(W(replied))),
        norm_of_mean(a, 1 / visits, c, p(y, c), p(replied, a), weights_are_bounded, shares),
        times(1 / visits, squared(mixes_average_actions)).summed(a),
    )
    return have(
        b(h, s, mixed) <= Sum(c, p(y, c) * b(h, s, replied)),
        times(scale, roots, have(scale >= 0)),
        [bonus_is_a_norm(x=mixed), over_actions(y, bonus_is_a_norm(x=replied), c)],
    )


jensen = step("A mix's bonus is at most the mean of its actions' bonuses.", bonus_of_a_mix())


def below_best_action(mix, own, q):
    """Derive that E q + b, where player j mixes by `own`, is at most its most over pure actions."""
    greatest = Max(c, E(reply(mix, j), q) + b(h, s, reply(mix, j)))
    bounded = have(
        E(swap(mix, j, own), q) + b(h, s, swap(mix, j, own)) <= greatest,
        [jensen(x=mix, y=own), mean_of_replies(mix, j, own, q)],
        over_actions(own, have(greatest.parts[0] <= greatest, extreme(greatest)), c),
    )
    return step("The estimate is linear in the mix, so no mix beats the best action.", bounded)


@proof(
    vertex,
    WORLDS,
    controls=[
        variant(
            "that the greatest pessimistic value is at a pure action",
            substitute(stage_lower, {x: swap(x, j, y)})
            <= Max(c, substitute(stage_lower, {x: reply(x, j)})),
        )
    ],
)
def test_worst_reply_is_pure():
    """The least V̲ and the greatest V̄ over one player's mixes are reached at pure actions.

    The bonus is a seminorm plus a constant, so no mix goes beyond the most extreme action.
    """
    below = estimate(1, sbmm_lower(h + 1, t))
    least = Min(c, substitute(stage_lower, {x: reply(x, j)}))
    negated = Max(c, -least.parts[0])
    return [
        [below_best_action(x, y, -below), extreme(negated), extreme(least)(c=arg(negated))],
        below_best_action(x, y, estimate(1, sbmm_upper(h + 1, t)) + H * (1 - is_played)),
    ]


# Lemma 17

no_deviation_is_better = upper(deviation, j, h, s) <= best_upper(pi, j, h, s)
is_best_deviation = All([h, s], upper(deviation, j, h, s) == best_upper(pi, j, h, s))
# No deviation ρ has a V̄ above Algorithm 3's value, and some ρ attains that value everywhere.
lemma_17 = statement("cd-lemma-17", no_deviation_is_better & Exists(rho, is_best_deviation))


def estimates_ahead(mix, theorem):
    """From f(t) ≤ g(t), derive E P̂ f ≤ E P̂ g."""
    return over_actions(mix, over_estimates(theorem))


@proof(
    lemma_17,
    WORLDS,
    controls=[wrong("the action that is best for another value", other=lower(pi, j, h + 1, t))],
)
def test_algorithm_3_finds_the_best_deviation(other=None):
    """Algorithm 3's value is the largest V̄ that Algorithm 2 gives to any deviation.

    By induction no deviation has a greater V̄, and the greedy pure one has the same.
    """
    values = [upper_is(pi=deviation), best_upper_is]
    q = estimate(j, best_upper(pi, j, h + 1, t)) + H * (1 - is_played)
    steps = Induction(upper(deviation, j, h, s) <= best_upper(pi, j, h, s), on=h, for_all=s)
    ahead = estimates_ahead(deviant, steps.hypothesis(s=t))
    at_most = steps.conclude(
        base=values, step=[values, deviations, ahead, below_best_action(here, at(rho, h, s), q)]
    )

    aim = best_action if other is None else Max(c, optimistic(reply(here, j), j, other))
    optimist, picks = picking("optimist", arg(aim))
    chosen = deviate(pi, j, optimist)
    values = [upper_is(pi=chosen), best_upper_is]
    steps = Induction(upper(chosen, j, h, s) == best_upper(pi, j, h, s), on=h, for_all=s)
    ahead = estimates_ahead(at(chosen, h, s), steps.hypothesis(s=t))
    equal = steps.conclude(
        base=values, step=[values, deviations(rho=optimist), picks, ahead, extreme(best_action)]
    )
    reached = have(steps.formula, equal).for_all([h, s])
    return [
        step("By backward induction, no deviation exceeds Algorithm 3's value.", at_most),
        step("The pure deviation that plays Algorithm 3's actions attains it.", reached),
        example(rho, is_best_deviation, optimist),
    ]


# Proposition 4

prop_4 = statement("cd-prop-4", lemma_17.formula)


@proof(
    prop_4,
    WORLDS,
    controls=[variant("that every deviation is best", is_best_deviation)],
)
def test_optimistic_best_response_is_pure():
    """Algorithm 3, which tries only pure actions, finds the largest V̄ of any deviation.

    This is Lemma 17, which is proved for every strategy, in the class or not.
    """
    return lemma_17
