"""Games, datasets, strategies and classes hold the numbers that they were given."""

import itertools
from collections import Counter
from fractions import Fraction
from math import log, prod

import numpy as np
import pytest

import reference_impl as ref
from tests.reference import slow_loops as slow
from tests.reference.examples import ANY_PLAYERS, assert_close, example

SIZES = ref.Sizes(3, 4, (2, 5, 3))


def test_the_last_players_action_varies_fastest():
    x = example((2, 3, (3, 2, 4)))
    game, joint = x.game, ref.joint(x.strategy)
    assert (game.sizes.players, game.sizes.cells, game.initial_state) == (3, (2, 3, 24), 1)
    for (h, s), (flat, a) in itertools.product(slow.places(x), enumerate(x.joint_actions)):
        assert game.rewards[h, s, flat].tolist() == x.rewards[h, s, *a].tolist()
        assert joint[h, s, flat] == pytest.approx(slow.chance(slow.mixes_at(x.strategy, h, s), a))
    assert_close(game.sizes.unflatten(game.transitions), x.transitions)


def test_nobody_has_one_joint_action():
    assert ref.joint([]).tolist() == [1]


def test_the_first_state_is_0_unless_given():
    x = example((1, 2, (1, 1)))
    made = [
        ref.Game(x.sizes, x.game.rewards, x.game.transitions),
        ref.markov_game(x.rewards, x.transitions),
        ref.zero_sum_game(x.rewards[..., 0], x.transitions),
        ref.linear_game(np.ones((2, 1, 1, 1)), [[1]], [[[0, 1]]]),
        ref.Dataset(x.sizes, x.data.reward_sums, x.data.next_counts),
        ref.from_counts(x.next_counts, x.reward_sums),
        ref.from_tuples(x.sizes, [0], [0], [[0, 0]], [[0, 0]], [1]),
        ref.from_trajectories(x.sizes, [[0, 1]], [[[0, 0]]], [[[0, 0]]]),
    ]
    assert [one.initial_state for one in made] == [0] * len(made)


@pytest.mark.parametrize(
    ("rewards", "zero_sum"),
    [
        ([[[0.3, 0.7], [1, 0]]], True),
        (np.float32([[[0.1, 0.9]]]), True),
        ([[[0.3, 0.7], [0.9, 0]]], False),
        ([[[0.3, 0.7], [1, 0.001]]], False),
        ([[[[0.5, 0.25, 0.25]]]], False),
        ([[1]], False),
    ],
)
def test_zero_sum_means_two_rewards_that_add_to_1(rewards, zero_sum):
    assert ref.one_shot_game(rewards).is_zero_sum is zero_sum


def test_a_matrix_game_pays_the_rest_to_the_column_player():
    assert ref.matrix_game([[0.25, 1]]).rewards.tolist() == [[[[0.25, 0.75], [1, 0]]]]


def test_in_a_turn_based_game_only_the_mover_matters():
    x, movers = example((2, 3, (3, 2, 4))), [[0, 1, 2], [2, 2, 0]]
    game = ref.turn_based_game(x.game, movers)
    assert game.initial_state == x.start
    for (h, s), (flat, a) in itertools.product(slow.places(x), enumerate(x.joint_actions)):
        played = slow.swapped([0, 0, 0], movers[h][s], a[movers[h][s]])
        assert game.rewards[h, s, flat].tolist() == x.rewards[h, s, *played].tolist()
        assert game.transitions[h, s, flat] == pytest.approx(x.transitions[h, s, *played])


def test_a_linear_game_is_features_times_parameters():
    rng = np.random.default_rng(0)
    features, theta = rng.dirichlet([1] * 4, (3, 2, 5)), rng.random((6, 4))
    features[0, 0, 0] = [1, 0, 0, 0]
    measures = rng.dirichlet([1] * 3, (6, 4))
    game = ref.linear_game(features, theta, measures, 1)
    assert (game.sizes, game.initial_state) == (ref.Sizes(6, 3, (2, 5)), 1)
    assert game.is_zero_sum
    for h in range(6):
        assert_close(game.rewards[h, ..., 0], (features @ theta[h]).reshape(3, 10))
        assert_close(game.transitions[h], (features @ measures[h]).reshape(3, 10, 3))


def assert_holds_tuples(data, tuples):
    """Each tuple is (h, s, a, r, s')."""
    counts, sums = np.zeros((3, 4, 2, 5, 3, 4)), np.zeros((3, 4, 2, 5, 3, 3))
    for h, s, a, r, successor in tuples:
        counts[h, s, *a, successor] += 1
        sums[h, s, *a] += r
    assert_close(SIZES.unflatten(data.next_counts), counts)
    assert_close(SIZES.unflatten(data.reward_sums), sums)
    assert data.initial_state == 2


@pytest.mark.parametrize("episodes", [0, 1, 200])
def test_tuples_and_trajectories_are_counted(episodes):
    rng = np.random.default_rng(0)
    states = rng.integers(4, size=(episodes, 4))
    states[:, 0] = 2
    actions = rng.integers(SIZES.actions, size=(episodes, 3, 3))
    rewards = rng.random((episodes, 3, 3))

    def step(k, h):
        return h, states[k, h], actions[k, h], rewards[k, h], states[k, h + 1]

    every = [step(k, h) for k in range(episodes) for h in range(3)]
    one_each = [step(k, h) for k, h in zip(range(episodes), itertools.cycle(range(3)))]
    given = SIZES, states, actions, rewards, 2
    assert_holds_tuples(ref.from_trajectories(*given), one_each)
    assert_holds_tuples(ref.from_trajectories(*given, split=False), every)
    if every:
        assert_holds_tuples(ref.from_tuples(SIZES, *zip(*every, strict=True), 2), every)


