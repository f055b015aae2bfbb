"""Where a command may write."""

import os
from pathlib import Path

from reference_impl import InputError


def require_output(path: Path, *inputs: object) -> None:
    """Refuse a path that is no plain file, or that is one of the inputs."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"--out is {path}, which is a folder or a device. Name a file")
    files = [Path(one) for one in inputs if isinstance(one, str | os.PathLike)]
    if any(file.exists() and file.samefile(path) for file in files):
        raise InputError(f"--out is {path}, which would overwrite an input. Name another file")
