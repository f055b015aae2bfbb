"""Proposition 6's method for any step size. The reference's version picks its own."""

import numpy as np
from scipy.optimize import brentq


def averaged_iterate(payoffs, weights, steps, step_size):
    """The mean iterate of projected gradient ascent from the uniform mix.

    It maximises min_b μ · payoffs[:, b] − ‖μ ∘ weights[:, b]‖ over the mixes μ.
    """
    iterates = [np.full(len(payoffs), 1 / len(payoffs))]
    while len(iterates) < steps:
        mu = iterates[-1]
        norms = np.sqrt(mu**2 @ weights**2)
        b = (mu @ payoffs - norms).argmin()
        gradient = payoffs[:, b] - weights[:, b] ** 2 * mu / (norms[b] or 1)
        iterates.append(_projected(mu + step_size * gradient))
    return np.asarray(np.mean(iterates, axis=0))


def _projected(point):
    """The mix that is nearest to the point, in the ℓ2 norm."""
    top = point.max()
    level = brentq(lambda t: (point - t).clip(0).sum() - 1, top - 2, top, xtol=1e-15)
    return (point - level).clip(0)
