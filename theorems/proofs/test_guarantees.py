"""The theorems, from their lemmas and with their printed constants."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *

gap_is_positive = have(
    Gap(pi) >= 0,
    have(
        at_start(best(pi, j, h, s) - V(pi, j, h, s)) >= 0,
        [no_deviation_beats_best()(rho=pi, h=1, s=s1), own_deviation],
    ).summed(j),
    gap,
)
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


@proof(
    prop_3,
    WORLDS,
    controls=[variant("half of the uncertainty", fails(for_members(sbmm_guarantee(0))) <= delta)],
)
def test_sbmm_with_no_assumption():
    """Proposition 7, on the event of Lemma 6."""
    return [lemma_6, is_likelier(G(), for_every_member(at_theta(prop_7, 1)))]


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
    return [lemma_19, is_likelier(G_plus(), for_every_member(sbsm_on_the_event(1)))]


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
        times(H, have(eps_opt >= 0, sbmm_maximises)),
    )
    return [lemma_6, is_likelier(G(part), for_every_member(bound, covered(pi))), constants]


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


@proof(theorem_7, WORLDS, controls=[wrong("the event G+ with the whole bonus", part=1)])
def test_sbsm_sample_complexity(part=0.5):
    """As for Theorem 1. U_0 is the uncertainty of the deviation to π itself."""
    each = at_theta(lemma_26, part)
    ceiling = (1 + part) * H * (H * Y + last_term)
    own = have(U0(pi, part) <= ceiling, each(rho=pi), own_deviation)
    bound = have(
        Gap(sbsm) <= Gap(pi) + theorem_3_term,
        [sbsm_on_the_event(part), have(U(j, pi, part) <= ceiling, each).summed(j), times(m, own)],
        spare(Y, C_hat(pi) * L, Gap(sbsm) - Gap(pi), m * H),
        [gap_is_positive, gap_is_bounded(pi=sbsm)],
    )
    return [lemma_19, is_likelier(G_plus(part), for_every_member(bound, covered(pi))), constants]


@proof(
    theorem_3, WORLDS, controls=[variant("a chance of δ/2", fails(theorem_3_event) <= delta / 2)]
)
def test_sbsm_sample_complexity_restated():
    """It is Theorem 7."""
    return theorem_7
