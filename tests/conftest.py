import signal
import subprocess
import sys

import pytest


@pytest.fixture(scope="session", autouse=True)
def hear_ctrl_c():
    """A shell's background job ignores SIGINT, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def nashcheck_command():
    """Run the command line as a user would, in a folder of their own."""

    def run(*arguments, cwd, **options):
        command = [sys.executable, "-m", "nashcheck", *map(str, arguments)]
        return subprocess.run(
            command, cwd=cwd, capture_output=True, text=True, check=False, **options
        )

    return run
