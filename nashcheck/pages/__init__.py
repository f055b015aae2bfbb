"""The frame that every HTML page shares. Pages are single files that work offline."""

from pathlib import Path
from typing import Any

import jinja2


def render(template: Path, **context: Any) -> str:
    """Fill a template, which may extend "page.html". All text is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template.name).render(**context)
