"""Rate experiments: declare one, run it, and get its slopes and plots. See docs/rates.md."""

from nashcheck.experiments.declaration import Experiment, Line, Panel, grid
from nashcheck.experiments.families import Problem
from nashcheck.experiments.loading import shipped_experiments
from nashcheck.experiments.results import Result
from nashcheck.experiments.runner import run

__all__ = ["EXPERIMENTS", "Experiment", "Line", "Panel", "Problem", "Result", "grid", "run"]

EXPERIMENTS: dict[str, Experiment]


def __getattr__(name: str) -> dict[str, Experiment]:
    """`EXPERIMENTS` is gathered on first use, since the papers import this package."""
    if name != "EXPERIMENTS":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return shipped_experiments()
