"""`nashcheck rates`, as a user runs it."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from nashcheck.cli import app
from nashcheck.experiments import EXPERIMENTS
from nashcheck.experiments.loading import find_experiments
from reference_impl import InputError

COMMAND = [sys.executable, "-B", "-m", "nashcheck", "rates", "--experiment=mine.py:MINE"]
MINE = {"rates.json", "mine.csv", "mine.png", "mine.svg"}
LINEAR = "def measure(rng, x): return {'y': x}"

# The last point waits for as long as the file `hold` exists. Each job notes that it began.
HELD = """
    import pathlib, time

    def measure(rng, x):
        from model import law

        with open("begun", "a") as log:
            print(x, file=log)
        while x == 4 and pathlib.Path("hold").exists():
            time.sleep(0.05)
        return {"y": law.value(x, rng.random())}
"""


@pytest.fixture
def law(own_file):
    """Writes the package that `HELD` imports as it runs."""
    own_file(HELD)
    Path("model").mkdir()
    Path("model/__init__.py").touch()

    def write(formula):
        Path("model/law.py").write_text(f"def value(x, noise): return {formula}")

    write("x + noise")
    return write


def complaints(errors):
    """Standard error, less the progress that a slow machine shows."""
    return re.sub(r"(?m)^(mine: \d+ of 12|drawing)\n", "", errors)


def finished(*options):
    done = subprocess.run([*COMMAND, *options], capture_output=True, text=True, check=True)
    assert complaints(done.stderr) == ""
    return Path("nashcheck-out/mine.csv").read_text()


def stopped(how, *options, send=os.killpg):
    """Send a signal once 8 jobs are kept, by default to the workers too, as a terminal does.

    Workers share standard error, so its end shows that they have all ended.
    """
    Path("hold").touch()
    journal, command = Path("nashcheck-out/.cells/mine.jsonl"), [*COMMAND, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as child:
        while child.poll() is None and not (
            journal.exists() and journal.read_text().count("y") >= 8
        ):
            time.sleep(0.05)
        send(child.pid, how)
        errors = child.communicate(timeout=30)[1]
    Path("hold").unlink()
    Path("begun").unlink()
    return child.returncode, complaints(errors.decode())


@pytest.mark.slow
def test_a_killed_run_resumes_and_workers_change_nothing(law):
    assert stopped(signal.SIGKILL, "--jobs=1")[0] == -signal.SIGKILL
    assert [path.name for path in Path("nashcheck-out").iterdir()] == [".cells"]
    resumed = finished("--jobs=2", "--resume")
    assert sorted(Path("begun").read_text().split()) == ["4"] * 4
    assert resumed == finished("--jobs=1")


@pytest.mark.parametrize(("how", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
@pytest.mark.slow
def test_a_stopped_run_ends_its_workers_and_says_how_to_resume(law, how, send):
    status, errors = stopped(how, "--jobs=2", send=send)
    assert (status, len(errors.splitlines())) == (128 + how, 1)
    assert "--resume" in errors


@pytest.mark.slow
def test_workers_end_with_a_killed_run(law):
    assert stopped(signal.SIGKILL, "--jobs=2", send=os.kill)[0] == -signal.SIGKILL


def slope():
    return json.loads(Path("nashcheck-out/rates.json").read_text())["experiments"][0]["fits"][0][
        "slope"
    ]


@pytest.mark.slow
def test_an_edit_to_a_package_gives_the_new_slope(law):
    for power in 1, 2:
        law(f"x**{power}")
        finished("--jobs=1")
        assert slope() == pytest.approx(power)


@pytest.mark.parametrize(
    ("words", "status", "left"),
    [
        ("--experiment=absent.py", 2, MINE),
        ("--jobs=0", 2, MINE),
        ("--experiment=other.py --jobs=1", 0, {"rates.json", "b.csv", "b.png", "b.svg"}),
        ("--list", 0, MINE),
    ],
)
@pytest.mark.slow
def test_old_results_stay_until_a_run_is_accepted(own_file, nashcheck_command, words, status, left):
    own_file(LINEAR)
    Path("other.py").write_text(Path("mine.py").read_text().replace('"mine"', '"b"'))
    CliRunner().invoke(app, ["rates", "--experiment=mine.py", "--jobs=1"])
    Path("nashcheck-out/notes.svg").touch()
    assert nashcheck_command("rates", *words.split(), cwd=".").returncode == status
    assert {path.name for path in Path("nashcheck-out").glob("[!.]*")} == {"notes.svg", *left}


@pytest.mark.parametrize(("accepted", "status"), [((0.9, 1.1), 0), ((1.9, 2.1), 1)])
def test_the_status_says_whether_the_slopes_are_accepted(own_file, accepted, status):
    own_file(LINEAR, line=f'Line("y", accepted={accepted})')
    done = CliRunner().invoke(app, ["rates", "--experiment=mine.py:mine", "--jobs=1"])
    rates = json.loads(Path("nashcheck-out/rates.json").read_text())
    assert done.exit_code == status
    assert ("OUTSIDE 1.9 to 2.1" in done.stdout) == bool(status)
    assert rates["experiments"][0]["fits"][0]["accepted"] == list(accepted)
    assert rates["experiments"][0]["rejected"] == ["y:x"] * status


def test_the_list_names_every_experiment():
    assert CliRunner().invoke(app, ["rates", "--list"]).stdout.splitlines()[::2] == [*EXPERIMENTS]


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("sum-vs-prod", LINEAR, "no experiment 'sum-vs-prod'.* sum-vs-product"),
        ("absent.py:MINE", LINEAR, "no Python file 'absent.py'"),
        ("mine.py:YOURS", LINEAR, "no experiment 'YOURS', only MINE"),
        ("mine.py", "import nothing_here", r"ModuleNotFoundError.*\(mine.py, line 3\)"),
        ("mine.py", "def measure(:", r"SyntaxError.*\(mine.py, line 3\)"),
        ("json.py", LINEAR, "the name of another module"),
    ],
)
def test_a_bad_name_or_file_is_explained(own_file, name, code, message):
    own_file(code)
    Path("json.py").touch()
    with pytest.raises(InputError, match=message):
        find_experiments(name)
