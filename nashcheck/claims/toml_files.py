"""Reading a paper's TOML files, with errors that name the file, the table and the field."""

import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from reference_impl import InputError

Record = TypeVar("Record", bound=BaseModel)

MOST_BYTES = 5_000_000

DEEP_KEY = re.compile(
    r"""(?m)(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){50}"""
)
"""Matches a key with 50 dots or more, on which the parser would take quadratic time and memory."""

LOST_BACKSLASH = re.compile(r"[\b\f\r\t][a-z]+|(?<=\S )\n(?:u|eq|abla|otin)\b")
r"""What TOML makes of \beta, \frac, \rho, \theta or \nu between double quotes."""

QUOTE_LATEX = "Write LaTeX between single quotes, where a backslash stays a backslash"


def read_tables(path: Path) -> dict[str, Any]:
    """Parse a TOML file. One that is invalid, or too large or deep to parse, is refused."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if DEEP_KEY.search(text):
            raise RecursionError
        return tomllib.loads(text)
    except UnicodeError:
        raise InputError(f"{path} is not in UTF-8, as TOML must be: save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {_explained(str(error), text)}") from None


def record(kind: type[Record], table: dict[str, Any], place: str) -> Record:
    """Validate a TOML table as a `kind`. An error starts with `place`, and names the field."""
    for field, value in table.items():
        if field not in kind.model_fields:
            dotted = '. An id with a dot needs quotes, as ["lemma-3.1"]' if field.isdigit() else ""
            fields = nearest(field, kind.model_fields)
            raise InputError(f"{place} has no field {field!r}; {fields}{dotted}")
        if _lost_a_backslash(value):
            raise InputError(f"{place}: {field}: a backslash was read as an escape. {QUOTE_LATEX}")
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[0]
        why = problem["msg"].replace("valid tuple", 'list, such as ["a", "b"]')
        raise InputError(f"{place}: {'.'.join(map(str, problem['loc']))}: {why}") from None


def nearest(name: str, names: Iterable[str]) -> str:
    """The words "the nearest are …" with the three closest `names`, for an unknown `name`."""
    return f"the nearest are {', '.join(get_close_matches(name.lower(), list(names), 3, 0))}"


def _lost_a_backslash(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return any(map(_lost_a_backslash, value))
    return isinstance(value, str) and bool(LOST_BACKSLASH.search(value))


def _explained(error: str, text: str) -> str:
    """The parser's error, with the faulty line in ASCII so that a curly quote or such shows."""
    found = re.search(r"line (\d+)", error)
    line = "\n  " + ascii(text.split("\n")[int(found[1]) - 1][:100]) if found else ""
    hint = f". {QUOTE_LATEX}" if re.search("Unescaped|hex value", error) else ""
    return error + hint + line.replace("\\\\", "\\")
