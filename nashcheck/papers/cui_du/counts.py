"""A dataset's own averages. Good events are about these, and not about what an algorithm read.

Were errors read from the reference's empirical game, a fault in it would only enlarge the
calibrated bonus, and every implication would still hold.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reference_impl import Array, Dataset, Sizes


@dataclass(frozen=True, eq=False)
class Averages:
    """A `Model` that shares no code with `reference_impl.estimate`."""

    data: Dataset

    @property
    def sizes(self) -> Sizes:
        return self.data.sizes

    @cached_property
    def counts(self) -> Array:
        return np.asarray(self.data.next_counts.sum(-1))

    @cached_property
    def samples(self) -> Array:
        return np.asarray(self.counts.sum(axis=(-2, -1)))

    @cached_property
    def rewards(self) -> Array:
        return np.asarray(self.data.reward_sums / self.counts.clip(1)[..., None])

    @property
    def start(self) -> Array:
        return np.asarray(np.eye(self.sizes.states)[self.data.initial_state])

    def expected_next(self, step: int, value: Array) -> Array:
        totals = np.einsum("...sat,...t->...sa", self.data.next_counts[..., step, :, :, :], value)
        return np.asarray(totals / self.counts[..., step, :, :].clip(1))
