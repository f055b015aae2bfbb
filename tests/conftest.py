import shutil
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


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if found is None:
        pytest.skip("no Chromium or Chrome is on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)
