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
    implies,
    proof,
    statement,
    substitute,
    textbook,
    variant,
    wrong,
)
from nashcheck.proving.lemmas import example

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
from ..notation.coverage import deviant, deviation
from ..notation.estimates import b, estimate, optimistic, over_estimates
from ..notation.games import H, at, deviate, deviations, h, here, pi, picking, rho, s, t
from ..notation.mixes import (
    E,
    c,
    is_share,
    j,
    mean_of_replies,
    over_actions,
    p,
    reply,
    share,
    swap,
    x,
    y,
    z,
)
from ..notation.samples import is_played
from ..notation.worlds import WORLDS
from .test_convexity import is_convex, lemma_4, stage_lower, stage_upper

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


def below_best_action(mix, own, q):
    """Derive that E q + b, where player j mixes by `own`, is at most its most over pure actions."""
    convex = is_convex(b(h, s, x))
    jensen = textbook(
        "Jensen's inequality",
        b(h, s, swap(x, j, y)) <= Sum(c, p(y, c) * b(h, s, reply(x, j))),
        [All([share, y, z], implies(is_share, convex))],
    ).provided(lemma_4.discharge(is_share).for_all([share, y, z]))
    greatest = Max(c, E(reply(mix, j), q) + b(h, s, reply(mix, j)))
    return have(
        E(swap(mix, j, own), q) + b(h, s, swap(mix, j, own)) <= greatest,
        [jensen(x=mix, y=own), mean_of_replies(mix, j, own, q)],
        over_actions(own, have(greatest.parts[0] <= greatest, extreme(greatest)), c),
    )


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

    The bonus is convex, so by Jensen's inequality no mix goes beyond the most extreme action.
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
    return [at_most, reached, example(rho, is_best_deviation, optimist)]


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
