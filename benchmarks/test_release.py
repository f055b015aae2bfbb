"""Today's code beside 0.1.0, each in a process of its own, in turn."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median_low

import pytest

from benchmarks.measures import children_seconds

ROOT = Path(__file__).parent.parent
RELEASE = "aa19c80"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """`python(is_release, *words)` gives the output. Modules are compiled once, as by pip."""
    release, scratch = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("scratch")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=release, input=archive.stdout, check=True)
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch)}

    def run(is_release, *words):
        environment = cached | {"PYTHONPATH": str(release if is_release else ROOT)}
        command = [sys.executable, *words]
        return subprocess.check_output(command, cwd=scratch, env=environment, text=True)

    for is_release in (False, True):
        run(is_release, "-c", "from nashcheck import solve")
    return run


@pytest.fixture
def compare(report):
    """Report the round of median ratio, where `seconds(is_release)` times one side."""

    def run(work, seconds, target, rounds):
        pairs = [(seconds(False), seconds(True)) for _ in range(rounds)]
        ratio, ours, theirs = median_low((old / new, new, old) for new, old in pairs)
        row = {"Work": work, "Today, ms": 1e3 * ours, "0.1.0, ms": 1e3 * theirs}
        goal = f"{target}×" + " (missed)" * (ratio < target)
        report("release", row | {"Times as fast": ratio, "Target": goal})

    return run


@pytest.mark.parametrize(
    ("work", "job", "target", "rounds"),
    [
        ("`certify` on 800 steps of 3 states, `uniform`", "certify uniform", 4, 1),
        ("`certify` on 800 steps of 3 states, `observed`", "certify observed", 4, 1),
        ("`certify` on 800 steps of 3 states, a fitted strategy", "certify fitted", 4, 1),
        ("`solve`, general-sum, on 80 steps of 3 states", "solve 80", 4, 1),
        ("`surrogate` at H = S = A = B = 3", "surrogate", 2, 3),
        ("`sbmm` at H = S = A = B = 3", "sbmm", 2, 3),
    ],
)
def test_a_call(python, compare, work, job, target, rounds):
    script = Path(__file__).with_name("jobs.py")
    compare(
        work, lambda is_release: float(python(is_release, script, *job.split())), target, rounds
    )


def test_gap_from_the_command_line(python, compare, tmp_path):
    game = tmp_path / "pennies.nfg"
    game.write_text('NFG 1 R "pennies" { "A" "B" } { 2 2 } 1 -1 -1 1 -1 1 1 -1')

    def seconds(is_release):
        before = children_seconds()
        printed = python(is_release, "-m", "nashcheck", "gap", game, "--strategy", "uniform")
        assert printed.startswith("Gap 0:")
        return children_seconds() - before

    compare("`nashcheck gap` on a 2×2 file", seconds, target=2, rounds=9)
