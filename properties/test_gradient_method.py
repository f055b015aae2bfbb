"""The stage problem is Lipschitz, and projected gradient ascent solves it at the textbook rate."""

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, generated, within
from nashcheck.checking.cases import DELTA, cases, stage_values
from nashcheck.generators import games, sample_sizes, unit_arrays
from reference_impl.strategies import at_step


@generated("cd-prop-6", case=cases(games(zero_sum=True), sample_sizes(0, 3)))
def test_value_is_lipschitz(case):
    """The printed constant in ℓ1, and one with √A in ℓ2. Counts of 1 make them tight."""
    lower, _ = stage_values(case, case.bonus(zero_sum=True))
    horizon = case.sizes.horizon
    root = np.sqrt(case.log_cover(zero_sum=True) * ref.zero_sum_iota(case.model, DELTA))
    start, end = (at_step(member, 0) for member in case.members)
    for j, actions in enumerate(case.sizes.actions):
        change = abs(lower(ref.Play(start)) - lower(ref.Play(ref.deviate(start, j, end[j]))))[:, 0]
        l1, l2 = (np.linalg.norm(start[j] - end[j], order, axis=-1) for order in (1, 2))
        yield at_most(change, horizon * (1 + root) * l1, live=l1 > 1e-9)
        yield at_most(change, horizon * (np.sqrt(actions) + root) * l2, live=l1 > 1e-9)
        yield control("no factor H", at_most(change, (np.sqrt(actions) + root) * l2))


@generated(
    ["cd-prop-6", "cd-pgd-iterations"],
    problem=st.tuples(st.just(2), st.integers(2, 4), st.integers(1, 4)).flatmap(unit_arrays),
    steps=st.sampled_from([25, 64]),
)
def test_gradient_method_converges(problem, steps):
    """T = G₂²/ε² steps leave an error of at most ε, measured against the cone program."""
    payoffs, weights = problem
    lipschitz = max(np.ptp(payoffs), weights.max()) * (np.sqrt(len(payoffs)) + 1)
    best = ref.cone_program(payoffs, weights).values
    error = best - ref.projected_gradient(payoffs, weights, steps).values
    yield at_most(error, lipschitz / np.sqrt(steps), live=error > 1e-6)
    yield control("an error that falls like 1/T", at_most(error, lipschitz / steps))


@exact(["cd-prop-6", "cd-pgd-iterations"])
def test_the_square_is_needed():
    """Two actions pay 1 and 0. The worse one's mass falls from 1/2 by half a step size η each step.

    Its mean is then 1/(4ηT) + 1/(4T), which is 0.354 G₂/√T and a little: the rate is attained.
    """
    lipschitz = np.sqrt(2) + 1
    for steps in (100, 1600):
        error = 1 - ref.projected_gradient([[1], [0]], [[0], [0]], steps).values
        yield within(error / (lipschitz / np.sqrt(steps)), 0.35, 0.37)
        yield control("an error that falls like 1/T", at_most(error, lipschitz / steps))
