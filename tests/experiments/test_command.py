"""`nashcheck rates`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nashcheck.cli import app
from nashcheck.experiments import EXPERIMENTS
from nashcheck.experiments.lookup import find_experiments
from reference_impl import InputError

COMMAND = [sys.executable, "-B", "-m", "nashcheck", "rates", "--experiment=mine.py:MINE"]
LINEAR = "def measure(rng, x): return {'y': x}"

# The last point waits for as long as the file `hold` exists. Each cell notes that it began.
HELD = """
    import pathlib, time
    from dataclasses import dataclass

    @dataclass
    class Noise:
        kinds: set

    NOISE = Noise({"one", "two", "three"})

    def measure(rng, x):
        with open("begun", "a") as log:
            print(x, file=log)
        while x == 4 and pathlib.Path("hold").exists():
            time.sleep(0.05)
        return {"y": x + rng.random() / len(NOISE.kinds)}
"""


def finished(*options):
    done = subprocess.run([*COMMAND, *options], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return Path("nashcheck-out/mine.csv").read_text()


def stopped(how, *options):
    """Send a signal to the run and its workers, as a terminal does, once 8 cells are kept."""
    Path("hold").touch()
    command = [*COMMAND, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as child:
        while child.poll() is None and len(list(Path().glob("*/.cells/*/[!.]*"))) < 8:
            time.sleep(0.05)
        os.killpg(child.pid, how)
        return child.wait(), child.stderr.read()


def test_a_killed_run_resumes_and_workers_change_nothing(own_file):
    own_file(HELD)
    assert stopped(signal.SIGKILL, "--jobs=1")[0] == -signal.SIGKILL
    assert [path.name for path in Path("nashcheck-out").iterdir()] == [".cells"]
    Path("hold").unlink()
    Path("begun").unlink()
    resumed = finished("--jobs=2")
    assert Path("begun").read_text().split() == ["4"] * 4
    CliRunner().invoke(app, ["rates", "--experiment=mine.py", "--jobs=1", "--out=fresh"])
    assert resumed == Path("fresh/mine.csv").read_text()


def test_ctrl_c_ends_quietly(own_file):
    own_file(HELD)
    assert stopped(signal.SIGINT, "--jobs=2") == (130, b"")


def test_an_edit_to_a_module_imported_late_discards_the_cells(own_file):
    own_file("def measure(rng, x):\n    import law\n    return {'y': law.FACTOR * x}")
    for factor in 2, 3:
        Path("law.py").write_text(f"FACTOR = {factor}")
        assert finished("--jobs=1").splitlines()[1] == f"1,0,{factor}.0"


@pytest.mark.parametrize(("accepted", "status"), [((0.9, 1.1), 0), ((1.9, 2.1), 1)])
def test_the_status_says_whether_the_slopes_are_accepted(own_file, accepted, status):
    own_file(LINEAR, line=f'Line("y", accepted={accepted})')
    done = CliRunner().invoke(app, ["rates", "--experiment=mine.py:mine", "--jobs=1"])
    rates = json.loads(Path("nashcheck-out/rates.json").read_text())
    assert done.exit_code == status
    assert ("OUTSIDE 1.9 to 2.1" in done.stdout) == bool(status)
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
