"""Products φᵀ Λ⁻¹ φ′ without forming Λ, which would lose half the digits."""

import math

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
