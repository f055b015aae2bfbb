"""Algorithms 1 to 4 and PMVI, against their pseudocode."""

import dataclasses
import itertools

import numpy as np
import pytest

import reference_impl as ref
from reference_impl.pmvi import ridge
from tests.reference import slow_loops as slow
from tests.reference.examples import (
    ANY_PLAYERS,
    DELTA,
    TWO_PLAYERS,
    assert_close,
    batched_model,
    example,
    random_strategy,
)

SHAPE = (3, 2, (2, 3))
ZERO_SUM, GENERAL_SUM = ref.zero_sum_bonus(3.7, DELTA), ref.general_sum_bonus(3.7, DELTA)
VISITS = [0, 1e5, 1e8]
"""No data, a bonus at which some values are clipped, and a small one."""


def some_strategies(sizes, count=5):
    rng = np.random.default_rng(1)
    return [random_strategy(sizes, rng) for _ in range(count)]


@pytest.mark.parametrize("visits", VISITS)
@pytest.mark.parametrize("shape", ANY_PLAYERS, ids=str)
def test_algorithms_2_and_3_and_the_surrogate(shape, visits):
    x = example(shape, visits=visits)
    given, formula = (x.model, x.strategy, GENERAL_SUM), slow.equation_13(x, 3.7, DELTA)
    bounds, best = ref.evaluate(*given), ref.optimistic_best_response(*given)
    for j in range(x.sizes.players):
        assert_close(bounds.lower[..., j], slow.algorithm_2(x, x.strategy, formula, -1, j))
        assert_close(bounds.upper[..., j], slow.algorithm_2(x, x.strategy, formula, 1, j))
        assert_close(best[..., j], slow.algorithm_3(x, x.strategy, formula, j))
    expected = slow.surrogates(x, x.strategy, formula)
    assert_close(ref.surrogates(*given), expected)
    assert_close(ref.surrogate(*given), sum(expected))


def test_a_bonus_is_shown_both_bounds_of_the_next_step():
    x, shown = example(SHAPE), {}

    def spy(backup):
        shown[backup.step, backup.player, backup.side] = backup.next_lower, backup.next_upper
        return GENERAL_SUM(backup)

    def assert_shown(lower, upper):
        for (h, j, _), ahead in shown.items():
            last = h == x.sizes.horizon - 1
            assert_close(
                ahead, np.zeros((2, 2)) if last else [lower[h + 1, :, j], upper[h + 1, :, j]]
            )
        shown.clear()

    bounds = ref.evaluate(x.model, x.strategy, spy)
    assert_shown(bounds.lower, bounds.upper)
    best = ref.optimistic_best_response(x.model, x.strategy, spy)
    assert_shown(np.zeros_like(best), best)
    ref.optimistic_best_response(x.model, x.strategy, spy, bounds.lower)
    assert_shown(bounds.lower, best)
    run = ref.sbmm(x.model, spy)
    assert_shown(run.lower[..., None], run.upper[..., None])


def assert_follows_algorithm_1(x, run, formula, options, tolerance):
    """The bounds are the best that the options allow, and the strategy attains them."""
    for j, bound in enumerate([run.lower, run.upper]):
        assert_close(bound, slow.algorithm_1(x, formula, j, options[j]), tolerance)
        own = slow.algorithm_1(x, formula, j, lambda h, s, j=j: [run.strategy[j][h, s]])
        assert_close(bound, own)


@pytest.mark.slow
@pytest.mark.parametrize("visits", VISITS)
@pytest.mark.parametrize("shape", TWO_PLAYERS, ids=str)
def test_sbmm_over_all_mixes(shape, visits):
    x = example(shape, visits=visits)
    run = ref.sbmm(x.model, ZERO_SUM)
    assert_follows_algorithm_1(x, run, slow.equation_4(x, 3.7, DELTA), [None, None], 1e-7)
    assert 0 <= run.eps_opt < 1e-8


