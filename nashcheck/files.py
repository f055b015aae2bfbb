"""Output files, which appear whole or not at all, and do not outlast the next run."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to. It takes the place of `path` if the block ends normally."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """In UTF-8. The bytes of a quoted file name that are not UTF-8 are written as escapes."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def discard(results: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Remove an earlier run's `results`, except for any that this run reads as `inputs`.

    A command does this first, so that however it ends nothing old passes for new. It names only
    files that it would itself write: the folder may hold the user's too.
    """
    kept = [path for path in inputs if path.exists()]
    for path in results:
        if path.is_file() and not any(map(path.samefile, kept)):
            path.unlink()
