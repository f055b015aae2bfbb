"""The samples, and the counts and estimates that are made from them (Cui & Du, eq. 1 and 10).

A statement writes "with probability 1 − δ" as `fails(event) <= delta`.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from nashcheck.proving import (
    REAL,
    All,
    Cells,
    Dataset,
    Pr,
    Reason,
    Sampling,
    Sort,
    Sum,
    Symbol,
    Term,
    Theorem,
    between,
    defined,
    finite,
    have,
    implies,
    named,
    substitute,
    suppose,
    symbol,
    unfold,
    variables,
)
from nashcheck.proving.core.terms import Meaning, as_term
from nashcheck.proving.known import kronecker, union_bound
from nashcheck.proving.lemmas import indicator, times
from nashcheck.proving.writing.events import likelier

from .games import P, State, h, r, s, t
from .mixes import Action, a, j
from .worlds import World, entry

# The data: at each step, n tuples of a state, a joint action, the rewards and the next state

Sample, n = finite("sample", "n", lambda world: int(world.samples))
[i] = variables("i", Sample)

data = Dataset(i, h, redraw=World.redrawn, since=World.since)
D, Data, since = data.D, data.sort, data.since


def _state(world: World, h: int, i: int) -> int | None:
    """The state of sample i at step h."""
    return 1 + int(entry(world.tuples.states, h, i)) if world.tuples else None


def _action(world: World, h: int, i: int) -> int | None:
    """The joint action of sample i at step h."""
    return 1 + int(entry(world.tuples.actions, h, i)) if world.tuples else None


def _paid(world: World, h: int, i: int, j: int) -> float | None:
    """The reward that player j got in sample i at step h."""
    return entry(world.tuples.rewards, h, i, j) if world.tuples else None


def _next_state(world: World, h: int, i: int) -> int | None:
    """The state that followed in sample i at step h."""
    return 1 + int(entry(world.tuples.next_states, h, i)) if world.tuples else None


state = data.field("state", sort=State, meaning=_state)
action = data.field("action", sort=Action, meaning=_action)
paid = data.field("paid", j, meaning=_paid)
next_state = data.field("next", sort=State, meaning=_next_state)


def compliant(kind: Literal["tuples", "episodes", "adaptive"]) -> Sampling:
    """Assumption 1: given its state and action, a sample's outcomes follow the game."""
    means, laws = {paid: r(j, h, state, action)}, {next_state == t: P(h, state, action, t)}
    return Sampling(data, kind, [state, action], means, laws)


as_tuples, as_episodes = compliant("tuples"), compliant("episodes")
independent = as_tuples.hypothesis

paid_is_bounded = named("sampled rewards lie in [0, 1]", All([D, h, i, j], between(0, paid, 1)))


def on_data(name: str, *domain: Sort, sort: Sort = REAL) -> Callable[[Meaning], Symbol]:
    """Like `symbol`, for something that depends on the data. The dataset D is passed for you."""
    return symbol(name, Data, *domain, sort=sort)


def fails(event: Term) -> Term:
    """The probability, over the data, that the event does not hold."""
    return Pr(D, ~event)


def is_likelier(event: Term, consequence: Theorem) -> Theorem:
    """Derive that a consequence of the event fails no more often than the event does."""
    return likelier(D, event, consequence)


def holds_everywhere(over: list[Term], event: Term, chance: Term, *by: Reason) -> Theorem:
    """Derive by the union bound how often the event fails for some value of the variables.

    `by` must show that for each value it fails with at most this chance.
    """
    each = have(fails(event) <= chance, by)
    bound = fails(All(over, event)) <= Sum(over, chance)
    return have(bound, union_bound(D, over, event), each.summed(over))


# The counts and the estimates. As x/0 is 0, both estimates are 0 in an unplayed cell.


def _count(world: World, h: int, s: int, a: int) -> float:
    """n_h(s, a): how often the data hold this cell."""
    return entry(world.model.counts, h, s, a)


cell = Cells(as_tuples, s, a, meaning=_count)
visits, in_cell, average, over_samples = cell.count, cell.inside, cell.average, cell.averaged
in_state = indicator(state == s)
is_played = indicator(visits > 0)


@defined("r̂", [D, j, h, s, a], average(paid))
def r_hat(world: World, j: int, h: int, s: int, a: int) -> float:
    """The empirical mean of player j's reward in this cell."""
    return entry(world.model.rewards, h, s, a, j)


@defined("P̂", [D, h, s, a, t], average(indicator(next_state == t)))
def P_hat(world: World, h: int, s: int, a: int, t: int) -> float:
    """The empirical frequency of the next state t in this cell."""
    return entry(world.model.expected_next(h - 1, np.eye(world.sizes.states)[t - 1]), s, a)


count_is, counts_are_whole = cell.count_is, cell.count_is_whole
r_hat_is = unfold(r_hat(j, h, s, a))
P_hat_is = unfold(P_hat(h, s, a, t))
counts_add_up = have(
    Sum([s, a], visits) == n,
    count_is.summed([s, a]),
    [kronecker(a, action, in_state).summed([s, i]), kronecker(s, state, 1).summed(i)],
)


def P_hat_averages(ahead: Term) -> Theorem:
    """Derive that ⟨P̂, V⟩ is the average of V at the next states of the cell's samples."""
    return have(
        Sum(t, P_hat(h, s, a, t) * ahead) == average(substitute(ahead, {t: next_state})),
        [times(ahead, P_hat_is).summed(t), over_samples(kronecker(t, next_state, ahead))],
    )


P_hat_has_mass = have(
    Sum(t, P_hat(h, s, a, t)) == is_played, P_hat_averages(as_term(1)), cell.has_mass
)
P_hat_is_positive = have(
    P_hat(h, s, a, t) >= 0, P_hat_is, over_samples(have(indicator(next_state == t) >= 0))
)
estimates_are_bounded = have(
    between(0, r_hat(j, h, s, a), 1) & (P_hat(h, s, a, t) >= 0) & (Sum(t, P_hat(h, s, a, t)) <= 1),
    [cell.in_range(paid, 0, 1, suppose(paid_is_bounded)), r_hat_is],
    [P_hat_has_mass, P_hat_is_positive],
)
unplayed_are_zero = have(
    implies(visits <= 0, (r_hat(j, h, s, a) == 0) & (P_hat(h, s, a, t) == 0)),
    [counts_are_whole, r_hat_is, P_hat_is],
)
