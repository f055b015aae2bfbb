"""The time to reach 95% of a known constant, beside hypothesis's `target` alone."""

import time
from contextlib import suppress
from dataclasses import replace

import hypothesis
import pytest
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st

from nashcheck.profiles import Profile
from tests.checking.known_bounds import BOUNDS, check_of

PATIENCE = 10
"""CPU seconds after which hypothesis is stopped."""


class Finished(BaseException):
    pass


def targeted(name):
    """The largest ratio that `target` reaches, in runs of 1,000 cases, until it is above 0.95."""
    inputs, sides = BOUNDS[name]
    best, deadline = 0, time.process_time() + PATIENCE

    def attempt(case):
        nonlocal best
        left, right = sides(**case)
        ratio = left / right if right > 1e-6 else 0
        best = max(best, ratio)
        if best > 0.95 or time.process_time() > deadline:
            raise Finished
        hypothesis.target(float(ratio))

    settings = hypothesis.settings(
        max_examples=1000,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    with suppress(Finished):
        for seed in range(1000):
            test = hypothesis.given(st.fixed_dictionaries(inputs))(attempt)
            hypothesis.seed(seed)(settings(test))()
    return best


@pytest.mark.parametrize("name", BOUNDS)
def test_time_to_a_known_constant(name, report):
    check = check_of(name, 0.95)
    start = time.process_time()
    tally = check.measure(check.body, replace(check.plan(Profile.QUICK, 0), is_control=True))
    middle = time.process_time()
    reached = targeted(name)
    theirs = (
        f"{time.process_time() - middle:.1f}" if reached > 0.95 else f"stopped at {reached:.2f}"
    )
    row = {"Bound": name, "nashcheck, s": f"{middle - start:.1f}", "`target` alone, s": theirs}
    report("search", row)
    assert tally.failure
