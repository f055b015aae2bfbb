"""The rows of a CSV or TSV file. Each line is part of a title, the header or a row, or is refused.

CSV readers pass over some malformed lines in silence, and pair stray quotes across rows. So rows
are checked here, and DuckDB reads a copy that has one regular row for each of them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from nashcheck.logs.reading.columns import Columns, expected_names, find_columns
from nashcheck.logs.reading.documents import not_text
from nashcheck.logs.reading.labels import SPACES, listing, quoted
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.limits import MOST_COLUMNS, MOST_ROW_LENGTH, MOST_TITLE_ROWS
from reference_impl import InputError

SEPARATORS = ",;\t|"
REWARD = re.compile(r"\s*+([-+−]?[.,]?\d[\d.,]*+(e[-+]?\d+)?|true|false)\s*", re.IGNORECASE)

# Groups are repeated with (?>…) and not with *+, which Python matches wrongly before 3.11.5.
IN_QUOTES = r'(?>(?:"[^"]*+")+)'


@dataclass(frozen=True)
class Dialect:
    """Cells between separators. One in quotes may hold separators, doubled quotes and lines."""

    separator: str

    def row_at(self, text: str, start: int) -> tuple[list[str], int] | None:
        """The cells of the row that begins here, and its end. None if it has no proper end."""
        row = self._row.match(text, start)
        if row is None:
            return None
        found = self._cell.findall(text, start, row.end())
        return [inner[1:-1].replace('""', '"') or bare for inner, bare in found], row.end()

    def regular_rows(self, width: int) -> re.Pattern[str]:
        """A run of lines with `width` cells each, which every CSV reader takes alike.

        Runs are short, as matching takes memory for each line.
        """
        between = re.escape(self.separator)
        in_quotes = r'"[^"\n]*+"'
        cell = rf'(?:{in_quotes}|[^"\n{between}]*+|(?:{in_quotes}){{2,}})'
        return re.compile(rf"(?>(?:{cell}{between}){{{width - 1}}}{cell}{between}*+\n){{0,256}}")

    def plain_length(self, text: str, width: int) -> int:
        """How much of a text is whole lines, if all have `width` cells and no quotes. Else 0.

        Most files are so, and this finds it three times as fast as `regular_rows`.
        """
        if '"' in text:
            return 0
        lines = text[: text.rfind("\n") + 1]
        others = bytes(range(256)).translate(None, f"\n{self.separator}".encode())
        outline = lines.encode().translate(None, others).decode()
        return 0 if outline.replace(self.separator * (width - 1) + "\n", "") else len(lines)

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        """A cell and what ends it. The groups are a cell in quotes, and a bare one."""
        padding = rf"[^\S\n{self.separator}]*+"
        either = rf'{padding}({IN_QUOTES}){padding}|(?!{padding}")([^\n{self.separator}]*+)'
        return re.compile(rf"(?:{either})[\n{self.separator}]")

    @cached_property
    def _row(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{self._cell.pattern})+?(?<=\n)")


@dataclass(frozen=True)
class Header:
    """The row of names. It follows `title_rows` lines, and ends at the character `end`."""

    dialect: Dialect
    cells: list[str]
    title_rows: int
    end: int


class DelimitedText:
    """An open file, read as far as its header."""

    def __init__(self, path: Path, file: TextIO, layout: Layout) -> None:
        self._file = file
        self._layout = layout
        top = self._filled("")
        self.header = _find_header(path, top, layout)
        self.columns = find_columns(self.header.cells, layout)
        self._scanned = list(self.columns.scanned.values())
        self.separator = self.header.dialect.separator
        self.rows = 0
        self.has_line_breaks = False
        self._top = top[self.header.end :]
        self._require_no_round_above(top[: self.header.end])

    @property
    def first_row(self) -> int:
        """The number that a spreadsheet gives to the row below the header."""
        return self.header.title_rows + 2

    def blocks(self) -> Iterator[str]:
        """The rows below the header, in their regular form. `rows` counts those given so far."""
        dialect = self.header.dialect
        width = len(self.header.cells)
        regular = dialect.regular_rows(width)
        text = self._filled(self._top)
        while text:
            start = dialect.plain_length(text, width)
            pieces = [text[:start]]
            self.rows += text.count("\n", 0, start)
            while start < len(text):
                run = regular.match(text, start)
                if run and run.end() > start:
                    pieces.append(run[0])
                    self.rows += run[0].count("\n")
                    start = run.end()
                elif row := dialect.row_at(text, start):
                    pieces.append(self._regular(row[0]))
                    self.rows += 1
                    start = row[1]
                else:
                    break
            if start == 0:
                raise self._unending(text)
            yield "".join(pieces)
            text = self._filled(text[start:])

    def _filled(self, text: str) -> str:
        """The text with more of the file added, up to the longest row's length."""
        text += self._file.read(MOST_ROW_LENGTH - len(text))
        is_last = 0 < len(text) < MOST_ROW_LENGTH
        return text + "\n" if is_last and not text.endswith("\n") else text

    def _regular(self, cells: list[str]) -> str:
        """The row with its scanned cells in quotes, and the others empty."""
        names = self.header.cells
        row = [""] * len(names)
        if "".join(cells).strip(SPACES + SEPARATORS):
            self._require_width(cells)
            if any("\n" in cell for cell in cells) and self._joins_rows(cells):
                raise InputError(
                    f"{self._this_row} has a quote that takes the next lines into one cell, but "
                    'they look like rows. Remove it, or write a lone quote as """"'
                )
            for place in self._scanned:
                row[place] = quoted(cells[place].replace("\n", " "))
            for place in self.columns.places.values():
                row[place] = quoted(cells[place])
                self.has_line_breaks |= "\n" in cells[place]
        return self.separator.join(row) + "\n"

    def _require_width(self, cells: list[str]) -> None:
        """Only empty cells may be extra, and only those of unnamed columns may be left out."""
        names = self.header.cells
        if len(cells) == len(names):
            return
        size = f"{len(names):,}"
        if self.columns.is_header(cells):
            raise InputError(f"{self._this_row} is a second header. Give one header, at the top")
        if "".join(cells[len(names) :]).strip(SPACES):
            raise InputError(
                f"{self._this_row} has more cells than the header, which has {size}. "
                "Put quotes around a cell that holds the separator"
            )
        if "".join(names[len(cells) :]).strip(SPACES):
            raise InputError(
                f"{self._this_row} has fewer cells than the header, which has {size}: it holds "
                f"{listing(cells, 3)}. Fill or remove it"
            )

    def _joins_rows(self, cells: list[str]) -> bool:
        """Whether a row of several lines could as well be several rows with stray quotes."""
        separator = self.separator
        flat = separator.join(c if "\n" in c else c.replace(separator, ".") for c in cells)
        lines = [line.split(separator) for line in flat.split("\n")]
        if not len(lines[0]) == len(lines[-1]) == len(cells):
            return False
        inside = next(cell for cell in cells if "\n" in cell).strip(" ")
        if {inside[0], inside[-1]} <= {separator, "\n"}:
            return True  # each quote has a cell to itself, as a ditto mark has

        def spacing(row: list[str]) -> list[bool]:
            return [row[place].startswith(" ") for place in self.columns.places.values()]

        # Prose has a space after its commas, which sets it apart from rows that have none.
        rounds = (line for line in lines if is_round(line, self.columns, self._layout))
        return sum(spacing(line) == spacing(cells) for line in rounds) >= 2

    def _require_no_round_above(self, top: str) -> None:
        for number, line in enumerate(top.split("\n"), 1):
            cells = [cell.strip(' "') or cell for cell in line.split(self.separator)]
            is_header = number == self.header.title_rows + 1
            if not is_header and is_round(cells, self.columns, self._layout):
                raise InputError(
                    f"line {number} looks like a round, but it is not below the header, which "
                    f"begins on line {self.header.title_rows + 1}. Move or remove it, or the "
                    "stray quote before it"
                )

    def _unending(self, text: str) -> InputError:
        if "\n" not in text:
            return InputError(f"{self._this_row} is longer than {MOST_ROW_LENGTH:,} characters")
        return InputError(
            f"{self._this_row} has a quote that is not closed at the end of a cell, within "
            f'{MOST_ROW_LENGTH:,} characters. Remove it, or write a lone quote as """"'
        )

    @property
    def _this_row(self) -> str:
        return f"row {self.first_row + self.rows}"


