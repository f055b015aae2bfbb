"""The corollaries, and the paper's other big-O claims, in every variable at once.

Most checks measure the algorithm's certificate, which bounds the Gap on the good event: V̄ − V̲ for
SBMM, and the surrogate for SBSM. The theorems' checks show that the true Gap can be as large. Here
every player is indifferent, so any strategy is an equilibrium, and the data have no noise, so Ĉ =
C. The logarithms that Õ hides are left in the implied constant.
"""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import as_printed, at_least, at_most, big_o, control, exact, monte_carlo
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import noiseless_model
from nashcheck.generators import turn_based
from nashcheck.papers.cui_du.instances import (
    indifferent_game,
    like_the_deviations,
    rare_action,
    redrawn,
)

from .readings import both_readings
from .test_sbmm_bounds import GAMES, SAMPLES, learned, roughly_solved, statistical_term, within_term
from .test_sbmm_population import population

STEPS = STATES = [1, 2, 4]
SAMPLE_SIZES = [1e13, 1e14, 1e15]
WASTE = [1, 10, 100]
"""The factor by which C exceeds its least value."""


def covering(size, star, samples, waste=1):
    """An empirical game that covers the deviations from `star`, and its coefficient C.

    All but 1/waste of the data are spent on the last cell, which raises C.
    """
    game = indifferent_game(size)
    distribution = like_the_deviations(game, star) / waste
    distribution[:, -1, -1] += 1 - 1 / waste
    model = noiseless_model(game, samples * distribution)
    return model, ref.unilateral_coefficient(game, star, distribution)


# SBMM: Corollaries 1, 2 and 5


def sbmm_certificate(model, strategies):
    """SBMM's bound V̄ − V̲ on its own Gap, for this empirical game and class of strategies."""
    log_cover = ref.log_cover(strategies, model.sizes, model.samples[0], zero_sum=True)
    run = ref.sbmm(model, ref.zero_sum_bonus(log_cover, DELTA), strategies)
    return (run.upper - run.lower)[0, 0]


@big_o(
    ["cd-corollary-1", "cd-corollary-2", "cd-corollary-5", "cd-improves-ab"],
    H=STEPS,
    S=STATES,
    A=[2, 4, 8],
    waste=WASTE,
    n=SAMPLE_SIZES,
)
def test_order_of_sbmm_on_the_full_class(run, H, S, A, waste, n):
    """On the full class, SBMM's bound on its own Gap is of order √(H⁴ S (A + B) C/n).

    Both players have A actions, and the equilibrium is uniform play.
    """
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
    n=SAMPLE_SIZES,
)
def test_order_of_sbmm_on_the_deterministic_class(run, H, S, A, waste, n):
    """On the deterministic class, SBMM's bound on its own Gap is of order √(H⁴ S L C/n).

    L is log(S H A B). No one's move matters, so the game is turn-based.
    """
    size = ref.Sizes(H, S, (A, A))
    model, coefficient = covering(size, ref.pure_strategy(size, [0, 0]), n, waste)
    certificate = sbmm_certificate(model, ref.DETERMINISTIC)
    bound = np.sqrt(H**4 * S * np.log(S * H * A * A) * coefficient / n)
    yield at_most(certificate, bound)
    yield control("H for H²", at_most(certificate, bound / H))
    yield control("no √S", at_most(certificate, bound / np.sqrt(S)))


@st.composite
def turn_based_cases(draw):
    """Draw a turn-based game, with the deterministic class and a pure equilibrium as its member."""
    case = draw(cases(GAMES.flatmap(turn_based), SAMPLES, ["deterministic"], members=1))
    choices = [part.argmax(-1) for part in ref.zero_sum_equilibrium(case.game)]
    return replace(case, members=[ref.pure_strategy(case.sizes, choices)])


@monte_carlo(
    ["cd-corollary-2", "cd-corollary-5"],
    case=turn_based_cases() | cases(GAMES, SAMPLES, ["full"], members=1),
    hard_cases=[{"case": rare_action(2, 10**12, count, "full")} for count in (0.5, 3)],
    stronger=True,
)
def test_gap_with_no_lower_order_term(run, case):
    """With probability 1 − δ, SBMM's Gap and V̄ − V̲ exceed a member's Gap by a term of order 1/√n.

    The term has the constants that Lemma 16 gives at t = 1/2, and holds before the burn-in too.
    """
    case = redrawn(case, run)
    size = case.sizes
    gap, certificate, error, _ = learned(case)
    iota = ref.zero_sum_iota(case.model, DELTA)
    supports = np.array(size.actions if case.class_name == "full" else (1, 1))

    def term(strategy):
        inflated = population(case, strategy) * iota
        unplayed = np.sqrt(supports).sum() * np.sqrt(size.states * inflated / case.samples)
        return statistical_term(case, inflated) + size.horizon**2 * unplayed

    yield within_term(case, np.maximum(gap, certificate), error, term)
    slip = within_term(case, certificate, error, lambda one: term(one) / (4 * np.sqrt(iota)))
    yield control("ι for ι², and no factor 4", slip)


