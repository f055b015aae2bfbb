"""Random changes to sequences, permutations and graphs, towards the patterns of extreme cases."""

import math
from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np

from reference_impl import Array


def uniform(shape: Sequence[int], rng: Random) -> Array:
    """An array of random numbers from 0 to 1, without the ends."""
    bits = np.frombuffer(rng.randbytes(4 * math.prod(shape)), "<u4")
    return np.asarray((bits + 0.5) / 2**32).reshape(shape)


def normal(shape: Sequence[int], rng: Random) -> Array:
    """An array of standard normal numbers."""
    count = math.prod(shape)
    if count > 50:
        return np.random.default_rng(rng.getrandbits(64)).standard_normal(shape)
    return np.array([rng.gauss() for _ in range(count)]).reshape(shape)


def some_length(length: int, least: int, most: int, rng: Random) -> int:
    """Another length for a list: mostly a similar one, and at times many times more or less."""
    kind = rng.random()
    if kind < 0.45:
        other = length + rng.choice((-1, -1, 1, 1, -2, 2))
    elif kind < 0.9:
        other = round((length + 1) * 2 ** rng.uniform(-2, 2.5))
    else:
        other = rng.choice((least, most))
    return min(max(other, least), most)


def resized(values: Array, length: int, rng: Random) -> Array:
    """A sequence at another length: stretched, repeated, or changed at one place."""
    old = len(values)
    kind = rng.random()
    if kind < 0.3:
        return values[np.arange(length) * old // max(length, 1)]
    if kind < 0.5:
        return np.resize(values, length)
    place = rng.choice((0, old, rng.randrange(old + 1)))
    if length < old:
        place = min(place, length)
        return np.delete(values, slice(place, place + old - length))
    entry = values[rng.choice((min(place, old - 1), rng.randrange(old)))]
    return np.concatenate([values[:place], np.full(length - old, entry), values[place:]])


def rearranged(values: Array, rng: Random) -> Array:
    """The same entries in another order: two swapped, or a run reversed, turned or sorted."""
    values = values.copy()
    kind = rng.random()
    if kind < 0.4:
        first, second = rng.sample(range(len(values)), 2)
        values[first], values[second] = values[second], values[first]
        return values
    run = values[_some_run(len(values), rng)]
    if kind < 0.6:
        run[:] = run[::-1].copy()
    elif kind < 0.85:
        turn = rng.choice((1, -1, len(run) // 2, rng.randrange(len(run))))
        run[:] = np.concatenate([run[turn:], run[:turn]])
    elif kind < 0.95:
        run[:] = np.sort(run)[:: rng.choice((1, -1))]
    else:  # the least and the greatest by turns
        ordered, half = np.sort(run), (len(run) + 1) // 2
        run[::2], run[1::2] = ordered[:half], ordered[half:][::-1]
    return values


def patterned(positions: Array, rng: Random) -> Array:
    """Positions with a run of them made constant or periodic, shifted, or given a smooth curve."""
    positions = positions.copy()
    run = positions[_some_run(len(positions), rng)]
    steps = np.arange(len(run))
    kind = rng.random()
    if kind < 0.25:
        run[:] = rng.choice((0, 1, rng.random(), run[0]))
    elif kind < 0.4:
        period = rng.choice((1, 1, 2, 3, rng.randint(1, len(run))))
        run[:] = (steps // period + rng.randrange(2)) % 2
    elif kind < 0.5:
        run[:] = np.resize(run[: rng.randint(2, 6)], len(run))
    elif kind < 0.7:
        waves = rng.choice((0.5, 1, 1, 2, rng.uniform(0, 6)))
        wave = np.cos(np.pi * (waves * (steps + 0.5) / len(run) + rng.randrange(4) / 2))
        run[:] = (1 + wave) / 2 if kind < 0.55 else run + wave * 10 ** rng.uniform(-2.5, -0.3)
    else:
        zero = rng.choice((0, 0, 0.5))  # the position of 0 in a range that starts or centres there
        power = rng.choice((0.5, 1, 2 * rng.random()))
        decay = (steps + 1.0) ** -power if rng.random() < 0.7 else (1 - power / 2.1) ** steps
        decay = decay[:: rng.choice((1, 1, -1))]
        if kind < 0.85:
            run[:] = zero + (1 - zero) * decay
        else:
            run[:] = zero + (run - zero) * (decay + 1e-9) ** rng.uniform(-0.3, 0.3)
    return positions


def _some_run(length: int, rng: Random) -> slice:
    """All of a sequence, its start, its end, or any run of two or more entries."""
    start = rng.choice((0, rng.randrange(length - 1), rng.randrange(length - 1)))
    stop = rng.choice((length, rng.randint(start + 2, length), min(start + 3, length)))
    return slice(0, length) if rng.random() < 0.3 else slice(start, stop)


def is_graph(shape: tuple[int, ...]) -> bool:
    """Whether booleans of this shape could be edges: a square, or a list of all pairs."""
    if len(shape) == 1:
        return shape[0] >= 6 and any(math.isqrt(k) ** 2 == k for k in (shape[0], 8 * shape[0] + 1))
    return len(shape) == 2 and shape[0] == shape[1] > 2


def regraphed(edges: Array, rng: Random) -> Array:
    """A graph in which one vertex copies another, or whose vertices fall into like groups."""
    count = math.isqrt(edges.size)
    if count**2 == edges.size and (edges.ndim == 2 or rng.random() < 0.5 or count != 6):
        return _regraphed(edges.reshape(count, count), rng).reshape(edges.shape)
    count = (1 + math.isqrt(8 * edges.size + 1)) // 2
    pairs = _pairs(count, by_rows=rng.random() < 0.75)
    matrix = np.zeros((count, count), int)
    matrix[pairs] = edges
    return _regraphed(matrix + matrix.T, rng)[pairs]


@cache
def _pairs(count: int, *, by_rows: bool) -> tuple[Array, ...]:
    return np.triu_indices(count, 1) if by_rows else np.tril_indices(count, -1)


def _regraphed(matrix: Array, rng: Random) -> Array:
    count = len(matrix)
    kind = rng.random()
    if kind < 0.5:
        if rng.random() < 0.5:  # a check may read only the part above the diagonal
            matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T
        copy, original = rng.sample(range(count), 2)
        vertices = np.arange(count)
        vertices[copy] = original
        matrix = matrix[vertices][:, vertices]
        matrix[copy, original] = matrix[original, copy] = rng.random() < 0.3
        return matrix
    vertices = np.arange(count)
    if kind < 0.65:  # a ring, in which each vertex is joined to those at some distances
        distances = uniform((count,), rng) < rng.choice((0.2, 0.5))
        distances[0] = False
        apart = (vertices - vertices[:, None]) % count
        return distances[np.minimum(apart, count - apart) if kind < 0.6 else apart].astype(int)
    groups = rng.randint(2, max(2, min(5, count // 2)))
    group = vertices % groups if kind < 0.85 else (groups * uniform((count,), rng) ** 2).astype(int)
    joined = np.triu(uniform((groups, groups), rng) < 0.5)
    same = np.eye(groups, dtype=bool)
    table = rng.choice((same, ~same, joined | joined.T))
    return np.asarray(table[group][:, group] & (vertices != vertices[:, None]), int)
