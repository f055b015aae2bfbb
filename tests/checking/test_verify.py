"""`nashcheck verify`, from a folder outside the project."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def claims_in(folder):
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    return report, {claim["id"]: claim for claim in report["claims"]}


def test_the_callers_pytest_settings_change_nothing(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = -k nothing_matches\n")
    (tmp_path / "conftest.py").write_text("raise SystemExit(3)\n")
    (tmp_path / "numpy.py").write_text("raise SystemExit(3)\n")
    script = shutil.which("nashcheck", path=Path(sys.executable).parent)
    command = [script, "verify", "--claim", "cd-cover-finite", "--out", "out"]
    environment = os.environ | {"PYTEST_ADDOPTS": "--collect-only"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    report, claims = claims_in(tmp_path / "out")
    assert (done.returncode, report["complete"]) == (0, False)
    assert (claims["cd-cover-finite"]["verdict"], claims["cd-prop-2"]["verdict"]) == (
        "refuted",
        "not_run",
    )
    assert "4 ≤ 2 is false" in done.stdout
    assert "This report is partial" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert {path.name for path in tmp_path.iterdir()} == {
        "pytest.ini",
        "conftest.py",
        "numpy.py",
        "out",
    }


def test_an_unknown_claim_is_refused_before_anything_is_written(nashcheck_command, tmp_path):
    done = nashcheck_command("verify", "--claim", "cd-lema-21", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "nearest are cd-lemma-21" in done.stderr


def test_a_witness_of_a_later_format_is_refused(nashcheck_command, tmp_path):
    (tmp_path / "w.json").write_text('{"format": 2, "check": "test_x", "inputs": {}}')
    done = nashcheck_command("verify", "--replay", "w.json", cwd=tmp_path)
    assert done.returncode == 2
    assert "format" in done.stderr


def test_a_false_conjecture_shrinks_and_its_witness_replays(nashcheck_command, tmp_path):
    shutil.copy(EXAMPLES / "conjecture.py", tmp_path)
    done = nashcheck_command("verify", "--suite", "conjecture.py", cwd=tmp_path)
    _, claims = claims_in(tmp_path / "nashcheck-out")
    assert done.returncode == 1
    assert [claim["verdict"] for claim in claims.values()] == ["supported", "failed"]
    [evidence] = claims["my-uniform"]["evidence"]
    sizes = evidence["witness"]["inputs"]["game"]["$Game"]["sizes"]["$Sizes"]
    assert sizes["horizon"] == sizes["states"] == 1

    before = (tmp_path / "nashcheck-out/report.json").read_bytes()
    again = nashcheck_command(*shlex.split(evidence["replay"])[1:], cwd=tmp_path)
    assert again.returncode == 1
    assert evidence["message"] in again.stdout
    assert (tmp_path / "nashcheck-out/report.json").read_bytes() == before


HEADER = (
    "from nashcheck.checking import *\n@exact(Claim(id='mine', statement=''))\ndef test_mine():\n"
)


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("    yield at_most(1, 2", 2, "mine.py did not load: SyntaxError"),
        ("    assert 1 <= 2", 2, "test_mine must yield its comparisons"),
        (
            "    yield 1 <= 2",
            1,
            "a check yields comparisons, such as at_most(left, right), not True",
        ),
        ("    yield at_most(1 / 0, 2)", 1, "line 4, in test_mine"),
    ],
)
def test_a_slip_in_a_conjecture_is_named(nashcheck_command, tmp_path, body, status, message):
    (tmp_path / "mine.py").write_text(HEADER + body)
    done = nashcheck_command("verify", "--suite", "mine.py", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "nashcheck-out").exists()) == (status, status == 1)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) < 12


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_not_a_failed_check(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "nashcheck", "verify", "--list"]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_interrupted_run_says_so(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, time\n"
        "from nashcheck.checking import Claim, exact\n"
        "@exact(Claim(id='slow', statement='It waits.'))\n"
        "def test_slow():\n"
        "    open('started', 'w').close()\n"
        "    yield time.sleep(120)\n"
    )
    os.mkfifo(tmp_path / "started")
    command = [sys.executable, "-m", "nashcheck", "verify", "--suite", "slow.py"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=tmp_path, **options) as verify:
        (tmp_path / "started").read_text()
        os.killpg(verify.pid, signal.SIGINT)  # as a terminal does
        assert "Traceback" not in verify.communicate()[1]
    report, _ = claims_in(tmp_path / "nashcheck-out")
    assert (verify.returncode, report["why_partial"]) == (130, "The run was interrupted.")
