"""The reasons given for slopes, each held against the published measurements.

Each formula here has only the terms that a plot's note names, and none of the bonuses' code.
"""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from nashcheck.experiments import EXPERIMENTS, Result, plots
from nashcheck.experiments.jobs import Measurements

PUBLISHED = Path(__file__).parents[2] / "reports" / "rates"
DELTA = 0.05


def published(name):
    rows = pd.read_csv(PUBLISHED / f"{name}.csv")
    shape = -1, rows["repeat"].max() + 1
    return Measurements({key: np.reshape(rows[key].tolist(), shape) for key in rows})


def means(name, *columns, **where):
    table = published(name).where(**where)
    return [table[column].mean(1) for column in columns]


def slope(x, y):
    return np.polyfit(np.log(x), np.log(y), 1)[0]


def ball_radius(horizon, states):
    log = np.log(4 * horizon * states / DELTA)
    return np.sqrt(2 + 2 * np.sqrt(2 * log) + 2 * log)


def ranges(horizon, states):
    """Σ_h (1 + the span of V_{h+1}), where a state's pay is uniform on [0.3, 0.7]."""
    return horizon + (horizon - 1) * 0.4 * (states - 1) / (states + 1)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_has_words_for_all_that_it_draws(name):
    result = Result.of(EXPERIMENTS[name], published(name))
    assert result.experiment.title
    assert all(curve.line.label for curve in result.curves)
    assert not any(plots.UNEXPLAINED in note for note in plots.notes(result))


def test_the_worst_error_for_each_free_probability_rises_with_the_players():
    players, total, error = means("sum-vs-product", "players", "sum", "product")
    factor = error / np.sqrt(total - players)
    assert factor[players == 2] == pytest.approx(1, abs=0.1)
    assert factor[players == 14] == pytest.approx(1.6, abs=0.05)
    assert stats.spearmanr(players, factor).statistic > 0.9


def test_a_class_behaves_like_independent_normal_errors():
    members, log_size, worst = means("class-size", "members", "log_size", "worst")

    def largest(count):
        return integrate.quad(lambda x: 1 - (2 * stats.norm.cdf(x) - 1) ** count, 0, 10)[0]

    independent = slope(log_size, list(map(largest, members)))
    assert independent == pytest.approx(0.65, abs=0.005)
    assert slope(log_size, worst) == pytest.approx(independent, abs=0.03)


@pytest.mark.parametrize("actions", [2, 4])
def test_logarithms_account_for_the_samples_against_the_players(actions):
    columns = "players", "prod", "paper", "paper_scaled", "grid_scaled", "point_wise_scaled"
    m, product, n, paper, grid, point_wise = means("samples-vs-players", *columns, actions=actions)
    logs = np.log(actions * m**2 * n**2) * np.log(16 * product * m * n / DELTA)
    assert slope(m, paper) == pytest.approx(1 + slope(m, logs), abs=0.01)

    union = np.log(2 * m * product / DELTA)
    assert slope(product, point_wise) == pytest.approx(1 + slope(product, union), abs=0.02)

    mixes = [math.comb(round(k * actions) + actions - 1, actions - 1) for k in m]
    radius = np.sqrt(2 * (m * np.log(mixes) + np.log(2 * m / DELTA)))
    bonuses = radius / 2 * (1 + math.sqrt(actions))  # at a deviation, and at uniform play
    largest_normal = {2: 0.564, 4: 1.029}[actions]
    error = math.sqrt(3 / 16 * actions) * largest_normal
    assert slope(m, grid) == pytest.approx(slope(m, (bonuses + error) ** 2), abs=0.02)


def test_the_fixed_strategy_bonus_comes_down_to_the_floor():
    players, needed, floor = means("unseen-floor", "players", "fixed", "floor")
    assert (needed / floor)[np.isin(players, [12, 14])] == pytest.approx([1.6, 1.3], abs=0.06)


def test_logarithms_flatten_the_papers_certificate():
    n, paper = (column[-3:] for column in means("sbmm-vs-samples", "samples", "paper"))
    logs = np.log(2 * 4 * 2 * 3 * n / DELTA) * np.log(4 * 3 * n**2)
    assert slope(n, paper) == pytest.approx(slope(n, np.sqrt(logs / n)), abs=0.005)


def test_the_radius_and_the_span_account_for_the_sharp_certificates():
    horizon, sharp = means("horizon", "horizon", "sharp")
    formula = ball_radius(horizon, 3) * ranges(horizon, 3)
    assert slope(horizon, sharp) == pytest.approx(slope(horizon, formula), abs=0.02)

    horizon, sharp = means("sticky-horizon", "horizon", "sharp")
    spans = [sum(1.2 * h * (1 - (1 - 1 / (2 * h)) ** k) for k in range(int(h))) for h in horizon]
    assert spans == pytest.approx(horizon**2 / 4, rel=0.2)
    formula = ball_radius(horizon, 2) * (horizon + spans)
    assert slope(horizon, sharp) == pytest.approx(slope(horizon, formula), abs=0.005)

    states, sharp = means("sbmm-vs-states", "states", "sharp")
    formula = np.sqrt(states) * ball_radius(3, states) * ranges(3, states)
    assert slope(states, sharp) == pytest.approx(slope(states, formula), abs=0.02)

    states, sharp = means("sbsm-vs-states", "states", "sharp")
    radius = np.sqrt(np.log(3 * states * 25 * (2 + 2**states) / DELTA))
    formula = np.sqrt(states) * radius * ranges(3, states)
    assert slope(states, sharp) == pytest.approx(slope(states, formula), abs=0.02)
