"""The proof that PMVI's penalty is likely to cover the regression's errors.

Azuma's inequality bounds the noise for each direction and each value function of a net. The
direction and the value that the data give are close to those of the net.
"""

from dataclasses import replace

from nashcheck.proving import (
    All,
    Sum,
    between,
    have,
    implies,
    proof,
    sqrt,
    statement,
    step,
    substitute,
    suppose,
    variant,
    where,
    wrong,
)
from nashcheck.proving.known import (
    exp,
    exp_is_positive,
    exp_of_sum,
    is_whole,
    u,
    union_of_two,
    v,
    w,
)
from nashcheck.proving.lemmas import inner, scaling, squared, times

from ..notation.estimates import delta
from ..notation.features import d, dot, f
from ..notation.games import H, h, s, t
from ..notation.mixes import a
from ..notation.pmvi import (
    Gamma,
    adaptively,
    as_in_the_theorem,
    beta,
    beta_is,
    covered_by,
    event_E,
    log_term,
)
from ..notation.regression import sampled
from ..notation.samples import (
    D,
    fails,
    holds_everywhere,
    i,
    is_likelier,
    n,
    next_state,
    paid,
    paid_is_bounded,
)
from ..notation.worlds import WORLDS
from .errors import (
    at_sample,
    direction,
    direction_is_short,
    entry_is_small,
    error_is_within,
    noise,
    noise_moves_little,
    norms,
    sum_is_small,
    surprise,
    surprise_is_bounded,
)
from .net_values import BOTH, distance
from .nets import (
    Matrices,
    Vectors,
    X,
    X_is,
    X_is_large,
    coefficients,
    has_many_samples,
    log_term_is_large,
    matrix,
    nets_are_small,
    probe,
    rounded,
    rounding_is_slight,
    spacing,
    unit_is,
    vector_of,
)

log_net = 4 * d**2 * log_term
tau = 3 * log_net + 2 * log_term
budget = H**2 * 259 / 256  # a rounded direction is a little longer than 1
radius = sqrt(budget * tau / 2)


def is_calm(values, sign):
    """The formula that a probe's noise, with this sign, is within the radius if it is short."""
    vector = sign * vector_of(probe)
    is_short = Sum(i, dot(sampled, vector) ** 2 * H**2) <= budget
    return implies(is_short, noise(vector, values.any) <= radius)


def is_likely_calm(values, sign):
    """Derive by Azuma's inequality that `is_calm` fails with probability at most e^−τ."""
    target = paid + substitute(values.any, {t: next_state})
    in_range = [suppose(paid_is_bounded), values.any_range(t=next_state)]
    weight = dot(sampled, sign * vector_of(probe))
    return adaptively.hoeffding(target, 0, H, tau, in_range, weight=weight, budget=budget)(j=1)


lower_is_calm, upper_is_calm = (is_calm(one, 1) & is_calm(one, -1) for one in BOTH)
net_is_calm = All([h, probe, coefficients, matrix], lower_is_calm & upper_is_calm)


def net_is_likely_calm(nets):
    """Derive by a union bound that `net_is_calm` fails with probability at most δ."""
    union = holds_everywhere(
        [h, probe, coefficients, matrix],
        lower_is_calm & upper_is_calm,
        4 / exp(tau),
        [is_likely_calm(one, sign) for one in nets for sign in (1, -1)],
        [union_of_two(D, is_calm(one, 1), is_calm(one, -1)) for one in BOTH],
        union_of_two(D, lower_is_calm, upper_is_calm),
    )
    vectors, matrices, most = Vectors.size, Matrices.size, exp(log_net)
    cube = have(implies(between(1, u, w) & between(1, v, w), u**2 * v <= w**3))
    points = have(
        vectors**2 * matrices <= most**3, cube(u=vectors, v=matrices, w=most), nets_are_small
    )
    split = have(
        exp(tau) == most**3 * X**2,
        exp_of_sum(u=3 * log_net, v=2 * log_term),
        times(exp(2 * log_term) * most, exp_of_sum(u=log_net, v=log_net)),
        times(exp(2 * log_term), exp_of_sum(u=2 * log_net, v=log_net)),
        [times(most**3, one) for one in (exp_of_sum(u=log_term, v=log_term), squared(X_is))],
    )
    doubled = have(implies((u >= 2) & (u * v >= 2 * w) & (w >= 1), 4 * w <= u**2 * v))
    is_rare = have(X**2 * delta >= 4 * H, doubled(u=X, v=delta, w=H), X_is_large)
    ratio = have(implies((w > 0) & (u <= v * w), u / w <= v))
    return have(
        fails(net_is_calm) <= delta,
        [
            union,
            ratio(u=4 * H * vectors**2 * matrices, v=delta, w=exp(tau)),
            exp_is_positive(u=tau),
        ],
        [times(4 * H, points), times(delta, split)],
        times(most**3, is_rare, have(most**3 >= 0, exp_is_positive(u=log_net))),
    )


nearest_probe, _probe_is_near = rounded(
    "rounded v", direction, entry_is_small(f, direction, direction_is_short)
)
influence = dot(sampled, direction)
slip = dot(sampled, vector_of(nearest_probe) - direction)
slip_is_small = sum_is_small(
    f, sampled, vector_of(nearest_probe) - direction, spacing, _probe_is_near, norms.at(at_sample)
)


