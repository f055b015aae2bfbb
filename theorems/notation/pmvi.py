"""PMVI (Zhong et al.): its regression, its values and its good event E."""

from functools import cache

import numpy as np

import reference_impl as ref
from nashcheck.proving import BOOL, REAL, All, Max, Min, Symbol, Term, Theorem, definition, where
from reference_impl.backups import empirical_q
from reference_impl.guarantees import feature_uncertainty
from reference_impl.numerics.arguments import as_features
from reference_impl.numerics.regression import OneHotRidge
from reference_impl.pmvi import Ridge, ridge

from .games import (
    PV,
    Gain,
    State,
    Step,
    Strategy,
    at,
    finally_zero,
    gain,
    h,
    most,
    pi,
    proj,
    r,
    s,
    s1,
    t,
    zero_sum,
)
from .mixes import Action, E, a, c, reply, x
from .samples import on_data
from .worlds import HashableStrategy, World, entry, value_at


def recursion(name: str, value: Term, formula: Term, *given: Term) -> Theorem:
    """Assume that a value equals the formula, and is 0 after the last step."""
    return definition(name, (value == formula) & finally_zero(value), given)


def _beta(world: World) -> float:
    """PMVI's β in this world, scaled by its `beta_fraction`. It is 0 in a game with no features."""
    if world.features is None:
        return 0
    dimension = world.features.shape[-1]
    whole = ref.pmvi_beta(dimension, world.sizes.horizon, world.samples, world.delta)
    return world.beta_fraction * whole


@cache
def _run(world: World) -> ref.ZeroSumSolution:
    return ref.pmvi(world.model, _features(world), _beta(world))


def _features(world: World) -> ref.Array:
    if world.features is None:
        raise ref.InputError("this world's game has no features")
    return world.features


@cache
def _regression(world: World, h: int) -> Ridge | OneHotRidge:
    return ridge(as_features(world.sizes, _features(world)), world.model.counts[h - 1])


@on_data("φᵀw", REAL, Step, State, Action)
def fit(world: World, sign: int, h: int, s: int, a: int) -> float:
    """The ridge regression's estimate of r + P V: of V̲_{h+1} for the sign −1, and of V̄ for 1."""
    run = _run(world)
    ahead = (np.append(one, [0 * one[0]], axis=0)[h] for one in (run.lower, run.upper))
    targets = empirical_q(ref.Backup(world.model, h - 1, 0, ref.Side(sign), *ahead))
    return entry(_regression(world, h).fit(targets), s, a)


@on_data("‖φ‖_Λ⁻¹", Step, State, Action)
def spread(world: World, h: int, s: int, a: int) -> float:
    """The regression's uncertainty in this cell, √(φᵀΛ⁻¹φ)."""
    return entry(_regression(world, h).uncertainty, s, a)


@on_data("V̲", Step, State)
def pmvi_lower(world: World, h: int, s: int) -> float:
    """PMVI's pessimistic value V̲_h(s)."""
    return value_at(_run(world).lower, h, s)


@on_data("V̄", Step, State)
def pmvi_upper(world: World, h: int, s: int) -> float:
    """PMVI's optimistic value V̄_h(s)."""
    return value_at(_run(world).upper, h, s)


@on_data("RU", Strategy)
def RU(world: World, pi: HashableStrategy) -> float:
    """The relative uncertainty at the equilibrium π."""
    return float(ref.relative_uncertainty(world.game, pi.parts, world.model, _features(world)))


beta = Symbol("β", meaning=_beta)()
pmvi = on_data("PMVI", sort=Strategy)(lambda world: HashableStrategy.of(_run(world).strategy))()
eps_opt = on_data("ε_opt")(lambda world: float(_run(world).eps_opt))()
"""How far the NE subroutine may be from an equilibrium. On the slides it is 0."""

spreads = on_data("E‖φ‖_Λ⁻¹", sort=Gain)(
    lambda world: feature_uncertainty(world.model, _features(world))
)()

Gamma = beta * spread(h, s, a)
Q_lower = proj(fit(-1, h, s, a) - Gamma)
Q_upper = proj(fit(1, h, s, a) + Gamma)
played = at(pmvi, h, s)


def worst_case(mix: Term) -> Term:
    """The least mean of Q̲ under the first player's mix, over the second player's actions."""
    return Min(c, E(reply(mix, 2), Q_lower))


def best_case(mix: Term) -> Term:
    """The greatest mean of Q̄ under the second player's mix, over the first player's actions."""
    return Max(c, E(reply(mix, 1), Q_upper))


pmvi_lower_is = recursion("PMVI: V̲", pmvi_lower(h, s), worst_case(played), zero_sum)
pmvi_upper_is = recursion("PMVI: V̄", pmvi_upper(h, s), best_case(played), zero_sum)
equilibria = definition(
    "PMVI: π̂ is an equilibrium mix of Q̲, and ν̂ of Q̄",
    (worst_case(x) <= worst_case(played) + eps_opt) & (best_case(played) <= best_case(x) + eps_opt),
    [zero_sum],
)
penalty_is_positive = definition(
    "Γ is not negative", (beta >= 0) & (spread(h, s, a) >= 0), [zero_sum]
)
spreads_are = definition(
    "What RU adds up", gain(spreads, h, s, x) == E(x, spread(h, s, a)), [zero_sum]
)
# The most uncertainty that each player's deviations from π meet. RU is the larger of the two.
R1, R2 = (most(spreads, pi, player, 1, s1) for player in (1, 2))
RU_is = definition("RU, at one equilibrium", RU(pi) == where(R1 <= R2, R2, R1), [zero_sum])

lower_error = fit(-1, h, s, a) - r(1, h, s, a) - PV(pmvi_lower(h + 1, t))
upper_error = fit(1, h, s, a) - r(1, h, s, a) - PV(pmvi_upper(h + 1, t))


def covered_by(penalty: Term) -> Term:
    """The event that this penalty covers both regressions' errors in every cell. With Γ it is E."""
    return All([h, s, a], (abs(lower_error) <= penalty) & (abs(upper_error) <= penalty))


event_E = covered_by(Gamma)
as_in_the_theorem = Symbol(
    "the data are compliant, the game is linear with bounded norms, and β is pmvi_beta",
    sort=BOOL,
    meaning=lambda world: world.zero_sum and world.beta_fraction == 1,
)()
