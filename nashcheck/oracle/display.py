"""A run's findings as text and as a page. A peer's words are never read as markup."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nashcheck.oracle.peers import as_text
from nashcheck.oracle.protocol import OPERATIONS
from nashcheck.oracle.requirements import readable
from nashcheck.oracle.results import FailedRequest, OperationResult, RunResult
from nashcheck.pages import render

COLOURS = {"passed": "green", "failed": "red", "error": "red", "skipped": "dim"}

LONGEST_ARGUMENT = 400
"""Longer arguments are left to the witness file."""

MOST_ROWS = 12


def remark(result: OperationResult) -> str:
    """The checks that did not pass, each with its reason if it is a known failure."""
    return "; ".join(
        check.name + (f" (known: {check.known})" if check.known else "") for check in result.faults
    )


def verdict(report: RunResult) -> str:
    statuses = [result.status for result in report.operations]
    counts = ", ".join(f"{statuses.count(one)} {one}" for one in COLOURS if one in statuses)
    return f"{'Passed' if report.passed else 'Failed'}: {counts}."


def facts(witness: FailedRequest) -> Iterator[tuple[str, str]]:
    """What there is to say about a failure, apart from its numbers."""
    if witness.equation:
        yield "equation", witness.equation
    if witness.diagnosis:
        yield "diagnosis", "these answers agree with " + "; or with ".join(witness.diagnosis)
    if not witness.repeats:
        yield "caution", "a new process gets this right: the fault needs earlier requests, or luck"
    yield "first seen in", f"the case “{witness.case}”"
    yield "sizes", f"H = {witness.horizon}, S = {witness.states}, actions {witness.actions}"


def arguments(args: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each argument's name and JSON, with those of the game, the data and the bonus apart."""
    for name, value in args.items():
        if isinstance(value, dict):
            yield from arguments(value, f"{name}.")
        else:
            yield prefix + name, json.dumps(value)


def side_by_side(witness: FailedRequest) -> list[tuple[str, str, str, bool]]:
    """Each value's name, what was expected, what was received, and whether they differ."""
    if not witness.received:
        return []
    rows = []
    unit = float(witness.op != "maximin")
    for name in OPERATIONS[witness.op].values:
        sides = np.array([witness.expected[name], witness.received[name]], dtype=float)
        alike = np.isclose(sides[0], sides[1], 1e-8, 1e-8 * unit, equal_nan=True)
        for index in np.ndindex(sides.shape[1:]):
            wanted, got = (readable(side[index], unit).replace("nan", "inf") for side in sides)
            rows.append((name + "".join(f"[{i}]" for i in index), wanted, got, not alike[index]))
    return rows


def choices(witness: FailedRequest) -> Iterator[tuple[str, str]]:
    """The strategy received, and one of those that would pass."""
    if (name := OPERATIONS[witness.op].choice) and witness.received:
        for label, answer in (("received", witness.received), ("optimal", witness.expected)):
            rounded = json.loads(json.dumps(answer[name]), parse_float=lambda x: round(float(x), 6))
            yield f"{label} {name}", json.dumps(rounded)


def describe(witness: FailedRequest) -> str:
    """A failure as plain text."""
    lines = [*facts(witness), *arguments(witness.args), *choices(witness)]
    width = max(len(label) for label, _ in lines)
    body = [f"{label:{width}}  {as_text(text, LONGEST_ARGUMENT)}" for label, text in lines]
    if rows := side_by_side(witness):
        shown = rows if len(rows) <= MOST_ROWS else [row for row in rows if row[3]][-MOST_ROWS:]
        body += ["", f"{'':24}{'expected':>18}{'received':>18}"]
        body += [f"{name:24}{a:>18}{b:>18}{'  ←' * differs}" for name, a, b, differs in shown]
    if witness.replay:
        body += ["", f"Replay: {witness.replay}"]
    heading = f"{witness.op}-{witness.check}: {witness.message}"
    return heading + "\n" + textwrap.indent("\n".join(body), "  ")


def show(report: RunResult, out: Path) -> None:
    """Print the failures, and then the table, which so stays in view."""
    console = Console(markup=False, highlight=False, emoji=False)
    for result in report.operations:
        if result.witness and not result.excused:
            crashes = [
                f"{result.op}-{check.name}: {check.message}"
                for check in result.faults
                if check.status == "error" and check.name != result.witness.check
            ]
            console.print(describe(result.witness), *crashes, "", sep="\n", soft_wrap=True)
    table = Table("op", "status", "cases", "failing checks", box=None)
    table.columns[2].justify = "right"
    for result in report.operations:
        status = Text(result.status, COLOURS[result.status])
        table.add_row(result.op, status, str(result.cases or ""), Text(remark(result)))
    console.print(f"Checked {report.implementation}, seed {report.seed}", soft_wrap=True)
    console.print(table)
    closing = [*report.problems, f"{verdict(report)} See {out / 'check.html'}"]
    console.print(*closing, sep="\n", soft_wrap=True)


def page(report: RunResult) -> str:
    helpers = (remark, verdict, facts, arguments, side_by_side, choices)
    template = Path(__file__).with_name("check.html")
    return render(template, report=report, **{helper.__name__: helper for helper in helpers})
