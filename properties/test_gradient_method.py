"""The stage problem is Lipschitz, and projected gradient ascent solves it at the textbook rate."""

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import at_most, exact, generated, within, wrong
from nashcheck.checking.cases import DELTA, cases, stage_values
from nashcheck.generators import games, sample_sizes, unit_arrays
from nashcheck.ideal import noiseless_model
from reference_impl.strategies import at_step


def lipschitz(value, mixes, moved, constants, player):
    """The change in value against `constants`, for ℓ1 and ℓ2, times one player's move."""
    change = abs(value(ref.Play(mixes)) - value(ref.Play(ref.deviate(mixes, player, moved))))[:, 0]
    for order, constant in zip((1, 2), constants, strict=True):
        distance = np.linalg.norm(mixes[player] - moved, order, axis=-1)
        yield at_most(change, constant * distance, live=distance > 1e-9)


@generated(
    "cd-prop-6",
    case=cases(games(zero_sum=True), sample_sizes(0, 3)),
    controls=[wrong("a constant H that leaves out the bonus", bonus_terms=0)],
)
def test_value_is_lipschitz(case, bonus_terms=1):
    """The printed constant in ℓ1, and the corrected one in ℓ2. Counts of 1 make them tight."""
    lower, _ = stage_values(case, case.bonus(zero_sum=True))
    steep = bonus_terms * np.sqrt(
        case.log_cover(zero_sum=True) * ref.zero_sum_iota(case.model, DELTA)
    )
    mixes, others = (at_step(member, 0) for member in case.members)
    for j, count in enumerate(case.sizes.actions):
        constants = case.sizes.horizon * (np.array([1, np.sqrt(count)]) + steep)
        yield from lipschitz(lower, mixes, others[j], constants, j)


@exact("cd-prop-6", controls=[wrong("the printed constant, read in ℓ2", power=0)])
def test_many_actions_need_the_root(power=0.5):
    """Half of 4,000 actions pay 1. Moving between the halves has ℓ2 slope √A/2, beyond G."""
    good = np.arange(4000) < 2000
    model = noiseless_model(ref.matrix_game(good[:, None]), counts=1e4)
    backup = ref.Backup(model, 0, 0, ref.Side.LOWER, np.zeros(1), np.zeros(1))
    lower = ref.stage_value(backup, ref.zero_sum_bonus(np.log(2), DELTA))
    constants = np.array([1, 4000**power]) + np.sqrt(np.log(2) * ref.zero_sum_iota(model, DELTA))
    yield from lipschitz(
        lower, [good[None] / 2000, np.ones((1, 1))], ~good[None] / 2000, constants, 0
    )


@generated(
    ["cd-prop-6", "cd-pgd-iterations"],
    problem=st.tuples(st.just(2), st.integers(2, 4), st.integers(1, 4)).flatmap(unit_arrays),
    steps=st.sampled_from([25, 64]),
    controls=[wrong("an error that falls like 1/T", power=1)],
)
def test_gradient_method_converges(problem, steps, power=0.5):
    """T = G₂²/ε² steps leave an error of at most ε, measured against the cone program."""
    payoffs, weights = problem
    scale = max(np.ptp(payoffs), weights.max())
    error = (
        ref.cone_program(payoffs, weights).values
        - ref.projected_gradient(payoffs, weights, steps).values
    )
    bound = scale * (np.sqrt(len(payoffs)) + 1) / steps**power
    yield at_most(error, bound, live=error > 1e-6)


@exact(
    ["cd-prop-6", "cd-pgd-iterations"], controls=[wrong("an error that falls like 1/T", power=1)]
)
def test_the_square_is_needed(power=0.5):
    """Two actions pay 1 and 0. The worse one's mass falls from 1/2 by half a step size η each step.

    Its mean is then 1/(4ηT) + 1/(4T), which is 0.354 G₂/√T and a little: the rate is attained.
    """
    for steps in (100, 1600):
        error = 1 - ref.projected_gradient([[1], [0]], [[0], [0]], steps).values
        yield within(error / ((np.sqrt(2) + 1) / steps**power), 0.35, 0.37)
