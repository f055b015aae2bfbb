"""The unilateral coefficients (Cui & Du, Definitions 2 and 3), and the law of the counts."""

import math

import reference_impl as ref
from nashcheck.proving import (
    BOOL,
    All,
    Reason,
    Sum,
    Symbol,
    Term,
    Theorem,
    arg,
    definition,
    have,
    implies,
    sqrt,
    substitute,
    suppose,
    symbol,
    textbook,
    variables,
    where,
)
from nashcheck.proving.known import exp
from nashcheck.proving.lemmas import inner, times

from .estimates import (
    U0,
    U,
    b,
    b_hat,
    constants,
    iota,
    is_fraction,
    theta,
    uncertainty_is,
    unplayed,
)
from .games import (
    H,
    State,
    Step,
    Strategy,
    along,
    at,
    d,
    deviate,
    g,
    gain,
    greedy,
    h,
    here,
    most_backup,
    most_is_reached,
    over_states,
    pi,
    picks_greedily,
    rho,
    s,
    s1,
    total,
    total_bellman,
    unrolled,
)
from .mixes import A, Action, J, a, c, j, mixes_are_laws, p, pure, reply, x
from .samples import counts_add_up, fails, n, on_data, visits
from .worlds import HashableStrategy, World, entry


@symbol("d_D", Step, State, Action)
def data_law(world: World, h: int, s: int, a: int) -> float:
    """The probability of this cell under the data distribution."""
    return entry(world.distribution, h, s, a)


@symbol("needed", Strategy, Step, State, Action)
def needed(world: World, pi: HashableStrategy, h: int, s: int, a: int) -> float:
    """The most probability that a unilateral deviation from π gives to the cell."""
    return entry(world.once(ref.unilateral_occupancy, world.game, pi), h, s, a)


@symbol("C", Strategy)
def C(world: World, pi: HashableStrategy) -> float:
    """The unilateral coefficient of π (Definition 2)."""
    return float(ref.unilateral_coefficient(world.game, pi.parts, world.distribution))


@on_data("Ĉ", Strategy)
def C_hat(world: World, pi: HashableStrategy) -> float:
    """The empirical unilateral coefficient of π (Definition 3)."""
    return float(world.once(ref.empirical_coefficient, world.game, pi, world.model))


@symbol("C_is_finite", Strategy, sort=BOOL)
def C_is_finite(world: World, pi: HashableStrategy) -> bool:
    """Whether C(π) is finite. Where it is not, nothing is known of the term `C`."""
    return math.isfinite(ref.unilateral_coefficient(world.game, pi.parts, world.distribution))


@on_data("Ĉ_is_finite", Strategy, sort=BOOL)
def covered(world: World, pi: HashableStrategy) -> bool:
    """Whether Ĉ(π) is finite, so that the data hold every cell that a deviation can reach."""
    return math.isfinite(world.once(ref.empirical_coefficient, world.game, pi, world.model))


p_min = Symbol("p_min", meaning=lambda world: world.distribution[world.distribution > 0].min())()
iid = Symbol("tuples are i.i.d. from d_D", (), BOOL, lambda world: True)()

# Player j deviates from π to ρ, and then the mixes `deviant` are played at step h and state s.
deviation = deviate(pi, j, rho)
deviant = at(deviation, h, s)
law = data_law(h, s, a)
need = needed(pi, h, s, a)
[bound] = variables("bound")

deviations_need = definition(
    "No deviation visits a cell more than is needed", d(deviation, h, s) * p(deviant, a) <= need
)
C_bounds = definition(
    "Definition 2: C bounds each ratio", (need <= C(pi) * law) & (C(pi) >= 0), [C_is_finite(pi)]
)
C_hat_bounds = definition(
    "Definition 3: Ĉ bounds each ratio",
    (need <= C_hat(pi) * visits / n) & (C_hat(pi) >= 0),
    [covered(pi)],
)
C_hat_is_least = definition(
    "Definition 3: Ĉ is the least such bound",
    covered(pi) & (C_hat(pi) <= bound),
    [All([h, s, a], need <= bound * visits / n)],
)
p_min_is_least = definition(
    "p_min is the least positive probability", (p_min > 0) & ((law == 0) | (p_min <= law))
)

