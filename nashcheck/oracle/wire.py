"""Between JSON and numpy: nested lists are arrays, and null is infinity."""

import json
import math
import reprlib
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    create_model,
)
from typing_extensions import TypeAliasType

from nashcheck.oracle.limits import MOST_CANDIDATES, MOST_PLAYERS, require_small
from nashcheck.oracle.protocol import OPERATIONS, Arguments
from reference_impl import Array, InputError

Nested = TypeAliasType("Nested", "list[float] | list[Nested]")


def parse(text: bytes) -> Any:
    """JSON, or a `ValueError`. A field that is given twice is refused, as one would be ignored."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = {}
        for name, value in pairs:
            if name in fields:
                raise ValueError(f"the field {name!r:.80} is given twice")
            fields[name] = value
        return fields

    try:
        return json.loads(text, object_pairs_hook=unique)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def as_array(value: Any) -> Array:
    """A JSON number, or nested lists of them, as floats. "1" and true are no numbers."""
    try:
        entries = np.array(value, dtype=object)
        kinds = set(map(type, entries.reshape(-1)))
        if kinds <= {int, float, type(None)}:
            return np.where(np.equal(entries, np.array(None)), math.inf, entries).astype(float)
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"must be a number or a rectangular array of numbers: {reprlib.repr(value)}")


def plain(value: Any, name: str = "result") -> Any:
    """`value` as the lists, dicts and numbers of JSON. NaN and −∞ have no form there."""
    if isinstance(value, Mapping):
        return {key: plain(item, key) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "if" and np.isfinite(value).all():
        return value.tolist()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item, f"{name}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        if value != math.inf:
            raise InputError(f"{name} is {'NaN' if math.isnan(value) else value}")
        return None
    return value


def _whole(counts: Array) -> Array:
    exact = ((counts == counts.round()) & (abs(counts) <= 2**53)).all()
    return counts.astype(np.int64) if exact else counts


def _with_axes(count: int) -> AfterValidator:
    def checked(array: Array) -> Array:
        if array.ndim != count:
            raise ValueError(f"must have {count} axes, but has shape {array.shape}")
        if not array.size:
            raise ValueError("must not be empty")
        return array

    return AfterValidator(checked)


Table = Annotated[Any, PlainValidator(as_array, json_schema_input_type=Nested)]
Strategy = Annotated[
    list[Annotated[Table, _with_axes(3)]], Field(max_length=MOST_PLAYERS, fail_fast=True)
]


class Strict(BaseModel):
    """A misspelt field is refused, as its default would give a wrong result in silence."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Game(Strict):
    rewards: Table
    transitions: Table
    initial_state: int = 0


class Data(Strict):
    next_counts: Annotated[Table, AfterValidator(_whole)]
    reward_sums: Table
    initial_state: int = 0


class Bonus(Strict):
    delta: float
    log_cover: float
    scale: float = 1.0


FORMS: dict[str, Any] = {
    "game": Game,
    "data": Data,
    "bonus": Bonus,
    "strategy": Strategy,
    "candidates": Annotated[list[Strategy], Field(max_length=MOST_CANDIDATES, fail_fast=True)],
    "distribution": Table,
    "features": Annotated[Table, _with_axes(4)],
    "payoffs": Annotated[Table, _with_axes(2)],
    "weights": Annotated[Table, _with_axes(2)],
    "beta": float,
    "delta": float,
    "zero_sum": bool,
}


@cache
def arguments_model(op: str) -> type[BaseModel]:
    """The form of an op's `args`."""
    fields: dict[str, Any] = {name: FORMS[name] for name in OPERATIONS[op].arguments}
    return create_model(f"{op}_args", __base__=Strict, **fields)


def read_arguments(op: str, args: Any) -> Arguments:
    """A request's `args`, as a Python implementation takes them."""
    try:
        arguments = arguments_model(op).model_validate(args).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise InputError(first_problem(error, "args")) from None
    require_small(op, arguments)
    return arguments


def first_problem(error: ValidationError, whole: str) -> str:
    """The place and the cause of the first thing that pydantic refused."""
    problem = error.errors()[0]
    cause = "must be an object" if problem["type"] == "model_type" else problem["msg"]
    return f"{'.'.join(map(str, problem['loc'])) or whole}: {cause.removeprefix('Value error, ')}"
