"""Mistakes in PMVI's regression and penalty."""

from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, mistake
from reference_impl import Array, Backup, Cone, Margin, Model, cone_program, sbmm
from reference_impl.backups import empirical_q
from reference_impl.numerics.arguments import as_features
from reference_impl.pmvi import Ridge, penalty, pmvi, ridge


@mistake("a penalty Γ with the wrong sign", penalty)
def penalty_sign_flipped(true: Function, regression: Ridge, beta: float) -> Any:
    return true(regression, -beta)


@mistake("a penalty Γ that is never applied", penalty)
def penalty_dropped(true: Function, regression: Ridge, beta: float) -> Any:
    return true(regression, 0)


@mistake("a ridge penalty of 2 where 1 belongs", ridge)
def ridge_doubled(true: Function, features: Array, counts: Array) -> Any:
    return true(features, counts, regulariser=2)


@mistake("a regression that counts each seen cell once", ridge)
def cells_counted_once(true: Function, features: Array, counts: Array) -> Any:
    return true(features, counts.clip(0, 1))


@mistake("a penalty Γ that lacks its square root", penalty)
def penalty_root_dropped(true: Function, regression: Ridge, beta: float) -> Any:
    return true(regression, beta * regression.uncertainty)


@mistake("a regression that keeps only the diagonal of Λ", ridge)
def covariance_diagonal(true: Function, features: Array, counts: Array) -> Any:
    diagonal = 1 + np.einsum("...sa,sad->...d", counts, features**2)
    return Ridge(counts, features / np.sqrt(diagonal)[..., None, None, :])


@mistake("features that are rescaled to length 1", ridge)
def features_normalised(true: Function, features: Array, counts: Array) -> Any:
    return true(features / np.linalg.norm(features, axis=-1, keepdims=True).clip(1e-12), counts)


@mistake("a Q that is not clipped before its matrix game is solved", pmvi)
def q_not_clipped(
    true: Function, model: Model, features: Array, beta: float, solver: Function = cone_program
) -> Any:
    """Run SBMM, which clips only after it solves, with the bonus that turns its Q into φᵀw ∓ Γ."""
    phi = as_features(model.sizes, features)

    def bonus(backup: Backup) -> Margin:
        regression = ridge(phi, backup.counts)
        q = empirical_q(backup)
        linear = backup.side * (regression.fit(q) - q) + penalty(regression, beta)
        return Margin(Cone(np.zeros_like(linear), linear), unseen=0)

    return sbmm(model, bonus, solver=solver)


@mistake("a min-player who comes from the lower game", pmvi)
def lower_game_for_both(
    true: Function, model: Model, features: Array, beta: float, solver: Function = cone_program
) -> Any:
    games = []  # at each step, Q̲ and then −Q̄ᵀ

    def on_lower_game(payoffs: Array, weights: Array) -> Any:
        games.append(payoffs)
        return solver(payoffs if len(games) % 2 else -games[-2].mT, weights)

    solution = true(model, features, beta, on_lower_game)
    return replace(solution, upper=solution.lower)
