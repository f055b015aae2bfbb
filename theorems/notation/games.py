"""Markov games, strategies and their true values (Cui & Du, section 2).

In every statement, a variable that is not bound stands for any value. A function that derives a
theorem takes in `by` the reasons for the conditions that its docstring names.
"""

from functools import cache

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    BOOL,
    All,
    Induction,
    Max,
    Min,
    Reason,
    Sum,
    Symbol,
    Tables,
    Term,
    Theorem,
    arg,
    between,
    defined,
    extreme,
    finite,
    have,
    hence,
    implies,
    named,
    recursive,
    substitute,
    suppose,
    symbol,
    tabulated,
    unfold,
    variables,
    where,
)
from nashcheck.proving.known import kronecker, telescoping
from nashcheck.proving.lemmas import averaged, entries, indicator, times
from reference_impl.exact import expected_total, reward_of

from .mixes import (
    Action,
    E,
    Mix,
    Player,
    a,
    c,
    j,
    m,
    mean_of_replies,
    over_actions,
    own_swap,
    pure,
    reply,
    swap,
    x,
)
from .worlds import HashableStrategy, Mixes, World, entry, value_at

Step, H = finite("step", "H", lambda world: world.sizes.horizon)
State, S = finite("state", "S", lambda world: world.sizes.states)


def _at(world: World, pi: HashableStrategy, h: int, s: int) -> Mixes:
    """The mixes that π plays in this step and state."""
    return pi.at(h, s)


Strategies = Tables(
    "strategy",
    "at",
    [Step, State],
    Mix,
    samples=lambda world: world.strategies,
    meaning=_at,
)
Strategy, at = Strategies.sort, Strategies.entry

[h] = variables("h", Step)
s, t = variables("s t", State)  # t is the next state
pi, rho = variables("pi rho", Strategy)

here = at(pi, h, s)
left = H - h + 1  # the number of steps from h on

# The game


@symbol("s₁", sort=State)
def _first_state(world: World) -> int:
    """The state in which every play starts."""
    return world.game.initial_state + 1


@symbol("zero-sum", sort=BOOL)
def _zero_sum(world: World) -> bool:
    """The setting of section 3: two players, whose rewards add up to 1, and the bonus of eq. 4."""
    return world.zero_sum


s1, zero_sum = _first_state(), _zero_sum()


@symbol("r", Player, Step, State, Action)
def r(world: World, j: int, h: int, s: int, a: int) -> float:
    """Player j's mean reward for the joint action a."""
    return entry(world.game.rewards, h, s, a, j)


@symbol("P", Step, State, Action, State)
def P(world: World, h: int, s: int, a: int, t: int) -> float:
    """The probability of moving from s to t under the joint action a."""
    return entry(world.game.transitions, h, s, a, t)


_rewards = between(0, r(j, h, s, a), 1)
_transitions = (P(h, s, a, t) >= 0) & (Sum(t, P(h, s, a, t)) == 1)
_opposed = implies(zero_sum, (m == 2) & (r(1, h, s, a) + r(2, h, s, a) == 1))
is_game = named("a Markov game", All([j, h, s, a, t], _rewards & _transitions & _opposed))
"""The setting: rewards lie in [0, 1], P is a distribution, and `zero_sum` means what it says."""

rewards_are_bounded = have(_rewards, suppose(is_game))
transitions_are_laws = have(_transitions, suppose(is_game))
two_players = have((m == 2) & ((j == 1) | (j == 2)), suppose(is_game), suppose(zero_sum))
rewards_are_opposed = have(r(1, h, s, a) + r(2, h, s, a) == 1, suppose(is_game), suppose(zero_sum))

# Strategies


@tabulated(Strategies, "deviate", [pi, j, rho], [h, s], swap(here, j, at(rho, h, s)))
def deviate(world: World, pi: HashableStrategy, j: int, rho: HashableStrategy) -> HashableStrategy:
    """The strategy π with player j's part taken from ρ, which is (ρ_j, π_−j)."""
    return HashableStrategy.of(ref.deviate(pi.parts, j - 1, rho.parts[j - 1]))


