"""Lemmas 8, 20 and 21, as the paper's checks and the oracle both apply them."""

from collections.abc import Iterable

import reference_impl as ref
from nashcheck.checking.comparisons import Comparison, at_most
from nashcheck.checking.predicates import bounds_hold, exploited_values, steps_left
from reference_impl import Array, Game, Strategy


def zero_sum_sandwich(
    game: Game, strategy: Strategy, lower: Array, upper: Array
) -> list[Comparison]:
    """Lemma 8: V̲ ≤ V^{μ,*}, and V^{*,ν} ≤ V̄. The bounds are [H, S]."""
    return list(bounds_hold(game.sizes, lower, exploited_values(game, strategy), upper))


def general_sum_sandwich(
    game: Game, strategy: Strategy, lower: Array, upper: Array
) -> list[Comparison]:
    """Lemma 20: V̲^π ≤ V^π, and V^π ≤ V̄^π. The bounds are [H, S, m]; clipped ones cannot fail."""
    truth = ref.values(game, strategy)
    ceiling = steps_left(game.sizes)[..., None]
    return [
        at_most(lower, truth, live=lower > 1e-6),
        at_most(truth, upper, live=upper < ceiling - 1e-6),
    ]


def gap_below_surrogate(game: Game, strategy: Strategy, surrogate: Array) -> Comparison:
    """Lemma 21: Gap(π) ≤ the surrogate, which says nothing once that reaches m H."""
    trivial = game.sizes.players * game.sizes.horizon
    return at_most(ref.gap(game, strategy), surrogate, live=surrogate < trivial)


def measured_from(lower: Array, upper: Array, sandwich: Iterable[Comparison]) -> list[Comparison]:
    """The same two inequalities, with each share measured from the estimate that has no bonus."""
    below, above = sandwich
    return [
        at_most(-below.right, -below.left, below.live, common=-lower),
        at_most(above.left, above.right, above.live, common=upper),
    ]
