"""Reorder or cut down a request along its axes. Relabelling and shrinking are both made of it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nashcheck.oracle.protocol import Arguments
from reference_impl import Array, Sizes
from reference_impl.numerics.arrays import divide, onto_simplex

Axis = str | int
"""The name of an axis. That of player j's actions is the number j."""

Axes = tuple[Axis, ...]
Edit = Callable[[str, Array, Axes], Any]

LAST_AXIS = {
    "rewards": "player",
    "reward_sums": "player",
    "transitions": "next state",
    "next_counts": "next state",
}


def map_tables(args: Arguments, edit: Edit) -> dict[str, Any]:
    """The arguments with `edit(name, array, axes)` in place of each array."""

    def visit(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return map_tables(value, edit)
        if name == "candidates":
            return [visit("strategy", candidate) for candidate in value]
        if name == "strategy":
            return [edit(name, part, ("step", "state", j)) for j, part in enumerate(value)]
        is_table = isinstance(value, np.ndarray)
        return edit(name, value, axes_of(name, value.ndim)) if is_table else value

    return {name: visit(name, value) for name, value in args.items()}


def axes_of(name: str, count: int) -> Axes:
    """Name the axes of the argument `name`, which is an array with `count` axes."""
    if name in LAST_AXIS:
        return "step", "state", *range(count - 3), LAST_AXIS[name]
    if name in ("distribution", "shares", "visits"):
        return "step", "state", *range(count - 2)
    return ("state", 0, 1, "feature") if name == "features" else (0, 1)


def labelled_axes(sizes: Sizes) -> dict[Axis, int]:
    """The length of the axis of states, and of each player's actions."""
    return {"state": sizes.states} | dict(enumerate(sizes.actions))


def take(args: Arguments, axis: Axis, kept: Sequence[int]) -> Arguments:
    """Return the arguments with only the `kept` indices of one axis, in that order.

    Transitions into a state that is dropped go to the first state that is kept.
    """

    def edit(name: str, table: Array, axes: Axes) -> Array:
        if axis not in axes:
            return table
        table = table.take(kept, axes.index(axis))
        if axis == "state" and "next state" in axes:
            lost = np.delete(table, kept, -1).sum(-1)
            table = table.take(kept, -1)
            table[..., 0] += lost
        return renormalised(name, table)

    taken = map_tables(args, edit)
    for holder in taken.values():
        if axis == "state" and isinstance(holder, dict) and "initial_state" in holder:
            start = holder["initial_state"]
            holder["initial_state"] = list(kept).index(start) if start in kept else 0
    return taken


def take_players(args: Arguments, kept: Sequence[int]) -> Arguments:
    """Return the arguments with only the `kept` players, in that order.

    The other players always play their first action.
    """

    def edit(name: str, table: Array, axes: Axes) -> Array:
        if name == "strategy":
            return table
        actions = [axis for axis in axes if isinstance(axis, int)]
        lost = [j for j in actions if j not in kept]
        order = [*lost, "step", "state", *kept, *axes[2 + len(actions) :]]
        table = table.transpose([axes.index(axis) for axis in order])[(0,) * len(lost)]
        return renormalised(name, table.take(kept, -1) if "player" in axes else table)

    taken = map_tables(args, edit)
    for strategy in [*taken.get("candidates", []), *filter(None, [taken.get("strategy")])]:
        strategy[:] = [strategy[j] for j in kept]
    return taken


def renormalised(name: str, table: Array) -> Array:
    """A table of probabilities made to sum to 1 again. Any other table stays as it is."""
    if name == "distribution":
        totals = table.sum(axis=tuple(range(1, table.ndim)), keepdims=True)
        return divide(table, totals, at_zero=1 / table[0].size)
    return onto_simplex(table) if name in ("strategy", "transitions") else table
