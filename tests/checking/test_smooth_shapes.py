"""Claims that are false only near a long smooth sequence, which random moves do not reach."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nashcheck.checking import Claim, at_most, generated
from nashcheck.claims.evidence import Witness
from nashcheck.reproducibility import Profile

CLAIM = Claim(id="demo", statement="For tests.")
SIGNED = st.floats(-1, 1)
POLYGONS = st.lists(st.tuples(SIGNED, SIGNED), min_size=24, max_size=24)


def bending(x):
    """Fan, Taussky and Todd: the second difference has least eigenvalue 4 sin²(π/(2n + 2))."""
    bends = np.diff(np.pad(x, 1), 2)
    return np.dot(x, x), bends @ bends / (2 * np.sin(np.pi / (2 * len(x) + 2))) ** 4


def enclosed_area(x):
    """The isoperimetric inequality, of which a regular polygon of 16 corners uses 98%."""
    corners = np.array(x) @ [1, 1j]
    previous = np.roll(corners, 1)
    area = abs((corners.conj() * previous).imag.sum()) / 2
    return area, abs(corners - previous).sum() ** 2 / (4 * np.pi)


def weighted_sum(x):
    """Carlson's inequality, whose constant is approached by ever wider bells 1/(1 + (k/c)²)."""
    squares = np.square(x)
    moment = squares @ np.arange(1, len(x) + 1) ** 2
    return np.sum(x) ** 2, np.pi * np.sqrt(squares.sum() * moment)


@pytest.mark.parametrize(
    ("sides", "sequences"),
    [
        (bending, arrays(float, 60, elements=SIGNED)),
        pytest.param(enclosed_area, POLYGONS, marks=pytest.mark.slow),
        (weighted_sum, st.lists(st.floats(0, 1), min_size=1, max_size=400)),
    ],
    ids=["an array", "a list of pairs", "a list that must grow"],
)
def test_a_constant_that_is_five_percent_too_small_is_refuted(sides, sequences):
    def check_with(factor):
        def body(x):
            left, right = sides(x)
            yield at_most(left, factor * right)

        return generated(CLAIM, x=sequences)(body), body

    false, body = check_with(0.95)
    run = replace(false.plan(Profile.QUICK, 0), cases=30, evaluations=4000)
    evidence = false.evidence(false.measure(body, run))
    assert evidence.status == "failed"
    witness = Witness.model_validate_json(evidence.witness.model_dump_json())
    assert false.replay(witness).status == "failed"
    assert check_with(1)[0].replay(witness).status == "passed"
