"""The right sides that several of the paper's statements have in common."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.checking.cases import Case
from reference_impl import Array, Bonus, Game, Model, Strategy


def sbsm_excess(game: Game, strategy: Strategy, model: Model, bonus: Bonus) -> Array:
    """Lemma 23's term Σ_j U_j + m U_0, for this strategy."""
    players = game.sizes.players
    deviations = sum(
        ref.expected_uncertainty(game, strategy, model, bonus, j) for j in range(players)
    )
    return np.asarray(deviations + players * ref.expected_uncertainty(game, strategy, model, bonus))


def sbmm_excess(game: Game, strategy: Strategy, model: Model, bonus: Bonus) -> Array:
    """Proposition 3's term U_1 + U_2, for this strategy."""
    first, second = (ref.expected_uncertainty(game, strategy, model, bonus, j) for j in (0, 1))
    return np.asarray(first + second)


def sbmm_rivals(case: Case) -> list[Strategy]:
    """The strategies to compare SBMM with: the members, and in the full class an equilibrium."""
    star = [ref.zero_sum_equilibrium(case.game)] if case.class_name == "full" else []
    return [*star, *case.members]


def gaps_and_terms(
    game: Game, rivals: Sequence[Strategy], term: Callable[[Strategy], Array]
) -> tuple[Array, Array]:
    """Gap(π) [K] and term(π) [..., K] for each of K rival strategies π."""
    gaps = np.array([ref.gap(game, one) for one in rivals])
    return gaps, np.stack([term(one) for one in rivals], axis=-1)


def why_it_loses(
    game: Game, algorithm: str, output: Strategy, rival: Strategy, term: Array
) -> dict[str, Any]:
    """What the report shows of a worst case: the algorithm's choice, a rival, and their Gaps."""
    rival_gap = ref.gap(game, rival)
    name = "The equilibrium" if rival_gap < 1e-9 else "The rival"
    return {
        name: rival,
        f"{name}'s Gap": rival_gap,
        f"{algorithm}'s choice": output,
        f"{algorithm}'s Gap": ref.gap(game, output),
        "The bound's term": term,
    }


def on_dataset(strategy: Strategy, dataset: int) -> Strategy:
    """One of a batch of strategies. A part that is the same for all has no axis of datasets."""
    return [part[dataset] if part.ndim > 3 else part for part in strategy]
