"""`verify`: runs the checks under pytest, with none of the caller's pytest settings."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from joblib import cpu_count

from nashcheck.claims.papers import shipped_folders
from nashcheck.proving.rechecking import require_room, steps_output
from nashcheck.report.folder import make_room, read_report
from nashcheck.report.terminal import render_text
from nashcheck.suite.contents import Paths, Selection, files_of, load_suite

MOST_WORKERS = 8
"""The most workers for the shipped papers. A user's own get every core."""

CHECKS_PER_WORKER = 2
"""A worker takes about as long to start as a check to run, so it needs so many to pay."""


def verify(
    own: Paths, selection: Selection, seed: int, out: Path, steps: Path | None = None
) -> int:
    """Check the papers `own`, or else the shipped ones. Print the verdicts; return the status.

    The report goes to `out`, and the proofs' steps to the folder `steps` if there is one.
    """
    paths = own or shipped_folders()
    _shield()
    arguments = [f"--profile={selection.profile}", f"--seed={seed}", f"--out={out}"]
    arguments += [f"--suite={path}" for path in paths]
    arguments += [f"--claim={name}" for name in selection.claims]
    arguments += [f"--replay={selection.replay}"] if selection.replay else []
    arguments += [f"--export-steps={steps.absolute()}"] if steps else []
    with redirect_stdout(sys.stderr):
        workers = cpu_count() if own else min(cpu_count(), MOST_WORKERS)
        if own or selection.claims or selection.replay:
            checks = selection.checks(load_suite(paths))  # bad input is refused before any writing
            workers = min(workers, len(checks) // CHECKS_PER_WORKER)
        if workers > 1:
            arguments += ["-p", "xdist.plugin", f"--numprocesses={workers}", "--dist=worksteal"]
        if steps:
            require_room(steps)
        output = make_room(out, selection.replay)
        if steps:
            steps_output(steps).clear()
        status = _pytest(files_of(paths), arguments)
    if status == pytest.ExitCode.USAGE_ERROR:  # pytest has printed the cause
        return 2
    if "report.json" not in output.own_files():
        raise ChildProcessError("pytest stopped before it wrote a report")

    report = read_report(out / "report.json")
    print(render_text(report, each_claim=bool(own)), f"Report: {out / 'report.html'}", sep="\n")
    if steps:
        print(f"Steps: {len(steps_output(steps).own_files()):,} in {steps}")
    wanted = [] if selection.replay else report.chosen_claims() or report.claims
    ran_cleanly = status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    return int(not ran_cleanly or any(claim.verdict == "not_run" for claim in wanted))


def _shield() -> None:
    """Keep out the caller's pytest settings and working folder, and leave no bytecode behind."""
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    switches = "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONSAFEPATH", "PYTHONDONTWRITEBYTECODE"
    os.environ.update(dict.fromkeys(switches, "1"), OMP_NUM_THREADS="1")
    sys.dont_write_bytecode = True


def _pytest(files: list[Path], arguments: list[str]) -> int:
    """Run pytest on these files with nashcheck's own settings, and return its exit status."""
    root = os.path.commonpath([file.parent for file in files])
    settings = ["-c", str(Path(__file__).with_name("pytest.ini")), f"--rootdir={root}"]
    settings += [f"--confcutdir={root}", "-q" if sys.stderr.isatty() else "-qq"]
    here = Path.cwd()  # left out where it can be, since pytest refuses a path with a [ in it
    names = [str(file.relative_to(here) if here in file.parents else file) for file in files]
    return pytest.main([*settings, *arguments, "--", *names])
