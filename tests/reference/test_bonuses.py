"""Bonuses, uncertainty terms and the theorems' right sides, against the printed formulas."""

from math import log, sqrt

import numpy as np
import pytest

import reference_impl as ref
from tests.reference import slow_loops as slow
from tests.reference.examples import (
    ANY_PLAYERS,
    DELTA,
    TWO_PLAYERS,
    assert_close,
    batched_model,
    example,
)

SHAPE = (3, 2, (2, 3))


def assert_same_bonus(x, bonus, formula):
    """For the strategy itself and for every pure deviation, on both sides."""
    model, zeros = x.model, np.zeros(x.sizes.states)
    for h, s in slow.places(x):
        step, mixes = [part[h] for part in x.strategy], slow.mixes_at(x.strategy, h, s)
        for side, unseen in ((ref.Side.LOWER, 0), (ref.Side.UPPER, x.sizes.horizon)):
            margin = bonus(ref.Backup(model, h, 0, side, zeros, zeros))
            assert margin.unseen == unseen
            assert_close(margin.width(ref.Play(step))[s], [formula(h, s, mixes)])
        for j, count in enumerate(x.sizes.actions):
            expected = [formula(h, s, slow.swapped(mixes, j, pure)) for pure in np.eye(count)]
            assert_close(margin.width(ref.Play(step, j))[s], expected)


@pytest.mark.parametrize("visits", [0, 1, 50, 1e13])
@pytest.mark.parametrize("shape", TWO_PLAYERS, ids=str)
def test_equation_4(shape, visits):
    x = example(shape, visits=visits)
    assert_close(ref.zero_sum_iota(x.model, DELTA), slow.iota_4(x, DELTA))
    assert_same_bonus(x, ref.zero_sum_bonus(3.7, DELTA), slow.equation_4(x, 3.7, DELTA))


@pytest.mark.parametrize("shape", ANY_PLAYERS, ids=str)
def test_equation_13(shape):
    x = example(shape, visits=50)
    assert_close(ref.general_sum_iota(x.model, DELTA), slow.iota_13(x, DELTA))
    assert_same_bonus(x, ref.general_sum_bonus(3.7, DELTA), slow.equation_13(x, 3.7, DELTA))


def test_point_wise_bonus_with_either_iota():
    x = example(SHAPE, visits=50)
    assert_same_bonus(x, ref.point_wise_bonus(DELTA), slow.point_wise(x, slow.iota_4(x, DELTA)))
    bonus = ref.point_wise_bonus(DELTA, ref.general_sum_iota)
    assert_same_bonus(x, bonus, slow.point_wise(x, slow.iota_13(x, DELTA)))


def test_no_bonus_keeps_the_values_of_unseen_cells():
    assert_same_bonus(example(SHAPE), ref.no_bonus, lambda *_: 0)


@pytest.mark.parametrize("scale", [0, 0.3, 5])
def test_scaling_multiplies_the_whole_width(scale):
    x = example(SHAPE, visits=50)
    bonus, formula = ref.zero_sum_bonus(3.7, DELTA), slow.equation_4(x, 3.7, DELTA)

    def opaque(backup):
        margin = bonus(backup)
        return ref.Margin(lambda play: margin.width(play), margin.unseen)

    for one in (bonus, opaque):
        assert_same_bonus(x, ref.scaled(one, scale), lambda *place: scale * formula(*place))


@pytest.mark.parametrize("shape", [(1, 1, (3, 2)), (3, 2, (1, 2)), (2, 2, (2, 1, 2))], ids=str)
def test_expected_uncertainty_of_a_strategy_and_of_its_worst_deviation(shape):
    x = example(shape, visits=1e5, unseen=0.3)
    given = x.game, x.strategy, x.model, ref.general_sum_bonus(3.7, DELTA)
    term = slow.uncertainty(x, slow.equation_13(x, 3.7, DELTA))
    assert_close(ref.expected_uncertainty(*given), slow.expected_sum(x, x.strategy, term))
    for j in range(x.sizes.players):
        most = max(slow.expected_sum(x, pi, term) for pi in slow.deviations(x, x.strategy, j))
        assert_close(ref.expected_uncertainty(*given, j), most)


@pytest.mark.parametrize("shape", [(2, 2, (1, 3)), (2, 2, (3, 1)), (2, 2, (2, 2))], ids=str)
def test_relative_uncertainty_is_the_worst_deviation_of_either_player(shape):
    x = example(shape, visits=20)
    features = np.random.default_rng(0).dirichlet([1] * 3, x.counts.shape[1:])
    widths = np.array([slow.ridge_cells(x, features, h)[1] for h in range(x.sizes.horizon)])
    deviations = slow.deviations(x, x.strategy, 0) + slow.deviations(x, x.strategy, 1)
    most = max((slow.occupancy(x, pi) * widths).sum() for pi in deviations)
    assert_close(ref.relative_uncertainty(x.game, x.strategy, x.model, features), most)


def test_the_right_side_of_theorem_1():
    x = example((3, 5, (2, 3)))
    root = sqrt(5 * 3.7 * 11 * slow.iota_4(x, DELTA) / slow.sample_sizes(x)[0])
    assert_close(ref.sbmm_bound(x.model, 11, 3.7, DELTA), 4 * 3**2 * root)


def test_the_right_side_of_theorem_3():
    x = example((7, 5, (2, 3, 2)))
    root = sqrt(11 * 3.7 * slow.iota_13(x, DELTA) / slow.sample_sizes(x)[0])
    assert_close(ref.sbsm_bound(x.model, 11, 3.7, DELTA), 4 * 3 * 7**2 * 5 * root)


@pytest.mark.parametrize(("episodes", "counted"), [(0, 1), (1, 1), (1000, 1000)])
def test_pmvi_beta(episodes, counted):
    expected = 4 * 5 * 3 * sqrt(log(2 * 5 * 3 * counted / DELTA))
    assert_close(ref.pmvi_beta(5, 3, episodes, DELTA), expected)


@pytest.mark.parametrize(
    "quantity",
    [
        lambda x, model: ref.empirical_coefficient(x.game, x.strategy, model),
        lambda x, model: ref.sbmm_bound(model, 11, 3.7, DELTA),
        lambda x, model: ref.sbsm_bound(model, 11, 3.7, DELTA),
        lambda x, model: ref.expected_uncertainty(
            x.game, x.strategy, model, ref.point_wise_bonus(DELTA), 1
        ),
        lambda x, model: ref.relative_uncertainty(
            x.game, x.strategy, model, ref.one_hot_features(x.sizes)
        ),
    ],
)
def test_a_batch_of_datasets_gives_each_ones_answer(quantity):
    xs = [example(SHAPE, seed, visits=10**seed, unseen=0) for seed in range(4)]
    assert_close(quantity(xs[0], batched_model(xs)), [quantity(xs[0], x.model) for x in xs])
