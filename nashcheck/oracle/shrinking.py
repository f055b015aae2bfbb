"""Make a failing request as small and as plain as it can be while it still fails."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.axes import Axes, labelled_axes, map_tables, renormalised, take, take_players
from nashcheck.oracle.checks import judge
from nashcheck.oracle.protocol import Arguments
from nashcheck.oracle.request import Ask, Request
from reference_impl import Array
from reference_impl.numerics.arrays import divide

MARGINS = 100, 30, 10, 3, 1
"""A fault must keep the greatest of these multiples of the tolerance, or it could fade to noise."""

PLAINEST: dict[str, list[float]] = {
    "initial_state": [0],
    "scale": [0.0, 1.0, 0.1, 0.01, 0.001],
    "beta": [0.0, 1.0, 0.1],
    "log_cover": [0.0, 1.0],
    "delta": [0.05],
}

ROUNDINGS: tuple[Callable[[Array], Array], ...] = (
    np.zeros_like,
    np.round,
    lambda table: np.round(2 * table) / 2,
    np.vectorize(lambda entry: float(f"{entry:.1g}")),
    np.vectorize(lambda entry: float(f"{entry:.3g}")),
)


def shrink(check: str, request: Request, ask: Ask, tolerance: Tolerance, seconds: float) -> Request:
    """The simplest request found in this time on which the check finds a fault of the same kind.

    A hang ends the search, since each costs the whole timeout.
    """
    deadline = time.monotonic() + seconds
    for margin in MARGINS:
        if fault := judge(check, request, ask, tolerance.times(margin)):
            break
    tried = {request.json}
    proposals = _simpler(request)
    while fault and time.monotonic() < deadline and (args := next(proposals, None)):
        simpler = replace(request, args=args)
        if simpler.json not in tried:
            tried.add(simpler.json)
            found = judge(check, simpler, ask, tolerance.times(margin))
            if found and found.hung:
                break
            if found and (found.status, found.unreadable) == (fault.status, fault.unreadable):
                request = simpler
                proposals = _simpler(request)
    return request


def _simpler(request: Request) -> Iterator[Arguments]:
    """Fewer candidates, steps, states, actions, features or players, and then plainer numbers."""
    args = request.args
    sizes = request.sizes
    for kept in _subsets(len(args.get("candidates", []))):
        yield {**args, "candidates": [args["candidates"][k] for k in kept]}
    lengths = {"step": sizes.horizon} | labelled_axes(sizes)
    lengths["feature"] = args["features"].shape[-1] if "features" in args else 1
    for axis, length in lengths.items():
        yield from (take(args, axis, kept) for kept in _subsets(length))
    if sizes.players > 2:
        others = combinations(range(sizes.players), sizes.players - 1)
        yield from (take_players(args, kept) for kept in others)
    yield from _plainer_settings(args)
    digits = _digits(args)
    yield from (plainer for plainer in _plainer_tables(args) if _digits(plainer) < digits)


def _subsets(length: int) -> Iterator[list[int]]:
    """Proper subsets of range(length): the ends, the halves, and all but one."""
    whole = list(range(length))
    if length > 1:
        yield from (whole[-1:], whole[:1], whole[length // 2 :], whole[: length // 2])
        yield from (whole[:k] + whole[k + 1 :] for k in whole)


def _plainer_settings(args: Arguments) -> Iterator[Arguments]:
    """Each single number, set to a value that stands before its own in `PLAINEST`."""
    for name, value in args.items():
        if isinstance(value, dict):
            yield from ({**args, name: inner} for inner in _plainer_settings(value))
        for plain in PLAINEST.get(name, []):
            if plain == value:
                break
            yield {**args, name: plain}


def _plainer_tables(args: Arguments) -> Iterator[Arguments]:
    """Smaller counts, and numbers with fewer digits."""
    if "data" in args:
        yield from ({**args, "data": data} for data in _plainer_data(args["data"]))
    names = "rewards", "transitions", "distribution", "strategy", "features", "payoffs", "weights"
    yield from (_edited(args, name, rounded) for name in names for rounded in ROUNDINGS)


def _edited(args: Arguments, target: str, rounded: Callable[[Array], Array]) -> Arguments:
    def edit(name: str, table: Array, axes: Axes) -> Array:
        return renormalised(name, rounded(table)) if name == target else table

    return map_tables(args, edit)


def _plainer_data(data: Arguments) -> Iterator[Arguments]:
    counts = data["next_counts"]
    means = divide(data["reward_sums"], counts.sum(-1, keepdims=True))
    first_player_only = means * (np.arange(means.shape[-1]) == 0)

    def rebuilt(counts: Array, means: Array) -> Arguments:
        sums = (means * counts.sum(-1, keepdims=True)).round(3)
        return {**data, "next_counts": counts.astype(np.int64), "reward_sums": sums}

    for rounded in ROUNDINGS:
        yield from (rebuilt(counts, rounded(first_player_only)), rebuilt(counts, rounded(means)))
    for fewer in (0 * counts, counts.clip(0, 1), -(-counts // 10), ROUNDINGS[-2](counts)):
        yield rebuilt(fewer, means)


def _digits(args: Arguments) -> int:
    """How much there is to read in the tables. It falls at every step, so shrinking ends."""
    texts: list[str] = []
    map_tables(args, lambda _, table, axes: texts.extend(f"{x:.12g}" for x in table.flat if x))
    return sum(map(len, texts))
