"""PMVI's good event, and the least penalty for which it holds."""

import numpy as np

import reference_impl as ref
from nashcheck.checking.cases import Case
from nashcheck.checking.events import calibrate, error_ratio, next_values, true_q
from nashcheck.papers.cui_du.events import Averages
from reference_impl import Array, Game, Model
from reference_impl.numerics.arguments import as_features
from reference_impl.pmvi import ridge


def least_beta(game: Game, model: Model, features: Array, run: ref.ZeroSumSolution) -> Array:
    """The least β for PMVI's event E, |φᵀw − r − ⟨P, V⟩| ≤ β √(φᵀΛ⁻¹φ) in every cell. [...]"""
    values = np.stack([run.lower, run.upper])
    ratios = []
    for h in range(game.sizes.horizon):
        regression = ridge(as_features(game.sizes, features), model.counts[..., h, :, :])
        targets = model.rewards[..., h, :, :, 0] + model.expected_next(h, next_values(h, values))
        errors = abs(regression.fit(targets) - true_q(game, h, values))
        ratios.append(error_ratio(errors, regression.uncertainty).max(axis=(0, -2, -1)))
    return np.asarray(np.max(ratios, axis=0))


def calibrated_pmvi(case: Case, features: Array) -> tuple[float, ref.ZeroSumSolution]:
    """About the least β for which E holds, and PMVI's answer with it."""

    def attempt(beta: float) -> tuple[Array, ref.ZeroSumSolution]:
        run = ref.pmvi(case.model, features, beta)
        return least_beta(case.game, Averages(case.data), features, run), run

    return calibrate(attempt)
