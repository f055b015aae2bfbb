"""What the checks of the sharp bonuses share: uneven data on games of coin flips.

Those games are nearly the worst case. "Gap ≤ certificate" survives a radius that is far too small,
so the checks are of the events themselves.
"""

import numpy as np

import reference_impl as ref
from nashcheck.checking import control, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.events import cell_errors
from nashcheck.papers.cui_du.experiments.errors import worst_products
from reference_impl.strategies import at_step


def skewed_data(game, run):
    """The empirical games of datasets with 50 to 5000 visits to each cell of the first step.

    Later steps have far more, so that their bonuses lend the first no slack.
    """
    counts = np.round(50 * 100 ** run.rng.random((run.trials, *game.sizes.cells)))
    counts[:, 1:] *= 1e6
    return ref.estimate(ref.sample_outcomes(game, counts, run.rng))


def true_values(game):
    """The first player's values [H, S], which in `coin_game` are those of every strategy."""
    return ref.values(game, ref.uniform_strategy(game.sizes))[..., 0]


def plays_of(game, strategy, deviator=None):
    """The strategy's `Play` at each step, where the `deviator`, if any, tries each pure action."""
    return [ref.Play(at_step(strategy, h), deviator) for h in range(game.sizes.horizon)]


def worst_strategies(game, model, run):
    """For each dataset, the strategies with the largest first-step errors that a search finds.

    Each player's part has the shape [K, datasets, H, S, A_j], for K strategies.
    """
    sizes = game.sizes
    errors = cell_errors(game, model, 0, true_values(game))
    found = worst_products(errors, model.counts[:, 0], sizes.actions, run.rng, starts=6)
    return [np.stack([np.moveaxis(mix, -2, 0)] * sizes.horizon, axis=-3) for mix in found]


def bonus_covers(game, excess):
    """Yield the claim that the largest |error|/bonus is rarely above 1, and its control."""
    yield rarely_above(excess, 1, DELTA).explained_by({"The coin game's": game.sizes})
    yield control("half the radius", rarely_above(excess, 1 / 2, DELTA))
