"""The unilateral coefficient bounds the uncertainty that a deviation meets."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *

presence = d(deviation, h, s)
chance = p(deviant, a)
laws = [visits_are_laws(pi=deviation), mixes_are_laws(x=deviant)]
[ratio] = variables("ratio")


def mean_bonus_is_small(coefficient, *by):
    """E b ≤ H √(S κ K ι/n) + √ι/n, from reasons for d(s, a) ≤ K n(s, a)/n on seen cells, K ≥ 0."""
    covers_cell = (ratio >= 0) & implies(w > 0, u * v <= ratio * w)
    cell = have(implies(covers_cell & (v >= 0) & (w >= 0), u * v**2 / w <= ratio * v))
    each_cell = have(
        presence * chance**2 / visits <= coefficient / n * chance,
        cell(u=presence, v=chance, w=visits, ratio=coefficient / n),
        [have(coefficient / n >= 0, constants, by), by, laws, counts_are_whole],
    )
    each_state = have(
        presence * W(deviant) <= coefficient / n,
        each_cell.summed(a),
        times(coefficient / n, have(Sum(a, chance) == 1, laws)),
    )
    scale = have(kappa * iota >= 0, constants, iota_is_large)
    radicand = W(deviant) * kappa * iota
    root = sqrt(radicand)
    square = have(root**2 == radicand, times(W(deviant), scale, W_is_positive(x=deviant)))
    jensen = cauchy_schwarz(s, presence, root, 1).provided(have(presence >= 0, laws).for_all(s))
    ceiling = S * kappa * coefficient * iota / n
    mean_root = have(
        along(deviation, root) <= sqrt(ceiling),
        below_root(u=along(deviation, root), v=ceiling),
        [jensen, times(along(deviation, root**2), have(Sum(s, presence) == 1, laws))],
        [times(presence, square).summed(s), times(kappa * iota, each_state, scale).summed(s)],
    )
    return have(
        mean_bonus <= H * sqrt(ceiling) + last_term,
        [over_states(deviation, bonus_is(x=deviant)), times(H, mean_root)],
    )


def last_term_is_lower(coefficient):
    """That √ι/n is at most the root, if S κ K n ≥ 1."""
    scalar = have(implies((u * n >= 1) & (v >= 0) & (n >= 1), sqrt(v) / n <= sqrt(u * v / n)))
    return [scalar(u=S * kappa * coefficient, v=iota), constants, iota_is_large]


kappa_is_large = have(S * kappa >= L, constants)


def sharp_and_printed(root, same_root):
    """The last term is at most the first if n ≥ 2 and N(Π) ≥ 2, because Ĉ ≥ 1."""
    sharp = mean_bonus_is_small(C_hat(pi), deviations_need, C_hat_bounds)
    product = have(implies((u >= 0.5) & (v >= 1) & (n >= 2), u * v * n >= 1))
    large = [product(u=S * kappa, v=C_hat(pi)), kappa_is_large, C_hat_is_large, log_of_two]
    return [
        [sharp, same_root, times(H, same_root)],
        [last_term_is_lower(C_hat(pi)), large, have(H * root >= root)],
    ]


@proof(
    lemma_10,
    WORLDS,
    controls=[variant("the bound as printed, for N = 1 too", mean_bonus <= 2 * H * X)],
)
def test_mean_bonus_of_two_players():
    """Cell by cell through Ĉ, and then Cauchy–Schwarz over the states."""
    same = have(sqrt(S * kappa * C_hat(pi) * iota / n) == X, suppose(zero_sum))
    return sharp_and_printed(X, same)


@proof(
    lemma_24,
    WORLDS,
    controls=[variant("the bound as printed, for N = 1 too", mean_bonus <= 2 * H * Y)],
)
def test_mean_bonus_of_many_players():
    """The same, with the bonus's further S."""
    inner = C_hat(pi) * L * iota / n
    radicand = have(
        S * kappa * C_hat(pi) * iota / n == S**2 * inner,
        times(S * C_hat(pi) * iota / n, have(kappa == S * L, suppose(general_sum))),
    )
    same = have(sqrt(S * kappa * C_hat(pi) * iota / n) == Y, radicand, root_of_square(u=S, v=inner))
    return sharp_and_printed(Y, same)


@proof(lemma_25, WORLDS, controls=[wrong("a finite C in place of Ĉ", coverage=C_bounds)])
def test_no_unseen_cell_is_met(coverage=C_hat_bounds):
    """An unseen cell that a deviation reached would make Ĉ infinite."""
    unreached = have(
        presence * chance * (1 - seen) == 0, deviations_need, coverage, laws, counts_are_whole
    )
    return unreached.summed([s, a])


@proof(lemma_11, WORLDS, controls=[variant("that no cell is unseen", unseen(deviant) == 0)])
def test_two_players_meet_no_unseen_cell():
    """It is a case of Lemma 25."""
    return lemma_25


@proof(
    lemma_12,
    WORLDS,
    controls=[
        variant("the bound as printed", implies(theta == 1, U(1, pi) + U(2, pi) <= 4 * H**2 * X))
    ],
)
def test_uncertainty_of_two_players():
    """Lemmas 10 and 11, summed over the steps and the two players."""
    any_deviation, each_player = total_uncertainty(X, 0, lemma_10, lemma_11)
    return [any_deviation, each_player(j=1), each_player(j=2), two_players]


