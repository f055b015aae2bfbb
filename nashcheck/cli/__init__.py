"""The command line. Commands import their heavy libraries only when they run."""

import os
import sys
from typing import Annotated

import typer

from nashcheck.cli import logs, oracle, rates, verify

READER_GONE = 141
"""The status that a shell gives to a program whose output pipe was closed."""

app = typer.Typer(
    help="Check the theory of offline multi-agent reinforcement learning, and put it to work.",
    epilog="Example: nashcheck verify --claim cd-theorem-3",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (verify, rates, oracle, logs):
    app.add_typer(commands.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"nashcheck {version('nashcheck')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command. Bad input ends with one message and status 2."""
    try:
        try:
            app(prog_name="nashcheck")
        finally:
            sys.stdout.flush()
    except (SystemExit, ValueError, OSError) as ending:
        # Typer and Rich end with status 1 when the reader has gone, but here 1 means "failed".
        if any(isinstance(cause, BrokenPipeError) for cause in (ending, ending.__context__)):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            sys.exit(READER_GONE)
        if isinstance(ending, SystemExit):
            raise
        from reference_impl import InputError

        if not isinstance(ending, InputError | OSError):
            raise
        print(f"Error: {ending}", file=sys.stderr)
        sys.exit(2)
