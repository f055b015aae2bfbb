"""Settings for the sampled checks: a random game, a class, and many independent datasets.

They come from a seeded generator and not from hypothesis, which would hunt down the failures
that a claim "with probability 1 − δ" permits.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.checking.cases import Case, ClassName
from nashcheck.checking.events import true_q
from nashcheck.checking.run import Run
from reference_impl import Array, Game, Play, Sizes, Strategy
from reference_impl.strategies import at_step

__all__ = ["random_game", "random_strategy", "uneven_distribution"]


def random_strategy(rng: Generator, sizes: Sizes) -> Strategy:
    """A product strategy whose mixes are uniform on the simplex."""
    return [rng.dirichlet(np.ones(count), sizes.cells[:2]) for count in sizes.actions]


def random_game(rng: Generator, sizes: Sizes, *, zero_sum: bool = False) -> Game:
    """Mean rewards that are uniform on [0, 1], and transitions that are uniform on the simplex."""
    rewards = rng.random((*sizes.cells, sizes.players))
    if zero_sum:
        rewards[..., 1] = 1 - rewards[..., 0]
    return Game(sizes, rewards, rng.dirichlet(np.ones(sizes.states), sizes.cells))


def random_linear_game(rng: Generator, sizes: Sizes, dimension: int) -> tuple[Game, Array]:
    """A linear game and its features [S, A, B, d]."""
    features = rng.dirichlet(np.full(dimension, 0.5), (sizes.states, *sizes.actions))
    measures = rng.dirichlet(np.ones(sizes.states), (sizes.horizon, dimension))
    reward_weights = rng.permuted(np.tile(np.linspace(0, 1, dimension), (sizes.horizon, 1)), axis=1)
    return ref.linear_game(features, reward_weights, measures), features


def with_equilibrium(game: Game, strategy: Strategy) -> Game:
    """The game nearby in which `strategy` is an equilibrium.

    Taking each action's advantage off its reward leaves the values as they were, and makes every
    player indifferent. A common shift and scale then bring the rewards back into [0, 1].
    """
    sizes, values = game.sizes, ref.values(game, strategy)
    rewards, own_action = game.rewards.copy(), np.indices(sizes.actions).reshape(sizes.players, -1)
    for h, j in np.ndindex(sizes.horizon, sizes.players):
        by_action = Play(at_step(strategy, h), j).mean(true_q(game, h, values[..., j], j))
        rewards[h, :, :, j] -= (by_action - values[h, :, j, None])[:, own_action[j]]
    return replace(game, rewards=(rewards - rewards.min()) / np.ptp(rewards))


def uniform_on(support: Array) -> Array:
    """The data distribution that is uniform on the cells where `support` [H, S, J] is positive."""
    return np.asarray((support > 0) / (support > 0).sum(axis=(1, 2), keepdims=True))


def uneven_distribution(rng: Generator, sizes: Sizes) -> Array:
    """A data distribution whose cells differ by a factor of up to 10."""
    weights = 10 ** rng.random(sizes.cells)
    return np.asarray(weights / weights.sum(axis=(1, 2), keepdims=True))


def sampled_case(
    run: Run, game: Game, distribution: Array, samples: float, name: ClassName, *members: Strategy
) -> Case:
    """A case whose data are a batch of `run.trials` independent datasets."""
    data = ref.sample_dataset(game, distribution, samples, run.rng, (run.trials,))
    return Case(game, distribution, data, name, members)
