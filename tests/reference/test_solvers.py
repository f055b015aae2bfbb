"""The stage solvers and their duality gap, against closed forms and scipy."""

from math import sqrt

import numpy as np
import pytest
from scipy.optimize import brentq

import reference_impl as ref
from reference_impl.gradient import nearest_in_simplex
from reference_impl.numerics.cone import CONE_ATTEMPTS
from reference_impl.numerics.duality import (
    accepted_error,
    best_attempt,
    normalise,
    with_duality_gap,
)
from tests.reference import slow_loops as slow
from tests.reference.examples import assert_close

SHAPES = [(1, 1), (1, 3), (3, 1), (2, 2), (3, 5), (6, 4)]


def problem(shape, weight=1.0):
    rng = np.random.default_rng(0)
    return 3 * rng.random(shape) + 1, weight * rng.random(shape) * (rng.random(shape) > 0.2)


def columns(q, w, mix):
    return np.array([mix @ q[:, b] - sqrt(sum((mix * w[:, b]) ** 2)) for b in range(q.shape[1])])


def best_value(q, w):
    return slow.maximin(lambda mix: columns(q, w, mix), len(q))


def nearest(point):
    level = brentq(lambda t: np.maximum(point - t, 0).sum() - 1, -99, 99, xtol=1e-15)
    return np.maximum(point - level, 0)


def test_problems_are_brought_to_size_1():
    found = normalise([[[1, 5]], [[7, 7]], [[0.25, 0.5]]], [[[2, 0]], [[0, 0]], [[0, 0.5]]])
    assert_close(found.payoffs, [[[-1, 0]], [[0, 0]], [[-0.5, 0]]])
    assert_close(found.weights, [[[0.5, 0]], [[0, 0]], [[0, 1]]])
    restored = found.restore(ref.Maximin(np.ones((3, 1)), np.full(3, -0.5), np.full(3, 0.25)))
    assert_close([restored.values, restored.errors], [[3, 7, 0.25], [1, 0, 0.125]])


def test_the_duality_gap_of_an_arbitrary_answer():
    (q, w), rng = problem((3, 4)), np.random.default_rng(1)
    mix, nu, u = rng.dirichlet([1] * 3), rng.dirichlet([1] * 4), rng.normal(size=(3, 4))
    lower = min(columns(q, w, mix))
    units = [abs(column) / sqrt(column @ column) for column in u.T]
    upper = max(sum(nu[b] * (q[:, b] - w[:, b] * units[b]) for b in range(4)))
    found = with_duality_gap(q, w, 7 * mix, nu / 2, u)
    assert_close([*found.mixes, found.values, found.errors], [*mix, lower, upper - lower])
    assert lower < best_value(q, w) < upper


@pytest.mark.parametrize("junk", [np.nan, np.inf, 0, -1])
def test_a_solver_that_returns_junk_counts_as_uniform(junk):
    q, w = problem((3, 4))
    found = with_duality_gap(q, w, np.full(3, junk), np.full(4, junk), np.full((3, 4), junk))
    lower, upper = min(columns(q, w, np.full(3, 1 / 3))), (q - (junk != 0) * w / sqrt(3)).mean(1)
    assert_close(
        [*found.mixes, found.values, found.errors], [*[1 / 3] * 3, lower, max(upper) - lower]
    )


def test_the_accepted_error_follows_what_is_at_stake():
    found = accepted_error(np.array([-0.5, -0.01, -1e-9, -1]), np.array([-0.1, -0.2, 0, -2]))
    assert_close(found / 5e-10, [0.5, 0.2, 1e-5, 1])


def off_by(*misses, asked=None):
    """An attempt on the game −I, whose value is −1/2. Its k-th answer has the error misses[k]."""

    def attempt(payoffs, weights):
        if asked is not None:
            asked.append(len(payoffs))
        mixes = 0.5 + np.outer(misses, [1, -1])
        return mixes, np.full(mixes.shape, 0.5), weights

    return attempt


def test_later_attempts_get_the_unsolved_problems_and_count_only_if_better():
    payoffs, asked = -np.eye(2) * np.ones((4, 1, 1)), []
    attempts = [off_by(0.1, 4e-10, 2e-9, 6e-10), off_by(3e-9, 0.2, 0, asked=asked)]
    found = best_attempt(payoffs, 0 * payoffs, attempts)
    misses = np.array([3e-9, 4e-10, 2e-9, 0])
    assert_close([found.errors, -0.5 - found.values, found.mixes[:, 0] - 0.5], [misses] * 3, 1e-15)
    best_attempt(payoffs[0], 0 * payoffs[0], [off_by(0), off_by(0, asked=asked)])
    assert asked == [3]


def test_an_answer_with_a_wide_gap_is_never_returned():
    with pytest.raises(ArithmeticError, match="gap is 2e-08 of its size"):
        best_attempt([-np.eye(2)] * 2, np.zeros((2, 2, 2)), [off_by(0, 2e-8)])


