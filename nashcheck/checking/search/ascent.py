"""Quasi-Newton ascent (BFGS) of a smooth function, whose slope is found by finite differences."""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from reference_impl import Array

Height = Callable[[Array], float]

PROBE = 2e-4
"""The step of a finite difference."""

FIRST_STEP = 0.1
"""The length of the first step, when nothing is known of the curvature."""

STRIDES = [0.3**k for k in range(6)]
"""The parts of a step that are tried in turn, until one gains height."""

SETTLED = 1e-3
"""The ascent ends when two steps in a row each gain less than this part of the height."""


def ascend(height: Height, point: Array) -> Iterator[None]:
    """Climb from the point until the height settles, and yield after each call of `height`."""
    level = height(point)
    yield
    if not np.isfinite(level):
        return
    slope = yield from _slope(height, point)
    identity = np.eye(len(point))
    inverse = identity * FIRST_STEP / max(float(np.linalg.norm(slope)), 1e-12)
    idle = 0
    while idle < 2:
        step, reached = yield from _line_search(height, point, inverse @ slope, level)
        if not level < reached < np.inf:
            return
        idle = idle + 1 if reached - level < SETTLED * abs(reached) else 0
        point, level, earlier = point + step, reached, slope
        slope = yield from _slope(height, point)
        bend = earlier - slope
        if (curvature := step @ bend) > 1e-12:
            turn = identity - np.outer(step, bend) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curvature


def _slope(height: Height, point: Array) -> Generator[None, None, Array]:
    """The gradient at a point. It is 0 along an axis that leaves the domain.

    The differences are central, since a one-sided one points the wrong way on a narrow ridge.
    """
    rises = []
    for probe in PROBE * np.eye(len(point)):
        ahead = height(point + probe)
        yield
        rises.append(ahead - height(point - probe))
        yield
    return np.asarray(np.nan_to_num(rises, posinf=0, neginf=0) / (2 * PROBE))


def _line_search(
    height: Height, point: Array, direction: Array, level: float
) -> Generator[None, None, tuple[Array, float]]:
    """A step this way, shortened until it gains and doubled while it does, and its height."""
    for stride in STRIDES:
        step = stride * direction
        reached = height(point + step)
        yield
        if reached > level:
            break
    for _ in STRIDES:
        further = height(point + 2 * step)
        yield
        if not further > reached:
            break
        step, reached = 2 * step, further
    return step, reached
