"""Pessimistic minimax value iteration (PMVI), from the slides of Zhong et al."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.algorithms.minimax import ZeroSumSolution, minimax_iteration
from reference_impl.arrays import Array, non_negative, numbers, require_delta, require_shape
from reference_impl.backups import Backup, empirical_q, project
from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.solvers.certificate import Maximin, StageSolver
from reference_impl.solvers.cone import cone_program


@dataclass(frozen=True, eq=False)
class Ridge:
    """Ridge regression on one step's data, for features φ [S, J, d] and counts [..., S, J].

    `whitened` [..., S, J, d] is R⁻ᵀφ, where RᵀR = Λ = Σ_τ φ^τ φ^τᵀ + I. So the dot product of
    two whitened features is φᵀ Λ⁻¹ φ'.
    """

    counts: Array
    whitened: Array

    def fit(self, mean_targets: Array) -> Array:
        """φᵀw with w = Λ⁻¹ Σ_τ φ^τ y^τ, from the mean of y in each cell: [..., S, J]."""
        sums = np.einsum("...sa,...sad->...d", self.counts * mean_targets, self.whitened)
        return np.asarray(np.einsum("...sad,...d->...sa", self.whitened, sums))

    @property
    def uncertainty(self) -> Array:
        """√(φᵀ Λ⁻¹ φ): [..., S, J]."""
        return np.asarray(np.linalg.norm(self.whitened, axis=-1))


def ridge(features: Array, counts: Array, penalty: float = 1.0) -> Ridge:
    """Factor Λ by QR of the data above √penalty · I. Forming Λ would lose half the digits."""
    batch, dimension = counts.shape[:-2], features.shape[-1]
    rows = (np.sqrt(counts)[..., None] * features).reshape(*batch, -1, dimension)
    prior = np.broadcast_to(math.sqrt(penalty) * np.eye(dimension), (*batch, dimension, dimension))
    root = np.linalg.qr(np.concatenate([rows, prior], axis=-2), mode="r")
    return Ridge(counts, features @ np.linalg.inv(root)[..., None, :, :])


def as_features(sizes: Sizes, features: ArrayLike) -> Array:
    """Features [S, A, B, d], checked, as [S, J, d]."""
    sizes.require_two_players("PMVI")
    phi = numbers("features", features)
    dimension = max(phi.shape[-1], 1) if phi.ndim else 1
    require_shape("features", phi, (sizes.states, *sizes.actions, dimension), "[S][A][B][d]")
    return phi.reshape(sizes.states, -1, dimension)


def one_hot_features(sizes: Sizes) -> Array:
    """The features that make any tabular game linear, with d = S A B."""
    return np.eye(sizes.states * sizes.joint_actions).reshape(sizes.states, *sizes.actions, -1)


def pmvi_beta(dimension: int, horizon: int, episodes: float, delta: float) -> float:
    """β = 4 d H √log(2 d H K/p). The slides give only its order."""
    require_delta(delta)
    non_negative("episodes", episodes)
    zeta = math.log(2 * dimension * horizon * max(episodes, 1) / delta)
    return 4 * dimension * horizon * math.sqrt(zeta)


def penalised_q(backup: Backup, regression: Ridge, beta: float) -> Array:
    """Q̲ or Q̄ = Π_{H−h+1}(φᵀw ∓ Γ), with Γ = β √(φᵀ Λ⁻¹ φ): [..., S, A, B]."""
    sizes = backup.model.sizes
    q = regression.fit(empirical_q(backup)) + backup.side * beta * regression.uncertainty
    return project(q, sizes, backup.step).reshape(*q.shape[:-1], *sizes.actions)


def pmvi(
    model: Model, features: ArrayLike, beta: float, solver: StageSolver = cone_program
) -> ZeroSumSolution:
    """PMVI, on the first player's rewards, with features [S, A, B, d]."""
    phi = as_features(model.sizes, features)
    non_negative("beta", beta)

    def solve_stage(lower: Backup, upper: Backup) -> tuple[Maximin, Maximin]:
        regression = ridge(phi, lower.counts)
        q_lower, q_upper = (
            penalised_q(lower, regression, beta),
            penalised_q(upper, regression, beta),
        )
        # The max-player comes from the equilibrium of Q̲, the min-player from that of Q̄.
        no_weights = np.zeros_like(q_lower)
        return solver(q_lower, no_weights), solver(-q_upper.mT, no_weights.mT)

    return minimax_iteration(model, solve_stage)
