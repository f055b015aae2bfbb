"""The finished jobs of a run that has not ended, so that it can be resumed if it is stopped."""

import json
from contextlib import suppress

from nashcheck.experiments.cells import Values
from nashcheck.files import Output, naming_failures


class Journal:
    """The file .cells/ID.jsonl of one experiment, with a line for each job's seed and values."""

    def __init__(self, output: Output, experiment: str) -> None:
        self.output = output.subfolder(".cells")
        self.path = self.output.folder / f"{experiment}.jsonl"
        self.output.require_free(self.path.name)

    def read(self) -> dict[int, Values]:
        """The values of the finished jobs, by seed."""
        finished = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError):  # a line that was cut short
                seed, values = json.loads(line)
                finished[seed] = values
        return finished

    def add(self, seed: int, values: Values) -> None:
        line = json.dumps([seed, values])
        if not self.path.exists():
            self.output.write(self.path.name, line, growing=True)
            return
        with naming_failures(self.path), self.path.open("a") as lines:
            lines.write("\n" + line)

    def remove(self) -> None:
        if self.path.exists():
            self.output.remove([self.path.name])
            with suppress(OSError):  # the folder stays while it holds other files
                self.output.folder.rmdir()
