"""`verify`: pytest in a process of its own, shielded from the caller's settings."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import pytest

from nashcheck.profiles import Profile
from nashcheck.report.model import FILES, Report
from nashcheck.report.terminal import render_text
from nashcheck.suite.layout import ROOT, suite_files
from nashcheck.suite.selection import Selection

MOST_WORKERS = 8
INTERRUPTED = 130


def run_suites(selection: Selection, profile: Profile, seed: int, out: Path) -> int:
    """Run the checks, print the verdicts, and return the exit status."""
    selection.require_valid()
    arguments = [f"--profile={profile}", f"--seed={seed}", f"--out={out}", *selection.arguments()]
    if selection.is_everything:
        workers = min(os.cpu_count() or 1, MOST_WORKERS)
        arguments += ["-p", "xdist.plugin", f"--numprocesses={workers}", "--dist=worksteal"]

    out.mkdir(parents=True, exist_ok=True)
    for name in FILES:  # an older report must not pass for this one
        (out / name).unlink(missing_ok=True)
    status = _pytest([path.resolve() for path in selection.own_suites], arguments)
    if status == INTERRUPTED:
        return status
    if not (out / "report.json").exists():
        print("Error: pytest stopped before it wrote a report", file=sys.stderr)
        return 1
    report = Report.model_validate_json((out / "report.json").read_bytes())
    print(render_text(report), f"Report: {out / 'report.html'}", sep="\n")

    wanted = [] if selection.replay else report.chosen_claims() or report.claims
    ran_cleanly = status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    return int(not ran_cleanly or any(claim.verdict == "not_run" for claim in wanted))


def _pytest(own_suites: Sequence[Path], arguments: Sequence[str]) -> int:
    root = own_suites[0].parent if own_suites else ROOT
    command = [sys.executable, "-P", "-B", "-m", "pytest", "--noconftest", "--tb=short", "-rN"]
    command += ["-c", str(Path(__file__).with_name("pytest.ini")), f"--rootdir={root}"]
    command += ["-q" if sys.stderr.isatty() else "-qq", *arguments]
    command += map(str, own_suites or suite_files())
    environment = {key: text for key, text in os.environ.items() if not key.startswith("PYTEST_")}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OMP_NUM_THREADS": "1"}

    # pytest inherits deafness to Ctrl-C, which would give a traceback while it starts. It is
    # terminated from here instead, and once it is running that makes it write a partial report.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as child:
        try:
            signal.signal(signal.SIGINT, handler)
            return child.wait()
        except KeyboardInterrupt:
            child.terminate()
            child.wait()
            return INTERRUPTED
