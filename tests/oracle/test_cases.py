"""The designed cases reach the places where faults hide, and stay within the protocol."""

import os
import subprocess
import sys

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.oracle.cases import cases_of, designed_cases
from nashcheck.oracle.protocol import COMPARED

ON_DATA = [op for op in COMPARED if "bonus" in COMPARED[op].arguments]


def counts_of(case):
    return case.args["data"]["next_counts"].sum(-1)


@pytest.mark.slow
@pytest.mark.parametrize("op", ON_DATA)
def test_counts_of_every_kind_occur(op, sweep_seed):
    counts = np.concatenate([counts_of(case).ravel() for case in designed_cases(op, sweep_seed)])
    assert {0, 1} <= set(counts)
    assert ((counts > 2**31) & (counts < 2**32)).any()
    assert counts.max() > 2**32


@pytest.mark.slow
@pytest.mark.parametrize("op", ["evaluate", "sbmm", "pmvi"])
def test_most_values_are_not_clipped_and_some_are(op, sweep_seed):
    cases = designed_cases(op, sweep_seed)
    clipped = [(case.expected["lower"] < 1e-9).mean() for case in cases]
    assert np.median(clipped) < 0.2
    assert 1 in clipped
    assert any(0 < share < 1 for share in clipped)


@pytest.mark.slow
@pytest.mark.parametrize("op", [op for op in COMPARED if op != "maximin"])
def test_shapes_of_every_kind_occur(op, sweep_seed):
    cases = designed_cases(op, sweep_seed)
    assert any((one.args.get("game") or one.args["data"])["initial_state"] for one in cases)
    assert any(len(set(one.sizes.actions)) > 1 for one in cases)
    players = {one.sizes.players for one in cases}
    assert players == ({2} if op in ("sbmm", "pmvi") else {2, 3, 4, 6})


def test_coefficients_peak_at_every_step_and_are_sometimes_infinite(sweep_seed):
    cases, peaks = designed_cases("unilateral_coefficient", sweep_seed), set()
    for case in cases:
        if (held := case.args["distribution"].reshape(case.sizes.cells)).all():
            game = ref.markov_game(**case.args["game"])
            ratios = ref.unilateral_occupancy(game, case.args["strategy"]) / held
            peaks.add(int(ratios.max((1, 2)).argmax()))
    assert {0, 1, 2, 3, 8} <= peaks
    assert any(case.expected["coefficient"] == np.inf for case in cases)


def test_cases_are_conditioned_as_the_protocol_promises(sweep_seed):
    assert max(counts_of(one).sum((1, 2, 3)).max() for one in cases_of("pmvi", sweep_seed)) <= 1e9


@pytest.mark.slow
def test_the_seed_decides_the_cases():
    first, again, other = (designed_cases.__wrapped__("gap", seed) for seed in (0, 0, 1))
    assert [case.json for case in first] == [case.json for case in again]
    assert not {case.json for case in first} & {case.json for case in other}


@pytest.mark.slow
def test_another_import_changes_no_case_and_hypothesis_keeps_its_home(tmp_path):
    (tmp_path / "unrelated.py").write_text(f"NUMBERS = {list(range(1000, 2000))}")
    script = """
from hypothesis import configuration
configuration.set_hypothesis_home_dir("home")
from nashcheck.oracle.cases import drawn_cases
print([case.json for op in ("gap", "maximin", "evaluate") for case in drawn_cases(op, 0)])
assert configuration.storage_directory().path.name == "home"
"""
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    alone, after = (
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
        for code in (script, "import unrelated" + script)
    )
    assert alone == after
