"""Finished cells on disk, filed under a fingerprint of all the code that made them."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from nashcheck.experiments.cells import Cell, Values
from nashcheck.experiments.declaration import Measure
from nashcheck.experiments.own_code import PACKAGES, own_modules, pickled
from nashcheck.files import write_text

UUID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Store:
    """One small file for each cell, named by its seed, which stands for its coordinates."""

    folder: Path

    def get(self, cell: Cell) -> Values | None:
        """The cell's values, unless they are missing, damaged, or lack a name that it needs."""
        try:
            values = dict(json.loads(self._path(cell).read_bytes()))
        except (FileNotFoundError, ValueError):
            return None
        return values if cell.needs <= {*values, *cell.point} else None

    def put(self, cell: Cell, values: Values) -> None:
        write_text(self._path(cell), json.dumps(values))

    def _path(self, cell: Cell) -> Path:
        return self.folder / f"{cell.seed:016x}.json"


def fingerprint(measure: Measure) -> str:
    """Changes with Python, any installed version, this package, or the user's code.

    The user's code counts twice. The measurement as it is in memory covers closures, arguments,
    globals and notebooks; the files beside their modules cover what it imports as it runs.
    """
    in_memory = pickled(measure, _SteadyPickler)
    folders = {Path(str(module.__file__)).parent for module in own_modules()}
    files = sorted(file for folder in folders for file in folder.glob("*.py") if file.is_file())
    sources = [file.read_bytes() for file in files]
    return _digest([in_memory, package_digest().encode(), _environment(), *sources])


@cache
def package_digest() -> str:
    """Of the source of nashcheck and reference_impl, wherever they are installed."""
    files = [file for package in PACKAGES for file in sorted(package.rglob("[!.]*.py"))]
    suites = PACKAGES[-1] / "suites"  # only a wheel has them here
    return _digest(file.read_text("utf-8").encode() for file in files if suites not in file.parents)


@cache
def _environment() -> bytes:
    versions = {f"{one.name} {one.version}" for one in distributions()}
    return repr((sys.version, sorted(versions))).encode()


def _digest(parts: Iterable[bytes]) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(digests).hexdigest()[:24]


class _SteadyPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Gives the same bytes in every process. Sets have no fixed order, and classes a random id."""

    def persistent_id(self, item: object) -> object:
        return sorted(map(repr, item)) if isinstance(item, set | frozenset) else None

    def reducer_override(self, item: object) -> Any:
        recipe = super().reducer_override(item)
        if not isinstance(item, type) or recipe is NotImplemented:
            return recipe
        make, arguments, *state = recipe
        steady = [one for one in arguments if not (isinstance(one, str) and UUID.fullmatch(one))]
        return make, tuple(steady), *state
