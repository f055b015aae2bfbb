"""The choices from which a Hypothesis strategy builds a case, and random moves that change them.

A worst case tends to lie at a corner of the domain, and to repeat itself along an axis, as a game
does when each step is the same. So moves change whole parts of arrays, and favour corners.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from reference_impl import Array

Address = tuple[str | int, ...]
"""Where a choice is made: an argument's name, then which draw it is within each enclosing one."""

WIDEST = 10**6
"""How far from 0 the optimiser goes where a range has no end."""

STEPS = 2**20
"""A range is cut into this many steps, so that no two values differ by mere rounding."""


@dataclass(frozen=True)
class Recipe:
    """The choices from which a case is built again. Any that it lacks is made at random.

    Attributes:
        family: 0 for a check's own strategies, and k for its kth hard case.
        values: The choices by their address.
        in_order: For a case that Hypothesis drew, its choices in the order in which it made them.
    """

    family: int = 0
    values: dict[Address, Any] = field(default_factory=dict)
    in_order: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Choice:
    """One value that a strategy asked for, with the range from `low` to `high` that it allows.

    The value is a number or an array. If its kind is "simplex", each row also sums to 1.
    """

    value: Any
    kind: Literal["float", "integer", "boolean", "simplex", "string", "bytes"]
    low: float = 0
    high: float = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return getattr(self.value, "shape", ())

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("integer", "boolean")

    @cached_property
    def is_movable(self) -> bool:
        """Whether it is numeric, and has more than one value to choose from."""
        low, high = self.ends
        return self.kind not in ("string", "bytes") and float(low) < float(high)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and greatest value that the optimiser tries, which are finite."""
        low = self.low if self.low > -1e18 else min(self.high, 0) - WIDEST
        high = self.high if self.high < 1e18 else max(self.low, 0) + WIDEST
        return low, high

    @cached_property
    def position(self) -> Array:
        """Where the value lies in its range, on a scale from 0 to 1."""
        start, stop = self._warped_ends
        low, high = map(float, self.ends)
        value = np.fmin(np.fmax(np.asarray(self.value, float), low), high)  # a NaN goes to `low`
        return np.asarray((self._warps[0](value) - start) / (stop - start))

    def at(self, position: Array | float) -> Any:
        """The permitted value that is nearest to a position, which may lie beyond the scale."""
        position = np.rint(np.asarray(position) * STEPS) / STEPS
        if self.kind == "simplex":
            return nearest_distributions(position)
        start, stop = self._warped_ends
        low, high = self.ends
        value = self._warps[1](start + position.clip(0, 1) * (stop - start))
        if self.is_discrete:
            return min(max(round(float(value)), low), high)
        return np.clip(value, low, high)

    @cached_property
    def _warps(self) -> tuple[Any, Any]:
        """The map from values to the scale, and its inverse. For a wide range it is logarithmic."""
        low, high = self.ends
        if low >= 1e-15 and high > 100 * low:
            return np.log, np.exp
        return (np.arcsinh, np.sinh) if high - low > 1000 else (np.asarray, np.asarray)

    @cached_property
    def _warped_ends(self) -> Array:
        return np.asarray(self._warps[0](np.array(self.ends, float)))


def nearest_distributions(rows: Array) -> Array:
    """Euclidean projection onto the simplex, along the last axis."""
    rows = rows - rows.max(-1, keepdims=True)
    surplus = np.cumsum(-np.sort(-rows), -1) - 1
    level = (surplus / np.arange(1, rows.shape[-1] + 1)).max(-1, keepdims=True)
    return np.asarray((rows - level).clip(0))


Choices = Mapping[Address, Choice]
Changes = dict[Address, Any]

Cut = Sequence[float | None]
"""For each leading axis, a place from 0 to 1 along it, or None for all of it.

