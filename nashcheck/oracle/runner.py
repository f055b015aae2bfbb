"""`nashcheck check`: examine every op of a peer, and write down what was found."""

import json
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nashcheck.files import Output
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
    once_accepted: Callable[[], object] = lambda: None,
) -> RunResult:
    """Check those of `ops`, by default all, that the peer has.

    It must have one of them; or, if they are not `required`, at least some other op.
    `once_accepted` is called before the first check, when the ops and the peer are known to exist.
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
        once_accepted()
        problems.append(f"hello failed: {fault.message}")
        results |= {op: OperationResult(op=op, status="error") for op in ops}
    else:
        once_accepted()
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


class CheckFolder:
    """The files of `check` in the folder `out`. Making one refuses any file that is in the way."""

    def __init__(
        self, out: Path, ops: Sequence[str], replayed: Path | None, known_failures: Path | None
    ) -> None:
        self.output = Output(out, "check", (replayed, known_failures))
        self.replayed = replayed
        witnesses = [f"witness-{op}.json" for op in ops]
        written = [name for name in witnesses if not self._is_replayed(name)]
        self.output.require_free("check.json", "check.html", *written)

    def clear(self) -> None:
        """Remove earlier results and their replays. A replay keeps the witnesses beside its own."""
        self._clear(self.output)
        with suppress(InputError):  # replay/ is then someone else's, and this run does not need it
            self._clear(self.output.subfolder("replay"))

    def write(self, report: RunResult, target: list[str], timeout: float) -> None:
        """Write check.json, check.html, and each failure's witness with its replay command."""
        out = self.output.folder
        options = ["--out", str(out / "replay"), "--timeout", f"{timeout:g}"]
        if (tolerance := report.tolerance) != Settings().tolerance:
            options += ["--atol", str(tolerance.absolute), "--rtol", str(tolerance.relative)]
        options += target if names_an_object(target) else ["--", *target]
        for witness in filter(None, (result.witness for result in report.operations)):
            name = f"witness-{witness.op}.json"
            witness.file = str(out / name)
            witness.replay = shlex.join(["nashcheck", "check", "--replay", witness.file, *options])
            if not self._is_replayed(name):
                self.output.write(name, json.dumps(witness.model_dump(), ensure_ascii=False) + "\n")
        self.output.write("check.html", page(report))
        text = json.dumps(report.model_dump(), ensure_ascii=False, indent=1)
        self.output.write("check.json", text + "\n")

    def _is_replayed(self, name: str) -> bool:
        path = self.output.folder / name
        return self.replayed is not None and path.exists() and path.samefile(self.replayed)

    def _clear(self, output: Output) -> None:
        if self.replayed and self.replayed.parent.resolve() == output.folder.resolve():
            output.remove(["check.json", "check.html"])
        else:
            output.clear()
