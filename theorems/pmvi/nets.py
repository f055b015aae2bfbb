"""A net of the regression's parameters, which is fixed before the data are drawn.

PMVI's next value depends on the data only through w and Λ⁻¹, up to ε_opt. So rounding those gives
one of finitely many value functions that is close to it.
"""

from nashcheck.proving import (
    Reason,
    Sort,
    Term,
    Theorem,
    Tuples,
    between,
    define,
    have,
    implies,
    sqrt,
    substitute,
    suppose,
    unfold,
    variables,
)
from nashcheck.proving.known import (
    exp,
    exp_increases,
    exp_is_steep,
    exp_of_log,
    exp_of_sum,
    log,
    log_increases,
    log_of_exp,
    log_of_product,
    log_of_two,
    u,
    v,
    w,
    whole,
    whole_is_near,
)
from nashcheck.proving.lemmas import entries, scaling, squared, times

from ..notation.estimates import delta
from ..notation.features import d, dot, f, f2, feature
from ..notation.games import H, h, s
from ..notation.grids import rounding_up, tuples_are_counted
from ..notation.mixes import a
from ..notation.pmvi import beta, beta_is, beta_is_positive, beta_is_usual, log_term
from ..notation.regression import applied, inverse, solution, spread, spread_is, target_of, weights
from ..notation.samples import D, n
from .errors import inverse_is_bounded, norms, sum_is_small, weights_are_small

# ℓ is the logarithm of X = 2 d H n/δ

X = 2 * d * H * n / delta
X_is_large = have(
    (2 * d * n <= X) & (X * delta >= 2 * H) & (2 * d * n >= 2 * n), suppose(beta_is_usual)
)
X_is = have(exp(log_term) == X, exp_of_log(u=X), X_is_large)
log_term_is_large = have(
    (log_term >= 0.69) & implies(n >= 2, log_term >= 1.38) & implies(n >= 8, log_term >= 2.76),
    [log_increases(u=least, v=X) for least in (2, 4, 16)],
    [log_of_two, log_of_product(u=2, v=2), log_of_product(u=4, v=4), X_is_large],
)

# A grid of about X⁴ levels in [−1, 1], and the vectors and matrices with entries on it

levels = whole(exp(4 * log_term))
Level = Sort("level", size=levels)
[level] = variables("level", Level)
spacing = define("η", [], 2 / levels)()
_point = define("point", [level], 2 * level / levels - 1)

Vectors = Tuples("vector of the net", "level", ("N_vectors", None), f, level, levels)
probe, coefficients = variables("probe coefficients", Vectors.sort)
Matrices = Tuples("matrix of the net", "column", ("N_matrices", None), f2, probe, Vectors.size)
[matrix] = variables("matrix", Matrices.sort)


def vector_of(element: Term) -> Term:
    """The vector that an element of the net stands for."""
    return _point(Vectors.entry(element, f))


def matrix_of(element: Term) -> Term:
    """The matrix that an element of the net stands for."""
    return vector_of(Matrices.entry(element, f2))


def _nets_are_small() -> Theorem:
    """Derive that there are at most exp(4 d² ℓ) vectors, and at most as many matrices."""
    top = exp(4 * log_term)
    few_levels = have(
        log(levels) <= 4 * log_term,
        [whole_is_near(u=top), exp_is_steep(u=4 * log_term), log_term_is_large],
        [log_increases(u=levels, v=top), log_of_exp(u=4 * log_term)],
    )
    vectors, matrices = Vectors.size, Matrices.size
    few_vectors = have(
        log(vectors) <= 4 * d * log_term,
        [tuples_are_counted(Vectors, f, level, levels), times(d, few_levels)],
    )
    logs = [
        [tuples_are_counted(Matrices, f2, probe, vectors), few_vectors, times(d, few_vectors)],
        times(log_term, have(d <= d**2), log_term_is_large),
    ]
    most = 4 * d**2 * log_term
    sizes = [[exp_of_log(u=one), exp_increases(u=log(one), v=most)] for one in (vectors, matrices)]
    return have((vectors <= exp(most)) & (matrices <= exp(most)), logs, sizes)


