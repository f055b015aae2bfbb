"""Bad input gets an error that names the argument, the place and the cause."""

import inspect
import re

import numpy as np
import pytest

import reference_impl as ref
from reference_impl.numerics.arguments import as_strategy
from tests.reference.examples import assert_close, batched_model, example

X = example((2, 4, (2, 3)), zero_sum=True)
THREE = example((1, 1, (2, 2, 2)))
SIZES, PI = X.sizes, X.strategy
FEATURES, THETA, MU = np.full((4, 2, 3, 2), 0.5), np.ones((2, 2)), np.full((2, 2, 4), 0.25)
HELD = np.full((2, 4, 2, 3), 1 / 24)
TUPLE = {"steps": [1], "states": [3], "actions": [[1, 2]], "rewards": [[0, 1]], "next_states": [3]}
EPISODE = {"states": [[0, 1, 2]], "actions": [[[1, 2]] * 2], "rewards": [[[0, 1]] * 2]}


def edited(table, place, value):
    table = np.array(table, dtype=float)
    table[place] = value
    return table


def rewards_with(value):
    return ref.markov_game(edited(X.rewards, (1, 3, 0, 2, 1), value), X.transitions)


def row_of(row):
    return ref.markov_game(X.rewards, edited(X.transitions, (1, 3, 0, 2), row))


def cell_with(next_counts, reward_sums):
    cell = (1, 3, 0, 2)
    counts, sums = (
        edited(X.next_counts, cell, next_counts),
        edited(X.reward_sums, cell, reward_sums),
    )
    return ref.from_counts(counts, sums)


def one_tuple(**changes):
    return ref.from_tuples(SIZES, **TUPLE | changes)


def one_episode(**changes):
    return ref.from_trajectories(SIZES, **EPISODE | changes)


def rng():
    return np.random.default_rng(0)