def same_strategies(first: Term, second: Term, *by: Reason) -> Theorem:
    """Derive that two strategies are one. `by` must show that they play the same mixes."""
    everywhere = hence(All([h, s], at(first, h, s) == at(second, h, s)), by)
    return have(first == second, everywhere, Strategies.equality(first, second, [h, s]))


deviations = entries(deviate(pi, j, rho))
own_deviation = same_strategies(deviate(pi, j, pi), pi, deviations, own_swap)


@cache
def picking(name: str, action: Term) -> tuple[Term, Theorem]:
    """A pure strategy that plays this action in each h and s, and the theorem that it does."""
    others = [one for one in action.free if one not in {h, s}]
    strategy = Strategies.define(name, others, [h, s], pure(action))(*others)
    return strategy, entries(strategy)


# Expectations. A value ahead is a term in the next state t.


def PV(ahead: Term) -> Term:
    """⟨P, V⟩: the mean of a value over the next state t."""
    return Sum(t, P(h, s, a, t) * ahead)


def backup(mix: Term, player: Term | int, ahead: Term) -> Term:
    """E [r + P V]: one player's true backup of the next value, under these mixes."""
    return E(mix, r(player, h, s, a) + PV(ahead))


def over_next_states(theorem: Theorem) -> Theorem:
    """From the theorem f(t) ≤ g(t), derive the same for the means over the next state t."""
    return averaged(theorem, t, P(h, s, a, t), transitions_are_laws)


def one_step_on(mix: Term, theorem: Theorem) -> Theorem:
    """From the theorem f(t) ≤ g(t), derive the same for the means one step after these mixes."""
    return over_actions(mix, over_next_states(theorem))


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


def _gain(world: World, g: ref.exact.Gain, h: int, s: int, x: Mixes) -> float:
    """What the mixes x earn of the gain g in this step and state."""
    return entry(g(h - 1, world.play(x)), s, 1)


def _some_gains(world: World) -> list[ref.exact.Gain]:
    return [reward_of(world.game, 0), ref.guarantees.uncertainty(world.model, world.bonus)]


Gains = Tables("gain", "gain", [Step, State, Mix], samples=_some_gains, meaning=_gain)
Gain, gain = Gains.sort, Gains.entry
[g] = variables("g", Gain)


@tabulated(Gains, "reward", [j], [h, s, x], E(x, r(j, h, s, a)))
def reward(world: World, j: int) -> ref.exact.Gain:
    """Player j's mean reward, as a gain."""
    return reward_of(world.game, j - 1)


def _earned(mix: Term, ahead: Term) -> Term:
    """What these mixes earn of the gain g now, and of the value `ahead` after their move."""
    return gain(g, h, s, mix) + E(mix, PV(ahead))


@recursive("total", [g, pi, h, s], h, lambda total: _earned(here, total(g, pi, h + 1, t)))
def total(world: World, g: ref.exact.Gain, pi: HashableStrategy, h: int, s: int) -> float:
    """The expected sum of the gain g from (h, s) on, under π."""
    return value_at(world.once(expected_total, world.game, pi, g, None), h, s)


def _most_backup(most: Symbol) -> Term:
    return Max(c, _earned(reply(here, j), most(g, pi, j, h + 1, t)))


