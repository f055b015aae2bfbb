"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from nashcheck.profiles import Profile

DEFAULT_OUT = Path("nashcheck-out")

ProfileOption = Annotated[Profile, typer.Option(help="How much work to do.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Seed of all that is random.")]
Out = Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Folder for the results.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]


def clearing(clear: Callable[[Path, dict[str, Any]], None]) -> type[TyperCommand]:
    """A command class that calls `clear(out, options)` first, even if an option is then refused.

    `options` holds what could be read of them. `--help` and `--list` clear nothing.
    """

    class Clearing(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            if not ctx.resilient_parsing:
                lenient = self.make_context(
                    ctx.info_name, [*args], resilient_parsing=True, ignore_unknown_options=True
                )
                own_words = args[: args.index("--")] if "--" in args else args
                if lenient.params.get("out") and not {"--help", "--list"} & set(own_words):
                    clear(Path(lenient.params["out"]), lenient.params)
            return super().parse_args(ctx, args)

    return Clearing
