"""Data frames, Arrow tables and mappings, cut down to the columns that are scanned.

DuckDB renames columns that differ only in case, and fails on some types even where they are not
read. So it is given just the used and the simple columns, under the names of their parts.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from nashcheck.logs.reading.columns import Columns, find_columns
from nashcheck.logs.reading.layout import Layout
from reference_impl import Array, InputError

PLAIN_PANDAS_TYPES = re.compile(r"str|string|boolean|U?Int\d+|Float\d+")
SIMPLE_TYPES = re.compile(
    r"u?int(8|16|32|64)|float(32|64)?|double|bool(ean)?|(large_)?string|"
    r"categorical.*|enum.*|dictionary<values=(large_)?string.*"
)
"""The types of Arrow and Polars that hold one number, truth value or text in each row."""


class Frame(Protocol):
    """A pandas or Polars data frame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


def used_columns(source: Any, layout: Layout) -> tuple[object, Columns]:
    """Something that DuckDB can scan, with one column for each part."""
    if isinstance(source, Mapping):
        return _from_mapping(source, layout)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _from_pandas(source, layout)
    if hasattr(source, "rename_columns"):
        columns = find_columns(source.column_names, layout)
        places = _scannable(columns, source.schema.types)
        return source.select(list(places.values())).rename_columns(list(places)), columns
    if hasattr(source, "collect_schema"):
        import polars

        columns = find_columns(source.collect_schema().names(), layout)
        places = _scannable(columns, source.collect_schema().dtypes())
        parts = {part: polars.nth(place) for part, place in places.items()}
        return source.lazy().select(**parts).collect(), columns
    raise InputError(
        f"the log is a {type(source).__name__}, but it must be a path, a pandas or Polars frame, "
        "an Arrow table, or a mapping from column names to arrays"
    )


def _from_mapping(source: Mapping[str, ArrayLike], layout: Layout) -> tuple[object, Columns]:
    columns = find_columns(list(source), layout)
    values = list(source.values())
    arrays = {part: _array(values[place]) for part, place in columns.places.items()}
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) != 1 or len(min(shapes)) != 1:
        described = (f"{columns.name(part)!r} has shape {a.shape}" for part, a in arrays.items())
        raise InputError(f"the log needs columns of one length, but {', '.join(described)}")
    for part, place in columns.scanned.items():
        column: Any = values[place]
        is_column = hasattr(column, "__len__") and getattr(column, "ndim", 1) == 1
        if part not in arrays and is_column and {(len(column),)} == shapes and _is_simple(column):
            arrays[part] = _array(column)
    return arrays, columns


def _from_pandas(frame: Any, layout: Layout) -> tuple[object, Columns]:
    """The scanned columns of a pandas frame. Named levels of its index count as columns."""
    import pandas

    if levels := [name for name in frame.index.names if name not in (None, *frame.columns)]:
        frame = frame.reset_index(levels)
    columns = find_columns(list(frame.columns), layout)
    places = {
        part: place
        for part, place in columns.scanned.items()
        if part in columns.places or _is_simple(frame.iloc[:, place])
    }
    used = frame.iloc[:, list(places.values())].set_axis(list(places), axis=1)
    for part in places:
        if not _is_plain(used[part].dtype):
            array = _array(used[part])
            used[part] = pandas.Series(array, used.index, array.dtype, copy=False)
    return used, columns


def _scannable(columns: Columns, types: Sequence[object]) -> dict[str, int]:
    """The places of the used columns, and of the unread ones whose type is a simple one."""
    return {
        part: place
        for part, place in columns.scanned.items()
        if part in columns.places or SIMPLE_TYPES.fullmatch(str(types[place]).lower())
    }


def _is_simple(column: Iterable[object]) -> bool:
    """Whether a column begins with text, a number or nothing, and not with an object."""
    first = next(iter(column), None)
    return first is None or isinstance(first, str | Real | np.bool_)


def _is_plain(dtype: Any) -> bool:
    if dtype.name == "category":
        return bool(dtype.categories.inferred_type == "string")
    return bool(PLAIN_PANDAS_TYPES.fullmatch(dtype.name))


def _array(values: Any) -> Array:
    """A column as numbers or as objects, which DuckDB reads as text. What is masked is missing."""
    if isinstance(values, np.ma.MaskedArray):
        if values.dtype.kind == "f":
            return _array(values.filled(np.nan))
        return np.where(np.ma.getmaskarray(values), np.array(None), _array(values.data))
    if isinstance(values, list | tuple):
        kinds = set(map(type, values))
        if type(np.ma.masked) in kinds:
            values = [None if value is np.ma.masked else value for value in values]
        if not all(issubclass(kind, int | float | np.number | np.bool_) for kind in kinds):
            return np.fromiter(values, object, len(values))
    array = np.asarray(values)
    if array.dtype.kind == "S":
        array = np.strings.decode(array, "utf-8", "backslashreplace")
    if array.dtype.kind not in "biuf":
        return (array.astype(str) if array.dtype.kind in "mM" else array).astype(object, copy=False)
    if array.dtype.kind == "f":
        return np.asarray(array, np.float32 if array.itemsize <= 4 else np.float64, order="C")
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")
