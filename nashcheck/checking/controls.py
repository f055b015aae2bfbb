"""Negative controls: a check counts only if it catches a mistake of the kind it looks for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from nashcheck.mistakes import Mistake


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
