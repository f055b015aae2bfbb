"""CSV, TSV, Parquet, data frames and arrays, each as one DuckDB relation."""

import csv
import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from numpy.typing import ArrayLike

from nashcheck.logs.reading.columns import Columns, expected_names, find_columns
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.text import BLOCK, not_text, open_text
from reference_impl import Array, InputError

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 200
BLANK_ROW = re.compile(r"\n[ \t,;|\u00a0]*(?=\n)")


class Frame(Protocol):
    """A pandas or Polars data frame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


PathLike = str | os.PathLike[str]
LogSource = PathLike | Frame | Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Table:
    """Rows as they were saved. Messages call the first of them row `first_row`."""

    rows: DuckDBPyRelation
    columns: Columns
    first_row: int = 1
    decimal_mark: str = "."
    title_rows: int = 0


@contextmanager
def database() -> Iterator[tuple[DuckDBPyConnection, Path]]:
    """A connection that downloads nothing and prints nothing, and its scratch folder."""
    with TemporaryDirectory(prefix="nashcheck-") as scratch:
        settings: dict[str, Any] = {
            "temp_directory": scratch,
            "memory_limit": "2GB",
            "autoinstall_known_extensions": False,
            "pandas_analyze_sample": 0,  # a guess from a sample would retype later rows
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")
            try:
                yield connection, Path(scratch)
            except RuntimeError as error:
                if "interrupted" in str(error):  # as DuckDB reports Ctrl-C
                    raise KeyboardInterrupt from None
                raise


def open_table(
    connection: DuckDBPyConnection, scratch: Path, source: LogSource, layout: Layout
) -> Table:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe, but a log must be a file")
        with path.open("rb") as file:
            if file.read(4) != b"PAR1":
                return _text_table(connection, path, scratch / "log.csv", layout)
        rows = connection.read_parquet(glob.escape(str(path.resolve())), hive_partitioning=False)
    else:
        connection.register("frame", _arrays(source) if isinstance(source, Mapping) else source)
        rows = connection.table("frame")
    return Table(rows, find_columns(rows.columns, layout))


def _arrays(columns: Mapping[str, ArrayLike]) -> dict[str, Array]:
    arrays = {str(name): np.asarray(values) for name, values in columns.items()}
    for name, values in columns.items():
        if arrays[str(name)].dtype.kind == "U":  # numpy turns a NaN among words into "nan"
            arrays[str(name)] = np.asarray(values, dtype=object)
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) != 1 or len(min(shapes)) != 1:
        described = ", ".join(f"{name!r} has shape {one.shape}" for name, one in arrays.items())
        raise InputError(f"the log needs columns of one length, but {described or 'has none'}")
    return arrays


def _text_table(connection: DuckDBPyConnection, path: Path, copy: Path, layout: Layout) -> Table:
    """Read a copy in UTF-8 with one kind of line end, whose row numbers are the file's."""
    try:
        with open_text(path) as file, copy.open("w", encoding="utf-8", newline="") as out:
            top = list(islice(file, MOST_TITLE_ROWS))
            row, separator, header = _find_header(path, top, layout)
            columns = find_columns(header, layout)
            # DuckDB would pass over an empty line uncounted, and refuse a short blank one.
            blank = "\n" + separator * (len(header) - 1)
            out.write("\n" * (row + 1))
            block = "".join(top[row + 1 :]) + file.read(BLOCK)
            while block:
                lines = (block + file.readline()).removesuffix("\n")
                out.write(BLANK_ROW.sub(blank, f"\n{lines}\n")[1:])
                block = file.read(BLOCK)
    except UnicodeError:
        raise not_text(path) from None
    rows = connection.read_csv(
        glob.escape(str(copy)),
        auto_detect=False,
        header=False,
        sep=separator,
        quotechar='"',
        escapechar='"',
        columns={f"column{place}": "VARCHAR" for place in range(len(header))},
        buffer_size=4 * BLOCK,
    )
    return Table(rows, columns, row + 2, "," if separator == ";" else ".", row)


def _find_header(path: Path, lines: list[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The first line, and its separator, that shows the most of the names that we expect."""
    readings = [
        (row, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for row, line in enumerate(
            line[: csv.field_size_limit()].lstrip("\ufeff") for line in lines
        )
        for separator in SEPARATORS
        if line.strip()
    ]
    if not readings:
        raise InputError(f"{path} is empty")
    if "\0" in "".join(readings[0][2]):
        raise not_text(path)
    return max(readings, key=lambda one: (expected_names(one[2], layout), sum(map(bool, one[2]))))
