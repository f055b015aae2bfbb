"""Whether a log contradicts the range that is declared for an episode's remaining rewards."""

import numpy as np

from nashcheck.logs.reading.labels import Labels
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.totals import CUT_OFF, ENDED, Totals
from reference_impl import InputError

ROUNDING = 1e-6
"""The share of the range by which a sum may pass it, as single-precision rewards do."""


def require_returns(totals: Totals, labels: Labels, layout: Layout, first_step: int) -> None:
    """Refuse if some chain of the logged transitions must pay a total outside the range.

    The state is Markov, so each such chain is possible, whether or not one episode took it. Where
    the log does not say how a chain goes on, the rest pays whatever suits the range best.
    """
    low, high = layout.return_range
    lowest_reward, highest_reward = layout.reward_range
    sizes = labels.sizes
    step, state, _ = np.unravel_index(totals.cells, sizes.cells)
    edges = np.searchsorted(step, np.arange(sizes.horizon + 1))
    # With the sign turned, the check of the low end is that of the high end.
    for side, rewards, end, other_end, least_reward in (
        (1, totals.most, high, low, lowest_reward),
        (-1, totals.least, low, high, -highest_reward),
    ):
        # The last two places serve the successors CUT_OFF and ENDED, which are −2 and −1.
        furthest = np.zeros((sizes.states - CUT_OFF, rewards.shape[1]))
        for h in reversed(range(sizes.horizon)):
            rows = slice(edges[h], edges[h + 1])
            paid = side * rewards[rows] + furthest[totals.successors[rows]]
            least_rest = max(side * other_end, (sizes.horizon - h) * least_reward)
            furthest[:ENDED] = min(least_rest, 0)
            furthest[state[rows]] = -np.inf
            np.maximum.at(furthest, state[rows], paid)
            is_beyond = furthest[state[rows]] > side * end + ROUNDING * (high - low)
            for row, j in np.argwhere(is_beyond)[:1]:
                s = state[rows][row]
                raise InputError(
                    f"--return-range is {low:.15g} {high:.15g}, but from step {h + first_step} in "
                    f"the state {labels.states[s]!r} the transitions can pay {labels.players[j]!r} "
                    f"{side * furthest[s, j] + 0:.9g} in all. The range must hold from every step "
                    "on, and the state must hold all that limits what is still to be paid"
                )
