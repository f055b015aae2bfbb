"""Markov games, strategies and their true values (Cui & Du, section 2).

In every statement, a variable that is not bound stands for any value. A function that derives a
theorem takes in `by` the reasons for the conditions that its docstring names.
"""

from functools import cache

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    BOOL,
    REAL,
    Induction,
    Max,
    Min,
    Reason,
    Sort,
    Sum,
    Symbol,
    Term,
    Theorem,
    arg,
    between,
    definition,
    extreme,
    finite,
    have,
    substitute,
    symbol,
    textbook,
    variables,
    where,
)
from nashcheck.proving.known import telescoping
from nashcheck.proving.lemmas import averaged, times
from reference_impl.exact import expected_total, reward_of

from .worlds import HashableStrategy, Mixes, World, entry, value_at

Step, H = finite("step", "H", lambda world: world.sizes.horizon)
State, S = finite("state", "S", lambda world: world.sizes.states)
Player, m = finite("player", "m", lambda world: world.sizes.players)
Action, J = finite("joint action", "J", lambda world: world.sizes.joint_actions)

Mix = Sort("mix for each player", lambda world: world.mixes)
Strategy = Sort("strategy", lambda world: world.strategies)

[h] = variables("h", Step)
s, t = variables("s t", State)  # t is the next state
j, k = variables("j k", Player)
a, c = variables("a c", Action)
x, y, z = variables("x y z", Mix)
pi, rho = variables("pi rho", Strategy)

left = H - h + 1  # the number of steps from h on

# The game

s1 = Symbol("s₁", (), State, lambda world: world.game.initial_state + 1)()
A = Symbol("A", (Player,), meaning=lambda world, j: world.sizes.actions[j - 1])
zero_sum = Symbol("zero-sum", (), BOOL, lambda world: world.zero_sum)()
"""The setting of section 3: two players, whose rewards add up to 1, and the bonus of eq. 4."""


@symbol("r", Player, Step, State, Action)
def r(world: World, j: int, h: int, s: int, a: int) -> float:
    """Player j's mean reward for the joint action a."""
    return entry(world.game.rewards, h, s, a, j)


@symbol("P", Step, State, Action, State)
def P(world: World, h: int, s: int, a: int, t: int) -> float:
    """The probability of moving from s to t under the joint action a."""
    return entry(world.game.transitions, h, s, a, t)


rewards_are_bounded = definition("Rewards lie in [0, 1]", between(0, r(j, h, s, a), 1))
transitions_are_laws = definition(
    "P is a distribution", (P(h, s, a, t) >= 0) & (Sum(t, P(h, s, a, t)) == 1)
)
two_players = definition(
    "A zero-sum game has two players", (m == 2) & ((j == 1) | (j == 2)), [zero_sum]
)
rewards_are_opposed = definition(
    "Zero-sum rewards add up to 1", r(1, h, s, a) + r(2, h, s, a) == 1, [zero_sum]
)

# Mixes and strategies


def _joint(x: Mixes) -> ref.Array:
    return ref.joint([np.array(mix) for mix in x])


@symbol("p", Mix, Action)
def p(world: World, x: Mixes, a: int) -> float:
    """The probability of the joint action a under the mixes x."""
    return entry(world.once(_joint, x), a)


@symbol("pure", Action, sort=Mix)
def pure(world: World, c: int) -> Mixes:
    """The mixes that play the joint action c for sure."""
    own = np.unravel_index(c - 1, world.sizes.actions)
    return tuple(tuple(np.eye(count)[i]) for count, i in zip(world.sizes.actions, own, strict=True))


@symbol("swap", Mix, Player, Mix, sort=Mix)
def swap(world: World, x: Mixes, j: int, y: Mixes) -> Mixes:
    """The mixes x with player j's taken from y, which is (y_j, x_−j)."""
    return (*x[: j - 1], y[j - 1], *x[j:])


@symbol("blend", REAL, Mix, Mix, sort=Mix)
def blend(world: World, share: float, y: Mixes, z: Mixes) -> Mixes:
    """The mixes λ y_j + (1 − λ) z_j, where λ is `share`."""
    pairs = zip(y, z, strict=True)
    return tuple(tuple(share * np.array(one) + (1 - share) * np.array(two)) for one, two in pairs)


@symbol("at", Strategy, Step, State, sort=Mix)
def at(world: World, pi: HashableStrategy, h: int, s: int) -> Mixes:
    """The mixes that π plays in this step and state."""
    return pi.at(h, s)


@symbol("deviate", Strategy, Player, Strategy, sort=Strategy)
def deviate(world: World, pi: HashableStrategy, j: int, rho: HashableStrategy) -> HashableStrategy:
    """The strategy π with player j's part taken from ρ, which is (ρ_j, π_−j)."""
    return HashableStrategy.of(ref.deviate(pi.parts, j - 1, rho.parts[j - 1]))


