"""The bonus is convex in each player's mix."""

from nashcheck.proving import (
    All,
    Sum,
    Symbol,
    between,
    finite,
    have,
    implies,
    proof,
    sqrt,
    statement,
    substitute,
    suppose,
    variables,
    variant,
)
from nashcheck.proving.lemmas import (
    each_term,
    norm_is_convex,
    norms_differ,
    root_increases,
    root_of_product,
    squared,
    times,
    u,
    v,
    w,
)

from ..notation.algorithms import sbmm_lower, sbmm_upper
from ..notation.estimates import (
    W,
    W_is_positive,
    b,
    bonus_is,
    estimate,
    iota,
    kappa,
    optimistic,
    pessimistic,
    weights_are_bounded,
)
from ..notation.games import H, h, s, t
from ..notation.mixes import a, blend, is_share, j, mixes_are_linear, p, share, swap, x, y, z
from ..notation.samples import is_played, n, visits
from ..notation.worlds import WORLDS

# Lemma 3 is about any table c and any mixes, so it has notation of its own.
Row, _ = finite("row", "A", lambda world: 2)
Column, _ = finite("column", "B", lambda world: 2)
[row], [column] = variables("a", Row), variables("b", Column)

weight = Symbol("c", (Row, Column), meaning=lambda *_: 1)(row, column)
mu, mu2 = (Symbol(name, (Row,), meaning=lambda *_: 0.5)(row) for name in ("μ", "μ′"))
nu, nu2 = (Symbol(name, (Column,), meaning=lambda *_: 0.5)(column) for name in ("ν", "ν′"))
cells = [row, column]


def is_law(over, mix):
    """The formula that `mix` is a probability distribution over the variable `over`."""
    return All(over, mix >= 0) & (Sum(over, mix) == 1)


def root(first, second):
    """Lemma 3's function √(Σ c μ² ν²), at these two mixes."""
    return sqrt(Sum(cells, weight * first**2 * second**2))


def convex_and_lipschitz(fixed, over, one, other, constant=1):
    """The formula that `root` is convex and Lipschitz between two mixes, with the third `fixed`.

    The Lipschitz constant is `constant` · √(Σ c), in the ℓ2 norm over the variable `over`.
    """
    chord = share * root(fixed, one) + (1 - share) * root(fixed, other)
    slope = constant * sqrt(Sum(cells, weight)) * sqrt(Sum(over, (one - other) ** 2))
    convex = root(fixed, share * one + (1 - share) * other) <= chord
    return convex & (abs(root(fixed, one) - root(fixed, other)) <= slope)


# √(Σ c μ² ν²) is convex and Lipschitz in ν with μ fixed, and in μ with ν fixed.
lemma_3 = statement(
    "cd-lemma-3",
    convex_and_lipschitz(mu, column, nu, nu2) & convex_and_lipschitz(nu, row, mu, mu2),
    [All(cells, weight >= 0), is_law(row, mu), is_law(column, nu), is_share],
)


@proof(
    lemma_3, controls=[variant("half the slope", convex_and_lipschitz(mu, column, nu, nu2, 0.5))]
)
def test_weighted_norm():
    """f = √(Σ c μ² ν²) is convex and √(Σ c)-Lipschitz in each of μ and ν.

    It is a seminorm of each, so the proof needs no derivative.
    """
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


# Lemma 4


def is_convex(f):
    """The formula that f, a term in the mixes x, is convex in player j's part of x."""
    ends = [substitute(f, {x: swap(x, j, one)}) for one in (y, z)]
    middle = substitute(f, {x: swap(x, j, blend(share, y, z))})
    return middle <= share * ends[0] + (1 - share) * ends[1]


lemma_4 = statement("cd-lemma-4", is_convex(b(h, s, x)), [is_share])

ends = swap(x, j, y), swap(x, j, z)
middle = swap(x, j, blend(share, y, z))

scale = H * sqrt(kappa * iota)
split_root = have(
    sqrt(W(x) * kappa * iota) == sqrt(W(x)) * sqrt(kappa * iota),
    [W_is_positive, root_of_product(u=W(x), v=kappa * iota)],
)
bonus_is_a_norm = have(
    b(h, s, x) == scale * sqrt(W(x)) + sqrt(iota) / n, bonus_is, times(H, split_root)
)


@proof(lemma_4, WORLDS, controls=[variant("a concave bonus", is_convex(-b(h, s, x)))])
def test_bonus_is_convex():
    """The bonus is convex in each player's own mix, for eq. 13 and for eq. 4.

    √W is a seminorm of the joint action's distribution, which is linear in one player's mix.
    """
    first, second = (p(one, a) for one in ends)
    same = times(1 / visits, squared(mixes_are_linear))
    roots = have(
        is_convex(sqrt(W(x))),
        norm_is_convex(a, 1 / visits, share, first, second, weights_are_bounded),
        same.summed(a),
    )
    return [
        times(scale, roots, have(scale >= 0)),
        bonus_is_a_norm(x=middle),
        times(share, bonus_is_a_norm(x=ends[0])),
        times(1 - share, bonus_is_a_norm(x=ends[1])),
    ]


# Proposition 2

stage_lower = pessimistic(x, 1, sbmm_lower(h + 1, t))
stage_upper = optimistic(x, 1, sbmm_upper(h + 1, t))

prop_2 = statement("cd-prop-2", is_convex(-stage_lower) & is_convex(stage_upper), [is_share])


@proof(prop_2, WORLDS, controls=[variant("a convex pessimistic value", is_convex(stage_lower))])
def test_stage_values_are_concave_and_convex():
    """Before clipping, V̲ is concave and V̄ is convex in each player's own mix.

    The mean estimate is linear in the mix, and the bonus is convex by Lemma 4.
    """
    below = estimate(1, sbmm_lower(h + 1, t))
    above = estimate(1, sbmm_upper(h + 1, t)) + H * (1 - is_played)
    return [lemma_4, [times(q, mixes_are_linear).summed(a) for q in (below, above)]]
