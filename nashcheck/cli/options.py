"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from nashcheck.profiles import Profile

DEFAULT_OUT = Path("nashcheck-out")

ProfileOption = Annotated[Profile, typer.Option(help="How much work to do.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Seed of all that is random.")]
Out = Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Folder for the results.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
