"""Covering numbers: how many points a net of a finite class, or of the full class, needs."""

import math
from fractions import Fraction

import reference_impl as ref
from nashcheck.checking import as_printed, certainly_at_most, refutation
from nashcheck.proving import (
    All,
    Exists,
    Product,
    Sum,
    between,
    have,
    hence,
    implies,
    proof,
    statement,
    step,
    substitute,
    suppose,
    unfold,
    variant,
)
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_is_positive,
    log,
    log_increases,
    log_of_exp,
    log_of_product,
    log_of_two,
    whole_is_near,
)
from nashcheck.proving.lemmas import (
    each_term,
    entries,
    example,
    first_few,
    indicator,
    product_of_ones,
    times,
    u,
    v,
    w,
)

from ..notation.covering_numbers import (
    Words,
    ceiling,
    ceiling_is,
    choices,
    class_size,
    digit,
    full_formula,
    in_net,
    is_new,
    levels,
    list_cover,
    log_cover,
    low,
    most_digits,
    net_bound,
    net_mix,
    net_size,
    number,
    options,
    resolution,
    word,
)
from ..notation.games import H, S, h, s
from ..notation.grids import product_by_logs
from ..notation.mixes import A, Own, e, is_distribution, j, m, weight_of, weights_are_laws, x
from ..notation.worlds import WORLDS


def cover_is_small(points, log_bound, *by):
    """Derive log Σ_{h,s} Π_j points ≤ log(S H) + Σ_j log_bound.

    `by` must show points > 0 and log points ≤ log_bound.
    """
    logs, most = Sum(j, log(points)), Sum(j, log_bound)
    product = Product(j, points)
    each_place = have(
        (product > 0) & (product <= exp(most)),
        [product_by_logs(j, points, by), exp_is_positive(u=logs)],
        [have(log(points) <= log_bound, by).summed(j), exp_increases(u=logs, v=most)],
    )
    total = Sum([h, s], product)
    return have(
        log_cover(points) <= log(S * H) + most,
        [have(product <= exp(most), each_place).summed([h, s]), each_place],
        [each_term([h, s], product, each_place), log_increases(u=total, v=S * H * exp(most))],
        [log_of_product(u=S * H, v=exp(most)), have(S * H > 0), log_of_exp(u=most)],
    )


# Lemma 2

lemma_2 = statement("cd-lemma-2", list_cover <= m * log(class_size) + log(S * H))


@proof(
    lemma_2, WORLDS, controls=[variant("no factor m", list_cover <= log(class_size) + log(S * H))]
)
def test_finite_class():
    """A finite class has a log covering number of at most m log |Π| + log(S H).

    Each player has at most |Π| mixes in each place.
    """
    counted = indicator(is_new)
    first_is_new = hence(substitute(is_new, {number: 1}))
    few = have(
        between(1, options, class_size),
        [unfold(options), have(counted <= 1).summed(number)],
        [each_term(number, counted)(number=1), first_is_new],
    )
    logs = log_increases(u=options, v=class_size)
    return [unfold(list_cover), cover_is_small(options, log(class_size), few, logs)]


# The same bound as section 2 states it, without the exponent m

cover_finite = statement("cd-cover-finite", lemma_2.formula, corrected=True)


