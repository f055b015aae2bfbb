"""What every command shares: streams, signals and progress."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from nashcheck import progress

WITH_A_COMMAND = """
import sys, tempfile, time
from nashcheck.cli import app, main

@app.command()
def own():
    {}

main()
"""


def with_a_command(body):
    return [sys.executable, "-c", WITH_A_COMMAND.format(body), "own"]


@pytest.mark.parametrize("closing", [">&-", "<&-", "2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize("words", ["--version", "--help", "serve"])
def test_a_closed_stream_is_the_null_device(words, closing):
    line = f'"$0" -m nashcheck {words} {closing}'
    done = subprocess.run(["sh", "-c", line, sys.executable], input=b"", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gives_one_message():
    line = '"$0" -m nashcheck --version > /dev/full'
    done = subprocess.run(["sh", "-c", line, sys.executable], capture_output=True)
    assert (done.returncode, done.stderr) == (2, b"Error: [Errno 28] No space left on device\n")


def test_a_name_that_is_not_utf8_is_printed_with_escapes():
    command = with_a_command(r"print('caf\udce9')")
    environment = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
    assert subprocess.check_output(command, env=environment) == b"caf\\udce9\n"


def test_running_out_of_memory_gives_one_message():
    done = subprocess.run(with_a_command("raise MemoryError"), capture_output=True)
    assert (done.returncode, done.stderr) == (2, b"Error: out of memory\n")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_unwinds_the_command_whatever_a_library_makes_of_it(ending, tmp_path):
    body = """with tempfile.TemporaryDirectory(dir="."):
        try:
            print(flush=True)
            time.sleep(60)
        except KeyboardInterrupt:
            raise RuntimeError("query interrupted")"""
    if signal.getsignal(ending) == signal.SIG_IGN:
        pytest.skip("the command would inherit deafness to this signal")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(with_a_command(body), cwd=tmp_path, **pipes) as child:
        child.stdout.readline()
        assert any(tmp_path.iterdir())
        child.send_signal(ending)
        assert (child.wait(), child.stderr.read()) == (128 + ending, b"")
    assert not any(tmp_path.iterdir())


def test_a_long_run_shows_its_progress_in_a_log(monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.02)
    with progress.progress() as bars:
        bars.advance(bars.add_task("finished", total=1))
        bars.advance(bars.add_task("jobs", total=2000), 3)
        capsys.readouterr()
        printed, deadline = "", time.monotonic() + 60
        while "\n" not in printed and time.monotonic() < deadline:
            time.sleep(0.02)
            printed += capsys.readouterr().err
    assert printed.splitlines()[0] == "jobs: 3 of 2,000"


def has_a_file_open(process, folder):
    """Files that have no name count too."""
    links = Path(f"/proc/{process.pid}/fd").iterdir()
    with suppress(OSError):  # a file may close meanwhile
        return any(link.readlink().parent == folder and link.stat().st_size > 99 for link in links)
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="open files are read from /proc")
@pytest.mark.slow
def test_a_terminated_solve_leaves_no_copy_of_the_log(tmp_path):
    """The log is not in UTF-8, so it is read through a copy."""
    rows = "café,R,1,0\r\nL,L,0,1\r\n" * 10**6
    (tmp_path / "log.csv").write_text("action_1,action_2,reward_1,reward_2\r\n" + rows, "utf-16")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "nashcheck", "solve", "log.csv"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as solve:
        while solve.poll() is None and not has_a_file_open(solve, scratch):
            time.sleep(0.005)
        solve.terminate()
    assert (solve.returncode, list(scratch.iterdir())) == (128 + signal.SIGTERM, [])


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        (["gap", "game.csv", "--strategy", "uniform"], ["duckdb", "jinja2", "pydantic", "scipy"]),
        (["certify", "log.csv", "--strategy", "uniform"], ["jinja2", "pydantic", "scipy"]),
    ],
)
@pytest.mark.slow
def test_a_small_job_imports_no_large_library_that_it_does_not_use(words, unused, tmp_path):
    (tmp_path / "game.csv").write_text(",l,r\nu,1,0\nd,0,1\n")
    (tmp_path / "log.csv").write_text("action_1,action_2,reward\nu,l,1\nd,r,0\n")
    command = [sys.executable, "-X", "importtime", "-m", "nashcheck", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint(unused)
