"""Mistakes in quantities that only the analysis uses."""

from typing import Any

from nashcheck.checking.controls import Function, mistake
from reference_impl import Bonus, Model, guarantees, scaled


@mistake("an uncertainty b̂ without its factor 2", guarantees.uncertainty)
def uncertainty_without_factor_two(true: Function, model: Model, bonus: Bonus) -> Any:
    return true(model, scaled(bonus, 0.5))


@mistake("an uncertainty b̂ that ignores unseen cells", guarantees.unseen_mass)
def uncertainty_without_unseen_cells(true: Function, model: Model) -> Any:
    return lambda step, play: 0 * true(model)(step, play)
