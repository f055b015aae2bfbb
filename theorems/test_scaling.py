"""How the certified Gap scales with the players and the actions, on data with no noise.

Every player is indifferent in these games, so uniform play is an equilibrium and C = max A_j.
"""

import numpy as np

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, within
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model


def indifferent_game(actions):
    return ref.one_shot_game(np.full((*actions, len(actions)), 0.5))


def certified(game, counts):
    """The surrogate of uniform play over the full class, and Theorem 3's bound on it."""
    model = noiseless_model(game, counts)
    uniform = ref.uniform_strategy(game.sizes)
    log_cover = ref.log_cover(ref.FULL, game.sizes, model.samples[0], zero_sum=False)
    surrogate = ref.surrogate(model, uniform, ref.general_sum_bonus(log_cover, DELTA))
    coefficient = ref.empirical_coefficient(game, uniform, model)
    return surrogate, ref.sbsm_bound(model, coefficient, log_cover, DELTA)


@exact(["cd-corollary-3", "cd-corollary-4", "cd-no-curse"])
def test_certificate_has_a_factor_m():
    """The surrogate at an equilibrium against Theorem 3's bound, and its slope in m at n = 1e15."""
    players = np.arange(2, 13)
    surrogate, bound = np.transpose(
        [certified(indifferent_game((2,) * m), 1e15 / 2**m) for m in players]
    )
    yield at_most(surrogate, bound)
    yield within(np.polyfit(np.log(players), np.log(surrogate / bound), 1)[0], -0.01, 0.01)
    yield control("no factor m", at_most(surrogate, bound / players))


@exact("cd-no-curse")
def test_every_joint_action_must_be_seen():
    """However many samples the seen cells have, a Gap of 0.1 is certified only if most are seen.

    With half the cells unseen the surrogate is at least 1/2 for each player, so n > ∏A_j/2.
    """
    for m in (4, 8, 12):
        game = indifferent_game((2,) * m)
        cell = np.arange(2**m)
        yield at_most(certified(game, 1e11)[0], 0.1)
        yield at_most(m / 2, certified(game, 1e11 * (cell % 2))[0])
        yield control(
            "only ΣA_j cells seen", at_most(certified(game, 1e11 * (cell < 2 * m))[0], 0.1)
        )


@exact(["cd-improves-ab", "cd-corollary-2"])
def test_samples_grow_with_the_sum_of_two():
    """SBMM's V̄ − V̲ for A = B from 4 to 32: n (V̄ − V̲)²/C has slope 1 in A, up to logarithms."""
    counts = [4, 8, 16, 32]
    costs = []
    for count in counts:
        model = noiseless_model(indifferent_game((count, count)), 1e15 / count**2)
        log_cover = ref.log_cover(ref.FULL, model.sizes, 1e15, zero_sum=True)
        solution = ref.sbmm(model, ref.zero_sum_bonus(log_cover, DELTA))
        costs.append(1e15 * (solution.upper - solution.lower).item() ** 2 / count)
    slope = np.polyfit(np.log(counts), np.log(costs), 1)[0]
    yield within(slope, 1, 1.25)
    yield control("samples that grow like A B", within(slope, 2, 2.25))
