"""Mistakes in the uncertainty b̂ and in the empirical game, which the checks use as controls."""

from nashcheck.checking.controls import mistake
from reference_impl import guarantees, scaled
from reference_impl.empirical import EmpiricalGame


@mistake("an uncertainty b̂ without its factor 2", guarantees.uncertainty)
def uncertainty_without_factor_two(true, model, bonus):
    return true(model, scaled(bonus, 0.5))


@mistake("an uncertainty b̂ that ignores unplayed cells", guarantees.unseen_mass)
def uncertainty_without_unplayed_cells(true, model):
    return lambda step, play: 0 * true(model)(step, play)


@mistake("a P̂ that is always that of the first step", EmpiricalGame.expected_next)
def first_transitions_only(true, model, step, value):
    return true(model, 0, value)
