"""Rate experiments: declare one, run it, and get its slopes and plots. See docs/rates.md."""

from nashcheck.experiments.builtin import EXPERIMENTS
from nashcheck.experiments.declaration import Experiment, Line, Panel, grid
from nashcheck.experiments.families import Problem
from nashcheck.experiments.results import Result
from nashcheck.experiments.runner import run

__all__ = ["EXPERIMENTS", "Experiment", "Line", "Panel", "Problem", "Result", "grid", "run"]
