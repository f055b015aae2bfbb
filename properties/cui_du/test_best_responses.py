"""By convexity, best responses under the bonus are deterministic."""

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, equal, generated
from nashcheck.checking.cases import cases, stage_values
from nashcheck.checking.events import steps_left
from nashcheck.generators import games, sample_sizes, sizes
from reference_impl.strategies import at_step


@generated(
    "cd-vertex",
    case=cases(games(zero_sum=True), sample_sizes(0, 4), ["full", "finite"], members=1),
    controls=[mistakes.backups.bonus_sign_flipped, mistakes.bonuses.square_dropped],
)
def test_worst_response_is_pure(case):
    """No mixed reply gives a lower V̲, or a higher V̄, than the most extreme pure reply does."""
    lower, upper = stage_values(case, case.bonus(zero_sum=True))
    mu, nu = at_step(case.strategy, 0)
    least = lower(ref.Play([mu, nu], deviator=1)).min(-1)
    most = upper(ref.Play([mu, nu], deviator=0)).max(-1)
    yield at_most(least, lower(ref.Play([mu, nu]))[:, 0], live=nu.max(-1) < 0.999, is_bound=False)
    yield at_most(upper(ref.Play([mu, nu]))[:, 0], most, live=mu.max(-1) < 0.999, is_bound=False)


@generated(
    ["cd-prop-4", "cd-lemma-17"],
    case=cases(games(sizes(horizon=2, states=2)), classes=["full"]),
    scale=st.sampled_from([1, 1e-2, 1e-3]),
    controls=[
        mistakes.optimisers.best_response_averaged,
        mistakes.optimisers.best_response_minimised,
    ],
)
def test_best_response_is_the_best_deviation(case, scale):
    """Algorithm 3's value equals the largest V̄ that Algorithm 2 gives to any pure deviation.

    It is also at least the V̄ of one mixed deviation.

    A case counts only where the value is not clipped and the player has a choice.
    """
    size = case.sizes
    bonus = ref.scaled(case.bonus(zero_sum=False), scale)
    best = ref.optimistic_best_response(case.model, case.strategy, bonus)
    for j, count in enumerate(size.actions):
        [pure] = ref.DETERMINISTIC.members(ref.Sizes(size.horizon, size.states, (count,)))
        tried = ref.deviate(case.strategy, j, np.concatenate([pure, case.members[1][j][None]]))
        upper = ref.evaluate(case.model, tried, bonus).upper[..., j]
        non_vacuous = (best[..., j] < steps_left(size)) & (count > 1)
        yield equal(upper[:-1].max(0), best[..., j], non_vacuous)
        yield at_most(upper[-1], best[..., j], non_vacuous, is_bound=False)
