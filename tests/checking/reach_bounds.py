"""Tight bounds on long sequences, graphs, permutations, sets, pairs and functions.

Each docstring names a case with equality, or the case that comes nearest.
"""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.checking.known_bounds import UNIT, bound

PAIRS = list(combinations(range(10), 2))


def adjacency(edges):
    matrix = np.zeros((10, 10))
    matrix[np.triu_indices(10, 1)] = edges
    return matrix + matrix.T


@bound(steps=st.lists(UNIT, min_size=1, max_size=2000))
def adaptive_steps(steps):
    """Σ a_t/√(a_1 + … + a_t) ≤ 2 √Σ a, here from a start of 1. Only long lists come near."""
    totals = 1 + np.cumsum(steps)
    return (steps / np.sqrt(totals)).sum(), 2 * np.sqrt(totals[-1])


@bound(x=st.lists(st.floats(-1, 1), min_size=40, max_size=200))
def wirtinger(x):
    """With ends held at 0, Σ x² ≤ Σ (Δx)²/(4 sin²(π/(2n + 2))): half a sine wave."""
    differences = np.diff([0, *x, 0])
    return np.dot(x, x), differences @ differences / (2 * np.sin(np.pi / (2 * len(x) + 2))) ** 2


@bound(edges=st.lists(st.booleans(), min_size=45, max_size=45))
def mantel(edges):
    """Ten vertices with no triangle have at most 25 edges: two sides of five."""
    matrix = adjacency(edges)
    return sum(edges) * (np.trace(matrix @ matrix @ matrix) == 0), 25


@bound(edges=st.sets(st.sampled_from(PAIRS)))
def edges_less_triangles(edges):
    """On ten vertices, edges less triangles are at most 25, by Mantel's theorem."""
    matrix = adjacency([pair in edges for pair in PAIRS])
    return len(edges) - np.trace(matrix @ matrix @ matrix) / 6, 25


@bound(order=st.permutations(range(30)))
def total_variation_of_an_order(order):
    """Neighbours in an order of 30 differ by at most 30²/2 − 1 in all: low and high by turns."""
    return abs(np.diff(order)).sum(), 449


@bound(order=st.permutations(range(25)))
def erdos_szekeres(order):
    """The longest rising and falling subsequences multiply to at least n: five falling fives."""

    def longest(values):
        ends = []
        for value in values:
            place = int(np.searchsorted(ends, value))
            ends[place : place + 1] = [value]
        return len(ends)

    return 25, longest(order) * longest(order[::-1])


@bound(members=st.sets(st.integers(1, 40)))
def sum_free(members):
    """A set in 1..40 that holds no sum of two members has at most 20: the odd numbers."""
    sums = {a + b for a in members for b in members}
    return len(members) * sums.isdisjoint(members), 20


LOGITS = arrays(float, 6, elements=st.floats(-8, 8))


@bound(x=LOGITS, y=LOGITS)
def softmax_is_lipschitz(x, y):
    """Softmax is ½-Lipschitz: two equal leaders, moved a little in opposite directions."""
    p, q = (np.exp(one) / np.exp(one).sum() for one in (x, y))
    return np.linalg.norm(p - q), np.linalg.norm(x - y) / 2


@bound(f=st.functions(like=lambda k: None, returns=UNIT, pure=True))
def variance_of_a_function(f):
    """A function into [0, 1] has variance at most 1/4 on twelve points: half at each end."""
    return np.var([f(k) for k in range(12)]), 0.25
