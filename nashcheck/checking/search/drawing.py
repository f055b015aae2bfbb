"""Fresh choices: Hypothesis's own distributions, made to depend on the seed alone.

Hypothesis now and then draws a constant from any local module that happens to be imported. That
would tie a check's cases to whichever checks ran before it in the same process.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import CodeType
from typing import Any

from hypothesis.internal.conjecture.choice import choice_from_index, choice_permitted
from hypothesis.internal.conjecture.providers import GLOBAL_CONSTANTS, HypothesisProvider

TYPES = {"float": float, "integer": int, "boolean": bool, "string": str, "bytes": bytes}


class Fresh(HypothesisProvider):
    """Draws as Hypothesis does, with its awkward constants and the `numbers` of the check."""

    numbers: Sequence[float] = ()

    def _maybe_draw_constant(self, choice_type: Any, constraints: Any, *, p: float = 0.05) -> Any:
        random: Any = self._random
        if random.random() > p:
            return None
        own = [one for one in self.numbers if type(one) is TYPES[choice_type]]
        pool = own if own and random.random() < 0.5 else GLOBAL_CONSTANTS.set_for_type(choice_type)
        permitted = [one for one in pool if choice_permitted(one, constraints)]
        return random.choice(permitted) if permitted else None


def simplest(choice_type: Any, constraints: Any) -> Any:
    """The value to which Hypothesis would shrink a choice, such as 0 or False."""
    return choice_from_index(0, choice_type, constraints)


def numbers_in(body: Callable[..., Any]) -> list[float]:
    """The numbers that are written in a function, at which it may well change its behaviour."""
    while isinstance(body, partial):
        body = body.func
    return list(_numbers(body.__code__))


def _numbers(code: CodeType) -> Iterator[float]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _numbers(constant)
        elif isinstance(constant, int | float):
            yield constant
