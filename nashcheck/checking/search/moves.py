"""Random moves, which change some of a case's choices.

A worst case tends to lie at a corner of the domain, and to repeat itself along an axis, as a game
does when each step is the same. So moves change whole parts of arrays, and favour corners.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import Any

import numpy as np

from nashcheck.checking.search.choices import Address, Changes, Choice, Choices, Recipe
from nashcheck.checking.search.structures import (
    is_graph,
    normal,
    patterned,
    rearranged,
    regraphed,
    resized,
    some_length,
    uniform,
)
from reference_impl import Array

Cut = Sequence[float | None]
"""For each leading axis, a place from 0 to 1 along it, or None for all of it.

One cut serves all of a case's arrays, whose leading axes often mean the same: step, then state.
"""

ATTEMPTS = 8
"""A move that would change nothing is drawn again, up to so many times."""

NEAR = 0.05
"""Two choices are a nearby pair if their positions differ by less than this everywhere."""

JITTER = 1e-4
"""How far a case's neighbours are from it, as a part of each range."""


class Parts:
    """A case's choices, sorted by the moves that suit them.

    Attributes:
        choices: All of them.
        movable: Those that have a value to change.
        lists: The addresses of the lists whose length can change.
        pairs: Groups of real numbers or arrays that have one shape and range.
        rows: Groups of four or more single numbers that have one range, and so form a sequence.
        is_combinatorial: Whether most of its numbers are whole.
    """

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.movable = {at: one for at, one in choices.items() if one.is_movable and one.size}
        self.addresses = list(self.movable)
        self.weights = list(accumulate(one.size**0.5 for one in self.movable.values()))
        self.lists = [at for at, one in choices.items() if _can_grow(one)]
        alike = defaultdict(list)
        whole = 0
        for address, one in self.movable.items():
            alike[one.family].append(address)
            whole += one.size if one.is_discrete else -one.size
        groups = [(choices[group[0]], group) for group in alike.values() if len(group) > 1]
        self.pairs = [group for one, group in groups if not one.is_discrete]
        self.rows = [group for one, group in groups if len(group) > 3 and not one.shape]
        self.is_combinatorial = whole > 4


def random_move(parts: Parts, earlier: Choices, rng: Random) -> Changes:
    """New values for some of the choices, by a move of a random kind.

    `earlier` are the choices of a case that the climb has passed, which give it a direction.
    """
    for _ in range(ATTEMPTS):
        if parts.lists and rng.random() < 0.15:
            changes = _with_other_length(parts, rng)
        elif parts.pairs and rng.random() < 0.12:
            changes = _brought_together(parts, rng)
        elif parts.rows and rng.random() < 0.5:
            changes = _row_moved(parts.choices, rng.choice(parts.rows), rng)
        else:
            changes = _plain_move(parts, earlier, rng) if parts.movable else {}
        if changes := _effective(changes, parts.choices):
            return changes
    return {}


def away_from(worse: Choices, choices: Choices, rng: Random) -> Changes:
    """New values that go a step further along the line from a worse case to this one."""
    stride = 2 ** rng.uniform(-1, 2)
    changes = {}
    for address, one in choices.items():
        other = worse.get(address)
        if other and other is not one and not one.is_discrete and _differ(one, other):
            changes[address] = one.at(one.position + stride * (one.position - other.position))
    return _effective(changes, choices)


def jittered(recipe: Recipe, rng: Random) -> Changes:
    """New values a little way from each of the recipe's real numbers, and inside their ranges."""
    changes = {}
    for address, known in recipe.known.items():
        value = recipe.values.get(address, known.value)
        one = Choice(value, known.kind, known.low, known.high)
        if one.is_movable and one.size and not one.is_discrete:
            position = abs(one.position + JITTER * normal(one.shape, rng))
            if one.kind == "simplex":
                changes[address] = position / position.sum(-1, keepdims=True)
            else:
                changes[address] = one.scale.value(1 - abs(1 - position))
    return changes


def scattered(parts: Parts, pair: tuple[Address, Address], rng: Random) -> Changes:
    """Random values for all the real numbers, many at their ends, with this pair close together."""
    positions = {}
    for address, one in parts.movable.items():
        if one.kind == "simplex":
            weights = uniform(one.shape, rng) ** rng.choice((1, 3))
            positions[address] = weights / weights.sum(-1, keepdims=True)
        elif one.kind == "float":
            stretch = rng.choice((1, 2, 100, 100) if address in pair else (1, 1, 2))
            positions[address] = 0.5 + stretch * (_coarse(one.shape, rng) - 0.5)
    first, second = pair
    distance = 10 ** rng.uniform(-2.5, -1.5)
    positions[first] = np.clip(positions[first], distance, 1 - distance)
    signs = np.sign(_coarse(positions[first].shape, rng) - 0.5)
    positions[second] = positions[first] + distance * signs
    return {address: parts.choices[address].at(one) for address, one in positions.items()}