@proof(
    cover_finite,
    WORLDS,
    controls=[variant("the bound as printed", list_cover <= log(S * H * class_size))],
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


# Lemma 28

owned = indicator(e <= A(j))
any_mix = weight_of(x, j, e)
is_in_range = [resolution > 0, resolution <= 3 * A(j)]
is_near = (
    (in_net == 1)
    & All(e, is_distribution(net_mix, j))
    & (Sum(e, abs(any_mix - net_mix)) <= resolution)
)
# Each of player j's mixes is within ε in ℓ1 of one in the net, which has at most (3 A/ε)^A points.
lemma_28 = statement(
    "cd-lemma-28",
    Exists(word, is_near) & (net_size > 0) & (log(net_size) <= net_bound(resolution)),
    is_in_range,
    corrected=True,
)

ratio = A(j) / resolution
given = [suppose(one) for one in is_in_range]
levels_are_near = have(
    between(ratio, levels, 3 * ratio),
    [ceiling_is(u=ratio), have(3 * ratio >= 1, given)],
    [have(ratio <= Own.size / resolution, given), whole_is_near(u=Own.size / resolution + 1)],
)
actions_are_counted = first_few(e, A(j))


def net_is_small():
    """Derive that the net has K^A words, which is at most (3 A/ε)^A."""
    allowed = indicator(digit <= choices)
    each_action = have(Sum(digit, allowed) == choices, first_few(digit, choices))
    logs = have(log(choices) == owned * log(levels), log_of_two)
    exponent = Sum(e, log(choices))
    counted = have(
        net_size == exp(exponent),
        [Words.distributivity(word, allowed), product_by_logs(e, choices)],
        have(indicator(digit <= most_digits) * allowed == allowed).summed(digit).multiplied(e),
        each_action.multiplied(e),
    )
    few = have(log(levels) <= log(3 * ratio), log_increases(u=levels, v=3 * ratio), levels_are_near)
    return have(
        (net_size > 0) & (log(net_size) <= net_bound(resolution)),
        [counted, exp_is_positive(u=exponent), log_of_exp(u=exponent)],
        [logs.summed(e), times(log(levels), actions_are_counted), times(A(j), few)],
    )


rounded = Words.define("rounded", [x, j], [e], ceiling(levels * any_mix))(x, j)
at_rounded = {word: rounded}


def rounding_loses_little():
    """Derive that the rounded word is in the net, and that each entry is within 1/K below x's."""
    laws = weights_are_laws(k=j)
    scaled, own = levels * any_mix, Words.entry(rounded, e)
    at_most_one = have(any_mix <= 1, each_term(e, any_mix, laws), laws)
    in_range = have(
        between(0, scaled, levels),
        times(levels, at_most_one),
        times(levels, have(any_mix >= 0, laws)),
    )
    top = ceiling(scaled)
    is_low = have(top <= choices, ceiling_is(u=scaled), in_range, laws)
    digits = have(
        (own <= choices) & between(own - 1, scaled, owned * own),
        [have(own == top, entries(rounded), is_low), is_low, ceiling_is(u=scaled), in_range, laws],
    )
    divided = have(implies((w >= 1) & between(v - 1, w * u, v), between(0, u - (v - 1) / w, 1 / w)))
    lost = any_mix - substitute(low, at_rounded)
    return have(
        (own <= choices) & between(0, lost, owned / levels) & (substitute(low, at_rounded) >= 0),
        [digits, divided(u=any_mix, v=own, w=levels), laws],
    )


def rounded_word_is_near():
    """Derive that the rounded word stands for a mix within ε of x."""
    entry = rounding_loses_little()
    below, point = substitute(low, at_rounded), substitute(net_mix, at_rounded)
    lost, rest = any_mix - below, 1 - Sum(e, below)
    rest_range = have(
        between(0, rest, A(j) / levels),
        [have(side, entry).summed(e) for side in (lost >= 0, lost <= owned / levels)],
        [weights_are_laws(k=j), times(1 / levels, actions_are_counted)],
    )
    even = have(implies(between(0, u, w * v) & (w >= 1), between(0, u / w, v) & (w * u / w == u)))
    shared = [even(u=rest, v=1 / levels, w=A(j)), rest_range]
    cases = have(implies(between(0, u, v), between(0, owned * u, owned * v)))
    shares = have(
        between(0, owned * rest / A(j), owned / levels), cases(u=rest / A(j), v=1 / levels), shared
    )
    lacked = have((e <= A(j)) | (owned / levels == 0))
    is_mix = have(
        is_distribution(point, j),
        [entry, shares, lacked, weights_are_laws(k=j)],
        [shared, times(rest / A(j), actions_are_counted)],
    )
    each = have(abs(any_mix - point) <= owned / levels, entry, shares)
    fine = have(implies((w > 0) & (v >= 1) & (v >= u / w), u / v <= w))
    return have(
        substitute(is_near, at_rounded),
        product_of_ones(e, indicator(Words.entry(rounded, e) <= choices), entry),
        [is_mix.for_all(e), each.summed(e), times(1 / levels, actions_are_counted)],
        [fine(u=A(j), v=levels, w=resolution), levels_are_near, given],
    )


@proof(
    lemma_28,
    WORLDS,
    controls=[variant("a net with 3 A/ε points", log(net_size) <= log(3 * ratio))],
)
def test_simplex_has_a_small_net():
    """For ε ≤ 3A, the mixes over A actions have an ε-net in ℓ1 of at most (3A/ε)^A points.

    The proof rounds each entry down to a multiple of 1/⌈A/ε⌉, and shares out the rest evenly.
    """
    small = step(
        "The net has $K^A$ words, where $K = \\lceil A/\\epsilon \\rceil$.", net_is_small()
    )
    near = step("Rounding moves each entry of a mix by at most $1/K$.", rounded_word_is_near())
    return [small, near, example(word, is_near, rounded)]


@refutation("cd-lemma-28")
def test_net_of_less_than_one_point(actions, resolution):
    """Lemma 28 fails for ε > 3A, where its bound (3A/ε)^A on a net's size is less than one point.

    One point is enough once ε reaches the simplex's diameter, 2.
    """
    yield as_printed(certainly_at_most(1, Fraction(3 * actions, resolution) ** actions))
    yield certainly_at_most(1, Fraction(3 * actions, min(resolution, 3 * actions)) ** actions)


# Lemma 1

full_cover = log_cover(net_size)

# The full class's log covering number is at most log(S H) + Σ_j A_j log(3 A_j/ε), and so at most
# the reference's `FULL.log_size`.
lemma_1 = statement(
    "cd-lemma-1",
    (full_cover <= log(S * H) + Sum(j, net_bound(resolution)))
    & (full_cover <= full_formula(resolution)),
    [resolution > 0, resolution <= 1],
)


@proof(lemma_1, WORLDS, controls=[variant("no logarithms", full_cover <= Sum(j, A(j)))])
def test_full_class():
    """The full class's log covering number is at most log(S H) + Σ_j A_j log(3 A_j/ε).

    Each simplex is covered by the net of Lemma 28.
    """
    nets = lemma_28.provided(have(resolution <= 3 * A(j), suppose(resolution <= 1)))
    return [cover_is_small(net_size, net_bound(resolution), nets), unfold(full_formula(resolution))]


# A net of the whole simplex covers any class.
cover_sum = statement("cd-cover-sum", lemma_1.formula.parts[0], lemma_1.hypotheses)


@proof(cover_sum, WORLDS, controls=[variant("no logarithms", full_cover <= Sum(j, A(j)))])
def test_any_class():
    """Any class has a log covering number of at most log(S H) + Σ_j A_j log(3 A_j/ε).

    This is the first part of Lemma 1, since the full class's net covers every class.
    """
    return lemma_1
