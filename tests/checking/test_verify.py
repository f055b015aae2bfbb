"""`nashcheck verify`, from a folder outside the project."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from nashcheck.report.folder import read_report, write_report
from nashcheck.report.html import render_html
from nashcheck.report.markdown import render_markdown
from nashcheck.report.tex import render_tex

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).with_name("released")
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
    assert report["why_partial"] in (tmp_path / "out/report.html").read_text(encoding="utf-8")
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


FAILURES = """from hypothesis import strategies as st
from nashcheck.checking import *

def sides(x):
    yield at_most(x, 2)
    yield at_most(x, 0.5)  # helper

@generated(Claim(id="drawn", statement=""), x=st.floats(0, 1))
def test_drawn(x):
    yield at_most(x, 2)
    too_low = at_most(x, 0.5)
    yield too_low  # drawn

@exact(Claim(id="helper", statement=""))
def test_helper():
    yield from sides(1)

@monte_carlo(Claim(id="sampled", statement=""), top=st.floats(1, 2))
def test_sampled(run, top):
    yield rarely_above(run.rng.uniform(0, top, run.trials), 3, 0.1)
    yield rarely_above(run.rng.uniform(0, top, run.trials), 0.5, 0.1)  # sampled

@generated(Claim(id="buggy", statement=""), x=st.floats(0, 1))
def test_buggy(x):
    yield at_most(x.maximum, 2)  # buggy
