"""How the certified Gap scales with the players and the actions, on data with no noise.

Every player is indifferent in these games, so uniform play is an equilibrium and C = max A_j.
"""

import numpy as np

import reference_impl as ref
from nashcheck.checking import at_most, exact, within, wrong
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model


def indifferent_game(actions):
    return ref.one_shot_game(np.full((*actions, len(actions)), 0.5))


def certified(game, counts):
    """The surrogate of uniform play over the full class, and Theorem 3's bound on it."""
    model, uniform = noiseless_model(game, counts), ref.uniform_strategy(game.sizes)
    log_cover = ref.log_cover(ref.FULL, game.sizes, model.samples[0], zero_sum=False)
    surrogate = ref.surrogate(model, uniform, ref.general_sum_bonus(log_cover, DELTA))
    coefficient = ref.empirical_coefficient(game, uniform, model)
    return surrogate, ref.sbsm_bound(model, coefficient, log_cover, DELTA)


@exact(
    ["cd-corollary-3", "cd-corollary-4", "cd-no-curse"],
    controls=[wrong("the corollary as printed, without the factor m", power=0)],
)
def test_certificate_has_a_factor_m(power=1):
    """The surrogate at an equilibrium against Theorem 3's bound, and its slope in m at n = 1e15."""
    players, rates = np.arange(2, 13), []
    for m in players:
        surrogate, bound = certified(indifferent_game((2,) * m), 1e15 / 2**m)
        yield at_most(surrogate, bound * m ** (power - 1.0))
        rates.append(surrogate / (bound / m))
    yield within(np.polyfit(np.log(players), np.log(rates), 1)[0], power - 0.01, power + 0.01)


@exact("cd-no-curse", controls=[wrong("a certificate from as few as ΣA_j cells", seen=sum)])
def test_every_joint_action_must_be_seen(seen=np.prod):
    """However many samples the seen cells have, a Gap of 0.1 is certified only if most are seen.

    With half the cells unseen the surrogate is at least 1/2 for each player, so n > ∏A_j/2.
    """
    for m in (4, 8, 12):
        game, cell = indifferent_game((2,) * m), np.arange(2**m)
        yield at_most(certified(game, 1e11 * (cell < seen(game.sizes.actions)))[0], 0.1)
        yield at_most(m / 2, certified(game, 1e11 * (cell % 2))[0])


@exact(
    ["cd-improves-ab", "cd-corollary-2"],
    controls=[wrong("samples that grow like A B", exponent=2)],
)
def test_samples_grow_with_the_sum_of_two(exponent=1):
    """SBMM's V̄ − V̲ for A = B from 4 to 32: n (V̄ − V̲)²/C has slope 1 in A, up to logarithms."""
    counts, costs, samples = np.array([4, 8, 16, 32]), [], 1e15
    for count in counts:
        model = noiseless_model(indifferent_game((count, count)), samples / count**2)
        log_cover = ref.log_cover(ref.FULL, model.sizes, samples, zero_sum=True)
        solution = ref.sbmm(model, ref.zero_sum_bonus(log_cover, DELTA))
        costs.append(samples * (solution.upper - solution.lower).item() ** 2 / count)
    yield within(np.polyfit(np.log(counts), np.log(costs), 1)[0], exponent, exponent + 0.25)
