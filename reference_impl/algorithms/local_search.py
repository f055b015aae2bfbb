"""A local search for the surrogate's minimiser over the full class. The paper leaves this open.

Backward induction minimises each stage's surrogate from several starts; then all stages are
polished together. Both work on the unclipped surrogate, as the clipped one is flat when vacuous.
On thin data clipping can make another strategy much better, so a second pass includes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from reference_impl.arrays import Array, InputError
from reference_impl.backups import Backup, Bonus, Margin, Side, StageValue, project, stage_value
from reference_impl.empirical import Model, sizes_of
from reference_impl.games import Sizes
from reference_impl.solvers.descent import descend, minimise_maxima
from reference_impl.strategies import (
    Mixes,
    Play,
    Strategy,
    as_strategy,
    at_step,
    stack_strategies,
    uniform_strategy,
)

TEMPERATURES = (0.02, 0.004, 0.0008)
"""The polish softens the best response's maximum by these amounts in turn."""

MOST_PURE_STARTS = 256

THIN = 0.05
"""Data count as thin once the unclipped surrogate exceeds this share of its range, m H."""


@dataclass(frozen=True, eq=False)
class Stage:
    """Each player's pessimistic and optimistic value at one step, as functions of the play."""

    pessimistic: Sequence[StageValue]
    optimistic: Sequence[StageValue]

    def bounds(self, mixes: Mixes, temperature: float = 0.0) -> tuple[list[Array], list[Array]]:
        """Each player's V̲^π and V̄^{*,π_−j} [..., S], unclipped, with the maximum softened."""
        play = Play(mixes)
        by_action = [value(Play(mixes, j)) for j, value in enumerate(self.optimistic)]
        lower = [value(play)[..., 0] for value in self.pessimistic]
        return lower, [soft_maximum(options, temperature) for options in by_action]

    def gains(self, mixes: Mixes, states: slice | Array) -> list[Array]:
        """V̄_j(s, a_j) − V̲_j(s) for each player, in the given states: [..., S, A_j]."""
        play = Play(mixes, states=states)
        pairs = enumerate(zip(self.pessimistic, self.optimistic, strict=True))
        return [upper(Play(mixes, j, states)) - lower(play) for j, (lower, upper) in pairs]


StageMinimiser = Callable[[Stage, Mixes], Mixes]
"""From starts [K, S, A_j], finds mixes [S, A_j] with a low Σ_j max over a_j of the gains."""

Polisher = Callable[[Model, Bonus, Strategy], Strategy]


def soft_maximum(options: Array, temperature: float) -> Array:
    if temperature == 0:
        return np.asarray(options.max(-1))
    return np.asarray(temperature * np.logaddexp.reduce(options / temperature, axis=-1))


def stage_at(
    model: Model, bonus: Bonus, step: int, lower: Sequence[Array], upper: Sequence[Array]
) -> Stage:
    """The stage whose next step has these bounds, one array [..., S] for each player."""
    players = range(model.sizes.players)
    pessimistic, optimistic = (
        [stage_value(Backup(model, step, j, side, lower[j], upper[j]), bonus) for j in players]
        for side in (Side.LOWER, Side.UPPER)
    )
    return Stage(pessimistic, optimistic)


def relaxed_surrogate(model: Model, bonus: Bonus, strategy: Strategy, temperature: float) -> Array:
    """The surrogate with no clipping and a softened maximum: [...]."""
    lower = upper = [np.zeros(model.sizes.states)] * model.sizes.players
    for h in reversed(range(model.sizes.horizon)):
        stage = stage_at(model, bonus, h, lower, upper)
        lower, upper = stage.bounds(at_step(strategy, h), temperature)
    return np.asarray((np.sum(upper, axis=0) - np.sum(lower, axis=0)) @ model.start)


def each_state_by_slsqp(stage: Stage, starts: Mixes) -> Mixes:
    """Minimise one state at a time, and keep the best of its starts."""

    def best_in(state: int) -> Mixes:
        here = slice(state, state + 1)
        tried: list[Mixes] = [[start[k, here] for start in starts] for k in range(len(starts[0]))]
        tried += [minimise_maxima(lambda mixes: stage.gains(mixes, here), one) for one in tried]
        return min(tried, key=lambda mixes: sum(gain.max() for gain in stage.gains(mixes, here)))

    by_state = [best_in(state) for state in range(starts[0].shape[1])]
    return [np.concatenate(parts) for parts in zip(*by_state, strict=True)]


def polish_by_differences(model: Model, bonus: Bonus, strategy: Strategy) -> Strategy:
    """Descend the relaxed surrogate in all stages at once, as the temperature falls."""
    for temperature in TEMPERATURES:
        objective = partial(relaxed_surrogate, model, bonus, temperature=temperature)
        strategy = descend(objective, strategy)
    return strategy


def best_pure(stage: Stage, sizes: Sizes, rng: Generator) -> Mixes:
    """In each state, the best joint action, or of many the best of a sample: [S, A_j]."""
    tried = np.unravel_index(rng.permutation(sizes.joint_actions)[:MOST_PURE_STARTS], sizes.actions)
    pure = [np.eye(count)[own] for count, own in zip(sizes.actions, tried, strict=True)]
    gains = stage.gains([part[:, None] for part in pure], slice(None))
    best = np.sum([gain.max(-1) for gain in gains], axis=0).argmin(0)
    return [part[best] for part in pure]


def stage_by_stage(
    model: Model, bonus: Bonus, minimise: StageMinimiser, rng: Generator
) -> Strategy:
    """Backward induction on each stage's own surrogate, from uniform, pure and random starts."""
    sizes = model.sizes
    tries = 32 if sizes.horizon == 1 else 6
    lower = upper = [np.zeros(sizes.states)] * sizes.players
    chosen = []
    for h in reversed(range(sizes.horizon)):
        starts = [rng.dirichlet([0.5] * count, (tries, sizes.states)) for count in sizes.actions]
        stage = stage_at(model, bonus, h, lower, upper)
        for start, pure in zip(starts, best_pure(stage, sizes, rng), strict=True):
            start[0], start[1] = 1 / start.shape[-1], pure
        chosen.append(minimise(stage, starts))
        lower, upper = stage.bounds(chosen[-1])
    return stack_strategies(chosen[::-1])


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


def local_search(
    model: Model,
    bonus: Bonus,
    starts: Sequence[Strategy] = (),
    seed: int = 0,
    minimise: StageMinimiser = each_state_by_slsqp,
    polish: Polisher = polish_by_differences,
) -> Strategy:
    """Candidates for SBSM along a first axis, sorted by unclipped surrogate.

    They include the uniform strategy and `starts`, so SBSM is never worse than any of those.
    """
    sizes, given = sizes_of(model), enumerate(starts)
    if model.counts.ndim > 3:
        raise InputError("the local search takes one dataset at a time, not a batch")

    def searched(using: Bonus, also: Sequence[Strategy] = ()) -> list[Strategy]:
        firsts = [stage_by_stage(model, using, minimise, np.random.default_rng(seed)), *also]
        return [*firsts, *(polish(model, using, one) for one in firsts)]

    def unclipped(found: Sequence[Strategy]) -> Array:
        return relaxed_surrogate(model, bonus, stack_strategies(found), 0)

    found = searched(bonus, [as_strategy(sizes, one, f"starts[{k}]") for k, one in given])
    found.append(uniform_strategy(sizes))
    if unclipped(found).min() > THIN * sizes.players * sizes.horizon:
        found += searched(clipping(bonus))
    return stack_strategies([found[k] for k in np.argsort(unclipped(found), kind="stable")])
