"""Files, frames and mappings of one table give one log."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from nashcheck import InputError, certify
from nashcheck.logs.reading import log as log_module
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log
from nashcheck.logs.reading.sources import allow_spilling, database

TWO_ROUNDS = {"action_1": ["a", "b"], "action_2": ["x", "x"], "reward": [1, 0]}


def every_form(columns, folder):
    arrow = pa.table(columns)
    frame = pd.DataFrame(columns)
    frame.to_csv(folder / "log.csv", index=False)
    pq.write_table(arrow, folder / "log.parquet")
    return {
        "CSV": folder / "log.csv",
        "Parquet": folder / "log.parquet",
        "pandas": frame,
        "pandas categories": frame.astype("category"),
        "Polars": pl.from_arrow(arrow),
        "Arrow": arrow,
        "lists": columns,
        "arrays": {name: np.array(column) for name, column in columns.items()},
    }


def contents(log):
    arrays = (log.cells, log.successors, log.counts, log.means, log.squares)
    labels = (log.labels.horizon, log.labels.states, log.labels.actions)
    return *labels, log.skipped_rows, log.columns.roles, *(array.tolist() for array in arrays)


@st.composite
def tables(draw):
    """Columns, and the options that name them. Some names differ only in case."""
    size = draw(st.integers(2, 9))
    kinds = [["L", "R", " L"], ["None", "01", "é", 'a,"b"'], [0, 1, 10], [True, False], [0.5, 2.5]]

    def column(values):
        return draw(st.lists(st.sampled_from(values), min_size=size, max_size=size))

    states = draw(st.sampled_from([["s", "t", "None"], [1, 2, 10]]))
    columns = {
        "a": column(draw(st.sampled_from(kinds))),
        "A": column(draw(st.sampled_from(kinds))),
        "r": column([0, 0.1, 1 / 3, 1]),
        "R": column(draw(st.sampled_from([[0.7, 0.9], [True, False]]))),
        "n": [1, 1, *column([0, 1, 7, 10**12])[2:]],
        "step": [0, 1, *column([0, 1])[2:]],
        "state": column(states),
        "next_state": column([*states, None]),
        "unread": column([0.5, None]),
    }
    order = draw(st.permutations(list(columns)))
    options = {"actions": ["a", "A"], "rewards": draw(st.sampled_from("rR")), "count": "n"}
    return {name: columns[name] for name in order}, options


@pytest.mark.slow
@seed(0)
@settings(max_examples=12, deadline=None, database=None)
@given(tables())
def test_every_form_of_a_table_gives_the_same_log(tmp_path_factory, drawn):
    columns, options = drawn
    forms = every_form(columns, tmp_path_factory.mktemp("forms"))
    logs = {form: read_log(source, Layout(**options)) for form, source in forms.items()}
    paid = np.dot(columns["n"], columns[options["rewards"]])
    for form, log in logs.items():
        assert contents(log) == contents(logs["CSV"]), form
        assert log.counts.sum() == sum(columns["n"])
        assert log.counts @ log.means[:, 0] == pytest.approx(paid)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "gap"), [("r", 0.5), ("R", 0)])
def test_names_that_differ_in_case_are_different_columns(tmp_path, name, gap):
    columns = {"action_1": ["a", "b"], "action_2": ["x", "x"], "R": [1, 1], "r": [1, 0]}
    for form, source in every_form(columns, tmp_path).items():
        found = certify(source, "uniform", rewards=name).estimated_gap
        assert found == pytest.approx(gap), form


def test_a_name_given_twice_is_refused_where_it_is_used(tmp_path):
    def sources(extra):
        names = ["action_1", "action_2", "reward", extra, extra]
        arrow = pa.table([["a"], ["x"], [1], [0], [0]], names)
        pq.write_table(arrow, tmp_path / "log.parquet")
        return arrow, tmp_path / "log.parquet", pd.DataFrame([["a", "x", 1, 0, 0]], columns=names)

    for source in sources("note"):
        assert read_log(source, Layout()).means.item() == 1
    for source in sources("reward"):
        with pytest.raises(InputError, match="3 columns named 'reward'"):
            read_log(source, Layout())


def test_nested_parquet_columns_keep_the_others_in_place(tmp_path):
    nested = {"info": [{"reward": 0, "more": [1]}] * 2, "moves": [[1], [2, 3]]}
    pq.write_table(pa.table(nested | TWO_ROUNDS), tmp_path / "log.parquet")
    log = read_log(tmp_path / "log.parquet", Layout())
    assert (log.means.ravel().tolist(), log.columns.unused) == ([1, 0], ["info", "moves"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "labels"),
    [
        (pd.period_range("2020-01", periods=2, freq="M"), ["2020-01", "2020-02"]),
        (pd.cut([1, 3], [0, 2, 4]), ["(0, 2]", "(2, 4]"]),
        (pd.interval_range(0, 2), ["(0, 1]", "(1, 2]"]),
        (pd.array([1, 2], "Int64"), ["1", "2"]),
        (pd.array(["s", "t"], pd.ArrowDtype(pa.string())), ["s", "t"]),
        (pd.arrays.SparseArray([0, 2]), ["0", "2"]),
        (np.float16([1, 1.5]), ["1", "1.5"]),
        (np.array([1, 2], ">i4"), ["1", "2"]),
        (np.array([2, 9, 1])[::-2], ["1", "2"]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_columns_of_any_type_may_be_labels_or_unread(column, labels):
    for source in (TWO_ROUNDS | {"odd": column}, pd.DataFrame(TWO_ROUNDS | {"odd": column})):
        assert read_log(source, Layout()).means.ravel().tolist() == [1, 0]
        log = read_log(source, Layout(state="odd"))
        assert (log.labels.states, log.means.ravel().tolist()) == (labels, [1, 0])


@pytest.mark.slow
def test_a_whole_float_keeps_its_point_only_as_text(tmp_path):
    for form, source in every_form(TWO_ROUNDS | {"action_1": [0.5, 2.0]}, tmp_path).items():
        log = read_log(source, Layout())
        assert log.labels.actions[0] == ["0.5", "2.0" if form == "CSV" else "2"]
        assert log.means.ravel().tolist() == [1, 0]


@pytest.mark.slow
def test_truth_values_as_rewards(tmp_path):
    for form, source in every_form(
        TWO_ROUNDS | {"reward": [np.True_, np.False_]}, tmp_path
    ).items():
        assert read_log(source, Layout()).means.ravel().tolist() == [1, 0], form


def test_an_array_of_bytes_holds_utf_8():
    log = read_log(TWO_ROUNDS | {"action_1": np.array([b"s", "é".encode()])}, Layout())
    assert log.labels.actions[0] == ["s", "é"]


def test_unread_columns_may_hold_anything():
    objects = pl.Series("odd", [object(), object()], pl.Object)
    for source in (pl.DataFrame(TWO_ROUNDS).with_columns(objects), TWO_ROUNDS | {"odd": [[1], []]}):
        assert read_log(source, Layout()).counts.tolist() == [1, 1]


def test_a_named_index_is_read_as_columns():
    rounds = pd.DataFrame(
        {"state": ["s", "s", "t"], "action_1": 0, "action_2": 0, "won": [1, 0, 1]}
    )
    rates = rounds.groupby(["state", "action_1", "action_2"]).won.agg(["mean", "count"])
    log = read_log(rates, Layout(rewards="mean"))
    assert (log.labels.states, log.counts.tolist()) == (["s", "t"], [2, 1])


@pytest.mark.slow
@pytest.mark.parametrize("wrap", [np.ma.copy, list], ids=["array", "list"])
def test_what_is_masked_is_missing(wrap):
    def masked(*names):
        hidden = {name: np.ma.array(TWO_ROUNDS[name], mask=[False, True]) for name in names}
        return TWO_ROUNDS | {name: wrap(column) for name, column in hidden.items()}

    for name in TWO_ROUNDS:
        with pytest.raises(InputError, match=f"row 2, column '{name}' is empty"):
            read_log(masked(name), Layout())
    log = read_log(masked(*TWO_ROUNDS), Layout())
    assert (log.counts.tolist(), log.skipped_rows) == ([1], 1)
    steps = {"step": [0, 1], "state": [1, 2], "next_state": wrap(np.ma.masked_all(2, float))}
    assert read_log(TWO_ROUNDS | steps, Layout()).successors.tolist() == [-1, -1]


@pytest.mark.slow
@pytest.mark.parametrize("declared", [[True, False], [[True, False]], ["true", "false"]])
def test_truth_values_as_actions(tmp_path, declared):
    columns = {"action_1": [True, False], "action_2": [True, True], "reward": [1, 0]}
    saved = {"actions": [["false", "true"]] * 2, "strategy": [[1, 0], [0, 1]]}
    for form, source in every_form(columns, tmp_path).items():
        found = certify(source, saved, action_labels=declared)
        assert found.estimated_values[0] == 0, form


@pytest.mark.parametrize(
    "declared", [["x", "b", "a"], ("x", "b", "a"), np.array(["x", "b", "a"]), {"x", "b", "a"}]
)
def test_one_list_of_actions_serves_all_players(declared):
    log = read_log(TWO_ROUNDS, Layout(action_labels=declared))
    assert log.labels.actions == [["a", "b", "x"]] * 2


def test_columns_may_be_named_by_numbers():
    frame = pd.DataFrame([[3, "a", "x", 1]])
    log = read_log(frame, Layout(count=0, actions=[1, 2], rewards=3))
    assert log.columns.roles == {"action_1": "1", "action_2": "2", "reward_1": "3", "count": "0"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([{"action_1": "a"}], "the log is a list, but it must be"),
        (pa.table(TWO_ROUNDS).to_reader(), "the log is a RecordBatchReader"),
        (TWO_ROUNDS | {"reward": [1]}, r"'reward' has shape \(1,\)"),
        (TWO_ROUNDS | {"action_1": ["a", "\udce9"]}, "cannot be read"),
        (TWO_ROUNDS | {"reward": np.array([1j, 0])}, "'1j' is not a number"),
    ],
)
def test_sources_that_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_log(source, Layout())


@pytest.mark.slow
def test_groups_that_overflow_memory_spill_and_leave_nothing(tmp_path, monkeypatch):
    folders = []

    @contextmanager
    def tight():
        with database() as connection:
            yield connection.execute("SET memory_limit = '1MB'")

    def roomy(connection, stack):
        connection.execute("SET memory_limit = '800MB'")
        allow_spilling(connection, stack)
        folders.extend(connection.sql("SELECT current_setting('temp_directory')").fetchall()[0])
        assert os.path.lexists(folders[0])

    monkeypatch.setattr(log_module, "database", tight)
    monkeypatch.setattr(log_module, "allow_spilling", roomy)
    monkeypatch.setattr(log_module.suspicions, "look_for_ids", lambda *_: False)
    states = np.arange(40_000)
    log = {"state": states, "action_1": states % 2, "action_2": states % 2, "reward": states % 2}
    assert read_log(log, Layout(state="state")).counts.sum() == 40_000
    assert not os.path.lexists(folders[0])


KILLED = """
import json, os, signal, sys
from nashcheck.logs.reading import layout, log

def die(*_):
    print(json.dumps([file for *_, files in os.walk(sys.argv[2]) for file in files]), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)

log.Groups = die
log.read_log(sys.argv[1], layout.Layout())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the copy has a name")
def test_no_copy_of_the_log_outlives_a_kill(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "log.csv").write_text("action_1,action_2,reward\na,b,1\n")
    command = [sys.executable, "-c", KILLED, tmp_path / "log.csv", scratch]
    run = subprocess.run(command, env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True)
    assert (run.returncode, json.loads(run.stdout)) == (-signal.SIGKILL, [])
    assert list(scratch.iterdir()) == []
