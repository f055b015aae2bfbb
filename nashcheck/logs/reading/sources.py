"""CSV, TSV, Parquet, workbooks, data frames and arrays, each as one DuckDB relation."""

import glob
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, TextIO

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import ArrayLike

from nashcheck.files import PathLike
from nashcheck.logs.reading.columns import Columns, find_columns
from nashcheck.logs.reading.delimited import DelimitedText
from nashcheck.logs.reading.frames import Frame, used_columns
from nashcheck.logs.reading.labels import clean, require_unicode, unguarded
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.limits import MOST_ROW_LENGTH
from nashcheck.logs.reading.text import open_text, require_file
from nashcheck.logs.reading.workbooks import is_workbook, sole_sheet
from reference_impl import InputError

LOOKS = (100_000, 1_000_000)
"""So many rows may show an id column, before the rest of the log is read."""

LogSource = PathLike | Frame | Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Table:
    """The used cells as they were saved, in one column for each part and under its name.

    Messages call the first row `first_row`. Only a text file has a `separator`, and a number of
    `rows` that was counted without DuckDB.
    """

    cells: DuckDBPyRelation
    columns: Columns
    first_row: int = 1
    title_rows: int = 0
    separator: str | None = None
    rows: int | None = None

    def type_of(self, part: str) -> str:
        return str(self.cells.types[self.cells.columns.index(part)])

    def label(self, part: str, text: str) -> str:
        """The label that a cell stands for, given DuckDB's text for it."""
        if self.type_of(part) in ("DOUBLE", "FLOAT") and text:
            return "" if text.endswith("nan") else clean(float(text))
        if self.type_of(part) == "BOOLEAN":
            return text.capitalize()
        return unguarded(clean(text)) if self.separator else clean(text)


Look = Callable[[Table, int], bool]
"""Inspects so many of a table's first rows, and says whether it wants to see more."""


@contextmanager
def database() -> Iterator[DuckDBPyConnection]:
    """A connection that downloads and prints nothing, and spills only once it is allowed to."""
    settings: dict[str, Any] = {
        "temp_directory": "",
        "memory_limit": "800MB",
        "threads": min(os.cpu_count() or 1, 4),  # each has its own buffers and groups
        "enable_external_file_cache": False,
        "autoinstall_known_extensions": False,
        "pandas_analyze_sample": 0,  # a guess from a sample would retype later rows
    }
    with duckdb.connect(config=settings) as connection:
        connection.execute("SET enable_progress_bar = false")
        try:
            yield connection
        except RuntimeError as error:
            if "interrupted" in str(error):  # as DuckDB reports Ctrl-C
                raise KeyboardInterrupt from None
            raise


@contextmanager
def readable(what: str) -> Iterator[None]:
    """Refuse a table that DuckDB fails on."""
    try:
        yield
    except (duckdb.Error, UnicodeError) as error:
        raise InputError(f"{what} cannot be read: {str(error).splitlines()[0]!r}") from None


def allow_spilling(connection: DuckDBPyConnection, folders: ExitStack) -> None:
    """Give DuckDB a private folder, if it has none. `folders` must outlive the connection."""
    if connection.sql("SELECT current_setting('temp_directory')").fetchall() == [("",)]:
        folder = folders.enter_context(TemporaryDirectory(prefix="nashcheck-"))
        connection.execute("SET temp_directory = ?", [folder])


def absolute_name(path: Path) -> str:
    """A path as DuckDB can take it."""
    return require_unicode("the path", str(path.resolve()))


@contextmanager
def open_table(
    connection: DuckDBPyConnection, source: LogSource, layout: Layout, look: Look
) -> Iterator[Table]:
    """The log as a table. `look` sees its first rows before a text file is read to its end."""
    if not isinstance(source, str | os.PathLike):
        used, columns = used_columns(source, layout)
        table = Table(connection.register("frame", used).table("frame"), columns)
    elif _is_parquet(Path(source)):
        table = _parquet_table(connection, Path(source), layout)
    else:
        with _scratch_file() as (copy, name):
            yield _text_table(connection, Path(source), layout, copy, name, look)
        return
    for rows in LOOKS:
        if not look(table, rows):
            break
    yield table


def _is_parquet(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _parquet_table(connection: DuckDBPyConnection, path: Path, layout: Layout) -> Table:
    """The names come from the schema, as DuckDB changes those that differ only in case."""
    name = glob.escape(absolute_name(path))
    schema = connection.execute("SELECT name, num_children FROM parquet_schema(?)", [name])
    names = []
    nested = 0
    for field, children in schema.fetchall()[1:]:
        if nested:
            nested -= 1
        else:
            names.append(field)
        nested += children or 0
    columns = find_columns(names, layout)
    return Table(_by_part(connection.read_parquet(name, hive_partitioning=False), columns), columns)


def _text_table(
    connection: DuckDBPyConnection,
    path: Path,
    layout: Layout,
    copy: IO[bytes],
    copy_name: str,
    look: Look,
) -> Table:
    def copied(text: DelimitedText) -> Table:
        copy.flush()
        rows = connection.read_csv(
            glob.escape(copy_name),
            auto_detect=False,
            header=False,
            sep=text.separator,
            quotechar='"',
            escapechar='"',
            columns={f"column{place}": "VARCHAR" for place in range(len(text.columns.names))},
            max_line_size=4 * MOST_ROW_LENGTH,
            buffer_size=8 * MOST_ROW_LENGTH,
            parallel=not text.has_line_breaks,  # or threads would guess where rows begin
        )
        cells = _by_part(rows, text.columns)
        return Table(
            cells, text.columns, text.first_row, text.header.title_rows, text.separator, text.rows
        )

    with _open_as_text(path, layout) as file:
        text = DelimitedText(path, file, layout)
        blocks = text.blocks()
        for rows in LOOKS:
            while text.rows < rows and (block := next(blocks, "")):
                copy.write(block.encode())
            if not look(copied(text), rows):
                break
        copy.writelines(block.encode() for block in blocks)
    return copied(text)


def _open_as_text(path: Path, layout: Layout) -> AbstractContextManager[TextIO]:
    """Of a workbook, the sheet that has the log's columns."""
    if is_workbook(path):
        return sole_sheet(path, lambda sheet: DelimitedText(path, sheet, layout))
    return open_text(path)


def _by_part(rows: DuckDBPyRelation, columns: Columns) -> DuckDBPyRelation:
    """Users' text never enters a query: columns go by their place, under names of ours."""
    return rows.project(", ".join(f"#{at + 1} AS {part}" for part, at in columns.places.items()))


@contextmanager
def _scratch_file() -> Iterator[tuple[IO[bytes], str]]:
    """An empty file, and a path to it. On Linux it is in no folder, so it ends with the process."""
    if sys.platform == "linux":
        with TemporaryFile() as file:
            yield file, f"/proc/self/fd/{file.fileno()}"
    else:
        with TemporaryDirectory() as folder, (Path(folder) / "log.csv").open("wb") as file:
            yield file, file.name
