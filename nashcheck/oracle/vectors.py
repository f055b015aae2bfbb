"""The designed cases with their answers, as JSON files that need no Python to use."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Union

from pydantic import BaseModel, Field, TypeAdapter, create_model

from nashcheck.checking.comparisons import Tolerance
from nashcheck.files import Output
from nashcheck.oracle.cases import designed_cases
from nashcheck.oracle.examination import Settings
from nashcheck.oracle.protocol import COMPARED, VERSION
from nashcheck.oracle.request import Request
from nashcheck.oracle.wire import Numbers, Strict, arguments_model, plain
from reference_impl.strategies import stack_strategies


class Stages(Strict):
    """One player's problems for the op maximin, [H][S][own action][other's action]."""

    payoffs: Numbers
    weights: Numbers


class Vector(Strict):
    name: str
    exposes: str = Field(description="A mistake that would fail this case.")
    tolerance: Tolerance
    expected: dict[str, float | Numbers | None] = Field(
        description="The fields of the result that are unique. null is infinity."
    )
    stages: list[Stages] | None = Field(
        None,
        description="sbmm and pmvi. What each mix of player 0 secures, clipped to [0, H - step], "
        "must agree with lower. Minus what player 1's secures, so clipped, must agree with upper.",
    )
    surrogates: list[float] | None = Field(
        None,
        description="sbsm. The strategy must be a candidate whose entry agrees with surrogate.",
    )


def write_vectors(out: Path) -> int:
    """Write OP.json for each op, and schema.json for them all. Return the number of cases."""
    output = Output(out, "vectors")
    output.require_free(*(f"{name}.json" for name in (*COMPARED, "schema")))
    output.clear()
    cases = {op: designed_cases(op, seed=0) for op in COMPARED}
    for op in COMPARED:
        head = {"$schema": "schema.json", "format": 1, "protocol": VERSION, "op": op}
        output.write(f"{op}.json", _text(head | {"cases": [_vector(case) for case in cases[op]]}))
    output.write("schema.json", _text(_schema(), indent=1))
    return sum(map(len, cases.values()))


def _vector(case: Request) -> dict[str, Any]:
    assert case.exposes
    tolerance = Settings().tolerance
    vector: dict[str, Any] = {
        "name": case.name,
        "exposes": case.exposes.name,
        "tolerance": {"absolute": tolerance.absolute * case.unit, "relative": tolerance.relative},
        "args": case.args,
        "expected": {name: case.expected[name] for name in case.operation.values},
    }
    if case.op == "sbsm":
        vector["surrogates"] = case.surrogate(stack_strategies(case.args["candidates"]))
    elif case.operation.choice == "strategy":
        vector["stages"] = [{"payoffs": q, "weights": w} for q, w in case.stages]
    return vector


def _schema() -> dict[str, Any]:
    files: Any = tuple(_file_model(op) for op in COMPARED)
    one_of = Annotated[Union[files], Field(discriminator="op")]  # noqa: UP007
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | TypeAdapter(one_of).json_schema()


def _file_model(op: str) -> type[BaseModel]:
    vector: Any = create_model(f"{op}_case", __base__=Vector, args=arguments_model(op))
    fields: dict[str, Any] = {"format": Literal[1], "protocol": Literal[1], "op": Literal[op]}
    fields["cases"] = list[vector]
    return create_model(op, **fields)


def _text(content: dict[str, Any], indent: int | None = None) -> str:
    return json.dumps(plain(content), ensure_ascii=False, indent=indent) + "\n"
