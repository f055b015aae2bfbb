"""Text files, in the encodings that editors and spreadsheets save."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from reference_impl import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
BLOCK = 1 << 16

THOUSANDS = r"\s*[-+−]?[1-9]\d{{0,2}}[{marks}]\d{{3}}\s*"
"""A number in which one of the `marks` may be a thousands separator."""


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The file as text, with "\\n" for every line end."""
    require_file(path)
    with path.open("rb") as file:
        # Plain ASCII says nothing of the encoding, so the first other block is the sample.
        blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    encoding = chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
    try:
        with path.open(encoding=encoding or "utf-8") as text:
            yield text
    except UnicodeError:
        raise not_text(path) from None


def require_file(path: Path) -> None:
    """Refuse a folder or a pipe, since an input is read more than once."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a pipe, but it must be a file")


def not_text(path: Path) -> InputError:
    """The refusal of a file that cannot be decoded."""
    return InputError(
        f"{path} is not text in one encoding (UTF-8, UTF-16 or Windows-1252). "
        "Save it as plain UTF-8 text; a workbook must end in .xlsx, and an archive be unpacked"
    )
