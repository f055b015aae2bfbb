"""On the event E, PMVI's values enclose what its strategies guarantee."""

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import generated
from nashcheck.checking.predicates import bounds_hold, exploited_values
from nashcheck.papers.cui_du.sandwich import measured_from
from nashcheck.papers.pmvi.events import calibrated_pmvi
from nashcheck.papers.pmvi.instances import linear_cases

from ..cui_du.mistakes import first_transitions_only


@generated(
    "pmvi-pessimism",
    inputs=linear_cases(),
    controls=[
        mistakes.linear.penalty_dropped,
        mistakes.linear.penalty_sign_flipped,
        first_transitions_only,
    ],
)
def test_pmvi_sandwich(inputs):
    """With the least β for which E holds, at every step and state."""
    case, features = inputs
    _, run = calibrated_pmvi(case, features)
    plain = ref.pmvi(case.model, features, beta=0)
    truth = exploited_values(case.game, run.strategy)
    sandwich = bounds_hold(case.sizes, run.lower, truth, run.upper)
    yield from measured_from(plain.lower, plain.upper, sandwich)