@pytest.mark.slow
def test_sbmm_with_the_point_wise_bonus():
    x = example(SHAPE, visits=1e6)
    run = ref.sbmm(x.model, ref.point_wise_bonus(DELTA))
    assert_follows_algorithm_1(x, run, slow.point_wise(x, slow.iota_4(x, DELTA)), [None] * 2, 1e-7)


@pytest.mark.parametrize("shape", TWO_PLAYERS, ids=str)
def test_sbmm_over_pure_and_listed_strategies(shape):
    x = example(shape, visits=1e6)
    listed = some_strategies(x.sizes)
    pure = [lambda h, s, count=count: np.eye(count) for count in x.sizes.actions]
    marginals = [lambda h, s, j=j: [pi[j][h, s] for pi in listed] for j in (0, 1)]
    for strategies, options in ((ref.DETERMINISTIC, pure), (ref.Finite(listed), marginals)):
        run = ref.sbmm(x.model, ZERO_SUM, strategies)
        assert_follows_algorithm_1(x, run, slow.equation_4(x, 3.7, DELTA), options, 1e-12)
        assert run.eps_opt == 0


def test_eps_opt_is_the_worst_error_of_any_stage_and_player():
    x = example(SHAPE)
    for worst in range(12):
        errors = iter(np.roll(np.arange(12.0, 0, -1), worst).reshape(6, 2))

        def solver(payoffs, weights, errors=errors):
            mixes = np.full(payoffs.shape[:-1], 1 / payoffs.shape[-2])
            return ref.Maximin(mixes, np.zeros(2), next(errors))

        assert ref.sbmm(x.model, ZERO_SUM, solver=solver).eps_opt == 12


def test_ties_go_to_the_first_option():
    x = example((1, 1, (2, 3)), visits=0)
    listed = some_strategies(x.sizes)
    for algorithm in (ref.sbmm, ref.sbsm):
        pure = algorithm(x.model, ref.no_bonus, ref.DETERMINISTIC).strategy
        assert [part.tolist() for part in pure] == [[[[1, 0]]], [[[1, 0, 0]]]]
    assert_close(ref.sbsm(x.model, GENERAL_SUM, ref.Finite(listed)).strategy[1], listed[0][1])


@pytest.mark.parametrize("shape", [(1, 1, (3, 2)), (2, 1, (2, 1, 2)), (1, 2, (2, 2))], ids=str)
def test_sbsm_returns_the_member_with_the_least_surrogate(shape):
    x = example(shape, unseen=0)
    formula, listed = slow.equation_13(x, 3.7, DELTA), some_strategies(x.sizes)
    pure = itertools.product(*(slow.pure_parts(x, j) for j in range(x.sizes.players)))
    for strategies, members in ((ref.DETERMINISTIC, pure), (ref.Finite(listed), listed)):
        run = ref.sbsm(x.model, GENERAL_SUM, strategies)
        assert run.exact is True
        assert_close(run.surrogate, min(sum(slow.surrogates(x, pi, formula)) for pi in members))
        assert_close(run.surrogate, sum(slow.surrogates(x, run.strategy, formula)))


@pytest.mark.parametrize(("visits", "beta"), [(0, 0.4), (5, 0), (5, 2), (1e4, 3)])
@pytest.mark.parametrize("shape", TWO_PLAYERS, ids=str)
def test_pmvi(shape, visits, beta):
    x = example(shape, visits=visits)
    features = np.random.default_rng(0).dirichlet([0.5] * 4, x.counts.shape[1:])
    run = ref.pmvi(x.model, features, beta)
    lower, upper = (
        np.vstack([bound, np.zeros(x.sizes.states)]) for bound in (run.lower, run.upper)
    )
    for h, s in slow.places(x):
        mu, nu = slow.mixes_at(run.strategy, h, s)
        low = slow.pmvi_q(x, features, beta, -1, h, lower[h + 1])[s]
        high = slow.pmvi_q(x, features, beta, 1, h, upper[h + 1])[s]
        assert_close([slow.matrix_value(low), min(mu @ low)], [lower[h, s]] * 2, 1e-8)
        assert_close([slow.matrix_value(high), max(high @ nu)], [upper[h, s]] * 2, 1e-8)


