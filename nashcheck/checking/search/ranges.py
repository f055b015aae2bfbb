"""What a Hypothesis strategy allows, read from its internals, so that a whole value can move."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis.extra.numpy import arrays
from hypothesis.internal.reflection import is_identity_function
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal.collections import UniqueListStrategy
from hypothesis.strategies._internal.lazy import LazyStrategy, unwrap_strategies
from hypothesis.strategies._internal.misc import BooleansStrategy
from hypothesis.strategies._internal.numbers import FloatStrategy, IntegersStrategy
from hypothesis.strategies._internal.strategies import SampledFromStrategy

from nashcheck.checking.search.choices import Kind
from reference_impl import Array

LARGEST_UNIVERSE = 500
"""A set that is drawn from no more values than this has a boolean for each of them."""


@dataclass(frozen=True)
class Entries:
    """The range of a collection's entries. With `options`, the entries are indices into those."""

    kind: Kind
    low: float = 0
    high: float = 1
    options: tuple[Any, ...] = ()
    allows_nan: bool = False

    def numbered(self, values: Any) -> Array:
        """The entries as an array of numbers."""
        if self.options:
            return np.array([self.options.index(one) for one in values], int)
        return np.array(values, float if self.kind in ("float", "simplex") else int)

    def listed(self, numbers: Array) -> list[Any]:
        """The entries that these numbers stand for."""
        entries: list[Any] = (numbers.astype(bool) if self.kind == "boolean" else numbers).tolist()
        return [self.options[k] for k in entries] if self.options else entries

    def fitted(self, given: Any, dimensions: int) -> Array | None:
        """A recipe's array, brought within the range. None if it is of no use."""
        if not (isinstance(given, np.ndarray) and given.ndim == dimensions):
            return None
        if self.kind in ("float", "simplex"):
            if not self.allows_nan and np.isnan(given).any():
                return None
            return np.minimum(np.maximum(given, float(self.low)), self.high)
        return None if given.dtype.kind == "f" else given.clip(self.low, self.high)


@lru_cache(maxsize=1024)
def entries_of(strategy: SearchStrategy[Any]) -> Entries | None:
    """The range of a strategy for plain numbers or labels, or None for any other strategy."""
    inner = unwrap_strategies(strategy)  # type: ignore[no-untyped-call]
    if isinstance(inner, FloatStrategy):
        return Entries("float", inner.min_value, inner.max_value, allows_nan=inner.allow_nan)
    if isinstance(inner, BooleansStrategy):
        return Entries("boolean")
    if isinstance(inner, IntegersStrategy) and inner.start is not None and inner.end is not None:
        return (
            Entries("integer", inner.start, inner.end)
            if max(-inner.start, inner.end) < 2**53
            else None
        )
    if type(inner) is SampledFromStrategy and not inner._transformations:
        options = tuple(inner.elements) if len(inner.elements) <= 100 else ()
        is_plain = {type(one) for one in options} in ({int}, {float}, {str}, {bool})
        if is_plain and all(one == one for one in options):
            return Entries("integer", 0, len(options) - 1, options)
    return None


@lru_cache(maxsize=1024)
def universe_of(strategy: Any) -> Sequence[Any]:
    """The possible members, if this strategy is for sets and they are few. Otherwise nothing."""
    members = unwrapped(strategy.mapped_strategy)
    is_set = strategy.pack is set or strategy.pack is frozenset
    if not (is_set and isinstance(members, UniqueListStrategy)):
        return ()
    if members.tuple_suffixes is not None or not all(map(is_identity_function, members.keys)):
        return ()
    element, entries = unwrapped(members.element_strategy), entries_of(members.element_strategy)
    universe: Sequence[Any] = ()
    if type(element) is SampledFromStrategy and not element._transformations:
        universe = element.elements
    elif entries and entries.kind == "integer":
        universe = range(int(entries.low), int(entries.high) + 1)
    return () if universe[LARGEST_UNIVERSE:] else tuple(dict.fromkeys(universe))


UNIT, SIMPLEX = Entries("float"), Entries("simplex")


def unwrapped(strategy: Any) -> Any:
    """The validated strategy behind a lazy one.

    A composite calls `arrays(...)` anew for each case, and to build that takes longer than a draw.
    """
    is_lazy = type(strategy) is LazyStrategy and not strategy._transformations
    if is_lazy and strategy.function.__module__ == arrays.__module__:
        with suppress(TypeError):  # an argument cannot be hashed
            named = strategy._LazyStrategy__kwargs
            return _built(strategy.function, *strategy._LazyStrategy__args, **named)
    strategy.validate()
    return unwrap_strategies(strategy)  # type: ignore[no-untyped-call]


@lru_cache(maxsize=1024, typed=True)
def _built(function: Any, *arguments: Any, **named: Any) -> Any:
    strategy = LazyStrategy(function, arguments, named)
    strategy.validate()
    return unwrap_strategies(strategy)  # type: ignore[no-untyped-call]


@lru_cache(maxsize=1024)
def can_hold(strategy: Any, entries: Entries) -> bool:
    """Whether an array's type holds each of these values as it is, and its `fill` adds none."""
    if not (strategy.fill.is_empty or entries_of(strategy.fill) == entries):
        return False
    values = np.array(entries.options or (entries.low, entries.high))
    is_numeric = strategy.dtype.kind in "biuf" and values.dtype.kind in "biuf"
    return bool(is_numeric and (values.astype(strategy.dtype) == values).all())
