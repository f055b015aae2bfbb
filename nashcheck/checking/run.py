"""What one pass of a check is given."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nashcheck.checking.search.choices import Recipe
from nashcheck.claims.evidence import Witness
from nashcheck.claims.papers import QUICK_CASES
from nashcheck.reproducibility import Profile, seed_of

TRIALS = {Profile.QUICK: 400, Profile.FULL: 4000}


@dataclass(frozen=True)
class Run:
    """One pass of a check: the real one, or that of a control.

    A sampled check draws `trials` datasets with `rng`. A search replays the stored `worst_case`,
    draws `cases` non-vacuous ones, and then optimises for `evaluations` or until the `deadline`.
    A refutation that is given a `witness` runs on it, and not on its own.
    """

    profile: Profile
    seed: int
    name: str = ""
    is_control: bool = False
    cases: int = QUICK_CASES
    evaluations: float = 0
    deadline: float = math.inf
    worst_case: Recipe | None = None
    datasets: int | None = None
    witness: Witness | None = None

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(seed_of(self.seed, self.name))

    @property
    def trials(self) -> int:
        """How many independent datasets a sampled check should draw."""
        return self.datasets or TRIALS[self.profile]