nets_are_small = _nets_are_small()

has_many_samples = n >= 8
unit = define("H/√n", [], H / sqrt(n))()
"""A change of the next value by this much moves the noise by about H."""

unit_is = have((unit > 0) & (unit * sqrt(n) == H), unfold(unit))


def _grid_is_fine() -> Theorem:
    """Derive 256 d³ n ℓ η ≤ 1, given n ≥ 8."""
    cube = have(implies(between(0, u, v), u**3 <= v**3))(u=2 * d * n, v=X)
    many = have(implies((u >= 1) & (v >= 8), (8 * u**3 * v**3 >= 512 * u**3 * v) & (u**3 * v >= 1)))
    large = have(
        512 * d**3 * n <= X**3, cube, many(u=d, v=n), X_is_large, suppose(has_many_samples)
    )
    steep = have(1 + log_term <= X, exp_is_steep(u=log_term), X_is)
    square = have(exp(2 * log_term) == X**2, exp_of_sum(u=log_term, v=log_term), squared(X_is))
    enough = have(
        levels >= 512 * d**3 * n * log_term,
        [exp_of_sum(u=2 * log_term, v=2 * log_term), squared(square)],
        [
            times(X, large, X_is_large),
            times(512 * d**3 * n, steep, many(u=d, v=n), suppose(has_many_samples)),
        ],
        [whole_is_near(u=exp(4 * log_term)), many(u=d, v=n), suppose(has_many_samples)],
    )
    divided = have(implies((v >= 1) & (2 * u <= v) & (w == 2 / v), (u * w <= 1) & (w > 0)))
    fineness = 256 * d**3 * n * log_term
    reasons = [divided(u=fineness, v=levels, w=spacing), enough, unfold(spacing)]
    return have((fineness * spacing <= 1) & (spacing > 0), reasons)


_is_fine = _grid_is_fine()
_is_long = have(log_term >= 1, log_term_is_large, suppose(has_many_samples))
rounding_is_slight = have(
    (256 * n * spacing * sqrt(d) <= 1) & (spacing > 0),
    have(implies((u >= 1) & (v >= 1), sqrt(u) <= u**3 * v))(u=d, v=log_term),
    scaling(u=sqrt(d), v=d**3 * log_term, w=n * spacing),
    [have(n * spacing >= 0, _is_fine), _is_fine, _is_long],
)


def _penalty_is_steady() -> Theorem:
    """Derive β √(η d) ≤ H/(4 √n), given n ≥ 8."""
    beta_squared = have(
        beta**2 == 16 * d**2 * H**2 * log_term,
        squared(beta_is),
        times(16 * d**2 * H**2, have(sqrt(log_term) ** 2 == log_term, _is_long)),
    )
    is_small = have(
        16 * n * beta**2 * spacing * d <= H**2,
        times(n * spacing * d, beta_squared),
        times(H**2, have(_is_fine.formula.parts[0], _is_fine), have(H**2 >= 0)),
    )
    is_unit = have(n * unit**2 == H**2, unit_is)
    cancel = have(implies((w >= 1) & (w * u <= w * v), u <= v))
    root = have(implies((w > 0) & (u**2 * v <= w**2), u * sqrt(v) <= w))
    return have(
        beta * sqrt(spacing * d) <= unit / 4,
        [is_small, is_unit, cancel(u=16 * beta**2 * spacing * d, v=unit**2, w=n)],
        [root(u=beta, v=spacing * d, w=unit / 4), unit_is],
    )


# Rounding

_ceiling, _ceiling_is_near = rounding_up(level)
_nearest = _ceiling((u + 1) * levels / 2)
_is_near = have(
    implies(abs(u) <= 1, abs(_point(_nearest) - u) <= spacing),
    [_ceiling_is_near(u=(u + 1) * levels / 2), unfold(_point(_nearest)), unfold(spacing)],
    have(
        implies(
            (abs(u) <= 1) & (w >= 1),
            between(0, (u + 1) * w / 2, w)
            & implies(between(v - 1, (u + 1) * w / 2, v), abs(2 * v / w - 1 - u) <= 2 / w),
        )
    )(v=_nearest, w=levels),
)


