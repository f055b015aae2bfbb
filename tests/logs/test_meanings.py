"""Cells that could mean two things are read in the safe way, or refused."""

import json
from pathlib import Path

import numpy as np
import pytest

from nashcheck import InputError, certify
from nashcheck.logs import LogOptions
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log

COUNTED = "action_1 action_2 reward count"
WINS = {("a", "a"): 515, ("a", "b"): 520, ("b", "a"): 485, ("b", "b"): 490}


def test_a_win_rate_is_as_uncertain_as_its_wins_and_losses(table):
    rates = table(COUNTED, [(*pair, wins / 1000, 1000) for pair, wins in WINS.items()])
    outcomes = [
        (*pair, *row) for pair, wins in WINS.items() for row in [(1, wins), (0, 1000 - wins)]
    ]
    from_rates = certify(rates, "uniform").certificate
    from_outcomes = certify(table(COUNTED, outcomes), "uniform").certificate
    assert from_rates.gap_lower == from_outcomes.gap_lower == 0
    assert from_rates.gap_upper == pytest.approx(from_outcomes.gap_upper)


def test_the_mean_square_of_a_counted_row(table):
    """In the range −2 to 8, a reward of 0.5 is a quarter of the way up."""
    log = table(COUNTED, [("a", "x", 0.5, 10), ("b", "x", 0.5, 1)])
    for equal, squares in [(False, [1 / 4, 1 / 16]), (True, [1 / 16, 1 / 16])]:
        found = read_log(log, Layout(reward_range=(-2, 8), equal_rounds=equal))
        assert found.squares.ravel().tolist() == squares


def test_equal_rounds_on_the_command_line(cli):
    Path("counted.csv").write_text("action_1,action_2,reward,count\na,x,0.5,5000\nb,x,0.4,5000\n")
    Path("single.csv").write_text("action_1,action_2,reward\n" + "a,x,0.5\nb,x,0.4\n" * 5000)

    def upper(*words):
        printed = cli("certify", *words, "--strategy", "uniform", "--json")[1]
        return json.loads(printed)["certificate"]["gap_upper"]

    assert upper("counted.csv", "--equal-rounds") == pytest.approx(upper("single.csv"))
    assert upper("counted.csv") > upper("single.csv")


def test_each_log_option_has_a_flag(cli):
    for command in ("solve", "certify"):
        shown = cli(command, "--help")[1]
        assert all(name.replace("_", "-") in shown for name in LogOptions.__annotations__)


def with_column(name, values):
    places = np.arange(len(values))
    return {"action_1": places % 2, "action_2": places % 3, "reward": places % 2, name: values}


@pytest.mark.slow
@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(1, 101),
        np.arange(5),
        np.arange(500, 0, -1),
        np.random.default_rng(0).permutation(100) + 1001,
        np.concatenate([np.arange(1, 21), np.arange(1, 14)]),
        np.repeat(np.arange(1, 11), 6),
        np.flatnonzero(np.arange(90) % 3),
    ],
    ids=["trials", "few", "newest first", "shuffled", "two runs", "six pairs", "filtered"],
)
@pytest.mark.parametrize("name", ["Count", "count"])
def test_trial_numbers_are_not_taken_for_counts(name, numbers):
    log = with_column(name, numbers)
    with pytest.raises(InputError, match=f"'{name}' was taken for the count .* --count ''"):
        read_log(log, Layout())
    assert read_log(log, Layout(count="")).counts.sum() == len(numbers)
    assert read_log(log, Layout(count=name)).counts.sum() == numbers.sum()


@pytest.mark.parametrize("counts", [[1, 2, 3, 4], [1] * 50, [40, 32, 11, 0, 25, 3, 4, 5, 9, 2]])
def test_real_counts_need_no_option(counts):
    log = read_log(with_column("Count", counts), Layout())
    assert (log.counts.sum(), log.columns.roles["count"]) == (sum(counts), "Count")


def test_row_numbers_are_not_taken_for_steps_or_states():
    numbers = np.arange(30)
    chain = with_column("Step", numbers) | {"state": numbers % 2, "next_state": 1 - numbers % 2}
    with pytest.raises(InputError, match="'Step' was taken for the step"):
        read_log(chain, Layout())
    assert read_log(chain, Layout(step="Step")).labels.horizon == 30
    with pytest.raises(InputError, match="'State' was taken for the state"):
        read_log(with_column("State", numbers), Layout())
    assert len(read_log(with_column("State", numbers), Layout(state="State")).labels.states) == 30


