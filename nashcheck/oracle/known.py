"""The user's file of known failures: TOML that gives a reason for an op, a check or a case."""

import re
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
        if name not in names and name.partition(": ")[0] not in OPERATIONS:
            forms = (
                'an op and check like sbmm-strategy, nor an op and case like "sbmm: unseen cells"'
            )
            raise InputError(f"{path}: {name!r} is no op, nor {forms}")
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f'{path}: {name} needs a reason, as in "{name}" = "not finished"')
    return entries


def case_key(op: str, case: str) -> str:
    return f"{op}: {case}"


def stale_entries(known: Mapping[str, str], result: OperationResult) -> Iterator[str]:
    """A complaint for each entry of this op that excuses nothing."""
    outcomes = {f"{result.op}-{check.name}": check.status for check in result.checks}
    outcomes[result.op] = result.status
    failed = {case_key(result.op, case) for check in result.checks for case in check.failed_cases}
    every_case_ran = failed <= known.keys()
    for name in known:
        if re.split("-|: ", name)[0] != result.op:
            continue
        if result.status == "skipped":
            yield f"the known failure {name} is stale: there is no such op now; remove it"
        elif outcomes.get(name) == "passed":
            yield f"the known failure {name} is stale: it passes now; remove it"
        elif name not in outcomes and name not in failed and every_case_ran:
            yield f"the known failure “{name}” is stale: no case of that name fails; remove it"
