"""cvc5 rechecks Z3's steps, and `--export-steps` hands them to any other solver."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import z3

from nashcheck.files import MANIFEST
from nashcheck.proving import Symbol, have, proof, proofs, rechecking, statement, variables, variant
from nashcheck.report.folder import read_report
from nashcheck.report.terminal import render_text
from nashcheck.report.wording import extent
from nashcheck.reproducibility import Profile

CITED = Path(__file__).with_name("cited.py")

x, y = variables("x y")
is_above = have(x**2 + y**2 >= 2 * x * y)


def run(profile, *reasons):
    goal = statement("goal", x**2 + y**2 + 1 > 2 * x * y)
    controls = [variant("false", x**2 > 1)]
    return proof(goal, controls=controls)(lambda: [is_above, reasons]).run(profile, 0)


def answer(text):
    """What a fresh Z3 prints for a file."""
    context = z3.Context()
    return z3.Z3_eval_smtlib2_string(context.ref(), text).strip()


def test_only_the_full_profile_asks_cvc5():
    assert run(Profile.QUICK).derivation.rechecked is None
    evidence = run(Profile.FULL)
    assert (evidence.status, evidence.derivation.rechecked) == ("passed", 2)
    assert "2 steps checked by the solver and confirmed by cvc5" in extent(evidence)


def test_a_step_that_z3_wrongly_accepts_fails_the_proof(monkeypatch):
    false, decide = have(x**2 >= x), proofs.decide

    def mistaken(premises, goal, *methods):
        found = decide(premises, goal, *methods)
        return replace(found, outcome="proved") if goal is false.formula else found

    monkeypatch.setattr(proofs, "decide", mistaken)
    evidence = run(Profile.FULL, false)
    assert evidence.status == "failed"
    assert "Z3 finds that this follows, but cvc5 does not: x ≤ x²" in evidence.message


def test_a_step_on_which_cvc5_gives_up_is_not_confirmed(monkeypatch):
    monkeypatch.setattr(rechecking, "LIMIT", 1)
    evidence = run(Profile.FULL)
    assert (evidence.status, evidence.derivation.rechecked) == ("passed", 0)
    assert str(is_above.formula) in evidence.derivation.unconfirmed
    assert "cvc5 confirmed 0 and gave up on 2" in extent(evidence)


@pytest.mark.parametrize("line_break", ["\n", "\r", "\u2028", "\0"], ids=ascii)
def test_an_authors_text_stays_inside_comments(line_break):
    name = f"../a{line_break}(assert false)"
    files = rechecking.step_files(name, name, [have(Symbol(name)() > 0), is_above])
    assert [*map(answer, files.values())] == ["sat", "unsat"]
    for file, text in files.items():
        assert re.fullmatch(rechecking.FILE_NAME, file)
        assert all(line[0] == ";" for line in text.splitlines() if "assert false" in line)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no lock on the manifest")
def test_workers_can_export_to_one_folder_at_once(tmp_path):
    output = rechecking.steps_output(tmp_path)
    batches = [rechecking.step_files("claim", str(proof), [is_above] * 10) for proof in range(8)]
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(output.write_all, batches))
    assert len(output.own_files()) == 80
    output.clear()
    assert not list(tmp_path.iterdir())


@pytest.fixture
def export(nashcheck_command, tmp_path):
    def verify(*options, suite=CITED):
        folders = "--out", "out", "--export-steps", "out"
        return nashcheck_command("verify", "--suite", suite, *folders, *options, cwd=tmp_path)

    return verify


def steps_in(folder):
    return sorted((folder / "out").glob("*.smt2"))


@pytest.mark.slow
def test_every_step_that_ran_is_exported_and_earlier_ones_are_removed(export, tmp_path):
    printed = export("--profile", "full").stdout
    report = read_report(tmp_path / "out" / "report.json")
    derivations = [item.derivation for claim in report.claims for item in claim.evidence]
    files = steps_in(tmp_path)
    assert len(files) == sum(one.steps for one in derivations) >= 5
    assert f"Steps: {len(files)} in out" in printed
    assert {answer(one.read_text("utf-8")) for one in files} == {"unsat"}
    assert all(one.rechecked == one.steps for one in derivations)

    assert "gave up" not in printed
    derivations[0].unconfirmed = ["a step"]
    assert "cvc5 gave up on some steps" in render_text(report, each_claim=False)

    (mine := tmp_path / "out" / "mine.smt2").write_text("")
    assert export("--claim", "theorem").returncode == 0
    assert {one.name.split(".")[0] for one in steps_in(tmp_path)} == {"theorem", "lemma", mine.stem}


@pytest.mark.slow
def test_a_failed_proof_from_outside_the_suite_is_exported_too(export, tmp_path):
    other = CITED.read_text("utf-8").replace("[added, written_out]", "[added]")
    (tmp_path / "other.py").write_text(other, "utf-8")
    (tmp_path / "test_own.py").write_text("from other import test_theorem, theorem\n", "utf-8")
    export(suite="test_own.py")
    found = {(one.name.split(".")[0], answer(one.read_text("utf-8"))) for one in steps_in(tmp_path)}
    assert found == {("theorem", "unsat"), ("lemma", "sat")}


@pytest.mark.slow
def test_an_edited_step_is_in_the_way_and_nothing_changes(export, tmp_path):
    export("--claim", "lemma")
    steps_in(tmp_path)[0].write_text("; edited")
    before = {one: one.read_bytes() for one in (tmp_path / "out").iterdir()}
    refused = export("--claim", "lemma")
    assert refused.returncode == 2
    assert "is in the way" in refused.stderr
    assert {one: one.read_bytes() for one in (tmp_path / "out").iterdir()} == before
    assert tmp_path / "out" / MANIFEST in before
