"""The project's experiments. docs/rates.md shows their figures."""

from nashcheck.experiments.builtin import errors, players, scaling, true_gap
from nashcheck.experiments.declaration import Experiment

EXPERIMENTS: dict[str, Experiment] = {
    experiment.id: experiment
    for module in (errors, players, true_gap, scaling)
    for experiment in vars(module).values()
    if isinstance(experiment, Experiment)
}
