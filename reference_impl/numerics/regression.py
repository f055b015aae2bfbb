"""PMVI's regression without the matrix Λ, which would lose half the digits, and can be huge."""

import math
from dataclasses import dataclass

import numpy as np

from reference_impl.numerics.arrays import Array


def whiten(features: Array, counts: Array, regulariser: float) -> Array:
    """ψ = R⁻ᵀφ [..., S, J, d], where RᵀR = Λ = Σ n φφᵀ + λ I, for φ [S, J, d] and n [..., S, J].

    R is the triangle of a QR factorisation of the rows √n φ, with √λ I beneath them.
    """
    batch = counts.shape[:-2]
    dimension = features.shape[-1]
    rows = (np.sqrt(counts)[..., None] * features).reshape(*batch, -1, dimension)
    prior = math.sqrt(regulariser) * np.eye(dimension)
    stacked = np.concatenate([rows, np.broadcast_to(prior, batch + prior.shape)], axis=-2)
    return np.asarray(features @ np.linalg.inv(np.linalg.qr(stacked, mode="r"))[..., None, :, :])


@dataclass(frozen=True, eq=False)
class OneHotRidge:
    """`pmvi.Ridge` for one-hot features. Λ is then diagonal, with one entry for each cell."""

    counts: Array
    diagonal: Array

    def fit(self, mean_targets: Array) -> Array:
        return np.asarray(self.counts * mean_targets / self.diagonal)

    @property
    def uncertainty(self) -> Array:
        return np.asarray(1 / np.sqrt(self.diagonal))