One cut serves all of a case's arrays, whose leading axes often mean the same: step, then state.
"""

ATTEMPTS = 8
"""A move that would change nothing is drawn again, up to so many times."""


def random_move(choices: Choices, earlier: Choices, rng: Generator) -> Changes:
    """New values for some of the choices, by a move of a random kind.

    `earlier` are the choices of a case that the climb has passed, which give it a direction.
    """
    movable = {address: one for address, one in choices.items() if one.is_movable}
    for _ in range(ATTEMPTS if movable else 0):
        kind = rng.random()
        if kind < 0.14:
            changes = away_from(earlier, movable, rng)
        elif kind < 0.21:
            changes = _stretched(movable, rng)
        elif kind < 0.28:
            cut = random_cut(rng, 0.3)
            changes = {address: _repeated(one, cut) for address, one in movable.items()}
        else:
            changes = {address: _moved(movable[address], rng) for address in _few(movable, rng)}
        if changes := _effective(changes, choices):
            return changes
    return {}


def away_from(worse: Choices, choices: Choices, rng: Generator) -> Changes:
    """New values that go a step further along the line from a worse case to this one."""
    stride = 2 ** rng.uniform(-1, 2)
    changes = {}
    for address, one in choices.items():
        other = worse.get(address)
        if other and not one.is_discrete and _differ(one, other):
            changes[address] = one.at(one.position + stride * (one.position - other.position))
    return _effective(changes, choices)


def random_cut(rng: Generator, chance: float) -> Cut:
    """A random `Cut`, which picks a place on each of four axes with this chance.

    Half the time it picks as many axes, and at least one, but takes the leading ones.
    """
    chosen = rng.random(4) < chance
    if rng.random() < 0.5:
        chosen = np.arange(4) < max(chosen.sum(), 1)
    return [rng.random() if one else None for one in chosen]


def part_at(choice: Choice, cut: Cut) -> tuple[slice, ...]:
    """The slices that select an array's entries at the cut. They keep each distribution whole."""
    shape = choice.shape[:-1] if choice.kind == "simplex" else choice.shape
    return tuple(
        slice(None) if place is None else slice(int(place * length), int(place * length) + 1)
        for place, length in zip(cut, shape, strict=False)
    )


def _few(choices: Choices, rng: Generator) -> list[Address]:
    """The addresses of a few random choices, mostly one. Larger arrays are picked more often."""
    addresses = list(choices)
    weights = np.cumsum([np.size(one.value) ** 0.5 for one in choices.values()])
    places = weights.searchsorted(weights[-1] * rng.random(rng.geometric(0.7)))
    return [addresses[place] for place in places]


def _stretched(choices: Choices, rng: Generator) -> Changes:
    """New values that draw every number towards the middle of its range, or push it to an end."""
    factor = (0.5, 2, 2, 100)[rng.integers(4)]
    return {
        address: one.at(0.5 + factor * (one.position - 0.5))
        for address, one in choices.items()
        if not one.is_discrete
    }


def _repeated(choice: Choice, cut: Cut) -> Any:
    """The array with its entries at the cut copied along each axis that is cut."""
    if not choice.shape:
        return choice.value
    return np.broadcast_to(choice.value[part_at(choice, cut)], choice.shape)


def _moved(choice: Choice, rng: Generator) -> Any:
    """The value with one random part changed. A whole number mostly goes up or down by 1 or 2."""
    if choice.is_discrete and rng.random() < 0.6:
        step = (-2, -1, 1, 2)[rng.integers(4)]
        return min(max(choice.value + step, choice.low), choice.high)
    position = choice.position.copy()
    cut = random_cut(rng, rng.uniform(0.2, 1))
    part = part_at(choice, cut)
    is_simplex = choice.kind == "simplex"
    kind = rng.random()
    if kind < 0.2:
        position[part] += rng.normal(0, 10 ** rng.uniform(-2, 0), choice.shape[-1:] * is_simplex)
    elif kind < 0.4:
        elsewhere = [place and rng.random() for place in cut]
        position[part] = choice.position[part_at(choice, elsewhere)]
    elif kind < 0.5:
        return _repeated(choice, random_cut(rng, 0.3))
    elif kind < 0.6 and position.ndim > 1:
        part = part if rng.random() < 0.5 else ()
        position[part] = _identity(choice.shape, rng)[part]
    else:
        position[part] = _corner(position[part].shape, rng, is_simplex=is_simplex)
    return choice.at(position)


def _corner(shape: tuple[int, ...], rng: Generator, *, is_simplex: bool) -> Array:
    """A random array of zeros and ones that is constant along most axes.

    The rows of a simplex mostly have a single 1.
    """
    lengths = [length if rng.random() < 0.15 else 1 for length in shape]
    if not is_simplex:
        return rng.integers(2, size=lengths)
    if rng.random() < 0.2:
        return rng.integers(2, size=(*lengths[:-1], shape[-1]))
    return np.asarray(np.arange(shape[-1]) == rng.integers(shape[-1], size=(*lengths[:-1], 1)))


def _identity(shape: tuple[int, ...], rng: Generator) -> Array:
    """Ones where the last index equals another, as in transitions that stay in their state."""
    *others, last = np.indices(shape, sparse=True)
    matching = [index for index in others if index.size == last.size] or others
    return np.broadcast_to(matching[rng.integers(len(matching))] % last.size == last, shape)


def _differ(one: Choice, other: Choice) -> bool:
    """Whether two choices can both be moved and have the same shape, but different values."""
    alike = one.is_movable and other.is_movable and one.shape == other.shape
    return alike and not np.array_equal(one.value, other.value)


def _effective(changes: Changes, choices: Choices) -> Changes:
    """The changes, without those that leave a value as it is."""
    return {
        address: value
        for address, value in changes.items()
        if not np.array_equal(value, choices[address].value)
    }
