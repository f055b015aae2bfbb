"""SBMM's stage problem for many states and datasets at once."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from reference_impl import Array, Maximin
from reference_impl.numerics.attempts import Attempt, accepted_error, best_attempt
from reference_impl.numerics.cone import CONE_ATTEMPTS
from reference_impl.numerics.newton import Expansion, Iterate, Simplices, batch_last, diagonal, gram
from reference_impl.numerics.simplex import simplex_or


def batched_maximin(payoffs: ArrayLike, weights: ArrayLike) -> Maximin:
    """For Q and w ≥ 0 [..., A, B], the mix μ with the most min_b μ·Q[:, b] − ‖μ ∘ w[:, b]‖.

    Each answer carries its duality gap. Raises `ArithmeticError` if no method can make that small.
    """
    return best_attempt(payoffs, weights, ATTEMPTS)


@np.errstate(all="ignore")  # a problem that breaks down ends in NaN, and goes to the next method
def interior_point(
    payoffs: Array, weights: Array, caution: float, iterations: int
) -> tuple[Array, Array, Array]:
    """μ, ν and the directions u for problems [N, A, B] of size 1. Solved ones leave the batch."""
    count, rows, columns = payoffs.shape
    q = batch_last(payoffs)
    squares = batch_last(weights**2)
    now = Iterate.uniform(Simplices([rows]), Simplices([columns]), count)
    found = now.point.copy()
    active = np.arange(count)
    least = q.min(axis=(0, 1))
    for _ in range(iterations):
        norms = np.sqrt(np.einsum("abn,an->bn", squares, now.x**2)) + 1e-150
        slopes = squares * now.x[:, None] / norms
        jacobian = q - slopes
        values = np.einsum("abn,an->bn", jacobian, now.x)
        ascent = np.einsum("abn,bn->an", jacobian, now.y)

        lower = values.min(0) / now.x.sum(0)
        upper = ascent.max(0) / now.y.sum(0)
        unsolved = upper - lower > 0.9 * accepted_error(least, lower)
        if not unsolved.all():
            found[:, active] = now.point
            if not unsolved.any():
                break
            now = now.only(unsolved)
            active, least, q, squares, norms, slopes, jacobian, values, ascent = (
                array.compress(unsolved, -1)
                for array in (active, least, q, squares, norms, slopes, jacobian, values, ascent)
            )

        bend = now.y / norms
        curvature = gram(slopes * -bend, slopes)
        diagonal(curvature)[...] += np.einsum("abn,bn->an", squares, bend)
        now = now.step(Expansion(values, jacobian, ascent, curvature), caution)
    found[:, active] = now.point
    mu = found[:rows].T
    nu = found[rows:].T
    return mu, nu, weights * mu[..., None]


def quicker_of(together: Attempt, one_by_one: Attempt, steps: int) -> Attempt:
    """Clarabel where it would be done before numpy had paid the overhead of so many steps."""

    def attempt(payoffs: Array, weights: Array) -> tuple[Array, Array, Array]:
        count, rows, columns = payoffs.shape
        few = count * (6 + rows * columns) < steps * (20 + rows)
        return (one_by_one if few else together)(payoffs, weights)

    return attempt


def _jointly_if_tiny(payoffs: Array, weights: Array) -> tuple[Array, Array, Array]:
    """One program for all saves Clarabel's overhead, and pays off where it needs no refinement."""
    is_tiny = payoffs.shape[1] <= _jointly.unrefined_rows
    return (_jointly if is_tiny else CONE_ATTEMPTS[0])(payoffs, weights)


_jointly = replace(CONE_ATTEMPTS[0], jointly=True, tolerance=2e-10)  # for the sum of the gaps
_long_steps = partial(interior_point, caution=0.01, iterations=24)
_short_steps = partial(interior_point, caution=0.5, iterations=100)

ATTEMPTS: list[Attempt] = [
    simplex_or(quicker_of(_long_steps, _jointly_if_tiny, steps=14)),
    quicker_of(_short_steps, CONE_ATTEMPTS[1], steps=30),
    *CONE_ATTEMPTS[2:],
    _short_steps,
]
