"""Learners that are sound but for a lapse in one kind of place, with the checks that they fail."""

import math
from types import SimpleNamespace

import numpy as np

import reference_impl as ref
from nashcheck.bonuses import ball_bonus
from nashcheck.oracle.adapter import model_of
from nashcheck.solvers import batched_maximin
from tests.oracle.sound_learners import (
    averages,
    by_interior_point,
    by_linprog,
    hoeffding,
    interval_regret,
    maximin_of,
)

DROPPED = 0
FLIPPED = -1


def value_iteration(factor, lapses, solve=by_interior_point):
    """Hoeffding's penalty, times `factor` in the played cells where `lapses(place)` is true."""

    def learner(data, delta):
        counts, rewards, moves = averages(data)
        horizon = len(counts)
        radius = np.sqrt(math.log(2 * counts.size / delta) / 2 / counts.clip(1))
        state, *actions = np.indices(counts.shape[1:])

        def lower_q(h, player, ahead):
            place = SimpleNamespace(
                horizon=horizon, step=h, state=state, player=player, action=actions[player]
            )
            penalty = np.where(lapses(place), factor, 1) * (horizon - h) * radius[h]
            return (rewards[h, ..., player] + moves[h] @ ahead - penalty) * (counts[h] > 0)

        return maximin_of(data, lower_q, solve)

    return learner


def interval_regret_with(factor, lapses):
    """`interval_regret`, with its radius times `factor` in the played cells where it lapses."""

    def learner(data, delta):
        step, state, *_, player = np.indices(data["reward_sums"].shape)
        place = SimpleNamespace(horizon=len(step), step=step, state=state, player=player)
        played = data["next_counts"].any(-1, keepdims=True)
        return interval_regret(data, delta, np.where(lapses(place) & played, factor, 1))

    return learner


def middle(at):
    return 0 < at.step < at.horizon - 1


def ignores_delta(data, delta):
    return hoeffding(data, 0.5, by_interior_point)


REPORTED = {
    "dropped at the middle steps": (value_iteration(DROPPED, middle), "coverage", "bound"),
    "flipped at the middle steps": (value_iteration(FLIPPED, middle), "coverage", "bound"),
    "dropped after step 2": (value_iteration(DROPPED, lambda at: at.step > 2), "coverage", "bound"),
    "flipped after step 2": (value_iteration(FLIPPED, lambda at: at.step > 2), "coverage", "bound"),
    "δ is always 0.5": (ignores_delta, "coverage", "bound"),
    "δ is always 0.5, with a penalty for each step left": (
        lambda data, delta: value_iteration(1, middle)(data, 0.5),
        "coverage",
        "bound",
    ),
}
"""Learners for `learn_zero_sum` of the kinds that passed 0.2.0, and the checks that each fails."""


def sbmm_without_a_bonus_at_step_1_of_5(data, delta):
    model = model_of(data)
    bonus = ball_bonus(delta)

    def lapsing(backup):
        lapses = (backup.step, model.sizes.horizon) == (1, 5)
        return ref.scaled(bonus, 0 if lapses else 1)(backup)

    return ref.sbmm(model, lapsing, solver=batched_maximin).strategy


def hopeful_about_unplayed_cells_at_step_4(data, delta):
    counts, rewards, moves = averages(data)
    radius = np.sqrt(math.log(2 * counts.size / delta) / 2 / counts.clip(1))

    def lower_q(h, player, ahead):
        q = rewards[h, ..., player] + moves[h] @ ahead - (len(counts) - h) * radius[h]
        return np.where(counts[h] > 0, q, (0.5 + ahead.mean()) * (h == 4))

    return maximin_of(data, lower_q, by_interior_point)["strategy"]


def bound_without_a_penalty_at_step_3_for_player_0(data, delta):
    lapsing = value_iteration(DROPPED, lambda at: at.step == 3 and at.player == 0)
    sound = value_iteration(1, middle)
    return sound(data, delta) | {"gap_bound": lapsing(data, delta)["gap_bound"]}


