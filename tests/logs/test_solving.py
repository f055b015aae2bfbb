"""What `solve` learns."""

import tracemalloc

import numpy as np
import pytest

import reference_impl as ref
from nashcheck import InputError, certify, solve
from nashcheck.logs.certifying.model import estimate_log
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log

KICKS = {"actions": ["kicker", "keeper"], "rewards": "goal"}
TWO = ["reward_1", "reward_2"]


def assert_shootout_answers(log, **options):
    result = solve(log, bonus="none", **KICKS, **options)
    assert (result.rounds, result.actions) == (279, [["C", "L", "R"]] * 2)
    assert result.estimated_values == pytest.approx([34858 / 46943, -34858 / 46943])
    expected = [[0, 0.5485, 0.4515], [0, 0.4253, 0.5747]]
    assert np.reshape(result.strategy, (2, 3)) == pytest.approx(np.array(expected), abs=1e-4)
    observed = certify(log, "observed", **KICKS, **options)
    assert observed.estimated_gap == pytest.approx(0.0925, abs=1e-4)
    assert observed.certificate.gap_lower < 0.0925 < observed.certificate.gap_upper < 1
    return result


def test_the_example(shootouts):
    assert_shootout_answers(shootouts)


def test_the_published_shootouts(outside_data):
    log = outside_data / "logs" / "shootouts.csv"
    assert assert_shootout_answers(log, case="ignore").skipped_rows == 25


def test_laboratory_rounds_count_once_and_defection_is_the_equilibrium(outside_data):
    """The log has 7,358 rows, since each round stands once from each seat."""
    log = outside_data / "logs" / "prisoners-dilemma.csv"
    options = {"actions": ["choice", "other.choice"], "rewards": ["payoff", "other.payoff"]}
    observed = certify(log, "observed", reward_range=(12, 50), **options)
    assert observed.rounds == 7358 // 2
    assert observed.certificate.gap_lower < observed.estimated_gap < observed.certificate.gap_upper
    result = solve(log, reward_range=(12, 50), **options)
    assert result.method == "sbsm"
    assert np.ravel(result.strategy) == pytest.approx([0, 1, 0, 1], abs=1e-3)


def test_the_default_is_the_best_guess_and_a_named_bonus_is_its_own(table):
    """A prisoner's dilemma in which the worst profile is the best covered."""
    rows = [("help", "help", 6, 6, 1000), ("help", "keep", -2, 8, 100)]
    rows += [("keep", "help", 8, -2, 100), ("keep", "keep", 0, 0, 180)]
    log = table("action_1 action_2 reward_1 reward_2 count", rows)
    guess = solve(log, reward_range=(-2, 8))
    assert guess.best_guess
    assert np.ravel(guess.strategy).tolist() == [0, 1, 0, 1]
    assert guess.certificate == certify(log, guess, reward_range=(-2, 8)).certificate
    for named in [{"bonus": "sharp"}, {"algorithm": "sbsm"}]:
        own = solve(log, reward_range=(-2, 8), **named)
        assert not own.best_guess
        assert np.ravel(own.strategy) == pytest.approx([1, 0, 1, 0])


def test_sure_rewards_are_taken_as_they_are(table):
    """The first player's equilibrium mix is (0.3, 0.7), and the second's (0.4, 0.6)."""
    payoffs = [[0.9, 0.2], [0.3, 0.6]]
    rows = [(a, b, payoffs[a][b]) for a in (0, 1) for b in (0, 1)] * 2
    result = solve(table("action_1 action_2 reward", rows))
    assert np.ravel(result.strategy) == pytest.approx([0.3, 0.7, 0.4, 0.6], abs=1e-6)


