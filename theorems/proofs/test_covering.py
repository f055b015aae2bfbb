"""Covering numbers."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *


def definition_1_is_small(size, log_bound, *by):
    """That log Σ_{h,s} ∏_j size ≤ log(S H) + Σ_j log_bound, from reasons for each log size."""
    logs = Sum(j, log(size))
    ceiling = Sum(j, log_bound)
    product = have(
        exp(logs) <= exp(ceiling),
        have(log(size) <= log_bound, by).summed(j),
        exp_increases(u=logs, v=ceiling),
    )
    points = Sum([h, s], exp(logs))
    return [
        [
            product.summed([h, s]),
            each_term([h, s], exp(logs), exp_is_positive(u=logs)),
            exp_is_positive(u=logs),
        ],
        log_increases(u=points, v=S * H * exp(ceiling)),
        [
            log_of_product(u=S * H, v=exp(ceiling)),
            have(S * H > 0),
            exp_is_positive(u=ceiling),
            log_of_exp(u=ceiling),
        ],
    ]


@proof(lemma_2, WORLDS, controls=[variant("no factor m", log(class_size) + log(S * H) >= L)])
def test_finite_class():
    """Each player has at most |Π| mixes in each place."""
    few = [options_are_few, log_increases(u=options(j, h, s), v=class_size)]
    return [list_covers_itself, definition_1_is_small(options(j, h, s), log(class_size), few)]


@proof(
    cover_finite, WORLDS, controls=[variant("the bound as printed", log(S * H * class_size) >= L)]
)
def test_finite_class_as_corrected():
    """The correction is Lemma 2."""
    return lemma_2


@proof(
    lemma_28,
    WORLDS,
    controls=[variant("a net with 3 A/ε points", log(words) <= log(3 * A(j) / eps))],
)
def test_simplex_has_a_small_net():
    """Round each entry down to a multiple of 1/K, and share out what is left evenly."""
    ratio = 3 * A(j) / eps
    given = [suppose(eps > 0), suppose(eps <= 3 * A(j)), players_have_actions]
    large = have(ratio >= 1, given)
    many = have((levels >= 1) & between(ratio / 3, levels, ratio), floor_is_near(u=ratio), large)
    counted = textbook(
        "there are K^A words of A digits below K",
        implies(levels >= 1, log(words) == A(j) * log(levels)),
    )
    logs = have(log(levels) <= log(ratio), log_increases(u=levels, v=ratio), many)
    small = [counted, many, times(A(j), logs, given)]

    mix = suppose(is_mix(any_mix))
    own = textbook("player j has A_j of the first J actions", Sum(a, owned) == A(j))
    rounded = Symbol("rounded down", (Player, REAL), Word)(j, eps)
    at_word = {word: rounded}
    point, low = substitute(net_mix, at_word), substitute(digit, at_word) / levels
    rounds = textbook(
        "a number in [0, 1] is within 1/K above one of 0, 1/K, …, (K − 1)/K",
        substitute(is_word, at_word)
        & (low >= 0)
        & implies(a <= A(j), between(0, any_mix - low, 1 / levels)),
        [is_mix(any_mix), levels >= 1],
    ).provided(have(levels >= 1, many))

    rest = 1 - Sum(a, owned * low)
    lost = owned * (any_mix - low)
    cases = have(implies(implies(a <= A(j), between(0, u, v)), between(0, owned * u, owned * v)))
    cell = [cases(u=any_mix - low, v=1 / levels), rounds]
    rest_range = have(
        between(0, rest, A(j) / levels),
        [have(side, cell).summed(a) for side in (lost >= 0, lost <= owned / levels)],
        [mix, times(1 / levels, own)],
    )
    even = have(implies(between(0, u, w * v) & (w >= 1), between(0, u / w, v) & (w * u / w == u)))
    shared = [even(u=rest, v=1 / levels, w=A(j)), rest_range, given]
    near = have(implies(a <= A(j), between(0, abs(any_mix - point), 1 / levels)), shared, rounds)
    each = have(
        owned * abs(any_mix - point) <= owned / levels,
        near,
        cases(u=abs(any_mix - point), v=1 / levels),
    )
    fine = have(implies((u >= 1) & (eps > 0) & (v >= u / eps), u / v <= eps))(u=A(j), v=levels)
    is_close = have(
        substitute(is_near, at_word),
        [rounds, have(point >= 0, shared, rounds).for_all(a), shared, times(rest / A(j), own)],
        [each.summed(a), times(1 / levels, own), fine, many, given],
    )
    return [small, is_close.discharge(is_mix(any_mix)), example(word, is_near, rounded)]


@proof(lemma_1, WORLDS, controls=[variant("no logarithms", full_cover <= Sum(j, A(j)))])
def test_full_class():
    """Each simplex is covered by the net of Lemma 28."""
    nets = lemma_28.provided(have(eps <= 3 * A(j), suppose(eps <= 1), players_have_actions))
    return [definition_1_is_small(words, net_bound, nets), full_formula_is]


@proof(cover_sum, WORLDS, controls=[variant("no logarithms", full_cover <= Sum(j, A(j)))])
def test_any_class():
    """It is Lemma 1."""
    return lemma_1
