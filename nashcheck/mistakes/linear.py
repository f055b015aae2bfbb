"""Mistakes in PMVI's regression and penalty."""

from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.controls import Function, mistake
from reference_impl import Array, Backup, Side, backups
from reference_impl.algorithms import pmvi


@mistake("a penalty Γ with the wrong sign", pmvi.penalised_q)
def penalty_sign_flipped(true: Function, backup: Backup, fit: pmvi.Ridge, beta: float) -> Any:
    return true(backup, fit, -beta)


@mistake("a penalty Γ that is never applied", pmvi.penalised_q)
def penalty_dropped(true: Function, backup: Backup, fit: pmvi.Ridge, beta: float) -> Any:
    return true(backup, fit, 0)


@mistake("a ridge penalty of 2 where 1 belongs", pmvi.ridge)
def ridge_doubled(true: Function, features: Array, counts: Array) -> Any:
    return true(features, counts, penalty=2)


@mistake("a regression that counts each seen cell once", pmvi.ridge)
def cells_counted_once(true: Function, features: Array, counts: Array) -> Any:
    return true(features, counts.clip(0, 1))


@mistake("a penalty Γ that lacks its square root", pmvi.penalised_q)
def penalty_root_dropped(true: Function, backup: Backup, fit: pmvi.Ridge, beta: float) -> Any:
    return true(backup, fit, beta * fit.uncertainty)


@mistake("a regression that keeps only the diagonal of Λ", pmvi.ridge)
def covariance_diagonal(true: Function, features: Array, counts: Array) -> Any:
    diagonal = 1 + np.einsum("...sa,sad->...d", counts, features**2)
    return pmvi.Ridge(counts, features / np.sqrt(diagonal)[..., None, None, :])


@mistake("features that are rescaled to length 1", pmvi.ridge)
def features_normalised(true: Function, features: Array, counts: Array) -> Any:
    return true(features / np.linalg.norm(features, axis=-1, keepdims=True).clip(1e-12), counts)


@mistake("a Q that is not clipped before its matrix game is solved", pmvi.penalised_q)
def q_not_clipped(true: Function, backup: Backup, fit: pmvi.Ridge, beta: float) -> Any:
    q = fit.fit(backups.empirical_q(backup)) + backup.side * beta * fit.uncertainty
    return q.reshape(*q.shape[:-1], *backup.model.sizes.actions)


@mistake("a min-player who comes from the lower game", pmvi.penalised_q)
def lower_game_for_both(true: Function, backup: Backup, fit: pmvi.Ridge, beta: float) -> Any:
    return true(replace(backup, side=Side.LOWER), fit, beta)
