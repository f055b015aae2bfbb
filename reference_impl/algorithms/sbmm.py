"""Algorithm 1 of Cui & Du: strategy-wise bonus and maximin optimisation (SBMM)."""

import numpy as np

from reference_impl.algorithms.minimax import ZeroSumSolution, minimax_iteration
from reference_impl.arrays import Array, InputError
from reference_impl.backups import Backup, Bonus, Cone, StageValue, stage_value
from reference_impl.classes import FULL, Full, StrategyClass, require_class
from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.solvers.certificate import Maximin, StageSolver, reply_values
from reference_impl.solvers.cone import cone_program


def sbmm(
    model: Model,
    bonus: Bonus,
    strategies: StrategyClass = FULL,
    solver: StageSolver = cone_program,
) -> ZeroSumSolution:
    """Algorithm 1, on the first player's rewards. `solver` serves the full class."""
    sizes = model.sizes
    sizes.require_two_players("SBMM")
    require_class(strategies)
    options = [
        None if isinstance(strategies, Full) else strategies.options(sizes, j) for j in (0, 1)
    ]

    def solve_stage(lower: Backup, upper: Backup) -> tuple[Maximin, Maximin]:
        # Player 1 maximises the pessimistic value against the worst pure reply (eq. 5).
        payoffs, weights = stage_problem(stage_value(lower, bonus), sizes)
        first = maximin(payoffs, weights, options[0], lower.step, solver)
        # Player 2 minimises the optimistic value (eq. 7): the same, negated and transposed.
        payoffs, weights = stage_problem(stage_value(upper, bonus), sizes)
        return first, maximin(-payoffs.mT, weights.mT, options[1], upper.step, solver)

    return minimax_iteration(model, solve_stage)


def stage_problem(value: StageValue, sizes: Sizes) -> tuple[Array, Array]:
    """Payoffs Q and weights w [..., S, A, B] such that V^{μ,b} = μ·Q[:, b] ∓ ‖μ ∘ w[:, b]‖."""
    if not isinstance(value.width, Cone):
        raise InputError("SBMM needs a bonus whose width is a Cone")
    payoffs = value.q + value.side * value.width.linear
    weights = np.broadcast_to(np.sqrt(value.width.quadratic), payoffs.shape)
    shape = (*payoffs.shape[:-1], *sizes.actions)
    return payoffs.reshape(shape), weights.reshape(shape)


def maximin(
    payoffs: Array, weights: Array, options: Array | None, step: int, solver: StageSolver
) -> Maximin:
    """The best mix in each state: among `options` [K, H, S, A], or if there are none among all."""
    if options is None:
        return solver(payoffs, weights)
    mixes = options[:, step].swapaxes(0, 1)
    earned = reply_values(payoffs[..., None, :, :], weights[..., None, :, :], mixes).min(-1)
    best = earned.argmax(-1)
    return Maximin(mixes[np.arange(len(mixes)), best], earned.max(-1), np.zeros(best.shape))
