"""Negative controls: a check counts only if it catches an error of the kind it looks for.

A control is a false statement that the check yields beside the true one (`control`), a wrong
function that it runs with (`mistake`), or a wrong argument that it is given (`wrong`).
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any

from nashcheck.checking.comparisons import Comparison
from nashcheck.claims.verdicts import AS_PRINTED

Function = Callable[..., Any]


@dataclass(frozen=True)
class FalseStatement:
    """A false form of a claim. It is caught if one of its comparisons fails on some case."""

    name: str
    comparisons: Sequence[Comparison]


def control(name: str, *comparisons: Comparison) -> FalseStatement:
    """A false form of the claim, to yield beside the true one. The check must see it fail.

    For example, `yield control("half the radius", at_most(error, radius / 2))`.

    Args:
        name: What is wrong with it. The report shows this.
        *comparisons: The false statement. It is caught if any of them fails on any case.

    Returns:
        The control, for a check to yield.
    """
    if not (isinstance(name, str) and comparisons):
        raise TypeError('write control("what is wrong with it", at_most(left, right))')
    return FalseStatement(name, comparisons)


def as_printed(*comparisons: Comparison) -> FalseStatement:
    """The paper's own statement, where that is false. The check must see it fail.

    The check's other comparisons are then the corrected statement.

    Args:
        *comparisons: The statement as the paper prints it.

    Returns:
        The control, for a check to yield.
    """
    return control(AS_PRINTED, *comparisons)


class NeverRan(AssertionError):
    """A mistake was applied, and nothing called the function that it replaces."""


@dataclass(frozen=True)
class Mistake:
    """A fault that can be planted in one Python function.

    Attributes:
        name: What is wrong, as a noun phrase that can follow "these answers agree with".
        target: The function that is replaced.
        replacement: What runs instead. It takes the true function, and then the call's arguments.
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

        If nothing calls it, the block raises `NeverRan`, unless `must_run` is false.
        """
        ran = False

        def mistaken(*arguments: Any, **named: Any) -> Any:
            nonlocal ran
            ran = True
            return self.replacement(*arguments, **named)

        with diverted(self.target, mistaken):
            yield
        if must_run and not ran:
            raise NeverRan(f"nothing called {self.target.__qualname__}, which it replaces")


def mistake(name: str, target: Function) -> Callable[[Function], Mistake]:
    """Declare a fault in a function, as a control. The check must fail with the fault in place.

    The decorated function runs in the place of `target`. It takes the true function first, and then
    that function's own arguments.

    Args:
        name: What is wrong, as a noun phrase such as "a penalty that is never applied".
        target: The plain Python function that it replaces.

    Returns:
        A decorator that turns the function into a control, for `controls=[...]`.
    """
    return partial(Mistake, name, target)


@dataclass(frozen=True)
class WrongArguments:
    """Other values for some of a check's keyword arguments."""

    name: str
    arguments: dict[str, Any]


def wrong(name: str, **arguments: Any) -> WrongArguments:
    """A control that runs the check or proof again with other keyword arguments. It must then fail.

    Args:
        name: What is wrong with those values. The report shows this.
        **arguments: Values for some of the function's keyword arguments.

    Returns:
        The control, for `controls=[...]`.
    """
    return WrongArguments(name, arguments)


Control = Mistake | WrongArguments


@contextmanager
def under(control: Control, body: Function) -> Iterator[Function]:
    """Apply a control within the block, and give the body that is to be run with it."""
    if isinstance(control, WrongArguments):
        yield partial(body, **control.arguments)
    else:
        with control.applied():
            yield body


def false_statement(name: str, body: Function) -> Function:
    """A body that yields only the false statement of this name, as though that were its claim."""

    def restated(*run: Any, **inputs: Any) -> Iterator[Comparison]:
        for result in body(*run, **inputs):
            if isinstance(result, FalseStatement) and result.name == name:
                yield from result.comparisons

    return restated


@contextmanager
def diverted(target: Any, replacement: Callable[..., Any]) -> Iterator[None]:
    """Within the block, a call `target(...)` runs `replacement(true, ...)`, with the old target.

    The function's own code is exchanged, and no module is touched. So no alias or earlier import
    escapes, and no later import stays diverted.
    """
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
