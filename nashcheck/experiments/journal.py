"""The finished cells of a run that has not ended, so that it can resume if it is stopped."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nashcheck.experiments.cells import Values
from nashcheck.experiments.own_code import own_files, package_digest


class Journal:
    """A file of JSON lines, each a cell's seed and values, and the user's code behind them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.began = time.time()

    def read(self) -> dict[int, Values]:
        """The values by seed, less those whose code has been edited since their run began."""
        kept = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError, FileNotFoundError):  # a line cut short, or a file now gone
                cell = json.loads(line)
                edited = any(_changed_at(Path(file)) > cell["began"] for file in cell["files"])
                if not edited and cell["package"] == package_digest():
                    kept[cell["seed"]] = cell["values"]
        return kept

    def add(self, seed: int, values: Values, files: Iterable[str]) -> None:
        """`files` are those that the worker had loaded. This process's own count too."""
        code = {
            "began": self.began,
            "package": package_digest(),
            "files": [*{*files, *own_files()}],
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as lines:
            lines.write("\n" + json.dumps({"seed": seed, "values": values} | code))

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        with suppress(OSError):  # the folder stays while it holds other journals
            self.path.parent.rmdir()


def _changed_at(path: Path) -> float:
    """A file that is moved or copied into place may keep an old time of modification."""
    return max(path.stat().st_mtime, path.stat().st_ctime)
