"""Features, and games that are linear in them (Zhong et al.).

A vector is a term in the variable f, and a matrix a term in f and f2.
"""

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    All,
    Sum,
    Term,
    Theorem,
    finite,
    have,
    named,
    suppose,
    symbol,
    variables,
)
from nashcheck.proving.lemmas import times
from reference_impl.numerics.arguments import as_features

from .games import PV, P, State, Step, h, r, s, t
from .mixes import Action, a
from .worlds import World, entry

Feature, d = finite("feature", "d", lambda world: world.features.shape[-1] if world.zero_sum else 1)
f, f2, f3 = variables("f f2 f3", Feature)


def dot(first: Term, second: Term) -> Term:
    """The inner product of two vectors."""
    return Sum(f, first * second)


def features_of(world: World) -> ref.Array:
    """The features [S, J, d] of a world whose game is linear."""
    assert world.features is not None
    return as_features(world.sizes, world.features)


def _coefficients(world: World, values: ref.Array) -> ref.Array:
    """The shortest coefficients [d, ...] with which the features give these values [S, J, ...]."""
    cells = np.concatenate(features_of(world))
    return np.asarray(np.linalg.lstsq(cells, np.concatenate(values))[0])


@symbol("φ", State, Action, Feature)
def phi(world: World, s: int, a: int, f: int) -> float | None:
    """Feature f of this state and joint action."""
    return entry(features_of(world), s, a, f) if world.zero_sum else None


@symbol("θ", Step, Feature)
def reward_weight(world: World, h: int, f: int) -> float | None:
    """The weight of feature f in the first player's mean reward."""
    return entry(_coefficients(world, world.game.rewards[h - 1]), f, 1) if world.zero_sum else None


@symbol("μ", Step, Feature, State)
def measure(world: World, h: int, f: int, t: int) -> float | None:
    """The weight of feature f in the probability of the next state t."""
    moves = world.game.transitions[h - 1]
    return entry(_coefficients(world, moves), f, t) if world.zero_sum else None


feature = phi(s, a, f)

_rewards = r(1, h, s, a) == dot(feature, reward_weight(h, f))
_moves = P(h, s, a, t) == dot(feature, measure(h, f, t))
is_linear = named("r = φᵀθ and P = φᵀμ", All([h, s, a, t], _rewards & _moves))

mass = Sum(t, abs(measure(h, f, t)))
norms_are_bounded = named(
    "‖φ‖ ≤ 1 and ‖θ‖, ‖μ‖ ≤ √d",
    All(
        [h, s, a],
        (dot(feature, feature) <= 1)
        & (dot(reward_weight(h, f), reward_weight(h, f)) <= d)
        & (dot(mass, mass) <= d),
    ),
)
"""The usual bounds, which the slides leave out. Each entry of μ counts with its total variation."""


def q_weights(ahead: Term) -> Term:
    """The vector θ + Σ_t μ(t) V(t)."""
    return reward_weight(h, f) + Sum(t, measure(h, f, t) * ahead)


def q_is_linear(ahead: Term) -> Theorem:
    """Derive that r + P V is the inner product of φ with `q_weights`."""
    return have(
        r(1, h, s, a) + PV(ahead) == dot(feature, q_weights(ahead)),
        [suppose(is_linear), times(ahead, have(_moves, suppose(is_linear))).summed(t)],
    )
