"""The strategies that an estimate misleads most, relative to their standard errors.

For cell errors e and counts n, a strategy's normalised error is Σ π e/√(Σ π²/n).
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from reference_impl import Array, joint
from reference_impl.numerics.arrays import divide
from reference_impl.strategies import Mixes

STARTS, SWEEPS = 24, 12


def normalised_error(errors: Array, counts: Array, mixes: Mixes) -> Array:
    """Of K product strategies [..., K, A_j], for errors and counts [..., J]: [..., K]."""
    tables = _tables(errors, counts)
    half = len(mixes) // 2
    sums = (_given(tables, _powers(mixes[half:])) * joint(_powers(mixes[:half]))).sum(-1)
    return divide(sums[..., 0], np.sqrt(sums[..., 1]))


def worst_correlated(errors: Array, counts: Array) -> Array:
    """The supremum over all distributions on joint actions, by Cauchy–Schwarz: [...]."""
    scores = errors * np.sqrt(counts)
    return np.asarray(np.linalg.norm(scores.clip(0), axis=-1) + scores.max(-1).clip(max=0))


def worst_products(
    errors: Array, counts: Array, actions: Sequence[int], rng: Generator, starts: int = STARTS
) -> Mixes:
    """Local maxima [..., starts, A_j] over product strategies, by exact steps for one player.

    The best of them is a lower bound on the supremum.
    """
    mixes = [rng.dirichlet(np.full(count, 0.5), (*errors.shape[:-1], starts)) for count in actions]
    tables, powers = _tables(errors, counts), _powers(mixes)
    for _ in range(SWEEPS):
        powers = _sweep(tables, powers)
    return [power[..., 0, :] for power in powers]


def _tables(errors: Array, counts: Array) -> Array:
    """e and 1/n, to go with π and π²: [..., 1, 2, J]."""
    return np.stack([errors, divide(1.0, counts)], axis=-2)[..., None, :, :]


def _powers(mixes: Mixes) -> list[Array]:
    """Each π_j beside its square: [..., K, 2, A_j]."""
    return [np.stack([mix, mix**2], axis=-2) for mix in mixes]


def _given(tables: Array, powers: Sequence[Array], *, first: bool = False) -> Array:
    """The tables with their last players summed out, or their first ones."""
    weights = joint(powers)
    if first:
        square = tables.reshape(*tables.shape[:-1], weights.shape[-1], -1)
        return np.asarray(weights[..., None, :] @ square)[..., 0, :]
    square = tables.reshape(*tables.shape[:-1], -1, weights.shape[-1])
    return np.asarray(square @ weights[..., None])[..., 0]


def _sweep(tables: Array, powers: Sequence[Array]) -> list[Array]:
    """Improve each player in turn. Halving the players makes that two passes over J, not m."""
    if len(powers) == 1:
        return _powers([_best_mix(tables[..., 0, :], tables[..., 1, :])])
    half = len(powers) // 2
    early = _sweep(_given(tables, powers[half:]), powers[:half])
    return early + _sweep(_given(tables, early, first=True), powers[half:])


def _best_mix(linear: Array, quadratic: Array) -> Array:
    """The mix with the most of linear·x/√(quadratic·x²); pure if no entry is positive."""
    quadratic = quadratic + np.finfo(float).tiny
    weights, scores = linear.clip(0) / quadratic, linear / np.sqrt(quadratic)
    weights = np.where(weights.any(-1, keepdims=True), weights, scores == scores.max(-1)[..., None])
    return np.asarray(weights / weights.sum(-1, keepdims=True))
