"""Stored worst cases: worst_cases/NAME.json, beside the file of the check test_NAME.

Each is a witness that also holds the choices behind its inputs. A run replays the choices through
the check's strategies, so an outdated file cannot bring in a case that they no longer allow.
"""

import inspect
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from nashcheck.checking.controls import Function
from nashcheck.checking.search.choices import Address, Recipe
from nashcheck.checking.witnesses import decode, encode, read_as
from nashcheck.claims.evidence import Witness
from nashcheck.files import write_text


class WorstCase(Witness):
    family: NonNegativeInt
    choices: list[tuple[Address, Any]]
    in_order: list[Any]


def beside(body: Function, folder: str) -> Path:
    """The file that a check has in this folder next to its own file."""
    return (
        Path(inspect.getfile(body)).parent / folder / f"{body.__name__.removeprefix('test_')}.json"
    )


def read_worst_case(body: Function) -> Recipe | None:
    path = beside(body, "worst_cases")
    if not path.exists():
        return None
    stored = read_as(WorstCase, path)
    values = {address: decode(value) for address, value in stored.choices}
    return Recipe(stored.family, values, tuple(decode(stored.in_order)))


def write_worst_case(path: Path, witness: Witness, recipe: Recipe) -> None:
    stored = WorstCase(
        check=witness.check,
        inputs=witness.inputs,
        family=recipe.family,
        choices=[(address, encode(value)) for address, value in recipe.values.items()],
        in_order=encode(list(recipe.in_order)),
    )
    write_text(path, stored.model_dump_json() + "\n")
