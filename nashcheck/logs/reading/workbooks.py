"""The sheets of a workbook, as the CSV text that a spreadsheet would export at full precision."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO
from zipfile import BadZipFile, ZipFile

from nashcheck.logs.reading.labels import listing
from nashcheck.logs.reading.limits import MOST_SHEET_CELLS, MOST_WORKBOOK_BYTES
from reference_impl import InputError

LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def sole_sheet(path: Path, read: Callable[[TextIO], object]) -> TextIO:
    """The one sheet that `read` does not refuse."""
    fitting, refusals = {}, []
    for name, sheet in _sheets(path):
        try:
            read(sheet)
        except InputError as refusal:
            refusals.append(InputError(f"in the sheet {name!r}, {refusal}"))
        else:
            sheet.seek(0)
            fitting[name] = sheet
        if len(fitting) > 1:
            raise InputError(
                f"the sheets {listing(fitting)} of {path} could both be meant. Save one alone"
            )
    if not fitting:
        raise refusals[0] if refusals else InputError(f"{path} is empty")
    return fitting.popitem()[1]


def _sheets(path: Path) -> Iterator[tuple[str, TextIO]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _require_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height:
                    text = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
                    rows = (map(_shown, row) for row in sheet.iter_rows())
                    csv.writer(text, lineterminator="\n").writerows(rows)
                    text.seek(0)
                    yield name, text
    except (BadZipFile, CalamineError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook: {error}. Save it as .xlsx with no password"
        ) from None


def _shown(cell: object) -> object:
    """A workbook holds every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _require_size(path: Path) -> None:
    """A sheet is held whole, with the empty cells between its filled ones."""
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_WORKBOOK_BYTES:
            raise InputError(
                f"{path} is too large: the limit is {MOST_WORKBOOK_BYTES // 10**6} MB unpacked. "
                "Save the sheet as CSV"
            )
        for member in archive.infolist():
            with archive.open(member) as file:
                last = LAST_CELL.search(file.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MOST_SHEET_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches {(last[1] + last[2]).decode()}, but the "
                    f"limit is {MOST_SHEET_CELLS:,} cells. Delete the rows and columns beyond the "
                    "table, or save it as CSV"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