REFUSALS = {
    "rewards[1][3][0][2][1] is nan, but it must be a finite": lambda: rewards_with(np.nan),
    "rewards[1][3][0][2][1] is inf": lambda: rewards_with(np.inf),
    "rewards[1][3][0][2][1] is 1.0001, but it must lie in [0, 1]": lambda: rewards_with(1.0001),
    "rewards[1][3][0][2][1] is -0.0001": lambda: rewards_with(-0.0001),
    "transitions[1][3][0][2] sums to 0.9999, but": lambda: row_of([0.5, 0.4999, 0, 0]),
    "transitions[1][3][0][2] sums to 1.0001, but": lambda: row_of([0.5, 0.5001, 0, 0]),
    "transitions[1][3][0][2][2] is -0.5": lambda: row_of([1, 0.5, -0.5, 0]),
    "rewards must be a rectangular array": lambda: ref.matrix_game([[0, 1], [0]]),
    "rewards must be a rectangular array of": lambda: ref.matrix_game([[10**400]]),
    "rewards must be a rectangular array of numbers": lambda: ref.matrix_game([[{}]]),
    "transitions[1][3][0][2][0] is nan": lambda: row_of([np.nan, 1, 0, 0]),
    "rewards has shape (2, 4, 2), but needs": lambda: ref.markov_game(X.rewards[..., 0, 0], 1),
    "rewards has shape (2, 4, 2, 3, 1)": lambda: ref.markov_game(X.rewards[..., :1], X.transitions),
    "transitions has shape (1, 4, 2, 3, 4)": lambda: ref.markov_game(X.rewards, X.transitions[1:]),
    "rewards has shape (2, 4, 2, 3, 2)": lambda: ref.Game(SIZES, X.rewards, X.game.transitions),
    "transitions has shape (2, 4, 2, 3, 4)": lambda: ref.Game(SIZES, X.game.rewards, X.transitions),
    "initial_state is 4, but it must be a whole number from 0 to 3": (
        lambda: ref.markov_game(X.rewards, X.transitions, 4)
    ),
    "initial_state is -1": lambda: ref.from_counts(X.next_counts, X.reward_sums, -1),
    "initial_state is 0.25": lambda: ref.markov_game(X.rewards, X.transitions, 0.25),
    "initial_state is 0.75": lambda: ref.markov_game(X.rewards, X.transitions, 0.75),
    "horizon=0": lambda: ref.Sizes(0, 1, (1,)),
    "states=-1": lambda: ref.Sizes(1, -1, (1,)),
    "actions=()": lambda: ref.Sizes(1, 1, ()),
    "actions=(2, 0)": lambda: ref.Sizes(1, 1, (2, 0)),
    "movers[0][1] is 2": lambda: ref.turn_based_game(X.game, [[0, 2, 0, 0]] * 2),
    "movers has shape (2,)": lambda: ref.turn_based_game(X.game, [0, 1]),
    "features needs axes": lambda: ref.linear_game(FEATURES[0], THETA, MU),
    "features needs axes [S]": lambda: ref.linear_game(FEATURES[None], THETA, MU),
    "reward_weights [H]": lambda: ref.linear_game(FEATURES, THETA[0], MU),
    "reward_weights [H][d]": lambda: ref.linear_game(FEATURES, THETA[None], MU),
    "reward_weights has shape (2, 1)": lambda: ref.linear_game(FEATURES, THETA[:, 1:], MU),
    "measures has shape (1, 2, 4)": lambda: ref.linear_game(FEATURES, THETA, MU[1:]),
    "features[3][1][2] has norm 1.001": (
        lambda: ref.linear_game(edited(FEATURES, (3, 1, 2), [1.001, 0]), THETA, MU)
    ),
    "next_counts[1][3][0][2][1] is -1": lambda: cell_with([2, -1, 0, 0], 0),
    "next_counts[1][3][0][2][0] is 1.25": lambda: cell_with([1.25, 0, 0, 0], 0),
    "next_counts[1][3][0][2][0] is 1.75": lambda: cell_with([1.75, 0, 0, 0], 0),
    "reward_sums[1][3][0][2][1] is 1, but that cell was never seen": lambda: cell_with(0, [0, 1]),
    "reward_sums[1][3][0][2][0] is -1, but that cell": lambda: cell_with(0, [-1, 0]),
    "the mean reward of reward_sums[1][3][0][2][1] is 1.25": lambda: cell_with(1, [0, 5]),
    "next_counts has shape (2, 4, 6, 3)": (
        lambda: ref.Dataset(SIZES, X.data.reward_sums, X.data.next_counts[..., 1:])
    ),
    "reward_sums has shape (1, 2, 4, 6, 2)": (
        lambda: ref.Dataset(SIZES, X.data.reward_sums[None], X.data.next_counts)
    ),
    "steps[0] is 2": lambda: one_tuple(steps=[2]),
    "states[0] is 4": lambda: one_tuple(states=[4]),
    "next_states[0] is 4": lambda: one_tuple(next_states=[4]),
    "actions[:, 0][0] is 2": lambda: one_tuple(actions=[[2, 2]]),
    "rewards[0][1] is 2": lambda: one_tuple(rewards=[[0, 2]]),
    "states has shape (2,)": lambda: one_tuple(states=[0, 0]),
    "next_states has shape (0,)": lambda: one_tuple(next_states=[]),
    "actions has shape (1, 1)": lambda: one_tuple(actions=[[0]]),
    "rewards has shape (1,)": lambda: one_tuple(rewards=[0]),
    "states has shape (1, 2), but [K, H + 1] is (1, 3)": lambda: one_episode(states=[[0, 1]]),
    "actions has shape (1, 1, 2)": lambda: one_episode(actions=[[[1, 2]]]),
    "rewards has shape (1, 2)": lambda: one_episode(rewards=[[0, 1]]),
    "strategy is for 1 player": lambda: ref.gap(X.game, PI[:1]),
    "strategy is for 3 players, but the game has 2": lambda: ref.values(X.game, [*PI, PI[0]]),
    "strategy[0] has shape (2, 4, 3)": lambda: ref.occupancy(X.game, PI[::-1]),
    "strategy[1] has shape (4, 3)": lambda: ref.evaluate(X.model, [PI[0], PI[1][0]], ref.no_bonus),
    "strategy[1][1][3] sums to 0.6": (
        lambda: ref.surrogate(X.model, [PI[0], edited(PI[1], (1, 3), 0.2)], ref.no_bonus)
    ),
    "choices[1] is 3": lambda: ref.pure_strategy(SIZES, [0, 3]),
    "candidates is empty": lambda: ref.sbsm(X.model, ref.no_bonus, ref.Finite([])),
    "candidates[1] is for 1": lambda: ref.sbmm(X.model, ref.no_bonus, ref.Finite([PI, PI[:1]])),
    "has 6^8 members, but at most 1048576": lambda: ref.DETERMINISTIC.members(SIZES),
    "has 2^21 members": lambda: ref.DETERMINISTIC.members(ref.Sizes(3, 7, (2,))),
    "starts[0] is for 1": (lambda: ref.local_search(X.model, ref.no_bonus, [PI[:1]])),
    "one dataset at a time": lambda: ref.sbsm(batched_model([X, X]), ref.no_bonus),
    "distribution has shape (4, 2, 3)": lambda: ref.unilateral_coefficient(X.game, PI, HELD[0]),
    "distribution has shape (2, 4, 7)": (
        lambda: ref.unilateral_coefficient(X.game, PI, np.full((2, 4, 7), 1 / 28))
    ),
    "distribution[1] sums to 0": lambda: ref.sample_dataset(X.game, edited(HELD, 1, 0), 5, rng()),
    "samples is 2.5": lambda: ref.sample_dataset(X.game, HELD, 2.5, rng()),
    "from 0 to 1000000000000000": lambda: ref.sample_dataset(X.game, HELD, 10**15 + 1, rng()),
    "episodes is 1": lambda: ref.sample_episodes(X.game, PI, 10**15 + 1, rng()),
    "counts is 1": lambda: ref.sample_outcomes(X.game, 10**15 + 1, rng()),
    "counts has shape (2, 4, 2, 3)": lambda: ref.sample_outcomes(X.game, X.counts, rng()),
    "behaviour is for 1": lambda: ref.sample_episodes(X.game, PI[:1], 5, rng()),
    "log_cover is -1": lambda: ref.zero_sum_bonus(-1, 0.1),
    "log_cover is nan": lambda: ref.general_sum_bonus(np.nan, 0.1),
    "scale is -0.5, but it must not be negative": lambda: ref.scaled(ref.no_bonus, -0.5),
    "beta is -1": lambda: ref.pmvi(X.model, FEATURES, -1),
    "features has shape (4, 3, 2, 2)": lambda: ref.pmvi(X.model, FEATURES.swapaxes(1, 2), 1),
    "features has shape (4, 2, 3, 0)": lambda: ref.pmvi(X.model, FEATURES[..., :0], 1),
    "features has shape (), but [S][A][B][d] is (4, 2, 3, 1)": lambda: ref.pmvi(X.model, 1, 1),
    "PMVI needs two players, but there are 3": lambda: ref.pmvi(THREE.model, FEATURES, 1),
    "SBMM needs two players, but there are 1": (
        lambda: ref.sbmm(example((1, 1, (2,))).model, ref.no_bonus)
    ),
    "a bonus whose width is a Cone": lambda: ref.sbmm(X.model, lambda _: ref.Margin(abs, 0)),
    "rewards sum to 1": lambda: ref.zero_sum_equilibrium(rewards_with(0)),
    "payoffs has shape (2,)": lambda: ref.cone_program([1, 2], [0, 0]),
    "payoffs has shape (0, 2)": lambda: ref.cone_program(np.ones((0, 2)), np.ones((0, 2))),
    "payoffs has shape (1, 0)": lambda: ref.cone_program([[]], [[]]),
    "payoffs[0][1] is nan": lambda: ref.cone_program([[1, np.nan]], [[0, 0]]),
    "payoffs[0][0] is -2e+300, but its magnitude": lambda: ref.cone_program([[-2e300]], [[0]]),
    "weights[0][1] is -1": lambda: ref.projected_gradient([[1, 2]], [[0, -1]]),
    "weights has shape (1, 1)": lambda: ref.cone_program([[1, 2]], [[0]]),
    "model is a Dataset; pass estimate": lambda: ref.sbmm(one_tuple(), ref.no_bonus),
    "model is a Game": lambda: ref.surrogate(X.game, PI, ref.no_bonus),
    "but the game has Sizes(horizon=2": lambda: ref.empirical_coefficient(X.game, PI, THREE.model),
    "strategies must be FULL": lambda: ref.sbsm(X.model, ref.no_bonus, [PI]),
    "or Finite(a list of strategies)": lambda: ref.log_cover([PI], SIZES, 9, zero_sum=True),
    "not a batch": lambda: ref.sbsm(X.model, ref.no_bonus, ref.Finite([[p[None] for p in PI]])),
    "batch axes [(2,), (3,)]": lambda: ref.gap(
        X.game, [np.array([PI[0]] * 2), np.array([PI[1]] * 3)]
    ),
    "choices is for 1 players": lambda: ref.pure_strategy(SIZES, [0]),
    "choices[0] has shape (4,)": lambda: ref.pure_strategy(SIZES, [[0] * 4, 0]),
    "player is 4, but the players are 0 to 3": lambda: ref.deviate([*PI, *PI], 4, PI[0]),
    "initial_state is 9": lambda: ref.markov_game(X.rewards, X.transitions, 9),
    "deviator is 2": lambda: ref.expected_uncertainty(X.game, PI, X.model, ref.no_bonus, 2),
    "delta is 2": lambda: ref.sbmm_bound(X.model, 1, 1, 2),
    "samples is nan": lambda: ref.log_cover(ref.FULL, SIZES, np.nan, zero_sum=True),
    "episodes is nan": lambda: ref.pmvi_beta(1, 1, np.nan, 0.1),
    "sizes must be whole numbers": lambda: ref.Sizes(2.5, 1, (2,)),
    "states[1][0] is 3, but the first starts in 0": lambda: ref.from_trajectories(
        SIZES, [[0, 1, 2], [3, 1, 2]], np.zeros((2, 2, 2)), np.zeros((2, 2, 2))
    ),
    "steps is 0": lambda: ref.projected_gradient([[1]], [[0]], 0),
    "steps is -1": lambda: ref.projected_gradient([[1]], [[0]], -1),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(message):
    with pytest.raises(ref.InputError, match=re.escape(message)):
        REFUSALS[message]()


@pytest.mark.parametrize("delta", [-0.1, 0, 1, 5, np.nan])
def test_delta_lies_strictly_between_0_and_1(delta):
    for call in (
        lambda: ref.zero_sum_bonus(1, delta),
        lambda: ref.general_sum_bonus(1, delta),
        lambda: ref.point_wise_bonus(delta),
        lambda: ref.pmvi_beta(1, 1, 1, delta),
    ):
        with pytest.raises(ref.InputError, match=f"delta is {delta}, but"):
            call()


@pytest.mark.parametrize("record", ["sizes", "game", "data", "model"])
def test_a_list_in_the_place_of_a_record_is_named(record):
    """In each public function whose other arguments are among these."""
    given = {
        **{name: getattr(X, name) for name in ("game", "data", "model", "strategy")},
        **dict.fromkeys(("behaviour", "equilibrium"), PI),
        **dict.fromkeys(("samples", "episodes", "beta", "coefficient", "log_cover"), 1),
        "sizes": SIZES,
        "strategies": ref.FULL,
        "bonus": ref.no_bonus,
        "distribution": HELD,
        "features": FEATURES,
        "delta": 0.1,
        "zero_sum": True,
        "rng": rng(),
        record: [[0.5, 0.5]],
    }
    tried = 0
    for function in filter(inspect.isfunction, vars(ref).values()):
        parameters = inspect.signature(function).parameters.values()
        needed = {one.name for one in parameters if one.default is one.empty}
        if record in needed and needed <= given.keys():
            tried += 1
            with pytest.raises(ref.InputError, match=f"{record} is a plain list; make it with"):
                function(**{name: given[name] for name in needed})
    assert tried


def test_a_checked_strategy_is_checked_again_for_another_game():
    with pytest.raises(ref.InputError, match="strategy is for 2 players"):
        ref.gap(THREE.game, as_strategy(SIZES, PI))


def test_lists_serve_for_arrays():
    sizes = ref.Sizes(SIZES.horizon, SIZES.states, list(SIZES.actions))
    assert sizes == SIZES
    data = ref.Dataset(sizes, X.data.reward_sums.tolist(), X.data.next_counts.tolist())
    assert_close(data.reward_sums, X.data.reward_sums)
    assert_close(ref.joint([[0.5, 0.5], [0, 1]]), [0, 0.5, 0, 0.5])
    for bound in ref.sbmm_bound, ref.sbsm_bound:
        assert_close(bound(X.model, [1, 4], 2, 0.1), bound(X.model, 1, 2, 0.1) * np.array([1, 2]))


def test_rounding_noise_is_accepted_and_removed():
    assert rewards_with(1 + 1e-5).rewards[1, 3, 2, 1] == 1
    assert rewards_with(-1e-5).rewards[1, 3, 2, 1] == 0
    assert cell_with(1, [-1e-6, 4 + 1e-6]).reward_sums[1, 3, 2].tolist() == [0, 4]
    game = ref.markov_game(np.float32(X.rewards), np.float32(X.transitions), X.start)
    assert_close(game.transitions.sum(-1), np.ones(SIZES.cells), 1e-15)
    assert_close(ref.gap(game, list(map(np.float32, PI))), ref.gap(X.game, PI), 1e-6)
    assert ref.linear_game(np.full((1, 1, 1, 1), 1 + 1e-5), [[1]], [[[1]]]).is_zero_sum


def test_the_callers_arrays_are_left_alone():
    x = example((2, 2, (3,)))
    for table in (x.rewards, x.transitions, x.reward_sums, x.next_counts, *x.strategy):
        table.flags.writeable = False
    assert_close(ref.occupancy(x.game, x.strategy).sum(), 2)
    assert ref.surrogate(x.model, x.strategy, ref.no_bonus) >= 0


def test_trajectories_give_their_own_first_state():
    assert one_episode(states=[[3, 1, 2]]).initial_state == 3
    assert one_episode(states=[[3, 1, 2]], initial_state=1).initial_state == 1


def test_empty_lists_are_an_empty_dataset():
    for data in (ref.from_tuples(SIZES, *[[]] * 5), ref.from_trajectories(SIZES, *[[]] * 3)):
        assert data.counts.sum() == 0


def test_a_deterministic_class_below_the_limit_is_listed():
    members = ref.DETERMINISTIC.members(ref.Sizes(1, 3, (4, 4)))
    assert len(members[0]) == 16**3
