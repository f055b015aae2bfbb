"""Games, strategies and data for checks that build their own cases.

The random ones come from a seeded generator and not from Hypothesis, which would seek out the
failures that a claim "with probability 1 − δ" permits.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

import reference_impl as ref
from nashcheck.checking.cases import Case, ClassName
from nashcheck.checking.events import true_q
from nashcheck.checking.run import Run
from reference_impl import Array, Game, Model, Play, Sizes, Strategy
from reference_impl.empirical import EmpiricalGame
from reference_impl.strategies import at_step

__all__ = ["random_game", "random_strategy", "uneven_distribution"]


def random_strategy(rng: Generator, sizes: Sizes) -> Strategy:
    """Draw a product strategy whose mixes are uniform on the simplex.

    Args:
        rng: The source of randomness.
        sizes: The sizes of the game.

    Returns:
        One array [H, S, A_j] for each player.
    """
    return [rng.dirichlet(np.ones(count), sizes.cells[:2]) for count in sizes.actions]


def random_game(rng: Generator, sizes: Sizes, *, zero_sum: bool = False) -> Game:
    """Draw a game with mean rewards uniform on [0, 1], and transitions uniform on the simplex.

    Args:
        rng: The source of randomness.
        sizes: The sizes of the game.
        zero_sum: Whether the second player's reward is 1 less the first's.

    Returns:
        The game, which starts in state 0.
    """
    rewards = rng.random((*sizes.cells, sizes.players))
    if zero_sum:
        rewards[..., 1] = 1 - rewards[..., 0]
    return Game(sizes, rewards, rng.dirichlet(np.ones(sizes.states), sizes.cells))


def random_linear_game(rng: Generator, sizes: Sizes, dimension: int) -> tuple[Game, Array]:
    """Draw a zero-sum linear game. Return it and its features [S, A, B, d]."""
    features = rng.dirichlet(np.full(dimension, 0.5), (sizes.states, *sizes.actions))
    measures = rng.dirichlet(np.ones(sizes.states), (sizes.horizon, dimension))
    reward_weights = rng.permuted(np.tile(np.linspace(0, 1, dimension), (sizes.horizon, 1)), axis=1)
    return ref.linear_game(features, reward_weights, measures), features


def with_equilibrium(game: Game, strategy: Strategy) -> Game:
    """The game with its rewards changed so that `strategy` is an equilibrium.

    Taking each action's advantage off its reward leaves the values as they were, and makes every
    player indifferent. A common shift and scale then bring the rewards back into [0, 1].
    """
    sizes, values = game.sizes, ref.values(game, strategy)
    rewards, own_action = game.rewards.copy(), np.indices(sizes.actions).reshape(sizes.players, -1)
    for h, j in np.ndindex(sizes.horizon, sizes.players):
        by_action = Play(at_step(strategy, h), j).mean(true_q(game, h, values[..., j], j))
        rewards[h, :, :, j] -= (by_action - values[h, :, j, None])[:, own_action[j]]
    return replace(game, rewards=(rewards - rewards.min()) / np.ptp(rewards))


def uneven_distribution(rng: Generator, sizes: Sizes) -> Array:
    """Draw a data distribution whose cells differ in probability by a factor of up to 10.

    Args:
        rng: The source of randomness.
        sizes: The sizes of the game.

    Returns:
        The probabilities [H, S, J], which sum to 1 at each step.
    """
    weights = 10 ** rng.random(sizes.cells)
    return np.asarray(weights / weights.sum(axis=(1, 2), keepdims=True))


def sampled_case(
    run: Run, game: Game, distribution: Array, samples: float, name: ClassName, *members: Strategy
) -> Case:
    """A case whose data are a batch of `run.trials` independent datasets."""
    data = ref.sample_dataset(game, distribution, samples, run.rng, (run.trials,))
    return Case(game, distribution, data, name, members)


def noiseless_model(game: Game, counts: ArrayLike = 1.0) -> Model:
    """The empirical game of data with no noise, which shows what a bonus alone does.

    It has r̂ = r and P̂ = P on the played cells. `counts` broadcasts to [..., H, S, J].
    """
    visits = np.asarray(counts, dtype=float) * np.ones(game.sizes.cells)
    played = visits[..., None] > 0
    return EmpiricalGame(
        sizes=game.sizes,
        counts=visits,
        samples=visits.sum(axis=(-2, -1)),
        rewards=game.rewards * played,
        transitions=game.transitions * played,
        start=np.eye(game.sizes.states)[game.initial_state],
    )
