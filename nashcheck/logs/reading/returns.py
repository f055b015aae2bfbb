"""Whether a log contradicts the range that is declared for an episode's remaining rewards."""

import numpy as np

from nashcheck.logs.reading.labels import Labels
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.totals import CUT_OFF, Totals
from reference_impl import InputError

ROUNDING = 1e-6
"""The share of the range by which a sum may pass it, as single-precision rewards do."""


def require_returns(totals: Totals, labels: Labels, layout: Layout, first_step: int) -> None:
    """Refuse if some chain of the transitions, followed to its end, pays a total outside the range.

    The state is Markov, so each such chain is possible, whether or not one episode took it.
    """
    assert layout.return_range
    low, high = layout.return_range
    sizes = labels.sizes
    step, state, _ = np.unravel_index(totals.cells, sizes.cells)
    edges = np.searchsorted(step, np.arange(sizes.horizon + 1))
    for side, rewards, end in ((1, totals.most, high), (-1, totals.least, low)):
        # The last two places serve the successors CUT_OFF and ENDED, which are −2 and −1.
        nothing_known = np.full((sizes.states - CUT_OFF, rewards.shape[1]), -np.inf)
        nothing_known[-1] = 0
        furthest = nothing_known
        for h in reversed(range(sizes.horizon)):
            rows = slice(edges[h], edges[h + 1])
            paid = side * rewards[rows] + furthest[totals.successors[rows]]
            furthest = nothing_known.copy()
            np.maximum.at(furthest, state[rows], paid)
            for s, j in np.argwhere(furthest[:CUT_OFF] > side * end + ROUNDING * (high - low))[:1]:
                raise InputError(
                    f"--return-range is {low:.15g} {high:.15g}, but from step {h + first_step} in "
                    f"the state {labels.states[s]!r} the transitions can pay {labels.players[j]!r} "
                    f"{side * furthest[s, j] + 0:.9g} in all. The range must hold from every step "
                    "on, and the state must hold all that limits what is still to be paid"
                )
