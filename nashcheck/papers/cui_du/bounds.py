"""Right sides that several of the paper's statements share."""

from collections.abc import Callable, Sequence

import numpy as np

import reference_impl as ref
from nashcheck.checking.cases import Case
from reference_impl import Array, Bonus, Game, Model, Strategy


def sbsm_excess(
    game: Game,
    strategy: Strategy,
    model: Model,
    bonus: Bonus,
    deviating_from: Strategy | None = None,
) -> Array:
    """Σ_j U_j + m U_0 (Lemma 23). U_j is for deviations from `strategy`, unless told otherwise."""
    players = game.sizes.players
    centre = deviating_from or strategy
    deviations = sum(
        ref.expected_uncertainty(game, centre, model, bonus, j) for j in range(players)
    )
    return np.asarray(deviations + players * ref.expected_uncertainty(game, strategy, model, bonus))


def sbmm_excess(game: Game, strategy: Strategy, model: Model, bonus: Bonus) -> Array:
    """U_1 + U_2 (Proposition 3)."""
    first, second = (ref.expected_uncertainty(game, strategy, model, bonus, j) for j in (0, 1))
    return np.asarray(first + second)


def sbmm_rivals(case: Case) -> list[Strategy]:
    """The listed members of Π, and for the full class an equilibrium too."""
    star = [ref.zero_sum_equilibrium(case.game)] if case.class_name == "full" else []
    return [*star, *case.members]


def gaps_and_terms(
    game: Game, rivals: Sequence[Strategy], term: Callable[[Strategy], Array]
) -> tuple[Array, Array]:
    """Gap(π) [K] and term(π) [..., K]. A bound by their least sum is a bound by each sum."""
    gaps = np.array([ref.gap(game, one) for one in rivals])
    return gaps, np.stack([term(one) for one in rivals], axis=-1)
