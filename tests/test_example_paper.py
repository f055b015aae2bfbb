"""The example paper in examples/bernstein passes, and its report holds its own claims alone."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

PAPER = Path(__file__).parents[1] / "examples" / "bernstein"


@pytest.mark.slow
def test_the_bernstein_paper_is_supported(tmp_path):
    command = [sys.executable, "-m", "nashcheck", "verify", "--suite", PAPER, "--out", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr

    claims = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))["claims"]
    assert {claim["id"]: claim["verdict"] for claim in claims} == {
        "good-event": "proved",
        "pessimism": "supported",
        "rate": "supported",
    }
    heading = (tmp_path / "report.md").read_text(encoding="utf-8").splitlines()[0]
    assert heading == "# Pessimistic value iteration with a Bernstein penalty"
