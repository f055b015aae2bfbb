"""Drawing from a Hypothesis strategy with given choices, which always gives a case in its domain.

The strategy's own code runs, with its filters and maps, and is only ever given answers that it
permits. This file subclasses Hypothesis's internals, so pyproject.toml caps its version.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from random import Random
from typing import Any, TypeVar

import numpy as np
from hypothesis.control import BuildContext
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.extra.numpy import ArrayStrategy
from hypothesis.internal.conjecture.choice import choice_permitted
from hypothesis.internal.conjecture.data import MAX_DEPTH, ConjectureData
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal.collections import ListStrategy, UniqueListStrategy
from hypothesis.strategies._internal.core import PermutationStrategy
from hypothesis.strategies._internal.strategies import MappedStrategy

from nashcheck.checking.search.choices import Address, Choice, Recipe, nearest_distributions
from nashcheck.checking.search.drawing import TYPES, Fresh, simplest
from nashcheck.checking.search.ranges import (
    SIMPLEX,
    UNIT,
    Entries,
    can_hold,
    entries_of,
    universe_of,
    unwrapped,
)
from nashcheck.generators import Shape, WholeArrays
from reference_impl import Array

T = TypeVar("T")
Inputs = Mapping[str, SearchStrategy[Any]]

LONGEST = 1000
"""The most entries that the search gives a list with no `max_size`."""

DISTINCT = 40
"""A fresh list of numbers has at most so many draws. Any further entries repeat them."""


def replay(
    inputs: Inputs,
    recipe: Recipe,
    random: Random,
    use: Callable[[dict[str, Any]], T],
    numbers: Sequence[float] = (),
) -> tuple[T, dict[Address, Choice]] | None:
    """Build a case from the recipe, and call `use` on it. Return the result and the choices made.

    It returns None if a filter or an assumption rejects the case. A choice that the recipe lacks is
    drawn at random, and is now and then one of the `numbers`.
    """
    data = _Replay(recipe, random, numbers)
    try:
        with BuildContext(data, wrapped_test=use):
            return use({name: data.argument(name, one) for name, one in inputs.items()}), data.made
    except (StopTest, UnsatisfiedAssumption):
        return None


class _Replay(ConjectureData):
    """Hypothesis's source of choices, changed to answer from a recipe and to record each answer."""

    def __init__(self, recipe: Recipe, random: Random, numbers: Sequence[float]) -> None:
        self.recipe = recipe
        self.random = random
        self.values = recipe.values
        self.waiting = deque(recipe.in_order)
        self.made: dict[Address, Choice] = {}
        self.is_recording = True
        self.name = ""
        self.path = [0]
        self.made_before: list[int] = []
        super().__init__(random=random, provider=Fresh)
        self.provider.numbers = numbers  # type: ignore[attr-defined]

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
        """Draw from a strategy. An array, list of numbers, permutation or subset is one choice."""
        inner = unwrapped(strategy)
        if not self.is_recording:
            return self._plainly(inner)
        if isinstance(inner, WholeArrays) and all(inner.shape):
            return self._array(inner, SIMPLEX if inner.simplex else UNIT)
        if isinstance(inner, ArrayStrategy) and not inner.unique and inner.array_size:
            return self._any_array(inner)
        if isinstance(inner, ListStrategy) and self._is_whole():
            return self._any_list(inner)
        if isinstance(inner, PermutationStrategy) and len(inner.values) > 1 and self._is_whole():
            return self._permutation(inner.values)
        if isinstance(inner, MappedStrategy) and universe_of(inner) and self._is_whole():
            return self._subset(inner, universe_of(inner))
        return self._plainly(inner)

    def _pooled_constraints(self, choice_type: Any, constraints: Any) -> Any:
        """The constraints as they are. Hypothesis pools them to save memory, which takes time."""
        return constraints

    def _is_whole(self) -> bool:
        """Whether to take the next draw as one choice. An older recipe has one for each part."""
        address = self.address
        return not self.waiting and (address in self.values or address not in self._enclosing)

    @cached_property
    def _enclosing(self) -> set[Address]:
        """The addresses of the draws within which the recipe has choices."""
        return {address[:end] for address in self.values for end in range(1, len(address))}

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
        if not observe:
            return self._fresh(choice_type, constraints) if forced is None else forced
        address = self.address
        self.path[-1] += 1
        if forced is not None:
            return forced
        given = self.waiting.popleft() if self.waiting else self.values.get(address)
        value = _as_type(given, TYPES[choice_type])
        if value is None or not choice_permitted(value, constraints):
            value = self._fresh(choice_type, constraints)
        if self.is_recording:
            low, high = constraints.get("min_value", 0), constraints.get("max_value", 1)
            ends = -np.inf if low is None else low, np.inf if high is None else high
            known = self.recipe.known.get(address)
            is_same = known and known.value is value and (known.low, known.high) == ends
            self.made[address] = known if known and is_same else Choice(value, choice_type, *ends)
        return value

    def _fresh(self, choice_type: Any, constraints: Any) -> Any:
        if self.recipe.is_simplest:
            return simplest(choice_type, constraints)
        return getattr(self.provider, f"draw_{choice_type}")(**constraints)

    def _any_array(self, strategy: Any) -> Array:
        entries = entries_of(strategy.element_strategy)
        if entries and entries.kind == "float":
            if strategy.dtype == float:
                return self._array(strategy, entries)
        elif entries and self._is_whole() and can_hold(strategy, entries):
            return self._array(strategy, entries)
        is_filled = not (strategy.fill.is_empty or strategy.element_strategy.is_empty)
        if is_filled and strategy.dtype.kind in "biuf":
            return self._entry_by_entry(strategy)
        plain: Array = self._plainly(strategy)
        return plain

    def _array(self, strategy: Any, entries: Entries) -> Array:
        """Draw an array as one choice: the recipe's, fitted to shape and range, or a new one."""
        shape = strategy.shape
        choice = self._unchanged(entries, None)
        if choice is None or choice.shape != shape:
            value = entries.fitted(self.values.get(self.address), len(shape))
            if value is None or not value.size:
                drawn: Array = self._unrecorded(strategy)
                value = entries.numbered(drawn.ravel()).reshape(shape)
            else:
                value = _resized(value, shape)
                if entries.kind == "simplex" and abs(value.sum(-1) - 1).max() > 1e-14:
                    value = nearest_distributions(value)
            choice = Choice(value, entries.kind, entries.low, entries.high)
        self._record(choice)
        values = np.array(entries.options)[choice.value] if entries.options else choice.value
        return np.array(values, getattr(strategy, "dtype", float))

    def _any_list(self, strategy: Any) -> list[Any]:
        if strategy.element_strategy.is_empty:
            return []
        least, most = strategy.min_size, strategy.max_size
        lengths = least, max(LONGEST, least) if most in (None, np.inf) else most
        entries = entries_of(strategy.element_strategy)
        if entries and not isinstance(strategy, UniqueListStrategy):
            return self._list_of_numbers(strategy, entries, lengths)
        return self._list_of_anything(strategy, lengths)

    def _list_of_numbers(
        self, strategy: Any, entries: Entries, lengths: tuple[int, int]
    ) -> list[Any]:
        """Draw a list as one choice, whose length the search may change."""
        choice = self._unchanged(entries, lengths)
        if choice is None:
            value = entries.fitted(self.values.get(self.address), 1)
            if value is None or (lengths[0] and not value.size):
                length = self._fresh_length(strategy, lengths)
                element = strategy.element_strategy
                drawn = [self._unrecorded(element) for _ in range(min(length, DISTINCT))]
                repeats = self.random.choices(drawn, k=length - len(drawn)) if drawn else []
                value = entries.numbered(drawn + repeats)
            value = _resized(value, (min(max(len(value), lengths[0]), lengths[1]),))
            choice = Choice(value, entries.kind, entries.low, entries.high, lengths)
        self._record(choice)
        return entries.listed(choice.value)

    def _list_of_anything(self, strategy: Any, lengths: tuple[int, int]) -> list[Any]:
        """Draw a length, and then so many entries. A repeat in a unique list is drawn again."""
        address = self.address
        length = self.values.get(address)
        if type(length) is not int:
            length = self._fresh_length(strategy, lengths)
        length = min(max(length, lengths[0]), lengths[1])
        self.made[address] = Choice(length, "length", *lengths)
        seen: list[tuple[Any, set[Any]]] = [(key, set()) for key in getattr(strategy, "keys", ())]
        suffixes = getattr(strategy, "tuple_suffixes", None)
        entries: list[Any] = []

        def add_entry() -> bool:
            self.start_span(0)
            entry = self.draw(strategy.element_strategy)
            is_new = not any(key(entry) in keys for key, keys in seen)
            if is_new:
                for key, keys in seen:
                    keys.add(key(entry))
                entries.append(entry if suffixes is None else (entry, *self.draw(suffixes)))
            self.stop_span(discard=not is_new)
            return is_new

        self.start_span(0)
        while len(entries) < length:
            if not add_entry():
                attempts = 20 * (length + 1) if len(entries) < lengths[0] else 10
                with self._afresh():
                    if not any(add_entry() for _ in range(attempts)):
                        break
        self.stop_span()
        if len(entries) < lengths[0]:
            self.mark_invalid()
        self.made[address] = Choice(len(entries), "length", *lengths)
        return entries

    def _fresh_length(self, strategy: Any, lengths: tuple[int, int]) -> int:
        """A length with Hypothesis's geometric distribution."""
        least, most = lengths
        further = 0 if self.recipe.is_simplest else strategy.average_size - least
        extra = int(self.random.expovariate(1) * (further + 0.5)) if further > 0 else 0
        return min(least + extra, most)

    def _permutation(self, values: Sequence[Any]) -> list[Any]:
        """Draw a permutation as one choice. The recipe's keeps its order at any other length."""
        count = len(values)
        given = Entries("integer", 0, 2**53).fitted(self.values.get(self.address), 1)
        if given is not None and given.size:
            order = np.argsort(np.argsort(_resized(given, (count,)), kind="stable"))
        elif self.recipe.is_simplest:
            order = np.arange(count)
        else:
            order = np.array(self.random.sample(range(count), count))
        self._record(Choice(order, "permutation", 0, count - 1))
        return [values[k] for k in order.tolist()]

    def _subset(self, strategy: Any, universe: Sequence[Any]) -> Any:
        """Draw a set as one choice, which says of each possible member whether it is in."""
        members = unwrapped(strategy.mapped_strategy)
        given = Entries("boolean").fitted(self.values.get(self.address), 1)
        if given is not None and given.size:
            is_in = _resized(given, (len(universe),)).astype(int)
        else:
            drawn = self._unrecorded(strategy)
            is_in = np.array([one in drawn for one in universe], int)
        count = int(is_in.sum())
        most = count if members.max_size is None else min(count, members.max_size)
        is_in[self.random.sample(np.flatnonzero(is_in).tolist(), count - most)] = 0
        absent = np.flatnonzero(is_in == 0).tolist()
        is_in[self.random.sample(absent, max(members.min_size - count, 0))] = 1
        self._record(Choice(is_in, "boolean"))
        return strategy.pack(universe[k] for k in np.flatnonzero(is_in).tolist())

    def _unchanged(self, entries: Entries, lengths: tuple[int, int] | None) -> Choice | None:
        """The choice of the case that the recipe came from, if its value and range still stand."""
        address = self.address
        known = self.recipe.known.get(address)
        if known is None or known.value is not self.values.get(address):
            return None
        before = known.kind, known.low, known.high, known.lengths
        return known if before == (entries.kind, entries.low, entries.high, lengths) else None

    def _record(self, choice: Choice) -> None:
        self.made[self.address] = choice
        self.path[-1] += 1

    @contextmanager
    def _afresh(self) -> Iterator[None]:
        """Within the block, every choice is drawn at random."""
        recipe, values = self.recipe, self.values
        self.recipe, self.values = Recipe(), {}
        try:
            yield
        finally:
            self.recipe, self.values = recipe, values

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
        was_recording, self.is_recording = self.is_recording, False
        try:
            value = self._plainly(strategy)
        finally:
            self.is_recording = was_recording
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
