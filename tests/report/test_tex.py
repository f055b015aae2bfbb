"""report.tex compiles, and a user's text is printed as it was typed."""

import shutil
import subprocess
from pathlib import Path

import pytest

from nashcheck.claims.papers import Paper
from nashcheck.report.folder import read_report
from nashcheck.report.tex import render_tex

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("pdflatex") and shutil.which("pdftotext")),
        reason="pdflatex or pdftotext is not on PATH",
    ),
]

ROOT = Path(__file__).parents[2]
ORDINARY = r"5% of R&D_costs: #1 {a} ~b ^c <d> |e| \input{f} \end{document} [g] $5 or $6"
FORMULAS = [
    r"\hat δ ≤ 5% + é",
    r"\text{95\% of a_b} \text{ & c_d}",
    r"\begin{cases} a & b \\ c & d \end{cases}",
    r"\bm{x} \coloneqq \mathscr{F}",
    # Those from here on are slips, or no mathematics.
    r"\frac{a}{b",
    r"\frac{a}",
    r"x^a^b",
    r"a & b # $",
    r"\left x \right y",
    r"\begin{align} a \end{align}",
    r"\) \input{absent} \(",
    r"\def\par{}",
]


def compiled(folder, name="report"):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    text = subprocess.check_output(["pdftotext", f"{name}.pdf", "-"], cwd=folder)
    return " ".join(text.decode().split())


def write_failed_report(folder, *changes, title="A title"):
    """One failed claim with a witness, and a copy of it for each set of changes."""
    report = read_report(ROOT / "tests/checking/released/report.json")
    report.papers = [Paper(title=title, authors=(title,))]
    report.claims += [report.claims[0].model_copy(update=one) for one in changes]
    (folder / "report.tex").write_text(render_tex(report), encoding="ascii")


def test_the_published_report_compiles(tmp_path):
    report = read_report(ROOT / "reports/report.json")
    (tmp_path / "report.tex").write_text(render_tex(report), encoding="ascii")
    printed = compiled(tmp_path)
    assert all(claim.id in printed for claim in report.claims)
    assert "[U+" not in printed


def test_ordinary_text_is_printed_as_typed(tmp_path):
    fields = "id", "title", "place", "statement", "remark"
    greek = {"statement": "δ ≤ ε, for π̂ and V̲"}
    write_failed_report(tmp_path, dict.fromkeys(fields, ORDINARY), greek, title=ORDINARY)
    printed = compiled(tmp_path).replace(" ", "")
    assert printed.count(ORDINARY.replace(" ", "")) == 2 + len(fields)
    assert "δ≤ε" in printed


def test_formulas_and_slips_in_them_compile(tmp_path):
    write_failed_report(tmp_path, *({"maths": one, "title": f"${one}$"} for one in FORMULAS))
    assert r"\frac{a}{b" in compiled(tmp_path)


def test_every_character_compiles(tmp_path):
    codes = [*range(0x600), *range(0x1D00, 0x3100), *range(0x1D400, 0x1D800), 0x1F600]
    chunks = ("".join(map(chr, codes[first : first + 200])) for first in range(0, len(codes), 200))
    write_failed_report(tmp_path, *({"statement": " ".join(chunk)} for chunk in chunks))
    assert "[U+1F600]" in compiled(tmp_path)


def test_it_can_be_an_input_to_a_paper(tmp_path):
    write_failed_report(tmp_path, {"statement": 'Þórr said "a < b".'})
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}"
        r"\begin{document}Before. \appendix\input{report} After.\end{document}"
    )
    printed = compiled(tmp_path, "main")
    assert printed.index("Before.") < printed.index("Failed: halves") < printed.index("After.")