@big_o("cd-corollary-5", n=[10**10, 10**11, 10**12, 10**13])
def test_optimisation_error_does_not_fall_with_n(run, n):
    """Corollary 5 fails as printed: with ε_opt = 0.1, SBMM's Gap does not fall as n grows.

    It holds once 2 H ε_opt is added. The counts are equal, so C = Ĉ.
    """
    gap, rate = roughly_solved(n, steps=100, eps_opt=0.1)
    yield as_printed(at_most(gap, rate))
    yield at_most(gap, rate + 2 * 0.1)


# SBSM: Corollaries 3 and 4


def surrogate_of_uniform_play(model):
    """SBSM's surrogate for uniform play in this empirical game, with the full class's bonus."""
    log_cover = ref.log_cover(ref.FULL, model.sizes, model.samples[0], zero_sum=False)
    bonus = ref.general_sum_bonus(log_cover, DELTA)
    return ref.surrogate(model, ref.uniform_strategy(model.sizes), bonus)


@big_o(
    ["cd-corollary-3", "cd-corollary-4", "cd-no-curse"],
    H=STEPS,
    S=STATES,
    m=[2, 3, 5],
    A=[2, 3, 4],
    n=SAMPLE_SIZES,
)
def test_order_of_sbsm(run, H, S, m, A, n):
    """On the full class, SBSM's surrogate is of order m √(H⁴ S² ΣA_j C/n).

    That is the corollaries' rate with the factor m that their Õ hides. The check measures the
    surrogate of uniform play, which is at least the output's.
    """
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
    """With half of the joint actions unplayed, the surrogate of uniform play is at least m/2.

    That is so although the others have 1e11 samples each. With all played it is at most 0.1. This
    is a fact about SBSM's surrogate alone.
    """
    for m in (4, 8, 12):
        game = indifferent_game(ref.Sizes(1, 1, (2,) * m))
        cell = np.arange(2**m)
        every, half, few = (
            surrogate_of_uniform_play(noiseless_model(game, 1e11 * is_played))
            for is_played in (cell >= 0, cell % 2, cell < 2 * m)
        )
        yield at_most(every, 0.1, is_bound=False)
        yield at_least(half, m / 2, is_bound=False)
        yield control("only ΣA_j cells played", at_most(few, 0.1))


# The Õ of Corollaries 3 and 4 hides Theorem 3's factor m, and SBSM's true Gap has it.
#
# There is one step and one state, and m players have two actions each. The first player gets 1/2,
# and each other player j gets 1/2 + e a_1 a_j. Π holds all zeros, which is an equilibrium, and
# (1, 0, …, 0), whose Gap is (m − 1) e. Cells with a_1 = 1 are sampled 10,000 times as often.
#
# Let u = √(L Ĉ ι/n), the bonus on a thin cell. For any m the equilibrium's surrogate is at least
# 2 (m − 1) u + u, and the other member's about (m − 1) (e + u/50) + u. With e = 1.8 u, SBSM returns
# the other member. That margin is 9%, so counts that are drawn at random give the same choice.


def lured(players):
    """SBSM's Gap and the rate u, in the game described above with this many players.

    The Gap is the smaller of those under the two readings of the bonus.
    """
    actions = np.moveaxis(np.indices((2,) * players), 0, -1)
    first, others = actions[..., :1], actions[..., 1:]
    counts = (others.sum(-1) <= 1) * np.where(first[..., 0], 1e12, 1e8)
    gains = np.concatenate([np.zeros_like(first), first * others], axis=-1)

    flat = ref.one_shot_game(np.full(actions.shape, 0.5))
    iota = ref.general_sum_iota(noiseless_model(flat, counts.ravel()), DELTA)
    game = ref.one_shot_game(0.5 + 1.8 * np.sqrt(np.log(2) * iota / 1e8) * gains)
    model = noiseless_model(game, counts.ravel())

    star, lure = (ref.pure_strategy(game.sizes, [a] + [0] * (players - 1)) for a in (0, 1))
    assert ref.gap(game, star) == 0
    strategies = ref.Finite([star, lure])
    log_cover = strategies.log_size(game.sizes, 0)
    bonuses = both_readings(ref.general_sum_bonus(log_cover, DELTA))
    gap = min(ref.gap(game, ref.sbsm(model, bonus, strategies).strategy) for bonus in bonuses)
    coefficient = ref.empirical_coefficient(game, star, model)
    return gap, np.sqrt(log_cover * coefficient * iota / counts.sum())


@big_o(["cd-corollary-3", "cd-corollary-4"], m=[4, 6, 8, 10, 12])
def test_true_gap_has_a_factor_m(run, m):
    """In one family of games SBSM's Gap is of order m √(L Ĉ ι/n), and not less.

    The class has two members, so this is the second part of each corollary. They hold because Õ
    hides ι, and m ≤ ι/22. The control shows that the hidden factor is needed.
    """
    gap, rate = lured(m)
    yield control("no factor m", at_most(gap, rate))
    yield at_most(gap, m * rate)


@big_o("cd-no-curse", m=[4, 6, 8, 10, 12])
def test_samples_are_not_linear_in_m(run, m):
    """The claim of samples linear in m fails: in one family of games SBSM needs m² of them.

    With u = √(L Ĉ ι/n), linear samples would mean a Gap of order √m u. The Gap is of order m u.
    """
    gap, rate = lured(m)
    yield as_printed(at_most(gap, np.sqrt(m) * rate))
    yield at_most(gap, m * rate)
