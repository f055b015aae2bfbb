"""The value functions of the net's parameters, one of which is close to PMVI's next value."""

from dataclasses import dataclass

from nashcheck.proving import (
    Max,
    Min,
    Reason,
    Symbol,
    Term,
    Theorem,
    arg,
    between,
    define,
    extreme,
    have,
    implies,
    substitute,
    suppose,
    unfold,
    where,
)
from nashcheck.proving.known import supremum, u, v, w

from ..notation.games import H, following, h, left, proj, s, t
from ..notation.mixes import E, a, c, over_actions, reply, x
from ..notation.pmvi import (
    Gamma,
    Q_lower,
    Q_upper,
    beta,
    eps_opt,
    finds_equilibria,
    is_precise,
    lower_range,
    played,
    pmvi_lower,
    pmvi_lower_is,
    pmvi_upper,
    pmvi_upper_is,
    upper_range,
)
from ..notation.regression import fit
from .nets import (
    coefficients,
    matrix,
    net_fit,
    net_spread,
    penalty_is_near,
    rounded_inverse,
    rounded_weights,
    unit,
    unit_is,
)

_Q_distance = unit / 4 + unit / 256
distance = _Q_distance + unit / 4
"""How far the net's value may be from PMVI's, through the penalty, the fit and ε_opt."""

_is_precise = have(eps_opt <= unit / 4, suppose(is_precise), unit_is)


@dataclass(frozen=True)
class NetValues:
    """The net's value functions, for one of PMVI's two values.

    Attributes:
        own: PMVI's next value, as a term in t.
        own_range: The theorem that it lies in [0, H − h].
        any: The next value of any `coefficients` and `matrix`, which reads no data.
        any_range: The theorem that it lies in [0, H − h].
        nearest: The coefficients and the matrix that PMVI's own are rounded to.
        is_near: The theorem that their value is within `distance` of PMVI's, given n ≥ 8.
    """

    own: Term
    own_range: Theorem
    any: Term
    any_range: Theorem
    nearest: dict[Term, Term]
    is_near: Theorem


def _within(best: Term, bound: Term | int, *by: Reason) -> Theorem:
    """Derive that an extreme over mixes lies between each value and a bound that `by` shows."""
    least = supremum(best, bound)
    everywhere, conclusion = least.formula.parts
    return have(conclusion, least, have(everywhere.parts[0], by).for_all(x))


def _net_values(sign: int, value: Symbol, q: Term, values: Theorem, ranges: Theorem) -> NetValues:
    """The net for V̲ if the sign of the penalty is −1, and for V̄ if it is 1."""
    over_mixes, over_replies, replier = (Max, Min, 2) if sign < 0 else (Min, Max, 1)

    def stage(payoffs: Term) -> Term:
        return over_replies(c, E(reply(x, replier), payoffs))

    def at_replies(cells: Theorem, *payoffs: Term) -> Reason:
        """Reasons that carry an inequality between payoffs over to their stages."""
        facts = [over_actions(reply(x, replier), cells), *(extreme(stage(one)) for one in payoffs)]
        return [fact(c=arg(stage(one))) for fact in facts for one in payoffs]

    parameters = [h, coefficients, matrix]
    unclipped = net_fit(coefficients) + sign * beta * net_spread(matrix)
    net_Q = define("Q of the net", [*parameters, s, a], proj(unclipped))(*parameters, s, a)
    game_value = over_mixes(x, stage(net_Q))
    stage_range = [
        at_replies(have(side, unfold(net_Q)), net_Q) for side in (net_Q >= 0, net_Q <= left)
    ]
    bounded = _within(game_value, left if sign < 0 else 0, stage_range)
    game_range = have(between(0, game_value, left), bounded, stage_range)

    ahead = value(h + 1, t)
    own_range = have(between(0, ahead, H - h), ranges(s=t))
    element, fit_is_near = rounded_weights(ahead, own_range)
    rounded = {coefficients: element, matrix: rounded_inverse}
    near_Q, near_value = substitute(net_Q, rounded), substitute(game_value, rounded)
    clipping = have(implies(abs(u - v) <= w, abs(proj(u) - proj(v)) <= w))
    cells = have(
        abs(q - near_Q) <= _Q_distance,
        clipping(u=fit(ahead) + sign * Gamma, v=substitute(unclipped, rounded), w=_Q_distance),
        [fit_is_near, penalty_is_near, unfold(near_Q)],
    )
    sides = [q <= near_Q + _Q_distance, near_Q <= q + _Q_distance]
    stages = have(
        abs(stage(q) - stage(near_Q)) <= _Q_distance,
        [at_replies(have(side, cells), q, near_Q) for side in sides],
    )
    optimal = [stages, values, suppose(finds_equilibria), _is_precise]
    is_near = have(
        abs(value(h, s) - near_value) <= distance,
        _within(near_value, value(h, s) - sign * distance, optimal)(x=played),
        [stages(x=played), values, unit_is],
    )

    formula = where(h + 1 <= H, following(game_value), 0)
    net_V = define("next V of the net", [*parameters, t], formula)(*parameters, t)
    nearest = {one: substitute(term, {h: h + 1}) for one, term in rounded.items()}
    near_V = substitute(net_V, nearest)
    any_range = have(between(0, net_V, H - h), unfold(net_V), game_range(h=h + 1, s=t))
    next_is_near = have(
        abs(ahead - near_V) <= distance,
        [unfold(near_V), is_near(h=h + 1, s=t), own_range, unit_is],
    )
    return NetValues(ahead, own_range, net_V, any_range, nearest, next_is_near)


BOTH = [
    _net_values(-1, pmvi_lower, Q_lower, pmvi_lower_is, lower_range),
    _net_values(1, pmvi_upper, Q_upper, pmvi_upper_is, upper_range),
]
