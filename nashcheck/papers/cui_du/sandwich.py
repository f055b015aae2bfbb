"""Lemmas 8, 20 and 21, as the oracle applies them to another implementation's answers."""

import reference_impl as ref
from nashcheck.checking.comparisons import Comparison, at_most
from nashcheck.checking.events import exploited_values
from reference_impl import Array, Game, Strategy


def zero_sum_sandwich(
    game: Game, strategy: Strategy, lower: Array, upper: Array
) -> list[Comparison]:
    """Lemma 8's two comparisons, V̲ ≤ V^{μ,*} and V^{*,ν} ≤ V̄, for bounds [H, S]."""
    secured, conceded = exploited_values(game, strategy)
    return [at_most(lower, secured), at_most(conceded, upper)]


def general_sum_sandwich(
    game: Game, strategy: Strategy, lower: Array, upper: Array
) -> list[Comparison]:
    """Lemma 20's two comparisons, V̲^π ≤ V^π and V^π ≤ V̄^π, for bounds [H, S, m]."""
    truth = ref.values(game, strategy)
    return [at_most(lower, truth), at_most(truth, upper)]


def gap_below_surrogate(game: Game, strategy: Strategy, surrogate: Array) -> Comparison:
    """Lemma 21's comparison, Gap(π) ≤ the surrogate."""
    return at_most(ref.gap(game, strategy), surrogate)
