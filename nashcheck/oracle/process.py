"""A peer's process: a line in, a line out, always within a deadline."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nashcheck.oracle.limits import LONGEST_LINE

MOST_STDERR = 2**20
"""The most bytes that a peer may write to standard error during one request."""

WATCHER = 'read -r line; kill -s KILL -- "-$0"'
"""Ends a process group once its own input ends, which it does even if this process is killed."""


class Lost(Exception):
    """The process gave no answer, and is of no further use."""


class TimedOut(Lost):
    """It was still silent at the deadline."""


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Hold back Ctrl-C and its kin. One that came while a process starts would orphan it.

    Handlers are swapped, since the process would inherit a signal mask.
    """
    arrived: list[int] = []
    endings = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heard = endings if threading.current_thread() is threading.main_thread() else ()
    handlers = {
        ending: signal.signal(ending, lambda number, _: arrived.append(number))
        for ending in heard
        if callable(signal.getsignal(ending))
    }
    try:
        yield
    finally:
        for ending, handler in handlers.items():
            signal.signal(ending, handler)
        for number in arrived:
            signal.raise_signal(number)


class Process:
    """A command, run in a session of its own so that all that it starts can be ended with it."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
        )
        watch = ["/bin/sh", "-c", WATCHER, str(self.child.pid)]
        self._watcher = subprocess.Popen(
            watch, stdin=pipe, stderr=subprocess.DEVNULL, start_new_session=True
        )
        self._pipes: list[Any] = [self.child.stdin, self.child.stdout, self.child.stderr]
        os.set_blocking(self._pipes[0].fileno(), False)
        self.stderr = bytearray()
        """What it wrote there during the latest request."""

    def exchange(self, request: bytes, timeout: float) -> bytes:
        """Send a line, and return what comes back once it holds a line's end."""
        stdin, stdout, stderr = (pipe.fileno() for pipe in self._pipes)
        answer = bytearray()
        self.stderr.clear()
        unsent = request
        deadline = time.monotonic() + timeout
        with selectors.DefaultSelector() as pipes:
            pipes.register(stdin, selectors.EVENT_WRITE)
            pipes.register(stdout, selectors.EVENT_READ, answer)
            pipes.register(stderr, selectors.EVENT_READ, self.stderr)
            while True:
                # Its pipes may outlive it in a child, so their end is no sign of its own.
                status = self.child.poll()
                ready = pipes.select(0.05)
                for pipe, _ in ready:
                    if pipe.fd == stdin:
                        unsent = _write(stdin, unsent)
                        more = unsent
                    else:
                        more = os.read(pipe.fd, 2**16)
                        pipe.data.extend(more)
                    if not more:
                        pipes.unregister(pipe.fd)
                if len(self.stderr) > MOST_STDERR:
                    raise Lost(f"wrote over {MOST_STDERR} bytes to standard error in one request")
                if b"\n" in answer[-(2**16) :]:
                    return bytes(answer)
                if len(answer) > LONGEST_LINE:
                    raise Lost(f"wrote over {LONGEST_LINE} bytes with no end of line")
                if status is not None and not ready:
                    raise Lost(f"{_ending(status)} without answering")
                if time.monotonic() > deadline:
                    advice = "Does it end each answer with a newline, and flush?"
                    raise TimedOut(f"gave no answer within {timeout:g} seconds. {advice}")

    def stop(self, grace: float = 0) -> None:
        """Close its input, give it `grace` seconds to leave, then end it and its descendants."""
        family = _family(self.child.pid)
        try:
            self._pipes[0].close()
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(grace)
        finally:
            for pid in (-self.child.pid, *family):
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            self._watcher.kill()
            self._watcher.communicate()
            self.child.wait()
            for pipe in self._pipes:
                pipe.close()


def _write(descriptor: int, data: bytes) -> bytes:
    """Write what the pipe takes, and return the rest."""
    try:
        return data[os.write(descriptor, data) :]
    except BrokenPipeError:
        return b""


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _family(leader: int) -> set[int]:
    """The leader's session and all its descendants, where /proc tells: some leave the group."""
    parents = {}
    family = set()
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, _, session = (entry / "stat").read_bytes().rpartition(b")")[2].split()[:4]
            parents[int(entry.name)] = int(parent)
            if int(session) == leader:
                family.add(int(entry.name))
    while children := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= children
    return family
