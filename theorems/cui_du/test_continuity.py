"""Mixes that are close have close means and close bonuses."""

from nashcheck.proving import (
    BOOL,
    All,
    Induction,
    Sum,
    between,
    have,
    implies,
    proof,
    sqrt,
    statement,
    suppose,
    symbol,
    variant,
    where,
)
from nashcheck.proving.lemmas import each_term, norm, norms_differ, times, u, v, w

from ..notation.covering import apart, distance, eps, hybrid, hybrids, one_player_apart
from ..notation.games import H
from ..notation.mixes import Action, E, a, j, m, mixes_are_laws, p, x, y
from ..notation.worlds import WORLDS

are_close = All(j, distance(j, x, y) <= eps)

change = p(x, a) - p(y, a)
apart_is_positive = have(abs(change) >= 0).summed(a)


def laws_are_close():
    """Derive ‖x − y‖₁ ≤ m ε for the joint action, given that each player's mixes are within ε."""
    mixed, following = hybrid(j, x, y), hybrid(j + 1, x, y)
    steps = Induction(apart(mixed, y) <= (m - j + 1) * eps, on=j)
    last = have(abs(p(hybrid(m + 1, x, y), a) - p(y, a)) == 0, hybrids)
    one, other, goal = (p(mix, a) for mix in (mixed, following, y))
    by_way = have(abs(one - goal) <= abs(one - other) + abs(other - goal))
    step = [by_way.summed(a), steps.hypothesis, hybrids, one_player_apart(z=following)]
    every = steps.conclude(base=last.summed(a), step=[step, suppose(are_close)])
    return have(apart(x, y) <= m * eps, every(j=1), hybrids(j=1))


# Lemma 29


@symbol("f", Action)
def f(world, a):
    """Any function of the joint action."""
    return (-1) ** a


# If each player's mixes in x and y are within ε, and |f| ≤ H, the means of f are within m ε H.
lemma_29 = statement(
    "cd-lemma-29", abs(E(x, f(a)) - E(y, f(a))) <= m * eps * H, [are_close, All(a, abs(f(a)) <= H)]
)


def means_are_close(term, *by):
    """Derive |E_x f − E_y f| ≤ H ‖x − y‖₁. `by` must show |f| ≤ H."""
    product = have(implies(abs(v) <= w, (u * v <= w * abs(u)) & (-u * v <= w * abs(u))))
    cell = product(u=change, v=term, w=H)
    sides = [have(sign * change * term <= H * abs(change), cell, by) for sign in (1, -1)]
    return have(abs(E(x, term) - E(y, term)) <= H * apart(x, y), [one.summed(a) for one in sides])


@proof(lemma_29, WORLDS, controls=[variant("no factor m", abs(E(x, f(a)) - E(y, f(a))) <= eps * H)])
def test_means_move_little():
    """If each player's mix moves by ε, the mean of a function bounded by H moves by at most m ε H.

    The proof changes the players' mixes one at a time.
    """
    return [means_are_close(f(a), suppose(All(a, abs(f(a)) <= H))), times(H, laws_are_close())]


# Lemma 30


@symbol("in_K", Action, sort=BOOL)
def in_K(world, a):
    """Whether the joint action lies in K, which may be any set."""
    return a > 1


@symbol("n′", Action)
def any_count(world, a):
    """Any count for each joint action."""
    return a


any_weight = where(in_K(a), 1 / any_count(a), 0)

root_change = abs(sqrt(Sum(a, any_weight * p(x, a) ** 2)) - sqrt(Sum(a, any_weight * p(y, a) ** 2)))
# If each player's mixes in x and y are within ε, their values of √W are within √(2 m ε).
lemma_30 = statement(
    "cd-lemma-30", root_change <= sqrt(2 * m * eps), [are_close, All(a, any_count(a) >= 1)]
)


def roots_are_close(weight, *by):
    """Derive that √Σ w p² differs by at most ‖x − y‖₁ at x and y. `by` must show w in [0, 1]."""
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


@proof(lemma_30, WORLDS, controls=[variant("no factor 2 m", root_change <= sqrt(eps))])
def test_bonuses_move_little():
    """If each player's mix moves by ε, √W moves by at most √(2 m ε).

    It moves by at most m ε, and by at most 1 since it lies in [0, 1].
    """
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
