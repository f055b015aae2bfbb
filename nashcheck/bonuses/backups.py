"""Several backups in one, so that a bonus works out only once what they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reference_impl import Array, Backup


@dataclass(frozen=True, eq=False)
class Backups(Backup):
    """One step's backups for next values [values, S], each of which belongs to a `player`.

    `side` holds signs [..., 1, 1], which are −1 for V̲ and 1 for V̄.
    """

    player: Array  # type: ignore[assignment]
    side: Array  # type: ignore[assignment]

    @cached_property
    def next_value(self) -> Array:
        return np.where(self.side[..., 0] < 0, self.next_lower, self.next_upper)
