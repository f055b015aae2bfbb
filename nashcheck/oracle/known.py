"""The user's file of known failures: `op = "reason"` or `op-check = "reason"`, in TOML."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from nashcheck.oracle.checks import checks_of
from nashcheck.oracle.protocol import OPERATIONS
from nashcheck.oracle.results import OperationResult
from reference_impl import InputError

LARGEST_FILE = 20_000
"""In bytes. The cost of parsing TOML can grow with the square of its length."""


def read_known(path: Path) -> dict[str, str]:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is too large: known failures may take {LARGEST_FILE:,} bytes")
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    if entries.pop("format", 1) != 1:
        raise InputError(f"{path} is not of format 1, which this nashcheck reads")
    names = {*OPERATIONS, *(f"{op}-{check}" for op in OPERATIONS for check in checks_of(op))}
    for name, reason in entries.items():
        if name not in names:
            raise InputError(f"{path}: {name!r} is no op, nor an op and check like sbmm-strategy")
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f'{path}: {name} needs a reason, as in {name} = "not finished"')
    return entries


def stale_entries(known: Mapping[str, str], result: OperationResult) -> Iterator[str]:
    """A complaint for each entry of this op that excuses nothing."""
    outcomes = {f"{result.op}-{check.name}": check.status for check in result.checks}
    for name in known:
        if name.partition("-")[0] == result.op:
            if result.status == "skipped":
                yield f"the known failure {name} is stale: there is no such op now; remove it"
            elif outcomes.get(name, result.status) == "passed":
                yield f"the known failure {name} is stale: it passes now; remove it"
