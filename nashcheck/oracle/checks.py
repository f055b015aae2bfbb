"""The one list of checks that the command line and pytest both run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nashcheck.oracle import agreement
from nashcheck.oracle.axes import Axis, take, take_players
from nashcheck.oracle.case import Case
from nashcheck.oracle.demands import Demand, Finding, Tolerance, first_unmet
from nashcheck.oracle.peers import PeerError, as_text
from nashcheck.oracle.properties import properties
from nashcheck.oracle.protocol import OPERATIONS, Answer

Ask = Callable[[Case], Answer]


@dataclass(frozen=True)
class Check:
    """`demands` asks the peer about a case, and says what the answers must satisfy."""

    name: str
    demands: Callable[[Case, Ask], Iterator[Demand]]

    def __call__(self, case: Case, ask: Ask, tolerance: Tolerance) -> Finding | None:
        try:
            with np.errstate(all="ignore"):  # a peer's numbers may be of any size
                return first_unmet(self.demands(case, ask), tolerance)
        except agreement.Malformed as error:
            return Finding(as_text(str(error)))
        except PeerError as error:
            return Finding(str(error), "error", hung=error.hung)


def relabelled(case: Case, ask: Ask) -> Iterator[Demand]:
    """Renumbering the states, the actions and the players renumbers the values, and no more.

    Zero-sum players keep their places, as the upper bound is not the lower one's mirror image.
    """
    sizes, args = case.sizes, case.args
    counts: dict[Axis, int] = {"state": sizes.states, **dict(enumerate(sizes.actions))}
    orders = {axis: _rotation(count) for axis, count in counts.items()}
    for axis, order in orders.items():
        args = take(args, axis, order)
    if "strategy" in args or "candidates" in args:
        orders["player"] = _rotation(sizes.players)
        args = take_players(args, orders["player"])

    before, after = ask(case), dict(ask(Case(case.op, args, case.name)))
    for name, output in case.operation.values.items():
        for position, label in enumerate(output.axes):
            if label in orders:
                after[name] = after[name].take(np.argsort(orders[label]), position)
    for demand in agreement.same_values(case, after, before):
        rule = "labels mean nothing: each index k of a state, action or player became k − 1"
        yield replace(demand, subject=f"relabelled, {demand.subject}", equation=rule, slack=2.5)


def _rotation(count: int) -> list[int]:
    return [*range(1, count), 0]


VALUES = Check("values", lambda case, ask: agreement.same_values(case, ask(case), case.expected))
STRATEGY = Check("strategy", lambda case, ask: agreement.optimal_choice(case, ask(case)))
PROPERTIES = Check("properties", lambda case, ask: properties(case, ask(case)))
RELABELLING = Check("relabelling", relabelled)


def checks_of(op: str) -> list[Check]:
    return [VALUES, *([STRATEGY] if OPERATIONS[op].choice else []), PROPERTIES, RELABELLING]
