"""An author's own findings, from paper.toml to each format of the report."""

import json
import subprocess
import sys

import pytest

from nashcheck.suite.contents import load_suite
from reference_impl import InputError

CHECKS = """
from nashcheck.checking import *

@exact([Claim(id=name, statement="x ≤ x²", correction="Add 1/4.") for name in ("one", "two")])
def test_square():
    yield as_printed(at_most(0.5, 0.25))
    yield at_most([0.1, 0.5], [0.26, 0.5])

@exact(Claim(id="fine", statement="1 ≤ 4"))
def test_fine():
    yield at_most(1, 4)
    yield control("reversed", at_most(4, 1))
"""


def finding(name, claims, severity="substantive"):
    return (
        f'[findings.{name}]\ntitle = "Cause {name}"\nseverity = "{severity}"\n'
        f'claims = {claims}\nstands = "Large x is safe."\n'
    )


def paper(folder, *findings):
    (folder / "paper.toml").write_text('title = "Squares"\n' + "".join(findings))
    (folder / "test_squares.py").write_text(CHECKS, encoding="utf-8")
    return folder


@pytest.mark.slow
def test_every_format_leads_with_the_substantive_finding(tmp_path):
    paper(tmp_path, finding("slip", ["one"], "typo"), finding("grave", ["two"]))
    command = [sys.executable, "-m", "nashcheck", "verify", "--suite", ".", "--out", "out"]
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    claims = json.loads((tmp_path / "out/report.json").read_bytes())["claims"]
    assert {claim["id"]: claim["finding"] for claim in claims} == {
        "one": {"id": "slip", "severity": "typo"},
        "two": {"id": "grave", "severity": "substantive"},
        "fine": None,
    }
    assert printed.index("Cause grave") < printed.index("Large x is safe.") < printed.index("one:")
    for kind in ("html", "md", "tex"):
        page = (tmp_path / f"out/report.{kind}").read_text(encoding="utf-8")
        assert "There 0.5 " in page  # the evidence against a printed statement with no witness
        assert all(count in page for count in ("1 substantive", "1 typo"))
        assert page.index("Cause grave") < page.index("Large x is safe") < page.index("Cause slip")


@pytest.mark.parametrize(
    ("findings", "message"),
    [
        ([finding("a", ["onee"])], "'onee', which is no claim; the nearest are one"),
        ([finding("a", ["fine"])], "'fine', which has no `correction`"),
        ([finding("a", ["one"]), finding("b", ["one"])], r"so does \[findings.a\]"),
        ([finding("a", ["one"], "slight")], "findings.a.severity: .*'corner' or 'typo'"),
        ([finding("a", [])], "findings.a.claims"),
        (
            [finding("a", ["one"]) + r'cause = "A lost $\beta$"'],
            "a backslash was read as an escape",
        ),
    ],
)
def test_a_faulty_finding_is_named(tmp_path, findings, message):
    with pytest.raises(InputError, match=message):
        load_suite((paper(tmp_path, *findings),))
