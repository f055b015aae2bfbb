import sys
import textwrap
from dataclasses import replace

import pytest

from nashcheck.experiments import Experiment, Line, Panel, grid

OWN_FILE = """
from nashcheck.experiments import Experiment, Line, Panel, grid
{code}
MINE = Experiment("mine", "A caption.", measure, grid(x=[1, 2, 4]), [Panel("x", [{line}])], 4)
"""


@pytest.fixture
def experiment():
    """Makes experiments of y against x. By default y is x² with noise."""

    def noisy_square(rng, x):
        return {"y": x**2 * rng.uniform(0.9, 1.1)}

    panels = [Panel("x", [Line("y", predicted=2)])]
    square = Experiment("square", "A caption.", noisy_square, grid(x=[1, 2, 4, 8]), panels, 4)
    return lambda **changes: replace(square, **changes)


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    """Writes mine.py, whose experiment MINE takes its `measure` from the given code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(code, line='Line("y")'):
        (tmp_path / "mine.py").write_text(OWN_FILE.format(code=textwrap.dedent(code), line=line))

    yield write
    sys.modules.pop("mine", None)
