"""The manual's examples print what it shows, its links lead somewhere, and its figures are right.

A page's `python` and `sh` blocks run in order, in a folder that holds only the examples and the
stored witnesses. `console` blocks are slow or need something else, and are not run.

- A block that starts with `# FILE` is saved as that file, or quotes it if it exists.
- An `sh` block must succeed, unless it ends with `# exits with status N`.
- A `text` block straight after a block that runs is its output, where `...` stands for anything.
  In `text numbers-vary`, a number stands for any numbers, since a search found them.
"""

import importlib
import json
import math
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^```(?P<language>python|sh|toml(?=\n# ))\n(?:# (?P<file>[\w/-]+\.\w+)\n)?(?P<code>.*?)^```$"
    r"(?:\n\n```text(?P<numbers_vary> numbers-vary)?\n(?P<output>.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)
NUMBERS = re.compile(r"\d[\d.,e-]*(?: \d[\d.,e-]*)*")
END_OF_BLOCK = "\f"
PRELUDE = """
def _shell(code, status):
    import subprocess
    assert subprocess.call(["sh", "-ec", code]) == status, code

def _file(name, text):
    import pathlib
    if not pathlib.Path(name).exists():
        pathlib.Path(name).write_text(text, encoding="utf-8")
    assert text in pathlib.Path(name).read_text(encoding="utf-8"), name
"""


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def blocks(page):
    return list(BLOCK.finditer(read(page)))


def as_python(block):
    code = block["code"]
    if block["file"]:
        return f"_file({block['file']!r}, {code!r})"
    if block["language"] == "sh":
        status = re.search(r"# exits with status (\d)$", code)
        return f"_shell({code!r}, {status[1] if status else 0})"
    return code


