"""PMVI's rates under unilateral coverage, and on well-explored data.

The big-O checks measure the certificate V̄ − V̲, which bounds SubOpt on the event E, on data with no
noise. The logarithms that Õ hides are left in the implied constant.
"""

import math

import numpy as np

import reference_impl as ref
from nashcheck.checking import (
    accepted_slopes,
    as_printed,
    at_most,
    big_o,
    control,
    monte_carlo,
    rarely_above,
    rate,
)
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import noiseless_model, random_game, random_linear_game
from nashcheck.experiments import EXPERIMENTS
from nashcheck.papers.cui_du.instances import indifferent_game
from nashcheck.papers.pmvi.mistakes import beta_ignores_dimension
from reference_impl.numerics.arguments import as_features

from ..cui_du.test_corollaries import SAMPLE_SIZES
from .test_penalty import EPISODES, slides_beta, two_arms, uniform_episodes

# Under unilateral coverage


def pmvi_certificate(size, episodes):
    """V̄ − V̲ with one-hot features, on the mean counts of uniform behaviour."""
    game = indifferent_game(size)
    model = noiseless_model(game, episodes * ref.occupancy(game, ref.uniform_strategy(size)))
    beta = ref.pmvi_beta(size.states * size.joint_actions, size.horizon, episodes, DELTA)
    run = ref.pmvi(model, None, beta)
    return (run.upper - run.lower)[0, 0]


@big_o("pmvi-corollary-coverage", H=[2, 4, 8], d=[4, 8, 16], K=SAMPLE_SIZES)
def test_order_of_pmvi_under_coverage(run, H, d, K):
    """With the deviations covered, PMVI's bound on its own Gap is of order d^(3/2) H²/√K.

    A 2×2 game with d/4 states. Every deviation is covered with c₁ = 1/2, whatever d is.
    """
    certificate = pmvi_certificate(ref.Sizes(H, d // 4, (2, 2)), K)
    bound = d**1.5 * H**2 / np.sqrt(K)
    yield at_most(certificate, bound)
    yield control("d for d^(3/2)", at_most(certificate, bound / np.sqrt(d)))
    yield control("H for H²", at_most(certificate, bound / H))


@big_o("pmvi-corollary-coverage", K=EPISODES)
def test_short_features_stop_the_rate(run, K):
    """The rate under coverage fails as printed: with features of length 1/K the Gap does not fall.

    Each of two arms has half of the data, so the hypothesis holds with c₁ = 1/2 at any length. With
    features of length 1 the rate holds.
    """
    short = two_arms(K, length=1 / K)
    unit = two_arms(K, length=1)
    rate = math.sqrt(2 / K) * slides_beta(K)
    yield as_printed(at_most(short.suboptimality, rate))
    yield at_most([unit.suboptimality, unit.certificate], rate)


# On well-explored data


@big_o("pmvi-corollary-explored", H=[2, 4, 8], d=[4, 8, 16], K=SAMPLE_SIZES)
def test_order_of_pmvi_on_explored_data(run, H, d, K):
    """On well-explored data, PMVI's bound on its own Gap is of order d H²/√(c K).

    c is the least eigenvalue of the features' second moment, which the slide treats as a constant.
    Here there is one state with d cells, so c is 1/d, the most that it can be.
    """
    certificate = pmvi_certificate(ref.Sizes(H, 1, (d // 2, 2)), K)
    c = 1 / d
    bound = d * H**2 / np.sqrt(c * K)
    yield at_most(certificate, bound)
    yield control("a constant that is free of c", at_most(certificate, bound * np.sqrt(c)))
    yield control("H for H²", at_most(certificate, bound / H))


@monte_carlo("pmvi-corollary-explored", stronger=True)
def test_well_explored_data(run):
    """With probability 1 − p, uniform play gives a relative uncertainty of at most H √(2/(c K)).

    c is the least eigenvalue of the features' second moment. The number of episodes K is the
    burn-in 8 log(d H/p)/c, and then 1,000 times that.
    """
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
            setting = {"game": game, "features": features, "episodes": episodes, "c": c}
            yield rarely_above(uncertainty, bound, DELTA).explained_by(setting)
            yield control("no factor H", rarely_above(uncertainty, bound / horizon, DELTA))


@rate(
    ["pmvi-corollary-coverage", "pmvi-corollary-explored"],
    EXPERIMENTS["pmvi-vs-dimension"],
    controls=[beta_ignores_dimension],
)
def test_pmvi_against_the_dimension(result):
    """The theorem's bound 4 β RU and PMVI's own V̄ − V̲ grow like d^1.5, even on evenly explored
    data.
    """
    yield from accepted_slopes(result)
