"""The papers' good events, computed exactly, and bonuses calibrated to only just satisfy them.

Each `*_excess` is the largest |error|/bonus that its event ranges over: the event holds when
that is at most 1. With the papers' constants it is tiny, and any implication would pass.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

import reference_impl as ref
from nashcheck.checking.cases import Case
from reference_impl import Array, Backup, Bonus, Cone, Game, Model, Play, Side, Strategy
from reference_impl.algorithms.pmvi import as_features, ridge
from reference_impl.arrays import divide
from reference_impl.classes import Full
from reference_impl.strategies import at_step

T = TypeVar("T")


def after(step: int, values: Array) -> Array:
    """V_{h+1} [..., S] from values [..., H, S]; it is 0 after the last step."""
    last = step + 1 == values.shape[-2]
    return np.zeros_like(values[..., 0, :]) if last else values[..., step + 1, :]


def true_q(game: Game, step: int, values: Array, player: int = 0) -> Array:
    """r + ⟨P, V_{h+1}⟩ in the true game: [..., S, J]."""
    return np.asarray(
        game.rewards[step, :, :, player] + game.expected_next(step, after(step, values))
    )


def cell_errors(game: Game, model: Model, step: int, values: Array, player: int = 0) -> Array:
    """r + ⟨P, V⟩ − r̂ − ⟨P̂, V⟩ on seen cells, and 0 on the others: [..., S, J]."""
    estimate = model.rewards[..., step, :, :, player] + model.expected_next(
        step, after(step, values)
    )
    return np.where(
        model.counts[..., step, :, :] > 0, true_q(game, step, values, player) - estimate, 0
    )


def play_excess(
    game: Game, model: Model, bonus: Bonus, plays: Sequence[Play], values: Array, player: int = 0
) -> Array:
    """The largest |error|/bonus of one play for each step, over steps, states and options: [...]"""
    ratios = []
    for h, play in enumerate(plays):
        error = abs(play.mean(cell_errors(game, model, h, values, player)))
        ratios.append(_ratio(error, _width(model, bonus, h, values)(play)).max(axis=(-2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def every_mix_excess(game: Game, model: Model, bonus: Bonus, values: Array, mixer: int) -> Array:
    """The same over all of one player's mixes against each pure reply: [...].

    By Cauchy–Schwarz, sup_μ |μ·e|/√(Σ μ² q) = √(Σ e²/q) over the positive errors or the negative
    ones. The bonus's constant term is left out, which errs towards a larger excess.
    """
    ratios = []
    for h in range(game.sizes.horizon):
        cone, errors = _width(model, bonus, h, values), cell_errors(game, model, h, values)
        assert isinstance(cone, Cone)
        for part in (errors.clip(0), (-errors).clip(0)):
            squares = _ratio(part**2, cone.quadratic).reshape(
                *errors.shape[:-1], *game.sizes.actions
            )
            ratios.append(np.sqrt(squares.sum(axis=mixer - 2)).max(axis=(-2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def zero_sum_excess(
    game: Game, model: Model, bonus: Bonus, strategies: ref.StrategyClass, run: ref.ZeroSumSolution
) -> Array:
    """Lemma 6's event G: each player's class against the other's pure actions. [...]"""
    ratios, steps = [], range(game.sizes.horizon)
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
    """Lemma 19's event for one strategy, with Algorithms 2 and 3 using `run_with`. [...]

    With `deviations` it is the enlarged event G+, which covers each (a_j, π_−j) too.
    """
    bounds = ref.evaluate(model, strategy, run_with)
    best = ref.optimistic_best_response(model, strategy, run_with) if deviations else None
    mixes, ratios = [at_step(strategy, h) for h in range(game.sizes.horizon)], []
    own = [Play(one) for one in mixes]
    for j in range(game.sizes.players):
        both = np.stack([bounds.lower[..., j], bounds.upper[..., j]])
        ratios.append(play_excess(game, model, bonus, own, both, j).max(0))
        if best is not None:
            plays = [Play(one, deviator=j) for one in mixes]
            ratios.append(play_excess(game, model, bonus, plays, best[..., j], j))
    return np.asarray(np.max(ratios, axis=0))


def least_beta(game: Game, model: Model, features: Array, run: ref.ZeroSumSolution) -> Array:
    """The least β for PMVI's event E, |φᵀw − r − ⟨P, V⟩| ≤ β √(φᵀΛ⁻¹φ) in every cell. [...]"""
    ratios, values = [], np.stack([run.lower, run.upper])
    for h in range(game.sizes.horizon):
        regression = ridge(as_features(game.sizes, features), model.counts[..., h, :, :])
        targets = model.rewards[..., h, :, :, 0] + model.expected_next(h, after(h, values))
        errors = abs(regression.fit(targets) - true_q(game, h, values))
        ratios.append(_ratio(errors, regression.uncertainty).max(axis=(0, -2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def calibrate(attempt: Callable[[float], tuple[Array, T]]) -> tuple[float, T]:
    """About the least scale at which an event holds, and the run at that scale.

    `attempt` runs the algorithm at a scale, and says what scale that run's event needs.
    """
    scale = 0.0
    while True:
        needed, result = attempt(scale)
        if needed <= scale:
            return scale, result
        scale = max(1.02 * float(needed), 1.1 * scale)


def calibrated_sbmm(case: Case) -> tuple[Bonus, ref.ZeroSumSolution]:
    """Eq. 4 scaled until G only just holds, and SBMM's answer with that bonus."""
    bonus, strategies = case.bonus(zero_sum=True), case.strategy_class

    def attempt(scale: float) -> tuple[Array, ref.ZeroSumSolution]:
        run = ref.sbmm(case.model, ref.scaled(bonus, scale), strategies)
        return zero_sum_excess(case.game, case.model, bonus, strategies, run), run

    scale, run = calibrate(attempt)
    return ref.scaled(bonus, scale), run


def calibrated_bonus(case: Case, *, deviations: bool = True) -> Bonus:
    """Eq. 13 scaled until Lemma 19's event, or G+, only just holds for the case's members."""
    bonus, members = case.bonus(zero_sum=False), ref.Finite(case.members).members(case.sizes)

    def attempt(scale: float) -> tuple[Array, Bonus]:
        tried = ref.scaled(bonus, scale)
        return general_sum_excess(
            case.game, case.model, bonus, members, tried, deviations
        ).max(), tried

    return calibrate(attempt)[1]


def calibrated_pmvi(game: Game, model: Model, features: Array) -> tuple[float, ref.ZeroSumSolution]:
    """About the least β for which E holds, and PMVI's answer with it."""

    def attempt(beta: float) -> tuple[Array, ref.ZeroSumSolution]:
        run = ref.pmvi(model, features, beta)
        return least_beta(game, model, features, run), run

    return calibrate(attempt)


def _width(model: Model, bonus: Bonus, step: int, values: Array) -> Callable[[Play], Array]:
    ahead = after(step, values)
    return bonus(Backup(model, step, 0, Side.LOWER, ahead, ahead)).width


def _ratio(error: Array, bonus: Array) -> Array:
    """error/bonus, where no error needs no bonus."""
    return np.where(error > 0, divide(error, bonus, at_zero=np.inf), 0)