@pytest.mark.parametrize("weight", [0, 1, 30])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_cone_program_finds_the_maximin_value(shape, weight, capfd):
    q, w = problem(shape, weight)
    found = ref.cone_program(q, w)
    assert_close(found.values, best_value(q, w) if weight else slow.matrix_value(q), 1e-7)
    assert_close(found.values, min(columns(q, w, found.mixes)))
    assert_close(found.mixes.sum(), 1)
    assert found.mixes.min() >= 0
    assert 0 <= found.errors <= 5e-10 * max(3, weight)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("attempt", CONE_ATTEMPTS)
def test_each_fallback_solves_an_ordinary_problem_alone(attempt):
    q, w = problem((3, 5))
    found = best_attempt(q, w, [attempt])
    assert_close(found.values, best_value(q, w), 1e-7)


def test_with_equal_payoffs_the_mix_is_inverse_to_the_variance():
    """The least of Σ μ² w² on the simplex is 1/Σ w⁻²."""
    w = np.array([[1.0], [2], [5]])
    found = ref.cone_program(np.full((3, 1), 4), w)
    assert_close(found.values, 4 - sum(w[:, 0] ** -2) ** -0.5, 1e-9)
    assert_close(found.mixes, w[:, 0] ** -2 / sum(w[:, 0] ** -2), 1e-5)


def test_duplicate_rows_share_their_mass():
    """Four copies of a row act as one row with half the weight."""
    rng = np.random.default_rng(0)
    q, w = rng.random((60, 2, 8)), rng.random((60, 2, 8)) * np.logspace(-7, -1, 60)[:, None, None]
    found = ref.cone_program(q.repeat(4, axis=1), w.repeat(4, axis=1))
    assert_close(found.values, ref.cone_program(q, w / 2).values, 1e-9)


@pytest.mark.parametrize("solver", [ref.cone_program, lambda *qw: ref.projected_gradient(*qw, 7)])
def test_a_batch_of_problems_gives_each_ones_answer(solver):
    q, w = problem((2, 5, 3, 4))
    found = solver(q, w)
    for index in np.ndindex(2, 5):
        for name, expected in vars(solver(q[index], w[index])).items():
            assert_close(getattr(found, name)[index], expected, 1e-8)


def test_an_empty_batch_and_the_largest_payoffs():
    assert ref.cone_program(np.ones((0, 2, 3)), np.ones((0, 2, 3))).mixes.shape == (0, 2)
    found = ref.cone_program([[1e300, -1e300], [-1e300, 1e300]], np.zeros((2, 2)))
    assert_close([*found.mixes, found.values / 1e300], [0.5, 0.5, 0], 1e-9)


@pytest.mark.parametrize("size", [1, 2, 7])
def test_projection_onto_the_simplex(size):
    points = np.random.default_rng(0).normal(size=(3, 4, size))
    assert_close(nearest_in_simplex(points), np.apply_along_axis(nearest, -1, points))


@pytest.mark.parametrize("steps", [1, 12])
@pytest.mark.parametrize("shape", [(1, 3), (3, 5), (6, 4)], ids=str)
@pytest.mark.parametrize("weight", [1, 30])
def test_projected_gradient_averages_the_textbook_iterates(shape, steps, weight):
    q, w = problem(shape, weight)
    mix, size, iterates = np.full(len(q), 1 / len(q)), max(np.ptp(q), w.max()), []
    radius, lipschitz = np.linalg.norm(np.eye(len(q))[0] - mix), sqrt(len(q)) * np.ptp(q) + size
    for _ in range(steps):
        iterates.append(mix)
        b = columns(q, w, mix).argmin()
        gradient = q[:, b] - mix * w[:, b] ** 2 / (np.linalg.norm(mix * w[:, b]) or 1)
        mix = nearest(mix + radius / (lipschitz * sqrt(steps)) * gradient)
    assert_close(ref.projected_gradient(q, w, steps).mixes, np.mean(iterates, axis=0))


@pytest.mark.slow
def test_projected_gradient_meets_its_promised_error():
    q, w = problem((3, 5), weight=2)
    found = ref.projected_gradient(q, w)
    assert found.values == ref.projected_gradient(q, w, steps=2000).values
    assert found.values <= best_value(q, w) <= found.values + found.errors
    assert found.errors <= np.ptp(q) * sqrt(2 / 3) * (sqrt(3) + 1) / sqrt(2000)


@pytest.mark.parametrize("rows", [2, 4])
def test_at_counts_of_1_the_step_is_the_papers(rows):
    """With H = 1 and log N(Π) ι = 400, the weights are 20, and the paper's constant is 1 + 20.

    In the ℓ2 norm its 1 is √A. Two iterates average to half a step, which the projection centres.
    """
    found = ref.projected_gradient(np.eye(rows, 1), np.full((rows, 1), 20), steps=2)
    step_size = 2 * (found.mixes[0] - 1 / rows) / (1 - 1 / rows)
    assert_close(step_size, sqrt(1 - 1 / rows) / ((sqrt(rows) + 20) * sqrt(2)))
