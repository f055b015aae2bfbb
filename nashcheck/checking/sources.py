"""The source text of a check, as the report shows it."""

import inspect
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any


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
