"""Drawing from a Hypothesis strategy with given choices, which always gives a case in its domain.

The strategy's own code runs, with its filters and maps, and is only ever given answers that it
permits. This file subclasses Hypothesis's internals, so pyproject.toml caps its version.
"""

from collections import deque
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, TypeVar

import numpy as np
from hypothesis.control import BuildContext, current_build_context
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.extra.numpy import ArrayStrategy
from hypothesis.internal.conjecture.choice import choice_permitted
from hypothesis.internal.conjecture.data import MAX_DEPTH, ConjectureData
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal.lazy import unwrap_strategies
from hypothesis.strategies._internal.numbers import FloatStrategy

from nashcheck.checking.search.choices import Address, Choice, Recipe, nearest_distributions
from nashcheck.generators import Shape, WholeArrays
from reference_impl import Array

T = TypeVar("T")
Inputs = Mapping[str, SearchStrategy[Any]]

TYPES = {"float": float, "integer": int, "boolean": bool, "string": str, "bytes": bytes}


def choices_so_far() -> tuple[Any, ...]:
    """The choices that Hypothesis has made for the case that it is running."""
    return tuple(node.value for node in current_build_context().data.nodes if not node.was_forced)


def replay(
    inputs: Inputs, recipe: Recipe, random: Random, use: Callable[[dict[str, Any]], T]
) -> tuple[T, dict[Address, Choice]] | None:
    """Build a case from the recipe, and call `use` on it. Return the result and the choices made.

    It returns None if a filter or an assumption rejects the case.
    """
    data = _Replay(recipe, random)
    try:
        with BuildContext(data, wrapped_test=use):
            return use({name: data.argument(name, one) for name, one in inputs.items()}), data.made
    except (StopTest, UnsatisfiedAssumption):
        return None


class _Replay(ConjectureData):
    """Hypothesis's source of choices, changed to answer from a recipe and to record each answer."""

    def __init__(self, recipe: Recipe, random: Random) -> None:
        self.values = recipe.values
        self.waiting = deque(recipe.in_order)
        self.made: dict[Address, Choice] = {}
        self.is_recording = True
        self.name = ""
        self.path = [0]
        self.made_before: list[int] = []
        super().__init__(random=random)

    @property
    def address(self) -> Address:
        """The address of the choice that is about to be made."""
        return (self.name, *self.path[1:])

    def argument(self, name: str, strategy: SearchStrategy[Any]) -> Any:
        """Draw the check's argument of this name."""
        self.name = name
        self.path[-1] = 0
        return self.draw(strategy)

    def start_span(self, label: int) -> None:
        """Enter a nested draw. Only the address is kept, and not Hypothesis's record of spans."""
        self.depth += 1
        self.path.append(0)
        self.made_before.append(len(self.made))

    def stop_span(self, *, discard: bool = False) -> None:
        """Leave a nested draw. If a filter discarded it, the next attempt takes its address."""
        if not self.frozen:
            self.depth -= 1
            self.path.pop()
            self.path[-1] += not discard
            before = self.made_before.pop()
            if discard:
                self._forget_since(before)

    def draw(self, strategy: SearchStrategy[Any], **options: Any) -> Any:
        """Draw from a strategy. An array of floats is taken as one choice."""
        strategy.validate()
        inner = unwrap_strategies(strategy)  # type: ignore[no-untyped-call]
        if isinstance(inner, WholeArrays) and all(inner.shape):
            return self._whole(inner, inner.shape, "simplex" if inner.simplex else "float", 0, 1)
        if isinstance(inner, ArrayStrategy) and not inner.unique and inner.array_size:
            entries = unwrap_strategies(inner.element_strategy)  # type: ignore[no-untyped-call]
            if isinstance(entries, FloatStrategy) and inner.dtype == float:
                low, high = entries.min_value, entries.max_value
                return self._whole(inner, inner.shape, "float", low, high)
            is_filled = not (inner.fill.is_empty or entries.is_empty)
            if is_filled and inner.dtype.kind in "biuf" and self.is_recording:
                return self._entry_by_entry(inner)
        return self._plainly(inner)

    def _plainly(self, strategy: SearchStrategy[Any]) -> Any:
        """Hypothesis's `draw`, without the timing and recording that are most of its cost."""
        if strategy.is_empty or self.depth >= MAX_DEPTH:
            self.mark_invalid()
        self.start_span(0)
        try:
            return strategy.do_draw(self)
        finally:
            self.stop_span()

    def _draw(self, choice_type: Any, constraints: Any, *, observe: bool, forced: Any) -> Any:
        """Answer one request for a primitive value: from the recipe if allowed, else at random."""
        fresh = getattr(self.provider, f"draw_{choice_type}")
        if not observe:
            return fresh(**constraints) if forced is None else forced
        address = self.address
        self.path[-1] += 1
        if forced is not None:
            return forced
        given = self.waiting.popleft() if self.waiting else self.values.get(address)
        value = _as_type(given, TYPES[choice_type])
        if value is None or not choice_permitted(value, constraints):
            value = fresh(**constraints)
        low, high = constraints.get("min_value", 0), constraints.get("max_value", 1)
        ends = -np.inf if low is None else low, np.inf if high is None else high
        self.made[address] = Choice(value, choice_type, *ends)
        return value

    def _whole(self, strategy: Any, shape: Shape, kind: Any, low: float, high: float) -> Array:
        """Draw an array as one choice: the recipe's, fitted to shape and range, or a new one."""
        address = self.address
        given = self.values.get(address)
        if isinstance(given, np.ndarray) and given.ndim == len(shape) and not np.isnan(given).any():
            value = _resized(given, shape).clip(low, high)
            if kind == "simplex" and abs(value.sum(-1) - 1).max() > 1e-14:
                value = nearest_distributions(value)
        else:
            value = self._unrecorded(strategy)
        self.path[-1] += 1
        self.made[address] = Choice(value, kind, low, high)
        return np.array(value)

    def _entry_by_entry(self, strategy: Any) -> Array:
        """Draw an array with one choice for each entry, so that the search can move each.

        Hypothesis itself fills most entries with one value. When its choices are replayed, its
        array is built first, and gives the entries their values.
        """
        drawn = self._unrecorded(strategy).ravel().tolist() if self.waiting else []
        waiting, self.waiting = self.waiting, deque(drawn)
        self.start_span(strategy.label)
        entries = [self.draw(strategy.element_strategy) for _ in range(strategy.array_size)]
        self.stop_span()
        self.waiting = waiting
        return np.array(entries, strategy.dtype).reshape(strategy.shape)

    def _unrecorded(self, strategy: SearchStrategy[Any]) -> Any:
        """Draw as Hypothesis would, and keep no record of the choices that it took."""
        before = len(self.made)
        was_recording, self.is_recording = self.is_recording, False
        try:
            value = self._plainly(strategy)
        finally:
            self.is_recording = was_recording
        self._forget_since(before)
        self.path[-1] -= 1
        return value

    def _forget_since(self, count: int) -> None:
        while len(self.made) > count:
            self.made.popitem()


def _as_type(value: Any, kind: type) -> Any:
    """The value as this type, or None if it is of another. A whole number may become a bool."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.ndim == 0 else None
    if kind is bool and type(value) is int:
        return bool(value)
    return value if type(value) is kind else None


def _resized(array: Array, shape: Shape) -> Array:
    """The array in a new shape: each axis is cut short, or has its last entry repeated."""
    if array.shape == shape:
        return array
    kept = (np.arange(new).clip(max=old - 1) for new, old in zip(shape, array.shape, strict=True))
    return np.asarray(array[np.ix_(*kept)])
