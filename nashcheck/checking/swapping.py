"""Sending every call of a Python function elsewhere, by exchanging the function's own code.

No module is touched. So no alias or earlier import escapes, and no later import stays diverted.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any


@contextmanager
def diverted(target: Any, replacement: Callable[..., Any]) -> Iterator[None]:
    """Within the block, `target(...)` is `replacement(true, ...)`. `true` is the old target."""
    body = target.__code__, target.__defaults__, target.__kwdefaults__
    true = FunctionType(target.__code__, target.__globals__, closure=target.__closure__)
    _set_body(true, *body)
    code = _forwarding_code(len(target.__code__.co_freevars), inspect.isgeneratorfunction(target))
    try:
        _set_body(target, code, None, {"_mistaken": partial(replacement, true)})
        yield
    finally:
        _set_body(target, *body)


def _set_body(function: Any, code: CodeType, defaults: Any, keyword_defaults: Any) -> None:
    function.__code__ = code
    function.__defaults__ = defaults
    function.__kwdefaults__ = keyword_defaults


@cache
def _forwarding_code(cells: int, generator: bool) -> CodeType:
    """Code that passes a call on to `_mistaken`.

    Python accepts it for a function only if both have as many closure cells, and are of one kind.
    """
    names = ", ".join(f"cell{number}" for number in range(cells))
    source = (
        f"def enclosing({names}):\n"
        f"    def mistaken(*arguments, _mistaken, **named):\n"
        f"        return ({'yield from' * generator} _mistaken(*arguments, **named))\n"
        f"        [{names}]\n"
        f"    return mistaken\n"
    )
    scope: dict[str, Any] = {}
    exec(source, scope)
    code: CodeType = scope["enclosing"](*range(cells)).__code__
    return code
