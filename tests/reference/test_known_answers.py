"""Games whose answers are known exactly, and the kinds of game that have broken other solvers."""

import csv
import json
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import reference_impl as ref
from tests.reference.examples import assert_close

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"no outside data at {DATA}")


def exactly(entries):
    """Numbers, some of them fractions in strings, as floats."""
    return np.vectorize(lambda entry: float(Fraction(entry)))(np.array(entries, dtype=object))


def outside(file):
    return json.loads((DATA / file).read_text(encoding="utf-8"))


def one_shot(mixes):
    return [exactly(mix)[None, None] for mix in mixes]


def rescaled(payoffs):
    """Payoffs in [0, 1], with the low end and the span that undo it."""
    payoffs = exactly(payoffs)
    low, span = payoffs.min(), np.ptp(payoffs) or 1
    return (payoffs - low) / span, low, span


def gains(payoffs, mixes):
    """Each player's gain from deviating, in the units of `payoffs` [m][A_1]..[A_m]."""
    rewards, _, span = rescaled(payoffs)
    return span * ref.gaps(ref.one_shot_game(np.moveaxis(rewards, 0, -1)), one_shot(mixes))


def zero_sum(payoffs):
    return [exactly(payoffs), -exactly(payoffs)]


def assert_solved(payoffs, value, equilibrium=None):
    """The exact solver and SBMM with no bonus find the value, and any unique equilibrium."""
    rewards, low, span = rescaled(payoffs)
    game = ref.matrix_game(rewards)
    data = ref.Dataset(game.sizes, game.rewards, game.transitions)
    run = ref.sbmm(ref.estimate(data), ref.no_bonus)
    unit_value = (exactly(value) - low) / span
    assert_close([run.lower[0, 0], run.upper[0, 0]], [unit_value] * 2, 1e-9)
    for strategy in (ref.zero_sum_equilibrium(game), run.strategy):
        assert_close(ref.values(game, strategy)[0, 0, 0], unit_value, 1e-9)
        assert ref.gap(game, strategy) < 1e-9
        for part, expected in zip(strategy, one_shot(equilibrium or []), strict=False):
            assert_close(part, expected, 1e-6)


def assert_scale_free(payoffs, value, equilibrium, scale, offset):
    moved, value = scale * exactly(payoffs) + offset, scale * exactly(value) + offset
    for table, sign, mix in zip([moved, -moved.T], [1, -1], equilibrium, strict=True):
        found = ref.cone_program(table, np.zeros_like(table))
        assert_close(found.mixes, exactly(mix), 1e-8)
        assert abs(sign * found.values - value) <= 1e-8 * scale + np.spacing(abs(float(offset)))


def assert_accepted_and_last_never_drawn(mix):
    game = ref.matrix_game(np.full((len(mix), 1), 0.5))
    strategy = [np.float32([[mix]]), [[[1]]]]
    data = ref.sample_episodes(game, strategy, 10**15, np.random.default_rng(0), (50,))
    assert (data.counts.sum(-1) == 10**15).all()
    assert not data.counts[..., -1].any()
    return ref.occupancy(game, strategy)[0, 0]


def test_the_shootout_example(capsys):
    """On the sides left and right the game is [[a, b], [c, d]], with no saddle point."""
    a, b, c, d = Fraction(40, 72), Fraction(37, 42), Fraction(32, 33), Fraction(27, 47)
    value, kicker, keeper = (float(x / (a - b - c + d)) for x in (a * d - b * c, d - c, d - b))
    runpy.run_path(str(ROOT / "examples" / "shootouts.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert f"{value:.5f}" == "0.74256"
    assert "probability 0.74256." in printed
    assert f"kicker: left {kicker:.4f}, centre 0.0000, right {1 - kicker:.4f}" in printed
    assert f"keeper: left {keeper:.4f}, centre 0.0000, right {1 - keeper:.4f}" in printed
    assert "279 kicks: from 0.000 to 1.000" in printed


def test_tied_best_responses():
    """Every action is a best response, and each is there twice."""
    assert_solved(np.kron([[3, -1], [-2, 1]], np.ones((2, 2))), "1/7")


def test_every_point_of_a_continuum_is_an_equilibrium():
    """Against the first column the rows tie, and that column is best while p ≤ 2/3."""
    payoffs = [[[4, 0], [4, 1]], [[0, 1], [2, 0]]]
    for p in np.linspace(0, 1, 7):
        assert_close(gains(payoffs, [[p, 1 - p], [1, 0]]), [0, max(3 * p - 2, 0)])


@pytest.mark.parametrize(
    ("payoffs", "value"),
    [([[5]], 5), ([[0, 0], [0, 0], [0, 0]], 0), ([[-3, -3]], -3), ([[2], [9], [4]], 9)],
)
def test_trivial_games(payoffs, value):
    assert_solved(payoffs, value)
    assert_close(ref.cone_program(payoffs, np.zeros_like(payoffs)).values, value, 1e-8)


def test_rounding_never_makes_a_gap_negative():
    """In a constant game every strategy is an equilibrium."""
    game = ref.matrix_game(np.full((5, 7), 0.3))
    strategy = [np.random.default_rng(0).dirichlet([1] * n, (500, 1, 1)) for n in (5, 7)]
    assert (ref.best_response_values(game, strategy) < ref.values(game, strategy)).any()
    assert 0 <= ref.gaps(game, strategy).min() <= ref.gaps(game, strategy).max() < 1e-15


@pytest.mark.parametrize("rest", [[], [None]])
def test_half_a_profile_is_refused(rest):
    with pytest.raises(ref.InputError, match="strategy"):
        ref.gap(ref.matrix_game(np.eye(2)), [[[[0.5, 0.5]]], *rest])


def test_float32_probabilities_are_normalised():
    mix = [0.1, 0.2, 0.3, 0.4, 0]
    assert np.float32(mix).sum(dtype=float) > 1 + 1e-8
    assert_close(assert_accepted_and_last_never_drawn(mix).sum(), 1, 1e-15)


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e14, 0), (1, -1e13)])
def test_the_scale_of_payoffs_does_not_matter(scale, offset):
    assert_scale_free([[3, -1], [-2, 1]], "1/7", [["3/7", "4/7"], ["2/7", "5/7"]], scale, offset)


