"""The report's files."""

from pathlib import Path

from nashcheck.files import write_text
from nashcheck.report.model import Report


def write_report(report: Report, folder: Path) -> None:
    text = report.model_dump_json(indent=1)
    write_text(folder / "report.json", text + "\n")
