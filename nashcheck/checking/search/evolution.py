"""An evolution strategy that learns the shape of a smooth peak: matrix adaptation (MA-ES).

It is the simpler form of CMA-ES that Beyer and Sendhoff give, and needs no eigendecomposition.
"""

import math
from collections.abc import Sequence
from random import Random

import numpy as np

from reference_impl import Array

MOST_CORRELATED = 20
"""With more unknowns than this, it learns a scale for each and no correlations."""


class Evolution:
    """Proposes generations of points around `origin`, and moves towards the highest of each."""

    def __init__(self, origin: Array, spread: float, random: Random) -> None:
        size = len(origin)
        self.rng = np.random.default_rng(random.getrandbits(64))
        self.mean, self.spread = origin, spread
        self.population = 4 + int(3 * math.log(size + 1))
        weights = np.log((self.population + 1) / 2 / np.arange(1, self.population // 2 + 1))
        self.weights = weights / weights.sum()
        self.parents = parents = 1 / (self.weights @ self.weights)
        self.is_diagonal = size > MOST_CORRELATED
        self.shape = np.ones(size) if self.is_diagonal else np.eye(size)
        self.path = np.zeros(size)
        haste = (size + 2) / 3 if self.is_diagonal else 1
        self.path_rate = (parents + 2) / (size + parents + 5)
        self.rank_one_rate = haste * 2 / ((size + 1.3) ** 2 + parents)
        self.rank_many_rate = (
            haste * 2 * (parents - 1.75 + 1 / parents) / ((size + 2) ** 2 + parents)
        )

    def ask(self) -> Array:
        """The next generation, with one point in each row."""
        self.noise = self.rng.standard_normal((self.population, len(self.mean)))
        self.steps = self.noise * self.shape if self.is_diagonal else self.noise @ self.shape.T
        return np.asarray(self.mean + self.spread * self.steps)

    def tell(self, heights: Sequence[float]) -> None:
        """Learn from the heights of the last generation's points."""
        best = np.argsort(-np.array(heights), kind="stable")[: len(self.weights)]
        noise, rate, size = self.noise[best], self.path_rate, len(self.mean)
        self.mean = self.mean + self.spread * (self.weights @ self.steps[best])
        pull = math.sqrt(self.parents * rate * (2 - rate))
        self.path = path = (1 - rate) * self.path + pull * (self.weights @ noise)
        one, many = self.rank_one_rate / 2, self.rank_many_rate / 2
        if self.is_diagonal:
            self.shape *= 1 - one - many + one * path**2 + many * (self.weights @ noise**2)
        else:
            learnt = one * np.outer(path, path) + many * (noise.T * self.weights) @ noise
            self.shape = (1 - one - many) * self.shape + self.shape @ learnt
        growth = rate / (1 + rate) * (math.sqrt(path @ path / size) - 1)
        self.spread = min(self.spread * math.exp(min(growth, 1)), 1e3)