@pytest.mark.parametrize("horizon", [1, 4])
def test_the_big_match(horizon):
    """The first row ends the game, won or lost for good. Its value is half the steps."""
    rewards = [[[1, 0], [0, 1]], np.ones((2, 2)), np.zeros((2, 2))]
    successors = [[[1, 2], [0, 0]], [[1, 1], [1, 1]], [[2, 2], [2, 2]]]
    game = ref.zero_sum_game([rewards] * horizon, [np.eye(3)[successors]] * horizon)
    equilibrium = ref.zero_sum_equilibrium(game)
    assert_close(ref.values(game, equilibrium)[0, 0], [horizon / 2] * 2, 1e-8)
    assert_close(equilibrium[0][0, 0, 0], 1 / (horizon + 1), 1e-8)


@needs_data
def test_the_shootout_table_counts_the_published_kicks():
    example = runpy.run_path(str(ROOT / "examples" / "shootouts.py"))
    kicks, goals = np.zeros((2, 3, 3))
    with (DATA / "logs" / "WorldCupShootouts.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["Zone"]:
                cell = (int(row["Zone"]) - 1) % 3, "LCR".index(row["Keeper"].upper())
                kicks[cell] += 1
                goals[cell] += int(row["Goal"])
    assert_close([example["KICKS"], example["GOALS"]], [kicks, goals])


@needs_data
def test_published_matrix_games():
    for entry in outside("known-games.json")["matrix_games"]:
        payoffs = [entry["A"], entry["B"]]
        for equilibrium in entry["extreme_equilibria"]:
            assert_close(gains(payoffs, equilibrium), [0, 0])
        uniform = [[1 / count] * count for count in np.shape(entry["A"])]
        assert_close(gains(payoffs, uniform), exactly(entry["uniform_profile_gap_by_player"]))
        if entry["zero_sum"]:
            assert_solved(entry["A"], entry["value"], *entry["extreme_equilibria"])


@needs_data
def test_published_games_of_more_players():
    for entry in outside("known-games.json")["n_player_games"]:
        assert gains(entry["payoffs"], entry["equilibrium"]).sum() < 1e-12


@needs_data
def test_published_stochastic_games():
    for entry in outside("known-games.json")["stochastic_games"]:
        (rewards, low, span), horizon = rescaled(entry["reward_row"]), entry["horizon"]
        transitions = np.eye(len(rewards))[entry["next_state"]]
        game = ref.zero_sum_game([rewards] * horizon, [transitions] * horizon, entry["start"])
        listed = np.moveaxis(exactly(entry["one_equilibrium_by_step_and_state"]), 2, 0)
        assert ref.gap(game, listed) < 1e-12
        values = span * ref.values(game, ref.zero_sum_equilibrium(game))[..., 0]
        values += low * np.arange(horizon, 0, -1)[:, None]
        assert_close(values, exactly(entry["value_by_step_and_state"]), 1e-8)
        uniform = span * ref.gaps(game, ref.uniform_strategy(game.sizes))
        assert_close(uniform, exactly(entry["uniform_policy_gap_by_player"]))


def reported(name):
    case = next(case for case in outside("hard-cases.json") if case["id"] == name)
    return case["input"], case["expected"]


@needs_data
class TestReportedHardCases:
    def test_tied_best_responses(self):
        given, expected = reported("tied_best_responses")
        assert_solved(given["A"], expected["value"], *expected["extreme_equilibria"])

    def test_continuum(self):
        given, expected = reported("continuum")
        found = [gains([given["A"], given["B"]], profile) for profile in given["profiles"]]
        assert_close(found, exactly(expected["gap_by_profile_and_player"]))

    def test_trivial_games(self):
        given, expected = reported("trivial_games")
        for payoffs, value in zip(given["zero_sum_games"], expected["values"], strict=True):
            assert_solved(payoffs, value)

    def test_negative_gap(self):
        given, expected = reported("negative_gap")
        found = gains(zero_sum(given["A"]), given["profile"])
        assert 0 <= found.min() <= found.max() <= expected["gap_by_player_at_most"]
        assert_solved(given["A"], expected["value"], given["profile"])

    def test_half_a_profile(self):
        given, expected = reported("half_a_profile")
        with pytest.raises(ref.InputError, match="strategy is for 1 player"):
            gains(zero_sum(given["A"]), [given["row"]])
        filled_in = gains(zero_sum(given["A"]), [given["row"], [0.5, 0.5]])
        assert_close(filled_in, exactly(expected["wrong_gap_if_column_defaults_to_uniform"]))

    def test_float32_probabilities(self):
        given, expected = reported("float32_probabilities")
        assert_close(assert_accepted_and_last_never_drawn(given["p"]), expected["renormalised"])

    def test_payoff_scale(self):
        given, expected = reported("payoff_scale")
        for moved in given["scale_and_offset"]:
            assert_scale_free(
                given["A"], expected["value"], *expected["extreme_equilibria"], *moved
            )
