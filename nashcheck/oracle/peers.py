"""The implementation under test, behind one interface whatever its language."""

import json
import math
import os
import re
import shutil
import sys
from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from nashcheck.oracle.process import Lost, Process, TimedOut, signals_deferred
from nashcheck.oracle.protocol import VERSION
from nashcheck.oracle.server import respond
from nashcheck.oracle.wire import first_problem
from reference_impl import InputError

START_UP = 10.0
"""Seconds that a new process has, on top of the timeout, to answer `hello`."""

OBJECT_NAME = re.compile(r"(\w[\w.-]*|.+\.py):[\w.]*")


class PeerError(Exception):
    """The peer answered with an error, or not in the protocol, or not at all."""

    def __init__(self, message: str, *, hung: bool = False) -> None:
        super().__init__(message)
        self.hung = hung


class Hello(BaseModel):
    protocol: int
    name: str
    operations: list[str]


class Peer:
    """Requests go out as lines of JSON, so no peer can touch the checker's own arrays."""

    _requests = 0

    def hello(self) -> Hello:
        try:
            about = Hello.model_validate(self.request("hello", "{}"))
        except ValidationError as error:
            problem = first_problem(error, "result")
            raise PeerError(f"the result of hello is wrong: {problem}") from None
        if about.protocol != VERSION:
            raise PeerError(f"the peer speaks protocol {about.protocol}, not {VERSION}")
        return about

    def request(self, op: str, args: str) -> Any:
        """The `result` of an op, whose `args` are JSON already."""
        self._requests += 1
        line = f'{{"id": {self._requests}, "op": "{op}", "args": {args}}}\n'
        try:
            answer = _envelope(self._exchange(line.encode()), self._requests)
        except Lost as lost:
            message = f"the peer {lost}{self._abandon()}"
            raise PeerError(message, hung=isinstance(lost, TimedOut)) from None
        if answer.get("error") is not None:
            raise PeerError(f"the peer answered with an error: {as_text(str(answer['error']))}")
        return answer["result"]

    def restart(self) -> None:
        """Forget all earlier requests, if that can be done."""

    def _exchange(self, line: bytes) -> bytes:
        raise NotImplementedError

    def _abandon(self) -> str:
        """Give up a conversation that is out of step, and return the peer's last words."""
        return ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass


class InProcess(Peer):
    """A Python object in this process, where a debugger can reach it and no timeout can."""

    def __init__(self, implementation: object) -> None:
        self._implementation = implementation

    def _exchange(self, line: bytes) -> bytes:
        try:
            return respond(self._implementation, line)
        except SystemExit as error:
            raise Lost(f"called exit({error.code!r:.80})") from None


class Command(Peer):
    """A program, or MODULE:OBJECT in a Python of its own. Once lost, it is started again."""

    def __init__(self, target: Sequence[str], timeout: float) -> None:
        if not 0 < timeout < math.inf:
            raise InputError(f"timeout is {timeout:g}, but it must be a positive number of seconds")
        self._hosted = names_an_object(target)
        if not self._hosted and shutil.which(target[0]) is None:
            raise InputError(
                f"{target[0]!r} is neither MODULE:OBJECT nor a program that can be run"
            )
        host = [sys.executable, "-P", "-B", "-u", "-m", "nashcheck.oracle.host"]
        self._command = [*host, *target] if self._hosted else list(target)
        self._timeout = timeout
        self._process: Process | None = None

    def request(self, op: str, args: str) -> Any:
        if self._process is None and op != "hello":
            self.hello()
        return super().request(op, args)

    def _exchange(self, line: bytes) -> bytes:
        if self._process is not None:
            return self._process.exchange(line, self._timeout)
        with signals_deferred():
            self._process = process = Process(self._command)
        try:
            return process.exchange(line, self._timeout + START_UP)
        except Lost:
            if self._hosted and process.child.returncode == os.EX_USAGE:
                raise InputError(_last_words(process)) from None
            raise

    def _abandon(self) -> str:
        assert self._process is not None
        words = _last_words(self._process)
        self.restart()
        return f"\nIts standard error ends:\n{words}" if words else ""

    def restart(self, grace: float = 0) -> None:
        """End the process. The next request starts another."""
        if self._process is not None:
            self._process.stop(grace)
            self._process = None

    def __exit__(self, *exception: object) -> None:
        self.restart(grace=0 if any(exception) else 1)


def names_an_object(target: Sequence[str]) -> bool:
    return len(target) == 1 and OBJECT_NAME.fullmatch(target[0]) is not None


def as_text(text: str, most: int = 1500) -> str:
    """A peer's words, cut short, with control characters spelt out so that they do nothing."""
    safe = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text[:most])
    return safe + ("…" if len(text) > most else "")


def _last_words(process: Process) -> str:
    lines = process.stderr[-1200:].decode(errors="replace").strip().splitlines()
    return as_text("\n".join(lines[-12:]))


def _envelope(output: bytes, identifier: int) -> dict[str, Any]:
    """The one object that answers request `identifier`."""

    def refuse(constant: str) -> None:
        raise Lost(f"wrote {constant}, which is not JSON (infinity is null): {shown}")

    shown = repr(output[:200].decode(errors="replace").strip())
    try:
        answer = json.loads(output, parse_constant=refuse)
    except (ValueError, RecursionError):
        advice = "Logs belong on standard error."
        raise Lost(f"wrote something other than one line of JSON: {shown}. {advice}") from None
    if not isinstance(answer, dict) or not ("result" in answer or answer.get("error") is not None):
        raise Lost(f'answered with neither "result" nor "error": {shown}')
    if answer.get("id") != identifier or isinstance(answer["id"], bool):
        raise Lost(f"answered request {identifier} with the id {answer.get('id')!r:.80}")
    return answer