@pytest.mark.parametrize("penalty", [1, 3])
def test_ridge_on_one_hot_features_shrinks_each_cell_alone(penalty):
    counts, means = np.array([[0, 1, 5], [1e15, 2, 9]]), np.linspace(0.1, 2, 6).reshape(2, 3)
    features = ref.one_hot_features(ref.Sizes(4, 2, (1, 3)))
    assert_close(features, np.eye(6).reshape(2, 1, 3, 6))
    for regression in (ridge(features[:, 0], counts, penalty), ridge(None, counts, penalty)):
        assert_close(regression.fit(means), means * counts / (counts + penalty))
        assert_close(regression.uncertainty * np.sqrt(counts + penalty), np.ones((2, 3)))


@pytest.mark.parametrize("shape", TWO_PLAYERS, ids=str)
def test_pmvi_without_features_is_pmvi_with_one_hot_ones(shape):
    x = example(shape, visits=50)
    implicit = ref.pmvi(x.model, None, 0.5)
    explicit = ref.pmvi(x.model, ref.one_hot_features(x.sizes), 0.5)
    assert_close([implicit.lower, implicit.upper], [explicit.lower, explicit.upper], 1e-8)


def numbers_in(answer):
    if not dataclasses.is_dataclass(answer):
        return [answer]
    fields = {name: value for name, value in vars(answer).items() if name != "exact"}
    return [*fields.pop("strategy", []), *fields.values()]


@pytest.mark.parametrize(
    "algorithm",
    [
        lambda x, model: ref.evaluate(model, x.strategy, GENERAL_SUM),
        lambda x, model: ref.optimistic_best_response(model, x.strategy, GENERAL_SUM),
        lambda x, model: ref.surrogate(model, x.strategy, GENERAL_SUM),
        lambda x, model: ref.sbsm(model, GENERAL_SUM, ref.Finite(some_strategies(x.sizes))),
        lambda x, model: ref.sbmm(model, ZERO_SUM, ref.Finite(some_strategies(x.sizes))),
        lambda x, model: ref.sbmm(model, ZERO_SUM),
        lambda x, model: ref.pmvi(model, ref.one_hot_features(x.sizes), 3),
        lambda x, model: ref.pmvi(model, None, 3),
    ],
)
def test_a_batch_of_datasets_gives_each_ones_answer(algorithm):
    xs = [example(SHAPE, seed, visits=10 ** (6 + seed), unseen=0) for seed in range(4)]
    flat = batched_model(xs)
    tables = {name: getattr(flat, name) for name in ("counts", "samples", "rewards", "transitions")}
    square = {name: table.reshape(2, 2, *table.shape[1:]) for name, table in tables.items()}
    alone = [numbers_in(algorithm(xs[0], x.model)) for x in xs]
    for model, batch in ((flat, (4,)), (dataclasses.replace(flat, **square), (2, 2))):
        for found, *each in zip(numbers_in(algorithm(xs[0], model)), *alone, strict=True):
            assert_close(found, np.reshape(each, batch + np.shape(each[0])), 1e-7)


def test_batches_of_strategies_and_of_datasets_broadcast():
    xs = [example(SHAPE, seed) for seed in range(3)]
    parts = random_strategy(xs[0].sizes, np.random.default_rng(0), (4, 1))
    alone = [
        [ref.surrogates(x.model, [part[k, 0] for part in parts], GENERAL_SUM) for x in xs]
        for k in range(4)
    ]
    assert_close(ref.surrogates(batched_model(xs), parts, GENERAL_SUM), alone)
