"""Explain a failure: shrink its request, and find the mistake or the bonus that gives its answers.

One small request fits many explanations by chance, so each must fit all the op's designed cases.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.optimize import brentq

from nashcheck.checking.comparisons import Tolerance
from nashcheck.mistakes import MISTAKES, Mistake
from nashcheck.oracle.axes import Axes, labelled_axes, map_tables, renormalised, take, take_players
from nashcheck.oracle.protocol import Answer, Arguments, Fault
from nashcheck.oracle.request import Ask, Request, read_answer
from nashcheck.oracle.requirements import agreement, first_fault, judge, same_earnings, same_values
from nashcheck.oracle.wire import plain
from reference_impl import Array
from reference_impl.numerics.arrays import divide

MARGINS = 100, 30, 10, 3, 1
"""Multiples of the tolerance. Shrinking keeps the greatest by which the request still fails."""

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
    """Yield simpler arguments: first with smaller sizes, and then with plainer numbers."""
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
    """Yield the arguments with one scalar replaced by a value that is earlier in `PLAINEST`."""
    for name, value in args.items():
        if isinstance(value, dict):
            yield from ({**args, name: inner} for inner in _plainer_settings(value))
        for plainer in PLAINEST.get(name, []):
            if plainer == value:
                break
            yield {**args, name: plainer}


def _plainer_tables(args: Arguments) -> Iterator[Arguments]:
    """Yield the arguments with smaller counts, or with one table's numbers rounded."""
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
    """Count the characters in the tables' nonzero numbers. Rounding must lower that, so it ends."""
    texts: list[str] = []
    map_tables(args, lambda _, table, axes: texts.extend(f"{x:.12g}" for x in table.flat if x))
    return sum(map(len, texts))


LARGEST_FACTOR = 1e6


def diagnose(
    failing: Sequence[Request], others: Sequence[Request], ask: Ask, tolerance: Tolerance
) -> list[str]:
    """Name the known mistakes that would give the peer's answers.

    A mistake must show in some request, and must not contradict the peer's answer to any.
    """

    def evidence(mistake: Mistake, request: Request) -> bool | None:
        wrong = _attempt(lambda one: read_answer(one, plain(one.mistaken(mistake))), request)
        if wrong is None:  # what a program makes of shapes that do not fit is its own affair
            return None
        theirs = _attempt(ask, request)
        if theirs is None or first_fault(same_values(request, theirs, wrong), tolerance):
            return False
        if first_fault(same_values(request, wrong, request.expected), tolerance):
            return True
        fails = first_fault(agreement(request, wrong), tolerance)
        if fails and not first_fault(same_earnings(request, theirs, wrong), tolerance):
            return True
        return False if request in failing else None  # a tie may have been broken otherwise

    def explains(mistake: Mistake) -> bool:
        supported = False
        for request in [*failing, *others]:
            if (found := evidence(mistake, request)) is False:
                return False
            supported |= bool(found)
        return supported

    return [mistake.name for mistake in MISTAKES if explains(mistake)]


def _attempt(ask: Ask, request: Request) -> Answer | None:
    """Return the answer to a request, or None if there is none."""
    try:
        return ask(request)
    except (Fault, ValueError, ArithmeticError):
        return None


def bonus_factors(requests: Sequence[Request], ask: Ask, tolerance: Tolerance) -> list[float]:
    """Multiples of the expected bonus that give the peer's values: one for all, or one a case.

    The list is empty if no multiple explains some case. An op with one value is always explained
    by some multiple, so there it must be the same in all cases.
    """

    def fits(request: Request, factor: float) -> bool:
        scaled = request.with_bonus_times(factor)
        return not first_fault(same_values(request, ask(request), scaled), tolerance.times(3))

    factors = [1.0]
    try:
        # A narrow bonus comes first, since clipping would hide the factor of a wide one.
        for request in sorted(requests, key=lambda one: "narrow" not in one.name):
            if not fits(request, factors[-1]):
                factors.append(_factor(request, ask(request)))
                if not fits(request, factors[-1]):
                    return []
        if all(fits(request, factors[-1]) for request in requests):
            return factors[1:][-1:]
    except (Fault, ValueError):  # no answer, or no factor in the range
        return []
    return [] if "surrogate" in requests[0].operation.values else factors[1:]


def _factor(request: Request, answer: Answer) -> float:
    """Find the multiple of the bonus at which the reference's values add up to the peer's.

    A wider bonus lowers every `lower` and raises every other value, so there is only one.
    """

    def excess(factor: float) -> float:
        scaled = request.with_bonus_times(factor)
        return sum(
            float(np.sum(scaled[name] - answer[name])) * (-1 if name == "lower" else 1)
            for name in request.operation.values
        )

    limit = np.log(LARGEST_FACTOR)
    return float(np.exp(brentq(lambda power: excess(np.exp(power)), -limit, limit, xtol=1e-9)))
