"""Runs checks under pytest and gathers their evidence, and starts a new paper for `init`."""

from pathlib import Path

from nashcheck.files import Output

STARTER = Path(__file__).with_name("starter")
FILES = "paper.toml", "claims.toml", "test_claims.py"


def write_starter(folder: Path) -> list[Path]:
    """Copy the starter paper into a folder, unless a file is in the way. Return the new paths."""
    output = Output(folder, "init")
    output.require_free(*FILES)
    for name in FILES:
        output.write(name, (STARTER / name).read_bytes())
    return [folder / name for name in FILES]
