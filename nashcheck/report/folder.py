"""A report's files: writing them, and clearing an earlier run's without touching a user's."""

import re
import shlex
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from nashcheck.claims.evidence import Witness
from nashcheck.files import discard, write_text
from nashcheck.report.model import Report

SIGNATURES = {
    "report.json": '"false_alarm_budget":',
    "report.html": "· nashcheck</title>",
    "report.md": "[report.html](report.html) has the evidence.",
    "report.tex": "% Written by nashcheck verify",
}
"""What tells each file of a report from a user's own of that name."""


def discard_report(folder: Path, replayed: Path | None = None) -> None:
    """Remove an earlier report and its witnesses, except for one that is about to be replayed."""
    pages = [folder / name for name in SIGNATURES if _is_page(folder / name)]
    witnesses = filter(_is_saved_witness, folder.glob("witnesses/test_*.json"))
    discard([*pages, *witnesses], [replayed] if replayed else [])


def require_room(folder: Path) -> None:
    for path in (folder / name for name in SIGNATURES):
        if path.exists() and not _is_page(path):
            raise FileExistsError(f"{path} is not from verify: move it, or choose another --out")


def write_report(report: Report, folder: Path, replayed: Path | None = None) -> None:
    """The pages are rendered from the JSON text, and from nothing else."""
    from nashcheck.report.html import render_html
    from nashcheck.report.markdown import render_markdown
    from nashcheck.report.tex import render_tex

    require_room(folder)
    discard_report(folder, replayed)
    _save_witnesses(report, folder / "witnesses")
    text = report.model_dump_json() + "\n"
    saved = Report.model_validate_json(text)
    write_text(folder / "report.json", text)
    write_text(folder / "report.html", render_html(saved))
    write_text(folder / "report.md", render_markdown(saved))
    write_text(folder / "report.tex", render_tex(saved))


def read_report(path: Path) -> Report:
    return Report.model_validate_json(path.read_bytes())


def _save_witnesses(report: Report, folder: Path) -> None:
    """Each counterexample gets a file, which its replay command then names."""
    for item in {one.check.test: one.check for one in report.failures}.values():
        if item.witness is not None:
            text = item.witness.model_dump_json()
            stem = _stem(item.witness)
            paths = (folder / f"{stem}{f'.{k}' if k else ''}.json" for k in count())
            path = next(
                one for one in paths if not one.exists() or one.read_bytes() == text.encode()
            )
            write_text(path, text)
            item.replay += f" --replay {shlex.quote(str(path))}"


def _stem(witness: Witness) -> str:
    """Always with test_, which the stored witness of a refutation never has."""
    return "test_" + witness.check.removeprefix("test_")


def _is_page(path: Path) -> bool:
    return path.is_file() and SIGNATURES[path.name].encode() in path.read_bytes()


def _is_saved_witness(path: Path) -> bool:
    try:
        return re.sub(r"\.\d+$", "", path.stem) == _stem(
            Witness.model_validate_json(path.read_bytes())
        )
    except (ValidationError, IsADirectoryError):
        return False
