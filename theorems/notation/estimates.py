"""The data, the bonus, and one estimated backup (Cui & Du, eq. 1 to 4 and 10 to 13).

A statement writes "with probability 1 − δ" as `fails(event) <= delta`. Where θ appears in one, the
paper's own statement is the case θ = 1 (see `covers`).
"""

from collections.abc import Callable
from functools import partial

import numpy as np

import reference_impl as ref
from nashcheck.proving import (
    BOOL,
    REAL,
    All,
    Pr,
    Reason,
    Sort,
    Sum,
    Symbol,
    Term,
    Theorem,
    between,
    definition,
    finite,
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
from nashcheck.proving.core.terms import Meaning
from nashcheck.proving.known import log, log_increases, log_of_two, union_bound
from nashcheck.proving.lemmas import squares, times
from reference_impl.guarantees import uncertainty, width_of

from .games import (
    PV,
    Action,
    E,
    Gain,
    H,
    J,
    Mix,
    Player,
    S,
    State,
    Step,
    Strategy,
    a,
    gain,
    h,
    here,
    j,
    m,
    mixes_are_laws,
    most,
    over_actions,
    p,
    pi,
    q_range,
    r,
    s,
    s1,
    t,
    total,
    x,
    zero_sum,
)
from .worlds import HashableStrategy, Mixes, World, entry

Data = Sort("dataset of n tuples a step", lambda world: [world])
[D] = variables("D", Data)


def on_data(
    name: str, *domain: Sort, sort: Sort = REAL
) -> Callable[[Meaning], Callable[..., Term]]:
    """Like `symbol`, for something that depends on the data. The dataset D is passed for you."""

    def declare(meaning: Meaning) -> Callable[..., Term]:
        return partial(Symbol(name, (Data, *domain), sort, lambda _, *rest: meaning(*rest)), D)

    return declare


def fails(event: Term) -> Term:
    """The probability, over the data, that the event does not hold."""
    return Pr(D, ~event)


def is_likelier(event: Term, consequence: Theorem) -> Theorem:
    """Derive that a consequence of the event fails no more often than the event does."""
    contrary = implies(~consequence.formula, ~event)
    return have(contrary, consequence.discharge(event)).in_probability(D)


def holds_everywhere(over: list[Term], event: Term, chance: Term, *by: Reason) -> Theorem:
    """Derive by the union bound how often the event fails for some value of the variables.

    `by` must show that for each value it fails with at most this chance.
    """
    each = have(fails(event) <= chance, by)
    bound = fails(All(over, event)) <= Sum(over, chance)
    return have(bound, union_bound(D, over, event), each.summed(over))


n = Symbol("n", meaning=lambda world: world.samples)()
delta = Symbol("δ", meaning=lambda world: world.delta)()
L = Symbol("L", meaning=lambda world: world.log_cover)()
general_sum = ~zero_sum
"""The setting of section 4: any game, and the bonus of eq. 13."""


@symbol("ι")
def _iota(world: World) -> float:
    formula = ref.zero_sum_iota if world.zero_sum else ref.general_sum_iota
    return float(formula(world.model, world.delta))


iota = _iota()
kappa = where(zero_sum, L, S * L)  # all that tells eq. 4 from eq. 13, besides ι

constants = definition(
    "The ranges of n, δ and log N(Π)", (n >= 1) & (delta > 0) & (delta < 1) & (L >= 0)
)
union_size = where(zero_sum, 2, 16 * m) * J * S * H * n / delta
iota_is = definition("ι, as at eq. 4 and 13", iota == 32 * log(union_size))
union_is_large = have(union_size >= 2, have(J * S * H * n / delta >= 1, constants))
iota_is_large = have(
    iota >= 22, iota_is, union_is_large, log_of_two, log_increases(u=2, v=union_size)
)


@on_data("n", Step, State, Action)
def count(world: World, h: int, s: int, a: int) -> float:
    """n_h(s, a): how often the data hold this cell."""
    return entry(world.model.counts, h, s, a)


@on_data("r̂", Player, Step, State, Action)
def r_hat(world: World, j: int, h: int, s: int, a: int) -> float:
    """The empirical mean of player j's reward in this cell."""
    return entry(world.model.rewards, h, s, a, j)


@on_data("P̂", Step, State, Action, State)
def P_hat(world: World, h: int, s: int, a: int, t: int) -> float:
    """The empirical frequency of the next state t in this cell."""
    return entry(world.model.expected_next(h - 1, np.eye(world.sizes.states)[t - 1]), s, a)


@on_data("b", Step, State, Mix)
def b(world: World, h: int, s: int, x: Mixes) -> float:
    """The paper's bonus for the mixes x, in this step and state."""
    return entry(width_of(world.model, world.bonus)(h - 1, world.play(x)), s, 1)


visits = count(h, s, a)
is_played = where(visits > 0, 1, 0)


def W(mix: Term) -> Term:
    """W = Σ π(a)²/n(a) for these mixes. An unplayed cell adds nothing, as x/0 is 0."""
    return Sum(a, p(mix, a) ** 2 / visits)


def unplayed(mix: Term) -> Term:
    """The probability that these mixes put on unplayed cells."""
    return E(mix, 1 - is_played)


def estimate(player: Term | int, ahead: Term) -> Term:
    """One cell's estimated backup, r̂ + ⟨P̂, V⟩."""
    return r_hat(player, h, s, a) + Sum(t, P_hat(h, s, a, t) * ahead)


def cell_error(player: Term | int, ahead: Term) -> Term:
    """One cell's true backup less its estimate, or 0 if the cell is unplayed."""
    return is_played * (r(player, h, s, a) + PV(ahead) - estimate(player, ahead))


def err(mix: Term, player: Term | int, ahead: Term) -> Term:
    """The mean of `cell_error` under the mixes. Lemmas 5, 6, 18 and 19 bound its absolute value."""
    return E(mix, cell_error(player, ahead))


def pessimistic(mix: Term, player: Term | int, ahead: Term) -> Term:
    """The estimated backup less the bonus, before it is clipped (eq. 2 and 3, or 11 and 12)."""
    return E(mix, estimate(player, ahead)) - b(h, s, mix)


def optimistic(mix: Term, player: Term | int, ahead: Term) -> Term:
    """The estimated backup, with H on unplayed cells, plus the bonus (eq. 6, 7, 14 and 15)."""
    return E(mix, estimate(player, ahead) + H * (1 - is_played)) + b(h, s, mix)


counts_are_whole = definition("A count is 0, or at least 1", (visits == 0) | (visits >= 1))
counts_add_up = definition("Each step has n samples", Sum([s, a], visits) == n)
estimates_are_bounded = definition(
    "r̂ lies in [0, 1], and P̂ has a mass of at most 1",
    between(0, r_hat(j, h, s, a), 1) & (P_hat(h, s, a, t) >= 0) & (Sum(t, P_hat(h, s, a, t)) <= 1),
)
unplayed_are_zero = definition(
    "Eq. 1: r̂ and P̂ are 0 on unplayed cells",
    implies(visits <= 0, (r_hat(j, h, s, a) == 0) & (P_hat(h, s, a, t) == 0)),
)
bonus_is = definition(
    "Eq. 4 and 13: the bonus", b(h, s, x) == H * sqrt(W(x) * kappa * iota) + sqrt(iota) / n
)

weights_are_bounded = have(between(0, 1 / visits, 1), counts_are_whole)
W_is_positive = squares(a, 1 / visits, p(x, a), weights_are_bounded)
bonus_is_positive = have(b(h, s, x) >= 0, bonus_is, constants)
unplayed_is_positive = times(p(x, a), have(1 - is_played >= 0), mixes_are_laws).summed(a)


def over_estimates(theorem: Theorem) -> Theorem:
    """From f(t) ≤ g(t), derive P̂ f ≤ P̂ g."""
    return times(P_hat(h, s, a, t), theorem, estimates_are_bounded).summed(t)


def estimate_is_close(mix: Term, player: Term | int, ahead: Term, *by: Reason) -> Theorem:
    """Derive that E [r̂ + P̂ V] is the true backup less `err`, and less at most H on unplayed cells.

    `by` must show that V(t) lies in [0, H − h].
    """
    truth = r(player, h, s, a) + PV(ahead)
    guess = estimate(player, ahead)
    has_no_data = suppose(visits <= 0)
    zeros = unplayed_are_zero(j=player)
    nothing = times(ahead, have(P_hat(h, s, a, t) == 0, zeros, has_no_data)).summed(t)
    blank = have(guess == 0, nothing, zeros, has_no_data).discharge(visits <= 0)

    q, e = variables("q e")
    missed = q - is_played * (q - e) - e
    cell = have(
        implies(
            between(0, q, H) & implies(visits <= 0, e == 0), between(0, missed, H * (1 - is_played))
        )
    )
    reasons = [cell(q=truth, e=guess), blank, q_range(player, ahead, by)]
    rest = truth - cell_error(player, ahead) - guess
    return have(
        between(0, E(mix, rest), H * unplayed(mix)),
        over_actions(mix, have(rest >= 0, reasons)),
        times(p(mix, a), have(rest <= H * (1 - is_played), reasons), mixes_are_laws(x=mix)).summed(
            a
        ),
    )


# The papers' events say that the bonus covers the error. Here a fraction θ of it does, and the
# papers' own case is θ = 1. Theorems 1 and 3 get their constants from θ = 1/2.

[theta] = variables("theta")
is_fraction = between(0, theta, 1)


def covers(mix: Term, player: Term | int, ahead: Term, part: Term | float) -> Term:
    """The formula |err| ≤ part · b: this fraction of the bonus covers the error of these mixes."""
    return abs(err(mix, player, ahead)) <= part * b(h, s, mix)


@on_data("b̂", REAL, sort=Gain)
def b_hat(world: World, theta: float) -> ref.exact.Gain:
    """The uncertainty b̂ = (1 + θ) b + H u, where u is the mass on unplayed cells."""
    return uncertainty(world.model, ref.scaled(world.bonus, (1 + theta) / 2))


uncertainty_is = definition(
    "The uncertainty b̂",
    gain(b_hat(theta), h, s, x) == (1 + theta) * b(h, s, x) + H * unplayed(x),
    [is_fraction],
)
cost_is_positive = have(
    gain(b_hat(theta), h, s, x) >= 0,
    [uncertainty_is, suppose(is_fraction), bonus_is_positive, unplayed_is_positive],
)


def U0(strategy: Term, part: Term | float = theta) -> Term:
    """U_0: the expected sum of the uncertainty b̂ over all steps, under the strategy."""
    return total(b_hat(part), strategy, 1, s1)


def U(player: Term | int, strategy: Term, part: Term | float = theta) -> Term:
    """U_j: the largest expected sum of the uncertainty b̂ over the player's pure deviations."""
    return most(b_hat(part), strategy, player, 1, s1)


# The strategy class

_alike = partial(np.allclose, rtol=0, atol=1e-12)  # the reference normalises what it is given


@symbol("member", Strategy, sort=BOOL)
def member(world: World, pi: HashableStrategy) -> bool:
    """Whether π belongs to the class Π."""
    if isinstance(world.strategy_class, ref.Finite):
        return any(all(map(_alike, pi.parts, one)) for one in world.members)
    return world.strategy_class is ref.FULL or all((part.max(-1) == 1).all() for part in pi.parts)


@symbol("allowed", Player, Step, State, Mix, sort=BOOL)
def allowed(world: World, j: int, h: int, s: int, x: Mixes) -> bool:
    """Whether player j's part of x lies in Π_{h,j}(s)."""
    options = ref.classes.marginals(world.strategy_class, world.sizes, j - 1)[h - 1]
    return options is None or any(_alike(one, x[j - 1]) for one in options[s - 1])


members_are_allowed = definition(
    "Definition 1: Π_h(s) holds the members' mixes", implies(member(pi), allowed(j, h, s, here))
)

# What the arguments about probability share

independent = Symbol("tuples are independent and compliant", (), BOOL, lambda world: True)()
"""Assumption 1."""

later = on_data("later", Step, sort=Data)(World.after)


def reads_later_data(ahead: Term) -> Term:
    """The formula that the next value does not depend on the data of step h or an earlier one."""
    return ahead == substitute(ahead, {D: later(h)})


Corner, corners = finite("set of states", "2^S", lambda world: 2**world.sizes.states)
[corner] = variables("corner", Corner)
contains = Symbol("∈", (State, Corner), BOOL, lambda world, t, bits: (bits - 1) >> (t - 1) & 1)
indicator = where(contains(t, corner), 1, 0)

is_empty = All(t, ~contains(t, corner))
is_everything = All(t, contains(t, corner))
counting = textbook(
    "S states have 2^S sets, all but two of them proper",
    (log(corners) == S * log(2))
    & (Sum(corner, where(is_empty | is_everything, 0, 1)) == corners - 2),
)


def states_where(name: str, condition: Term) -> tuple[Term, Theorem]:
    """The set of the states t that meet the condition, and the theorem that says so."""
    others = [one for one in condition.free if one is not t]
    chosen = Symbol(name, tuple(one.sort for one in others), Corner)(*others)
    return chosen, textbook("a condition on states defines a set", contains(t, chosen) == condition)