def _find_header(path: Path, top: str, layout: Layout) -> Header:
    """The header: of the lines above the first round, the one with most of the expected names."""
    if "\0" in top.lstrip()[:100].partition("\n")[0]:
        raise not_text(path)
    if not top.strip():
        raise InputError(f"{path} is empty")
    best, best_score, columns = None, (-1, 0), None
    for row in _readings(top):
        is_below = best is not None and row.dialect == best.dialect
        if is_below and columns and is_round(row.cells, columns, layout):
            break
        score = expected_names(row.cells, layout), sum(map(bool, row.cells))
        if score > best_score:
            best, best_score, columns = row, score, _columns_or_none(row.cells, layout)
    if best is None:
        raise InputError(
            f"{path} has no header: its first line has a quote that is not closed, or is longer "
            f"than {MOST_ROW_LENGTH:,} characters"
        )
    return best


def _readings(top: str) -> Iterator[Header]:
    """Each of the first lines as a header, with each separator."""
    dialects = [Dialect(separator) for separator in SEPARATORS]
    start = 0
    for number in range(MOST_TITLE_ROWS):
        for dialect in dialects:
            if row := dialect.row_at(top, start):
                if len(row[0]) > MOST_COLUMNS:
                    raise InputError(f"line {number + 1} has more than {MOST_COLUMNS:,} cells")
                yield Header(dialect, row[0], number, row[1])
        start = top.find("\n", start) + 1
        if start == 0:
            return


def _columns_or_none(cells: list[str], layout: Layout) -> Columns | None:
    try:
        return find_columns(cells, layout)
    except InputError:
        return None


def is_round(cells: list[str], columns: Columns, layout: Layout) -> bool:
    """Whether a row's cells have a label for each action, and a number for each reward."""
    if len(cells) <= max(columns.places.values()):
        return False
    actions = (cells[columns.places[part]].strip() for part in columns.parts("action"))
    rewards = (cells[columns.places[part]] for part in columns.parts("reward"))
    numbers = (cell for cell in rewards if cell.strip().lower() not in layout.reward_values)
    is_full = layout.paid or len(cells) >= len(columns.names) > 1  # or any title would do
    return is_full and all(actions) and all(map(REWARD.fullmatch, numbers))
