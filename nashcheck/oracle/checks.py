"""The one list of checks that the command line and pytest both run."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.agreement import optimal_choice, same_values
from nashcheck.oracle.axes import take, take_players
from nashcheck.oracle.properties import properties
from nashcheck.oracle.protocol import OPERATIONS, Answer, Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import Requirement, first_fault

Ask = Callable[[Request], Answer]
"""Gives the peer's answer, or raises a `Fault`."""


def relabelled(request: Request, ask: Ask) -> Iterator[Requirement]:
    """Renumbering the states, the actions and the players renumbers the values, and no more.

    Zero-sum players keep their places, as the upper bound is not the lower one's mirror image.
    """
    sizes = request.sizes
    args = take(request.args, "state", [*range(1, sizes.states), 0])
    for player, count in enumerate(sizes.actions):
        args = take(args, player, [*range(1, count), 0])
    if "strategy" in args or "candidates" in args:
        args = take_players(args, [*range(1, sizes.players), 0])

    before = ask(request)
    after = dict(ask(Request(request.op, args, request.name)))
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
    return [name for name in CHECKS if name != "strategy" or OPERATIONS[op].choice]


def judge(check: str, request: Request, ask: Ask, tolerance: Tolerance) -> Fault | None:
    try:
        return first_fault(CHECKS[check](request, ask), tolerance)
    except Fault as unanswered:
        return unanswered
