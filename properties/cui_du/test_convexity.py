"""The strategy-wise bonus is a norm in each player's mix, and so convex in it."""

import numpy as np
import sympy
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, generated, identical, provably_at_most, symbolic
from nashcheck.checking.cases import cases, stage_values
from nashcheck.generators import games, sample_sizes, simplex_arrays, unit_arrays
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

SHARES = st.sampled_from([0.5, 0.1, 0.9])


def below_chord(function, start, end, share):
    """The comparison f(λ start + (1 − λ) end) ≤ λ f(start) + (1 − λ) f(end), where λ is `share`."""
    between = [share * p + (1 - share) * q for p, q in zip(start, end, strict=True)]
    curve = function(ref.Play(between))
    chord = share * function(ref.Play(start)) + (1 - share) * function(ref.Play(end))
    return at_most(curve, chord, live=abs(chord - curve) > 1e-7, is_bound=False)


def chords(function, start, end, share):
    """Compare the function with its chord as each player moves. As a control, all move at once."""
    for j, mix in enumerate(end):
        yield below_chord(function, start, ref.deviate(start, j, mix), share)
    yield control("convexity in all the mixes at once", below_chord(function, start, end, share))


@generated(
    "cd-prop-2",
    case=cases(games(zero_sum=True), sample_sizes(0, 4), ["full", "finite"]),
    share=SHARES,
    controls=[mistakes.backups.bonus_sign_flipped, mistakes.bonuses.square_dropped],
)
def test_values_are_concave_and_convex(case, share):
    """Before clipping, V̲ is concave and V̄ is convex in each player's own mix.

    Each is compared with its chord between two mixes. A case counts only where the two differ.
    """
    lower, upper = stage_values(case, case.bonus(zero_sum=True))
    start, end = (at_step(member, 0) for member in case.members)
    yield from chords(lambda play: -lower(play), start, end, share)
    yield from chords(upper, start, end, share)


@generated(
    "cd-lemma-4",
    case=cases(samples=sample_sizes(0, 4), classes=["full", "finite"]),
    share=SHARES,
    controls=[mistakes.bonuses.square_dropped],
)
def test_bonus_is_convex(case, share):
    """The bonus of eq. 13 is convex in each player's own mix, for two to four players."""
    width = width_of(case.model, case.bonus(zero_sum=False))
    start, end = (at_step(member, 0) for member in case.members)
    yield from chords(lambda play: width(0, play), start, end, share)


@st.composite
def weighted_norms(draw):
    """Draw weights c ≥ 0 of shape [A, B], two mixes over the rows, and two over the columns."""
    rows = draw(st.integers(1, 5))
    columns = draw(st.integers(2, 5))
    weights = draw(unit_arrays((rows, columns))) * draw(st.sampled_from([1, 1e-2, 1e2]))
    return weights, draw(simplex_arrays((2, rows))), draw(simplex_arrays((2, columns)))


@generated("cd-lemma-3", inputs=weighted_norms())
def test_norm_is_convex_and_lipschitz(inputs):
    """f = √(Σ c μ² ν²) is convex and √(Σ c)-Lipschitz in each of μ and ν, for any weights c ≥ 0."""
    c, mu, nu = inputs
    f = ref.Cone(c.reshape(1, -1), np.zeros((1, c.size)))
    start, end = ([mu[k, None], nu[k, None]] for k in (0, 1))
    yield from chords(f, start, end, 0.5)
    for j, mix in enumerate(end):
        change = abs(f(ref.Play(start)) - f(ref.Play(ref.deviate(start, j, mix))))
        distance = np.linalg.norm(start[j] - mix)
        yield at_most(change, np.sqrt(c.sum()) * distance, live=change > 0)
        yield control("the constant Σc, without its root", at_most(change, c.sum() * distance))


@symbolic("cd-lemma-3")
def test_hessian_is_a_sum_of_squares():
    """The Hessian of f = √(Σ c μ² ν²) in ν is positive semidefinite, for up to four actions.

    With w_b = Σ_a c μ_a², f³ xᵀ∇²f x is the sum of squares Σ_{b<k} w_b w_k (x_b ν_k − x_k ν_b)². f
    depends on μ only through w, so one row with free weights covers any number of rows.
    """
    mu, f = sympy.symbols("mu f", positive=True)
    for size in (2, 3, 4):
        c, nu = (np.array(sympy.symbols(f"{name}:{size}", positive=True)) for name in ("c", "nu"))
        x = sympy.Matrix(sympy.symbols(f"x:{size}", real=True))
        square = sum(c * mu**2 * nu**2)
        gradient = sympy.Matrix([sympy.sqrt(square).diff(v) for v in nu]).subs(square, f**2)
        hessian = sympy.hessian(sympy.sqrt(square), list(nu)).subs(square, f**2)
        outer = gradient * gradient.T
        yield identical(f * gradient, sympy.Matrix(c * mu**2 * nu))
        yield identical(f * hessian, sympy.diag(*(c * mu**2)) - outer)
        yield control("eq. 16 as printed", identical(f * gradient, sympy.Matrix(c * mu * nu**2)))
        yield control(
            "the Hessian as printed", identical(f * hessian, sympy.diag(*(c * nu**2)) - outer)
        )

        pairs = [(b, k) for k in range(size) for b in range(k)]
        squares = sum(c[b] * c[k] * mu**4 * (x[b] * nu[k] - x[k] * nu[b]) ** 2 for b, k in pairs)
        form = sympy.expand(f**3 * (x.T * hessian * x)[0]).subs(f**2, square)
        yield identical(sympy.expand(form), sympy.expand(squares))
        yield provably_at_most(0, squares)


@symbolic("cd-no-duality", proves=True)
def test_no_saddle_point():
    """In one 2×2 game, the pessimistic value's maximin is strictly below its minimax.

    The payoffs are the identity matrix, and the bonus is ‖μ‖‖ν‖/5. The maximin is then at most 1/2
    − √2/10, and the minimax at least 2/5.
    """
    t = sympy.Symbol("t", real=True)
    half = sympy.S.Half
    mix = sympy.Matrix([half + t, half - t])
    yield provably_at_most(half, mix.dot(mix))
    # Against μ, the two pure actions earn 1/2 − ‖μ‖/5 on average, and the worse one no more.
    yield identical(sum(mix) / 2, half)
    maximin = half - sympy.sqrt(half) / 5
    # Against ν, copying it earns ‖ν‖² − ‖ν‖²/5.
    minimax = half - half / 5
    yield provably_at_most(maximin + sympy.Rational(1, 25), minimax)
    yield control("a saddle point", provably_at_most(minimax, maximin))