"""


def test_a_failure_names_its_line_and_a_bug_is_no_counterexample(nashcheck_command, tmp_path):
    (tmp_path / "test_mine.py").write_text(FAILURES)
    (tmp_path / "paper.toml").write_text('title = "T"\nquick_cases = 40\nquick_evaluations = 50')
    done = nashcheck_command("verify", "--suite", ".", cwd=tmp_path)
    _, claims = claims_in(tmp_path / "nashcheck-out")
    comments = [line.partition("# ")[2] for line in FAILURES.splitlines()]
    assert claims.keys() == set(filter(None, comments))
    for name, claim in claims.items():
        [evidence] = claim["evidence"]
        assert evidence["message"].endswith(f"(test_mine.py, line {comments.index(name) + 1})")
        assert evidence["message"] in done.stdout
        assert evidence["broke"] == (name == "buggy")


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
    assert verify.returncode == 130
    assert "interrupted" in report["why_partial"]


def test_a_file_may_import_its_sibling(nashcheck_command, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/bounds.py").write_text("BOUND = 2")
    body = "    yield at_most(1, BOUND)\n    yield control('a quarter', at_most(1, BOUND / 4))"
    (tmp_path / "work/random.py").write_text("from bounds import BOUND\n" + HEADER + body)
    done = nashcheck_command("verify", "--suite", "work/random.py", cwd=tmp_path)
    report, claims = claims_in(tmp_path / "nashcheck-out")
    assert (done.returncode, report["complete"], claims["mine"]["verdict"]) == (
        0,
        True,
        "supported",
    )
    assert sorted(path.name for path in (tmp_path / "work").iterdir()) == ["bounds.py", "random.py"]


def test_a_check_inside_a_class_is_not_passed_over(nashcheck_command, tmp_path):
    body = "    yield at_most(1, 2)\n    yield control('0', at_most(1, 0))\n"
    (tmp_path / "mine.py").write_text(HEADER + body + "class TestMore: test_more = test_mine")
    done = nashcheck_command("verify", "--suite", "mine.py", cwd=tmp_path)
    assert done.returncode == 1
    assert "test_more must be at the top level" in done.stderr


def test_the_report_and_the_witness_of_the_first_release_still_open(nashcheck_command, tmp_path):
    saved = json.loads((RELEASED / "report.json").read_text(encoding="utf-8"))
    report = read_report(RELEASED / "report.json")
    [claim] = report.model_dump(mode="json", exclude_unset=True)["claims"]
    assert claim.items() >= saved["claims"][0].items()
    for render in render_html, render_markdown, render_tex:
        assert "No mean reward exceeds a half." in render(report)

    replay = "--suite", RELEASED / "halves.py", "--replay", RELEASED / "test_halves.json"
    done = nashcheck_command("verify", *replay, cwd=tmp_path)
    assert done.returncode == 1
    assert claim["evidence"][0]["message"] in done.stdout
    assert "counterexample reproduced" in done.stderr


@pytest.fixture
def old_results(tmp_path):
    """An earlier run's files, and beside them some of the user's own, which are returned."""
    out = tmp_path / "nashcheck-out"
    for folder in out, out / "replay":
        write_report(read_report(RELEASED / "report.json"), folder)
    own = [
        out / "notes.md",
        *(out / "witnesses" / f"{n}.json" for n in ("halves", "test_halves.best")),
    ]
    for path in own:
        shutil.copy(out / "witnesses/test_halves.json", path)
    return set(own)


def files_in(folder):
    return {path for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize(
    "options", [["--claim", "nothing"], ["--suite", "absent"], ["--seed", "x"]]
)
def test_bad_input_keeps_the_old_report(nashcheck_command, tmp_path, old_results, options):
    before = files_in(tmp_path)
    assert nashcheck_command("verify", *options, cwd=tmp_path).returncode == 2
    assert files_in(tmp_path) == before


def test_a_users_own_report_is_not_overwritten(nashcheck_command, tmp_path):
    (tmp_path / "report.tex").write_text("My thesis")
    done = nashcheck_command("verify", "--claim", "cd-toy", "--out", ".", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "report.tex").read_text()) == (2, "My thesis")
    assert "report.tex is in the way" in done.stderr


def test_a_replay_keeps_its_witness(nashcheck_command, tmp_path, old_results):
    witness = tmp_path / "nashcheck-out/witnesses/test_halves.json"
    nashcheck_command(
        "verify", "--suite", RELEASED / "halves.py", "--replay", witness, cwd=tmp_path
    )
    assert files_in(witness.parent) - old_results == {witness}


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_workers_die_with_verify_and_nothing_old_is_left(tmp_path, old_results, ending):
    def workers():
        listing = subprocess.run(["pgrep", "-P", str(verify.pid)], capture_output=True, text=True)
        return listing.stdout.split()

    command = [sys.executable, "-m", "nashcheck", "verify"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE) as verify:
        printed = b""
        while not printed.endswith((b"\n.", b"\nr")):  # a worker has finished its first check
            assert verify.poll() is None
            printed += verify.stderr.read(1)
        started = workers()
        verify.send_signal(ending)
        verify.wait()
    assert started
    wait_until(lambda: not any(map(running, started)), seconds=60)
    left = files_in(tmp_path / "nashcheck-out") - old_results
    if ending == signal.SIGKILL:
        assert left == set()
    else:
        assert "interrupted" in claims_in(tmp_path / "nashcheck-out")[0]["why_partial"]
        assert not any("witnesses" in path.parts for path in left)


def test_plain_pytest_selects_by_claim_and_counts_only_those(tmp_path):
    """Lemma 10 shares one of its checks with Lemma 15."""

    def summary(*options):
        command = [sys.executable, "-m", "pytest", "-v", f"--out={tmp_path}", *options]
        return subprocess.run(command, cwd=EXAMPLES.parent, capture_output=True, text=True).stdout

    files = [f"{folder}/cui_du/test_uncertainty.py" for folder in ("properties", "theorems")]
    printed = summary(*files, "-k", "lemma_12 or lemma_10 and vanishing")
    assert "test_zero_sum_near_tie[cd_lemma_12] COUNTEREXAMPLE REPRODUCED" in printed
    assert "claims: 1 refuted, 2 checked in part;" in printed
    # Without its refutation, the lemma must not pass for "corrected".
    assert "claims: 1 checked in part;" in summary(*files, "-k", "lemma_12 and not near_tie")


UNDECIDED = """
from nashcheck.checking import *

@monte_carlo(Claim(id="close", statement="It fails a tenth of the time."), most_datasets=300)
def test_close(run):
    draws = run.rng.random(run.trials)
    yield rarely_above(draws, 0.89, 0.1)
    yield control("half", rarely_above(draws, 0.5, 0.1))

@monte_carlo(Claim(id="clear", statement="It never fails."))
def test_clear(run):
    draws = run.rng.random(run.trials)
    yield rarely_above(draws, 1, 0.1)
    yield control("half", rarely_above(draws, 0.5, 0.1))
"""


def test_every_format_says_what_is_undecided_and_what_is_ruled_out(tmp_path):
    (tmp_path / "close.py").write_text(UNDECIDED, encoding="utf-8")
    command = [sys.executable, "-m", "nashcheck", "verify", "--suite", "close.py", "--out", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    _, claims = claims_in(tmp_path / "out")
    verdicts = claims["close"]["verdict"], claims["clear"]["verdict"]
    assert (done.returncode, verdicts) == (1, ("inconclusive", "supported"))
    report = read_report(tmp_path / "out/report.json")
    for page in done.stdout, render_html(report), render_markdown(report), render_tex(report):
        for words in "inconclusive", "of 300 datasets fail", "To draw more", "0 of 160 datasets":
            assert words in page
