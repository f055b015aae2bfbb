"""A paper of one's own: `init`, its report, and what is said about a slip in its files."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from nashcheck.claims.papers import check_files, read_claims, read_paper, shipped_folders
from nashcheck.suite import write_starter
from nashcheck.suite.contents import load_suite
from reference_impl import InputError

PAGES = "report.json", "report.html", "report.md", "report.tex"


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    write_starter(tmp_path / "mine")
    edit(tmp_path / "mine" / "paper.toml", "# Write", "quick_evaluations = 200\n# Write")
    return tmp_path / "mine"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def pages_in(folder):
    return {name: (folder / name).read_text(encoding="utf-8") for name in PAGES}


@pytest.mark.slow
def test_a_new_paper_passes_and_its_report_is_wholly_its_own(nashcheck_command, tmp_path):
    tmp_path = tmp_path / "drafts [2]"
    tmp_path.mkdir()
    assert nashcheck_command("init", "my paper", cwd=tmp_path).returncode == 0
    done = nashcheck_command("verify", "--suite", "my paper", cwd=tmp_path)
    pages = pages_in(tmp_path / "nashcheck-out")
    report = json.loads(pages["report.json"])
    assert (done.returncode, report["complete"]) == (0, True)
    checked = {claim["evidence"][0]["kind"]: claim["verdict"] for claim in report["claims"]}
    assert checked == dict.fromkeys(["generated", "monte_carlo", "rate"], "supported")
    assert report["claims"][0]["evidence"][0]["non_vacuous"] >= 400

    for name, page in pages.items():
        words = re.sub(r"base64,[^\"]*", "", page)
        assert "Greedy play from a log of pulls" in words
        assert not re.search(r"Cui|Zhong|arXiv|PMVI|SBMM|\bcd-|is partial", words), name
    assert 'id="graph"' in pages["report.html"]


def test_init_overwrites_nothing(nashcheck_command, tmp_path):
    (tmp_path / "claims.toml").write_text("mine")
    done = nashcheck_command("init", ".", cwd=tmp_path)
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (2, ["claims.toml"])
    assert (tmp_path / "claims.toml").read_text() == "mine"


@pytest.mark.slow
def test_a_failed_claim_leads_each_page_and_its_dataclass_replays(nashcheck_command, paper):
    edit(paper / "test_claims.py", "at_most(loss, 2 * error", "at_most(loss, 1.9 * error")
    with (paper / "claims.toml").open("a") as claims:
        claims.write(
            '[corollary]\nstatement = "So."\nwhy_not_checkable = "No."\nrests_on = ["root-n"]'
        )
    done = nashcheck_command("verify", "--suite", "mine", cwd=paper.parent)
    pages = pages_in(paper.parent / "nashcheck-out")
    report = json.loads(pages["report.json"])
    [failure] = report["failures"]
    assert (done.returncode, failure["affects"]) == (1, ["root-n", "corollary"])
    flagged = [claim["id"] for claim in report["claims"] if claim["failed_premises"]]
    assert flagged == ["root-n", "corollary"]
    for page in done.stdout, *pages.values():
        assert re.search(r'means(":|:)', page).start() < page.index("hoeffding")
    for page in done.stdout, pages["report.html"], pages["report.md"], pages["report.tex"]:
        assert "rests on the failed" in page

    replay = shlex.split(failure["check"]["replay"])[1:]
    again = nashcheck_command(*replay, cwd=paper.parent)
    assert (again.returncode, failure["check"]["message"] in again.stdout) == (1, True)
    edit(paper / "test_claims.py", "at_most(loss, 1.9 * error", "at_most(loss, 2 * error")
    assert nashcheck_command(*replay, cwd=paper.parent).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("page", ["papers.md", "search.md"])
def test_the_manuals_examples_are_a_paper_that_passes(nashcheck_command, tmp_path, page):
    manual = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    (tmp_path / "test_manual.py").write_text("\n".join(blocks), encoding="utf-8")
    (tmp_path / "paper.toml").write_text('title = "T"\nquick_cases = 100\nquick_evaluations = 300')
    done = nashcheck_command("verify", "--suite", ".", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_plain_pytest_finds_the_paper(paper):
    command = [sys.executable, "-m", "pytest", "-p", "nashcheck.suite.plugin", "-k", "hoeffding"]
    done = subprocess.run(command, cwd=paper, capture_output=True, text=True)
    assert "claims: 1 supported;" in done.stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("paper.toml", "title", "titel", "paper.toml has no field 'titel'; the nearest are title"),
        ("paper.toml", '["Your name"]', '"Me"', "paper.toml: authors: Input should be a list"),
        ("paper.toml", "source =", 'checks = ["chekcs"]\nsource =', "there is no 'chekcs'"),
        ("paper.toml", '"Draft"', "Draft", "paper.toml is not valid TOML: .*line 4"),
        ("paper.toml", "source = ", "source =\xa0", r"source =\\xa0"),
        ("paper.toml", '"Draft"', "[" * 5000, "nested too deeply"),
        ("paper.toml", "source", "a." * 100_000 + "a", "nested too deeply"),
        ("paper.toml", '"Draft"', "9" * 5000, "not valid TOML"),
        ("paper.toml", '"Draft"', r'"$\alpha$"', "between single quotes"),
        ("paper.toml", '"Draft"', r'"$\theta$"', "source: a backslash was read as an escape"),
        ("claims.toml", "statement =", "statment =", r"\[greedy-loss\] has no field 'statment'"),
        ("claims.toml", "statement =", "remark =", r"\[greedy-loss\]: statement: Field required"),
        ("claims.toml", "[hoeffding]", "[lemma-3.1]", "An id with a dot needs quotes"),
        ("claims.toml", "[hoeffding]", "[[hoeffding]]", "hoeffding: a claim is one table"),
        (
            "claims.toml",
            '"hoeffding"]',
            '"hoefding"]',
            "rests on 'hoefding'.*nearest are hoeffding",
        ),
        ("claims.toml", '"hoeffding"]', '"root-n"]', "rests on itself: root-n → root-n"),
        (
            "test_claims.py",
            '"hoeffding"',
            '"hoefding"',
            "no claim 'hoefding'; the nearest are hoef",
        ),
        ("test_claims.py", "import numpy", "import nmupy", r"did not load: .*line 15"),
        (
            "test_claims.py",
            "DELTA =",
            "from nashcheck.checking import Claim\nA = Claim(id='root-n', statement='')\nDELTA =",
            "two claims have the id 'root-n'",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_slip_is_named(paper, file, old, new, message):
    edit(paper / file, old, new)
    with pytest.raises(InputError, match=message):
        load_suite((paper,))


@pytest.mark.parametrize(
    ("file", "message"), [("paper.toml", "has no paper.toml"), ("test_claims.py", "has no check")]
)
def test_a_missing_file_is_named(paper, file, message):
    (paper / file).unlink()
    with pytest.raises(InputError, match=message):
        load_suite((paper,))


def test_a_file_from_windows_is_read_or_its_encoding_is_blamed(paper):
    text = 'title = "Zoë"\r\nsource = """two\r\nlines"""\r\n'
    (paper / "paper.toml").write_bytes(text.encode("utf-8-sig"))
    assert (read_paper(paper).title, read_paper(paper).source) == ("Zoë", "two\nlines")
    for encoding in "utf-16", "cp1252":
        (paper / "paper.toml").write_bytes(text.encode(encoding))
        with pytest.raises(InputError, match="save it as UTF-8"):
            read_paper(paper)


def test_a_paper_may_rest_on_a_shipped_claim_without_taking_it_in(paper):
    edit(paper / "claims.toml", '"hoeffding"]', '"cd-lemma-20"]')
    assert list(load_suite((paper,)).claims) == ["greedy-loss", "hoeffding", "root-n"]


def test_checks_are_found_in_folders_but_not_in_environments(paper):
    for name in "more/test_a.py", "env/lib/test_b.py", "env/pyvenv.cfg", ".old/test_c.py":
        (paper / name).parent.mkdir(parents=True, exist_ok=True)
        (paper / name).touch()
    assert [file.name for file in check_files(paper)] == ["test_a.py", "test_claims.py"]


def test_two_papers_cannot_share_a_siblings_name(paper, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "check.py").write_text(
        "import helper_of_a_paper\nfrom nashcheck.checking import *\n"
        "@exact(Claim(id='other', statement=''))\ndef test_other(): yield"
    )
    for folder in paper, other:
        (folder / "helper_of_a_paper.py").touch()
    with pytest.raises(InputError, match=r"two folders have a helper_of_a_paper\.py"):
        load_suite((paper, other / "check.py"))


@pytest.mark.parametrize("folder", shipped_folders(), ids=lambda folder: folder.name)
def test_a_shipped_paper_loads_alone_as_a_users_would(folder):
    suite = load_suite((folder,))
    checked = {name for check in suite.checks for name in check.claim_ids}
    assert list(suite.claims.values()) == read_claims(folder)
    assert all(name in checked or one.why_not_checkable for name, one in suite.claims.items())
    assert all(suite.claims.keys() & check.claim_ids for check in suite.checks)