def _coarse(shape: tuple[int, ...], rng: Random) -> Array:
    """Random numbers from 0 to 1, which half the time vary along the first axis alone."""
    lengths = shape if rng.random() < 0.5 else (*shape[:1], *[1] * len(shape[1:]))
    return uniform(lengths, rng) + np.zeros(shape)


def without_entry(choices: Choices, address: Address, index: int) -> Changes:
    """The changes that delete one entry of the list whose length is at this address."""
    length = choices[address].value
    return with_entries(choices, address, [k for k in range(length) if k != index])


def random_cut(rng: Random, chance: float) -> Cut:
    """A random `Cut`, which picks a place on each of four axes with this chance.

    Half the time it picks as many axes, and at least one, but takes the leading ones.
    """
    chosen = [rng.random() < chance for _ in range(4)]
    if rng.random() < 0.5:
        count = max(sum(chosen), 1)
        chosen = [axis < count for axis in range(4)]
    return [rng.random() if one else None for one in chosen]


def part_at(choice: Choice, cut: Cut) -> tuple[slice, ...]:
    """The slices that select an array's entries at the cut. They keep each distribution whole."""
    shape = choice.shape[:-1] if choice.kind == "simplex" else choice.shape
    return tuple(
        slice(None) if place is None else slice(int(place * length), int(place * length) + 1)
        for place, length in zip(cut, shape, strict=False)
    )


def _plain_move(parts: Parts, earlier: Choices, rng: Random) -> Changes:
    kind = rng.random()
    if kind < 0.14:
        return away_from(earlier, parts.movable, rng)
    if kind < 0.21:
        return _stretched(parts.movable, rng)
    if kind < 0.28:
        cut = random_cut(rng, 0.3)
        return {address: _repeated(one, cut) for address, one in parts.movable.items()}
    few = rng.choices(parts.addresses, cum_weights=parts.weights, k=1 + int(rng.expovariate(1.2)))
    changes = {address: _moved(parts.movable[address], rng) for address in few}
    if parts.pairs and rng.random() < 0.7:
        return _partner_following(parts, few[0], changes[few[0]]) | changes
    return changes


def _can_grow(choice: Choice) -> bool:
    least, most = choice.ends if choice.kind == "length" else choice.lengths or (0, 0)
    return least < most


def _with_other_length(parts: Parts, rng: Random) -> Changes:
    """One list made longer or shorter."""
    address = rng.choice(parts.lists)
    choice = parts.choices[address]
    if choice.lengths:
        value = choice.value if choice.size else np.atleast_1d(choice.at(np.zeros(1)))
        return {address: resized(value, some_length(choice.size, *choice.lengths, rng), rng)}
    length = some_length(choice.value, int(choice.low), int(choice.high), rng)
    if not choice.value or (length > choice.value and rng.random() < 0.5):
        return {address: length}  # the further entries are drawn afresh
    entries = resized(np.arange(choice.value), length, rng).tolist()
    return with_entries(parts.choices, address, entries)


def with_entries(choices: Choices, address: Address, entries: Sequence[int]) -> Changes:
    """The changes after which a list has these of its present entries, in this order."""
    depth = len(address)
    inside = defaultdict(list)
    for at, one in choices.items():
        if len(at) > depth and at[:depth] == address:
            inside[at[depth]].append((at[depth + 1 :], one.value))
    changes: Changes = {address: len(entries)}
    for new, old in enumerate(entries):
        changes |= {(*address, new, *rest): value for rest, value in inside[old]}
    return changes


def _brought_together(parts: Parts, rng: Random) -> Changes:
    """One of two like choices put near the other, where a claim about a slope is tightest."""
    first, second = rng.sample(rng.choice(parts.pairs), 2)
    fixed, moving = parts.choices[first], parts.choices[second]
    if rng.random() < 0.5:
        step = (moving.position - fixed.position) * 10 ** rng.uniform(-2, 0)
    else:
        step = np.sign(normal(fixed.shape, rng)) * 10 ** rng.uniform(-3, -1.3)
    return {second: moving.at(fixed.position + step)}


def _partner_following(parts: Parts, address: Address, value: Any) -> Changes:
    """If a choice is one of a nearby pair, the change that keeps the other as near."""
    one = parts.choices[address]
    for at in next((group for group in parts.pairs if address in group), ())[:6]:
        step = parts.choices[at].position - one.position
        if at != address and 0 < abs(step).max() < NEAR:
            return {at: one.at(one.scale.position(value) + step)}
    return {}


def _row_moved(choices: Choices, row: Sequence[Address], rng: Random) -> Changes:
    """Like numbers, such as a graph's edges drawn one by one, moved as if they were one array."""
    first = choices[row[0]]
    if first.kind == "length" or max(map(abs, first.ends)) > 2**53:
        return {}
    values = np.array([choices[at].value for at in row], int if first.is_discrete else float)
    moved = _moved(Choice(values, first.kind, first.low, first.high), rng)
    return {row[k]: moved[k].item() for k in np.flatnonzero(moved != values).tolist()}


