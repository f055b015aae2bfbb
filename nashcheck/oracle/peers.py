"""The implementation under test, behind one interface whatever its language."""

import json
import math
import os
import re
import shutil
import sys
from typing import Any, NoReturn, Self

from pydantic import BaseModel, ValidationError

from nashcheck.oracle.process import Lost, Process, TimedOut, signals_deferred
from nashcheck.oracle.protocol import VERSION, Fault
from nashcheck.oracle.server import respond
from nashcheck.oracle.wire import first_problem
from reference_impl import InputError

START_UP = 10.0
"""Seconds that a new process has, on top of the timeout, to answer `hello`."""

OBJECT_NAME = re.compile(r"(\w[\w.-]*|.+\.py):[\w.]*")
HOST = [sys.executable, "-P", "-B", "-u", "-m", "nashcheck.oracle.host"]


class Hello(BaseModel):
    protocol: int
    name: str
    operations: list[str]


class Peer:
    """A Python object in this process, or else "MODULE:OBJECT" or a command in another.

    A process that is lost is started again. Requests always go out as lines of JSON, so no peer
    can touch the checker's own arrays.
    """

    def __init__(self, target: object, timeout: float = 20) -> None:
        if not 0 < timeout < math.inf:
            raise InputError(f"timeout is {timeout:g}, but it must be a positive number of seconds")
        self._object = target() if isinstance(target, type) else target
        self._command = _command_of(target)
        self._timeout = timeout
        self._process: Process | None = None
        self._sent = 0
        self.operations: list[str] = []
        """Its ops, once it has been greeted."""

    def hello(self) -> Hello:
        try:
            about = Hello.model_validate(self.send("hello", "{}"))
        except ValidationError as error:
            problem = first_problem(error, "result")
            raise Fault(f"the result of hello is wrong: {problem}", "error") from None
        if about.protocol != VERSION:
            raise Fault(f"the peer speaks protocol {about.protocol}, not {VERSION}", "error")
        self.operations = about.operations
        return about

    def send(self, op: str, args: str) -> Any:
        """The `result` of an op, whose `args` are JSON already."""
        if self._command and not self._process and op != "hello":
            self.hello()
        self._sent += 1
        line = f'{{"id": {self._sent}, "op": "{op}", "args": {args}}}\n'
        try:
            answer = _envelope(self._exchange(line.encode()), self._sent)
        except Lost as lost:
            self._give_up(lost, op)
        if answer.get("error") is not None:
            words = as_text(str(answer["error"]))
            raise Fault(f"the peer answered with an error: {words}", "error")
        return answer["result"]

    def _exchange(self, line: bytes) -> bytes:
        if not self._command:
            try:
                return respond(self._object, line)
            except SystemExit as error:
                raise Lost(f"called exit({error.code!r:.80})") from None
        if self._process:
            return self._process.exchange(line, self._timeout)
        with signals_deferred():
            self._process = Process(self._command)
        return self._process.exchange(line, self._timeout + START_UP)

    def _give_up(self, lost: Lost, op: str) -> NoReturn:
        """End a conversation that is out of step, and quote the peer's last words."""
        message = f"the peer {lost}"
        if process := self._process:
            self.stop()
            lines = process.stderr[-1200:].decode(errors="replace").strip().splitlines()
            words = as_text("\n".join(lines[-12:]))
            not_found = op == "hello" and process.child.returncode == os.EX_USAGE
            if not_found and self._command[:-1] == HOST:
                raise InputError(words) from None
            message += f"\nIts standard error ends:\n{words}" if words else ""
        raise Fault(message, "error", hung=isinstance(lost, TimedOut)) from None

    def stop(self, grace: float = 0) -> None:
        """End the process, if there is one. The next request starts another."""
        if self._process:
            self._process.stop(grace)
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop(grace=0 if any(exception) else 1)


def _command_of(target: object) -> list[str]:
    """The words that start the peer. An object has none."""
    if not isinstance(target, str | list):
        return []
    words = [target] if isinstance(target, str) else [str(word) for word in target]
    if names_an_object(words):
        return [*HOST, *words]
    if shutil.which(words[0]) is None:
        raise InputError(f"{words[0]!r} is neither MODULE:OBJECT nor a program that can be run")
    return words


def names_an_object(words: list[str]) -> bool:
    return len(words) == 1 and OBJECT_NAME.fullmatch(words[0]) is not None


def as_text(text: str, most: int = 1500) -> str:
    """A peer's words, cut short, with control characters spelt out so that they do nothing."""
    safe = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text[:most])
    return safe + ("…" if len(text) > most else "")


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