def test_of_several_equilibria_a_strict_one_is_guessed(table):
    """Errors in the estimates spoil the mixed equilibrium of a coordination game, and no other."""
    rows = [(a, b, *[0.8 if a == b else 0.2] * 2, 50) for a in range(3) for b in range(3)]
    first, second = solve(table("action_1 action_2 reward_1 reward_2 count", rows)).strategy
    assert first.max() == 1
    assert first.tolist() == second.tolist()


def test_the_sparse_model_is_the_dense_one(ring):
    log = ring(4, reward_columns=TWO, rounds=5)
    sparse = estimate_log(read_log(log, Layout()))
    rows = {name: np.repeat(column, log["count"]) for name, column in log.items()}
    actions = np.column_stack([rows["action_1"], rows["action_2"]])
    tuples = rows["step"], rows["state"], actions, np.column_stack([rows[r] for r in TWO])
    dense = ref.estimate(ref.from_tuples(ref.Sizes(3, 4, (2, 2)), *tuples, rows["next_state"]))
    values = np.random.default_rng(0).random((5, 6))
    assert sparse.counts[:, :4] == pytest.approx(dense.counts)
    assert sparse.rewards[:, :4] == pytest.approx(dense.rewards)
    assert sparse.expected_next(1, values)[:, :4] == pytest.approx(
        dense.expected_next(1, values[:, :4])
    )


def test_one_hot_pmvi_is_pmvi_with_one_hot_features(ring):
    log = ring(3)
    log["next_state"] = np.where(log["next_state"] == 2, np.nan, log["next_state"])
    features = ref.one_hot_features(ref.Sizes(3, 3, (2, 2)))
    quick, plain = (
        solve(log, algorithm="pmvi", features=f, reward_range=(-1, 1)) for f in (None, features)
    )
    assert np.array(quick.strategy) == pytest.approx(np.array(plain.strategy), abs=1e-5)


def test_features_are_matched_by_label_and_reach_unplayed_cells(table):
    """The reward is the first feature, so the action that nobody played is the best."""
    log = table("action_1 action_2 reward count", [("a", "x", 0.2, 10**6), ("b", "x", 0.4, 10**6)])
    phi = [[[[0.9, 0.1]], [[0.2, 0.8]], [[0.4, 0.6]]]]
    features = {"features": phi, "actions": [["c", "a", "b"], ["x"]]}
    result = solve(log, features=features, action_labels=[["a", "b", "c"], ["x"]])
    assert result.strategy[0].ravel() == pytest.approx([0, 0, 1], abs=1e-6)
    with pytest.raises(InputError, match=r"features lack .* 'd'"):
        solve(log, features=features, action_labels=[["a", "b", "d"], ["x"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "sbmm"}, "SBMM is for zero-sum games"),
        ({"algorithm": "sbsm", "features": []}, "--features is for PMVI"),
        ({"bonus": "wide"}, "one of 'sharp'"),
        ({"delta": 1}, "delta is 1"),
        ({"delta": 1e-305}, "the limit is 1e-250"),
        ({"target": 0}, "--target is 0"),
        ({"actions": "a,b"}, "no column 'a,b'"),
    ],
)
def test_bad_settings(ring, options, message):
    with pytest.raises(InputError, match=message):
        solve(ring(1, reward_columns=TWO), **options)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["sbmm", "pmvi", "sbsm"])
def test_two_thousand_states_need_no_square_table(ring, algorithm):
    log = ring(2000, 2, TWO if algorithm == "sbsm" else ["reward"])
    tracemalloc.start()
    result = solve(log, algorithm=algorithm)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2000 * 4 * 2000  # one step's dense transitions
    assert result.certificate.gap_upper < result.certificate.largest_gap / 3


def test_a_game_too_large_to_search_is_refused_but_can_be_certified():
    same = np.arange(200)
    log = {"action_1": same, "action_2": same, "reward_1": same % 2, "reward_2": same % 2}
    with pytest.raises(InputError, match="too large for SBSM's search: it has 200 × 200 actions"):
        solve(log)
    assert certify(log, "uniform").rounds == 200
