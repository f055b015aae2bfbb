"""The command line, the pytest decorator and the vectors."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import jsonschema
import numpy as np
import pytest

from nashcheck import progress
from nashcheck.mistakes.optimisers import norm_dropped
from nashcheck.oracle import parametrize_with_checks, reference
from nashcheck.oracle.examination import Settings
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import COMPARED
from nashcheck.oracle.results import read_witness
from nashcheck.oracle.runner import read_known, run_checks
from nashcheck.oracle.vectors import write_vectors
from nashcheck.oracle.wire import read_arguments
from reference_impl import InputError

ONLY_MAXIMIN = SimpleNamespace(maximin=reference.maximin)
NO_NORM = SimpleNamespace(maximin=lambda payoffs, weights: reference.maximin(payoffs, 0 * weights))
NO_TINY = SimpleNamespace(
    maximin=lambda payoffs, weights: (
        None if 0 < payoffs.max() < 1e-12 else reference.maximin(payoffs, weights)
    )
)


def statuses(report):
    return {one["op"]: one["status"] for one in report["operations"] if one["status"] != "skipped"}


@pytest.mark.slow
def test_serve_passes_and_only_the_results_are_written(cli, tmp_path):
    serve = sys.executable, "-m", "nashcheck", "serve"
    run = cli("check", "--op", "gap", "--op", "maximin", "--out", "out", "--", *serve)
    assert run.exit_code == 0
    assert all(line.startswith("ops: ") for line in run.stderr.splitlines())
    report = json.loads((tmp_path / "out/check.json").read_text(encoding="utf-8"))
    assert (report["format"], statuses(report)) == (1, {"gap": "passed", "maximin": "passed"})
    written = {path.name for path in tmp_path.rglob("*")}
    assert written == {"out", "check.html", "check.json", ".nashcheck-manifest"}


@pytest.mark.slow
def test_a_long_check_counts_its_ops_in_a_log(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.02)
    (tmp_path / "slow.py").write_text("import time\ndef maximin(**args): time.sleep(0.5)")
    assert "ops: 6 of 12\n" in cli("check", "--shrink=0", "slow:").stderr


@pytest.mark.slow
def test_a_failure_replays_until_it_is_mended(cli, tmp_path):
    source = """
from nashcheck.oracle import reference
def maximin(payoffs, weights):
    return reference.maximin(payoffs, 0 * weights)
