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
from nashcheck.reproducibility import Profile
from tests.checking.known_bounds import BOUNDS

SETS = {
    "assorted": "tests.checking.known_bounds",
    "games": "tests.checking.game_bounds",
    "held out": "tests.checking.held_out_bounds",
}
SEEDS = 3
GOAL = 10
OUTCOMES = "10× or more", "1× to 10×", "Slower", "Undecided"

PATIENCE = 3, 15
"""`target` gets `GOAL` times nashcheck's CPU seconds, but within these ends."""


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
        seconds_to_reach(search, "samuelson", 0, PATIENCE[0])


def outcome(own, theirs, patience):
    """How many times as fast nashcheck is, and which of the `OUTCOMES` that is."""
    if own == math.inf:
        return "missed", "Slower"
    if theirs == math.inf:
        least = int(round(patience / own, 6))
        return f"> {least}", "10× or more" if least >= GOAL else "Undecided"
    ratio = theirs / own
    return (
        f"{ratio:.1f}",
        "10× or more" if ratio >= GOAL else "1× to 10×" if ratio >= 1 else "Slower",
    )


@pytest.mark.parametrize("title", SETS)
def test_time_to_a_known_constant(title, report):
    names = [name for name, (_, sides) in BOUNDS.items() if sides.__module__ == SETS[title]]
    counts = dict.fromkeys(OUTCOMES, 0)
    for name in names:
        own = median_seconds(ours, name)
        patience = min(max(GOAL * own, PATIENCE[0]), PATIENCE[1])
        theirs = median_seconds(targeted, name, patience)
        ratio, kind = outcome(own, theirs, patience)
        counts[kind] += 1
        row = {"Set": title, "Bound": name, "nashcheck, s": f"{own:.2f}"}
        row["`target`, s"] = f"> {patience:.1f}" if theirs == math.inf else f"{theirs:.2f}"
        report("search", row | {"Times as fast": ratio})
    report("search-counts", {"Set": title, "Bounds": len(names), "Seeds": SEEDS} | counts)
