"""Witnesses: the inputs of one check as JSON, so that they replay on any install."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from nashcheck.checking.cases import Case
from nashcheck.claims.evidence import Witness
from reference_impl import Dataset, Game, InputError, Sizes

RECORDS: dict[str, Any] = {record.__name__: record for record in (Sizes, Game, Dataset, Case)}


def encode(value: Any) -> Any:
    """Plain JSON. Arrays, tuples and the project's records become {"$Type": content}."""
    if type(value) in RECORDS.values():
        content = {field.name: getattr(value, field.name) for field in fields(value)}
        return {f"${type(value).__name__}": encode(content)}
    match value:
        case np.ndarray():
            return {"$array": value.tolist()}
        case np.generic():
            return value.item()
        case tuple():
            return {"$tuple": encode(list(value))}
        case list():
            return [encode(item) for item in value]
        case dict():
            return {str(key): encode(item) for key, item in value.items()}
        case None | bool() | int() | float() | str():
            return value
    return {"$repr": repr(value)}


def decode(value: Any) -> Any:
    """The inverse of `encode`."""
    match value:
        case list():
            return [decode(item) for item in value]
        case {"$array": entries}:
            return np.array(entries)
        case {"$tuple": items}:
            return tuple(decode(items))
        case {"$repr": text}:
            raise InputError(f"this witness holds an object that cannot be rebuilt: {text}")
        case dict():
            content = {key: decode(item) for key, item in value.items()}
            name = next((name for name in RECORDS if f"${name}" in content), None)
            return content if name is None else RECORDS[name](**content[f"${name}"])
    return value


def readable(encoded: Any, indent: str = "  ") -> str:
    """Encoded inputs for a terminal: one field a line, without the type tags."""
    lines = []
    for name, value in encoded.items():
        plain = _untagged(value)
        nested = isinstance(plain, dict)
        lines.append(
            f"{indent}{name}:" + (f"\n{readable(plain, indent + '  ')}" if nested else f" {plain}")
        )
    return "\n".join(lines)


def _untagged(value: Any) -> Any:
    if isinstance(value, dict) and all(key.startswith("$") for key in value) and value:
        return _untagged(next(iter(value.values())))
    return [_untagged(item) for item in value] if isinstance(value, list) else value


def read_witness(path: Path) -> Witness:
    try:
        return Witness.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path} is not a witness: {place}: {problem['msg']}") from None
