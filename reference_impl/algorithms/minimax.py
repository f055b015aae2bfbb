"""Minimax value iteration with two value estimates: the loop that SBMM and PMVI share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reference_impl.arrays import Array
from reference_impl.backups import Backup, Side, project
from reference_impl.empirical import Model, sizes_of
from reference_impl.solvers.certificate import Maximin
from reference_impl.strategies import Strategy


@dataclass(frozen=True, eq=False)
class ZeroSumSolution:
    """A pair (μ, ν), the first player's V̲ and V̄ [..., H, S], and the worst stage error [...]."""

    strategy: Strategy
    lower: Array
    upper: Array
    eps_opt: Array


def minimax_iteration(
    model: Model, solve_stage: Callable[[Backup, Backup], tuple[Maximin, Maximin]]
) -> ZeroSumSolution:
    """For h = H, ..., 1: μ_h and V̲_h come from the lower backup, ν_h and V̄_h from the upper.

    `solve_stage` answers for both players, the second as the first of the negated game.
    """
    sizes, batch = sizes_of(model), model.counts.shape[:-3]
    lower, upper = np.zeros((2, *batch, sizes.horizon + 1, sizes.states))
    mu, nu = (np.zeros((*batch, sizes.horizon, sizes.states, count)) for count in sizes.actions)
    eps_opt = np.zeros(batch)
    for h in reversed(range(sizes.horizon)):
        ahead = lower[..., h + 1, :], upper[..., h + 1, :]
        first, second = solve_stage(
            Backup(model, h, 0, Side.LOWER, *ahead), Backup(model, h, 0, Side.UPPER, *ahead)
        )
        mu[..., h, :, :], lower[..., h, :] = first.mixes, project(first.values, sizes, h)
        nu[..., h, :, :], upper[..., h, :] = second.mixes, project(-second.values, sizes, h)
        eps_opt = np.maximum(eps_opt, np.maximum(first.errors, second.errors).max(-1))
    return ZeroSumSolution([mu, nu], lower[..., :-1, :], upper[..., :-1, :], eps_opt)
