"""Unilateral coverage bounds the relative uncertainty."""

from dataclasses import replace

import numpy as np

import reference_impl as ref
from nashcheck.checking import at_most, control, generated
from nashcheck.generators import sample_sizes, sizes
from nashcheck.papers.pmvi.instances import linear_cases
from reference_impl.numerics.arguments import as_features


@generated(
    "pmvi-corollary-coverage",
    inputs=linear_cases(sizes(2, horizon=2, states=2), sample_sizes(1, 8)),
    stronger=True,
)
def test_coverage_bounds_the_uncertainty(inputs):
    """The relative uncertainty of an equilibrium is at most H √(d/(c₁K)).

    c₁K is taken as the largest number for which Λ_h ⪰ c₁K E[φφᵀ] for every pure deviation. That is
    at least the printed hypothesis's c₁K, so the bound that is checked is the sharper.
    """
    case, features = inputs
    size = case.sizes
    star = ref.zero_sum_equilibrium(case.game)
    phi = as_features(size, features)
    grams = np.einsum("hsa,sad,sae->hde", case.model.counts, phi, phi) + np.eye(phi.shape[-1])
    largest = 0  # 1/(c₁K)
    for j, count in enumerate(size.actions):
        [pure] = ref.DETERMINISTIC.members(replace(size, actions=(count,)))
        visits = ref.occupancy(case.game, ref.deviate(star, j, pure))
        moments = np.einsum("khsa,sad,sae->khde", visits, phi, phi)
        largest = max(largest, np.linalg.eigvals(np.linalg.solve(grams, moments)).real.max())
    uncertainty = ref.relative_uncertainty(case.game, star, case.model, features)
    bound = size.horizon * np.sqrt(phi.shape[-1] * largest)
    yield at_most(uncertainty, bound, live=bound < size.horizon, tolerance=1e-7)
    yield control(
        "no factor √d", at_most(uncertainty, bound / np.sqrt(phi.shape[-1]), tolerance=1e-7)
    )
