"""Negative controls: a check counts only if it catches an error of the kind it looks for.

A control is a false statement that the check yields beside the true one (`control`), a wrong
function that it runs with (`mistake`), or a wrong argument that it is given (`wrong`).
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.swapping import diverted
from nashcheck.claims.verdicts import AS_PRINTED

Function = Callable[..., Any]


@dataclass(frozen=True)
class FalseStatement:
    """Comparisons of which one must fail, on some case."""

    name: str
    comparisons: Sequence[Comparison]


def control(name: str, *comparisons: Comparison) -> FalseStatement:
    """A false form of the claim, to yield beside the true one. The check must see it fail.

    `yield control("half the radius", at_most(error, radius / 2))`
    """
    if not (isinstance(name, str) and comparisons):
        raise TypeError('write control("what is wrong with it", at_most(left, right))')
    return FalseStatement(name, comparisons)


def as_printed(*comparisons: Comparison) -> FalseStatement:
    """The paper's own statement, where that is false. The other comparisons are its correction."""
    return control(AS_PRINTED, *comparisons)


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
    """Declare the decorated function as a mistake in `target`."""
    return partial(Mistake, name, target)


@dataclass(frozen=True)
class WrongArguments:
    """Other values for some of a check's keyword arguments."""

    name: str
    arguments: dict[str, Any]


def wrong(name: str, **arguments: Any) -> WrongArguments:
    """A control that runs the check again with these keyword arguments."""
    return WrongArguments(name, arguments)


Control = Mistake | WrongArguments


@contextmanager
def under(control: Control, body: Function) -> Iterator[Function]:
    """The check's body as the control breaks it."""
    if isinstance(control, WrongArguments):
        yield partial(body, **control.arguments)
    else:
        with control.applied():
            yield body


def false_statement(name: str, body: Function) -> Function:
    """The body with one of its false statements in the place of its claim."""

    def restated(*run: Any, **inputs: Any) -> Iterator[Comparison]:
        for result in body(*run, **inputs):
            if isinstance(result, FalseStatement) and result.name == name:
                yield from result.comparisons

    return restated
