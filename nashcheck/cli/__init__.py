"""The command line. Commands import their heavy libraries only when they run."""

import io
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import click

from nashcheck.cli import logs, oracle, papers

READER_GONE = 141
"""The status that a shell gives to a program whose output pipe was closed."""


class Commands(click.Group):
    """The group of commands. It lists them as they were added, and refuses a repeated option."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            # Any other fault in the words is left to the command, which parses them again.
            lenient = click.Context(command, ctx, name, resilient_parsing=True)
            _, _, given = command.make_parser(lenient).parse_args(list(words))
            for option, times in Counter(given).items():
                if times > 1 and not option.multiple:
                    spelling = " or ".join(option.opts + option.secondary_opts)
                    message = f"{spelling} is given {times} times, but it can be given only once"
                    raise click.UsageError(message, lenient)
        return name, command, words


@click.group(
    cls=Commands,
    epilog="Example: nashcheck verify --claim cd-theorem-3",
    context_settings={"show_default": True},
)
@click.version_option(
    package_name="nashcheck", message="nashcheck %(version)s", help="Print the version."
)
def app() -> None:
    """Check the theory of offline multi-agent reinforcement learning, and put it to work."""


for command in (*papers.COMMANDS, *oracle.COMMANDS, *logs.COMMANDS):
    app.add_command(command)


def main() -> None:
    """Run a command. Bad input ends with one message and status 2, and signal N with 128 + N."""
    _prepare_streams()
    signals = _interrupt_on_signals()
    try:
        try:
            # Not `app()`, which gives a closed pipe the status 1 that here means "failed".
            with app.make_context("nashcheck", sys.argv[1:]) as context:
                app.invoke(context)
        finally:
            sys.stdout.flush()
    except BaseException as ending:
        # A library may turn the interruption into an error of its own.
        sys.exit(128 + signals[0] if signals else _status(ending))
    sys.exit(0)


def _prepare_streams() -> None:
    """Open the null device for any closed stream, and escape text that cannot be encoded."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, name).fileno(), True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _interrupt_on_signals() -> list[int]:
    """Make SIGTERM and SIGHUP act as Ctrl-C does, so that scratch files and workers go too.

    Returns a list to which each signal is added when it arrives. An ignored signal stays ignored.
    """
    arrived: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        arrived.append(number)
        raise KeyboardInterrupt

    for number in signal.Signals:
        asks_to_end = number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        if asks_to_end and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)
    return arrived


def _status(ending: BaseException) -> int | str | None:
    """Print the exception that ended a command, and return the exit status.

    An exception that is no fault of the input or the machine is raised again.
    """
    if isinstance(ending, click.ClickException):
        ending.show()
    if isinstance(ending, click.ClickException | click.exceptions.Exit):
        return ending.exit_code
    # Rich ends with status 1 when the reader has gone.
    reader_gone = any(isinstance(one, BrokenPipeError) for one in (ending, ending.__context__))
    if isinstance(ending, SystemExit) and not reader_gone:
        return ending.code
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python retries the failed output as it exits
    if reader_gone:
        return READER_GONE
    from reference_impl import InputError

    if not isinstance(ending, InputError | OSError | MemoryError):
        raise ending
    print(f"Error: {str(ending) or 'out of memory'}", file=sys.stderr)
    return 2
