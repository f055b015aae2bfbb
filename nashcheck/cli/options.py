"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from nashcheck.reproducibility import Profile

DEFAULT_OUT = Path("nashcheck-out")

PATH = click.Path(path_type=Path)
FOLDER = click.Path(path_type=Path, file_okay=False)
EXISTING_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)

profile_option = click.option(
    "--profile",
    type=click.Choice(Profile, case_sensitive=False),
    default=Profile.QUICK,
    show_default=False,
    help="How much work to do.  [default: quick]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of all that is random."
)
json_option = click.option("--json", is_flag=True, help="Print JSON alone on standard output.")


def out_option(default: Path = DEFAULT_OUT) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The option `--out DIR`, with this default."""
    return click.option(
        "--out", type=FOLDER, default=default, metavar="DIR", help="Folder for the results."
    )
