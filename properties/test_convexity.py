"""The strategy-wise bonus is a norm in each player's mix, and so convex in it."""

import numpy as np
import sympy
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, generated, identical, provably_at_most, symbolic, wrong
from nashcheck.checking.cases import cases, stage_values
from nashcheck.generators import games, sample_sizes, simplex_arrays, unit_arrays
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

SHARES = st.sampled_from([0.5, 0.1, 0.9])


def chords(function, ends, share, jointly):
    """A convex function lies below its chord, along the move of each player, or of all at once."""
    first, second = ends
    moves = [second] if jointly else [ref.deviate(first, j, mix) for j, mix in enumerate(second)]
    for moved in moves:
        between = [share * p + (1 - share) * q for p, q in zip(first, moved, strict=True)]
        curve = function(ref.Play(between))
        chord = share * function(ref.Play(first)) + (1 - share) * function(ref.Play(moved))
        yield at_most(curve, chord, live=abs(chord - curve) > 1e-7)


CONVEXITY_CONTROLS = [
    mistakes.bonuses.square_dropped,
    wrong("convexity in all the players' mixes at once", jointly=True),
]


@generated(
    ["cd-prop-2", "cd-prop-6"],
    case=cases(games(zero_sum=True), sample_sizes(0, 4), ["full", "finite"]),
    share=SHARES,
    controls=[mistakes.backups.bonus_sign_flipped, *CONVEXITY_CONTROLS],
)
def test_values_are_concave_and_convex(case, share, jointly=False):
    """Chords of the unclipped values. A case counts only where the curvature is not 0."""
    lower, upper = stage_values(case, case.bonus(zero_sum=True))
    ends = [at_step(member, 0) for member in case.members]
    yield from chords(lambda play: case.sizes.horizon - lower(play), ends, share, jointly)
    yield from chords(upper, ends, share, jointly)


@generated(
    "cd-lemma-4",
    case=cases(samples=sample_sizes(0, 4), classes=["full", "finite"]),
    share=SHARES,
    controls=CONVEXITY_CONTROLS,
)
def test_bonus_is_convex(case, share, jointly=False):
    """Chords of eq. 13, for two to four players."""
    width = width_of(case.model, case.bonus(zero_sum=False))
    ends = [at_step(member, 0) for member in case.members]
    yield from chords(lambda play: width(0, play), ends, share, jointly)


@st.composite
def weighted_norms(draw):
    rows, columns = draw(st.integers(1, 5)), draw(st.integers(2, 5))
    weights = draw(unit_arrays((rows, columns))) * draw(st.sampled_from([1, 1e-2, 1e2]))
    return weights, draw(simplex_arrays((2, rows))), draw(simplex_arrays((2, columns)))


@generated(
    "cd-lemma-3",
    inputs=weighted_norms(),
    controls=[wrong("the constant Σc, without its root", power=1)],
)
def test_norm_is_convex_and_lipschitz(inputs, power=0.5):
    """In each argument, for any weights. One non-zero weight makes the constant tight."""
    c, mu, nu = inputs
    cone = ref.Cone(c.reshape(1, -1), np.zeros((1, c.size)))
    first, second = ([mu[k, None], nu[k, None]] for k in (0, 1))
    yield from chords(cone, (first, second), 0.5, jointly=False)
    for j, mix in enumerate(second):
        change = abs(cone(ref.Play(first)) - cone(ref.Play(ref.deviate(first, j, mix))))
        yield at_most(change, c.sum() ** power * np.linalg.norm(first[j] - mix), live=change > 0)


@symbolic(
    "cd-lemma-3",
    controls=[
        wrong("the printed gradient, eq. 16", gradient=lambda c, mu, nu: c * mu * nu**2),
        wrong("the printed diagonal of the Hessian", diagonal=lambda c, mu, nu: c * nu**2),
    ],
)
def test_hessian_is_a_sum_of_squares(
    gradient=lambda c, mu, nu: c * mu**2 * nu, diagonal=lambda c, mu, nu: c * mu**2
):
    """With w_b = Σ_a c μ_a², f³ xᵀ∇²f x = Σ_{b<k} w_b w_k (x_b ν_k − x_k ν_b)², for B ≤ 4.

    f depends on μ only through w, so one row with free weights covers every A.
    """
    mu = sympy.Symbol("mu", positive=True)
    for size in (2, 3, 4):
        c, nu = (sympy.symbols(f"{name}:{size}", positive=True) for name in ("c", "nu"))
        x, f = sympy.Matrix(sympy.symbols(f"x:{size}", real=True)), sympy.Symbol("f", positive=True)
        square = sum(c[b] * mu**2 * nu[b] ** 2 for b in range(size))
        norm, cells = sympy.sqrt(square), [(c[b], mu, nu[b]) for b in range(size)]
        g = sympy.Matrix([gradient(*cell) for cell in cells])
        hessian = sympy.diag(*(diagonal(*cell) for cell in cells)) / f - g * g.T / f**3
        yield identical(sympy.Matrix([norm.diff(v) for v in nu]).subs(square, f**2), g / f)
        yield identical(sympy.hessian(norm, nu).subs(square, f**2), hessian)

        pairs = [(b, k) for k in range(size) for b in range(k)]
        squares = sum(c[b] * c[k] * mu**4 * (x[b] * nu[k] - x[k] * nu[b]) ** 2 for b, k in pairs)
        form = sympy.expand(f**3 * (x.T * hessian * x)[0]).subs(f**2, square)
        yield identical(sympy.expand(form), sympy.expand(squares))
        yield provably_at_most(0, squares)


@symbolic("cd-no-duality", proves=True, controls=[wrong("a bonus of 0", size=0)])
def test_no_saddle_point(size=sympy.S.One / 5):
    """Q = I, b = ‖μ‖‖ν‖/5: the maximin is at most 1/2 − √2/10, and the minimax at least 2/5."""
    t = sympy.Symbol("t", real=True)
    half, mix = (
        sympy.Rational(1, 2),
        sympy.Matrix([sympy.Rational(1, 2) + t, sympy.Rational(1, 2) - t]),
    )
    yield provably_at_most(half, mix.dot(mix))
    # The two pure replies earn 1/2 − size ‖μ‖ on average, and the worse one no more.
    yield identical(sum(mix) / 2, half)
    maximin_at_most = half - size * sympy.sqrt(half)
    # Against ν, copying it earns (1 − size) ‖ν‖².
    minimax_at_least = (1 - size) * half
    yield provably_at_most(minimax_at_least, (1 - size) * mix.dot(mix))
    yield provably_at_most(maximin_at_most + sympy.Rational(1, 25), minimax_at_least)