def reply(mix: Term, player: Term | int) -> Term:
    """The mixes in which one player instead plays their own part of the joint action c."""
    return swap(mix, player, pure(c))


[share] = variables("share")
is_share = between(0, share, 1)

mixes_are_laws = definition("A mix is a distribution", (p(x, a) >= 0) & (Sum(a, p(x, a)) == 1))
mixes_are_linear = definition(
    "p is linear in each player's mix",
    p(swap(x, j, blend(share, y, z)), a)
    == share * p(swap(x, j, y), a) + (1 - share) * p(swap(x, j, z), a),
    [is_share],
)
mixes_average_actions = definition(
    "A player's mix is an average of their actions",
    p(swap(x, j, y), a) == Sum(c, p(y, c) * p(reply(x, j), a)),
)
deviations = definition(
    "A deviation swaps one player's mixes",
    at(deviate(pi, j, rho), h, s) == swap(at(pi, h, s), j, at(rho, h, s)),
)
own_deviation = definition("A deviation to oneself changes nothing", deviate(pi, j, pi) == pi)


@cache
def picking(name: str, action: Term) -> tuple[Term, Theorem]:
    """A pure strategy that plays this action in each h and s, and the theorem that it does."""
    others = [one for one in action.free if one not in {h, s}]
    strategy = Symbol(name, tuple(one.sort for one in others), Strategy)(*others)
    exists = "a strategy may pick any action in each step and state"
    return strategy, textbook(exists, at(strategy, h, s) == pure(action))


# Expectations. A value ahead is a term in the next state t.


def E(mix: Term, term: Term) -> Term:
    """The mean of a term over the joint action a, under these mixes."""
    return Sum(a, p(mix, a) * term)


def PV(ahead: Term) -> Term:
    """⟨P, V⟩: the mean of a value over the next state t."""
    return Sum(t, P(h, s, a, t) * ahead)


def backup(mix: Term, player: Term | int, ahead: Term) -> Term:
    """E [r + P V]: one player's true backup of the next value, under these mixes."""
    return E(mix, r(player, h, s, a) + PV(ahead))


def over_actions(mix: Term, theorem: Theorem, action: Term = a) -> Theorem:
    """From the theorem f(a) ≤ g(a), derive the same for the means of f and g under these mixes."""
    return averaged(theorem, action, p(mix, action), mixes_are_laws(x=mix, a=action))


def over_next_states(theorem: Theorem) -> Theorem:
    """From the theorem f(t) ≤ g(t), derive the same for the means over the next state t."""
    return averaged(theorem, t, P(h, s, a, t), transitions_are_laws)


def one_step_on(mix: Term, theorem: Theorem) -> Theorem:
    """From the theorem f(t) ≤ g(t), derive the same for the means one step after these mixes."""
    return over_actions(mix, over_next_states(theorem))


def mean_of_replies(mix: Term, player: Term | int, own: Term, term: Term) -> Theorem:
    """Derive that E f under (own_j, mix_−j) is the mean, under `own`, of each pure reply's E f."""
    return times(term, mixes_average_actions(x=mix, j=player, y=own)).summed(a)


def q_range(player: Term | int, ahead: Term, *by: Reason) -> Theorem:
    """Derive that r + P V lies in [0, H − h + 1]. `by` must show that V(t) lies in [0, H − h]."""
    return have(
        between(0, r(player, h, s, a) + PV(ahead), left),
        over_next_states(have(ahead >= 0, by)),
        over_next_states(have(ahead <= H - h, by)),
        rewards_are_bounded(j=player),
    )


def backup_range(mix: Term, player: Term | int, ahead: Term, *by: Reason) -> list[Theorem]:
    """Derive both bounds of 0 ≤ E [r + P V] ≤ H − h + 1, with `by` as for `q_range`."""
    q = r(player, h, s, a) + PV(ahead)
    cells = q_range(player, ahead, by)
    return [over_actions(mix, have(side, cells)) for side in (q >= 0, q <= left)]


def following(value: Term) -> Term:
    """The next value V_{h+1}(t), from the term V_h(s)."""
    return substitute(value, {h: h + 1, s: t})


def finally_zero(value: Term) -> Term:
    """The formula V_{H+1}(s) = 0, from the term V_h(s)."""
    return substitute(value, {h: H + 1}) == 0


def at_start(value: Term) -> Term:
    """The first value V_1(s_1), from the term V_h(s)."""
    return substitute(value, {h: 1, s: s1})