@pytest.mark.parametrize("shape", ANY_PLAYERS, ids=str)
def test_the_empirical_game_holds_each_cells_averages(shape):
    x = example(shape, visits=4, unseen=0.3)
    model, ahead = x.model, np.arange(1.0, x.sizes.states + 1)
    assert_close(model.samples, [step.sum() for step in x.counts])
    assert_close(model.start, np.eye(x.sizes.states)[x.start])
    for (h, s), (flat, a) in itertools.product(slow.places(x), enumerate(x.joint_actions)):
        n = int(x.counts[h, s, *a])
        totals = [*x.reward_sums[h, s, *a], x.next_counts[h, s, *a] @ ahead]
        averages = [float(Fraction(int(total), n)) if n else 0 for total in totals]
        found = [*model.rewards[h, s, flat], model.expected_next(h, ahead)[s, flat]]
        assert [model.counts[h, s, flat], *found] == pytest.approx([n, *averages], rel=1e-14)


def test_uniform_pure_and_deviating_strategies():
    sizes = ref.Sizes(2, 1, (2, 4, 1))
    uniform = ref.uniform_strategy(sizes)
    pure = ref.pure_strategy(sizes, [1, [[3], [0]], 0])
    assert [part.tolist() for part in ref.deviate(uniform, 1, pure[1])] == [
        [[[0.5, 0.5]], [[0.5, 0.5]]],
        [[[0, 0, 0, 1]], [[1, 0, 0, 0]]],
        [[[1]], [[1]]],
    ]
    assert pure[0].tolist() == [[[0, 1]], [[0, 1]]]
    for player in range(3):
        assert ref.deviate("abc", player, "x") == slow.swapped("abc", player, "x")


@pytest.mark.parametrize("deviator", [None, 0, 1, 2, 3])
def test_a_play_averages_a_table_over_the_chosen_states(deviator):
    x, states = example((1, 3, (2, 3, 4, 2))), np.array([2, 0])
    table = x.rewards[0, ..., 0]
    play = ref.Play([part[0, states] for part in x.strategy], deviator, states)
    options = [None] if deviator is None else np.eye(x.sizes.actions[deviator])
    for power, player in ((1, play), (2, play.squared)):
        expected = np.zeros((2, len(options)))
        for (row, s), (k, pure) in itertools.product(enumerate(states), enumerate(options)):
            mixes = slow.swapped(slow.mixes_at(x.strategy, 0, s), deviator, pure)
            for a in x.joint_actions:
                expected[row, k] += slow.chance(mixes, a) ** power * table[s, *a]
        assert_close(player.mean(table.reshape(3, -1)), expected)


@pytest.mark.parametrize("samples", [0, 1, 7, np.int64(10**12)])
@pytest.mark.parametrize(("zero_sum", "factor"), [(True, 1), (False, 2)])
def test_the_full_class_is_covered_as_in_lemma_1(samples, zero_sum, factor):
    resolution = Fraction(1, factor * (2 + 5) * 3**2 * max(int(samples), 1) ** 2)
    size = 3 * 4 * prod(int(3 * count / resolution) ** count for count in (2, 5))
    found = ref.log_cover(ref.FULL, ref.Sizes(3, 4, (2, 5)), samples, zero_sum=zero_sum)
    assert_close(found, log(size))


def test_a_finite_class_counts_distinct_marginals():
    sizes = ref.Sizes(2, 1, (3, 2))
    choices = [([[0], [0]], 0), ([[1], [0]], 1), ([[2], [0]], 1)]
    finite = ref.Finite([ref.pure_strategy(sizes, one) for one in choices])
    assert_close(ref.log_cover(finite, sizes, 10, zero_sum=False), log(3 * 2 + 1 * 2))
    assert_close(ref.log_cover(ref.DETERMINISTIC, sizes, 10, zero_sum=False), log(2 * 3 * 2))


def test_one_strategy_is_counted_as_two():
    sizes = ref.Sizes(1, 1, (2, 2))
    single = ref.Finite([ref.uniform_strategy(sizes)])
    assert single.log_size(sizes, 0.1) == 0
    assert ref.log_cover(single, sizes, 10, zero_sum=True) == log(2)


@pytest.mark.parametrize("shape", [(1, 1, (1, 1)), (3, 1, (2, 3)), (2, 3, (1, 2))], ids=str)
def test_the_deterministic_class_lists_each_pure_strategy_once(shape):
    x = example(shape)
    listed = zip(*ref.DETERMINISTIC.members(x.sizes), strict=True)
    expected = itertools.product(slow.pure_parts(x, 0), slow.pure_parts(x, 1))
    found, wanted = (
        Counter(repr([part.tolist() for part in pi]) for pi in pis) for pis in (listed, expected)
    )
    assert found == wanted


def test_a_play_keeps_each_mapping_apart():
    play, table = ref.Play([np.full((1, 2), 0.5)] * 2), np.ones((1, 4))
    for power in (2, 3, 2):
        assert_close(play.map(np.power, power).mean(table), [[4 * 0.25**power]])
    assert_close(play.mean(table), [[1]])
