"""Designed cases for `pmvi`.

Counts are large only where Λ is diagonal or well conditioned. Elsewhere sound implementations
would differ by more than the tolerance.
"""

import math

from numpy.random import Generator

import reference_impl as ref
from nashcheck.mistakes import backups, inputs, linear, optimisers
from nashcheck.oracle.cases import parts
from nashcheck.oracle.cases.parts import Counts, Design, Parts, between, by_step, designer
from reference_impl import Array, Sizes

PLAIN = Sizes(3, 2, (3, 4))
SQUARE = Sizes(3, 3, (3, 3))
FEW = between(3, 60)


def random_features(rng: Generator, sizes: Sizes, kind: str, dimension: int) -> Array:
    """Features [S, A, B, d] of length at most 1."""
    if kind == "one-hot":
        return ref.one_hot_features(sizes)
    features = rng.dirichlet([0.8] * dimension, (sizes.states, *sizes.actions))
    features *= rng.uniform(0.6, 1, (*features.shape[:-1], 1))
    match kind:
        case "signed":
            features[..., 1:] *= rng.choice([-1, 1], features[..., 1:].shape)
        case "dependent":
            features[..., 0] = features[..., 1]
            features[..., -1] = 0
            features /= math.sqrt(2)
        case "one is zero":
            features[:, 0, 0] = 0
    return features.round(3) * 0.99


def request(
    rng: Generator,
    sizes: Sizes = PLAIN,
    counts: Counts = FEW,
    kind: str = "positive",
    dimension: int = 5,
    width: float = 0.08,
    style: str = "mixed",
) -> Parts:
    """β is such that Γ is about `width` on a typical cell."""
    data = parts.random_data(rng, sizes, counts, style)
    features = random_features(rng, sizes, kind, dimension)
    beta = width * math.sqrt(1 + data.counts.sum((1, 2)).max() / features.shape[-1])
    return {"data": data, "features": features, "beta": float(f"{beta:.2g}")}


def pmvi_designs() -> list[Design]:
    design = designer(request)
    tabular = designer(request, kind="one-hot")
    sparse = between(2, 9, unseen=0.3, once=0.3)
    return [
        tabular("one step and one state", linear.penalty_dropped, sizes=Sizes(1, 1, (2, 2))),
        tabular("two steps", backups.next_value_dropped, sizes=Sizes(2, 1, (3, 2))),
        tabular("one-hot features", linear.penalty_root_dropped),
        tabular("unseen cells", linear.q_not_clipped, counts=sparse),
        tabular("every cell seen once", linear.ridge_doubled, counts=between(1, 1)),
        tabular("mixed solutions", optimisers.strategy_actions_reversed),
        tabular("mixes that vary by step", optimisers.strategy_steps_reversed, sizes=SQUARE),
        tabular("two different stage games", linear.lower_game_for_both, width=0.2),
        tabular("tied actions", linear.penalty_sign_flipped, style="twins", counts=between(9, 9)),
        tabular("a state with no data", backups.next_values_swapped, counts=parts.unseen_state),
        tabular("n near 1e9", linear.cells_counted_once, counts=between(1e7, 4e7)),
        design("features that overlap", linear.covariance_diagonal),
        design("every size equal", optimisers.strategy_uniform, sizes=SQUARE, dimension=3),
        design("features shorter than 1", linear.features_normalised),
        design("features of both signs", backups.not_clipped_below, kind="signed"),
        design("features that depend on one another", linear.ridge_doubled, kind="dependent"),
        design("a feature vector of 0", linear.features_normalised, kind="one is zero"),
        design("one feature", linear.penalty_dropped, dimension=1),
        design("more features than cells", linear.ridge_doubled, dimension=30),
        design("unseen cells that the regression fills", linear.cells_counted_once, counts=sparse),
        design("large counts", linear.penalty_root_dropped, counts=between(1e5, 1e6), dimension=3),
        design("β of 0", linear.ridge_doubled, width=0),
        design("a small β", linear.penalty_dropped, width=0.002),
        design("Q clipped in some cells", linear.q_not_clipped, width=0.4),
        design("Q clipped above", backups.clipped_to_horizon, width=0.5),
        design("Q clipped in every cell", backups.never_clipped, width=500),
        design("samples that differ by step", inputs.tables_stationary, counts=by_step(1, 9, 4)),
        design("a step with no data", linear.penalty_dropped, counts=by_step(1, 0, 1), width=0.02),
        design("no data at all", linear.ridge_doubled, counts=by_step(0, 0, 0), width=0.7),
        design("a second reward that is not 1 − r₁", inputs.second_reward_read),
        design("a player with one action", linear.penalty_dropped, sizes=Sizes(2, 2, (1, 3))),
        design("another with one action", linear.penalty_dropped, sizes=Sizes(2, 2, (3, 1))),
        design("a long horizon", backups.next_values_swapped, sizes=Sizes(9, 2, (2, 2))),
        design("many states", backups.next_value_dropped, sizes=Sizes(2, 11, (2, 2))),
        tabular("many actions", inputs.column_major_actions, sizes=Sizes(1, 1, (9, 11))),
    ]
