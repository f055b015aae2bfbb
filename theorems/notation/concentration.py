"""Hoeffding's inequality for the error of an estimated backup, derived from the samples."""

from nashcheck.proving import (
    Reason,
    Sampling,
    Sum,
    Term,
    Theorem,
    between,
    have,
    implies,
    sqrt,
    substitute,
    suppose,
    variables,
)
from nashcheck.proving.core.terms import Operand, as_term
from nashcheck.proving.known import exp, kronecker, union_of_two
from nashcheck.proving.lemmas import indicator, root_of_square, times

from .estimates import W, err
from .games import PV, H, h, r, s, t, transitions_are_laws
from .mixes import a, j, k, p, x
from .samples import (
    D,
    P_hat,
    P_hat_averages,
    action,
    as_tuples,
    average,
    cell,
    count_is,
    counts_are_whole,
    fails,
    i,
    in_cell,
    in_state,
    is_likelier,
    is_played,
    next_state,
    paid,
    paid_is_bounded,
    r_hat,
    r_hat_is,
    state,
    visits,
)

[tau] = variables("tau")


def hoeffding_over_cells(
    weight: Term,
    player: Term | None,
    ahead: Term,
    low: Operand,
    high: Operand,
    *by: Reason,
    sampling: Sampling = as_tuples,
) -> Theorem:
    """Derive that Σ_a w(a) error(a) ≤ (high − low) √(Σ_a w(a)²/n(a) · τ/2) fails with at most e^−τ.

    The error is that of a played cell's estimate of r + P V. The core refuses a next value or a
    weight that reads the outcomes of step h.

    Args:
        weight: w, as a term in the joint action a.
        player: Whose reward r is, or None for no reward.
        ahead: V, as a term in the next state t.
        low, high: The ends of the range of a sample's reward plus V at its next state.
        *by: Reasons for that range.
        sampling: How the data are drawn.
    """
    paying, whose = (0, j) if player is None else (1, player)
    truth = paying * r(whose, h, s, a) + PV(ahead)
    guess = paying * r_hat(whose, h, s, a) + Sum(t, P_hat(h, s, a, t) * ahead)
    outcome = paying * substitute(paid, {j: whose}) + substitute(ahead, {t: next_state})
    error = Sum(a, weight * is_played * (truth - guess))

    each = in_state * weight / visits  # the weight of one sample of the cell a
    own = substitute(each, {a: action})
    length = as_term(high) - low
    tail = sampling.hoeffding(outcome, low, high, tau, by, weight=own)
    mean = sampling.mean(outcome)

    averages = have(guess == average(outcome), r_hat_is(j=whose), P_hat_averages(ahead))
    in_one_cell = have(
        is_played * (truth - guess) == average(truth - outcome),
        [times(is_played, averages), times(truth, cell.has_mass)],
        times(Sum(i, in_cell * outcome), have(is_played / visits == 1 / visits, counts_are_whole)),
    )
    own_truth = substitute(truth, {a: action})
    is_mean = have(own_truth == mean, suppose(state == s), transitions_are_laws(a=action))
    centred = have(in_state * own_truth == in_state * mean, is_mean.discharge(state == s))
    is_a_sum = have(
        error == Sum(i, own * (mean - outcome)),
        times(weight, in_one_cell).summed(a),
        kronecker(a, action, each * (truth - outcome)).summed(i),
        times(substitute(weight / visits, {a: action}), centred).summed(i),
    )

    squares = Sum(a, weight**2 / visits)
    sizes = have(
        Sum(i, own**2) == squares,
        kronecker(a, action, each**2).summed(i),
        times(
            indicator(action == a) * (weight / visits) ** 2, have(in_state**2 == in_state)
        ).summed([i, a]),
        times(weight**2, have(Sum(i, in_cell) * (1 / visits) ** 2 == 1 / visits, count_is)).summed(
            a
        ),
    )
    is_wide = have(length >= 0, by)
    radius = have(
        sqrt(Sum(i, own**2 * length**2) * tau / 2) == length * sqrt(squares * tau / 2),
        [times(length**2 * tau, sizes), root_of_square(u=length, v=squares * tau / 2), is_wide],
    )

    event = error <= length * sqrt(squares * tau / 2)
    chance, _ = tail.formula.parts
    same = have(implies(~event, chance.parts[0]), is_a_sum, radius).in_probability(D)
    return have(fails(event) <= 1 / exp(tau), same, tail)


def within_radius(mix: Term, player: Term | int, ahead: Term, exponent: Term = tau) -> Term:
    """The formula that |err| is within Hoeffding's radius H √(W τ/2), where τ is `exponent`."""
    return abs(err(mix, player, ahead)) <= H * sqrt(W(mix) * exponent / 2)


def hoeffding(player: Term | int, ahead: Term, *by: Reason) -> Theorem:
    """Derive that the error of mixes x, chosen without the data, is rarely outside that radius.

    `by` must show that the next value `ahead` lies in [0, H − h].
    """
    if isinstance(player, int):  # a number may be no player, so take it as an instance
        return hoeffding(k, ahead, by)(k=player)
    in_range = [
        have(between(0, ahead, H - h), by).at({t: next_state}),
        suppose(paid_is_bounded)(j=player),
    ]
    error, radius = err(x, player, ahead), H * sqrt(W(x) * tau / 2)
    sides = error <= radius, -error <= radius
    both = have(within_radius(x, player, ahead), suppose(sides[0] & sides[1]))
    return have(
        fails(both.formula) <= 2 / exp(tau),
        [hoeffding_over_cells(sign * p(x, a), player, ahead, 0, H, in_range) for sign in (1, -1)],
        [union_of_two(D, *sides), is_likelier(sides[0] & sides[1], both)],
    )
