"""Races against peers, and the tables that a run prints and docs/performance.md shows."""

import os
import platform
import re
import time
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import pytest
from pytest_benchmark.plugin import get_cpu_info

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
LIBRARIES = ["numpy", "scipy", "clarabel", "ecos", "cvxpy", "open-spiel", "quantecon"]
TABLES = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--update-docs", action="store_true", help=f"write the tables to {PAGE.name}")


def pytest_configure(config):
    config.stash[TABLES] = defaultdict(list)


@pytest.fixture
def report(request):
    """`report(table, row)` adds a row, a dict from headings to cells, to the table of that name."""
    return lambda table, row: request.config.stash[TABLES][table].append(row)


@pytest.fixture
def race(benchmark, report):
    """Time `ours` and `theirs` in turn, report the round of median ratio, and return both results.

    Where the peer does only a `share` of the work, its time is scaled up.
    """

    def run(work, ours, peer, theirs, target=None, rounds=5, share=1.0, clock=time.process_time):
        times, results = {ours: [], theirs: []}, {}

        def timed(function):
            start = clock()
            results[function] = function()
            times[function].append(clock() - start)

        benchmark.pedantic(timed, setup=lambda: timed(theirs) or ((ours,), {}), rounds=rounds)
        pairs = zip(times[ours], (seconds / share for seconds in times[theirs]), strict=True)
        own, other = sorted(pairs, key=lambda pair: pair[1] / pair[0])[len(times[ours]) // 2]
        benchmark.extra_info.update(peer=peer, seconds=own, peer_seconds=other)
        goal = "" if target is None else f"{target}×" + " (missed)" * (other / own < target)
        row = {"Work": work, "Peer": peer, "nashcheck, ms": 1e3 * own, "Peer, ms": 1e3 * other}
        report("peers", row | {"Times as fast": other / own, "Target": goal})
        return results[ours], results[theirs]

    return run


@pytest.fixture(scope="session", autouse=True)
def describe_the_machine(request):
    machine = {
        "Processor": get_cpu_info()["brand_raw"],
        "Threads": os.environ.get("OMP_NUM_THREADS", "all"),
        "Python": platform.python_version(),
    }
    libraries = {name: version(name) for name in LIBRARIES}
    request.config.stash[TABLES]["machine"].append(machine | libraries)


def markdown(rows):
    def cell(value):
        return f"{float(f'{value:.3g}'):,g}" if isinstance(value, float) else str(value)

    lines = [rows[0], ["---"] * len(rows[0]), *(map(cell, row.values()) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, exitstatus, config):
    for name, rows in config.stash[TABLES].items():
        terminalreporter.section(name)
        terminalreporter.write(markdown(rows))
        if config.getoption("update_docs", False) and exitstatus == 0:
            table = rf"(?<=<!-- {name} -->\n)(\|.*\n)*"
            PAGE.write_text(re.sub(table, markdown(rows), PAGE.read_text("utf-8")), "utf-8")
