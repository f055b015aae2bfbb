import numpy as np
import pytest
import sympy
from mpmath import iv

from nashcheck.checking import (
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
    assert at_most([1, 1, 1], [2, np.inf, 2], live=[True, True, False]).live.tolist() == [
        True,
        False,
        False,
    ]


def test_ratios_come_from_live_entries_with_a_positive_bound():
    ratios = at_most([1, 3, 0], [4, 4, 0], live=[True, False, True]).ratios
    np.testing.assert_array_equal(ratios, [0.25, np.nan, np.nan])


def test_a_failure_shows_enough_digits_and_its_place():
    assert at_most([0, 1.000001], 1).describe_failure() == "1.000001 ≤ 1 is false at [1]"
    assert within(0.7, 0.4, 0.6).describe_failure() == "0.4 ≤ 0.7 ≤ 0.6 is false"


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
