"""Nothing old passes for new, nothing of the user's is lost, and released files still open."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from nashcheck.files import Output
from nashcheck.oracle import reference, vectors
from nashcheck.oracle.examination import Settings, examine
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import COMPARED
from nashcheck.oracle.results import read_witness
from nashcheck.oracle.wire import read_arguments
from reference_impl import InputError
from tests.oracle.faulty_learners import FAULTY
from tests.oracle.test_own_bonus import WEAK_BONUSES, point_wise

RELEASE = Path(__file__).with_name("release_0_1_0")
"""Witnesses of a peer whose values were 0.1% too large, and the first vector of each op."""

OLD = {"check.json", "check.html", "witness-gap.json", "witness-maximin.json"}
USERS = {"witness-gap-kept.json", "notes.txt"}
SOUND = "nashcheck.oracle:reference"


@pytest.fixture
def out(tmp_path):
    """A folder with an earlier run's results, a replay's, and files of the user's."""
    folder = tmp_path / "nashcheck-out"
    for name in OLD:
        source = RELEASE / (name if name.startswith("witness") else "gap.json")
        Output(folder, "check").write(name, source.read_bytes())
    Output(folder / "replay", "check").write("check.json", "{}")
    for name in USERS:
        shutil.copy(RELEASE / "witness-gap.json", folder / name)
    return folder


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", ["absent:Mine", f"--known-failures absent.toml {SOUND}", f"--sede 1 {SOUND}", ""]
)
def test_a_refused_check_keeps_the_old_results(words, out, nashcheck_command):
    assert nashcheck_command("check", *words.split(), cwd=out.parent).returncode == 2
    assert files_in(out) == {*OLD, *USERS, "replay/check.json"}


@pytest.mark.slow
def test_a_passing_check_leaves_no_old_witness(out, cli):
    assert cli("check", "--op", "maximin", SOUND).exit_code == 0
    assert files_in(out) == {"check.json", "check.html", *USERS}


@pytest.mark.slow
def test_a_replay_keeps_the_witnesses_beside_the_one_that_it_reads(out, cli):
    assert cli("check", "--replay", str(out / "witness-gap.json"), SOUND).exit_code == 0
    assert files_in(out) == OLD | USERS
    assert json.loads((out / "check.json").read_bytes())["passed"]


def test_a_replay_does_not_ignore_another_op(cli):
    run = cli("check", "--op", "sbmm", "--replay", str(RELEASE / "witness-gap.json"), SOUND)
    assert run.exit_code == 2
    assert "for gap alone" in run.stderr


@pytest.mark.slow
def test_an_output_name_need_not_be_utf8(tmp_path, nashcheck_command):
    name = os.fsdecode(b"caf\xe9")
    (tmp_path / "mine.py").write_text("def maximin(**args): return {}")
    done = nashcheck_command("check", "--shrink=0", "--out", name, "mine:", cwd=tmp_path)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    witness = tmp_path / name / "witness-maximin.json"
    assert json.loads(witness.read_bytes())["file"] == f"{name}/witness-maximin.json"
    assert read_witness(witness)[0].op == "maximin"


def test_a_failed_export_leaves_no_old_vectors(cli, tmp_path, monkeypatch):
    Output(tmp_path, "vectors").write("gap.json", "{}")
    monkeypatch.setattr(vectors, "designed_cases", lambda op, seed: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli("vectors", "--out", ".")
    assert files_in(tmp_path) == set()


@pytest.mark.parametrize("name", ["gap.json", "schema.json"])
def test_an_export_stops_at_a_file_of_the_users(name, cli, tmp_path):
    (tmp_path / name).write_text('{"gap": 0.5}')
    with pytest.raises(InputError, match=f"{name} is in the way"):
        cli("vectors", "--out", ".")
    assert (tmp_path / name).read_text() == '{"gap": 0.5}'


def test_an_unknown_field_of_a_witness_is_refused(tmp_path):
    witness = json.loads((RELEASE / "witness-gap.json").read_bytes())
    (tmp_path / "edited.json").write_text(json.dumps(witness | {"discount": 0.5}))
    with pytest.raises(InputError, match="discount"):
        read_witness(tmp_path / "edited.json")


def assert_same_values(op, answer, expected):
    for name in COMPARED[op].values:
        np.testing.assert_allclose(answer[name], expected[name], rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("op", COMPARED)
def test_a_released_witness_opens_with_the_same_expected_values(op):
    path = RELEASE / f"witness-{op}.json"
    assert_same_values(
        op, read_witness(path)[0].expected, json.loads(path.read_bytes())["expected"]
    )


@pytest.mark.parametrize("op", COMPARED)
def test_a_released_vector_still_holds(op):
    (case,) = json.loads((RELEASE / f"{op}.json").read_bytes())["cases"]
    answer = getattr(reference, op)(**read_arguments(op, case["args"]))
    assert_same_values(op, answer, case["expected"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("own_bonus", point_wise(WEAK_BONUSES["half"])),
        ("learn_zero_sum", FAULTY["trusts_thin_cells"][1]),
        ("learn_zero_sum-bound", FAULTY["bound_a_tenth_of_hoeffdings"][1]),
        ("learn", FAULTY["pessimistic_about_deviations_too"][1]),
    ],
)
def test_a_witness_of_0_2_0_fails_the_peer_that_made_it_and_passes_the_reference(name, peer):
    only, seed = read_witness(Path(__file__).with_name("release_0_2_0") / f"witness-{name}.json")
    faulty = Peer(SimpleNamespace(**{only.op: peer}))
    assert examine(faulty, only.op, Settings(seed), only).witness.case == only.name
    assert examine(Peer(reference), only.op, Settings(seed), only).status == "passed"
