"""The reference's local search, with its two inner methods replaced by batched ones."""

from collections.abc import Sequence

from nashcheck.solvers.polish import polish_by_chain_rule
from nashcheck.solvers.stages import all_states_at_once
from reference_impl import Bonus, Model, Strategy, local_search


def fast_search(
    model: Model, bonus: Bonus, starts: Sequence[Strategy] = (), seed: int = 0
) -> Strategy:
    """Candidates for SBSM along a first axis, in time linear in H and in S."""
    return local_search(model, bonus, starts, seed, all_states_at_once, polish_by_chain_rule)
