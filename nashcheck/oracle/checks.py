"""The one list of checks that the command line and pytest both run."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.agreement import optimal_choice, same_values
from nashcheck.oracle.axes import labelled_axes, take, take_players
from nashcheck.oracle.promises import PROMISES
from nashcheck.oracle.properties import properties
from nashcheck.oracle.protocol import OPERATIONS, Fault
from nashcheck.oracle.request import Ask, Request
from nashcheck.oracle.requirements import Requirement, first_fault


def relabelled(request: Request, ask: Ask) -> Iterator[Requirement]:
    """Renumbering the states, the actions and the players renumbers the values, and no more.

    Zero-sum players keep their places, as the upper bound is not the lower one's mirror image.
    A peer's own bonus may depend on the labels, so with one the reference says what is right.
    """
    sizes = request.sizes
    args = request.args
    for axis, length in labelled_axes(sizes).items():
        args = take(args, axis, [*range(1, length), 0])
    if "strategy" in args or "candidates" in args:
        args = take_players(args, [*range(1, sizes.players), 0])

    other = replace(request, args=args)
    if request.ask_bonus:
        yield from same_values(other, ask(other), other.expected)
        return
    before = ask(request)
    after = dict(ask(other))
    for name, output in request.operation.values.items():
        for axis in {"state", "player"}.intersection(output.axes):
            after[name] = np.roll(after[name], 1, output.axes.index(axis))
    rule = "labels mean nothing: each index k of a state, action or player became k − 1"
    for same in same_values(request, after, before):
        yield replace(same, subject=f"relabelled, {same.subject}", equation=rule, slack=2.5)


CHECKS: dict[str, Callable[[Request, Ask], Iterator[Requirement]]] = {
    "values": lambda request, ask: same_values(request, ask(request), request.expected),
    "strategy": lambda request, ask: optimal_choice(request, ask(request)),
    "properties": lambda request, ask: properties(request, ask(request)),
    "relabelling": relabelled,
}
"""Each asks the peer about a request, and says what the answers must satisfy."""


def checks_of(op: str) -> list[str]:
    if op in PROMISES:
        return list(PROMISES[op])
    return [name for name in CHECKS if name != "strategy" or OPERATIONS[op].choice]


def judge(check: str, request: Request, ask: Ask, tolerance: Tolerance) -> Fault | None:
    try:
        return first_fault(CHECKS[check](request, ask), tolerance)
    except Fault as unanswered:
        return unanswered
