"""Families of games. Each makes a game of given sizes, with what is known about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.games.sparse import sample_model
from reference_impl import Array, Game, InputError, Model, Sizes, Strategy
from reference_impl.numerics.arrays import divide

MOST_DENSE = 10**6
"""A game with more entries in P than this has its data kept sparsely."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A game, with what an experiment needs to know about it.

    Args:
        game: The true game.
        equilibrium: One of its Nash equilibria. A zero-sum game is solved if none is given.
        distribution: The chance that a sample falls in each cell, [H, S, J]. By default it is
            uniform.
        features: PMVI's features. By default they are one-hot.
    """

    game: Game
    equilibrium: Strategy | None = None
    distribution: Array | None = None
    features: Array | None = None

    def nash(self) -> Strategy:
        """The given equilibrium, once it is seen to be one, or else that of a zero-sum game."""
        if self.equilibrium is None:
            if self.game.is_zero_sum:
                return ref.zero_sum_equilibrium(self.game)
            raise InputError("an equilibrium is needed: return Problem(game, equilibrium)")
        if (gap := ref.gap(self.game, self.equilibrium)) > 1e-6:
            raise InputError(f"the family's equilibrium is not one: its Gap is {gap:.3g}")
        return self.equilibrium

    def data_distribution(self) -> Array:
        """The given distribution of the data, or else the uniform one."""
        uniform = ref.uniform_distribution(self.game.sizes)
        return uniform if self.distribution is None else self.distribution

    def coefficient(self) -> float:
        """The unilateral coefficient C(π*): how thinly the data cover lone deviations from π*."""
        return float(ref.unilateral_coefficient(self.game, self.nash(), self.data_distribution()))

    def sample(self, samples: float, rng: Generator, batch: tuple[int, ...] = ()) -> Model:
        """The empirical game of `samples` random tuples at each step, or a `batch` of them."""
        distribution = self.data_distribution()
        if self.game.transitions.size > MOST_DENSE:
            return sample_model(self.game, distribution, round(samples), rng, batch)
        return ref.estimate(ref.sample_dataset(self.game, distribution, round(samples), rng, batch))


Family = Callable[[Sizes, Generator], Problem | Game]


def draw(
    family: Family,
    rng: Generator,
    players: int = 2,
    actions: int = 2,
    horizon: int = 1,
    states: int = 1,
) -> Problem:
    """Draw one game of a family, in which every player has the same number of actions."""
    made = family(Sizes(horizon, states, (actions,) * players), rng)
    if not isinstance(made, Problem | Game):
        raise InputError(f"a family must return a Game or a Problem, not {type(made).__name__}")
    return made if isinstance(made, Problem) else Problem(made)


def draw_zero_sum(family: Family, rng: Generator, **sizes: int) -> Problem:
    """As `draw`, but refuse a game that is not zero-sum, which SBMM and PMVI would misread."""
    problem = draw(family, rng, **sizes)
    if not problem.game.is_zero_sum:
        raise InputError("the family's games must have two players whose rewards sum to 1")
    return problem


def coin_flips(sizes: Sizes, rng: Generator) -> Problem:
    """A one-step game in which every reward is a fair coin, which is the noisiest case."""
    return _solved_by_uniform(ref.one_shot_game(np.full((*sizes.actions, sizes.players), 0.5)))


def cyclic(sizes: Sizes, rng: Generator) -> Problem:
    """Each player earns 3/4 for matching the next, and else 1/4; the last must match a_1 + 1.

    Uniform play is the equilibrium, and on uniform data C = A for any number of players.
    """
    action = np.indices(sizes.actions)
    target = np.roll(action, -1, axis=0)
    target[-1] = (target[-1] + 1) % sizes.actions[-1]
    rewards = np.moveaxis(0.25 + 0.5 * (action == target), 0, -1)
    return _solved_by_uniform(ref.one_shot_game(rewards))


def planted(sizes: Sizes, rng: Generator) -> Problem:
    """A random Markov game in which no lone deviation from uniform play changes anything."""
    places = (sizes.horizon, sizes.states, 1, sizes.players)
    offsets = rng.uniform(0.3, 0.7, places) if sizes.states > 1 else np.full(places, 0.5)
    rewards = offsets + 0.25 * _unit(_interactions(sizes, sizes.players, rng))
    drift = _interactions(sizes, sizes.states, rng)
    transitions = (1 + 0.9 * _unit(drift - drift.mean(-1, keepdims=True), (-2, -1))) / sizes.states
    return _solved_by_uniform(Game(sizes, rewards, transitions))


def planted_zero_sum(sizes: Sizes, rng: Generator) -> Problem:
    """A `planted` game made zero-sum: the second player gets 1 minus the first's reward."""
    game = planted(sizes, rng).game
    return _solved_by_uniform(_zero_sum(sizes, game.rewards[..., :1], game.transitions))


