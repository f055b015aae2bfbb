"""The checks as tests in the user's own pytest file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from nashcheck.oracle.display import describe, remark
from nashcheck.oracle.examination import Settings
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import OPERATIONS, name_of
from nashcheck.oracle.runner import read_known, run_checks
from reference_impl import InputError


def parametrize_with_checks(
    implementations: Sequence[object],
    *,
    seed: int = 0,
    atol: float = 1e-6,
    rtol: float = 1e-6,
    timeout: float = 20,
    known_failures: str | Path | None = None,
) -> pytest.MarkDecorator:
    """Give a test the arguments `implementation` and `check`, once for each op.

        @parametrize_with_checks([MyImplementation()])
        def test_against_nashcheck(implementation, check):
            check(implementation)

    Args:
        implementations: The peers to check. An object runs in pytest's own process.
            "MODULE:OBJECT", or a command as a list of words, runs in another.
        seed: Decides the cases.
        atol: The absolute tolerance.
        rtol: The relative tolerance.
        timeout: The seconds that a peer in another process has for each answer.
        known_failures: A TOML file of failures that are expected, with their reasons.

    Returns:
        A pytest mark, to use as a decorator.
    """
    if not isinstance(implementations, list | tuple) or not implementations:
        raise InputError("implementations must be a list of one or more, as in [Mine()]")
    known = {} if known_failures is None else read_known(Path(known_failures))
    settings = Settings(seed, atol, rtol, known)
    tests = [
        pytest.param(one, OperationCheck(op, settings, timeout), id=f"{_name(one)}-{op}")
        for one in implementations
        for op in OPERATIONS
    ]
    return pytest.mark.parametrize(("implementation", "check"), tests)


@dataclass(frozen=True, repr=False)
class OperationCheck:
    """The `check` that a test calls, which runs every check of one op.

    The test is skipped if the peer lacks that op, and fails if the peer has no op at all.
    """

    op: str
    settings: Settings
    timeout: float

    def __call__(self, implementation: object) -> None:
        __tracebackhide__ = True
        with Peer(implementation, self.timeout) as peer:
            report = run_checks(peer, self.settings, [self.op], required=False)
        result = next(result for result in report.operations if result.op == self.op)
        if result.witness and not result.excused:
            pytest.fail(describe(result.witness), pytrace=False)
        if report.problems:
            pytest.fail("\n".join(report.problems), pytrace=False)
        if result.status == "skipped":
            pytest.skip(f"the implementation has no {self.op}")
        if result.faults:
            pytest.xfail(remark(result))


def _name(implementation: object) -> str:
    if isinstance(implementation, list):
        return Path(implementation[-1]).name
    return implementation if isinstance(implementation, str) else name_of(implementation)
