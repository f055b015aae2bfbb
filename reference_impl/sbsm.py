"""Algorithms 2, 3 and 4 of Cui & Du: strategy-wise bonus and surrogate minimisation (SBSM).

In each, `model` is the empirical game of the dataset (eq. 10), and `bonus` is b_h (the paper's is
`general_sum_bonus`, eq. 13). The paper's Algorithms 2 and 3 take one player j and output a value at
s_1. Here they serve every player, and output the values of every step and state.
"""

from collections.abc import Callable

import numpy as np

from reference_impl.backups import Backup, Bonus, Side, project, q_and_bonus
from reference_impl.classes import FULL, Full, StrategyClass, require_class
from reference_impl.empirical import Model
from reference_impl.numerics.arguments import as_strategy, sizes_of
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.local_search import local_search
from reference_impl.numerics.tables import as_result, for_each_dataset, value_table
from reference_impl.results import GeneralSumSolution, ValueBounds
from reference_impl.strategies import Play, Strategy, at_step

Search = Callable[[Model, Bonus], Strategy]
"""Proposes strategies with a low surrogate, along a first axis, the most promising first."""


def evaluate(model: Model, strategy: Strategy, bonus: Bonus) -> ValueBounds:
    """Algorithm 2, value estimation: V̲^π_{h,j}(s) and V̄^π_{h,j}(s), each [..., H, S, m].

    Args:
        model: The empirical game.
        strategy: π.
        bonus: b_h.

    A lone player has seen the first action pay 1/2, and never the second, which may pay 0 or 1:

    >>> import reference_impl as ref
    >>> model = ref.estimate(ref.from_counts([[[[2], [0]]]], [[[[1], [0]]]]))
    >>> evaluate(model, ref.uniform_strategy(model.sizes), ref.no_bonus)
    ValueBounds(lower=array([[[0.25]]]), upper=array([[[0.75]]]))
    """
    sizes = sizes_of(model)
    strategy = as_strategy(sizes, strategy)

    lower = value_table(model, strategy)  # V̲^π_{h,j}(s) as [H + 1, m, ..., S], 0 at H + 1
    upper = value_table(model, strategy)  # V̄^π_{h,j}(s), 0 at H + 1
    for h in reversed(range(sizes.horizon)):
        # pi.mean(Q) is E_{a ∼ π_h} Q. Like b_h(pi) it is [..., S, 1], so `[..., 0]` drops an axis.
        pi = Play(at_step(strategy, h))
        for j in range(sizes.players):
            ahead = lower[h + 1, j], upper[h + 1, j]  # each Q reads only its own side

            # Q̲ = r̂ + ⟨P̂, V̲_{h+1}⟩ (eq. 11), and V̲ = proj{E Q̲ − b_h} (eq. 12).
            q_lower, b_h = q_and_bonus(Backup(model, h, j, Side.LOWER, *ahead), bonus)
            lower[h, j] = project(pi.mean(q_lower) - b_h(pi), sizes, h)[..., 0]

            # Q̄ = r̂ + ⟨P̂, V̄_{h+1}⟩ + H · 1{unplayed}, and V̄ = proj{E Q̄ + b_h}.
            q_upper, b_h = q_and_bonus(Backup(model, h, j, Side.UPPER, *ahead), bonus)
            upper[h, j] = project(pi.mean(q_upper) + b_h(pi), sizes, h)[..., 0]
    return ValueBounds(as_result(lower), as_result(upper))


def optimistic_best_response(
    model: Model, strategy: Strategy, bonus: Bonus, known_lower: Array | float = 0.0
) -> Array:
    """Algorithm 3, best response estimation: V̄^{*,π_−j}_{h,j}(s), as [..., H, S, m].

    Args:
        model: The empirical game.
        strategy: The whole of π. Player j's result reads only π_−j from it.
        bonus: b_h.
        known_lower: A lower bound on the true values, for bonuses that narrow as the two bounds
            close in. It is no part of the algorithm, and the paper's bonuses ignore it.
    """
    sizes = sizes_of(model)
    strategy = as_strategy(sizes, strategy)
    known = value_table(model, strategy, known_lower)  # Q̄ does not read it

    upper = value_table(model, strategy)  # V̄^{*,π_−j}_{h,j}(s) as [H + 1, m, ..., S], 0 at H + 1
    for h in reversed(range(sizes.horizon)):
        mixes = at_step(strategy, h)
        for j in range(sizes.players):
            ahead = known[h + 1, j], upper[h + 1, j]
            deviations = Play(mixes, deviator=j)  # (a_j, π_{h,−j}) for each a_j

            # Q̄ = r̂ + ⟨P̂, V̄_{h+1}⟩ + H · 1{unplayed} (eq. 14), and V̄(s, a_j) = E Q̄ + b_h (eq. 15).
            q_upper, b_h = q_and_bonus(Backup(model, h, j, Side.UPPER, *ahead), bonus)
            by_action = deviations.mean(q_upper) + b_h(deviations)  # [..., S, A_j]
            upper[h, j] = project(by_action.max(-1), sizes, h)  # proj{max over a_j of V̄(s, a_j)}
    return as_result(upper)


def surrogates(model: Model, strategy: Strategy, bonus: Bonus) -> Array:
    """V̄^{*,π_−j}_{1,j}(s_1) − V̲^π_{1,j}(s_1), for each player j: [..., m].

    Args:
        model: The empirical game.
        strategy: π.
        bonus: b_h.
    """
    strategy = as_strategy(sizes_of(model), strategy)
    lower = evaluate(model, strategy, bonus).lower  # Algorithm 2
    upper = optimistic_best_response(model, strategy, bonus, lower)  # Algorithm 3
    at_first_step = (upper - lower)[..., 0, :, :]
    return np.asarray(model.start @ at_first_step)  # `start` has all its mass on s_1


def surrogate(model: Model, strategy: Strategy, bonus: Bonus) -> Array:
    """Algorithm 4's objective, Σ_j V̄^{*,π_−j}_{1,j}(s_1) − V̲^π_{1,j}(s_1): [...].

    It is at least Gap(π) wherever the two estimates do bound the true values.

    Args:
        model: The empirical game.
        strategy: π.
        bonus: b_h.
    """
    return np.asarray(surrogates(model, strategy, bonus).sum(-1))


def sbsm(
    model: Model, bonus: Bonus, strategies: StrategyClass = FULL, search: Search = local_search
) -> GeneralSumSolution:
    """Algorithm 4: π^output = argmin of the surrogate over π in Π.

    Args:
        model: The empirical game.
        bonus: b_h.
        strategies: The class Π. A finite one is enumerated.
        search: Proposes the candidates for Π^full, for which the paper gives no method. The answer
            is then marked as not exact.
    """
    sizes = sizes_of(model)
    require_class(strategies)
    candidates = search(model, bonus) if isinstance(strategies, Full) else strategies.members(sizes)

    scores = surrogate(model, for_each_dataset(candidates, model), bonus)  # [candidates, ...]
    best = scores.argmin(0)
    output = [part[best] for part in candidates]
    return GeneralSumSolution(output, scores.min(0), exact=not isinstance(strategies, Full))
