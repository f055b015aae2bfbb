"""The time until a case uses 95% of a known constant, beside hypothesis's `target` alone."""

import math
import time
from contextlib import suppress
from importlib import import_module
from itertools import count

import hypothesis
import pytest
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st

from nashcheck.checking import at_most, generated
from nashcheck.profiles import Profile
from tests.checking.known_bounds import BOUNDS

SETS = {
    "assorted": "tests.checking.known_bounds",
    "games": "tests.checking.game_bounds",
    "held out": "tests.checking.held_out_bounds",
}
SEEDS = 3
GOAL = 10
LEAST_PATIENCE = 3
"""`target` is stopped after so many CPU seconds, or after `GOAL` times nashcheck's if longer."""


class Stop(BaseException):
    """Neither search catches it."""


def ours(name, sides, seed):
    """A check at the default budget of a quick run."""

    def body(**case):
        yield at_most(*sides(**case))

    body.__name__ = f"test_{name}"
    check = generated(name, **BOUNDS[name][0])(body)
    check.measure(body, check.plan(Profile.QUICK, seed))


def targeted(name, sides, seed):
    """Runs of 1,000 cases, without end."""

    def attempt(case):
        hypothesis.target(share(*sides(**case)))

    settings = hypothesis.settings(
        max_examples=1000,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    for run in count(seed, SEEDS):
        test = hypothesis.given(st.fixed_dictionaries(BOUNDS[name][0]))(attempt)
        hypothesis.seed(run)(settings(test))()


def share(left, right):
    return float(left / right) if right > 1e-6 else 0.0


def seconds_to_reach(search, name, seed, patience):
    """CPU time until the first case above 95%, or infinity if there is none in time."""
    start, seconds = time.process_time(), math.inf

    def sides(**case):
        nonlocal seconds
        left, right = BOUNDS[name][1](**case)
        assert share(left, right) < 1 + 1e-6, "the bound is false"
        elapsed = time.process_time() - start
        if elapsed > patience:
            raise Stop
        if share(left, right) > 0.95:
            seconds = elapsed
            raise Stop
        return left, right

    with suppress(Stop):
        search(name, sides, seed)
    return seconds


def median_seconds(search, name, patience=math.inf):
    """Once most seeds have missed, the others cannot change the median."""
    times = []
    for seed in range(SEEDS):
        times.append(seconds_to_reach(search, name, seed, patience))
        if times.count(math.inf) > SEEDS // 2:
            return math.inf
    return sorted(times)[SEEDS // 2]


@pytest.fixture(scope="module", autouse=True)
def warm():
    """Imports and hypothesis's first run are paid once in a process, so neither side is charged."""
    for module in "cma", *SETS.values():
        import_module(module)
    for search in ours, targeted:
        seconds_to_reach(search, "samuelson", 0, LEAST_PATIENCE)


@pytest.mark.parametrize("title", SETS)
def test_time_to_a_known_constant(title, report):
    ratios = []
    for name in (name for name, (_, sides) in BOUNDS.items() if sides.__module__ == SETS[title]):
        own = median_seconds(ours, name)
        assert own < math.inf, f"most seeds miss {name}"
        patience = max(LEAST_PATIENCE, GOAL * own)
        theirs = median_seconds(targeted, name, patience)
        ratios.append(theirs / own)
        stopped = theirs == math.inf
        row = {"Set": title, "Bound": name, "nashcheck, s": f"{own:.2f}"}
        row["`target`, s"] = f"> {patience:.1f}" if stopped else f"{theirs:.2f}"
        least = max(GOAL, int(patience / own))
        row["Times as fast"] = f"> {least}" if stopped else f"{theirs / own:.1f}"
        report("search", row)
    counts = {
        f"{GOAL}× as fast or more": sum(ratio >= GOAL for ratio in ratios),
        "Faster by less": sum(1 <= ratio < GOAL for ratio in ratios),
        "Slower": sum(ratio < 1 for ratio in ratios),
    }
    report("search-counts", {"Set": title, "Seeds": SEEDS, "Bounds": len(ratios)} | counts)
