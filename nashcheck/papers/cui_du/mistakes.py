"""Mistakes in the analysis, and one in the empirical game that a good event must not absorb."""

from typing import Any

from nashcheck.checking.controls import Function, mistake
from reference_impl import Array, Bonus, Model, guarantees, scaled
from reference_impl.empirical import EmpiricalGame


@mistake("an uncertainty b̂ without its factor 2", guarantees.uncertainty)
def uncertainty_without_factor_two(true: Function, model: Model, bonus: Bonus) -> Any:
    return true(model, scaled(bonus, 0.5))


@mistake("an uncertainty b̂ that ignores unseen cells", guarantees.unseen_mass)
def uncertainty_without_unseen_cells(true: Function, model: Model) -> Any:
    return lambda step, play: 0 * true(model)(step, play)


@mistake("no √S in Theorem 1's term", guarantees.sbmm_bound)
def sbmm_term_without_states(true: Function, model: Model, *rest: Any) -> Any:
    return true(model, *rest) / model.sizes.states**0.5


@mistake("H for H² in Theorem 3's term", guarantees.sbsm_bound)
def sbsm_term_linear_in_horizon(true: Function, model: Model, *rest: Any) -> Any:
    return true(model, *rest) / model.sizes.horizon


@mistake("a P̂ that is always that of the first step", EmpiricalGame.expected_next)
def first_transitions_only(true: Function, model: Model, step: int, value: Array) -> Any:
    return true(model, 0, value)
