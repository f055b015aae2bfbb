"""Pessimistic minimax value iteration (PMVI), from the slides of Zhong et al.

The slides' equations have no numbers, so comments name the slide. Their π̂ and ν̂ are `mu` and `nu`.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.backups import Backup, Side, empirical_q, project
from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.numerics.arguments import as_features, sizes_of
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.cone import cone_program
from reference_impl.numerics.duality import StageSolver
from reference_impl.numerics.regression import OneHotRidge, whiten
from reference_impl.numerics.tables import zero_sum_solution, zero_sum_table
from reference_impl.numerics.validation import non_negative, require_delta, require_record
from reference_impl.results import ZeroSumSolution


def pmvi(
    model: Model, features: ArrayLike | None, beta: float, solver: StageSolver = cone_program
) -> ZeroSumSolution:
    """PMVI, on the first player's rewards.

    Args:
        model: The empirical game, from `estimate`.
        features: φ [S, A, B, d]. None stands for `one_hot_features`, and needs no matrix of side d.
        beta: The constant β of the penalty.
        solver: The NE subroutine. With weights of 0, it gives the row player's equilibrium mix.

    One cell has paid 1 three times, so Λ = 4, φᵀw = 3/4 and Γ = β/2:

    >>> import reference_impl as ref
    >>> model = ref.estimate(ref.from_counts([[[[[3]]]]], [[[[[3, 0]]]]]))
    >>> run = pmvi(model, features=[[[[1]]]], beta=0.2)
    >>> run.lower, run.upper
    (array([[0.65]]), array([[0.85]]))
    """
    sizes = sizes_of(model)
    sizes.require_two_players("PMVI")
    phi = None if features is None else as_features(sizes, features)
    non_negative("beta", beta)
    mu = {}  # π̂_h for each h: [..., S, A]
    nu = {}  # ν̂_h for each h: [..., S, B]
    errors = []

    lower = zero_sum_table(model)  # V̲_h(s) as [H + 1, ..., S], with V̲_{H+1} = 0
    upper = zero_sum_table(model)  # V̄_h(s), with V̄_{H+1} = 0
    for h in reversed(range(sizes.horizon)):
        # In `Backup`, 0 picks the one reward r. Each side reads only its own part of `ahead`.
        ahead = lower[h + 1], upper[h + 1]

        # Estimate linear coefficients. `empirical_q` is each cell's mean of r^τ + V_{h+1}(x^τ).
        regression = ridge(phi, model.counts[..., h, :, :])  # Λ_h = Σ_τ φ^τ (φ^τ)ᵀ + I
        fit_lower = regression.fit(empirical_q(Backup(model, h, 0, Side.LOWER, *ahead)))  # φᵀw̲_h
        fit_upper = regression.fit(empirical_q(Backup(model, h, 0, Side.UPPER, *ahead)))  # φᵀw̄_h

        # Estimate Q-functions, as [..., S, A, B]. `project` is Π_{H−h+1}.
        gamma = penalty(regression, beta)  # Γ_h = β √(φᵀ Λ_h⁻¹ φ)
        q_lower = sizes.matrices(project(fit_lower - gamma, sizes, h))  # Q̲_h
        q_upper = sizes.matrices(project(fit_upper + gamma, sizes, h))  # Q̄_h

        # NE subroutine. The min-player of Q̄ is the row player of −Q̄ᵀ.
        no_weights = np.zeros(q_lower.shape)  # with these, `solver` solves a plain matrix game
        first = solver(q_lower, no_weights)
        second = solver(-q_upper.mT, no_weights.mT)
        mu[h] = first.mixes  # π̂_h, of (π̂_h, ν′_h) = NE(Q̲_h)
        nu[h] = second.mixes  # ν̂_h, of (π′_h, ν̂_h) = NE(Q̄_h)
        errors += [first.errors, second.errors]

        # Calculate V-functions. ν′ and π′ are best responses, so they earn the min and the max.
        lower[h] = np.vecmat(mu[h], q_lower).min(-1)  # V̲_h = E_{π̂,ν′} Q̲_h
        upper[h] = np.matvec(q_upper, nu[h]).max(-1)  # V̄_h = E_{π′,ν̂} Q̄_h
    return zero_sum_solution(mu, nu, lower, upper, errors)  # (π̂, ν̂)


@dataclass(frozen=True, eq=False)
class Ridge:
    """Ridge regression on the samples of one step, of which each cell has `counts` [..., S, J].

    Λ and w are never formed, as that would lose half the digits. The slides use them only through
    products φᵀ Λ⁻¹ φ′. So `whitened` [..., S, J, d] holds ψ = R⁻ᵀφ for each cell, where RᵀR = Λ,
    and such a product is ψ · ψ′. Beside the slides' formulas, for one state and three cells:

    >>> phi = np.array([[1, 0], [0.6, 0.8], [0, 1]])
    >>> counts = np.array([3, 2, 0])
    >>> means = np.array([0.5, 1, 0])
    >>> inverse = np.linalg.inv((phi.T * counts) @ phi + np.eye(2))  # Λ⁻¹
    >>> w = inverse @ phi.T @ (counts * means)
    >>> regression = ridge(phi[None], counts[None])
    >>> np.allclose(regression.fit(means[None]), phi @ w)
    True
    >>> np.allclose(regression.uncertainty, np.sqrt(np.diag(phi @ inverse @ phi.T)))
    True
    """

    counts: Array
    whitened: Array

    def fit(self, mean_targets: Array) -> Array:
        """φᵀw, where w = Λ⁻¹ Σ_τ φ^τ y^τ, from each cell's mean of y. Both are [..., S, J].

        The samples of a cell share their φ, so their y^τ add up to the count times the mean.
        Then φᵀw = ψ · Σ_τ ψ^τ y^τ.
        """
        sums = np.einsum("...sa,...sad->...d", self.counts * mean_targets, self.whitened)
        return np.asarray(np.einsum("...sad,...d->...sa", self.whitened, sums))

    @property
    def uncertainty(self) -> Array:
        """√(φᵀ Λ⁻¹ φ): [..., S, J]."""
        return np.asarray(np.linalg.norm(self.whitened, axis=-1))


def ridge(features: Array | None, counts: Array, regulariser: float = 1.0) -> Ridge | OneHotRidge:
    """The regression with Λ = Σ_τ φ^τ (φ^τ)ᵀ + λ I, for φ [S, J, d] or one-hot. PMVI has λ = 1."""
    if features is None:
        return OneHotRidge(counts, diagonal=counts + regulariser)
    return Ridge(counts, whiten(features, counts, regulariser))


def penalty(regression: Ridge | OneHotRidge, beta: float) -> Array:
    """The penalty term Γ = β √(φᵀ Λ⁻¹ φ): [..., S, J]."""
    return beta * regression.uncertainty


def pmvi_beta(dimension: int, horizon: int, episodes: float, delta: float) -> float:
    """β = 4 d H √log(2 d H K/p).

    The slides say only β = O(d H log(d H K/p)). This is within that order, but the root and the
    constants are not theirs.

    Args:
        dimension: The number d of features.
        horizon: The number H of steps.
        episodes: The number K of trajectories.
        delta: The failure probability p.
    """
    require_delta(delta)
    non_negative("episodes", episodes)
    log_term = math.log(2 * dimension * horizon * max(episodes, 1) / delta)
    return 4 * dimension * horizon * math.sqrt(log_term)


def one_hot_features(sizes: Sizes) -> Array:
    """The features that make any tabular game linear: [S, A, B, d], with d = S A B.

    Args:
        sizes: The game's sizes.
    """
    require_record("sizes", sizes)
    return np.eye(sizes.states * sizes.joint_actions).reshape(sizes.states, *sizes.actions, -1)
