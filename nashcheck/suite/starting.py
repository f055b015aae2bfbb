"""`init`: a copy of the small paper in starter/."""

import os
from pathlib import Path

from reference_impl import InputError

STARTER = Path(__file__).with_name("starter")
FILES = "paper.toml", "claims.toml", "test_claims.py"


def write_starter(folder: Path) -> list[Path]:
    """Write all of its files, or none if one of their names is taken."""
    paths = [folder / name for name in FILES]
    if taken := [path.name for path in paths if os.path.lexists(path)]:
        raise InputError(f"{folder} already has {', '.join(taken)}, so nothing was written")
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with path.open("xb") as file:
            file.write((STARTER / path.name).read_bytes())
    return paths
