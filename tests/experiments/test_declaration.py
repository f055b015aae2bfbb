"""Grids, seeds, and what a mistaken declaration is told."""

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.experiments import EXPERIMENTS, Experiment, Line, Panel, Problem, grid
from nashcheck.experiments.results import measure_here
from nashcheck.reproducibility import Profile


def test_a_grid_is_every_combination():
    assert grid(a=range(2), b="text", c=3) == [
        {"a": 0, "b": "text", "c": 3},
        {"a": 1, "b": "text", "c": 3},
    ]


def test_a_job_depends_only_on_its_coordinates_and_the_seed(experiment):
    whole = measure_here(experiment()).table["y"]
    part = experiment(points=grid(x=np.array([8, 2])), repeats=2)
    assert (measure_here(part).table["y"] == whole[[3, 1], :2]).all()
    assert len(np.unique(whole / [[1], [4], [16], [64]])) == whole.size
    assert (measure_here(experiment(), seed=1).table["y"] != whole).all()


def test_the_full_profile_extends_the_quick_one(experiment):
    both = experiment(full_points=grid(x=16), full_repeats=6)
    quick, full = (measure_here(both, profile).table["y"] for profile in Profile)
    assert (quick.shape, full.shape) == ((4, 4), (5, 6))
    assert (full[:4, :4] == quick).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "../up"}, "names files"),
        ({"repeats": 1}, "at least 2 repeats"),
        ({"points": []}, "needs a point"),
        ({"points": grid(x=[1, 1])}, "twice"),
        ({"points": [{"x": 1}, {"z": 1}]}, "differ in names"),
        ({"points": [{"x": (1, 2)}]}, "must be a number"),
        ({"points": grid(x="=1+1")}, "starts with a letter"),
        ({"measure": lambda rng, x: 3}, "must return a dict"),
        ({"measure": lambda rng, x: {"y": [1, 2]}}, "not one number"),
        ({"measure": lambda rng, x: {"y": None}}, "not one number"),
        ({"measure": lambda rng, x: {"y": 1, "=y": 1}}, "use letters"),
        ({"measure": lambda rng, x: {"y": 1, "x": 1}}, "already names a coordinate"),
        ({"measure": lambda rng, x: {"why": 1}}, "read 'y', but there are only why, x"),
        ({"measure": lambda rng, x: 1 / 0}, r"square at x=1: ZeroDivisionError.*line \d+"),
        ({"measure": lambda rng, x: {"y": 1}, "points": grid(x="a")}, "x is text"),
        ({"panels": [Panel("x", [Line("y")], where={"x": 3})]}, "no point matches"),
    ],
)
def test_mistakes_are_named(experiment, changes, message):
    with pytest.raises(ref.InputError, match=message):
        measure_here(experiment(**changes))


def random_zero_sum(sizes, rng):
    moves = rng.dirichlet(np.ones(sizes.states), (*sizes.cells[:2], *sizes.actions))
    return ref.zero_sum_game(rng.random(moves.shape[:-1]), moves)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_runs_on_another_family(name):
    """Every panel's first point, with two players, on a family that gives only the game."""
    asked, original = [], EXPERIMENTS[name]
    point = {key: 2 if key == "players" else value for key, value in original.points[0].items()}
    mine = original.on(lambda *given: asked.append(1) or random_zero_sum(*given), id="mine")
    measured = mine.measure(np.random.default_rng(0), **point)
    assert asked
    assert mine.names <= {*measured, *point}
    assert not np.isnan(list(measured.values())).any()
    assert original.caption not in mine.caption
    assert not any(line.accepted for panel in mine.panels for line in panel.lines)


def coordination(sizes, rng):
    return ref.one_shot_game(np.eye(2)[..., None] * [1, 1])


def with_false_equilibrium(sizes, rng):
    game = coordination(sizes, rng)
    return Problem(game, ref.pure_strategy(game.sizes, [0, 1]))


@pytest.mark.parametrize(
    ("name", "family", "message"),
    [
        ("samples-vs-players", coordination, "an equilibrium is needed"),
        ("samples-vs-players", with_false_equilibrium, "its Gap is 2"),
        ("horizon", coordination, "rewards sum to 1"),
        ("horizon", lambda sizes, rng: np.eye(2), "a Game or a Problem, not ndarray"),
    ],
)
def test_an_unfit_family_is_refused(name, family, message):
    with pytest.raises(ref.InputError, match=message):
        measure_here(EXPERIMENTS[name].on(family, id="mine"))


def test_a_masked_measurement_is_missing(experiment):
    hidden = experiment(measure=lambda rng, x: {"y": np.ma.array([x], mask=x == 2)})
    result = measure_here(hidden)
    assert np.isnan(result.table["y"][:, 0]).tolist() == [False, True, False, False]
    assert result.fits == {}


def test_a_missing_fit_says_which_there_are_or_why_it_has_none():
    experiment = Experiment(
        "mine",
        "",
        lambda rng, n: {"error": 1 / n, "zero": 0},
        grid(n=[1, 10]),
        [Panel("n", [Line("error"), Line("zero")])],
    )
    fits = measure_here(experiment).fits
    with pytest.raises(KeyError, match=r"no fit is named error:m\. The fits are: error:n"):
        fits["error:m"]
    with pytest.raises(KeyError, match="zero:n has no fit: no slope, off the log scale at 2 of 2"):
        fits["zero:n"]
