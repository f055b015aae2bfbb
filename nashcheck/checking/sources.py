"""The source of a check: its text, as the report shows it, and the line at which it fails."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import CodeType
from typing import Any

from nashcheck.checking.comparisons import Comparison


def source_of(body: Callable[..., Any]) -> str:
    """The function, followed by the functions of its own file that it uses."""
    found = [body]
    for function in found:
        for name in _names(function.__code__):
            used = function.__globals__.get(name)
            if (
                inspect.isfunction(used)
                and used.__module__ == body.__module__
                and used not in found
            ):
                found.append(used)
    return "\n\n".join(map(inspect.getsource, found))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def located(results: Iterator[object]) -> Iterator[object]:
    """What a running body yields, with the place of each comparison that fails."""
    for result in results:
        if isinstance(result, Comparison) and not result.holds.all():
            yield replace(result, place=_paused_at(results))
        else:
            yield result


def place(file: str, line: int | None) -> str:
    return f"{Path(file).name}, line {line}"


def _paused_at(generator: Any) -> str:
    """The innermost `yield` that is in the generator's own file."""
    file = generator.gi_code.co_filename
    inner = generator.gi_yieldfrom
    if inspect.isgenerator(inner) and inner.gi_code.co_filename == file:
        return _paused_at(inner)
    return place(file, generator.gi_frame.f_lineno)
