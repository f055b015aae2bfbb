"""PMVI's probabilistic claims, on whole trajectories in linear games with d < S A B."""

import itertools

import numpy as np

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, exact, monte_carlo, rarely_above, wrong
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import random_game, random_linear_game
from nashcheck.papers.pmvi.events import least_beta
from nashcheck.solvers import batched_maximin

SIZES, DIMENSION = ref.Sizes(2, 3, (3, 2)), 4
UNIFORM = ref.uniform_strategy(SIZES)


def sampled_models(run, game, episodes):
    return ref.estimate(ref.sample_episodes(game, UNIFORM, episodes, run.rng, (run.trials,)))


@monte_carlo(
    "pmvi-compliance", controls=[wrong("a rule that peeks at the coming reward", peek=True)]
)
def test_adaptive_data_is_compliant(run, peek=False):
    """Each round plays greedily on the rewards so far, or at random one time in three.

    Compliance makes each cell's sum of r − E r a martingale, so Azuma's inequality must hold for
    it. Its increments have range 1, and there are at most K of them.
    """
    means, rounds, rng = (
        random_game(run.rng, ref.Sizes(1, 1, (2, 2))).rewards[0, 0, :, 0],
        400,
        run.rng,
    )
    means = 0.25 + means / 2
    wins, visits = np.zeros((2, run.trials, len(means)))
    for _ in range(rounds):
        coming = rng.random(wins.shape) < means
        score = np.where(
            rng.random((run.trials, 1)) < 1 / 3, rng.random(wins.shape), (wins + 1) / (visits + 2)
        )
        played = np.eye(len(means))[(score + peek * coming).argmax(-1)]
        wins, visits = wins + played * coming, visits + played
    radius = np.sqrt(rounds / 2 * np.log(2 * len(means) / DELTA))
    yield rarely_above(abs(wins - visits * means), radius, DELTA, live=visits > radius)


@exact("pmvi-beta")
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


@monte_carlo("pmvi-beta", controls=[wrong("a β of 1/4, with no d, H or logarithm", beta=0.25)])
def test_penalty_covers_the_error(run, beta=None):
    """The event E itself, in every cell and for both value estimates."""
    game, features = random_linear_game(run.rng, SIZES, DIMENSION)
    for episodes in (1e5, 1e9):
        model = sampled_models(run, game, episodes)
        used = beta or ref.pmvi_beta(DIMENSION, SIZES.horizon, episodes, DELTA)
        solution = ref.pmvi(model, features, used, batched_maximin)
        yield rarely_above(least_beta(game, model, features, solution), used, DELTA)


@monte_carlo("pmvi-theorem", controls=[mistakes.optimisers.strategy_actions_reversed])
def test_suboptimality(run):
    """At the slides' own β with K = 1e12. A dataset counts if the bound is below H/4."""
    beta = ref.pmvi_beta(DIMENSION, SIZES.horizon, 1e12, DELTA)
    for _ in range(2):
        game, features = random_linear_game(run.rng, SIZES, DIMENSION)
        model, star = sampled_models(run, game, 1e12), ref.zero_sum_equilibrium(game)
        achieved = ref.gap(game, ref.pmvi(model, features, beta, batched_maximin).strategy)
        bound = 4 * beta * ref.relative_uncertainty(game, star, model, features)
        yield rarely_above(achieved, bound, DELTA, live=bound < SIZES.horizon / 4)


@monte_carlo("pmvi-corollary-explored")
def test_well_explored_data(run):
    """RU ≤ H √(2/(c K)), at exactly the burn-in and far beyond it."""
    features = ref.one_hot_features(ref.Sizes(2, 1, (2, 2)))
    small = random_game(run.rng, ref.Sizes(2, 1, (2, 2)), zero_sum=True)
    for game, phi in ((small, features), random_linear_game(run.rng, ref.Sizes(2, 3, (3, 2)), 2)):
        behaviour, flat = ref.uniform_strategy(game.sizes), phi.reshape(len(phi), -1, phi.shape[-1])
        moments = np.einsum("hsa,sad,sae->hde", ref.occupancy(game, behaviour), flat, flat)
        c, horizon = np.linalg.eigvalsh(moments).min(), game.sizes.horizon
        burn_in = np.ceil(8 * np.log(phi.shape[-1] * horizon / DELTA) / c)
        for episodes in (burn_in, 1000 * burn_in):
            model = ref.estimate(
                ref.sample_episodes(game, behaviour, episodes, run.rng, (run.trials,))
            )
            uncertainty = ref.relative_uncertainty(game, ref.zero_sum_equilibrium(game), model, phi)
            yield rarely_above(uncertainty, horizon * np.sqrt(2 / (c * episodes)), DELTA)
            yield control(
                "no 1/√c", rarely_above(uncertainty, horizon * np.sqrt(2 / episodes), DELTA)
            )
