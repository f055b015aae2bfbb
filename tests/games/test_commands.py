"""Standard games by name, in `gap`, `sample` and `rates`."""

import json
import re
import shlex
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import nashcheck
import reference_impl as ref
from benchmarks.measures import peak_megabytes
from nashcheck.cli import app
from nashcheck.experiments import Problem
from nashcheck.games import load, soccer
from nashcheck.papers.own_results.standard_games import sbmm_on

SMALL = "soccer(horizon=3,rows=2,columns=2)"


def command(*words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        SMALL,
        "openspiel:goofspiel(num_cards=3)",
        "openspiel:oshi_zumo(coins=4,size=1,min_bid=1)",
        "openspiel:markov_soccer(horizon=4,grid=B.\nAO)",  # labels that differ only in case
        "openspiel:blotto(coins=4)",  # and labels with commas
    ],
)
def test_sample_then_solve_then_gap(name, request, tmp_path, monkeypatch):
    """`solve` sorts the labels, so a strategy that was matched by position would be poor."""
    if name != SMALL:
        request.getfixturevalue("pyspiel")
    monkeypatch.chdir(tmp_path)
    printed = command("sample", name, "-n", str(10**11), "--out", "log.csv")
    learned = command(*shlex.split(printed)[1:], "--json")
    (tmp_path / "learned.json").write_text(learned)
    found, uniform = (
        json.loads(command("gap", name, "--strategy", one, "--json"))["gap"]
        for one in ("learned.json", "uniform")
    )
    assert found <= json.loads(learned)["certificate"]["gap_upper"] < uniform / 5


@pytest.mark.slow
def test_rates_on_a_named_game(tmp_path):
    printed = command("rates", "--game", SMALL, "--jobs", "1", "--out", str(tmp_path))
    assert "sharp:samples" in printed
    assert [one.name for one in tmp_path.glob("*.csv")] == [
        "sbmm-soccer-horizon-3-rows-2-columns-2.csv"
    ]


def test_rates_refuses_a_general_sum_game(pyspiel):
    with pytest.raises(ref.InputError, match="zero sum"):
        sbmm_on("openspiel:matrix_pd")


@pytest.mark.slow
def test_soccer_at_twenty_steps_holds_few_copies_of_one():
    """One step takes 115 MB, and the interpreter with its libraries less than 150."""

    def everything():
        game = soccer(horizon=20)
        nashcheck.gap(game, "uniform")
        nashcheck.sample(game, 1000)
        Problem(game.unit).sample(1e12, np.random.default_rng(0))

    assert peak_megabytes(everything) < 350


def test_a_name_gives_the_game_that_has_it():
    game = soccer(3, rows=2, columns=3, discount=0.5)
    for name in game.name, "soccer(3, columns=3, rows=2, discount=.5)":
        assert np.array_equal(load(name).payoffs, game.payoffs)


def test_a_file_comes_before_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "soccer").write_text('{"rewards": [[[[0], [4]]]], "transitions": [[[[1], [1]]]]}')
    assert nashcheck.gap("soccer", "uniform").gap == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("soccer(H=3)", "Write soccer, soccer(horizon=20"),
        ("soccer:horizon=3", "there is no game"),
        ("soccer(horizon=3", "there is no game"),
        ("soccer(horizon=len('abc'))", "there is no game"),
        ("soccer(horizon=0)", "horizon is 0"),
        ("soccer(horizon=2.5)", "horizon is 2.5"),
        ("soccer(rows=1)", "rows is 1"),
        ("soccer(discount=1.1)", "discount is 1.1"),
        ("soccer(rows=1000,columns=1000)", "too large"),
        ("soccer(horizon=1000)", "5,000,000 steps × states × joint actions"),
    ],
)
def test_a_bad_name_is_refused(name, message):
    with pytest.raises(ref.InputError, match=re.escape(message)):
        nashcheck.gap(name, "uniform")


def test_without_open_spiel_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(ref.InputError, match=re.escape("nashcheck[openspiel]")):
        nashcheck.gap("openspiel:matrix_pd", "uniform")