@recursive("most", [g, pi, j, h, s], h, _most_backup)
def most(world: World, g: ref.exact.Gain, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """The largest expected sum of the gain g over player j's pure deviations from π."""
    return value_at(world.once(expected_total, world.game, pi, g, j - 1), h, s)


# True values, each defined by Bellman's equation


@recursive("V", [pi, j, h, s], h, lambda V: backup(here, j, V(pi, j, h + 1, t)))
def V(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """Player j's true value under π, from step h and state s."""
    return value_at(world.once(ref.values, world.game, pi), h, s, j)


def _best_backup(best: Symbol) -> Term:
    return Max(c, backup(reply(here, j), j, best(pi, j, h + 1, t)))


@recursive("V*", [pi, j, h, s], h, _best_backup)
def best(world: World, pi: HashableStrategy, j: int, h: int, s: int) -> float:
    """V^{*,π_−j}, the value of player j's best response."""
    return value_at(world.once(ref.best_response_values, world.game, pi), h, s, j)


def _worst_backup(guaranteed: Symbol) -> Term:
    return Min(c, backup(reply(here, 2), 1, guaranteed(pi, h + 1, t)))


@recursive("V^{μ,*}", [pi, h, s], h, _worst_backup)
def guaranteed(world: World, pi: HashableStrategy, h: int, s: int) -> float:
    """V^{μ,*}: the first player's value when the second plays to make it least."""
    earned = reward_of(world.game, 0)
    return -value_at(expected_total(world.game, pi.parts, lambda *at: -earned(*at), 1), h, s)


@defined("Gap", [pi], Sum(j, best(pi, j, 1, s1) - V(pi, j, 1, s1)))
def Gap(world: World, pi: HashableStrategy) -> float:
    """What the players gain in all, if each alone changes to a best response."""
    return float(ref.gap(world.game, pi.parts))


bellman = unfold(V(pi, j, h, s))
best_bellman, best_backup = unfold(best(pi, j, h, s)), _best_backup(best)
worst_bellman, worst_backup = unfold(guaranteed(pi, h, s)), _worst_backup(guaranteed)
total_bellman = unfold(total(g, pi, h, s))
most_bellman, most_backup = unfold(most(g, pi, j, h, s)), _most_backup(most)
gap = unfold(Gap(pi))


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


def _arriving(d: Symbol) -> Term:
    return Sum(s, d(pi, h, s) * E(here, P(h, s, a, t)))


@recursive("d", [pi, h, t], h, _arriving, start=indicator(t == s1), forward=True)
def d(world: World, pi: HashableStrategy, h: int, s: int) -> float:
    """The probability that π is in state s at step h."""
    cells = world.once(ref.occupancy, world.game, pi)
    if h <= world.sizes.horizon:
        return entry(cells.sum(-1), h, s)
    return entry(np.einsum("sa,sat->t", cells[-1], world.game.transitions[-1]), s)


def along(strategy: Term, term: Term) -> Term:
    """E_π f(s_h): the mean of a term over the state that the strategy is in at step h."""
    return Sum(s, d(strategy, h, s) * term)


visits_flow = have(d(pi, h + 1, t) == _arriving(d), unfold(d(pi, h, t)))
_visits_at_first = have(d(pi, 1, s) == indicator(s == s1), unfold(d(pi, h, s)))
visits_start = have((s == s1) | (d(pi, 1, s) == 0), _visits_at_first)


def _visits_are_laws() -> Theorem:
    """Derive by forward induction that d is a distribution at each step."""
    is_law = (d(pi, h, s) >= 0) & (Sum(s, d(pi, h, s)) == 1)
    steps = Induction(is_law, on=h, for_all=s, forward=True)

    def one_step(theorem: Theorem) -> Theorem:
        return averaged(over_actions(here, theorem), s, d(pi, h, s), steps.hypothesis)

    is_positive = one_step(have(P(h, s, a, t) >= 0, transitions_are_laws))
    has_mass = one_step(have(Sum(t, P(h, s, a, t)) == 1, transitions_are_laws))
    arrived = have(d(pi, h + 1, t) >= 0, is_positive, visits_flow)
    return steps.conclude(
        base=[_visits_at_first, _visits_at_first.summed(s), kronecker(s, s1, 1)],
        step=[arrived(t=s), has_mass, visits_flow.summed(t)],
    )


visits_are_laws = _visits_are_laws()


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