@pytest.mark.parametrize(
    ("name", "values"), [("Count", ["3-2", "0-1"]), ("Step", ["warm-up", "test"]), ("Step", [1, 2])]
)
def test_a_refusal_says_that_a_name_alone_chose_the_column(name, values):
    with pytest.raises(InputError, match=f"If '{name}' is not the .*, pass --{name.lower()} ''"):
        read_log(with_column(name, values), Layout())


@pytest.mark.parametrize("cell", ['  "R"', '\t"R"  ', '\u00a0"R"', '"R" ', "R\u2009", '" R"'])
def test_padding_around_quotes_makes_no_new_label(read, cell):
    log = read(f"action_1,action_2,reward\nR,R,1\n{cell},{cell},0\n")
    assert (log.labels.actions, log.counts.tolist()) == ([["R"], ["R"]], [2])


@pytest.mark.slow
@pytest.mark.parametrize("label", ["café", "voilà", "5 €", "l’un"])
@pytest.mark.parametrize("rows_between", [0, 50_000])
@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_a_file_in_two_encodings_is_refused(read, label, rows_between, encodings):
    first, second = (f"{label},b,1\n".encode(encoding) for encoding in encodings)
    with pytest.raises(InputError, match="encoding"):
        read(b"action_1,action_2,reward\n" + first + b"a,b,1\n" * rows_between + second)


@pytest.mark.parametrize(
    "pair", [("go on", "go  on"), ("it's", "it’s"), ("-1", "−1"), ("R", "'R'"), ("ab", "a\u200bb")]
)
def test_labels_that_typing_sets_apart_are_questioned(pair):
    log = with_column("action_1", list(pair))
    with pytest.raises(InputError, match="--ignore-case"):
        read_log(log, Layout())
    assert len(read_log(log, Layout(case="ignore")).labels.actions[0]) == 1


def test_only_text_files_guard_their_labels():
    assert read_log(with_column("action_1", ["'=y", "=y"]), Layout()).labels.actions[0] == [
        "'=y",
        "=y",
    ]


@pytest.mark.parametrize(
    ("offset", "reward_range"), [(0, (0, 1e9)), (0, (-1e9, 1e9)), (1e15, (1e15, 1e15 + 10))]
)
def test_rewards_keep_their_digits_in_a_wide_or_distant_range(table, offset, reward_range):
    log = table(COUNTED, [("a", "x", offset + 3.375, 10**6), ("b", "x", offset + 1, 3)])
    low, high = reward_range
    means = read_log(log, Layout(reward_range=reward_range)).means.ravel()
    assert low - offset + (high - low) * means == pytest.approx([3.375, 1], abs=1e-6)


def test_tiny_rewards_are_not_rounded_away(table):
    log = read_log(table(COUNTED, [("a", "x", 3e-13, 1)]), Layout())
    assert log.means.item() == pytest.approx(3e-13, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("rewards", "reward_range", "steps"),
    [
        ([-1e18, 0, 3, 5], (-1e18, 5), 1),
        ([0, 1, 3, 5], (0, 1e15), 1),
        ([5, 5, 5, 5], (0, 1e18), 1),
        (1e15 + np.arange(4), (1e15, 1e15 + 3), 2),
    ],
)
def test_a_range_that_would_drown_the_rewards_is_refused(rewards, reward_range, steps):
    log = with_column("reward", rewards) | {"step": np.arange(4) % steps}
    log |= {"state": [0] * 4, "next_state": [0] * 4}
    with pytest.raises(InputError, match=r"'reward' have .* would lose their digits"):
        read_log(log, Layout(reward_range=reward_range))


def test_large_rewards_with_a_long_tail_are_read():
    rewards = np.random.default_rng(0).lognormal(10, 3, 50_000).clip(0, 1e12)
    log = read_log(with_column("reward", rewards), Layout(reward_range=(0, 1e12)))
    assert log.counts @ log.means[:, 0] * 1e12 == pytest.approx(rewards.sum())


def test_the_order_of_rows_changes_no_bit():
    rng = np.random.default_rng(0)
    log = with_column("reward", rng.random(300_000))
    order = rng.permutation(300_000)
    first = read_log(log, Layout())
    second = read_log({name: column[order] for name, column in log.items()}, Layout())
    assert np.array_equal(first.means, second.means)
    assert np.array_equal(first.squares, second.squares)
