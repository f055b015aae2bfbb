"""The report's files. The pages are rendered from the JSON text, and from nothing else."""

from pathlib import Path

from nashcheck.files import write_text
from nashcheck.report.html import render_html
from nashcheck.report.markdown import render_markdown
from nashcheck.report.model import FILES, Report


def write_report(report: Report, folder: Path) -> None:
    text = report.model_dump_json(indent=1) + "\n"
    saved = Report.model_validate_json(text)
    for name, content in zip(
        FILES, (text, render_html(saved), render_markdown(saved)), strict=True
    ):
        write_text(folder / name, content)
