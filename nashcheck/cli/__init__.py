"""The command line. Commands import their heavy libraries only when they run."""

import sys

import typer

from nashcheck.cli import logs, oracle, rates, verify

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


def main() -> None:
    """Run a command. Bad input ends with one message and status 2."""
    try:
        app(prog_name="nashcheck")
    except (ValueError, OSError) as error:
        from reference_impl import InputError

        if not isinstance(error, InputError | OSError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
