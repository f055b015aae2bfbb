"""The counts are near their means, and so Ĉ is near C."""

from fractions import Fraction

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *

cells = S * J * H
many_cells = have(cells / delta >= 1, constants)


def by_cases(event, chance, certain, always, *otherwise):
    """That the event fails with at most this chance, where it is sure if `certain` holds."""
    sure = never_fails(D, event).provided(have(event, suppose(certain), always).for_all(D))
    return have(
        fails(event) <= chance, sure.discharge(certain), have(chance >= 0, constants), otherwise
    )


def in_every_cell(event, chance, each):
    """By the union bound, from the chance over the number of cells for each."""
    anywhere = holds_everywhere([h, s, a], event, chance / cells, each)
    return have(
        fails(All([h, s, a], event)) <= chance, anywhere, have(cells * (chance / cells) == chance)
    )


def tail(exponent, odds):
    """That 1/exp(exponent) ≤ 1/odds, if log(odds) ≤ exponent."""
    inverse = have(implies((v > 0) & (v <= u), 1 / u <= 1 / v))
    return [
        inverse(u=exp(exponent), v=odds),
        exp_of_log(u=odds),
        exp_increases(u=log(odds), v=exponent),
    ]


def coefficients_follow(event, factor, *by):
    """That Ĉ ≤ factor · C for all π, from reasons for each count being n d/factor or more."""
    counted = have(law <= factor * visits / n, by, suppose(event), constants)
    bounded = have(need <= factor * C(pi) * visits / n, C_bounds, times(C(pi), counted, C_bounds))
    least = C_hat_is_least(bound=factor * C(pi)).provided(bounded.for_all([h, s, a]))
    return least.discharge(C_is_finite(pi)).for_all(pi)


def within_factor(factor, part):
    """That after the burn-in Ĉ ≤ factor · C, but for this part of δ."""
    loss = 1 - Fraction(1, factor)
    enough = visits >= (1 - loss) * n * law

    alone = (H == 1) & (S == 1) & (J == 1)
    only_cell = [
        [written_out(s, Sum(a, one), 1), written_out(a, substitute(one, {s: 1}), 1)]
        for one in (visits, law)
    ]
    whole = have(implies(alone, (visits == n) & (law == 1)), only_cell, counts_add_up, law_is_a_law)
    several = have(alone | (cells >= 2), [is_whole(size) for size in (H, S, J)])
    doubled = have(alone | (cells / delta >= 2), several, constants)

    exponent = loss**2 * n * law / 2
    mean = have(implies((v > 0) & (v <= w) & (n >= 8 * u / v) & (n >= 1), 8 * u <= n * w))
    spare = exponent - log_cells
    steep = have(
        alone | (law == 0) | (exp(spare) >= 1 / part),
        [mean(u=log_cells, v=p_min, w=law), suppose(burn_in), p_min_is_least, constants],
        [doubled, log_increases(u=2, v=cells / delta), log_of_two],
        [exp_is_steep(u=spare), exp_increases(u=log(2), v=spare), exp_of_log(u=2)],
    )
    rare = have(implies((u >= 1 / part) & (v >= 1) & (w == u * v), 1 / w <= part / v))
    each = by_cases(
        enough,
        part * delta / cells,
        alone | (law == 0),
        [whole, counts_are_whole, constants],
        [chernoff(slack=loss), steep, many_cells, have(1 / (cells / delta) == delta / cells)],
        have(
            exp(exponent) == exp(spare) * (cells / delta),
            exp_of_sum(u=spare, v=log_cells),
            exp_of_log(u=cells / delta),
            many_cells,
        ),
        rare(u=exp(spare), v=cells / delta, w=exp(exponent)),
    )
    event = All([h, s, a], enough)
    follows = is_likelier(event, coefficients_follow(event, factor))
    goal = fails(coefficients_within(factor)) <= part * delta
    return have(goal, in_every_cell(enough, part * delta, each), follows).discharge(burn_in)