def proj(value: Term) -> Term:
    """The value clipped to [0, H − h + 1], which the paper calls its projection."""
    return where(value <= 0, 0, where(value <= left, value, left))


def stays_in_range(value: Term, *by: Reason) -> Theorem:
    """Derive that a value lies in [0, H − h + 1]. `by` must define it as a clipped value."""
    return Induction(between(0, value, left), on=h).conclude(base=by, step=by)


# Totals along a play. A gain is what a mix earns in a step and state.

Gain = Sort(
    "gain",
    lambda world: [reward_of(world.game, 0), ref.guarantees.uncertainty(world.model, world.bonus)],
)
[g] = variables("g", Gain)

reward = Symbol("reward", (Player,), Gain, lambda world, j: reward_of(world.game, j - 1))


@symbol("gain", Gain, Step, State, Mix)
def gain(world: World, g: ref.exact.Gain, h: int, s: int, x: Mixes) -> float:
    """What the mixes x earn of the gain g in this step and state."""
    return entry(g(h - 1, world.play(x)), s, 1)


@symbol("total", Gain, Strategy, Step, State)
def total(world: World, g: ref.exact.Gain, pi: HashableStrategy, h: int, s: int) -> float:
    """The expected sum of the gain g from (h, s) on, under π."""
    return value_at(world.once(expected_total, world.game, pi, g, None), h, s)


