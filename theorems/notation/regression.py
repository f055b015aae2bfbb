"""Ridge regression on the samples of step h, with Λ = Σ_i φ_i φ_iᵀ + I.

The inverse of Λ is built one sample at a time by the Sherman–Morrison formula, which shows that
it exists.
"""

from nashcheck.proving import (
    Induction,
    Sum,
    Symbol,
    Term,
    Theorem,
    define,
    defined,
    have,
    implies,
    recursion,
    sqrt,
    substitute,
    unfold,
    variables,
)
from nashcheck.proving.core.terms import Operand, as_term
from nashcheck.proving.known import kronecker, u
from nashcheck.proving.lemmas import indicator, squares, times
from reference_impl.pmvi import ridge

from .features import dot, f, f2, feature, features_of, phi
from .games import h, s, t
from .mixes import a, j
from .samples import D, Sample, action, i, n, next_state, paid, state
from .worlds import World, entry

[i2] = variables("i2", Sample)
sampled = phi(state, action, f)  # φ_i, the features of sample i
_other = substitute(sampled, {i: i2})
identity = indicator(f == f2)


def applied(matrix: Term, vector: Term) -> Term:
    """The product of a matrix and a vector."""
    return Sum(f2, matrix * substitute(vector, {f: f2}))


def Lambda(vector: Term, counted: Operand = 1) -> Term:
    """Λ times a vector. Each sample i2 enters Λ with the weight `counted`."""
    return vector + Sum(i2, counted * _other * dot(_other, vector))


def energy(vector: Term) -> Term:
    """The quadratic form vᵀ Λ v, which is ‖v‖² + Σ_i (vᵀφ_i)²."""
    return dot(vector, Lambda(vector))


def under_Lambda(equation: Theorem, counted: Operand = 1) -> Theorem:
    """From the equation of two vectors, derive that of their products with Λ."""
    first, second = (Lambda(side, counted) for side in equation.formula.parts)
    inner = times(_other, equation).summed(f)
    return have(first == second, equation, times(counted * _other, inner).summed(i2))


def _solves(matrix: Term, vector: Term, is_inverse: Theorem, counted: Operand = 1) -> Theorem:
    """Derive Λ M b = b for the matrix M and the vector b, from the theorem Λ M = I."""
    column = substitute(vector, {f: f2})
    return have(
        Lambda(applied(matrix, vector), counted) == vector,
        [times(column, is_inverse).summed(f2), kronecker(f2, f, column)],
    )


def _updated(inverse: Symbol) -> Term:
    """The Sherman–Morrison formula M − M φ φᵀ M/(1 + φᵀ M φ), for the features of sample i."""
    matrix = inverse(h, i, f, f2)
    column = applied(matrix, sampled)
    return matrix - column * dot(sampled, matrix) / (1 + dot(sampled, column))


_so_far = recursion("Λ⁻¹ before", [D, h, i, f, f2], i, _updated, start=identity, forward=True)
inverse = define("Λ⁻¹", [D, h, f, f2], _so_far(h, n + 1, f, f2))(h, f, f2)


def _inverse_is_right() -> Theorem:
    """Derive Λ Λ⁻¹ = I, by induction on the samples that have entered Λ."""
    matrix, earlier = _so_far(h, i, f, f2), indicator(i2 < i)
    steps = Induction(Lambda(matrix, earlier) == identity, on=i, for_all=[f, f2], forward=True)
    first = have(_so_far(h, 1, f, f2) == identity, unfold(matrix))
    start = _other * dot(_other, identity)
    base = [
        under_Lambda(first, indicator(i2 < 1)),
        times(start, have(indicator(i2 < 1) == 0)).summed(i2),
    ]

    column, row = applied(matrix, sampled), dot(sampled, matrix)
    solves = _solves(matrix, sampled, steps.hypothesis, earlier)
    size = 1 + dot(sampled, column)
    is_large = have(
        size >= 1,
        [times(column, solves).summed(f), squares(f, as_term(1), column)],
        squares(i2, earlier, dot(_other, column)),
    )
    cancels = have(implies(u >= 1, u / u == 1))(u=size)
    added = _other * dot(_other, _updated(_so_far))
    one_more = have(indicator(i2 < i + 1) == earlier + indicator(i2 == i))
    update = have(_so_far(h, i + 1, f, f2) == _updated(_so_far), unfold(matrix))
    then = [
        [under_Lambda(update, indicator(i2 < i + 1)), steps.hypothesis],
        [times(added, one_more).summed(i2), kronecker(i2, i, added)],
        [
            times(row / size, solves),
            times(sampled * row, have(size / size == 1, cancels, is_large)),
        ],
    ]
    last = _so_far(h, n + 1, f, f2)
    return have(
        Lambda(inverse) == identity,
        [steps.conclude(base=base, step=then)(i=n), under_Lambda(unfold(inverse))],
        times(_other * dot(_other, last), have(indicator(i2 < n + 1) == 1)).summed(i2),
    )


inverse_is_right = _inverse_is_right()


def solution(vector: Term) -> Term:
    """Λ⁻¹ times a vector."""
    return applied(inverse, vector)


def solves(vector: Term) -> Theorem:
    """Derive Λ Λ⁻¹ b = b for this vector b."""
    return _solves(inverse, vector, inverse_is_right)


def weights(target: Term) -> Term:
    """The regression's coefficients w = Λ⁻¹ Σ_i φ_i y_i, for the target y_i of each sample."""
    return solution(Sum(i, sampled * target))


def target_of(ahead: Term) -> Term:
    """Sample i's target: the first player's reward, plus the value of the next state."""
    return substitute(paid, {j: 1}) + substitute(ahead, {t: next_state})


def fit(ahead: Term) -> Term:
    """φᵀw: the regression's estimate of r + P V in the cell (s, a)."""
    return dot(feature, weights(target_of(ahead)))


@defined("‖φ‖_Λ⁻¹", [D, h, s, a], sqrt(dot(feature, solution(feature))))
def spread(world: World, h: int, s: int, a: int) -> float | None:
    """The regression's uncertainty in this cell, √(φᵀΛ⁻¹φ)."""
    if not world.zero_sum:
        return None
    return entry(ridge(features_of(world), world.model.counts[h - 1]).uncertainty, s, a)


spread_is = unfold(spread(h, s, a))
