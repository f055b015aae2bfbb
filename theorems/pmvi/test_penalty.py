"""Checks that the penalty β makes the event E likely. test_good_event.py has the proof.

E is the event that the penalty covers the regression's error in every cell.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, big_o, control, exact, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import noiseless_model, random_linear_game
from nashcheck.papers.cui_du.events import Averages
from nashcheck.papers.cui_du.instances import coin_game
from nashcheck.papers.pmvi.events import least_beta
from nashcheck.solvers import batched_maximin


@exact("pmvi-beta", stronger=True)
def test_beta_meets_a_sufficient_condition():
    """The reference's β is at least a model-derived bound on the β that the regression needs.

    That bound is the sum of the ridge's bias H √d, a net's residual H/2, and the self-normalised
    bound over that net of value functions, at spacing H/(4 √K).
    """
    grid = itertools.product([1, 2, 16, 10**4], [1, 10, 1000], [1, 10, 1e6, 1e12], [0.5, 0.1, 1e-9])
    for d, horizon, episodes, risk in grid:
        beta = ref.pmvi_beta(d, horizon, episodes, risk)
        spacing = horizon / (4 * np.sqrt(episodes))
        log_net = d * np.log1p(4 * horizon * np.sqrt(d * episodes) / spacing)
        log_net += d**2 * np.log1p(8 * np.sqrt(d) * (beta / spacing) ** 2)
        noise = np.sqrt(2 * np.log(2 * horizon / risk) + 2 * log_net + d * np.log1p(episodes / d))
        needed = horizon * (np.sqrt(d) + 1 / 2 + noise / 2)
        setting = {"d": d, "H": horizon, "episodes": episodes, "δ": risk}
        yield at_most(needed, beta).explained_by(setting)
        yield control("a β that grows like √d", at_most(needed, beta / np.sqrt(d)))


def uniform_episodes(run, game, episodes):
    """Sample datasets of this many whole episodes of uniform play, one for each trial."""
    behaviour = ref.uniform_strategy(game.sizes)
    return ref.sample_episodes(game, behaviour, episodes, run.rng, (run.trials,))


def penalty_settings(rng):
    """Yield games with their features and K: a coin, a coin for 150 steps, and two linear games."""
    for game, episodes in (coin_game((1, 1)), 200), (coin_game((1, 1), horizon=150), 1e11):
        yield game, ref.one_hot_features(game.sizes), episodes
    yield *random_linear_game(rng, ref.Sizes(2, 3, (3, 2)), 4), 1e5
    yield *random_linear_game(rng, ref.Sizes(5, 2, (2, 2)), 2), 1e9


@monte_carlo("pmvi-beta")
def test_penalty_covers_the_error(run):
    """With probability 1 − p, PMVI's penalty covers the regression's error in every cell.

    This is the event E, for both V̲ and V̄, on whole trajectories.
    """
    for game, features, episodes in penalty_settings(run.rng):
        horizon = game.sizes.horizon
        data = uniform_episodes(run, game, episodes)
        beta = ref.pmvi_beta(features.shape[-1], horizon, episodes, DELTA)
        solution = ref.pmvi(ref.estimate(data), features, beta, batched_maximin)
        needed = least_beta(game, Averages(data), features, solution)
        setting = {"game": game, "d": features.shape[-1], "episodes": episodes}
        yield rarely_above(needed, beta, DELTA).explained_by(setting)
        yield control("no factor H", rarely_above(needed, beta / horizon, DELTA))


# As printed it fails for short features, since the slides do not bound ‖θ‖


@dataclass(frozen=True)
class TwoArms:
    """PMVI's SubOpt, its bound V̄ − V̲ on that, the least β that covers its errors, and RU."""

    suboptimality: float
    certificate: float
    beta_needed: float
    uncertainty: float


def slides_beta(episodes):
    """The slides' β = d H log(d H K/p), with d = 2 and H = 1."""
    return 2 * math.log(2 * episodes / DELTA)


def two_arms(episodes, length):
    """Run PMVI on arms that pay 0 and 1, with one-hot features of this length, so ‖θ‖ = 1/length.

    Each figure is the larger from the two orders of the arms, so no rule for ties is to blame.
    """
    figures = []
    for payoffs in ([[0], [1]], [[1], [0]]):
        game = ref.matrix_game(payoffs)
        model = noiseless_model(game, episodes / 2)
        features = length * ref.one_hot_features(game.sizes)
        run = ref.pmvi(model, features, slides_beta(episodes))
        figures.append(
            [
                ref.gap(game, run.strategy),
                (run.upper - run.lower).item(),
                least_beta(game, model, features, run),
                ref.relative_uncertainty(game, ref.zero_sum_equilibrium(game), model, features),
            ]
        )
    return TwoArms(*np.max(figures, axis=0))


EPISODES = [10**4, 10**5, 10**6, 10**7]


@big_o("pmvi-beta", K=EPISODES)
def test_short_features_need_a_larger_beta(run, K):
    """The slides' β is too small for features of length 1/K, whatever its constant.

    The ridge then outweighs the data. With features of length 1, that β is enough.
    """
    yield as_printed(at_most(two_arms(K, length=1 / K).beta_needed, slides_beta(K)))
    yield at_most(two_arms(K, length=1).beta_needed, slides_beta(K))
