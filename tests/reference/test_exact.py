"""Values, Gap, occupancies and coverage in a known game, against enumeration."""

import numpy as np
import pytest

import reference_impl as ref
from reference_impl import exact
from tests.reference import slow_loops as slow
from tests.reference.examples import (
    ANY_PLAYERS,
    TWO_PLAYERS,
    assert_close,
    example,
    random_strategy,
)

TINY = [(1, 1, (1, 1)), (1, 1, (3, 2)), (2, 2, (3,)), (3, 2, (2, 1)), (2, 2, (2, 3, 2))]


@pytest.mark.parametrize("shape", ANY_PLAYERS, ids=str)
def test_values_and_occupancy_follow_a_forward_pass(shape):
    x = example(shape)
    assert_close(
        ref.occupancy(x.game, x.strategy), slow.occupancy(x, x.strategy).reshape(x.sizes.cells)
    )
    values = ref.values(x.game, x.strategy)
    for place in slow.places(x):
        expected = [slow.value(x, x.strategy, j, place) for j in range(x.sizes.players)]
        assert_close(values[place], expected)


@pytest.mark.parametrize("shape", TINY, ids=str)
def test_gap_is_what_the_best_pure_deviations_gain(shape):
    x = example(shape)
    best, gains = ref.best_response_values(x.game, x.strategy), []
    for j in range(x.sizes.players):
        deviations = slow.deviations(x, x.strategy, j)
        for place in slow.places(x):
            most = max(slow.value(x, pi, j, place) for pi in deviations)
            assert_close(best[*place, j], most)
            if place == (0, x.start):
                gains.append(most - slow.value(x, x.strategy, j))
    assert_close(ref.gaps(x.game, x.strategy), gains)
    assert_close(ref.gap(x.game, x.strategy), sum(gains))


@pytest.mark.parametrize("shape", TINY, ids=str)
def test_coefficients_are_the_largest_ratio_over_pure_deviations(shape):
    x = example(shape, unseen=0)
    deviations = [pi for j in range(x.sizes.players) for pi in slow.deviations(x, x.strategy, j)]
    needed = np.max([slow.occupancy(x, pi) for pi in deviations], axis=0)
    assert_close(ref.unilateral_occupancy(x.game, x.strategy), needed.reshape(x.sizes.cells))

    held = np.array([step / step.sum() for step in x.counts])
    for distribution in (held, held.reshape(x.sizes.cells)):
        found = ref.unilateral_coefficient(x.game, x.strategy, distribution)
        assert_close(found, (needed / held).max())
    found = ref.empirical_coefficient(x.game, x.strategy, x.model)
    assert_close(found, (needed / x.counts).max() * slow.sample_sizes(x)[0])


@pytest.mark.parametrize(
    ("first_row", "distribution", "coefficient"),
    [
        (1, [[0.5, 0.25], [0.25, 0]], 4),
        (1, [[0.5, 0], [0.25, 0.25]], np.inf),
        (1 - 1e-12, [[0.5, 0.25], [0.25, 0]], np.inf),
        (1, [[0.5, 0.5], [1e-200, 0]], 1e200),
        (1, [[0.5, 0.5], [1e-320, 0]], np.inf),
    ],
)
def test_only_cells_that_a_deviation_reaches_need_cover(first_row, distribution, coefficient):
    strategy = [[[[first_row, 1 - first_row]]], [[[1, 0]]]]
    found = ref.unilateral_coefficient(ref.matrix_game(np.eye(2)), strategy, [[distribution]])
    assert_close(found, coefficient)


@pytest.mark.parametrize("shape", TWO_PLAYERS, ids=str)
def test_zero_sum_equilibrium_earns_the_minimax_value_everywhere(shape):
    x = example(shape, zero_sum=True)
    minimax = slow.backwards(
        x, lambda h, s, v: slow.matrix_value(x.rewards[h, s, ..., 0] + x.transitions[h, s] @ v)
    )
    best = ref.best_response_values(x.game, ref.zero_sum_equilibrium(x.game))
    steps_left = np.arange(x.sizes.horizon, 0, -1)[:, None]
    assert_close(best[..., 0], minimax, 1e-8)
    assert_close(steps_left - best[..., 1], minimax, 1e-8)


def test_an_equilibrium_has_no_noise_to_make_its_coefficient_infinite():
    game = ref.matrix_game([[0.5, 0.9], [0.1, 0.7]])
    equilibrium = ref.zero_sum_equilibrium(game)
    assert [part.tolist() for part in equilibrium] == [[[[1, 0]]], [[[1, 0]]]]
    assert ref.unilateral_coefficient(game, equilibrium, [[[0.5, 0.25, 0.25, 0]]]) == 4


def test_an_equilibrium_keeps_a_small_probability_that_it_needs():
    """Each player gives the first action about 1e-7. With 0 there, Gap would be 1e-7."""
    game = ref.matrix_game([[1, 0], [0, 1e-7]])
    assert ref.gap(game, ref.zero_sum_equilibrium(game)) < 2e-9


@pytest.mark.parametrize("loss", [1e-15, 2.5e-9, 3.5e-9, 0.01])
def test_a_best_response_may_lose_only_by_rounding(monkeypatch, loss):
    """The allowance is 1e-9 a step."""
    x = example((3, 2, (2, 3)))
    monkeypatch.setattr(exact, "best_response_values", lambda *given: ref.values(*given) - loss)
    if loss < 3e-9:
        assert ref.gaps(x.game, x.strategy).tolist() == [0, 0]
    else:
        with pytest.raises(ArithmeticError, match=f"loses {loss:.3g},"):
            ref.gaps(x.game, x.strategy)


@pytest.mark.parametrize(
    "function",
    [
        ref.values,
        ref.best_response_values,
        ref.gaps,
        ref.gap,
        ref.occupancy,
        ref.unilateral_occupancy,
        lambda game, pi: ref.unilateral_coefficient(game, pi, ref.uniform_distribution(game.sizes)),
    ],
)
def test_each_players_batch_axes_broadcast(function):
    x, rng = example((3, 2, (2, 3, 2))), np.random.default_rng(1)
    first, second = random_strategy(x.sizes, rng, (4, 1))[0], random_strategy(x.sizes, rng, (5,))[1]
    game, third = x.game, x.strategy[2]
    alone = [[function(game, [one[0], two, third]) for two in second] for one in first]
    assert_close(function(game, [first, second, third]), alone)


@pytest.mark.filterwarnings("error")  # as scipy reports a tolerance that it ignores
def test_an_equilibrium_near_a_tie_has_no_stray_mass():
    """The top left cell is a strict saddle point, by a margin of 1e-4."""
    mu, nu = ref.zero_sum_equilibrium(ref.matrix_game([[0.5, 0.5001], [0.4999, 0.3]]))
    assert mu.tolist() == nu.tolist() == [[[1, 0]]]