@proof(
    lemma_27, WORLDS, controls=[variant("a chance of δ/2", fails(counts_are_close) <= delta / 2)]
)
def test_counts_are_near_their_means():
    """Chernoff's bound in each cell that can be drawn, and a union bound."""
    close = visits >= (1 - count_slack) * n * law
    logarithm = have(log_cells >= 0, many_cells, log_increases(u=1, v=cells / delta), log_of_two)
    square = have(implies((u >= 0) & (w > 0), sqrt(2 * u / w) ** 2 * w == 2 * u))
    squared = have(
        count_slack**2 * n * p_min == 2 * log_cells,
        [
            square(u=log_cells, w=n * p_min),
            logarithm,
            have(n * p_min > 0, constants, p_min_is_least),
        ],
    )
    exponent = count_slack**2 * n * law / 2
    large = have(
        (law == 0) | (log_cells <= exponent),
        [squared, p_min_is_least, scaling(u=p_min, v=law, w=count_slack**2 * n)],
        have(count_slack**2 * n >= 0, constants),
    )
    each = by_cases(
        *(close, delta / cells, law == 0, counts_are_whole),
        [chernoff(slack=count_slack), large, tail(exponent, cells / delta), many_cells],
        have(1 / (cells / delta) == delta / cells),
    )

    half = have(implies((u**2 * n * v == 2 * w) & (v > 0) & (n >= 8 * w / v) & (n >= 1), u <= 0.5))
    small = have(
        count_slack <= 0.5,
        half(u=count_slack, v=p_min, w=log_cells),
        squared,
        suppose(burn_in),
        p_min_is_least,
        constants,
    )
    means = times(n * law, small, have(n * law >= 0, constants, law_is_a_law))
    enough = have(n * law <= 2 * visits, means, suppose(counts_are_close))
    coefficients = coefficients_follow(counts_are_close, 2, enough).discharge(burn_in)
    both = have(
        counts_are_close & coefficients.formula,
        coefficients,
        suppose(counts_are_close).for_all([h, s, a]),
    )
    likelier = [within_factor(3, Fraction(2, 3)), within_factor(4, Fraction(1, 2))]
    return [in_every_cell(close, delta, each), is_likelier(counts_are_close, both), likelier]


@proof(lemma_13, WORLDS, controls=[variant("that it never fails", fails(counts_are_close) == 0)])
def test_counts_of_two_players():
    """It is a case of Lemma 27."""
    return lemma_27


@proof(
    prop_1,
    WORLDS,
    controls=[variant("a chance of δ/2", fails(coefficients_are_close) <= delta / 2)],
)
def test_coefficients_are_close():
    """It is the second part of Lemma 27."""
    both = counts_are_close & implies(burn_in, coefficients_are_close)
    second = have(coefficients_are_close, suppose(both), suppose(burn_in))
    return [lemma_27, is_likelier(both, second)]


@proof(
    lemma_14, WORLDS, controls=[variant("a chance of δ/4", fails(counts_are_large) <= delta / 4)]
)
def test_counts_are_within_iota():
    """A mean of at most ι needs nothing, and a larger one is halved only rarely."""
    large = where(visits >= 1, visits, 1) >= n * law / iota
    half = visits >= (1 - 0.5) * n * law
    shares = have(
        implies((u >= 0) & (iota >= 2), (u / iota <= u / 2) & implies(u <= iota, u / iota <= 1))
    )
    mean = [shares(u=n * law), iota_is_large, have(n * law >= 0, constants, law_is_a_law)]
    odds = have(
        union_size >= 2 * cells / delta,
        times(J * S * H / delta, have(where(zero_sum, 2, 16 * m) * n >= 2, constants), many_cells),
    )
    exponent = n * law / 8
    each = by_cases(
        *(large, delta / 2 / cells, n * law <= iota, mean),
        [chernoff(slack=0.5), is_likelier(half, have(large, suppose(half), mean))],
        [tail(exponent, 2 * cells / delta), many_cells, iota_is, iota_is_large, odds],
        [
            log_increases(u=2 * cells / delta, v=union_size),
            have(1 / (2 * cells / delta) == delta / 2 / cells),
        ],
    )
    return [in_every_cell(large, delta / 2, each), constants]
