"""Say what would give a peer's answers: a known mistake, or a bonus of another size.

One small request fits many explanations by chance; all of an op's designed cases together do not.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from nashcheck.checking.comparisons import Tolerance
from nashcheck.mistakes import MISTAKES, Mistake
from nashcheck.oracle.agreement import agreement, same_earnings, same_values
from nashcheck.oracle.answers import read_answer
from nashcheck.oracle.protocol import Answer, Fault
from nashcheck.oracle.request import Ask, Request
from nashcheck.oracle.requirements import first_fault
from nashcheck.oracle.wire import plain

LARGEST_FACTOR = 1e6


def diagnose(
    failing: Sequence[Request], others: Sequence[Request], ask: Ask, tolerance: Tolerance
) -> list[str]:
    """The mistakes that some request speaks for, and none against."""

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
    """A wider bonus lowers every `lower` and raises every other value, so the root is unique."""

    def excess(factor: float) -> float:
        scaled = request.with_bonus_times(factor)
        return sum(
            float(np.sum(scaled[name] - answer[name])) * (-1 if name == "lower" else 1)
            for name in request.operation.values
        )

    limit = np.log(LARGEST_FACTOR)
    return float(np.exp(brentq(lambda power: excess(np.exp(power)), -limit, limit, xtol=1e-9)))
