"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

SECONDS_BETWEEN_LINES = 10.0
"""A run that is shorter than this adds nothing to a log."""


@contextmanager
def progress() -> Iterator[Progress]:
    """Yield Rich's progress bars. Off a terminal, unfinished tasks print a line now and then."""
    console = Console(stderr=True)
    bars = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    ended = threading.Event()

    def write_lines() -> None:
        while not ended.wait(SECONDS_BETWEEN_LINES):
            for task in bars.tasks:
                if not task.finished:
                    count = f": {task.completed:,.0f} of {task.total:,.0f}" if task.total else ""
                    print(task.description + count, file=sys.stderr, flush=True)

    if not console.is_terminal:
        threading.Thread(target=write_lines, daemon=True).start()
    try:
        with bars:
            yield bars
    finally:
        ended.set()
