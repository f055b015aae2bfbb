"""The empirical game (eq. 1 and 10): all that an algorithm may know about the data."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reference_impl.datasets import Dataset
from reference_impl.games import Sizes
from reference_impl.numerics.arrays import Array, divide, expectation
from reference_impl.numerics.validation import require_record


class Model(Protocol):
    """An empirical game. P̂ shows only through `expected_next`, so it may be stored sparsely."""

    @property
    def sizes(self) -> Sizes: ...

    @property
    def counts(self) -> Array:
        """n_h(s, a): [..., H, S, J]."""

    @property
    def samples(self) -> Array:
        """n_h, the number of tuples at each step: [..., H]."""

    @property
    def rewards(self) -> Array:
        """r̂, which is 0 on unplayed cells: [..., H, S, J, m]."""

    @property
    def start(self) -> Array:
        """The distribution of the first state: [S]. In the papers it is always s_1."""

    def expected_next(self, step: int, value: Array) -> Array:
        """⟨P̂_h(s, a), V⟩, which is 0 on unplayed cells: [..., S] to [..., S, J]."""


@dataclass(frozen=True, eq=False)
class EmpiricalGame:
    """A `Model` on dense arrays; `transitions` is P̂ [..., H, S, J, S]."""

    sizes: Sizes
    counts: Array
    samples: Array
    rewards: Array
    transitions: Array
    start: Array

    def expected_next(self, step: int, value: Array) -> Array:
        return expectation(self.transitions[..., step, :, :, :], value)


def estimate(data: Dataset) -> EmpiricalGame:
    """Eq. 1 and 10: r̂ and P̂ are each cell's averages where n_h(s, a) > 0, and 0 elsewhere.

        r̂_{h,j}(s, a) = (the sum of player j's rewards in the cell) / n_h(s, a)
        P̂_h(s′ | s, a) = (how often the cell led to s′) / n_h(s, a)

    Args:
        data: A dataset, or a batch of them.

    A lone player's first action has paid 3 in 4 tries, and the second is unplayed:

    >>> from reference_impl import from_counts
    >>> model = estimate(from_counts([[[[4], [0]]]], [[[[3], [0]]]]))
    >>> model.rewards.ravel(), model.transitions.ravel()
    (array([0.75, 0.  ]), array([1., 0.]))
    """
    require_record("data", data)
    counts = data.counts
    return EmpiricalGame(
        sizes=data.sizes,
        counts=counts,
        samples=counts.sum(axis=(-2, -1)),
        rewards=divide(data.reward_sums, counts[..., None]),
        transitions=divide(data.next_counts, counts[..., None]),
        start=np.where(np.arange(data.sizes.states) == data.initial_state, 1.0, 0.0),
    )


def fewest_samples(model: Model) -> Array:
    """The paper's n where it divides: the least n_h, and at least 1. [...]

    The paper has n samples at every step. If steps differ, this choice makes the bonus larger.
    """
    fewest: Array = np.maximum(model.samples.min(-1), 1)
    return fewest


def most_samples(model: Model) -> Array:
    """The paper's n inside a logarithm: the greatest n_h, and at least 1. [...]"""
    most: Array = model.samples.max(-1, initial=1)
    return most
