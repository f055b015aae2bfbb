"""The bonus is convex in each player's mix, and so the best reply is pure."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.lemmas import *

# Lemma 3 is about any table c and any mixes, so it has notation of its own.
Row, _ = finite("row", "A", lambda world: 2)
Column, _ = finite("column", "B", lambda world: 2)
[row], [column] = variables("a", Row), variables("b", Column)

weight = Symbol("c", (Row, Column), meaning=lambda *_: 1)(row, column)
mu, mu2 = (Symbol(name, (Row,), meaning=lambda *_: 0.5)(row) for name in ("μ", "μ′"))
nu, nu2 = (Symbol(name, (Column,), meaning=lambda *_: 0.5)(column) for name in ("ν", "ν′"))
cells = [row, column]


def is_law(over, mix):
    return All(over, mix >= 0) & (Sum(over, mix) == 1)


def root(first, second):
    return sqrt(Sum(cells, weight * first**2 * second**2))


def convex_and_lipschitz(fixed, over, one, other, constant=1):
    chord = share * root(fixed, one) + (1 - share) * root(fixed, other)
    slope = constant * sqrt(Sum(cells, weight)) * sqrt(Sum(over, (one - other) ** 2))
    convex = root(fixed, share * one + (1 - share) * other) <= chord
    return convex & (abs(root(fixed, one) - root(fixed, other)) <= slope)


lemma_3 = statement(
    "cd-lemma-3",
    convex_and_lipschitz(mu, column, nu, nu2) & convex_and_lipschitz(nu, row, mu, mu2),
    [All(cells, weight >= 0), is_law(row, mu), is_law(column, nu), is_share],
)


@proof(
    lemma_3, controls=[variant("half the slope", convex_and_lipschitz(mu, column, nu, nu2, 0.5))]
)
def test_weighted_norm():
    """f is a seminorm of each argument, so no derivative is needed."""
    positive = suppose(All(cells, weight >= 0))

    def in_one_argument(across, fixed, over, one, other):
        law = suppose(is_law(across, fixed))
        small = have(fixed**2 <= 1, law, each_term(across, fixed, law))
        weights = have(weight * fixed**2 >= 0, positive)
        change = (one - other) ** 2
        length = Sum(over, change)
        each = each_term(over, change, have(change >= 0))
        product = have(implies((u <= 1) & between(0, v, w), u * v <= w))
        cell = have(
            fixed**2 * change <= length,
            product(u=fixed**2, v=change, w=length),
            small,
            each,
            have(change >= 0),
        )
        return [
            norm_is_convex(cells, weight * fixed**2, share, one, other, weights),
            norms_differ(cells, weight * fixed**2, one, other, weights),
            times(weight, cell, positive).summed(cells),
            root_increases(u=Sum(cells, weight * fixed**2 * change), v=Sum(cells, weight) * length),
            root_of_product(u=Sum(cells, weight), v=length),
            positive.summed(cells),
        ]

    return [in_one_argument(row, mu, column, nu, nu2), in_one_argument(column, nu, row, mu, mu2)]


ends = swap(x, j, y), swap(x, j, z)
middle = swap(x, j, blend(share, y, z))


@proof(lemma_4, WORLDS, controls=[variant("a concave bonus", is_convex(-b(h, s, x)))])
def test_bonus_is_convex():
    """√W is a seminorm of p, which is linear in one player's mix. This holds for eq. 4 too."""
    first, second = (p(one, a) for one in ends)
    same = times(1 / visits, squared(mixes_are_linear))
    roots = have(
        is_convex(sqrt(W(x))),
        norm_is_convex(a, 1 / visits, share, first, second, weights_are_bounded),
        same.summed(a),
    )
    scale = H * sqrt(kappa * iota)
    split = have(
        b(h, s, x) == scale * sqrt(W(x)) + sqrt(iota) / n,
        bonus_is,
        times(
            H,
            have(
                sqrt(W(x) * kappa * iota) == sqrt(W(x)) * sqrt(kappa * iota),
                W_is_positive,
                root_of_product(u=W(x), v=kappa * iota),
            ),
        ),
    )
    return [
        times(scale, roots, have(scale >= 0)),
        split(x=middle),
        times(share, split(x=ends[0])),
        times(1 - share, split(x=ends[1])),
    ]


@proof(prop_2, WORLDS, controls=[variant("a convex pessimistic value", is_convex(stage_lower))])
def test_stage_values_are_concave_and_convex():
    """The mean is linear, and the bonus convex."""
    below = estimate(1, sbmm_lower(h + 1, t))
    above = estimate(1, sbmm_upper(h + 1, t)) + H * (1 - seen)
    return [lemma_4, [times(q, mixes_are_linear).summed(a) for q in (below, above)]]


def below_best_action(mix, own, q):
    """That E q + b, where player j mixes by `own`, is at most its greatest over pure actions."""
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
    """No mix is worse than the worst action. Actions are mixes, so the two extremes are equal."""
    below = estimate(1, sbmm_lower(h + 1, t))
    least = Min(c, substitute(stage_lower, {x: reply(x, j)}))
    negated = Max(c, -least.parts[0])
    return [
        [below_best_action(x, y, -below), extreme(negated), extreme(least)(c=arg(negated))],
        below_best_action(x, y, estimate(1, sbmm_upper(h + 1, t)) + H * (1 - seen)),
    ]


def estimates_ahead(mix, theorem):
    """From f(t) ≤ g(t), that E P̂ f ≤ E P̂ g."""
    return over_actions(mix, over_estimates(theorem))


@proof(
    lemma_17,
    WORLDS,
    controls=[wrong("the action that is best for another value", other=lower(pi, j, h + 1, t))],
)
def test_algorithm_3_finds_the_best_deviation(other=None):
    """By induction no deviation has a greater V̄, and the greedy pure one has the same."""
    values = [upper_is(pi=deviation), best_upper_is]
    q = estimate(j, best_upper(pi, j, h + 1, t)) + H * (1 - seen)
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


@proof(
    prop_4,
    WORLDS,
    controls=[variant("that every deviation is best", is_best_deviation)],
)
def test_optimistic_best_response_is_pure():
    """Lemma 17 is proved for every strategy, in the class or not."""
    return lemma_17
