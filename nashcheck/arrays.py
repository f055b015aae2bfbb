"""Hypothesis strategies for whole arrays, which the search for a worst case may then move.

Each array is drawn in one of two ways: entry by entry from a coarse grid, which gives ties and
shrinks well, or from a seed, which is fast and fills large arrays with distinct values.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import DrawFn, SearchStrategy

from reference_impl import Array
from reference_impl.numerics.arrays import divide

Shape = tuple[int, ...]

GRID = st.sampled_from([0.0, 1.0, 0.5, 0.25, 0.75])
SEEDS = st.integers(0, 2**32 - 1)
UNIT_STYLES = st.sampled_from(["entries", "extremes", "ties", "distinct", "distinct", "distinct"])
SIMPLEX_STYLES = st.sampled_from(["mixed", "skewed", "mixed", "pure", "nearly pure"])


class WholeArrays(SearchStrategy[Array]):
    """All arrays of a shape with entries in [0, 1], or all whose rows are distributions.

    Hypothesis draws those that `make` makes. The search may put any other in their place.
    """

    def __init__(
        self, make: Callable[[DrawFn, Shape], Array], shape: Shape | int, *, simplex: bool
    ) -> None:
        super().__init__()
        self.make = make
        self.shape = np.broadcast_shapes(shape)
        self.simplex = simplex

    def do_draw(self, data: Any) -> Array:
        return self.make(data.draw, self.shape)


# Hypothesis validates each new strategy object, which costs more than a draw. So they are cached.


@cache
def unit_arrays(shape: Shape | int) -> SearchStrategy[Array]:
    """Arrays with entries in [0, 1]."""
    return WholeArrays(draw_unit_array, shape, simplex=False)


@cache
def simplex_arrays(shape: Shape | int) -> SearchStrategy[Array]:
    """Distributions along the last axis: mixed, with gaps, pure or nearly pure."""
    return WholeArrays(draw_simplex_array, shape, simplex=True)


def draw_unit_array(draw: DrawFn, shape: Shape) -> Array:
    style = draw(UNIT_STYLES)
    if style == "entries":
        return draw(_grid_arrays(shape))
    entries = np.random.default_rng(draw(SEEDS)).random(shape)
    levels = {"extremes": 1, "ties": 2}.get(style)
    return entries if levels is None else np.round(levels * entries) / levels


def draw_simplex_array(draw: DrawFn, shape: Shape) -> Array:
    weights = draw_unit_array(draw, shape)
    style = draw(SIMPLEX_STYLES)
    if style == "skewed":
        weights = weights**4
    elif style != "mixed":
        weights = np.eye(shape[-1])[weights.argmax(-1)] + (0 if style == "pure" else 1e-6)
    return divide(weights, weights.sum(-1, keepdims=True), at_zero=1 / shape[-1])


@cache
def _grid_arrays(shape: Shape) -> SearchStrategy[Array]:
    return arrays(float, shape, elements=GRID)