def rounded(name: str, vector: Term, *by: Reason) -> tuple[Term, Theorem]:
    """An element of the net, and the theorem that it is within η of the vector in each entry.

    `by` must show that the vector's entries lie in [−1, 1].
    """
    others = [one for one in vector.free if one is not f]
    element = Vectors.define(name, others, [f], substitute(_nearest, {u: vector}))(*others)
    is_near = abs(vector_of(element) - vector) <= spacing
    return element, have(is_near, entries(element), _is_near(u=vector), by)


_column, _column_is_near = rounded("rounded column", inverse, inverse_is_bounded)
rounded_inverse = Matrices.define("rounded Λ⁻¹", [D, h], [f2], _column)(h)


def net_spread(element: Term) -> Term:
    """The spread √(φᵀ M φ), where M is the matrix of this element."""
    return sqrt(dot(feature, applied(matrix_of(element), feature)))


def _penalties_are_close() -> Theorem:
    """Derive that rounding Λ⁻¹ moves the penalty by at most H/(4 √n)."""
    change = matrix_of(rounded_inverse) - inverse
    each = have(abs(change) <= spacing, _column_is_near, entries(rounded_inverse))
    rows = sum_is_small(f2, substitute(feature, {f: f2}), change, spacing, each, norms)
    form = sum_is_small(f, feature, applied(change, feature), spacing * sqrt(d), rows, norms)
    roots = have(implies(abs(u - v) <= w, abs(sqrt(u) - sqrt(v)) <= sqrt(w)))
    exact, near = dot(feature, solution(feature)), net_spread(rounded_inverse)
    spreads = have(
        abs(near - spread(h, s, a)) <= sqrt(spacing * d),
        [roots(u=near.parts[0], v=exact, w=spacing * d), spread_is],
        [form, times(spacing, have(sqrt(d) ** 2 == d))],
    )
    scaled = have(implies((w >= 0) & (abs(u) <= v), abs(w * u) <= w * v))
    return have(
        abs(beta * (near - spread(h, s, a))) <= unit / 4,
        scaled(u=near - spread(h, s, a), v=sqrt(spacing * d), w=beta),
        [spreads, _penalty_is_steady(), beta_is_positive],
    )


penalty_is_near = _penalties_are_close()
_scale = H * sqrt(n)


def net_fit(element: Term) -> Term:
    """The estimate φᵀw, where w is H √n times the vector of this element."""
    return _scale * dot(feature, vector_of(element))


def rounded_weights(ahead: Term, in_range: Theorem) -> tuple[Term, Theorem]:
    """An element of the net, and the theorem that its estimate is within H/(256 √n) of the fit."""
    fitted = weights(target_of(ahead))
    small = [weights_are_small(ahead, in_range), have(_scale > 0)]
    share = have(implies((w > 0) & (abs(u) <= w), abs(u / w) <= 1))(u=fitted, w=_scale)
    element, is_near = rounded("rounded w", fitted / _scale, share, small)
    [gap] = variables("gap")
    undone = have(implies((w > 0) & (abs(v - u / w) <= gap), abs(w * v - u) <= w * gap))
    change = _scale * vector_of(element) - fitted
    each = have(
        abs(change) <= _scale * spacing,
        [undone(u=fitted, v=vector_of(element), w=_scale, gap=spacing), is_near, small],
    )
    return element, have(
        abs(dot(feature, change)) <= unit / 256,
        sum_is_small(f, feature, change, _scale * spacing, each, norms),
        times(spacing * sqrt(d), have(_scale == unit * n, unit_is)),
        times(unit, have(rounding_is_slight.formula.parts[0], rounding_is_slight), unit_is),
    )
