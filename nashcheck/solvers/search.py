"""The reference's local search, with its two inner methods replaced by batched ones.

That search lowers the unclipped surrogate. On thin data, clipping can make another strategy much
better, so a second search then lowers the clipped surrogate itself.
"""

from collections.abc import Sequence

import numpy as np

from nashcheck.solvers.polish import polish_by_chain_rule
from nashcheck.solvers.stages import all_states_at_once
from reference_impl import Array, Backup, Bonus, Margin, Model, Play, Strategy, local_search
from reference_impl.algorithms.local_search import Polisher, StageMinimiser, relaxed_surrogate
from reference_impl.backups import project, stage_value

THIN = 0.05
"""Data count as thin once the unclipped surrogate exceeds this share of its range, m H."""


def fast_search(
    model: Model,
    bonus: Bonus,
    starts: Sequence[Strategy] = (),
    seed: int = 0,
    minimise: StageMinimiser = all_states_at_once,
    polish: Polisher = polish_by_chain_rule,
) -> Strategy:
    """Candidates for SBSM along a first axis, in time linear in H and in S.

    The first has the least unclipped surrogate, so it wins where all certificates are vacuous.
    """
    found = local_search(model, bonus, starts, seed, minimise, polish)
    unclipped = relaxed_surrogate(model, bonus, [part[0] for part in found], 0)
    if unclipped <= THIN * model.sizes.players * model.sizes.horizon:
        return found
    more = local_search(model, clipping(bonus), (), seed, minimise, polish)
    return [np.concatenate(parts) for parts in zip(found, more, strict=True)]


def clipping(bonus: Bonus) -> Bonus:
    """`bonus`, cut short where it would take a value out of [0, H − h + 1]."""

    def margin(backup: Backup) -> Margin:
        value = stage_value(backup, bonus)

        def width(play: Play) -> Array:
            mean = play.mean(value.q)
            bound = project(mean + value.side * value.width(play), backup.model.sizes, backup.step)
            return np.asarray(value.side * (bound - mean))

        return Margin(width, value.q)

    return margin