def probe_is_short():
    """Derive that the rounded direction keeps within the budget, given n ≥ 8."""
    square = have(implies((abs(u) <= 1) & (abs(v) <= w) & (w <= 1), (u + v) ** 2 <= u**2 + 3 * w))
    each = have(
        (influence + slip) ** 2 <= influence**2 + 3 * spacing * sqrt(d),
        square(u=influence, v=slip, w=spacing * sqrt(d)),
        [entry_is_small(i, influence, direction_is_short), slip_is_small],
        have(spacing * sqrt(d) <= 1, rounding_is_slight),
    )
    total = Sum(i, (influence + slip) ** 2)
    is_short = have(256 * total <= 259, each.summed(i), direction_is_short, rounding_is_slight)
    return times(H**2, is_short, have(H**2 >= 0))


def noise_is_small(values):
    """Derive |noise| ≤ radius + 259 H/256 from `net_is_calm`, given n ≥ 8."""
    near, near_range = substitute(values.any, values.nearest), values.any_range.at(values.nearest)
    product = have(implies((abs(u) <= w) & (abs(v) <= H), abs(u * v) <= w * H))
    each = [
        product(u=slip, v=surprise(near), w=spacing * sqrt(d)),
        [slip_is_small, surprise_is_bounded(near, near_range)],
    ]
    slips = [
        have(sign * slip * surprise(near) <= spacing * sqrt(d) * H, each).summed(i)
        for sign in (1, -1)
    ]
    return have(
        abs(noise(direction, values.own)) <= radius + H * 259 / 256,
        [suppose(net_is_calm).at(values.nearest | {probe: nearest_probe}), probe_is_short()],
        [slips, times(H, have(rounding_is_slight.formula.parts[0], rounding_is_slight))],
        [noise_moves_little(values.own, near, distance, values.is_near), unit_is],
    )


def beta_is_large():
    """Derive that β pays for the bias and the noise, whether the samples are many or few."""
    root = sqrt(log_term)
    long = have(
        (root >= 0.83) & implies(n >= 2, root >= 1.17) & implies(n >= 8, root >= 1.66),
        log_term_is_large,
    )
    below_root = have(implies((u >= 0) & (w >= 0) & (v <= w**2 * u), sqrt(v) <= w * sqrt(u)))
    logs = times(log_term, have(d**2 >= 1), log_term_is_large)
    main = have(
        radius <= 2.67 * d * H * root,
        below_root(u=log_term, v=budget * tau / 2, w=2.67 * d * H),
        [times(H**2, logs, have(H**2 >= 0)), log_term_is_large, have(d * H >= 0)],
        times(H**2, have(log_term >= 0, log_term_is_large), have(H**2 >= 0)),
    )
    few_roots = have((sqrt(d) <= d) & implies(n == 1, sqrt(n) == 1) & implies(n <= 8, sqrt(n) <= 3))
    rest = where(has_many_samples, 2.67 * d * root + 259 / 256, sqrt(n)) + sqrt(d)
    shares = have(
        rest <= 4 * d * root,
        [scaling(u=least, v=root, w=d) for least in (0.83, 1.17, 1.66)],
        [long, few_roots, is_whole(n)],
    )
    needed = where(has_many_samples, radius + H * 259 / 256, H * sqrt(n)) + H * sqrt(d)
    cases = [scaling(u=one + sqrt(d), v=4 * d * root, w=H) for one in rest.parts[0].parts[1:]]
    return have(needed <= beta, shares, cases, main, beta_is)


def error_is_covered(values):
    """Derive from `net_is_calm` that the penalty covers the error of this value's regression."""
    ahead, in_range = values.own, values.own_range
    surprises = surprise_is_bounded(ahead, in_range)
    few = sum_is_small(i, influence, surprise(ahead), H, surprises, direction_is_short)
    many = noise_is_small(values).discharge(has_many_samples)
    return error_is_within(ahead, in_range, beta, few, many, beta_is_large())


# With probability 1 − δ, the penalty covers both regressions' errors in every cell.
beta_is_enough = statement("pmvi-beta", fails(event_E) <= delta, as_in_the_theorem, corrected=True)


@proof(
    beta_is_enough,
    WORLDS,
    controls=[
        variant("a penalty of 0", fails(covered_by(0 * Gamma)) <= delta),
        wrong(
            "Azuma's inequality for PMVI's own values, with no net",
            nets=[replace(one, any=one.own, any_range=one.own_range) for one in BOTH],
        ),
    ],
)
def test_penalty_is_large_enough(nets=BOTH):
    """With probability 1 − δ, PMVI's penalty covers both regressions' errors in every cell.

    The error is ‖φ‖_Λ⁻¹ times a noise and a bias of at most H √d. With under 8 samples the noise is
    at most H √n. Otherwise it is near a martingale that belongs to a net.
    """
    is_likely = step(
        "By Azuma's inequality and a union bound, the noise is likely to be small for every "
        "direction and value function of a net.",
        net_is_likely_calm(nets),
    )
    below = step(
        "Rounding the direction, $w$ and $\\Lambda^{-1}$ to the net moves the noise little, so the "
        "penalty covers the error for the pessimistic value.",
        error_is_covered(BOTH[0]),
    )
    above = step("The same holds for the optimistic value.", error_is_covered(BOTH[1]))
    covered = have(inner(event_E), below, above).for_all([h, s, a])
    return [is_likely, is_likelier(net_is_calm, covered)]
