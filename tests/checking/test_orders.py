"""A big-O claim is checked along every variable that it names."""

import numpy as np
import pytest

from nashcheck.checking import Claim, at_least, at_most, big_o, control
from nashcheck.reproducibility import Profile

CLAIM = Claim(id="demo", statement="The measure is O(H √(S/n)).")
GRID = {"H": [2, 4, 8, 16], "S": [1, 4, 16], "n": [100, 10**4, 10**6]}


def evidence_for(measure):
    @big_o(CLAIM, **GRID)
    def check(run, H, S, n):
        measured = measure(run.rng, H, S) / np.sqrt(n)
        yield at_most(measured, H * np.sqrt(S / n))
        yield control("1/n", at_most(measured, H * np.sqrt(S) / n))

    return check.run(Profile.QUICK, 0)


@pytest.mark.parametrize(
    ("measure", "grows"),
    [
        (lambda rng, H, S: 3 * H * S**0.5, []),
        (lambda rng, H, S: H + 1, []),
        (lambda rng, H, S: H * S**0.5 * rng.exponential(size=10).mean(), []),
        (lambda rng, H, S: H**1.5 * S**0.5, ["H"]),
        (lambda rng, H, S: H * S * rng.exponential(size=100).mean(), ["S"]),
        (lambda rng, H, S: H * S**0.5 * min(H, S), ["H", "S"]),
        (lambda rng, H, S: H * S**0.5 * (H == 16), ["H"]),
    ],
)
def test_growth_is_found_along_the_variables_that_have_it(measure, grows):
    evidence = evidence_for(measure)
    assert evidence.implied_constant.grows == grows
    assert evidence.status == ("failed" if grows else "passed")


def test_the_constant_is_the_largest_ratio_and_no_sharpness():
    evidence = evidence_for(lambda rng, H, S: H + 1)
    found = evidence.implied_constant
    assert (found.constant, found.at["H"], found.at["S"]) == (pytest.approx(1.5), 2, 1)
    assert (found.slopes["S"], evidence.sharpness) == (pytest.approx(-0.5), None)


def test_two_values_cannot_show_an_order():
    with pytest.raises(TypeError, match="three or more positive values of H"):
        big_o(CLAIM, H=[1, 2])


def test_a_lower_bound_is_refused_as_it_has_no_implied_constant():
    @big_o(CLAIM, n=[1, 10, 100])
    def check(run, n):
        yield at_least(n, 1)

    with pytest.raises(TypeError, match="at_least"):
        check.run(Profile.QUICK, 0)
