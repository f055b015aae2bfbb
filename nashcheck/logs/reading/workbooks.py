"""The sheets of a workbook, as CSV text that has what each cell shows, at full precision."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO, TypeVar
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from nashcheck.logs.reading.labels import listing, places_of
from nashcheck.logs.reading.limits import MOST_SHEET_CELLS, MOST_WORKBOOK_BYTES
from reference_impl import InputError

LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FORMULA_TAGS = b"<f>", b"<f ", b":f>", b":f "

UNCALCULATED = "#UNCALCULATED"
"""What stands for a formula that has no value yet, as #N/A stands for one that failed."""

ERROR_VALUE = rf"#(N/A|[A-Z][A-Z/0_]+[!?]|NV|GETTING_DATA)|{UNCALCULATED}|Err:5\d\d"
"""What a spreadsheet shows, and exports, for a cell that it could not work out."""

Read = TypeVar("Read")


def is_workbook(source: object) -> bool:
    """Whether a source is the path of an .xlsx or .xlsm file."""
    is_path = isinstance(source, str | os.PathLike)
    return is_path and Path(str(source)).suffix.lower() in (".xlsx", ".xlsm")


def sheets_of(path: Path) -> dict[str, TextIO]:
    """The text of each sheet that is not empty, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets: dict[str, TextIO] = {}
    try:
        with ZipFile(path) as archive:
            _require_size(path, archive)
            with CalamineWorkbook.from_path(path) as workbook:
                for name in workbook.sheet_names:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                    rows = _rows(sheet, _uncalculated(archive, name))
                    if rows:
                        sheets[name] = text = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
                        csv.writer(text, lineterminator="\n").writerows(rows)
    except (BadZipFile, CalamineError, ElementTree.ParseError, KeyError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook: {error}. Save it as .xlsx with no password"
        ) from None
    if not sheets:
        raise InputError(f"{path} is empty")
    return sheets


def sole_sheet(
    path: Path,
    sheets: dict[str, TextIO],
    named: str | None,
    read: Callable[[TextIO], Read],
    is_near_miss: Callable[[TextIO, Read, TextIO], bool],
) -> list[str]:
    """The names of the sheets, led by the one to read: the `named` one, or the one that fits.

    A sheet fits if `read` does not refuse it. Unless one is named, the workbook is refused if
    `is_near_miss(another sheet, what was read, the fitting sheet)`, as both may be meant.
    """
    names = list(sheets)
    if named is not None:
        [place] = places_of([named], names, "ignore")
        if place < 0:
            raise InputError(f"--sheet is {named!r}, but {path} has the sheets {listing(names)}")
        names = [names[place]]
    fitting, refusals = {}, {}
    for name in names:
        sheets[name].seek(0)
        try:
            fitting[name] = read(sheets[name])
        except InputError as refusal:
            refusals[name] = f"in the sheet {name!r}, {refusal}"
    if not fitting:
        raise InputError(". And ".join(list(refusals.values())[:3]))
    chosen, found = next(iter(fitting.items()))
    way_out = (
        "Put all that belongs together on one sheet, and name it with --sheet or save it alone"
    )
    if len(fitting) > 1:
        raise InputError(f"the sheets {listing(fitting)} of {path} could each be meant. {way_out}")
    for name, refusal_text in refusals.items():
        if is_near_miss(sheets[name], found, sheets[chosen]):
            raise InputError(
                f"the sheet {chosen!r} of {path} can be read, but {name!r} may be meant too, "
                f"although {refusal_text}. {way_out}"
            )
    sheets[chosen].seek(0)
    return [chosen, *(name for name in sheets if name != chosen)]


def sheet_remarks(sheets: Sequence[str], what: str) -> list[str]:
    """Which sheet `what` came from, and which were left, if it came from a workbook."""
    left = f", and left {listing(sheets[1:], len(sheets))}" if len(sheets) > 1 else ""
    return [f"Read {what} from the sheet {chosen!r}{left}." for chosen in sheets[:1]]


def column_letters(place: int) -> str:
    """A spreadsheet's name for the column at this place, which counts from 0."""
    before, last = divmod(place, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def _rows(sheet: Any, uncalculated: list[str]) -> list[list[object]]:
    """A sheet's cells from A1 on. A merged range has its value in each of its cells."""
    rows = [list(map(_shown, row)) for row in sheet.to_python(False, preserve_errors=True)]
    places = [_place(*re.findall(r"\D+|\d+", name)) for name in uncalculated]
    height = max([len(rows), *(row + 1 for row, _ in places)])
    width = max([*map(len, rows[:1]), *(column + 1 for _, column in places)], default=0)
    rows += [[] for _ in range(height - len(rows))]
    for cells in rows:
        cells += [""] * (width - len(cells))
    for row, column in places:
        rows[row][column] = UNCALCULATED
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if top < height and left < width:
            value = rows[top][left]
            is_heading = rows[top].count("") == width - 1
            span = 1 if is_heading else min(right + 1, width) - left
            for cells in rows[top : bottom + 1]:
                cells[left : left + span] = [value] * span
    return rows


def _shown(cell: Any) -> object:
    """A cell as it is shown: a whole number without its point, and an error as its text."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell if isinstance(cell, str) else getattr(cell, "value", cell)


def _uncalculated(archive: ZipFile, sheet: str) -> list[str]:
    """The cells, such as F2, whose formulas were written by a program and never calculated.

    Such a program leaves out their values, or writes 0 for them all and asks for a calculation.
    """
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    entry = next(one for one in book.iterfind(".//{*}sheet") if one.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    member = "xl/" + targets[link].removeprefix("/xl/")
    if not any(map(archive.read(member).__contains__, FORMULA_TAGS)):
        return []
    values = dict(_formula_values(archive, member))
    asks = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
    are_stand_ins = asks and set(values.values()) <= {"0", None}
    return [cell for cell, value in values.items() if value is None or are_stand_ins]


def _formula_values(archive: ZipFile, member: str) -> Iterator[tuple[str, str | None]]:
    """Each formula's cell and saved value. Only a formula for text can have "" as its value."""
    with archive.open(member) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.endswith("}row"):
                for cell in element.iterfind("{*}c[{*}f]"):
                    value = cell.findtext("{*}v")
                    yield cell.attrib["r"], value if cell.get("t") == "str" else value or None
                element.clear()


def _require_size(path: Path, archive: ZipFile) -> None:
    """A sheet is held whole, with the empty cells between its filled ones."""
    if sum(member.file_size for member in archive.infolist()) > MOST_WORKBOOK_BYTES:
        raise InputError(
            f"{path} is too large: the limit is {MOST_WORKBOOK_BYTES // 10**6} MB unpacked. "
            "Save the sheet as CSV"
        )
    for member in archive.infolist():
        with archive.open(member) as file:
            last = LAST_CELL.search(file.read(4096))
        row, column = _place(last[1].decode(), last[2].decode()) if last else (0, 0)
        if (row + 1) * (column + 1) > MOST_SHEET_CELLS:
            raise InputError(
                f"{path} has a sheet that reaches {column_letters(column)}{row + 1}, but the "
                f"limit is {MOST_SHEET_CELLS:,} cells. Delete the rows and columns beyond the "
                "table, or save it as CSV"
            )


def _place(letters: str, number: str) -> tuple[int, int]:
    """The row and column of a cell such as F2, both counted from 0."""
    column = sum((ord(letter) - ord("@")) * 26**at for at, letter in enumerate(letters[::-1]))
    return int(number) - 1, column - 1
