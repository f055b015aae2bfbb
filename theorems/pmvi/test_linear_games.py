"""Linear games: Q is linear, the regression has a closed form, and adaptive data are compliant."""

from dataclasses import replace

import numpy as np

import reference_impl as ref
from nashcheck.checking import control, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import random_game, random_strategy
from nashcheck.papers.pmvi.mistakes import episodes_stationary
from nashcheck.proving import (
    All,
    Sum,
    Symbol,
    finite,
    have,
    proof,
    statement,
    suppose,
    symbol,
    variables,
    variant,
    wrong,
)
from nashcheck.proving.lemmas import times, u

from ..notation.games import PV, P, State, Step, V, h, pi, r, s, t
from ..notation.mixes import Action, a
from ..notation.worlds import WORLDS

# The first two claims are about any features, so they have notation of their own. The meanings only
# show that the hypotheses can be met: by one-hot features, and by one sample.

Feature, _ = finite("feature", "d", lambda world: world.sizes.states * world.sizes.joint_actions)
Sample, _ = finite("sample", "K", lambda world: 1)
i, other = variables("i other", Feature)
[sample] = variables("sample", Sample)


@symbol("φ", State, Action, Feature)
def feature(world, s, a, i):
    return (s - 1) * world.sizes.joint_actions + a == i


@symbol("θ", Step, Feature)
def reward_weight(world, h, i):
    return world.game.rewards[h - 1, :, :, 0].ravel()[i - 1]


@symbol("μ", Step, Feature, State)
def measure(world, h, i, t):
    return world.game.transitions[h - 1, :, :, t - 1].ravel()[i - 1]


linear_rewards = All([h, s, a], r(1, h, s, a) == Sum(i, feature(s, a, i) * reward_weight(h, i)))
linear_moves = All([h, s, a, t], P(h, s, a, t) == Sum(i, feature(s, a, i) * measure(h, i, t)))
true_q = r(1, h, s, a) + PV(V(pi, 1, h + 1, t))
q_weight = reward_weight(h, i) + Sum(t, measure(h, i, t) * V(pi, 1, h + 1, t))
# If rewards and transitions are linear in the features, then so is Q, with the weights `q_weight`.
linear_q = statement(
    "pmvi-linear-q", true_q == Sum(i, feature(s, a, i) * q_weight), [linear_rewards, linear_moves]
)


@proof(
    linear_q,
    WORLDS,
    controls=[
        variant(
            "the reward's weights alone", true_q == Sum(i, feature(s, a, i) * reward_weight(h, i))
        )
    ],
)
def test_q_is_linear():
    """In a linear game, every strategy's Q is linear in the features.

    The weights, which depend on neither s nor a, are θ + Σ_t μ(t) V(t).
    """
    moves = times(V(pi, 1, h + 1, t), suppose(linear_moves)).summed(t)
    return [suppose(linear_rewards), moves]


# The ridge regression

design = Symbol("φ", (Sample, Feature), meaning=lambda world, sample, i: i == 1)
target = Symbol("y", (Sample,), meaning=lambda *_: 2)(sample)
solution = Symbol("w", (Feature,), meaning=lambda world, i: i == 1)
rival = Symbol("w′", (Feature,))


def prediction(weights):
    """One sample's fitted value φᵀw, with these weights for w."""
    return Sum(other, design(sample, other) * weights(other))


def objective(weights):
    """The ridge loss of these weights: the sum of the squared residuals, plus ‖w‖²."""
    return Sum(sample, (target - prediction(weights)) ** 2) + Sum(i, weights(i) ** 2)


def solves(ridge):
    """The normal equations Λ w = Σ φ y, where Λ = Σ φ φᵀ + ridge · I."""
    gram = Sum(sample, design(sample, i) * design(sample, other))
    product = Sum(other, gram * solution(other)) + ridge * solution(i)
    return All(i, product == Sum(sample, design(sample, i) * target))


step = rival(i) - solution(i)
# If w solves Λ w = Σ φ y, any rival w′ has a loss that is larger by at least ‖w′ − w‖².
ridge = statement(
    "pmvi-ridge", objective(solution) + Sum(i, step**2) <= objective(rival), [solves(1)]
)


@proof(ridge, WORLDS, controls=[wrong("Λ without its I", normal_equations=solves(0))])
def test_ridge_has_a_closed_form(normal_equations=solves(1)):
    """A solution of Λ w = Σ φ y is the only minimiser of the ridge loss.

    Expanding the squares shows that any other weights cost more, by at least their squared
    distance.
    """
    change = prediction(rival) - prediction(solution)
    square = have(u**2 >= 0)(u=change)
    return [times(step, suppose(normal_equations)).summed(i), square.summed(sample)]


# Compliance


@monte_carlo("pmvi-compliance", controls=[episodes_stationary])
def test_adaptive_data_is_compliant(run):
    """The reference's sampler follows the game's law, even if the behaviour adapts to past rewards.

    Then each sum of outcomes less their means is a martingale, for rewards, next states and actions
    alike. It has K increments of range 1, so it must obey Azuma's inequality, which is what is
    checked.
    """
    size = ref.Sizes(3, 2, (3, 2))
    game = replace(random_game(run.rng, size, zero_sum=True), initial_state=1)
    behaviour = random_strategy(run.rng, size)
    rounds = 5
    episodes = 10**5
    paid = np.zeros((run.trials, *size.cells, 2))
    surprises = 0
    for _ in range(rounds):
        data = ref.sample_episodes(game, behaviour, episodes, run.rng, (run.trials,))
        visits = data.counts[..., None]
        arrivals = np.roll(data.next_counts.sum(axis=(2, 3)), 1, axis=1)
        arrivals[:, 0] = episodes * np.eye(size.states)[game.initial_state]
        rewards = data.reward_sums - visits * game.rewards
        moves = data.next_counts - visits * game.transitions
        actions = data.counts - arrivals[..., None] * ref.joint(behaviour)
        surprises += np.concatenate([rewards, moves, actions[..., None]], axis=-1)

        paid += data.reward_sums
        table = 1 + size.unflatten(paid)
        weights = table[..., 0].sum(-1), table[..., 1].sum(-2)
        behaviour = [each / each.sum(-1, keepdims=True) for each in weights]
    radius = np.sqrt(rounds * episodes / 2 * np.log(2 * surprises[0].size / DELTA))
    yield rarely_above(abs(surprises), radius, DELTA, is_bound=False)
    survivors = paid * (1 - game.rewards)
    yield control("a log that keeps only the paid rounds", rarely_above(survivors, radius, DELTA))