def _stretched(choices: Choices, rng: Random) -> Changes:
    """New values that draw every number towards the middle of its range, or push it to an end."""
    factor = rng.choice((0.5, 2, 2, 100))
    return {
        address: one.at(0.5 + factor * (one.position - 0.5))
        for address, one in choices.items()
        if not one.is_discrete
    }


def _repeated(choice: Choice, cut: Cut) -> Any:
    """The array with its entries at the cut copied along each axis that is cut."""
    if not choice.shape or choice.kind == "permutation":
        return choice.value
    repeated = np.empty_like(choice.value)
    repeated[...] = choice.value[part_at(choice, cut)]
    return repeated


def _moved(choice: Choice, rng: Random) -> Any:
    """The value with one random part changed. A whole number mostly goes up or down by 1 or 2."""
    if choice.kind == "permutation":
        return rearranged(choice.value, rng)
    if choice.is_discrete and rng.random() < (0.45 if choice.shape else 0.6):
        return _stepped(choice, rng)
    if choice.kind == "boolean" and is_graph(choice.shape) and rng.random() < 0.5:
        return regraphed(choice.value, rng)
    if len(choice.shape) == 1 and choice.size > 3 and rng.random() < min(choice.size / 20, 0.6):
        if rng.random() < 0.35:
            return rearranged(choice.value, rng)
        position = patterned(choice.position, rng)
        if choice.kind == "simplex":
            position = abs(position) / max(abs(position).sum(), 1e-9)
        return choice.at(position)
    return _part_moved(choice, rng)


def _stepped(choice: Choice, rng: Random) -> Any:
    """A whole number, or a few entries of an array of them, raised or lowered a little."""

    def step(value: int) -> float:
        if choice.high - choice.low == 1:
            return choice.low + choice.high - value
        return min(max(value + rng.choice((-2, -1, 1, 2)), choice.low), choice.high)

    if not choice.shape:
        return step(choice.value)
    value = choice.value.copy()
    for _ in range(1 + int(rng.expovariate(1.2))):
        index = rng.randrange(value.size)
        value.flat[index] = step(value.flat[index])
    return value


def _part_moved(choice: Choice, rng: Random) -> Any:
    position = choice.position.copy()
    cut = random_cut(rng, rng.uniform(0.2, 1))
    part = part_at(choice, cut)
    is_simplex = choice.kind == "simplex"
    kind = rng.random()
    if kind < 0.2:
        position[part] += 10 ** rng.uniform(-2, 0) * normal(choice.shape[-1:] * is_simplex, rng)
    elif kind < 0.4 and choice.shape:
        elsewhere = [place and rng.random() for place in cut]
        position[part] = choice.position[part_at(choice, elsewhere)]
    elif kind < 0.5 and choice.shape:
        return _repeated(choice, random_cut(rng, 0.3))
    elif kind < 0.5:
        return choice.at(rng.random())
    elif kind < 0.6 and position.ndim > 1:
        part = part if rng.random() < 0.5 else ()
        position[part] = _identity(choice.shape, rng)[part]
    else:
        position[part] = _corner(position[part].shape, rng, is_simplex=is_simplex)
    return choice.at(position)


def _corner(shape: tuple[int, ...], rng: Random, *, is_simplex: bool) -> Array:
    """A random array of zeros and ones that is constant along most axes.

    The rows of a simplex mostly have a single 1.
    """
    lengths = [length if rng.random() < 0.15 else 1 for length in shape]
    if not is_simplex:
        return uniform(lengths, rng) < 0.5
    if rng.random() < 0.2:
        return uniform((*lengths[:-1], shape[-1]), rng) < 0.5
    chosen = (shape[-1] * uniform((*lengths[:-1], 1), rng)).astype(int)
    return np.asarray(np.arange(shape[-1]) == chosen)


def _identity(shape: tuple[int, ...], rng: Random) -> Array:
    """Ones where the last index equals another, as in transitions that stay in their state."""
    *others, last = np.indices(shape, sparse=True)
    matching = [index for index in others if index.size == last.size] or others
    return np.broadcast_to(rng.choice(matching) % last.size == last, shape)


def _differ(one: Choice, other: Choice) -> bool:
    """Whether two choices can both be moved and have the same shape, but different values."""
    alike = one.is_movable and other.is_movable and one.shape == other.shape
    return alike and not _is_same(one.value, other)


def _is_same(value: Any, choice: Choice) -> bool:
    if choice.shape:
        return np.shape(value) == choice.shape and bool(value.tobytes() == choice.value.tobytes())
    return not isinstance(value, np.ndarray) and bool(value == choice.value)


def _effective(changes: Changes, choices: Choices) -> Changes:
    """The changes, without those that leave a value as it is."""
    return {
        address: value
        for address, value in changes.items()
        if address not in choices or not _is_same(value, choices[address])
    }
