"""This project's bonuses cover the estimation error, on games that are nearly the worst case.

"Gap ≤ certificate" survives a radius that is far too small, so the events themselves are checked.
"""

from dataclasses import replace
from functools import partial

import numpy as np

import reference_impl as ref
from nashcheck import bonuses, mistakes
from nashcheck.checking import control, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.events import cell_errors, every_mix_excess, play_excess
from nashcheck.checking.predicates import exploited_values
from nashcheck.checking.scenarios import random_strategy
from nashcheck.papers.cui_du.experiments.worst_case import worst_products
from nashcheck.papers.cui_du.instances import coin_game
from nashcheck.papers.own_results import mistakes as own
from nashcheck.solvers import batched_maximin
from reference_impl.strategies import at_step


def skewed_data(game, run):
    """Independent datasets with 50 to 5000 visits to each cell of the first step.

    Later steps have far more, so that their bonuses lend the first no slack.
    """
    counts = np.round(50 * 100 ** run.rng.random((run.trials, *game.sizes.cells)))
    counts[:, 1:] *= 1e6
    return ref.estimate(ref.sample_outcomes(game, counts, run.rng))


def true_values(game):
    """The first player's values [H, S], which in `coin_game` are those of every strategy."""
    return ref.values(game, ref.uniform_strategy(game.sizes))[..., 0]


def plays_of(game, strategy, deviator=None):
    return [ref.Play(at_step(strategy, h), deviator) for h in range(game.sizes.horizon)]


def worst_strategies(game, model, run):
    """Strategies [K, datasets, H, S, A_j] that the first step's errors mislead most."""
    sizes = game.sizes
    errors = cell_errors(game, model, 0, true_values(game))
    found = worst_products(errors, model.counts[:, 0], sizes.actions, run.rng, starts=6)
    return [np.stack([np.moveaxis(mix, -2, 0)] * sizes.horizon, axis=-3) for mix in found]


def on_side(bonus, side, backup):
    return bonus(replace(backup, side=side))


def covered(excess):
    """The largest |error|/bonus is rarely above 1."""
    yield rarely_above(excess, 1, DELTA)
    yield control("half the radius", rarely_above(excess, 1 / 2, DELTA))


@monte_carlo("nc-ball", controls=[own.without_span(bonuses.ball_bonus), own.radii_swapped])
def test_ball_covers_every_mix(run):
    """The exact supremum over each player's mixes, against every pure action."""
    bonus = bonuses.ball_bonus(DELTA)
    for game in coin_game((2, 32)), coin_game((8, 8)), coin_game((3, 3), horizon=6):
        model = skewed_data(game, run)
        each = [
            every_mix_excess(game, model, partial(on_side, bonus, side), true_values(game), mixer)
            for mixer, side in enumerate(ref.Side)
        ]
        yield from covered(np.max(each, axis=0))


@monte_carlo("nc-grid", controls=[own.without_span(bonuses.grid_bonus), own.grid_without_union])
def test_grid_covers_every_product(run):
    """The worst product strategies that a local search finds in each dataset."""
    bonus = bonuses.grid_bonus(DELTA)
    for game in coin_game((2,) * 7), coin_game((4, 4, 4)), coin_game((2, 2), horizon=6):
        model = skewed_data(game, run)
        plays = plays_of(game, worst_strategies(game, model, run))
        yield from covered(play_excess(game, model, bonus, plays, true_values(game)).max(0))


@monte_carlo("nc-point-wise", controls=[own.without_span(bonuses.box_bonus)])
def test_point_wise_covers_every_cell(run):
    """Every pure pair, and so every strategy, with SBMM's radius and with Algorithm 4's."""
    for game in coin_game((4, 4)), coin_game((2, 2), horizon=6):
        model = skewed_data(game, run)
        rows = np.arange(game.sizes.actions[0])
        choices = np.tile(rows.reshape(-1, 1, 1, 1), game.sizes.cells[:2])
        plays = plays_of(game, ref.pure_strategy(game.sizes, [choices, 0]), deviator=1)
        for bonus in bonuses.box_bonus(DELTA), bonuses.tight_point_wise_bonus(DELTA):
            yield from covered(play_excess(game, model, bonus, plays, true_values(game)).max(0))


def enclosed(game, model, strategy):
    """V̲ ≤ V ≤ V̄ and V* ≤ V̄*. Shares are measured from the estimates that have no bonus."""

    def bounds(bonus):
        own = ref.evaluate(model, strategy, bonus)
        best = ref.optimistic_best_response(model, strategy, bonus, own.lower)
        return np.stack([-own.lower, own.upper, best], 1)

    values = ref.values(game, strategy)
    truth = np.stack([-values, values, ref.best_response_values(game, strategy)], -4)
    bonus = bonuses.fixed_strategy_bonus(DELTA)
    return rarely_above(truth, bounds(bonus), DELTA, common=bounds(ref.no_bonus))


@monte_carlo(
    "nc-fixed",
    controls=[
        own.halved(bonuses.fixed_strategy_bonus),
        own.without_span(bonuses.fixed_strategy_bonus),
    ],
)
def test_fixed_strategy_is_enclosed(run):
    """Algorithms 2 and 3 at every step and state. In one step that is the event itself."""
    for game in coin_game((4, 4, 4)), coin_game((2, 2), horizon=6):
        model = skewed_data(game, run)
        yield enclosed(game, model, random_strategy(run.rng, game.sizes))
        learned = [part[0] for part in worst_strategies(game, model, run)]
        yield control("a strategy learned from the same data", enclosed(game, model, learned))


@monte_carlo(
    ["nc-ball", "nc-point-wise"],
    controls=[mistakes.backups.bonus_dropped, own.unseen_cells_worth_nothing],
)
def test_sbmm_is_enclosed_with_unseen_cells(run):
    """SBMM's own output, on a game in which one cell of each state is never seen."""
    rewards = run.rng.uniform(0.3, 0.7, (2, 2, 2, 2))
    rewards[..., 1, 1] = 1
    game = ref.zero_sum_game(rewards, np.full((2, 2, 2, 2, 2), 0.5))
    counts = np.broadcast_to([2000, 2000, 2000, 0], (run.trials, *game.sizes.cells))
    model = ref.estimate(ref.sample_outcomes(game, counts, run.rng))
    for bonus in bonuses.ball_bonus(DELTA), bonuses.box_bonus(DELTA):
        found = ref.sbmm(model, bonus, solver=batched_maximin)
        secured, conceded = exploited_values(game, found.strategy)
        left = np.stack([found.lower, conceded], 1)
        yield rarely_above(left, np.stack([secured, found.upper], 1), DELTA, is_bound=False)
