"""`nashcheck check`: examine every op of a peer, and write down what was found."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from nashcheck.files import discard, write_text
from nashcheck.oracle.display import page
from nashcheck.oracle.examination import Settings, examine
from nashcheck.oracle.known import stale_entries
from nashcheck.oracle.peers import Peer, as_text, names_an_object
from nashcheck.oracle.protocol import OPERATIONS, Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.results import OperationResult, RunResult
from reference_impl import InputError


def run_checks(
    peer: Peer,
    settings: Settings,
    ops: Sequence[str] | None = None,
    only: Request | None = None,
    after_each: Callable[[], object] = lambda: None,
    *,
    required: bool = True,
) -> RunResult:
    """Check those of `ops`, by default all, that the peer has.

    It must have one of them; or, if they are not `required`, at least some other op.
    """
    ops = list(dict.fromkeys(ops or OPERATIONS))
    if unknown := [op for op in ops if op not in OPERATIONS]:
        raise InputError(f"there is no op {unknown[0]!r}; the ops are {', '.join(OPERATIONS)}")
    results = {op: OperationResult(op=op, status="skipped") for op in OPERATIONS}
    name = "no name"
    problems = []
    try:
        about = peer.hello()
    except Fault as fault:
        problems.append(f"hello failed: {fault.message}")
        results |= {op: OperationResult(op=op, status="error") for op in ops}
    else:
        name = as_text(about.name, 80).replace("\n", " ")
        if strange := sorted(set(about.operations) - {"hello", *OPERATIONS}):
            name += f" (its unknown ops {as_text(repr(strange), 200)} were not checked)"
        for op in ops:
            if op in about.operations:
                failed = sum(result.witness is not None for result in results.values())
                # One fault often fails many ops, so later failures get less time.
                share = replace(settings, shrink=settings.shrink / (1 + failed))
                results[op] = examine(peer, op, share, only)
            after_each()
            if only is None:
                problems += stale_entries(settings.known, results[op])
        if not set(wanted := ops if required else OPERATIONS) & set(about.operations):
            problems.append(f"nothing was checked: it has none of the ops {', '.join(wanted)}")
    return RunResult(
        implementation=name,
        seed=settings.seed,
        tolerance=settings.tolerance,
        passed=not problems and all(result.excused for result in results.values()),
        problems=problems,
        operations=list(results.values()),
    )


def discard_report(out: Path, replayed: Path | None = None) -> None:
    """Remove what earlier runs wrote, and their replays. A replay keeps the witnesses beside it."""
    witnesses = [f"witness-{op}.json" for op in OPERATIONS]
    inputs = [replayed, *(replayed.parent / name for name in witnesses)] if replayed else []
    for folder in (out, out / "replay"):
        discard((folder / name for name in ("check.json", "check.html", *witnesses)), inputs)


def write_report(report: RunResult, out: Path, target: list[str], timeout: float) -> None:
    """Write check.json, check.html and a witness file for each failure, with its replay command."""
    options = ["--out", str(out / "replay"), "--timeout", f"{timeout:g}"]
    if (tolerance := report.tolerance) != Settings().tolerance:
        options += ["--atol", str(tolerance.absolute), "--rtol", str(tolerance.relative)]
    options += target if names_an_object(target) else ["--", *target]
    for witness in filter(None, (result.witness for result in report.operations)):
        path = out / f"witness-{witness.op}.json"
        witness.file = str(path)
        witness.replay = shlex.join(["nashcheck", "check", "--replay", witness.file, *options])
        write_text(path, json.dumps(witness.model_dump(), ensure_ascii=False) + "\n")
    write_text(out / "check.html", page(report))
    text = json.dumps(report.model_dump(), ensure_ascii=False, indent=1)
    write_text(out / "check.json", text + "\n")
