"""Text files, in the encodings that editors and spreadsheets save."""

from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from reference_impl import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of preference, as nearly any bytes are valid Windows-1252."""

BLOCK = 1 << 20


def open_text(path: Path) -> TextIO:
    """The file as text, with "\\n" for every line end. A byte-order mark may remain."""
    with path.open("rb") as file:
        # A large file is judged by its first block that is not plain ASCII.
        blocks = iter(lambda: file.read(BLOCK) + file.readline(), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    if sample.startswith((b"\xff\xfe", b"\xfe\xff")):
        sample = sample[:2]  # a block of UTF-16 may end inside a character
    found = from_bytes(sample, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    possible = [name for name in ENCODINGS if any(name in m.could_be_from_charset for m in found)]
    if not possible:
        raise not_text(path)
    return path.open(encoding=possible[0])


def read_text(path: Path) -> str:
    try:
        with open_text(path) as file:
            return file.read().removeprefix("\ufeff")
    except UnicodeError:
        raise not_text(path) from None


def not_text(path: Path) -> InputError:
    return InputError(
        f"{path} is not text in one encoding (UTF-8, UTF-16 or Windows-1252). "
        "Save it as plain UTF-8 text; a workbook must be exported as CSV, and an archive unpacked"
    )
