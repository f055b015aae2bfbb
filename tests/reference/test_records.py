"""Records that hold arrays are compared by identity, and answers cannot be reassigned."""

import copy
import dataclasses

import numpy as np
import pytest

import reference_impl as ref
from reference_impl.numerics.descent import stage_at
from reference_impl.numerics.duality import normalise
from reference_impl.pmvi import ridge
from tests.reference.examples import example


def frozen_records():
    x, zeros = example((2, 2, (2, 2))), np.zeros((2, 2))
    backup, finite = ref.Backup(x.model, 0, 0, ref.Side.LOWER, *zeros), ref.Finite([x.strategy])
    return [
        x.model,
        backup,
        finite,
        ref.no_bonus(backup),
        ref.no_bonus(backup).width,
        ref.stage_value(backup, ref.no_bonus),
        ref.evaluate(x.model, x.strategy, ref.no_bonus),
        ref.sbmm(x.model, ref.no_bonus, finite),
        ref.sbsm(x.model, ref.no_bonus, finite),
        ref.cone_program(zeros, zeros),
        normalise(zeros, zeros),
        ridge(np.ones((2, 2, 1)), zeros),
        ridge(None, zeros),
        stage_at(x.model, ref.no_bonus, 0, zeros, zeros),
    ]


def values():
    return [ref.Sizes(1, 2, (3,)), ref.FULL, ref.DETERMINISTIC]


def test_records_of_arrays_can_be_keys_and_list_members():
    x = example((2, 2, (2, 2)))
    for record in [x.game, x.data, *frozen_records()]:
        assert record in {record}
        assert record not in [copy.copy(record)]


def test_sizes_and_classes_are_compared_by_value():
    assert len({*values(), *copy.deepcopy(values())}) == 3


def test_records_cannot_be_reassigned():
    for record in [ref.Play([]), *values(), *frozen_records()]:
        with pytest.raises(dataclasses.FrozenInstanceError):
            record.anything = None
