"""The good events of Lemmas 6 and 19, and the paper's bonuses scaled until they only just hold.

Each `*_excess` is the largest |error|/bonus that its event ranges over: the event holds when
that is at most 1. With the paper's constants it is tiny, and any implication would pass.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import reference_impl as ref
from nashcheck.checking.cases import Case
from nashcheck.checking.events import calibrate, every_mix_excess, play_excess
from reference_impl import Array, Bonus, Dataset, Game, Model, Play, Sizes, Strategy
from reference_impl.classes import Full
from reference_impl.strategies import at_step


@dataclass(frozen=True, eq=False)
class Averages:
    """A dataset's own averages, as a `Model` that has no code in common with `ref.estimate`.

    Good events are about these. Were errors read from the reference's empirical game, a fault in it
    would only enlarge the calibrated bonus, and every implication would still hold.
    """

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


def zero_sum_excess(
    game: Game, model: Model, bonus: Bonus, strategies: ref.StrategyClass, run: ref.ZeroSumSolution
) -> Array:
    """The largest |error|/bonus [...] in Lemma 6's event G, with the values of SBMM's `run`."""
    ratios = []
    steps = range(game.sizes.horizon)
    for mixer, values in enumerate((run.lower, run.upper)):
        if isinstance(strategies, Full):
            ratios.append(every_mix_excess(game, model, bonus, values, mixer))
            continue
        for option in strategies.options(game.sizes, mixer):
            pair = ref.deviate(ref.uniform_strategy(game.sizes), mixer, option)
            plays = [Play(at_step(pair, h), deviator=1 - mixer) for h in steps]
            ratios.append(play_excess(game, model, bonus, plays, values))
    return np.asarray(np.max(ratios, axis=0))


def general_sum_excess(
    game: Game, model: Model, bonus: Bonus, strategy: Strategy, run_with: Bonus, deviations: bool
) -> Array:
    """The largest |error|/bonus [...] in Lemma 19's event, for one strategy.

    The values are those of Algorithms 2 and 3 with the bonus `run_with`. With `deviations` it is
    the larger event G+, which covers each (a_j, π_−j) too.
    """
    bounds = ref.evaluate(model, strategy, run_with)
    best = ref.optimistic_best_response(model, strategy, run_with) if deviations else None
    mixes = [at_step(strategy, h) for h in range(game.sizes.horizon)]
    ratios = []
    own = [Play(one) for one in mixes]
    for j in range(game.sizes.players):
        both = np.stack([bounds.lower[..., j], bounds.upper[..., j]])
        ratios.append(play_excess(game, model, bonus, own, both, j).max(0))
        if best is not None:
            plays = [Play(one, deviator=j) for one in mixes]
            ratios.append(play_excess(game, model, bonus, plays, best[..., j], j))
    return np.asarray(np.max(ratios, axis=0))


def calibrated_sbmm(case: Case) -> tuple[Bonus, ref.ZeroSumSolution]:
    """Eq. 4 scaled until G only just holds, and SBMM's answer with that bonus."""
    bonus = case.bonus(zero_sum=True)
    strategies = case.strategy_class
    averages = Averages(case.data)

    def attempt(scale: float) -> tuple[Array, ref.ZeroSumSolution]:
        run = ref.sbmm(case.model, ref.scaled(bonus, scale), strategies)
        return zero_sum_excess(case.game, averages, bonus, strategies, run), run

    scale, run = calibrate(attempt)
    return ref.scaled(bonus, scale), run


def calibrated_bonus(case: Case, *, deviations: bool = True) -> Bonus:
    """Eq. 13 scaled until Lemma 19's event, or G+, only just holds for the case's members."""
    bonus = case.bonus(zero_sum=False)
    members = ref.Finite(case.members).members(case.sizes)
    averages = Averages(case.data)

    def attempt(scale: float) -> tuple[Array, Bonus]:
        tried = ref.scaled(bonus, scale)
        excess = general_sum_excess(case.game, averages, bonus, members, tried, deviations)
        return excess.max(), tried

    return calibrate(attempt)[1]
