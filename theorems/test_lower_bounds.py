"""What no algorithm can do: the slides' two games, and their minimax bound."""

import numpy as np
import sympy
from scipy.stats import binom

import reference_impl as ref
from nashcheck.checking import at_most, equal, exact, identical, provably_at_most, symbolic, wrong
from nashcheck.ideal import noiseless_model

G1 = sympy.Matrix([[sympy.S.Half, -1, 0], [1, 0, 1], [0, -1, 0]])
G2 = sympy.Matrix([[0, 0, -1], [1, 0, -1], [1, 1, 0]])


@symbolic("pmvi-example", proves=True, controls=[wrong("a sum of at least 3", least=3)])
def test_suboptimalities_sum_to_two(least=2):
    """Deviating to the second row and column of G₁, and the third of G₂, gains 2 + μ₁ + ν₁."""
    mu, nu = (sympy.Matrix(sympy.symbols(f"{name}:3", nonnegative=True)) for name in ("mu", "nu"))
    gains = sum((game * nu)[k] - (mu.T * game)[k] for game, k in ((G1, 1), (G2, 2)))
    yield identical(gains, sum(mu) + sum(nu) + mu[0] + nu[0])
    yield provably_at_most(least, 2 + mu[0] + nu[0])  # as both mixes sum to 1


@exact(
    ["cd-unilateral-needed", "pmvi-example"],
    controls=[wrong("the same for data that cover the deviations too", covered=np.ones((3, 3)))],
)
def test_equilibrium_data_cannot_tell_the_games_apart(covered=((0, 0, 0), (0, 1, 0), (0, 0, 1))):
    """Rescaled to [0, 1], the games agree on both equilibria, so any method loses 1/2 in one."""
    games = [ref.matrix_game((np.array(game, dtype=float) + 1) / 2) for game in (G1, G2)]
    models = [noiseless_model(game, 1e12 * np.ravel(covered)) for game in games]
    yield equal(models[0].rewards, models[1].rewards, live=models[0].counts[..., None] > 0)
    for k, game in enumerate(games):
        equilibrium = ref.pure_strategy(game.sizes, [k + 1, k + 1])
        yield equal(ref.gap(game, equilibrium), 0)
        yield equal(ref.gap(games[1 - k], equilibrium), 1)  # so the bound is tight
    answers = [ref.sbmm(model, ref.zero_sum_bonus(1, 0.1)).strategy for model in models]
    yield at_most(0.5, max(map(ref.gap, games, answers)))


@exact("pmvi-lower-bound", controls=[wrong("the bound for every game, equal arms too", edge=0)])
def test_two_point_lower_bound(edge=0.3):
    """Two arms of mean 1/2 ± 0.3/√n, in either order, each pulled n times.

    The likelihood-ratio test has the least average risk, so on one order every method has at least
    its risk. It errs when fewer than n of the 2n pulls point to the better arm.
    """
    for pulls in (1, 2, 10, 1000, 10**5, 10**9):
        better = 0.5 + edge / np.sqrt(pulls)
        game = ref.matrix_game([[better], [1 - better]])
        right, mistaken = (ref.pure_strategy(game.sizes, [arm, 0]) for arm in (0, 1))
        error = binom.cdf(pulls - 1, 2 * pulls, better) + binom.pmf(pulls, 2 * pulls, better) / 2
        model, features = noiseless_model(game, pulls), ref.one_hot_features(game.sizes)
        uncertainty = ref.relative_uncertainty(game, right, model, features)
        yield at_most(0.1, error * ref.gap(game, mistaken) / uncertainty)
