"""Name the known mistake, if there is one, that would give a peer's answers."""

from collections.abc import Sequence

from nashcheck.checking.comparisons import Tolerance
from nashcheck.mistakes import MISTAKES, Mistake
from nashcheck.oracle.agreement import agreement, same_earnings, same_values
from nashcheck.oracle.checks import Ask
from nashcheck.oracle.protocol import Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import first_fault


def diagnose(
    failing: Sequence[Request], others: Sequence[Request], ask: Ask, tolerance: Tolerance
) -> list[str]:
    """The mistakes that fail on the failing requests as the peer does, and share its other values.

    One small request fits many mistakes by chance; all of them together do not.
    """

    def explains(mistake: Mistake, request: Request) -> bool:
        try:
            theirs = ask(request)
            wrong = request.mistaken(mistake)
            if first_fault(same_values(request, theirs, wrong), tolerance):
                return False
            # Wrong values are evidence enough. Tied strategies could then differ in worth.
            wrong_values = same_values(request, wrong, request.expected)
            if request not in failing or first_fault(wrong_values, tolerance):
                return True
            fails = first_fault(agreement(request, wrong), tolerance) is not None
            return fails and not first_fault(same_earnings(request, theirs, wrong), tolerance)
        except (Fault, ValueError, ArithmeticError):  # no answer, from the peer or the mistake
            return False

    requests = [*failing, *others]
    return [one.name for one in MISTAKES if all(explains(one, request) for request in requests)]
