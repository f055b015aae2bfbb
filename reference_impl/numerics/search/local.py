"""The search as a whole: backward induction from several starts, and then a polish.

Both work on the unclipped surrogate. On thin data clipping can make another strategy much better,
so a second pass includes it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from reference_impl.backups import Bonus
from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.numerics.arguments import as_strategy, sizes_of
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.checks import InputError
from reference_impl.numerics.search.descent import minimise_stage
from reference_impl.numerics.search.objective import Stage, clipping, relaxed_surrogate, stage_at
from reference_impl.numerics.search.polish import polished
from reference_impl.strategies import Mixes, Strategy, stack_strategies, uniform_strategy

MOST_PURE_STARTS = 256

THIN = 0.05
"""Data count as thin once the unclipped surrogate exceeds this share of its range, m H."""


def local_search(
    model: Model, bonus: Bonus, starts: Sequence[Strategy] = (), seed: int = 0, polish: bool = True
) -> Strategy:
    """Candidates for SBSM along a first axis, sorted by unclipped surrogate.

    They include the uniform strategy and `starts`, so SBSM is never worse than any of those.
    The polish takes time quadratic in S, and the rest linear.
    """
    sizes = sizes_of(model)
    given = [as_strategy(sizes, one, f"starts[{k}]") for k, one in enumerate(starts)]
    if model.counts.ndim > 3:
        raise InputError("the local search takes one dataset at a time, not a batch")

    def searched(using: Bonus, also: Sequence[Strategy] = ()) -> list[Strategy]:
        firsts = [stage_by_stage(model, using, np.random.default_rng(seed)), *also]
        return [*firsts, *(polished(model, using, one) for one in firsts if polish)]

    def unclipped(found: Sequence[Strategy]) -> Array:
        return relaxed_surrogate(model, bonus, stack_strategies(found), 0)

    found = [*searched(bonus, given), uniform_strategy(sizes)]
    if unclipped(found).min() > THIN * sizes.players * sizes.horizon:
        found += searched(clipping(bonus))
    return stack_strategies([found[k] for k in np.argsort(unclipped(found), kind="stable")])


def stage_by_stage(model: Model, bonus: Bonus, rng: Generator) -> Strategy:
    """Backward induction on each stage's own surrogate, from uniform, pure and random starts."""
    sizes = model.sizes
    tries = 32 if sizes.horizon == 1 else 6
    lower = upper = [np.zeros(sizes.states)] * sizes.players
    chosen = []
    for h in reversed(range(sizes.horizon)):
        starts = [rng.dirichlet([0.5] * count, (tries, sizes.states)) for count in sizes.actions]
        stage = stage_at(model, bonus, h, lower, upper)
        for start, pure in zip(starts, best_pure(stage, sizes, rng), strict=True):
            start[0] = 1 / start.shape[-1]
            start[1] = pure
        chosen.append(minimise_stage(stage, starts))
        lower, upper = stage.bounds(chosen[-1])
    return stack_strategies(chosen[::-1])


def best_pure(stage: Stage, sizes: Sizes, rng: Generator) -> Mixes:
    """In each state, the best joint action, or of many the best of a sample: [S, A_j]."""
    tried = np.unravel_index(rng.permutation(sizes.joint_actions)[:MOST_PURE_STARTS], sizes.actions)
    pure = [np.eye(count)[own] for count, own in zip(sizes.actions, tried, strict=True)]
    gains = stage.gains([part[:, None] for part in pure], slice(None))
    best = np.sum([gain.max(-1) for gain in gains], axis=0).argmin(0)
    return [part[best] for part in pure]
