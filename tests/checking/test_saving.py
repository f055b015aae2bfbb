"""What a strategy may draw comes back from a witness as it was."""

import json
import math
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

from nashcheck.checking.witnesses import decode, encode, read_witness
from nashcheck.claims.evidence import Witness
from reference_impl import InputError, Side, Sizes


class Noise(Enum):
    COIN = "coin"


class Cell(NamedTuple):
    state: int
    action: int


@dataclass
class Case:
    """It has the name of one of nashcheck's own."""

    sizes: Sizes
    cells: list
    count: int = field(init=False)

    def __post_init__(self):
        self.count = len(self.cells)


def saved_and_read(value, folder):
    path = folder / "witness.json"
    path.write_text(Witness(check="test", inputs=encode({"x": value})).model_dump_json())
    return decode(read_witness(path).inputs)["x"]


@pytest.mark.parametrize(
    "value",
    [
        Case(Sizes(1, 2, (3,)), [Cell(0, 1), Noise.COIN, Side.LOWER]),
        {(0, 1): Fraction(1, 3), 2: {3}, "$array": frozenset([1j])},
        [math.inf, -math.inf, math.nan, 10**30],
        np.array([[0.1, np.inf]]),
        np.array([0.1], np.float32),
        np.zeros((0, 3), bool),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_survives(value, tmp_path):
    assert repr(saved_and_read(value, tmp_path)) == repr(value)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (encode(object()), "cannot be rebuilt"),
        ({"$absent.Case": {}}, "no file of the suite declares"),
        ({"$subprocess.Popen": {}}, "no file of the suite declares"),
        ({"$Sizes": {"horizon": 1}}, "missing 2 required"),
        ({"$array": [[1], [1, 2]]}, "inhomogeneous"),
        (json.loads("[" * 500 + "]" * 500), "recursion limit"),
    ],
)
def test_a_witness_that_cannot_be_rebuilt_says_why(value, message, tmp_path):
    (tmp_path / "w.json").write_text(json.dumps({"check": "test", "inputs": {"x": value}}))
    with pytest.raises(InputError, match=message):
        read_witness(tmp_path / "w.json")
