import numpy as np
import pytest
import sympy
from mpmath import iv

from nashcheck.checking import (
    at_least,
    at_most,
    certainly_at_most,
    equal,
    identical,
    provably_at_most,
    within,
)


def test_rounding_is_forgiven_and_no_more():
    assert at_most([1 + 1e-10, 1 + 1e-8], 1).holds.tolist() == [True, False]
    assert equal([1 - 1e-8, 1, 1 + 1e-8], 1).holds.tolist() == [False, True, False]


def test_nan_never_holds():
    assert not at_most([np.nan, 0], [1, np.nan]).holds.any()
    assert not within(np.nan, 0, 1).holds


def test_an_infinite_bound_could_not_have_failed():
    assert at_most([1, 1, 1], [2, np.inf, 2], live=[True, True, False]).non_vacuous.tolist() == [
        True,
        False,
        False,
    ]


def test_sharpness_comes_from_non_vacuous_entries_with_a_positive_bound():
    sharpness = at_most([1, 3, 0], [4, 4, 0], live=[True, False, True]).sharpness
    np.testing.assert_array_equal(sharpness, [0.25, np.nan, np.nan])


def test_a_lower_bound_forgives_rounding_and_fails_on_nan():
    comparison = at_least([2, 1 - 1e-10, 1 - 1e-8, np.nan], 1)
    assert comparison.holds.tolist() == [True, True, False, False]
    assert comparison.describe_failure().startswith("0.99999999 ≥ 1 ")


def test_only_a_lower_bound_of_minus_infinity_is_vacuous():
    comparison = at_least(1, [0, -np.inf, np.inf, 0], live=[True, True, True, False])
    assert comparison.non_vacuous.tolist() == [True, False, True, False]
    assert comparison.holds.tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("left", "right", "common", "sharpness"),
    [
        (9, 6, 10, 0.25),  # the truth is 1 below an estimate that has a margin of 4
        (4, 6, 10, 1.5),
        (8, 2, 0, 0.25),
        (1, 2, 0, 2),
        (108, 102, 100, 0.25),
        (5, 0, 0, np.nan),
    ],
)
def test_the_sharpness_of_a_lower_bound(left, right, common, sharpness):
    comparison = at_least(left, right, common=common)
    np.testing.assert_equal(comparison.sharpness, sharpness)
    assert (comparison.nearness > 1) == (left < right)


def test_a_failure_shows_enough_digits_and_its_place():
    message = at_most([0, 1.000001], 1).describe_failure()
    assert "1.000001 ≤ 1 " in message
    assert "[1]" in message
    assert "0.4 ≤ 0.7 ≤ 0.6" in within(0.7, 0.4, 0.6).describe_failure()


def test_intervals_decide_only_when_apart():
    assert certainly_at_most(iv.mpf([1, 2]), iv.mpf([3, 4])).holds
    assert not certainly_at_most(iv.mpf([3, 4]), iv.mpf([1, 2])).holds
    with pytest.raises((ArithmeticError, ValueError)):
        certainly_at_most(iv.mpf([1, 3]), iv.mpf([2, 4]))


def test_algebra_holds_only_when_shown():
    x = sympy.Symbol("x", real=True)
    assert identical((x + 1) ** 2, x**2 + 2 * x + 1).holds
    assert not identical(sympy.Matrix([x, x]), sympy.Matrix([x, -x])).holds
    assert provably_at_most(2 * x, x**2 + 1).holds
    assert not provably_at_most(x, x**2).holds
