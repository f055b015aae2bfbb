"""Covering numbers: how many points a net of a finite class, or of the full class, needs."""

import math
from fractions import Fraction

import reference_impl as ref
from nashcheck.checking import as_printed, certainly_at_most, refutation
from nashcheck.proving import (
    BOOL,
    REAL,
    All,
    Exists,
    Sort,
    Sum,
    Symbol,
    between,
    definition,
    have,
    implies,
    proof,
    statement,
    substitute,
    suppose,
    textbook,
    variables,
    variant,
    where,
)
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_is_positive,
    floor,
    floor_is_near,
    log,
    log_increases,
    log_of_exp,
    log_of_product,
)
from nashcheck.proving.lemmas import each_term, example, times, u, v, w
from reference_impl import FULL

from ..notation.covering import (
    class_size,
    eps,
    is_listed,
    list_covers_itself,
    log_of_definition_1,
    options,
    options_are_few,
    players_have_actions,
)
from ..notation.estimates import L
from ..notation.games import H, S, h, s
from ..notation.mixes import A, Action, Player, a, j, m
from ..notation.worlds import WORLDS


def definition_1_is_small(size, log_bound, *by):
    """Reasons for log Σ_{h,s} ∏_j size ≤ log(S H) + Σ_j log_bound.

    `by` must show log size ≤ log_bound.
    """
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


# Lemma 2

lemma_2 = statement("cd-lemma-2", m * log(class_size) + log(S * H) >= L, [is_listed])


@proof(lemma_2, WORLDS, controls=[variant("no factor m", log(class_size) + log(S * H) >= L)])
def test_finite_class():
    """A finite class has a log covering number of at most m log |Π| + log(S H).

    Each player has at most |Π| mixes in each place.
    """
    few = [options_are_few, log_increases(u=options(j, h, s), v=class_size)]
    return [list_covers_itself, definition_1_is_small(options(j, h, s), log(class_size), few)]


# The same bound as section 2 states it, without the exponent m

cover_finite = statement("cd-cover-finite", lemma_2.formula, [is_listed], corrected=True)


@proof(
    cover_finite, WORLDS, controls=[variant("the bound as printed", log(S * H * class_size) >= L)]
)
def test_finite_class_as_corrected():
    """A finite class has a log covering number of at most m log |Π| + log(S H).

    This corrected form of section 2's bound is Lemma 2.
    """
    return lemma_2


@refutation("cd-cover-finite")
def test_diagonal_class(members):
    """Section 2's bound S H |Π| on the covering number fails, as that counts each player apart.

    Two members that differ for both players need four points. The corrected S H |Π|^m holds.
    """
    sizes = ref.Sizes(1, 1, (2, 2))
    strategies = ref.Finite([ref.pure_strategy(sizes, pair) for pair in members])
    cover = round(math.exp(strategies.log_size(sizes, 0)))
    yield as_printed(certainly_at_most(cover, len(members)))
    yield certainly_at_most(cover, len(members) ** sizes.players)


# Lemma 28 is about the simplex of player j, whose actions are the first A_j. A word gives each
# of them a whole number below K = ⌊3 A/ε⌋, and the net is the mixes that words stand for.
Word = Sort("word")
[word] = variables("word", Word)
digit = Symbol("digit", (Word, Action))(word, a)
words = Symbol("words", (Player, REAL))(j, eps)
owned = where(a <= A(j), 1, 0)
levels = floor(3 * A(j) / eps)
net_mix = digit / levels + (1 - Sum(a, owned * digit / levels)) / A(j)
any_mix = Symbol("any_mix", (Action,))(a)


def is_mix(weights):
    """The formula that the weights are a probability distribution over player j's actions."""
    return All(a, weights >= 0) & (Sum(a, owned * weights) == 1)


is_word = Symbol("is_word", (Player, REAL, Word), BOOL)(j, eps, word)
is_near = is_word & is_mix(net_mix) & (Sum(a, owned * abs(any_mix - net_mix)) <= eps)
net_bound = A(j) * log(3 * A(j) / eps)
# Every mix is within ε in ℓ1 of the mix of some word, and there are at most (3 A/ε)^A words.
lemma_28 = statement(
    "cd-lemma-28",
    implies(is_mix(any_mix), Exists(word, is_near)) & (log(words) <= net_bound),
    [eps > 0, eps <= 3 * A(j)],
    corrected=True,
)


@proof(
    lemma_28,
    WORLDS,
    controls=[variant("a net with 3 A/ε points", log(words) <= log(3 * A(j) / eps))],
)
def test_simplex_has_a_small_net():
    """For ε ≤ 3A, the mixes over A actions have an ε-net in ℓ1 of at most (3A/ε)^A points.

    The proof rounds each entry down to a multiple of 1/⌊3A/ε⌋, and shares out the rest evenly.
    """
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


@refutation("cd-lemma-28")
def test_net_of_less_than_one_point(actions, resolution):
    """Lemma 28 fails for ε > 3A, where its bound (3A/ε)^A on a net's size is less than one point.

    One point is enough once ε reaches the simplex's diameter, 2.
    """
    yield as_printed(certainly_at_most(1, Fraction(3 * actions, resolution) ** actions))
    yield certainly_at_most(1, Fraction(3 * actions, min(resolution, 3 * actions)) ** actions)


# Lemma 1

full_cover = log_of_definition_1(words)
full_formula = Symbol(
    "FULL.log_size", (REAL,), meaning=lambda world, eps: FULL.log_size(world.sizes, eps)
)

# The full class's log covering number is at most log(S H) + Σ_j A_j log(3 A_j/ε), and so at most
# the reference's `FULL.log_size`.
lemma_1 = statement(
    "cd-lemma-1",
    (full_cover <= log(S * H) + Sum(j, net_bound)) & (full_cover <= full_formula(eps)),
    [eps > 0, eps <= 1],
)

full_formula_is = definition(
    "The reference's log N(Π) for the full class",
    full_formula(eps) == log(S * H) + Sum(j, net_bound),
    [eps > 0],
)


@proof(lemma_1, WORLDS, controls=[variant("no logarithms", full_cover <= Sum(j, A(j)))])
def test_full_class():
    """The full class's log covering number is at most log(S H) + Σ_j A_j log(3 A_j/ε).

    Each simplex is covered by the net of Lemma 28.
    """
    nets = lemma_28.provided(have(eps <= 3 * A(j), suppose(eps <= 1), players_have_actions))
    return [definition_1_is_small(words, net_bound, nets), full_formula_is]


# A net of the whole simplex covers any class.
cover_sum = statement("cd-cover-sum", lemma_1.formula.parts[0], lemma_1.hypotheses)


@proof(cover_sum, WORLDS, controls=[variant("no logarithms", full_cover <= Sum(j, A(j)))])
def test_any_class():
    """Any class has a log covering number of at most log(S H) + Σ_j A_j log(3 A_j/ε).

    This is the first part of Lemma 1, since the full class's net covers every class.
    """
    return lemma_1
