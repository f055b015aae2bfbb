"""The reference's local search, without the polish where that would not repay its time."""

from collections.abc import Sequence

from reference_impl import Bonus, Model, Strategy, local_search

MOST_STATES = 32
"""A `Model` shows P̂ one vector at a time, so the polish costs S² a step."""


def fast_search(
    model: Model, bonus: Bonus, starts: Sequence[Strategy] = (), seed: int = 0
) -> Strategy:
    """Candidates for SBSM along a first axis, in time linear in H and in S."""
    polish = model.sizes.horizon > 1 and model.sizes.states <= MOST_STATES
    return local_search(model, bonus, starts, seed, polish)
