"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nashcheck.profiles import Profile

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
    return click.option(
        "--out", type=FOLDER, default=default, metavar="DIR", help="Folder for the results."
    )


def clearing(clear: Callable[[Path, dict[str, Any]], None]) -> type[click.Command]:
    """A command class that calls `clear(out, options)` first, even if an option is then refused.

    `options` holds what could be read of them. `--help` and `--list` clear nothing.
    """

    class Clearing(click.Command):
        def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
            if not ctx.resilient_parsing:
                lenient = self.make_context(
                    ctx.info_name, [*args], resilient_parsing=True, ignore_unknown_options=True
                )
                own_words = args[: args.index("--")] if "--" in args else args
                if lenient.params.get("out") and not {"--help", "--list"} & set(own_words):
                    clear(Path(lenient.params["out"]), lenient.params)
            return super().parse_args(ctx, args)

    return Clearing
