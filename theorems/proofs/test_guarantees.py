"""The theorems, from their lemmas and with their printed constants."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *

gap_is_bounded = have(
    Gap(pi) <= m * H,
    have(
        at_start(best(pi, j, h, s) - V(pi, j, h, s)) <= H,
        [best_range(h=1, s=s1), value_range(h=1, s=s1)],
    ).summed(j),
    gap,
)


def at_theta(theorem, part):
    """The theorem at θ = part."""
    return theorem(theta=part).provided(have(substitute(is_fraction, {theta: part})))


def for_every_member(theorem, *conditions):
    for condition in (*conditions, member(pi)):
        theorem = theorem.discharge(condition)
    return theorem.for_all(pi)


def or_one_member(event, output, is_member, is_positive, *by):
    """That the event is likely: by the reasons if N(Π) ≥ 2, and surely if Π has one member."""
    large = have(fails(event) <= delta, by).discharge(is_large)
    sure = have(inner(event), members_are_one(rho=output), is_member, is_positive)
    single = never_fails(D, event).provided(sure.for_all([D, pi])).discharge(is_single)
    return [large, single, suppose(is_large | is_single), constants]


def uncertainty_is_positive():
    """That U_0 ≥ 0, and so U_j ≥ 0, which is the U_0 of the greedy deviation."""
    costs = b_hat(theta)
    own = total_is_positive(costs, pi, cost_is_positive(x=here))(h=1, s=s1)
    strategy = substitute(deviate(pi, j, greedy), {g: costs})
    reasons = [own, own(pi=strategy), most_is_reached()(g=costs, h=1, s=s1)]
    return at_theta(have((U0(pi) >= 0) & (U(j, pi) >= 0), reasons), 1)


sbmm_is_member = [sbmm_is_the_member, suppose(zero_sum)]
error_is_positive = times(H, have(eps_opt >= 0, sbmm_maximises))


@proof(
    prop_3,
    WORLDS,
    controls=[variant("half of the uncertainty", fails(for_members(sbmm_guarantee(0))) <= delta)],
)
def test_sbmm_with_no_assumption():
    """Proposition 7, on the event of Lemma 6."""
    likely = [lemma_6, is_likelier(G(), for_every_member(at_theta(prop_7, 1)))]
    each = uncertainty_is_positive()
    is_positive = [each(j=1), each(j=2), two_players(j=1), error_is_positive]
    return or_one_member(for_members(sbmm_guarantee(1)), sbmm, sbmm_is_member, is_positive, likely)


def sbsm_on_the_event(part):
    output = lemma_21.provided(at_theta(G_plus_widens, part))
    return have(
        Gap(sbsm) <= sbsm_guarantee(part), output, at_theta(lemma_23, part), suppose(sbsm_is_exact)
    )


@proof(
    prop_5,
    WORLDS,
    controls=[variant("no uncertainty", fails(for_members(Gap(sbsm) <= Gap(pi))) <= delta)],
)
def test_sbsm_with_no_assumption():
    """Lemmas 21 and 23, on the event G+."""
    likely = [lemma_19, is_likelier(G_plus(), for_every_member(sbsm_on_the_event(1)))]
    each = uncertainty_is_positive()
    is_positive = [have(U(j, pi, 1) >= 0, each).summed(j), times(m, have(U0(pi, 1) >= 0, each))]
    event = for_members(Gap(sbsm) <= sbsm_guarantee(1))
    return or_one_member(event, sbsm, sbsm_minimises, is_positive, likely)


@proof(
    surrogate_is_a_bound,
    WORLDS,
    controls=[
        variant("strategies outside the class", fails(All(pi, Gap(pi) <= surrogate(pi))) <= delta)
    ],
)
def test_surrogate_is_a_certificate():
    """Lemma 21, on the event G+."""
    return [
        lemma_19,
        is_likelier(G_plus(), for_every_member(have(Gap(pi) <= surrogate(pi), lemma_21))),
    ]


def small_or_trivial(root, inner):
    """The lower-order term is at most a third of the root, or else the root is at least 1.

    The root is at least √(inner ι/n), where inner ≥ log 2 because Ĉ ≥ 1.
    """
    scalar = have(
        implies(
            (u >= 0.69) & (v >= 22) & (n >= 1),
            (3 * sqrt(v) / n <= sqrt(u * v / n)) | (sqrt(u * v / n) >= 1),
        )
    )
    large = have(inner >= 0.69, suppose(is_large), log_of_two, C_hat_is_large)
    return have(
        (3 * last_term <= root) | (root >= 1),
        [scalar(u=inner, v=iota), large, iota_is_large, constants],
        have(root >= sqrt(inner * iota / n)),
    )


def spare(root, inner, excess, scale):
    """That an excess of at most 2 scale and 3 scale (H root + √ι/n) is at most 4 scale H root."""
    scalar = have(
        implies(
            ((3 * v <= u) | (u >= 1))
            & (u >= 0)
            & (w >= 0)
            & (tau <= 2 * w)
            & (tau <= 3 * w * (H * u + v)),
            tau <= 4 * w * H * u,
        )
    )
    return [
        scalar(u=root, v=last_term, w=scale, tau=excess),
        small_or_trivial(root, inner),
        have((root >= 0) & (scale >= 0)),
    ]


@proof(theorem_1, WORLDS, controls=[wrong("the event of Lemma 6 with the whole bonus", part=1)])
def test_sbmm_sample_complexity(part=0.5):
    """Half of the bonus covers the errors, so a step costs 3/2 b and not 2 b.

    That leaves a quarter of the printed term for the lower-order term of Lemma 12.
    """
    excess = Gap(sbmm) - Gap(pi) - 2 * H * eps_opt
    bound = have(
        Gap(sbmm) <= Gap(pi) + theorem_1_term + 2 * H * eps_opt,
        [at_theta(prop_7, part), at_theta(lemma_12, part), spare(X, S * L * C_hat(pi), excess, H)],
        [gap_is_positive, gap_is_bounded(pi=sbmm), times(H, have(m == 2, two_players))],
        error_is_positive,
    )
    likely = [lemma_6, is_likelier(G(part), for_every_member(bound, covered(pi))), constants]
    is_positive = have(theorem_1_term + 2 * H * eps_opt >= 0, have(eps_opt >= 0, sbmm_maximises))
    return or_one_member(theorem_1_event, sbmm, sbmm_is_member, is_positive, likely)


@proof(
    theorem_5,
    WORLDS,
    controls=[
        variant(
            "the bound as printed",
            fails(for_members(Gap(sbmm) <= Gap(pi) + theorem_1_term, covered(pi))) <= delta,
        )
    ],
)
def test_sbmm_sample_complexity_restated():
    """With the optimisation error restored it is Theorem 1."""
    return theorem_1


def sbsm_excess(part):
    """Lemma 26 bounds each U_j, and U_0 too, as the deviation to π itself."""
    each = at_theta(lemma_26, part)
    ceiling = (1 + part) * H * (H * Y + last_term)
    own = have(U0(pi, part) <= ceiling, each(rho=pi), own_deviation)
    return have(
        Gap(sbsm) <= Gap(pi) + 2 * m * ceiling,
        [sbsm_on_the_event(part), have(U(j, pi, part) <= ceiling, each).summed(j), times(m, own)],
    )


@proof(theorem_7, WORLDS, controls=[wrong("the event G+ with the whole bonus", part=1)])
def test_sbsm_sample_complexity(part=0.5):
    """As for Theorem 1."""
    bound = have(
        Gap(sbsm) <= Gap(pi) + theorem_3_term,
        sbsm_excess(part),
        spare(Y, C_hat(pi) * L, Gap(sbsm) - Gap(pi), m * H),
        [gap_is_positive, gap_is_bounded(pi=sbsm)],
    )
    likely = [lemma_19, is_likelier(G_plus(part), for_every_member(bound, covered(pi))), constants]
    return or_one_member(theorem_3_event, sbsm, sbsm_minimises, have(theorem_3_term >= 0), likely)


@proof(
    theorem_3, WORLDS, controls=[variant("a chance of δ/2", fails(theorem_3_event) <= delta / 2)]
)
def test_sbsm_sample_complexity_restated():
    """It is Theorem 7."""
    return theorem_7


def both_events(first, second, conclusion):
    """Reasons for a conclusion from two events failing no more often than the two together."""
    contrary = implies(~conclusion.formula, ~(first & second))
    likelier = have(contrary, conclusion.discharge(first, second)).in_probability(D)
    return [likelier, union_of_two(D, first, second)]


def C_hat_is_near(factor):
    """Given `coefficients_within(factor)` and a finite C: that Ĉ is finite, and its bound."""
    reasons = [suppose(coefficients_within(factor)), suppose(C_is_finite(pi))]
    return have(covered(pi), reasons), have(C_hat(pi) <= factor * C(pi), reasons)


@proof(theorem_8, WORLDS, controls=[wrong("Ĉ ≤ 4 C", factor=4)])
def test_sbsm_in_the_population(factor=3):
    """Ĉ ≤ 3 C is likely enough to share δ with G+, and 3 √3 is less than 4 √2."""
    is_covered, is_near = C_hat_is_near(factor)
    inner_part = C(pi) * L
    root = sqrt(2 * inner_part * iota / n)
    positive = have(L * iota / n >= 0, constants, iota_is_large)
    roots = have(implies((v >= 0) & (u <= 3 * v), sqrt(u) <= 1.225 * sqrt(2 * v)))
    nearer = have(
        sqrt(C_hat(pi) * L * iota / n) <= 1.225 * root,
        [
            roots(u=C_hat(pi) * L * iota / n, v=inner_part * iota / n),
            times(L * iota / n, is_near, positive),
        ],
        times(C(pi), positive, C_is_large),
    )
    short = have(
        implies(
            (u >= 0.69) & (v >= 22) & (n >= 1),
            (10 * sqrt(v) / n <= sqrt(2 * u * v / n)) | (sqrt(2 * u * v / n) >= 0.25),
        )
    )
    large = have(inner_part >= 0.69, suppose(is_large), log_of_two, C_is_large)
    excess = Gap(sbsm) - Gap(pi)
    fits = have(
        implies(
            ((10 * v <= u) | (u >= 0.25))
            & (u >= 0)
            & (w >= 1)
            & (tau <= m * H)
            & (tau <= 3 * m * H * (1.225 * w * u + v)),
            tau <= 4 * m * H * w * u,
        )
    )
    bound = have(
        Gap(sbsm) <= Gap(pi) + theorem_4_term,
        [
            sbsm_excess(0.5).provided(is_covered),
            times(m * H**2 * S, nearer, have(m * H**2 * S >= 0)),
        ],
        [fits(u=root, v=last_term, w=H * S, tau=excess), have(H * S >= 1)],
        [short(u=inner_part, v=iota), large, iota_is_large, constants],
        [gap_is_positive, gap_is_bounded(pi=sbsm)],
    )
    events = G_plus(0.5), coefficients_within(factor)
    follows = both_events(*events, for_every_member(bound, C_is_finite(pi)))
    likely = [lemma_19, lemma_27, suppose(burn_in), follows, constants]
    return or_one_member(theorem_4_event, sbsm, sbsm_minimises, have(theorem_4_term >= 0), likely)


@proof(
    theorem_4, WORLDS, controls=[variant("a chance of δ/2", fails(theorem_4_event) <= delta / 2)]
)
def test_sbsm_in_the_population_restated():
    """It is Theorem 8."""
    return theorem_8


@proof(
    theorem_6,
    WORLDS,
    controls=[
        variant(
            "the lower-order term as printed",
            fails(for_members(sbmm_within(4 * H**2 * Z + 2 * unseen_term / H), C_is_finite(pi)))
            <= delta,
        )
    ],
)
def test_sbmm_in_the_population():
    """Lemmas 15 and 16 take the place of Lemmas 10 and 11. After the burn-in Ĉ ≤ 4 C serves."""
    regret = at_theta(prop_7, 0.5)
    large_class = have(log(2) <= L, suppose(is_large))
    inner_part = S * L * C(pi) * iota
    large = have(
        inner_part >= 9,
        have(implies((L >= 0.69) & (u >= 1) & (v >= 22), S * L * u * v >= 9))(u=C(pi), v=iota),
        [large_class, log_of_two, C_is_large, iota_is_large],
    )
    scalar = have(implies((u >= 9) & (v >= 0) & (n >= 1), 3 * sqrt(v) / n <= sqrt(u * v / n)))
    lower_order = have(
        3 * last_term <= H * Z,
        scalar(u=inner_part, v=iota),
        large,
        iota_is_large,
        constants,
        have(H * Z >= Z),
    )

    mass = S * (J / A(j)) * C(pi) * iota / n
    is_mass = have(mass >= 0, C_is_large, iota_is_large, constants, players_have_actions)
    conditions = [
        suppose(counts_are_large).for_all([h, s, a]),
        suppose(C_is_finite(pi)),
        suppose(is_pure(rho)).for_all([h, s]),
    ]
    lemmas = [lemma_15.provided(large_class), lemma_16(exponent=1)]
    reasons = [lemmas, conditions, power_of_one(u=mass), is_mass]
    each = at_theta(total_uncertainty(Z, mass, reasons)[1], 0.5)
    first = have(
        first_part,
        [regret, each(j=1), each(j=2), two_players, times(H, lower_order)],
    )

    is_covered, is_near = C_hat_is_near(4)
    positive = have(S * L * iota / n >= 0, constants, iota_is_large)
    below = have(C_hat(pi) <= C(pi) * iota, is_near, C_is_large, iota_is_large)
    roots = root_increases(u=S * L * C_hat(pi) * iota / n, v=inner_part * iota / n)
    nearer = have(X <= Z, roots, times(S * L * iota / n, below, positive))
    masses = [times(H**2, is_mass)(j=player) for player in (1, 2)]
    terms = have(
        (H**2 * Z >= 0) & (unseen_term >= 0), masses, have(H**2 * Z >= 0), two_players(j=1)
    )
    second = have(
        both_parts,
        [regret, at_theta(lemma_12, 0.5).provided(is_covered), times(H, lower_order)],
        [times(H**2, nearer), terms],
    )

    def is_likely(bound, counts, *by):
        event = for_members(bound.formula, C_is_finite(pi))
        follows = both_events(G(0.5), counts, for_every_member(bound, C_is_finite(pi)))
        is_positive = [terms.discharge(C_is_finite(pi)), error_is_positive]
        cases = or_one_member(event, sbmm, sbmm_is_member, is_positive, lemma_6, follows, by)
        return have(fails(event) <= delta, cases)

    return [
        is_likely(first, counts_are_large, lemma_14),
        is_likely(second, coefficients_within(4), lemma_27, suppose(burn_in)).discharge(burn_in),
    ]


@proof(
    theorem_2,
    WORLDS,
    controls=[
        variant(
            "no lower-order term",
            fails(for_members(sbmm_within(4 * H**2 * Z), C_is_finite(pi))) <= delta,
        )
    ],
)
def test_sbmm_in_the_population_restated():
    """It is Theorem 6."""
    return theorem_6
