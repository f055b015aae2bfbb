"""Run the checks of one op, and make a witness of what fails."""

from nashcheck.oracle.examination.by_promise import ByPromise
from nashcheck.oracle.examination.by_reference import ByReference
from nashcheck.oracle.examination.examiner import Settings
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import COMPARED
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import OperationResult

__all__ = ["Settings", "examine"]


def examine(
    peer: Peer, op: str, settings: Settings, only: Request | None = None
) -> OperationResult:
    """On the run's cases, or on `only` one."""
    examiner = ByReference if op in COMPARED else ByPromise
    return examiner(peer, op, settings, only).run()
