"""The papers' deterministic properties, on the implementation's own outputs.

Each involves one op alone, so that a fault in one op never fails another.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

import reference_impl as ref
from nashcheck.checking.predicates import exploited_values, steps_left
from nashcheck.oracle.agreement import as_mixes
from nashcheck.oracle.case import Case
from nashcheck.oracle.demands import Demand
from nashcheck.oracle.protocol import BY_PLAYER, BY_STATE, Answer
from reference_impl.arrays import divide
from reference_impl.solvers.certificate import onto_simplex

IN_EMPIRICAL_GAME = "in the empirical game, where the good event is certain"


def properties(case: Case, answer: Answer) -> Iterator[Demand]:
    """Errors that are each within the tolerance may add up over the steps and the players."""
    slack = (case.sizes.horizon + case.sizes.players + 1) ** 2
    for statement in STATEMENTS[case.op]:
        yield from (replace(demand, slack=slack) for demand in statement(case, answer))


def gains_add_up(case: Case, answer: Answer) -> Iterator[Demand]:
    best, own = answer["best_response_values"], answer["values"]
    rule = "a best response earns at least what the strategy does"
    yield Demand("best_response_values", best, "be at least", own, rule, ("player",))
    yield Demand("gap", answer["gap"], "be", (best - own).sum(), "Gap is the sum of the gains")


def coefficient_covers_actions(case: Case, answer: Answer) -> Iterator[Demand]:
    rule = "C(π) ≥ max A_j, as every action at s_1 needs data (Definition 2)"
    yield Demand("coefficient", answer["coefficient"], "be at least", max(case.sizes.actions), rule)


def values_in_range(case: Case, answer: Answer) -> Iterator[Demand]:
    rule = "values are projected onto [0, the number of steps left]"
    for name, output in case.operation.values.items():
        most = steps_left(case.sizes).reshape(-1, *[1] * (len(output.axes) - 1))
        yield Demand(name, answer[name], "be at least", 0, rule, output.axes)
        yield Demand(name, answer[name], "be at most", most, rule, output.axes)


def value_enclosed(case: Case, answer: Answer) -> Iterator[Demand]:
    truth = ref.values(empirical_game(case), case.args["strategy"])
    rule = f"V̲ ≤ V^π ≤ V̄ {IN_EMPIRICAL_GAME} (Lemma 20)"
    yield Demand("lower", answer["lower"], "be at most", truth, rule, BY_PLAYER)
    yield Demand("upper", answer["upper"], "be at least", truth, rule, BY_PLAYER)


def best_response_bounded(case: Case, answer: Answer) -> Iterator[Demand]:
    truth = ref.best_response_values(empirical_game(case), case.args["strategy"])
    rule = f"V^{{*,π_−j}} ≤ V̄ {IN_EMPIRICAL_GAME} (Proposition 4 and Lemma 20)"
    yield Demand("upper", answer["upper"], "be at least", truth, rule, BY_PLAYER)


def gap_bounded(case: Case, answer: Answer) -> Iterator[Demand]:
    strategy = answer["strategy"] if case.op == "sbsm" else case.args["strategy"]
    gap = ref.gap(empirical_game(case), [as_mixes(part) for part in strategy])
    rule = f"Gap ≤ surrogate {IN_EMPIRICAL_GAME} (Lemma 21)"
    yield Demand("surrogate", answer["surrogate"], "be at least", gap, rule)


def stage_value_enclosed(case: Case, answer: Answer) -> Iterator[Demand]:
    payoffs, value = case.args["payoffs"], answer["value"]
    rule = "a mix earns no less than the best pure action, and no more than the pure minimax"
    best_pure, minimax = (payoffs - case.args["weights"]).min(1).max(), payoffs.max(0).min()
    yield Demand("value", value, "be at least", best_pure, rule, unit=case.unit)
    yield Demand("value", value, "be at most", minimax, rule, unit=case.unit)


def exploitation_enclosed(case: Case, answer: Answer) -> Iterator[Demand]:
    game = empirical_game(case)
    first = game.rewards[..., :1]
    game = replace(game, rewards=np.concatenate([first, 1 - first], -1))
    floor, ceiling = exploited_values(game, [as_mixes(part) for part in answer["strategy"]])
    rule = f"V̲ ≤ V^{{μ,*}} and V^{{*,ν}} ≤ V̄ {IN_EMPIRICAL_GAME} (Lemma 8)"
    yield Demand("lower", answer["lower"], "be at most", floor, rule, BY_STATE)
    yield Demand("upper", answer["upper"], "be at least", ceiling, rule, BY_STATE)


def empirical_game(case: Case) -> ref.Game:
    """The game whose means are the data's averages. Unseen cells may be anything."""
    counts, sums = case.args["data"]["next_counts"], case.args["data"]["reward_sums"]
    rewards = divide(sums, counts.sum(-1, keepdims=True), at_zero=0.5)
    return ref.markov_game(rewards, onto_simplex(counts), case.args["data"].get("initial_state", 0))


STATEMENTS: dict[str, list[Callable[[Case, Answer], Iterator[Demand]]]] = {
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