"""
    (tmp_path / "mine.py").write_text(source)
    run = cli("check", "--out", "my results", "mine:")
    assert run.exit_code == 1
    assert norm_dropped.name in run.stdout
    replay = shlex.split(run.stdout.partition("Replay: ")[2].splitlines()[0])[1:]
    assert cli(*replay).exit_code == 1
    (tmp_path / "mine.py").write_text(source.replace("0 * ", ""))
    assert cli(*replay).exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_check_ends_its_peer(ending, tmp_path):
    """The peer holds a pipe open, so the pipe's end shows that the peer has ended."""
    os.mkfifo(tmp_path / "alive")
    peer = "sh", "-c", "exec sleep 20 > alive"
    command = [sys.executable, "-m", "nashcheck", "check", "--", *peer]
    with (
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as check,
        (tmp_path / "alive").open() as alive,
    ):
        time.sleep(0.2)  # the peer's watcher starts just after it
        check.send_signal(ending)
        assert select.select([alive], [], [], 15)[0]
        assert b"Traceback" not in check.stderr.read()
    assert check.returncode == (-ending if ending == signal.SIGKILL else 128 + ending)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_javascript_example_passes(examples):
    with Peer(["node", str(examples / "peer.js")], 60) as peer:
        report = run_checks(peer, Settings()).model_dump()
    ops = "gap", "evaluate", "best_response", "surrogate", "sbsm"
    assert statuses(report) == dict.fromkeys(ops, "passed")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("implementation", "known", "passes", "complaint"),
    [
        (NO_NORM, {"maximin": "no cone solver"}, True, None),
        (NO_NORM, {"maximin-values": "no cone solver"}, False, None),
        (NO_NORM, {"maximin": "x", "maximin-relabelling": "x"}, False, "it passes now"),
        (ONLY_MAXIMIN, {"maximin": "no cone solver"}, False, "it passes now"),
        (ONLY_MAXIMIN, {"pmvi": "not written"}, False, "no such op"),
        (NO_TINY, {"maximin: a scale of 1e-13": "underflow"}, True, None),
        (NO_TINY, {"maximin: a scale of 1e-9": "underflow"}, False, None),
        (NO_NORM, {"maximin: weights": "no cone solver"}, False, None),
        (ONLY_MAXIMIN, {"maximin: weights": "no cone solver"}, False, "no case of that name fails"),
    ],
)
def test_known_failures_excuse_only_what_fails(implementation, known, passes, complaint):
    report = run_checks(Peer(implementation), Settings(known=known, shrink=0))
    assert report.passed == passes
    assert [complaint in problem for problem in report.problems] == [True] * bool(complaint)


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (read_known, "sbmm", "not TOML"),
        (read_known, 'smbm = "typo"', "'smbm' is no op"),
        (read_known, 'sbmm = ""', "needs a reason"),
        (read_known, "format = 2", "not of format 1"),
        (read_known, "format = 0x" + "f" * 5000, "not of format 1"),
        (read_known, "sbmm = " + "9" * 5000, "not TOML"),
        (read_known, "sbmm = " + "[" * 5000, "not TOML"),
        (read_known, "a" + ".a" * 10**5 + " = 1", "too large"),
        (read_witness, "[" * 10**5, "nested too deeply"),
        (read_witness, '{"step": ' + "9" * 5000 + "}", "5000 digits"),
        (read_witness, '{"op": "gap", "op": "sbmm"}', "'op' is given twice"),
        (read_witness, "{}", "op: Field required"),
        (read_witness, '{"format": 2}', "format: Input should be 1"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(read, text, words, tmp_path):
    (tmp_path / "file").write_text(text, encoding="utf-8-sig")
    with pytest.raises(InputError, match=words):
        read(tmp_path / "file")


@parametrize_with_checks([ONLY_MAXIMIN])
def test_the_decorator_runs_the_ops_that_are_there(implementation, check):
    if check.op == "maximin":
        check(implementation)
    else:
        with pytest.raises(pytest.skip.Exception, match=f"has no {check.op}"):
            check(implementation)


@pytest.mark.slow
def test_the_decorator_fails_and_expects_failures(tmp_path):
    def maximin_check(**options):
        tests = parametrize_with_checks([NO_NORM], **options).args[1]
        return next(test.values[1] for test in tests if test.id.endswith("-maximin"))

    with pytest.raises(pytest.fail.Exception, match="leaves out the norm"):
        maximin_check()(NO_NORM)
    with pytest.raises(pytest.fail.Exception, match="nothing was checked"):
        maximin_check()(object())
    (tmp_path / "known.toml").write_text('maximin = "no cone solver"')
    with pytest.raises(pytest.xfail.Exception, match="no cone solver"):
        maximin_check(known_failures=tmp_path / "known.toml")(NO_NORM)
    with pytest.raises(pytest.fail.Exception, match="stale"):
        maximin_check(known_failures=tmp_path / "known.toml")(ONLY_MAXIMIN)


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    write_vectors(folder)
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in folder.iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize("op", COMPARED)
def test_vectors_fit_their_schema(op, vectors):
    validator = jsonschema.Draft202012Validator(vectors["schema"])
    file = vectors[op] | {"cases": vectors[op]["cases"][:2]}
    validator.validate(file)
    assert not validator.is_valid(file | {"cases": [file["cases"][0] | {"args": {}}]})


@pytest.mark.slow
@pytest.mark.parametrize("op", ["maximin", "sbmm", "sbsm", "unilateral_coefficient"])
def test_vectors_are_enough_to_judge_an_answer(op, vectors, plain):
    """Follows the docs, and uses nothing of the oracle's judging."""
    for case in vectors[op]["cases"][::3]:
        args, expected = read_arguments(op, case["args"]), case["expected"]
        answer = getattr(plain(), op)(**args)
        pairs = [
            (answer[key], np.inf if value is None else value) for key, value in expected.items()
        ]
        for stage, mix, sign, key in zip(
            case.get("stages", []), answer.get("strategy", []), (1, -1), expected, strict=False
        ):
            norms = np.linalg.norm(mix[..., None] * stage["weights"], axis=-2)
            secured = sign * ((mix[..., None] * stage["payoffs"]).sum(-2) - norms).min(-1)
            pairs.append((secured.clip(0, np.arange(len(mix), 0, -1)[:, None]), expected[key]))
        if op == "sbsm":
            index = [one is answer["strategy"] for one in args["candidates"]].index(True)
            pairs.append((case["surrogates"][index], expected["surrogate"]))
        tolerance = case["tolerance"]
        for got, wanted in pairs:
            np.testing.assert_allclose(got, wanted, tolerance["relative"], tolerance["absolute"])
