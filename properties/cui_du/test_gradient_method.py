"""The stage problem is Lipschitz, and projected gradient ascent solves it at the textbook rate."""

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, generated, within
from nashcheck.checking.cases import DELTA, cases, stage_values
from nashcheck.generators import games, sample_sizes, sizes, unit_arrays
from nashcheck.papers.cui_du.instances import ZERO_SUM_GAMES
from reference_impl.numerics.duality import column_values
from reference_impl.sbmm import stage_problem
from reference_impl.strategies import at_step

from .ascent import averaged_iterate


def printed_constant(case):
    """Proposition 6's Lipschitz constant for this case, G = H + H √(L ι)."""
    root = np.sqrt(case.log_cover(zero_sum=True) * ref.zero_sum_iota(case.model, DELTA))
    return case.sizes.horizon * (1 + root)


@generated("cd-prop-6", case=cases(ZERO_SUM_GAMES, sample_sizes(0, 3), ["full"]))
def test_value_is_lipschitz(case):
    """The pessimistic value is G-Lipschitz in each player's mix, in ℓ1, with G = H + H √(L ι).

    Moving a mass x between two actions is a distance of 2x, so the sharpness is at most a half.
    """
    lower, _ = stage_values(case, case.bonus(zero_sum=True))
    start, end = (at_step(member, 0) for member in case.members)
    for j in (0, 1):
        change = abs(lower(ref.Play(start)) - lower(ref.Play(ref.deviate(start, j, end[j]))))[:, 0]
        distance = abs(start[j] - end[j]).sum(-1)
        bound = printed_constant(case) * distance
        yield at_most(change, bound, live=distance > 1e-9)
        yield control("no factor H", at_most(change, bound / case.sizes.horizon))


@generated(
    ["cd-pgd-iterations", "cd-prop-6"],
    case=cases(
        games(sizes(2, horizon=5, states=2, actions=4), zero_sum=True),
        sample_sizes(0, 2),
        ["full"],
        members=1,
    ),
    steps=st.sampled_from([16, 64]),
)
def test_printed_number_of_steps_suffices(case, steps):
    """T steps of projected gradient ascent solve SBMM's stage problem to within G/√T.

    So G²/ε² steps reach the error ε. G is Proposition 6's constant, the class is the full one, and
    the step size is the textbook's R/(G √T), where R is the simplex's radius.
    """
    lower, _ = stage_values(case, case.bonus(zero_sum=True))
    payoffs, weights = (part[0] for part in stage_problem(lower.q, lower.width, case.sizes))
    lipschitz = printed_constant(case)
    step_size = np.sqrt(1 - 1 / len(payoffs)) / (lipschitz * np.sqrt(steps))
    mix = averaged_iterate(payoffs, weights, steps, step_size)
    error = ref.cone_program(payoffs, weights).values - column_values(payoffs, weights, mix).min()
    yield at_most(error, lipschitz / np.sqrt(steps), live=error > 1e-6)
    yield control("T = G/ε", at_most(error, lipschitz / steps))


@generated(
    ["cd-prop-6", "cd-pgd-iterations"],
    problem=st.tuples(st.just(2), st.integers(2, 4), st.integers(1, 4)).flatmap(unit_arrays),
    steps=st.sampled_from([25, 64]),
    stronger=True,
)
def test_gradient_method_converges(problem, steps):
    """The reference's gradient method is within G₂/√T of the optimum after T steps.

    G₂ bounds the problem's own Lipschitz constant in ℓ2, from the range of its payoffs and its
    largest weight. It is far below Proposition 6's G once the counts are large.
    """
    payoffs, weights = problem
    lipschitz = np.sqrt(len(payoffs)) * np.ptp(payoffs) + max(np.ptp(payoffs), weights.max())
    best = ref.cone_program(payoffs, weights).values
    error = best - ref.projected_gradient(payoffs, weights, steps).values
    yield at_most(error, lipschitz / np.sqrt(steps), live=error > 1e-6)
    yield control("an error that falls like 1/T", at_most(error, lipschitz / steps))


@exact(["cd-prop-6", "cd-pgd-iterations"])
def test_the_square_is_needed():
    """On two actions that pay 1 and 0, the error after T gradient steps is 0.35 to 0.37 G₂/√T.

    G₂ = √2 + 1 is the method's bound on the Lipschitz constant in ℓ2, so the rate 1/√T is attained.
    The worse action's mass falls from 1/2 by half the step size η at each step, and its mean is
    about 1/(4ηT) + 1/(4T).
    """
    lipschitz = np.sqrt(2) + 1
    for steps in (100, 1600):
        error = 1 - ref.projected_gradient([[1], [0]], [[0], [0]], steps).values
        yield within(error / (lipschitz / np.sqrt(steps)), 0.35, 0.37)
        yield control("an error that falls like 1/T", at_most(error, lipschitz / steps))
