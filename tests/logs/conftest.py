import sys
from pathlib import Path

import numpy as np
import pytest

from nashcheck.cli import main
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log

ROOT = Path(__file__).parents[2]


@pytest.fixture
def outside_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside logs and games are not beside this checkout")
    return folder


@pytest.fixture
def shootouts():
    return ROOT / "examples" / "shootouts.csv"


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run a command in an empty folder, for its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["nashcheck", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def read(tmp_path):
    def run(content, name="log.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_log(path, Layout(**options))

    return run


@pytest.fixture
def table():
    """Columns from a line of names and some rows."""

    def build(names, rows):
        return dict(zip(names.split(), map(list, zip(*rows, strict=True)), strict=True))

    return build


@pytest.fixture
def ring():
    """A log in which every cell has rows, and each state leads to three others."""

    def build(states, horizon=3, reward_columns=("reward",), rounds=1000):
        rng = np.random.default_rng(0)
        step, state, first, second, hop = np.indices((horizon, states, 2, 2, 3)).reshape(5, -1)
        return {
            "step": step,
            "state": state,
            "action_1": first,
            "action_2": second,
            "next_state": (7 * state + hop) % states,
            "count": rng.integers(1, rounds, len(step)),
            **{name: rng.random(len(step)) for name in reward_columns},
        }

    return build
