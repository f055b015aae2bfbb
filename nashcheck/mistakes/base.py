"""A mistake is a named replacement for one small function of the reference."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest.mock import patch

Function = Callable[..., Any]


@dataclass(frozen=True)
class Mistake:
    """`replacement` takes the true function first, and then that function's own arguments.

    `name` is a noun phrase that can follow "these answers agree with".
    """

    name: str
    target: Function
    replacement: Function

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Within the block, every module that holds the target holds the mistake instead."""
        attribute, wrong = self.target.__name__, partial(self.replacement, self.target)
        with ExitStack() as patches:
            for module in list(sys.modules.values()):
                if getattr(module, "__dict__", {}).get(attribute) is self.target:
                    patches.enter_context(patch.object(module, attribute, wrong))
            yield


MISTAKES: list[Mistake] = []
"""Every mistake declared with `mistake`."""


def mistake(name: str, target: Function) -> Callable[[Function], Mistake]:
    """Declare the decorated function as a known mistake in `target`."""

    def declare(replacement: Function) -> Mistake:
        MISTAKES.append(Mistake(name, target, replacement))
        return MISTAKES[-1]

    return declare
