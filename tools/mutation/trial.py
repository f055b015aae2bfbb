"""Jobs that run in a forked process, which imports the project afresh from the working folder."""

import gc
import multiprocessing
import resource
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from coverage import Coverage

from tools.mutation.mutants import FORMULAS

MEMORY = 4 * 2**30
PROBE_SECONDS = 5
IMPORT_SECONDS = 60


@dataclass(frozen=True)
class Reach:
    """The lines of each file that some work runs on the true code, and its CPU time."""

    lines: dict[str, set[int]]
    seconds: float


@dataclass(frozen=True)
class Kill:
    """The check that noticed a mutant, and how it did."""

    check: str
    how: Literal["comparison", "control", "error"]
    message: str


def forked(job: Callable[..., Iterator[Any]], *arguments: Any) -> list[Any]:
    """Run a generator in a forked process, and return what it yields until the process ends."""

    def work() -> None:
        gc.freeze()  # or the collector would copy every inherited page
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        warnings.simplefilter("error", RuntimeWarning)  # as in the suites
        for message in job(*arguments):
            sender.send(message)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    sender.close()
    messages = []
    with suppress(EOFError):
        while True:
            messages.append(receiver.recv())
    process.join()
    if process.exitcode == 1:
        raise SystemExit("the tool itself broke, as shown above")
    return messages


def probe() -> Iterator[Any]:
    """The probe's arrays. A mutant that raises an error or hangs yields too few."""
    end_after(PROBE_SECONDS)
    with suppress(Exception), warnings.catch_warnings(action="error"):
        from tools.mutation.probe import numbers

        yield from list(numbers())


def survey() -> Iterator[tuple[str, Reach, Kill | None]]:
    """Yield the lines that importing the checks runs, and then each check's, with any failure."""

    def alone(name: str) -> Iterator[tuple[str, Reach, Kill | None]]:
        yield name, *traced(checks[name])

    reach, checks = traced(load_checks)
    yield "import", reach, None
    for name in checks:
        [result] = forked(alone, name)  # so that no check hides lines behind another's cache
        yield result


def hunt(names: Sequence[str], seconds: float) -> Iterator[Kill | None]:
    """Run checks for so many CPU-seconds. Yield None for each pass, and stop at the first kill."""
    end_after(IMPORT_SECONDS)
    try:
        checks = load_checks()
    except Exception as error:
        yield Kill("import", "error", described(error))
        return
    end_after(seconds)
    for name in names:
        kill = checks[name]()
        yield kill
        if kill:
            return


def load_checks() -> dict[str, Callable[[], Kill | None]]:
    """The checks of `nashcheck verify`, as it runs them by default."""
    from nashcheck.claims.papers import shipped_folders
    from nashcheck.proving.core.rules import RuleError
    from nashcheck.reproducibility import Profile
    from nashcheck.suite.contents import Selection, load_suite

    def run(name: str, check: Any) -> Kill | None:
        try:
            evidence = check.run(Profile.QUICK, 0, suite.paper_of[suite.claims_of(check)[0]])
        except RuleError as error:  # a step of a proof no longer follows
            return Kill(name, "comparison", str(error))
        except Exception as error:
            return Kill(name, "error", described(error))
        if evidence.status == "passed":
            return None
        if evidence.status == "failed":
            return Kill(name, "comparison", evidence.message)
        missed = any(not control.caught for control in evidence.controls)
        return Kill(name, "control" if missed else "error", evidence.message)

    suite = load_suite(shipped_folders())
    named = {
        f"{suite.checks[check].relative_to(Path.cwd())}::{check.name}": check
        for check in Selection(Profile.QUICK).planned(suite)
    }
    return {name: partial(run, name, check) for name, check in named.items()}


def described(error: Exception) -> str:
    """An error as text, with files named by their place in the project and not in the copy."""
    return repr(error).replace(f"{Path.cwd()}/", "")


def traced(work: Callable[[], Any]) -> tuple[Reach, Any]:
    """Call `work`, and return the lines of the formulas that it ran, with its result."""
    files = list(Path().glob(FORMULAS))
    coverage = Coverage(data_file=None, config_file=False, include=list(map(str, files)))
    coverage.set_option("run:disable_warnings", ["no-data-collected"])
    with coverage.collect():
        start = time.process_time()
        result = work()
        seconds = time.process_time() - start
    data = coverage.get_data()
    lines = {str(file): set(data.lines(str(file.resolve())) or ()) for file in files}
    return Reach(lines, seconds), result


def end_after(seconds: float) -> None:
    """End this process once it has used so much more CPU time."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