def zero_sum(learner, check="coverage"):
    return "learn_zero_sum", learner, check


LAPSING = {
    "dropped at the last step but one, for player 1": zero_sum(
        value_iteration(DROPPED, lambda at: at.step == at.horizon - 2 and at.player == 1)
    ),
    "flipped in state 3": zero_sum(value_iteration(FLIPPED, lambda at: at.state == 3)),
    "dropped at step 4, in state 0, for player 0, by a simplex method": zero_sum(
        value_iteration(
            DROPPED, lambda at: (at.state == 0) & (at.step == 4 and at.player == 0), by_linprog
        )
    ),
    "dropped at step 1 for action 5": zero_sum(
        value_iteration(DROPPED, lambda at: (at.action == 5) & (at.step == 1))
    ),
    "flipped at the last step of three, in state 1, for player 1": zero_sum(
        value_iteration(
            FLIPPED, lambda at: (at.state == 1) & ((at.horizon, at.step, at.player) == (3, 2, 1))
        )
    ),
    "SBMM without a bonus at step 1 of 5": zero_sum(sbmm_without_a_bonus_at_step_1_of_5),
    "hopeful about unplayed cells at step 4": zero_sum(hopeful_about_unplayed_cells_at_step_4),
    "a bound without a penalty at step 3, for player 0": zero_sum(
        bound_without_a_penalty_at_step_3_for_player_0, "bound"
    ),
    "general-sum, dropped at step 3 for player 2": (
        "learn",
        interval_regret_with(DROPPED, lambda at: (at.step == 3) & (at.player == 2)),
        "coverage",
    ),
    "general-sum, flipped at step 1 in state 2": (
        "learn",
        interval_regret_with(FLIPPED, lambda at: (at.step == 1) & (at.state == 2)),
        "coverage",
    ),
}
"""Ten learners that each lapse at one step, state, action or player."""


def with_penalty(penalty):
    """Value iteration with `penalty(place)`, or with Hoeffding's where that is None."""

    def learner(data, delta):
        counts, rewards, moves = averages(data)

        def lower_q(h, player, ahead):
            def radius(counts=counts[h], delta=delta):
                return np.sqrt(math.log(2 * moves[..., 0].size / delta) / 2 / counts.clip(1))

            state = np.indices(counts.shape[1:])[0]
            place = SimpleNamespace(step=h, player=player, state=state, left=len(counts) - h)
            vars(place).update(start=data["initial_state"], counts=counts, radius=radius)
            own = penalty(place)
            own = place.left * radius() if own is None else own
            return (rewards[h, ..., player] + moves[h] @ ahead - own) * (counts[h] > 0)

        return maximin_of(data, lower_q, by_interior_point)

    return learner


def at_step(step, penalty, players=(0, 1), check="coverage"):
    def lapsing(at):
        return at.left * penalty(at) if at.step == step and at.player in players else None

    return zero_sum(with_penalty(lapsing), check)


WRONG_PENALTIES = {
    "the state's count for the cell's": at_step(
        3, lambda at: at.radius(at.counts[3].sum((1, 2), keepdims=True))
    ),
    "a tenth of the penalty in one state": at_step(
        1, lambda at: at.radius() * np.where(at.state == 1, 0.1, 1)
    ),
    "none where the first state recurs": at_step(
        5, lambda at: at.radius() * (at.state != at.start)
    ),
    "the counts of the step before": at_step(4, lambda at: at.radius(at.counts[3])),
    "none from 50 visits on": at_step(3, lambda at: at.radius() * (at.counts[3] < 50), [1]),
    "1/n for its root": at_step(2, lambda at: at.radius() ** 2 / 5, [1], "bound"),
    "δ is 0.5": at_step(2, lambda at: at.radius(delta=0.5), [0], "bound"),
    "none for the next state": at_step(2, lambda at: at.radius() / at.left, check="bound"),
}
"""Learners whose penalty at one step is too small, and not just dropped."""
