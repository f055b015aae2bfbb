"""Negative controls: a check counts only if it catches a mistake of the kind it looks for."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any

Function = Callable[..., Any]


class NeverRan(AssertionError):
    """A mistake was applied, and nothing called the function that it replaces."""


@dataclass(frozen=True)
class Mistake:
    """A named replacement for one Python function.

    `replacement` takes the true function first, and then that function's own arguments. `name` is
    a noun phrase that can follow "these answers agree with".
    """

    name: str
    target: Function
    replacement: Function

    def __post_init__(self) -> None:
        if not inspect.isfunction(self.target):
            raise TypeError(f"a mistake replaces a plain Python function, and not {self.target!r}")

    @contextmanager
    def applied(self, *, must_run: bool = True) -> Iterator[None]:
        """Within the block, the target makes the mistake, under whatever name it is called.

        Only the function's own code is exchanged, so no module is touched. If nothing calls it,
        the block raises `NeverRan`, unless `must_run` is false.
        """
        target: Any = self.target
        true = FunctionType(target.__code__, target.__globals__, closure=target.__closure__)
        _exchange_body(true, target.__code__, target.__defaults__, target.__kwdefaults__)
        ran = False

        def mistaken(*arguments: Any, **named: Any) -> Any:
            nonlocal ran
            ran = True
            return self.replacement(true, *arguments, **named)

        code = _forwarding_code(len(true.__code__.co_freevars), inspect.isgeneratorfunction(true))
        _exchange_body(target, code, None, {"_mistaken": mistaken})
        try:
            yield
        finally:
            _exchange_body(target, true.__code__, true.__defaults__, true.__kwdefaults__)
        if must_run and not ran:
            raise NeverRan(f"nothing called {target.__qualname__}, which it replaces")


def mistake(name: str, target: Function) -> Callable[[Function], Mistake]:
    """Declare the decorated function as a mistake in `target`."""
    return partial(Mistake, name, target)


def _exchange_body(function: Any, code: CodeType, defaults: Any, keyword_defaults: Any) -> None:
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


@dataclass(frozen=True)
class Misstatement:
    """A wrong form of a claim: other values for some of its check's keyword arguments."""

    name: str
    arguments: dict[str, Any]


Control = Mistake | Misstatement


def wrong(name: str, **arguments: Any) -> Misstatement:
    """A control that runs the check with these keyword arguments."""
    return Misstatement(name, arguments)


@contextmanager
def under(control: Control, body: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    """The check's body as the control breaks it."""
    if isinstance(control, Misstatement):
        yield partial(body, **control.arguments)
    else:
        with control.applied():
            yield body
