"""The solvers that the commands pass to the reference's algorithms. docs/solver.md derives them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from reference_impl import Array, Bonus, Maximin, Model, Strategy, local_search
from reference_impl.numerics.cone import CONE_ATTEMPTS
from reference_impl.numerics.duality import Attempt, accepted_error, best_attempt
from reference_impl.numerics.newton import Expansion, Iterate, Simplices, batch_last, diagonal, gram
from reference_impl.numerics.simplex import simplex_or

__all__ = ["batched_maximin", "fast_search"]


def batched_maximin(payoffs: ArrayLike, weights: ArrayLike) -> Maximin:
    """Solve SBMM's stage problem, max over μ of min_b μ·Q[:, b] − ‖μ ∘ w[:, b]‖, for a whole batch.

    Args:
        payoffs: Q [..., A, B].
        weights: w ≥ 0 [..., A, B].

    Returns:
        Each problem's mix μ, its value and its duality gap.

    Raises:
        ArithmeticError: If no method can make a duality gap small.
    """
    return best_attempt(payoffs, weights, ATTEMPTS)


@np.errstate(all="ignore")  # a problem that breaks down ends in NaN, and goes to the next method
def interior_point(
    payoffs: Array, weights: Array, caution: float, iterations: int
) -> tuple[Array, Array, Array]:
    """Propose μ, ν and the directions u for normalised problems [N, A, B], by Newton steps.

    It takes at most `iterations` steps, which are shorter for a greater `caution`. Solved problems
    leave the batch.
    """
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
    """Return an attempt that uses `one_by_one` on a small batch, and `together` on a large one.

    `steps` is about how many numpy steps `together` takes, whose overhead a small batch cannot
    repay.
    """

    def attempt(payoffs: Array, weights: Array) -> tuple[Array, Array, Array]:
        count, rows, columns = payoffs.shape
        few = count * (6 + rows * columns) < steps * (20 + rows)
        return (one_by_one if few else together)(payoffs, weights)

    return attempt


def _jointly_if_tiny(payoffs: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Solve tiny problems as one Clarabel program, to save its overhead, and others one by one."""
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


MOST_STATES = 32
"""With more states the search skips its polish, which costs S² a step."""


def fast_search(
    model: Model, bonus: Bonus, starts: Sequence[Strategy] = (), seed: int = 0
) -> Strategy:
    """Propose candidates for SBSM, in time linear in H and in S.

    It is the reference's `local_search`, without the polish where that would not repay its time.

    Args:
        model: The empirical game of one dataset.
        bonus: The bonus b_h.
        starts: Strategies to start from, beside the search's own.
        seed: Seeds the random starts.

    Returns:
        Strategies along a first axis, the most promising first.
    """
    polish = model.sizes.horizon > 1 and model.sizes.states <= MOST_STATES
    return local_search(model, bonus, starts, seed, polish)
