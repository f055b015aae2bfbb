"""The papers' big-O claims, in every variable at once.

The measure is the algorithm's certificate, which bounds the Gap on the good event. The decoy games
of the theorems' checks show that the true Gap can be as large. Here every player is indifferent, so
any strategy is an equilibrium, and the data have no noise, so Ĉ = C. The logarithms that Õ hides
are left in the implied constant.
"""

import numpy as np

import reference_impl as ref
from nashcheck.checking import at_most, big_o, control, exact
from nashcheck.checking.cases import DELTA
from nashcheck.ideal import noiseless_model
from nashcheck.papers.cui_du.instances import indifferent_game, like_the_deviations

STEPS = STATES = [1, 2, 4]
SAMPLES = [1e13, 1e14, 1e15]
WASTE = [1, 10, 100]
"""The factor by which C exceeds its least value."""


def covering(size, star, samples, waste=1):
    """The empirical game and C, if all but 1/waste of the data are spent on the last cell."""
    game = indifferent_game(size)
    distribution = like_the_deviations(game, star) / waste
    distribution[:, -1, -1] += 1 - 1 / waste
    model = noiseless_model(game, samples * distribution)
    return model, ref.unilateral_coefficient(game, star, distribution)


def sbmm_certificate(model, strategies):
    log_cover = ref.log_cover(strategies, model.sizes, model.samples[0], zero_sum=True)
    run = ref.sbmm(model, ref.zero_sum_bonus(log_cover, DELTA), strategies)
    return (run.upper - run.lower)[0, 0]


def surrogate_of_uniform_play(model):
    log_cover = ref.log_cover(ref.FULL, model.sizes, model.samples[0], zero_sum=False)
    bonus = ref.general_sum_bonus(log_cover, DELTA)
    return ref.surrogate(model, ref.uniform_strategy(model.sizes), bonus)


@big_o(
    ["cd-corollary-1", "cd-corollary-2", "cd-corollary-5", "cd-improves-ab"],
    H=STEPS,
    S=STATES,
    A=[2, 4, 8],
    waste=WASTE,
    n=SAMPLES,
)
def test_order_of_sbmm_on_the_full_class(run, H, S, A, waste, n):
    """Both players have A actions, and the equilibrium is uniform play."""
    size = ref.Sizes(H, S, (A, A))
    model, coefficient = covering(size, ref.uniform_strategy(size), n, waste)
    certificate = sbmm_certificate(model, ref.FULL)
    bound = np.sqrt(H**4 * S * (A + A) * coefficient / n)
    yield at_most(certificate, bound)
    yield control("H for H²", at_most(certificate, bound / H))
    yield control("no √S", at_most(certificate, bound / np.sqrt(S)))
    yield control("no √(A + B)", at_most(certificate, bound / np.sqrt(A + A)))


@big_o(
    ["cd-corollary-2", "cd-corollary-5", "cd-corollary-1"],
    H=[2, 4, 8],
    S=STATES,
    A=[4, 16, 32],
    waste=WASTE,
    n=SAMPLES,
)
def test_order_of_sbmm_on_the_deterministic_class(run, H, S, A, waste, n):
    """No one's move matters, so the game is turn-based. The bound keeps its L = log(S H A B)."""
    size = ref.Sizes(H, S, (A, A))
    model, coefficient = covering(size, ref.pure_strategy(size, [0, 0]), n, waste)
    certificate = sbmm_certificate(model, ref.DETERMINISTIC)
    bound = np.sqrt(H**4 * S * np.log(S * H * A * A) * coefficient / n)
    yield at_most(certificate, bound)
    yield control("H for H²", at_most(certificate, bound / H))
    yield control("no √S", at_most(certificate, bound / np.sqrt(S)))


@big_o(
    ["cd-corollary-3", "cd-corollary-4", "cd-no-curse"],
    H=STEPS,
    S=STATES,
    m=[2, 3, 5],
    A=[2, 3, 4],
    n=SAMPLES,
)
def test_order_of_sbsm(run, H, S, m, A, n):
    """With the factor m restored. The output's surrogate is at most that of uniform play."""
    size = ref.Sizes(H, S, (A,) * m)
    model, coefficient = covering(size, ref.uniform_strategy(size), n)
    surrogate = surrogate_of_uniform_play(model)
    bound = m * np.sqrt(H**4 * S**2 * (m * A) * coefficient / n)
    yield at_most(surrogate, bound)
    yield control("no factor m", at_most(surrogate, bound / m))
    yield control("H for H²", at_most(surrogate, bound / H))
    yield control("√S for S", at_most(surrogate, bound / np.sqrt(S)))
    yield control("no √ΣA_j", at_most(surrogate, bound / np.sqrt(m * A)))


@exact("cd-no-curse")
def test_the_surrogate_needs_most_cells_seen():
    """SBSM's surrogate concedes each unseen cell, however many samples the others have.

    With half unseen it is at least m/2. That is a fact about this surrogate, not about the problem.
    """
    for m in (4, 8, 12):
        game = indifferent_game(ref.Sizes(1, 1, (2,) * m))
        cell = np.arange(2**m)
        every, half, few = (
            surrogate_of_uniform_play(noiseless_model(game, 1e11 * seen))
            for seen in (cell >= 0, cell % 2, cell < 2 * m)
        )
        yield at_most(every, 0.1, is_bound=False)
        yield at_most(m / 2, half, is_bound=False)
        yield control("only ΣA_j cells seen", at_most(few, 0.1))


def pmvi_certificate(size, episodes):
    """V̄ − V̲ with one-hot features, on the mean counts of uniform behaviour."""
    game = indifferent_game(size)
    model = noiseless_model(game, episodes * ref.occupancy(game, ref.uniform_strategy(size)))
    beta = ref.pmvi_beta(size.states * size.joint_actions, size.horizon, episodes, DELTA)
    run = ref.pmvi(model, None, beta)
    return (run.upper - run.lower)[0, 0]


@big_o("pmvi-corollary-coverage", H=[2, 4, 8], d=[4, 8, 16], K=SAMPLES)
def test_order_of_pmvi_under_coverage(run, H, d, K):
    """A 2×2 game with d/4 states. Every deviation is covered with c₁ = 1/2, whatever d is."""
    certificate = pmvi_certificate(ref.Sizes(H, d // 4, (2, 2)), K)
    bound = d**1.5 * H**2 / np.sqrt(K)
    yield at_most(certificate, bound)
    yield control("d for d^(3/2)", at_most(certificate, bound / np.sqrt(d)))
    yield control("H for H²", at_most(certificate, bound / H))


@big_o("pmvi-corollary-explored", H=[2, 4, 8], d=[4, 8, 16], K=SAMPLES)
def test_order_of_pmvi_on_explored_data(run, H, d, K):
    """One state and d cells. The slide treats c as a constant, and here it is 1/d, its most."""
    certificate = pmvi_certificate(ref.Sizes(H, 1, (d // 2, 2)), K)
    c = 1 / d
    bound = d * H**2 / np.sqrt(c * K)
    yield at_most(certificate, bound)
    yield control("a constant that is free of c", at_most(certificate, bound * np.sqrt(c)))
    yield control("H for H²", at_most(certificate, bound / H))
