"""The papers' deterministic properties, on the implementation's own outputs.

Each involves one op alone, so that a fault in one op never fails another.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

import reference_impl as ref
from nashcheck.checking.comparisons import at_most, equal
from nashcheck.checking.events import steps_left
from nashcheck.oracle.agreement import as_distributions
from nashcheck.oracle.protocol import BY_PLAYER, BY_STATE, Answer
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import Requirement
from nashcheck.papers.cui_du import sandwich
from reference_impl.numerics.arrays import onto_simplex

IN_EMPIRICAL_GAME = "in the empirical game, where the good event is certain"


def properties(request: Request, answer: Answer) -> Iterator[Requirement]:
    """Errors that are each within the tolerance may add up over the steps and the players."""
    slack = (request.sizes.horizon + request.sizes.players + 1) ** 2
    for statement in STATEMENTS[request.op]:
        for requirement in statement(request, answer):
            yield replace(requirement, unit=request.unit, slack=slack)


def gains_add_up(request: Request, answer: Answer) -> Iterator[Requirement]:
    own = answer["values"]
    best = answer["best_response_values"]
    rule = "a best response earns at least what the strategy does"
    yield Requirement("best_response_values", at_most(own, best), rule, ("player",), on_right=True)
    yield Requirement("gap", equal(answer["gap"], (best - own).sum()), "Gap sums the gains")


def coefficient_covers_actions(request: Request, answer: Answer) -> Iterator[Requirement]:
    rule = "C(π) ≥ max A_j, as every action at s_1 needs data (Definition 2)"
    covers = at_most(max(request.sizes.actions), answer["coefficient"])
    yield Requirement("coefficient", covers, rule, on_right=True)


def values_in_range(request: Request, answer: Answer) -> Iterator[Requirement]:
    rule = "values are projected onto [0, the number of steps left]"
    for name, output in request.operation.values.items():
        most = steps_left(request.sizes).reshape(-1, *[1] * (len(output.axes) - 1))
        yield Requirement(name, at_most(0, answer[name]), rule, output.axes, on_right=True)
        yield Requirement(name, at_most(answer[name], most), rule, output.axes)


def value_enclosed(request: Request, answer: Answer) -> Iterator[Requirement]:
    game = empirical_game(request)
    below, above = sandwich.general_sum_sandwich(game, request.args["strategy"], **answer)
    rule = f"V̲ ≤ V^π ≤ V̄ {IN_EMPIRICAL_GAME} (Lemma 20)"
    yield Requirement("lower", below, rule, BY_PLAYER)
    yield Requirement("upper", above, rule, BY_PLAYER, on_right=True)


def best_response_bounded(request: Request, answer: Answer) -> Iterator[Requirement]:
    truth = ref.best_response_values(empirical_game(request), request.args["strategy"])
    rule = f"V^{{*,π_−j}} ≤ V̄ {IN_EMPIRICAL_GAME} (Proposition 4 and Lemma 20)"
    yield Requirement("upper", at_most(truth, answer["upper"]), rule, BY_PLAYER, on_right=True)


def gap_bounded(request: Request, answer: Answer) -> Iterator[Requirement]:
    strategy = as_distributions(answer.get("strategy") or request.args["strategy"])
    bounded = sandwich.gap_below_surrogate(empirical_game(request), strategy, answer["surrogate"])
    rule = f"Gap ≤ surrogate {IN_EMPIRICAL_GAME} (Lemma 21)"
    yield Requirement("surrogate", bounded, rule, on_right=True)


def stage_value_enclosed(request: Request, answer: Answer) -> Iterator[Requirement]:
    payoffs = request.args["payoffs"]
    best_pure = (payoffs - request.args["weights"]).min(1).max()
    rule = "the value is no less than the best pure action's, and no more than the pure minimax"
    yield Requirement("value", at_most(best_pure, answer["value"]), rule, on_right=True)
    yield Requirement("value", at_most(answer["value"], payoffs.max(0).min()), rule)


def exploitation_enclosed(request: Request, answer: Answer) -> Iterator[Requirement]:
    game = empirical_game(request)
    first = game.rewards[..., :1]
    game = replace(game, rewards=np.concatenate([first, 1 - first], -1))
    strategy = as_distributions(answer["strategy"])
    below, above = sandwich.zero_sum_sandwich(game, strategy, answer["lower"], answer["upper"])
    rule = f"V̲ ≤ V^{{μ,*}} and V^{{*,ν}} ≤ V̄ {IN_EMPIRICAL_GAME} (Lemma 8)"
    yield Requirement("lower", below, rule, BY_STATE)
    yield Requirement("upper", above, rule, BY_STATE, on_right=True)


def empirical_game(request: Request) -> ref.Game:
    """The game whose means are the data's averages. Unseen cells may be anything."""
    model = request.model
    rewards = np.where(model.counts[..., None] > 0, model.rewards, 0.5)
    return ref.Game(
        model.sizes, rewards, onto_simplex(model.transitions), int(model.start.argmax())
    )


STATEMENTS: dict[str, list[Callable[[Request, Answer], Iterator[Requirement]]]] = {
    "gap": [gains_add_up],
    "unilateral_coefficient": [coefficient_covers_actions],
    "evaluate": [values_in_range, value_enclosed],
    "best_response": [values_in_range, best_response_bounded],
    "surrogate": [gap_bounded],
    "sbsm": [gap_bounded],
    "maximin": [stage_value_enclosed],
    "sbmm": [values_in_range, exploitation_enclosed],
    "pmvi": [values_in_range],
}
