"""Stored worst cases: worst_cases/NAME.json, beside the file of the check test_NAME.

Each is a witness that also holds the choices behind its inputs. A run replays the choices through
the check's strategies, so an outdated file cannot bring in a case that they no longer allow.
"""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from nashcheck.checking.controls import Function
from nashcheck.checking.search.choices import Address, Recipe
from nashcheck.checking.witnesses import decode, encode, read_as
from nashcheck.claims.evidence import Witness


class WorstCase(Witness):
    """A witness, with the ids of its check's claims and the choices that build its inputs."""

    claims: Sequence[str] = ()
    family: NonNegativeInt
    choices: list[tuple[Address, Any]]
    in_order: list[Any]


def beside(body: Function, folder: str) -> Path:
    """The path FOLDER/NAME.json beside the file of the check `test_NAME`."""
    return (
        Path(inspect.getfile(body)).parent / folder / f"{body.__name__.removeprefix('test_')}.json"
    )


def read_counterexample(body: Function) -> Witness:
    """The witness of a refutation: witnesses/NAME.json beside its file, or else one folder up."""
    own = beside(body, "witnesses")
    shared = own.parents[2] / "witnesses" / own.name
    return read_as(Witness, shared if shared.exists() and not own.exists() else own)


def read_worst_case(body: Function) -> Recipe | None:
    """The choices of the check's stored worst case, or None if it has none."""
    path = beside(body, "worst_cases")
    if not path.exists():
        return None
    stored = read_as(WorstCase, path)
    values = {address: decode(value) for address, value in stored.choices}
    return Recipe(stored.family, values, tuple(decode(stored.in_order)))


def worst_case_text(claims: Sequence[str], witness: Witness, recipe: Recipe) -> str:
    """The contents of the file that stores this case."""
    stored = WorstCase(
        check=witness.check,
        claims=claims,
        inputs=witness.inputs,
        family=recipe.family,
        choices=[(address, encode(value)) for address, value in recipe.values.items()],
        in_order=encode(list(recipe.in_order)),
    )
    return stored.model_dump_json() + "\n"
