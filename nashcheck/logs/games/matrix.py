"""A zero-sum game as a table of the row player's payoffs."""

import csv
import io
import math
import re
from itertools import dropwhile
from pathlib import Path
from typing import TextIO

import numpy as np

from nashcheck.logs.reading.documents import THOUSANDS, as_pairs, read_text
from nashcheck.logs.reading.labels import ONLY_STATE, Labels, clean, listing, unguarded
from nashcheck.logs.reading.limits import MOST_ACTIONS, MOST_TITLE_ROWS
from nashcheck.logs.reading.workbooks import (
    ERROR_VALUE,
    is_workbook,
    sheet_remarks,
    sheets_of,
    sole_sheet,
)
from reference_impl import Array, InputError

FORM = (
    "A matrix has the column player's actions in its first row, the row player's in its first "
    "column, an empty corner, and a payoff in every other cell"
)

MARGINS = ("total", "totals", "grand total", "sum", "mean", "average")

Rows = dict[int, list[str]]
"""Each row's cells, under the number that a spreadsheet gives it."""


def is_matrix(path: Path) -> bool:
    """Whether a game's file is of a kind that holds a payoff matrix."""
    return path.suffix.lower() in (".csv", ".tsv") or is_workbook(path)


def read_matrix(path: Path, sheet: str | None) -> tuple[Array, Labels, list[str]]:
    """Both players' payoffs [A, B, 2], their actions, and remarks on how the file was read."""
    remarks = [
        "Took the matrix as a zero-sum game: the column player pays what the row player gets."
    ]
    if is_workbook(path):
        sheets = sheets_of(path)
        names = sole_sheet(path, sheets, sheet, lambda one: _parse(one.read()), _is_near_miss)
        text, remarks = sheets[names[0]].read(), [*sheet_remarks(names, "the game"), *remarks]
    else:
        text = read_text(path)
    payoffs, actions = _parse(text)
    return payoffs, Labels(1, [ONLY_STATE], actions), remarks


def _is_near_miss(sheet: TextIO, *_: object) -> bool:
    """Whether two rows each have two cells that hold a number, a pair or a failed formula."""
    sheet.seek(0)
    payoff = re.compile(rf"[^\w]*\d[^a-zA-Z]*|{ERROR_VALUE}")
    return sum(sum(bool(payoff.fullmatch(c)) for c in row) > 1 for row in csv.reader(sheet)) > 1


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
    _require_no_pairs([cell for cells in rows.values() for cell in cells], separator)
    payoffs = np.array([list(map(_number, cells)) for cells in rows.values()])
    return np.stack([payoffs, -payoffs], axis=-1), actions


def _require_no_pairs(cells: list[str], separator: str) -> None:
    """Refuse cells such as 3,3 if all could be pairs of payoffs.

    Between semicolons, which go with decimal commas, small decimals such as 0,5 and 1,25 pass.
    """
    pairs = as_pairs(cells)
    if pairs is None:
        return
    first, second = pairs
    if not (separator == ";" and abs(first).max() <= 1 < second.min()):
        cell = next(cell for cell in cells if "," in cell)
        raise InputError(
            f"the matrix's cell {cell!r} may be the one number {_number(cell):g}, or a "
            "pair of payoffs, one for each player. Write decimals with a point, or a general-sum "
            "game as an .nfg or .json file"
        )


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
    """The actions and the rows of payoffs of a matrix with names, whose corner may be left out."""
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
        if errors := [label for label in labels if re.fullmatch(ERROR_VALUE, label)]:
            raise InputError(f"an action of the matrix is the unreadable cell {errors[0]!r}")
        if labels[-1].lower() in MARGINS or own[-1] == header[-1] == "All":
            raise InputError(
                f"the matrix ends in {labels[-1]!r}, which seems to sum up the others. "
                "Remove it, or rename it if it is an action"
            )
    return actions, {number: cells[1:] for number, cells in below}


def _number(cell: str) -> float:
    """The number in a cell, which may have a decimal comma or a typeset minus, or else NaN."""
    try:
        return float(cell.strip('" ').replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        return math.nan


def _is_number(cell: str) -> bool:
    return math.isfinite(_number(cell))
