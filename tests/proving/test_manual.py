"""The manual's worked proofs are proved, and fail after the slips that it names."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def claim_of(folder, page, old="", new=""):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    code = "".join(re.findall(r"^```python\n(.*?)^```$", text, re.MULTILINE | re.DOTALL))
    assert old in code
    (folder / "test_page.py").write_text(code.replace(old, new), encoding="utf-8")
    command = [sys.executable, "-m", "nashcheck", "verify", "--suite=test_page.py", "--out=out"]
    subprocess.run(command, cwd=folder, check=False, capture_output=True)
    [claim] = json.loads((folder / "out" / "report.json").read_bytes())["claims"]
    return claim


@pytest.mark.parametrize("page", ["proofs.md", "probability.md"])
def test_a_worked_example_is_proved_with_no_axiom(tmp_path, page):
    claim = claim_of(tmp_path, page)
    assert (claim["verdict"], claim["proof"]["axioms"]) == ("proved", [])


@pytest.mark.parametrize(
    ("page", "old", "new", "cause"),
    [
        ("proofs.md", "table[h + 1]", "table[min(h + 2, len(rewards))]", "the code breaks"),
        ("probability.md", "target = paid + V(h + 1,", "target = paid + V(h,", "V̲"),
        ("probability.md", '"tuples"', '"episodes"', "V̲"),
        ("probability.md", "odds = 2 * H * S * A", "odds = 2 * H * S", "Pr"),
    ],
    ids=["a bug", "a value of the same step", "episodes", "no union over the actions"],
)
def test_a_slip_fails_it(tmp_path, page, old, new, cause):
    claim = claim_of(tmp_path, page, old, new)
    assert claim["verdict"] == "failed"
    assert cause in claim["evidence"][0]["message"]
