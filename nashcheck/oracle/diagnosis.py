"""Name the known mistake, if there is one, that would give a peer's answers."""

from collections.abc import Iterator, Sequence

from nashcheck.mistakes import MISTAKES, Mistake
from nashcheck.oracle.agreement import Malformed, agreement, same_earnings, same_values
from nashcheck.oracle.case import Case
from nashcheck.oracle.checks import Ask
from nashcheck.oracle.demands import Demand, Tolerance, first_unmet
from nashcheck.oracle.peers import PeerError


def diagnose(
    failing: Sequence[Case], others: Sequence[Case], ask: Ask, tolerance: Tolerance
) -> list[str]:
    """The mistakes that fail on the failing cases as the peer does, and share its other values.

    One small case fits many mistakes by chance; all the cases together do not.
    """

    def met(demands: Iterator[Demand]) -> bool:
        return first_unmet(demands, tolerance) is None

    def explains(mistake: Mistake, case: Case) -> bool:
        theirs = ask(case)
        try:
            wrong = case.answer(mistake)
            if not met(same_values(case, theirs, wrong)):
                return False
            if case not in failing:
                return True
            # Wrong values are evidence enough. Tied strategies could then differ in worth.
            right_values = met(same_values(case, wrong, case.expected))
            return not met(agreement(case, wrong)) and (
                not right_values or met(same_earnings(case, theirs, wrong))
            )
        except (ValueError, ArithmeticError):  # the mistake breaks this op outright
            return False

    try:
        cases = [*failing, *others]
        return [one.name for one in MISTAKES if all(explains(one, case) for case in cases)]
    except (Malformed, PeerError):
        return []
