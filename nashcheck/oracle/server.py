"""Answer the protocol for a Python implementation, one line at a time."""

import json
import traceback
from collections.abc import Mapping
from typing import IO, Any

from nashcheck.oracle.limits import LONGEST_LINE, require_short
from nashcheck.oracle.protocol import LEARNERS, OPERATIONS, greeting, methods_of
from nashcheck.oracle.wire import parse, plain, read_arguments
from reference_impl import InputError


def serve(implementation: object, requests: IO[bytes], answers: IO[bytes]) -> None:
    """Answer every request until the input ends. A bad one gets an error."""
    while line := requests.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = requests.readline(2**20)
            answers.write(_line(None, error=f"a request may have at most {LONGEST_LINE} bytes"))
        elif line.strip():
            answers.write(respond(implementation, line))
        answers.flush()


def respond(implementation: object, line: bytes) -> bytes:
    """The line that answers a request's line."""
    identifier = None
    try:
        request = _request(line)
        identifier = request.get("id")
        if unknown := request.keys() - {"id", "op", "args"}:
            raise InputError(f"a request has id, op and args, but no {min(unknown)!r:.80}")
        result = _result(implementation, request.get("op"), request.get("args", {}))
        return _line(identifier, result=plain(result))
    except InputError as error:
        return _line(identifier, error=str(error))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.filename != __file__]
        text = [*traceback.format_exception_only(error), *traceback.format_list(theirs[-3:])]
        return _line(identifier, error="".join(text).rstrip())


def _request(line: bytes) -> dict[str, Any]:
    require_short(line)
    try:
        request = parse(line)
        if isinstance(request, dict):
            json.dumps(request.get("id"), allow_nan=False)  # it must be fit to send back
            return request
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not JSON: {error}") from None
    raise InputError('a request must be an object, such as {"id": 1, "op": "hello"}')


def _result(implementation: Any, op: Any, args: Any) -> Mapping[str, Any]:
    about = greeting(implementation)
    operations = about["operations"]
    if op == "hello":
        about |= getattr(implementation, "hello", dict)()
        return about | {"operations": [op for op in about["operations"] if op in operations]}
    if op not in operations:
        raise InputError(f"op is {op!r:.80}, but must be one of hello, {', '.join(operations)}")
    result = methods_of(implementation)[op](**read_arguments(op, args))
    if op in LEARNERS and isinstance(result, list | tuple):
        result = {"strategy": result}
    if not isinstance(result, Mapping):
        fields = ", ".join(OPERATIONS[op].fields)
        raise InputError(f"{op} returned a {type(result).__name__}, not a mapping with {fields}")
    return {field: result[field] for field in OPERATIONS[op].fields if field in result}


def _line(identifier: Any, **body: Any) -> bytes:
    return json.dumps({"id": identifier, **body}).encode() + b"\n"
