"""On the event E, PMVI's values enclose what its strategies guarantee.

E is the event that the penalty covers the regression's error in every cell.
"""

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_least, at_most, generated
from nashcheck.checking.events import exploited_values, steps_left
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
    """PMVI's V̲ and V̄ enclose what its strategies guarantee, at every step and state.

    β is the least for which the penalty covers the regression's errors, which is the event E.
    """
    case, features = inputs
    _, run = calibrated_pmvi(case, features)
    plain = ref.pmvi(case.model, features, beta=0)
    secured, conceded = exploited_values(case.game, run.strategy)
    ceiling = steps_left(case.sizes)
    yield at_least(secured, run.lower, live=run.lower > 1e-6, common=plain.lower)
    yield at_most(conceded, run.upper, live=run.upper < ceiling - 1e-6, common=plain.upper)
