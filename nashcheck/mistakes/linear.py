"""Mistakes in PMVI's regression and penalty."""

from typing import Any

from nashcheck.mistakes.base import Function, mistake
from reference_impl import Array, Backup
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
