"""PMVI's probabilistic claims."""

import itertools
from dataclasses import replace

import numpy as np

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import random_game, random_linear_game, random_strategy
from nashcheck.generators import sample_sizes, sizes
from nashcheck.papers.cui_du.counts import Averages
from nashcheck.papers.cui_du.instances import coin_game, redrawn
from nashcheck.papers.pmvi.events import least_beta
from nashcheck.papers.pmvi.instances import PMVI_DECOYS, linear_cases
from nashcheck.papers.pmvi.mistakes import episodes_stationary
from nashcheck.solvers import batched_maximin
from reference_impl.numerics.arguments import as_features


def uniform_episodes(run, game, episodes):
    behaviour = ref.uniform_strategy(game.sizes)
    return ref.sample_episodes(game, behaviour, episodes, run.rng, (run.trials,))


@monte_carlo("pmvi-compliance", controls=[episodes_stationary])
def test_adaptive_data_is_compliant(run):
    """The reference's sampler, in rounds whose behaviour favours the actions that have paid most.

    Compliance makes the sum of each outcome less its mean a martingale: for rewards, next states
    and actions alike. It has K increments of range 1, so Azuma's inequality must hold for it.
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


@exact("pmvi-beta", stronger=True)
def test_beta_meets_a_sufficient_condition():
    """A model-derived bound on the error, for any data: the ridge's bias H √d, a net's residual
    H/2, and the self-normalised bound over that net of value functions, at spacing H/(4 √K)."""
    grid = itertools.product([1, 2, 16, 10**4], [1, 10, 1000], [1, 10, 1e6, 1e12], [0.5, 0.1, 1e-9])
    for d, horizon, episodes, delta in grid:
        beta = ref.pmvi_beta(d, horizon, episodes, delta)
        spacing = horizon / (4 * np.sqrt(episodes))
        log_net = d * np.log1p(4 * horizon * np.sqrt(d * episodes) / spacing)
        log_net += d**2 * np.log1p(8 * np.sqrt(d) * (beta / spacing) ** 2)
        noise = np.sqrt(2 * np.log(2 * horizon / delta) + 2 * log_net + d * np.log1p(episodes / d))
        needed = horizon * (np.sqrt(d) + 1 / 2 + noise / 2)
        yield at_most(needed, beta)
        yield control("a β that grows like √d", at_most(needed, beta / np.sqrt(d)))


def penalty_settings(rng):
    """A game, its features and K: one coin, a coin that decides 150 steps, and two linear games."""
    for game, episodes in (coin_game((1, 1)), 200), (coin_game((1, 1), horizon=150), 1e11):
        yield game, ref.one_hot_features(game.sizes), episodes
    yield *random_linear_game(rng, ref.Sizes(2, 3, (3, 2)), 4), 1e5
    yield *random_linear_game(rng, ref.Sizes(5, 2, (2, 2)), 2), 1e9


@monte_carlo("pmvi-beta")
def test_penalty_covers_the_error(run):
    """The event E itself on whole trajectories, in every cell and for both value estimates."""
    for game, features, episodes in penalty_settings(run.rng):
        horizon = game.sizes.horizon
        data = uniform_episodes(run, game, episodes)
        beta = ref.pmvi_beta(features.shape[-1], horizon, episodes, DELTA)
        solution = ref.pmvi(ref.estimate(data), features, beta, batched_maximin)
        needed = least_beta(game, Averages(data), features, solution)
        yield rarely_above(needed, beta, DELTA)
        yield control("no factor H", rarely_above(needed, beta / horizon, DELTA))


@monte_carlo(
    "pmvi-theorem",
    inputs=linear_cases(sizes(2, horizon=5, states=2), sample_sizes(6, 15)),
    hard_cases=[{"inputs": PMVI_DECOYS}],
)
def test_suboptimality(run, inputs):
    """At the reference's β. A dataset counts if the bound is below H."""
    case, features = inputs
    model = redrawn(case, run).model
    beta = ref.pmvi_beta(features.shape[-1], case.sizes.horizon, case.samples, DELTA)
    gap = ref.gap(case.game, ref.pmvi(model, features, beta, batched_maximin).strategy)
    star = ref.zero_sum_equilibrium(case.game)
    bound = 4 * beta * ref.relative_uncertainty(case.game, star, model, features)
    yield rarely_above(gap, bound, DELTA, live=bound < case.sizes.horizon)
    yield control("no factor 4", rarely_above(gap, bound / 4, DELTA))


@monte_carlo("pmvi-corollary-explored", stronger=True)
def test_well_explored_data(run):
    """RU ≤ H √(2/(c K)), at exactly the burn-in 8 log(d H/p)/c and far beyond it."""
    tabular = random_game(run.rng, ref.Sizes(5, 1, (2, 2)), zero_sum=True)
    linear = random_linear_game(run.rng, ref.Sizes(2, 3, (3, 2)), 2)
    for game, features in (tabular, ref.one_hot_features(tabular.sizes)), linear:
        horizon = game.sizes.horizon
        phi = as_features(game.sizes, features)
        visits = ref.occupancy(game, ref.uniform_strategy(game.sizes))
        c = np.linalg.eigvalsh(np.einsum("hsa,sad,sae->hde", visits, phi, phi)).min()
        burn_in = np.ceil(8 * np.log(phi.shape[-1] * horizon / DELTA) / c)
        star = ref.zero_sum_equilibrium(game)
        for episodes in (burn_in, 1000 * burn_in):
            model = ref.estimate(uniform_episodes(run, game, episodes))
            uncertainty = ref.relative_uncertainty(game, star, model, features)
            bound = horizon * np.sqrt(2 / (c * episodes))
            yield rarely_above(uncertainty, bound, DELTA)
            yield control("no factor H", rarely_above(uncertainty, bound / horizon, DELTA))