@proof(
    lemma_26,
    WORLDS,
    controls=[variant("the bound as printed", implies(theta == 1, U(j, pi) <= 2 * H**2 * Y))],
)
def test_uncertainty_of_many_players():
    """Lemmas 24 and 25, summed over the steps."""
    return total_uncertainty(Y, 0, lemma_24, lemma_25)


inflated = C(pi) * iota
is_covered_loosely = have(
    (need <= inflated * where(visits >= 1, visits, 1) / n) & (inflated >= 0),
    have(implies((n >= 1) & (iota > 0) & (n * u / iota <= w), u <= iota * w / n))(
        u=law, w=where(visits >= 1, visits, 1)
    ),
    scaling(u=law, v=iota * where(visits >= 1, visits, 1) / n, w=C(pi)),
    [suppose(counts_are_large), C_bounds, constants, iota_is_large],
    scaling(u=0, v=iota, w=C(pi)),
)


def is_likely_too(over, formula, conditions, *by):
    """From reasons for the formula's consequence on Lemma 14's event, the statement of both."""
    holds = have(formula.parts[1], by).discharge(*conditions)
    likely = [lemma_14.discharge(iid), is_likelier(counts_are_large, holds.for_all(over))]
    return [holds.discharge(counts_are_large), likely, constants]


@proof(
    lemma_15,
    WORLDS,
    controls=[
        variant(
            "a quarter of the bound",
            implies(counts_are_large & C_is_finite(pi), mean_bonus <= H * Z / 2),
        )
    ],
)
def test_mean_bonus_in_the_population():
    """Lemma 10's argument, with C ι for Ĉ."""
    on_seen = have(
        implies(visits > 0, need <= inflated * visits / n) & (inflated >= 0),
        [is_covered_loosely, counts_are_whole],
    )
    root = sqrt(S * kappa * inflated * iota / n)
    large = have(
        S * kappa * inflated * n >= 1,
        have(implies((u >= 0.5) & (v >= 2) & (n >= 1), u * v * n >= 1))(u=S * kappa, v=inflated),
        have(inflated >= 2, C_is_large, iota_is_large),
        [kappa_is_large, suppose(log(2) <= L), log_of_two, constants],
    )
    reasons = [
        mean_bonus_is_small(inflated, deviations_need, on_seen),
        [large, last_term_is_lower(inflated), have(H * root >= root)],
        times(H, have(root == sqrt(S * L * C(pi) * iota**2 / n), suppose(zero_sum))),
    ]
    return is_likely_too([pi, j, rho, h], small_bonus, [C_is_finite(pi)], reasons)


@proof(
    lemma_16,
    WORLDS,
    controls=[
        variant(
            "no factor A for a mixed strategy",
            implies(
                counts_are_large & small_mass.parts[0],
                mean_unseen <= power(S * C(pi) * iota / n, exponent),
            ),
        )
    ],
)
def test_unseen_mass_of_a_pure_deviation():
    """Each unseen cell has a mass of at most C ι/n, and min(1, x) ≤ x^t."""
    cell_mass = inflated / n
    positive = have(cell_mass >= 0, is_covered_loosely, constants)
    reached = where(chance > 0, 1, 0)
    unseen_cell = have(
        implies(visits <= 0, presence * chance <= cell_mass), is_covered_loosely, deviations_need
    )
    cell = have(
        implies(
            (v >= 0) & (w >= 0) & implies(visits <= 0, u * v <= w),
            u * v * (1 - seen) <= w * where(v > 0, 1, 0),
        )
    )(u=presence, v=chance, w=cell_mass)
    each_state = have(
        presence * chance * (1 - seen) <= cell_mass * reached, cell, unseen_cell, positive, laws
    ).summed(a)
    probability = have(
        between(0, mean_unseen, 1),
        over_states(deviation, unseen_is_positive(x=deviant)),
        over_states(
            deviation,
            have(unseen(deviant) <= 1, laws, times(chance, have(seen >= 0), laws).summed(a)),
        ),
    )

    def at_most(cells, *by):
        few = have(Sum(a, reached) <= cells, deviations, by)
        mass = have(
            presence * unseen(deviant) <= cell_mass * cells,
            each_state,
            times(cell_mass, few, positive),
        )
        ceiling = S * cells * C(pi) * iota / n
        return have(
            mean_unseen <= power(ceiling, exponent),
            [mass.summed(s), probability, suppose(is_exponent)],
            power_is_larger(u=mean_unseen, v=ceiling, w=exponent),
        )

    is_reply = suppose(is_pure(rho))
    one_pure = at_most(J / A(j), is_reply, replies_are_few(x=here, c=action_of(rho, h, s)))
    both_pure = at_most(
        1,
        [is_reply, suppose(is_pure(pi))],
        pure_replies_are_single(a=action_of(pi, h, s), c=action_of(rho, h, s)),
    )
    reasons = [one_pure, both_pure.discharge(is_pure(pi))]
    conditions = [C_is_finite(pi), is_pure(rho), is_exponent]
    return is_likely_too([pi, j, rho, h, exponent], small_mass, conditions, reasons)
