"""What no algorithm can do: the slides' two games, and their minimax bound."""

import numpy as np
import sympy
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import (
    at_least,
    control,
    equal,
    exact,
    identical,
    provably_at_most,
    symbolic,
)
from nashcheck.checking.scenarios import noiseless_model

G1 = sympy.Matrix([[sympy.S.Half, -1, 0], [1, 0, 1], [0, -1, 0]])
G2 = sympy.Matrix([[0, 0, -1], [1, 0, -1], [1, 1, 0]])


@symbolic("pmvi-example", proves=True)
def test_suboptimalities_sum_to_two():
    """In the slides' two games, any pair of mixes has suboptimalities that sum to at least 2.

    Deviating to the second row and column of G₁, and the third of G₂, gains 2 + μ₁ + ν₁.
    """
    mu, nu = (sympy.Matrix(sympy.symbols(f"{name}:3", nonnegative=True)) for name in ("mu", "nu"))
    gains = sum((game * nu)[k] - (mu.T * game)[k] for game, k in ((G1, 1), (G2, 2)))
    yield identical(gains, sum(mu) + sum(nu) + mu[0] + nu[0])
    yield provably_at_most(2, 2 + mu[0] + nu[0])  # as both mixes sum to 1
    yield control("a sum of at least 3", provably_at_most(3, 2 + mu[0] + nu[0]))


@exact(["cd-unilateral-needed", "pmvi-example"])
def test_equilibrium_data_cannot_tell_the_games_apart():
    """Data on the two equilibria are the same in both of the slides' games, so SBMM fails in one.

    With payoffs rescaled to [0, 1], its two Gaps sum to at least 1, as any method's must. Each
    game's equilibrium attains that sum.
    """
    games = [ref.matrix_game((np.array(game, dtype=float) + 1) / 2) for game in (G1, G2)]
    models = [noiseless_model(game, np.diag([0, 1e12, 1e12]).ravel()) for game in games]
    yield equal(models[0].rewards, models[1].rewards, live=models[0].counts[..., None] > 0)
    yield control("games that agree everywhere", equal(games[0].rewards, games[1].rewards))
    for k, game in enumerate(games):
        equilibrium = ref.pure_strategy(game.sizes, [k + 1, k + 1])
        yield equal(ref.gap(game, equilibrium), 0)
        yield equal(ref.gap(games[1 - k], equilibrium), 1)
        total = sum(ref.gap(one, equilibrium) for one in games)  # it is 1, so the bound is tight
        yield at_least(total, 1).explained_by({"The answer": equilibrium, "games": games})
    answers = [ref.sbmm(model, ref.zero_sum_bonus(1, 0.1)).strategy for model in models]
    yield at_least(sum(map(ref.gap, games, answers)), 1).explained_by(
        {"SBMM's answer": answers[0], "games": games}
    )


def least_risk(edge, pulls):
    """E SubOpt/RU of the likelihood-ratio test, for two arms of mean 1/2 ± edge/√n.

    It errs when fewer than n of the 2n pulls point to the better arm.
    """
    better = 0.5 + edge / np.sqrt(pulls)
    game = ref.matrix_game([[better], [1 - better]])
    right, mistaken = (ref.pure_strategy(game.sizes, [arm, 0]) for arm in (0, 1))
    error = binom.cdf(pulls - 1, 2 * pulls, better) + binom.pmf(pulls, 2 * pulls, better) / 2
    features = ref.one_hot_features(game.sizes)
    uncertainty = ref.relative_uncertainty(game, right, noiseless_model(game, pulls), features)
    return error * ref.gap(game, mistaken) / uncertainty


@exact("pmvi-lower-bound")
def test_two_point_lower_bound():
    """On two close arms, even the best method has an expected SubOpt/RU of at least 0.1.

    The best method, on average over the arms' two orders, is the likelihood-ratio test. Its chance
    of error is computed exactly.
    """
    for pulls in (1, 2, 10, 1000, 10**5, 10**9):
        yield at_least(least_risk(0.3, pulls), 0.1).explained_by({"pulls": pulls})
        yield control(
            "the bound for every game, equal arms too", at_least(least_risk(0, pulls), 0.1)
        )