law_is_a_law = definition("d_D is a distribution", (law >= 0) & (Sum([s, a], law) == 1))


def _is_at_least_one(coefficient: Term, held: Term, *by: Reason) -> Theorem:
    """Derive that a coefficient is at least 1, since a deviation and the data both have mass 1."""
    cells = have(d(deviation, h, s) * p(deviant, a) <= coefficient * held, deviations_need, by)
    mass = have(Sum(a, p(deviant, a)) == 1, mixes_are_laws(x=deviant))
    return have(
        coefficient >= 1,
        [cells.summed([s, a]), over_states(deviation, mass)],
        times(coefficient, have(Sum([s, a], held) == 1, by)),
    )


C_is_large = _is_at_least_one(C(pi), law, C_bounds, law_is_a_law)
C_hat_is_large = _is_at_least_one(C_hat(pi), visits / n, C_hat_bounds, counts_add_up, constants)


@symbol("action", Strategy, Step, State, sort=Action)
def action_of(world: World, pi: HashableStrategy, h: int, s: int) -> int:
    """The joint action that π is likeliest to play in this step and state."""
    return 1 + int(ref.joint([part[h - 1, s - 1] for part in pi.parts]).argmax())


def is_pure(strategy: Term) -> Term:
    """The formula that the strategy is deterministic in every step and state."""
    return All([h, s], at(strategy, h, s) == pure(action_of(strategy, h, s)))


actions_are_read = definition(
    "A pure mix plays its action", implies(here == pure(c), action_of(pi, h, s) == c)
)

support = Sum(a, where(p(x, a) > 0, 1, 0))
replies_are_few = definition(
    "With one player's action fixed, J/A_j joint actions are left",
    substitute(support, {x: reply(x, j)}) <= J / A(j),
)
pure_replies_are_single = definition(
    "A pure reply to a pure mix is one joint action",
    substitute(support, {x: reply(pure(a), j)}) <= 1,
)

[slack] = variables("slack")
chernoff = textbook(
    "Chernoff's bound on a binomial count",
    implies(slack >= 0, fails(visits >= (1 - slack) * n * law) <= 1 / exp(slack**2 * n * law / 2)),
    [iid],
)

# What a deviation meets

# A deviation's expected bonus and unplayed mass at step h, and the bonus's last term √ι/n.
mean_bonus = along(deviation, b(h, s, deviant))
mean_unplayed = along(deviation, unplayed(deviant))
last_term = sqrt(iota) / n


def total_uncertainty(root: Term, mass: Term | int, *by: Reason) -> tuple[Theorem, Theorem]:
    """Derive E Σ b̂ ≤ (1 + θ) H (H root + √ι/n) + H² mass, for any deviation and then for U_j.

    `by` must show E b ≤ H root + √ι/n, and that the unplayed cells have at most this mass.
    """
    costs = b_hat(theta)
    cost = gain(costs, h, s, deviant)
    ceiling = (1 + theta) * (H * root + last_term) + H * mass
    each_step = have(
        along(deviation, cost) <= ceiling,
        over_states(deviation, uncertainty_is(x=deviant)),
        times(1 + theta, have(mean_bonus <= H * root + last_term, by), suppose(is_fraction)),
        times(H, have(mean_unplayed <= mass, by)),
    )
    totals = total_bellman(g=costs, pi=deviation)
    steps = unrolled(deviation, total(costs, deviation, h, s), cost, totals)
    any_deviation = have(U0(deviation) <= H * ceiling, steps, each_step.summed(h))

    picked = substitute(greedy, {g: costs})
    is_action = actions_are_read(pi=picked, c=substitute(arg(most_backup), {g: costs}))
    is_greedy = have(inner(is_pure(picked)), picks_greedily(g=costs), is_action).for_all([h, s])
    at_greedy = any_deviation(rho=picked).provided(is_greedy)
    reached = most_is_reached()(g=costs, h=1, s=s1)
    return any_deviation, have(U(j, pi) <= H * ceiling, at_greedy, reached)
