"""One pytest run in a forked process, which imports the project afresh from a scratch copy."""

import os
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from types import FrameType
from typing import Any, Literal

import pytest

MEMORY = 4 * 2**30
IMPORT_SECONDS = 30


@dataclass(frozen=True)
class Survey:
    """What a test costs on the true code, and which lines of the package it runs."""

    test: str
    seconds: float
    lines: Mapping[str, set[int]]


@dataclass(frozen=True)
class Kill:
    """A test failed an assertion, raised another error, or ran out of time or crashed."""

    test: str
    how: Literal["assertion", "error", "limit"]


class Plugin:
    """Runs a check as a plain test, and reports the first failure."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> Any:
        from nashcheck.checking.checks import Check

        if isinstance(obj, Check):
            bare = [] if obj.full_only else [partial(run_check, obj)]
            return [pytest.Function.from_parent(collector, name=name, callobj=f) for f in bare]
        return None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.stop(Kill(f"importing {report.nodeid}", "error"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            asserted = call.excinfo.errisinstance((AssertionError, pytest.fail.Exception))
            self.stop(Kill(item.nodeid, "assertion" if asserted else "error"))

    def stop(self, kill: Kill | None) -> None:
        """Leave at once: pytest's report would cost more than most trials do."""
        self.pipe.send(kill)
        os._exit(0)


class Surveyor(Plugin):
    """Sends a `Survey` of each test."""

    def __init__(self, pipe: Connection, package: str) -> None:
        super().__init__(pipe)
        self.package = package

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        lines: dict[str, set[int]] = defaultdict(set)
        root = f"{Path.cwd()}/"
        package = root + self.package

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            lines[frame.f_code.co_filename.removeprefix(root)].add(frame.f_lineno)
            return on_line

        start = time.process_time()
        sys.settrace(lambda f, *_: on_line if f.f_code.co_filename.startswith(package) else None)
        try:
            yield
        finally:
            sys.settrace(None)
        self.pipe.send(Survey(item.nodeid, time.process_time() - start, dict(lines)))


class Hunter(Plugin):
    """Runs the given tests in order. One that takes far more CPU than it did ends the process."""

    def __init__(self, pipe: Connection, tests: Sequence[Survey]) -> None:
        super().__init__(pipe)
        self.seconds = {survey.test: survey.seconds for survey in tests}
        self.allow("importing", IMPORT_SECONDS)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[test] for test in self.seconds]

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.allow(item.nodeid, 5 + 5 * self.seconds[item.nodeid])

    def allow(self, test: str, seconds: float) -> None:
        """The last message stands, so this one counts only if the process dies."""
        self.pipe.send(Kill(test, "limit"))
        signal.setitimer(signal.ITIMER_PROF, seconds)


def run_check(check: Any) -> None:
    """The quick profile at seed 0, with no controls and no shrinking."""
    from dataclasses import replace

    from nashcheck.profiles import Profile

    run = replace(check.plan(Profile.QUICK, 0), is_control=True, cases=40, evaluations=60)
    assert check.measure(check.body, run).failure is None


def run(pipe: Connection, root: Path, paths: Sequence[str], make_plugin: Any) -> None:
    """The body of the forked process. Its last message is a `Kill`, or None if all passed."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    os.chdir(root)
    sys.path.insert(0, str(root))
    sys.dont_write_bytecode = False
    plugin: Plugin = make_plugin(pipe)
    options = ["--override-ini=addopts=", "--import-mode=importlib", "--disable-plugin-autoload"]
    status = pytest.main(
        [*options, "-p", "no:terminal", "-p", "no:cacheprovider", *paths], [plugin]
    )
    plugin.stop(None if status == pytest.ExitCode.OK else Kill(f"pytest: {status!r}", "error"))
