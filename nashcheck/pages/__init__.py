"""The frame that every HTML page shares. Pages are single files that work offline."""

from pathlib import Path
from typing import Any

import jinja2
from jinja2.ext import Extension


class Unindented(Extension):
    """Strips a template's indentation, which a page would repeat thousands of times."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return "\n".join(line.lstrip() for line in source.splitlines())


def render(template: Path, **context: Any) -> str:
    """Fill a template, which may extend "page.html". All text is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        extensions=[Unindented],
    )
    return environment.get_template(template.name).render(**context)