def sticky(sizes: Sizes, rng: Generator) -> Problem:
    """A zero-sum game whose states pay from 0.8 down to 0.2, and are seldom left.

    So the values of its states span about H/2.
    """
    pay = np.linspace(0.8, 0.2, sizes.states)[:, None, None]
    leaving = 1 / (2 * sizes.horizon)
    moves = (1 - leaving) * np.eye(sizes.states) + leaving / sizes.states
    transitions = np.broadcast_to(moves[:, None], (*sizes.cells, sizes.states))
    rewards = pay + 0.15 * _unit(_interactions(sizes, 1, rng))
    return _solved_by_uniform(_zero_sum(sizes, rewards, transitions))


def lopsided(sizes: Sizes, rng: Generator) -> Problem:
    """A cycle of two-action players, whose equilibrium is not uniform.

    If all play action 0, the Gap is 0.1. A strategy-wise bonus is least at uniform play, so it
    would find a uniform equilibrium without any data.
    """
    chance = np.full(sizes.players, 0.5)
    chance[1:3] = 0.7
    stakes = np.append(np.ones(sizes.players - 1), -0.2)
    plays_zero = np.moveaxis(np.indices((2,) * sizes.players) == 0, 0, -1)
    rewards = 0.5 + stakes * (plays_zero - 0.5) * np.roll(plays_zero - chance, -1, axis=-1)
    return Problem(ref.one_shot_game(rewards), [np.array([[[p, 1 - p]]]) for p in chance])


def decoy(sizes: Sizes, rng: Generator) -> Problem:
    """A `lopsided` game with half of its data where all play action 0, or all but one do."""
    problem = lopsided(sizes, rng)
    near = np.indices(problem.game.sizes.actions).sum(0).ravel() <= 1
    return replace(problem, distribution=(problem.data_distribution() + near / near.sum()) / 2)


def padded(sizes: Sizes, rng: Generator) -> Problem:
    """Matching pennies on each player's first two actions. Any further actions lose to those."""
    rewards = rng.uniform(0, 1, sizes.actions)
    rewards[2:, :2] *= 0.3
    rewards[:2, 2:] = 1 - 0.3 * rewards[:2, 2:]
    rewards[:2, :2] = 0.25 + 0.5 * np.eye(2)
    mixes = [np.where(np.arange(count) < 2, 0.5, 0)[None, None] for count in sizes.actions]
    return Problem(ref.matrix_game(rewards), mixes)


def circulant(sizes: Sizes, rng: Generator) -> Problem:
    """A linear zero-sum game whose features have dimension d = A, far below S A B.

    The features of (s, a, b) are 0.8 of the unit vector s + a + b mod d, and 0.2 random. Without
    the random part, uniform play would solve every estimate of the game.
    """
    dimension = sizes.actions[0]
    latent = np.indices((sizes.states, *sizes.actions)).sum(0) % dimension
    noise = rng.dirichlet(np.ones(dimension), latent.shape)
    features = 0.8 * np.eye(dimension)[latent] + 0.2 * noise
    weights = rng.permuted([np.linspace(0.1, 0.9, dimension)] * sizes.horizon, axis=1)
    measures = rng.dirichlet(np.ones(sizes.states), (sizes.horizon, dimension))
    return Problem(ref.linear_game(features, weights, measures), features=features)


def _solved_by_uniform(game: Game) -> Problem:
    return Problem(game, ref.uniform_strategy(game.sizes))


def _zero_sum(sizes: Sizes, rewards: Array, transitions: Array) -> Game:
    return Game(sizes, np.concatenate([rewards, 1 - rewards], axis=-1), transitions)


def _interactions(sizes: Sizes, last: int, rng: Generator) -> Array:
    """A random table [H, S, J, last] whose mean is 0 given any one player's action."""
    table = sizes.unflatten(rng.standard_normal((*sizes.cells, last)))
    axes = range(2, 2 + sizes.players)
    for own in axes:
        table = table - table.mean(tuple(axis for axis in axes if axis != own), keepdims=True)
    return table.reshape(*sizes.cells, last)


def _unit(table: Array, axes: tuple[int, ...] = (-2,)) -> Array:
    """The table scaled so that its largest entry along `axes`, by default J, has size 1."""
    return divide(table, abs(table).max(axis=axes, keepdims=True))