def shows(block, printed):
    def plain(text):
        words = " ".join(text.split())
        return NUMBERS.sub("N", words) if block["numbers_vary"] else words

    pieces = [re.escape(plain(piece)) for piece in block["output"].split("...")]
    return re.fullmatch(".*".join(pieces), plain(printed))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples_print_what_is_shown(page, tmp_path):
    for folder in "examples", "theorems/witnesses":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = f"\nprint({END_OF_BLOCK!r})\n".join(map(as_python, blocks(page)))
    (tmp_path / "page.py").write_text(PRELUDE + script, encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        [sys.executable, "-u", "page.py"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stdout + run.stderr
    for block, printed in zip(blocks(page), run.stdout.split(END_OF_BLOCK), strict=True):
        if block["output"]:
            assert shows(block, printed), f"Shown:\n{block['output']}\nPrinted:\n{printed}"


def anchors(page):
    """The headings' anchors, as GitHub makes them."""
    prose = re.sub(r"^```.*?^```$", "", read(page), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", read(page)):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), link
    folders = "benchmarks|examples|nashcheck|properties|reference_impl|tests|theorems|tools"
    named = re.findall(rf"`((?:{folders})/[\w./-]+)`", read(page))
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", read("README.md")))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_api_page_lists_the_public_names():
    rows = re.findall(r"^\| `(nashcheck[\w.]*)` \|(.*?)\|", read("docs/api.md"), re.MULTILINE)
    assert rows
    for module, names in rows:
        assert set(re.findall(r"`(\w+)`", names)) == set(importlib.import_module(module).__all__)


def assert_says(page, *phrases):
    text = " ".join(read(page).split())
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.fixture(scope="module")
def report():
    return json.loads(read("reports/report.json"))


@pytest.fixture(scope="module")
def claims(report):
    """The two papers' published claims, by id."""
    return {claim["id"]: claim for claim in report["claims"] if not claim["id"].startswith("nc-")}


def test_the_readme_counts_the_published_verdicts(claims):
    verdicts = Counter(claim["verdict"] for claim in claims.values())
    as_printed = verdicts["proved"] + verdicts["supported"]
    corrected = verdicts["refuted"] + verdicts["corrected"]
    proved = sum(claim["proof"]["complete"] for claim in claims.values() if claim["proof"])
    assert_says(
        "README.md",
        f"checks all {len(claims)} claims",
        f"Of the {len(claims)} claims, {as_printed} pass as printed, {corrected} pass once "
        f"corrected, and {verdicts['not_checkable']} cannot be checked.",
        f"{proved} are proved",
    )
    assert claims["cd-theorem-1"]["verdict"] == claims["cd-theorem-3"]["verdict"] == "proved"


def test_the_manual_has_the_published_findings(report, claims):
    findings = [claim["finding"] for claim in claims.values() if claim["finding"]]
    severities = Counter({one["id"]: one["severity"] for one in findings}.values())
    assert_says(
        "README.md",
        f"{severities.total()} causes: {severities['typo']} typos, {severities['corner']} corner "
        f"cases and [{severities['substantive']} substantive errors]",
    )
    for paper in report["papers"]:
        substantive = [
            one for one in paper["findings"].values() if one["severity"] == "substantive"
        ]
        assert_says("docs/errata.md", *(f"### {one['title']}" for one in substantive))


def test_only_pmvis_published_proof_is_conditional(claims):
    proofs = {name: claim["proof"] for name, claim in claims.items() if claim["proof"]}
    assert [name for name, proof in proofs.items() if not proof["complete"]] == ["pmvi-theorem"]
    assert not [name for name in proofs if "corollary" in name]
    assert_says("docs/proofs.md", "All are complete but that of PMVI's theorem")


@pytest.mark.parametrize(
    ("row", "names", "share"),
    [
        (
            "Propositions 3 and 5, Theorems 1 and 3, PMVI's theorem | 1/2",
            ["cd-prop-3", "cd-prop-5", "cd-theorem-1", "cd-theorem-3", "pmvi-theorem"],
            1 / 2,
        ),
        ("Theorem 4 | 1/(2√2)", ["cd-theorem-4"], 1 / (2 * math.sqrt(2))),
    ],
)
def test_the_derived_sharpness_is_the_published_one(claims, row, names, share):
    assert_says("docs/sharpness.md", row)
    for name in names:
        assert claims[name]["sharpness"]["ratio"] == pytest.approx(share, abs=0.02)


def test_the_errata_quote_the_published_counterexamples(claims):
    for name in "cd-lemma-12", "cd-lemma-26":
        [violation] = [one["violation"] for one in claims[name]["evidence"] if one["refutes"]]
        left, right = map(float, re.match(r"(\S+) ≤ (\S+)", violation).groups())
        assert 1 < left / right < 1.001
    assert_says("docs/errata.md", "by under 0.1%", "1.8 (m − 1)", "1e16 and 1e24 actions")
    assert "1.8 (m − 1)" in claims["cd-corollary-3"]["counterexample"]
    assert "1e16" in claims["cd-theorem-2"]["counterexample"]
    assert "1e24" in claims["cd-theorem-6"]["counterexample"]


def test_the_manual_has_the_published_slopes():
    experiments = json.loads(read("reports/rates/rates.json"))["experiments"]
    [headline] = [one for one in experiments if one["id"] == "sum-vs-product"]
    slopes = {fit["name"]: fit["slope"] for fit in headline["fits"]}
    assert_says(
        "README.md",
        f"(ΣA_j)^{slopes['product:sum']:.1f} (∏A_j)^{slopes['product:prod']:.1f}",
        f"(∏A_j)^{slopes['correlated:prod']:.1f}",
    )
    assert_says(
        "docs/rates.md",
        f"all {len(experiments)} experiments",
        f"on {headline['points']} games",
        f"{slopes['product:sum']:.2f} in the sum and {slopes['product:prod']:.2f} in the product",
        f"the exponent in the product is {slopes['correlated:prod']:.2f}",
    )


def test_the_mutation_page_has_the_published_score():
    published = json.loads(read("reports/mutation.json"))
    summary = published["summary"]
    kills = summary["killed_by"]
    low, high = summary["interval_95"]
    assert_says(
        "docs/mutation.md",
        f"**{summary['killed']} of {summary['mutants']} mutants**",
        f"interval of {low:.0%} to {high:.1%}",
        f"{kills['comparison']} came from a failed comparison or proof, {kills['control']} from",
        f"{kills['error']} from an error",
        f"at least {summary['killed'] - kills['error']} of {summary['mutants']}",
        f"{published['possible_changes']:,} possible changes",
        f"{published['drawn']['breaks']} changes broke the probe",
        f"{published['drawn']['changes nothing']} moved no number",
        f"CPU-seconds ({published['cap']:g})",
    )


def test_the_readme_sums_up_the_table_of_samples():
    """tests/test_sharp_bonuses.py measures that table again."""
    rows = re.findall(
        r"^\| [\d, ]+ \| (\S+) \|.*\| (\S+) \|$", read("docs/bonuses.md"), re.MULTILINE
    )
    powers = [round(math.log10(float(samples))) for samples, _ in rows]
    assert_says("README.md", f"1e{min(powers)} to 1e{max(powers)} samples", "over 10,000 times")
    assert min(int(saving.replace(",", "")) for _, saving in rows) > 10_000
