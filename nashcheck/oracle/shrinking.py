"""Make a failing case as small and as plain as it can be while it still fails."""

import time
from collections.abc import Callable, Iterator
from itertools import chain, combinations
from typing import Any

import numpy as np

from nashcheck.oracle.axes import Axes, Axis, map_tables, renormalised, take, take_players
from nashcheck.oracle.case import Case
from nashcheck.oracle.demands import Finding
from nashcheck.oracle.protocol import Arguments
from reference_impl import Array
from reference_impl.arrays import divide

CLEARLY = 100
"""A fault may fade to this multiple of the tolerance, and no further: it could turn into noise."""

ROUNDINGS: tuple[Callable[[Array], Array], ...] = (
    np.zeros_like,
    np.round,
    lambda table: np.round(2 * table) / 2,
    np.vectorize(lambda entry: float(f"{entry:.1g}")),
    np.vectorize(lambda entry: float(f"{entry:.3g}")),
)


def shrink(
    case: Case, finding: Finding, examine: Callable[[Case], Finding | None], seconds: float
) -> tuple[Case, Finding]:
    """The simplest case found in this time on which `examine` finds a fault of the same kind.

    A hang is not shrunk, and ends the shrinking: each try would cost the whole timeout.
    """
    deadline, floor = time.monotonic() + seconds, min(finding.excess / 2, CLEARLY)
    tried = {case.json}
    while not finding.hung:
        for args in chain(_smaller(case), _plainer_settings(case), _plainer_tables(case)):
            if time.monotonic() >= deadline:
                return case, finding
            simpler = Case(case.op, args, case.name)
            if simpler.json in tried:
                continue
            tried.add(simpler.json)
            found = examine(simpler)
            if found and found.hung:
                return case, finding
            if found and found.status == finding.status and found.excess >= floor:
                case, finding = simpler, found
                break
        else:
            break
    return case, finding


def _smaller(case: Case) -> Iterator[Arguments]:
    """Fewer candidates, steps, states, players, actions or features."""
    args, sizes = case.args, case.sizes
    for kept in _subsets(len(args.get("candidates", []))):
        yield {**args, "candidates": [args["candidates"][k] for k in kept]}
    lengths: dict[Axis, int] = {"step": sizes.horizon, "state": sizes.states}
    lengths |= dict(enumerate(sizes.actions))
    lengths["feature"] = args["features"].shape[-1] if "features" in args else 1
    for axis, length in lengths.items():
        yield from (take(args, axis, kept) for kept in _subsets(length))
    if sizes.players > 2:
        others = combinations(range(sizes.players), sizes.players - 1)
        yield from (take_players(args, kept) for kept in others)


def _subsets(length: int) -> Iterator[list[int]]:
    """Proper subsets of range(length): the ends, the halves, and all but one."""
    whole, half = list(range(length)), length // 2
    if length > 1:
        yield from (whole[-1:], whole[:1], whole[half:], whole[:half])
        yield from (whole[:k] + whole[k + 1 :] for k in whole)


def _plainer_settings(case: Case) -> Iterator[Arguments]:
    """Each single number, set to a value that stands earlier in its list."""
    plainest: dict[str, list[float]] = {
        "initial_state": [0],
        "scale": [0.0, 1.0, 0.1, 0.01, 0.001],
        "beta": [0.0, 1.0, 0.1],
        "log_cover": [0.0, 1.0],
        "delta": [0.05],
    }

    def variants(holder: Arguments) -> Iterator[Arguments]:
        for name, value in holder.items():
            if isinstance(value, dict):
                yield from ({**holder, name: inner} for inner in variants(value))
            for plain in plainest.get(name, []):
                if plain == value:
                    break
                yield {**holder, name: plain}

    return variants(case.args)


def _plainer_tables(case: Case) -> Iterator[Arguments]:
    """Smaller counts, and numbers with fewer digits."""
    args, length = case.args, _digits(case.args)
    names = ("rewards", "transitions", "distribution", "strategy", "features", "payoffs", "weights")
    proposals = chain(
        (
            {**args, "data": data}
            for data in (_plainer_data(args["data"]) if "data" in args else ())
        ),
        (_edited(args, name, rounded) for name in names for rounded in ROUNDINGS),
    )
    return (simpler for simpler in proposals if _digits(simpler) < length)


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

    def read(name: str, table: Array, axes: Axes) -> Any:
        texts.extend(f"{entry:.12g}" for entry in table.flat if entry)

    map_tables(args, read)
    return sum(map(len, texts))