@symbol("most", Gain, Strategy, Player, Step, State)
def most(world: World, g: ref.exact.Gain, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """The largest expected sum of the gain g over player j's pure deviations from π."""
    return value_at(world.once(expected_total, world.game, pi, g, j - 1), h, s)


@symbol("V", Strategy, Player, Step, State)
def V(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """Player j's true value under π, from step h and state s."""
    return value_at(world.once(ref.values, world.game, pi), h, s, j)


@symbol("V*", Strategy, Player, Step, State)
def best(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """V^{*,π_−j}, the value of player j's best response."""
    return value_at(world.once(ref.best_response_values, world.game, pi), h, s, j)


@symbol("V^{μ,*}", Strategy, Step, State)
def guaranteed(world: World, pi: HashableStrategy, h: int, s: int) -> float:
    """V^{μ,*}: the first player's value when the second plays to make it least."""
    earned = reward_of(world.game, 0)
    return -value_at(expected_total(world.game, pi.parts, lambda *at: -earned(*at), 1), h, s)


Gap = Symbol("Gap", (Strategy,), meaning=lambda world, pi: float(ref.gap(world.game, pi.parts)))


def recursion(name: str, value: Term, formula: Term, *given: Term) -> Theorem:
    """Define a value by backward induction: it equals the formula, and is 0 after the last step."""
    return definition(name, (value == formula) & finally_zero(value), given)


here = at(pi, h, s)

bellman = recursion("Bellman's equation", V(pi, j, h, s), backup(here, j, V(pi, j, h + 1, t)))
best_backup = Max(c, backup(reply(here, j), j, best(pi, j, h + 1, t)))
best_bellman = recursion("Bellman's equation for a best response", best(pi, j, h, s), best_backup)
worst_backup = Min(c, backup(reply(here, 2), 1, guaranteed(pi, h + 1, t)))
worst_bellman = recursion(
    "Bellman's equation against a best reply", guaranteed(pi, h, s), worst_backup, zero_sum
)
total_bellman = recursion(
    "Bellman's equation for a total",
    total(g, pi, h, s),
    gain(g, h, s, here) + E(here, PV(total(g, pi, h + 1, t))),
)
most_backup = Max(
    c, gain(g, h, s, reply(here, j)) + E(reply(here, j), PV(most(g, pi, j, h + 1, t)))
)
most_bellman = recursion(
    "Bellman's equation for a largest total", most(g, pi, j, h, s), most_backup
)
gap = definition("Gap", Gap(pi) == Sum(j, best(pi, j, 1, s1) - V(pi, j, 1, s1)))


def range_by_backups(value: Term, mix: Term, player: Term | int, *by: Reason) -> Theorem:
    """Derive that a value lies in [0, H − h + 1]. `by` must show that it is a true backup."""
    steps = Induction(between(0, value, left), on=h, for_all=s)
    ahead = backup_range(mix, player, following(value), steps.hypothesis(s=t))
    return steps.conclude(base=by, step=[by, ahead])


value_range = range_by_backups(V(pi, j, h, s), here, j, bellman)
best_range = range_by_backups(
    best(pi, j, h, s),
    swap(here, j, pure(arg(best_backup))),
    j,
    [best_bellman, extreme(best_backup)],
)
guaranteed_range = range_by_backups(
    guaranteed(pi, h, s),
    swap(here, 2, pure(arg(worst_backup))),
    1,
    [worst_bellman, extreme(worst_backup)],
)


def no_deviation_beats_best() -> Theorem:
    """Derive V^{ρ_j,π_−j} ≤ V^{*,π_−j} for every ρ, so that pure actions give the best response."""
    deviation = deviate(pi, j, rho)
    own = at(rho, h, s)
    q = r(j, h, s, a) + PV(best(pi, j, h + 1, t))
    steps = Induction(V(deviation, j, h, s) <= best(pi, j, h, s), on=h, for_all=s)
    values = [bellman(pi=deviation), best_bellman]
    return steps.conclude(
        base=values,
        step=[
            [values, deviations],
            one_step_on(swap(here, j, own), steps.hypothesis(s=t)),
            mean_of_replies(here, j, own, q),
            over_actions(own, have(E(reply(here, j), q) <= best_backup, extreme(best_backup)), c),
        ],
    )


each_gains = have(
    at_start(best(pi, j, h, s) - V(pi, j, h, s)) >= 0,
    [no_deviation_beats_best()(rho=pi, h=1, s=s1), own_deviation],
)
gap_is_positive = have(Gap(pi) >= 0, each_gains.summed(j), gap)

greedy, picks_greedily = picking("greedy", arg(most_backup))


def most_is_reached() -> Theorem:
    """Derive that one pure deviation, `greedy`, attains the largest expected sum of a gain."""
    deviation = deviate(pi, j, greedy)
    steps = Induction(total(g, deviation, h, s) == most(g, pi, j, h, s), on=h, for_all=s)
    totals = [total_bellman(pi=deviation), most_bellman]
    ahead = one_step_on(at(deviation, h, s), steps.hypothesis(s=t))
    step: Reason = [totals, ahead, picks_greedily, deviations(rho=greedy), extreme(most_backup)]
    return steps.conclude(base=totals, step=step)


def total_is_positive(gains: Term, strategy: Term, *by: Reason) -> Theorem:
    """Derive that a `total` is at least 0. `by` must show that each step's gain is."""
    steps = Induction(total(gains, strategy, h, s) >= 0, on=h, for_all=s)
    totals = total_bellman(g=gains, pi=strategy)
    ahead = one_step_on(at(strategy, h, s), steps.hypothesis(s=t))
    return steps.conclude(base=totals, step=[totals, ahead, by])


# Where a play goes


@symbol("d", Strategy, Step, State)
def d(world: World, pi: HashableStrategy, h: int, s: int) -> float:
    """The probability that π is in state s at step h."""
    cells = world.once(ref.occupancy, world.game, pi)
    if h <= world.sizes.horizon:
        return entry(cells.sum(-1), h, s)
    return entry(np.einsum("sa,sat->t", cells[-1], world.game.transitions[-1]), s)


def along(strategy: Term, term: Term) -> Term:
    """E_π f(s_h): the mean of a term over the state that the strategy is in at step h."""
    return Sum(s, d(strategy, h, s) * term)


visits_are_laws = definition("d is a distribution", (d(pi, h, s) >= 0) & (Sum(s, d(pi, h, s)) == 1))
visits_start = definition("A play starts in s₁", (s == s1) | (d(pi, 1, s) == 0))
visits_flow = definition("A play moves by P", d(pi, h + 1, t) == along(pi, E(here, P(h, s, a, t))))


def over_states(strategy: Term, theorem: Theorem) -> Theorem:
    """From f(s) ≤ g(s), derive E_π f ≤ E_π g at step h."""
    return averaged(theorem, s, d(strategy, h, s), visits_are_laws(pi=strategy))


def unrolled(strategy: Term, value: Term, term: Term, *by: Reason) -> Theorem:
    """Derive V_1(s_1) = Σ_h E_π f. `by` must show V_h = f + E P V_{h+1} and V_{H+1} = 0."""
    mean = along(strategy, value)
    ahead = following(value)
    step = have(value == term + E(at(strategy, h, s), PV(ahead)), by)
    difference = have(
        mean - substitute(mean, {h: h + 1}) == along(strategy, term),
        times(d(strategy, h, s), step).summed(s),
        times(ahead, visits_flow(pi=strategy)).summed(t),
    )
    first = d(strategy, 1, s)
    start = have(
        first * substitute(value, {h: 1}) == first * at_start(value),
        visits_start(pi=strategy),
    )
    return have(
        at_start(value) == Sum(h, along(strategy, term)),
        [difference.summed(h), telescoping(h, mean), start.summed(s)],
        times(at_start(value), have(Sum(s, first) == 1, visits_are_laws(pi=strategy, h=1))),
        times(d(strategy, H + 1, s), have(finally_zero(value), by)).summed(s),
    )
