"""A zero-sum game as a table of the row player's payoffs."""

import csv
import io
import math
import re
from itertools import dropwhile
from pathlib import Path

import numpy as np

from nashcheck.logs.reading.documents import read_text
from nashcheck.logs.reading.labels import clean, listing, unguarded
from nashcheck.logs.reading.limits import MOST_ACTIONS, MOST_TITLE_ROWS
from nashcheck.logs.reading.text import THOUSANDS
from nashcheck.logs.reading.workbooks import is_workbook, sole_sheet
from reference_impl import Array, InputError

FORM = (
    "A matrix has the column player's actions in its first row, the row player's in its first "
    "column, an empty corner, and a payoff in every other cell"
)

MARGINS = ("total", "totals", "grand total", "sum", "mean", "average")

Rows = dict[int, list[str]]
"""Each row's cells, under the number that a spreadsheet gives it."""


def is_matrix(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv") or is_workbook(path)


def read_matrix(path: Path) -> tuple[Array, list[list[str]]]:
    """Both players' payoffs [A, B, 2], and their actions."""
    if is_workbook(path):
        return _parse(sole_sheet(path, lambda sheet: _parse(sheet.read())).read())
    return _parse(read_text(path))


def _parse(text: str) -> tuple[Array, list[list[str]]]:
    last_line = next((line for line in reversed(text.splitlines()) if re.search(r"\d", line)), "")
    present = [one for one in ";\t|," if one in last_line] or [","]
    separator = max(present, key=lambda one: sum(map(_is_number, last_line.split(one))))
    rows = _rows(text, separator)
    first = next(iter(rows.values()), [""])
    if all(map(_is_number, first)):
        actions = _numbered(rows)
    else:
        actions, rows = _labelled(rows)

    marks = "." if separator == ";" else ","
    grouped = re.compile(THOUSANDS.format(marks=marks))
    for number, cells in rows.items():
        if len(cells) != len(actions[1]):
            raise InputError(
                f"row {number} of the matrix has {len(cells)} payoffs, and not "
                f"{len(actions[1])}. {FORM}"
            )
        for column, cell in zip(actions[1], cells, strict=True):
            if not _is_number(cell) or grouped.fullmatch(cell):
                raise InputError(
                    f"row {number} of the matrix, column {column!r}: {listing([cell])} is not one "
                    "number, written with no thousands separator or unit. "
                    f"{FORM}. A general-sum game needs an .nfg or .json file"
                )
    payoffs = np.array([list(map(_number, cells)) for cells in rows.values()])
    return np.stack([payoffs, -payoffs], axis=-1), actions


def _rows(text: str, separator: str) -> Rows:
    """The table, without the empty rows and columns around it or the title above it."""
    rows: Rows = {}
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for number, row in enumerate(reader, 1):
            cells = list(map(clean, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows[number] = cells
            if max(len(rows), len(cells)) > MOST_ACTIONS + MOST_TITLE_ROWS:
                raise InputError(f"the matrix has more than {MOST_ACTIONS:,} actions for a player")
    except csv.Error as error:
        raise InputError(f"the matrix is not valid CSV: {error}") from None
    margin = min((cells.index(next(filter(None, cells))) for cells in rows.values()), default=0)
    inside = ((number, cells[margin:]) for number, cells in rows.items())
    return dict(dropwhile(lambda row: len(row[1]) == 1 and not _is_number(row[1][0]), inside))


def _numbered(rows: Rows) -> list[list[str]]:
    """The actions of a matrix of numbers alone, from 1."""
    first = next(iter(rows.values()))
    if first == list(map(str, range(len(first)))) and max(len(rows), len(first)) > 2:
        raise InputError(f"the matrix's first row may hold payoffs or actions. {FORM}")
    return [[str(a + 1) for a in range(count)] for count in (len(rows), len(first))]


def _labelled(rows: Rows) -> tuple[list[list[str]], Rows]:
    """The actions, and the rows of payoffs. R leaves out the corner."""
    if len(rows) < 2:
        raise InputError(f"the matrix has no payoffs. {FORM}")
    (_, header), *below = rows.items()
    own = [cells[0] for _, cells in below]
    if header[0] and all(len(cells) == len(header) + 1 for _, cells in below):
        header = ["", *header]
    if header[0] and all(map(_is_number, own)) and not all(map(_is_number, header[1:])):
        raise InputError(f"the matrix's first column may hold payoffs or actions. {FORM}")
    actions = [list(map(unguarded, labels)) for labels in (own, header[1:])]
    for labels in actions:
        if not (labels and all(labels)) or len(set(labels)) < len(labels):
            raise InputError(
                f"a player's actions in the matrix must be different names, but are "
                f"{listing(labels)}. {FORM}"
            )
        if labels[-1].lower() in MARGINS or own[-1] == header[-1] == "All":
            raise InputError(
                f"the matrix ends in {labels[-1]!r}, which seems to sum up the others. "
                "Remove it, or rename it if it is an action"
            )
    return actions, {number: cells[1:] for number, cells in below}


def _number(cell: str) -> float:
    """With a decimal comma or a typeset minus too. NaN if it is none."""
    try:
        return float(cell.strip('" ').replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        return math.nan


def _is_number(cell: str) -> bool:
    return math.isfinite(_number(cell))
