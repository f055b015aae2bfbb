"""Jumps: random changes to a case's choices, of the kinds that most often lead to a worst case.

A worst case tends to lie at a corner of the domain, and to repeat itself along an axis, as a game
does when each step is the same. So jumps change whole parts of arrays, and favour corners.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.checking.search.choices import Address, Choice
from reference_impl import Array

Choices = Mapping[Address, Choice]
Changes = dict[Address, Any]

Cut = Sequence[float | None]
"""For each leading axis, a place from 0 to 1 along it, or None for all of it.

One cut serves all of a case's arrays, whose leading axes often mean the same: step, then state.
"""

ATTEMPTS = 8
"""A jump that would change nothing is drawn again, up to so many times."""


def jump(choices: Choices, earlier: Choices, rng: Generator) -> Changes:
    """New values for some choices. `earlier` are those of a case that the climb has passed."""
    movable = {address: one for address, one in choices.items() if one.is_movable}
    for _ in range(ATTEMPTS if movable else 0):
        move = rng.random()
        if move < 0.14:
            changes = away_from(earlier, movable, rng)
        elif move < 0.21:
            changes = _stretched(movable, rng)
        elif move < 0.28:
            cut = random_cut(rng, 0.3)
            changes = {address: _repeated(one, cut) for address, one in movable.items()}
        else:
            changes = {address: _moved(movable[address], rng) for address in _few(movable, rng)}
        if changes := _real(changes, choices):
            return changes
    return {}


def away_from(worse: Choices, choices: Choices, rng: Generator) -> Changes:
    """A further step along the line that leads from a worse case to this one."""
    stride = 2 ** rng.uniform(-1, 2)
    changes = {}
    for address, one in choices.items():
        other = worse.get(address)
        if other and not one.is_discrete and _differ(one, other):
            changes[address] = one.at(one.position + stride * (one.position - other.position))
    return _real(changes, choices)


def random_cut(rng: Generator, share: float) -> Cut:
    """A place along about this share of the axes. Half the time they are the leading ones."""
    chosen = rng.random(4) < share
    if rng.random() < 0.5:
        chosen = np.arange(4) < max(chosen.sum(), 1)
    return [rng.random() if one else None for one in chosen]


def part_at(choice: Choice, cut: Cut) -> tuple[slice, ...]:
    """The entries of an array that lie at the cut. A distribution stays whole."""
    shape = choice.shape[:-1] if choice.kind == "simplex" else choice.shape
    return tuple(
        slice(None) if place is None else slice(int(place * length), int(place * length) + 1)
        for place, length in zip(cut, shape, strict=False)
    )


def _few(choices: Choices, rng: Generator) -> list[Address]:
    """Mostly one choice, and a larger array more often than a smaller."""
    addresses = list(choices)
    weights = np.cumsum([np.size(one.value) ** 0.5 for one in choices.values()])
    places = weights.searchsorted(weights[-1] * rng.random(rng.geometric(0.7)))
    return [addresses[place] for place in places]


def _stretched(choices: Choices, rng: Generator) -> Changes:
    """Every number drawn towards the middle of its range, or pushed towards the nearer end."""
    factor = (0.5, 2, 2, 100)[rng.integers(4)]
    return {
        address: one.at(0.5 + factor * (one.position - 0.5))
        for address, one in choices.items()
        if not one.is_discrete
    }


def _repeated(choice: Choice, cut: Cut) -> Any:
    """The array with what lies at the cut repeated all along it."""
    if not choice.shape:
        return choice.value
    return np.broadcast_to(choice.value[part_at(choice, cut)], choice.shape)


def _moved(choice: Choice, rng: Generator) -> Any:
    """The value with one part of it changed. A whole number, such as a size, mostly steps."""
    if choice.is_discrete and rng.random() < 0.6:
        step = (-2, -1, 1, 2)[rng.integers(4)]
        return min(max(choice.value + step, choice.low), choice.high)
    position = choice.position.copy()
    cut = random_cut(rng, rng.uniform(0.2, 1))
    part = part_at(choice, cut)
    is_simplex = choice.kind == "simplex"
    move = rng.random()
    if move < 0.2:
        position[part] += rng.normal(0, 10 ** rng.uniform(-2, 0), choice.shape[-1:] * is_simplex)
    elif move < 0.4:
        elsewhere = [place and rng.random() for place in cut]
        position[part] = choice.position[part_at(choice, elsewhere)]
    elif move < 0.5:
        return _repeated(choice, random_cut(rng, 0.3))
    elif move < 0.6 and position.ndim > 1:
        part = part if rng.random() < 0.5 else ()
        position[part] = _identity(choice.shape, rng)[part]
    else:
        position[part] = _corner(position[part].shape, rng, is_simplex=is_simplex)
    return choice.at(position)


def _corner(shape: tuple[int, ...], rng: Generator, *, is_simplex: bool) -> Array:
    """Zeros and ones that are constant along most axes. A distribution is mostly a point mass."""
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
    """Whether they are two points of a like range."""
    alike = one.is_movable and other.is_movable and one.shape == other.shape
    return alike and not np.array_equal(one.value, other.value)


def _real(changes: Changes, choices: Choices) -> Changes:
    """Without those that leave a value as it is."""
    return {
        address: value
        for address, value in changes.items()
        if not np.array_equal(value, choices[address].value)
    }
