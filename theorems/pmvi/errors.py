"""The regression's error is the spread times a noise and a bias. All this holds for any data."""

from nashcheck.proving import (
    Reason,
    Sum,
    Term,
    Theorem,
    between,
    define,
    have,
    implies,
    sqrt,
    substitute,
    suppose,
    unfold,
    variables,
)
from nashcheck.proving.core.terms import Operand, as_term
from nashcheck.proving.known import cauchy_schwarz, kronecker, u, v, w
from nashcheck.proving.lemmas import each_term, squares, times

from ..notation.features import (
    d,
    dot,
    f,
    f2,
    feature,
    mass,
    measure,
    norms_are_bounded,
    q_is_linear,
    q_weights,
    reward_weight,
)
from ..notation.games import PV, H, h, over_next_states, q_range, r, s, t
from ..notation.mixes import a
from ..notation.pmvi import error
from ..notation.regression import (
    Lambda,
    energy,
    inverse,
    inverse_is_right,
    sampled,
    solution,
    solves,
    spread,
    spread_is,
    target_of,
    under_Lambda,
    weights,
)
from ..notation.samples import D, action, i, n, next_state, paid_is_bounded, state

ONE = as_term(1)
norms = suppose(norms_are_bounded)
at_sample = {s: state, a: action}

# Inner products with a short vector


def inner_is_small(over: Term, short: Term, other: Term, scale: Operand, *by: Reason) -> Theorem:
    """Derive |Σ x y| ≤ scale · √k for sums of k terms, where `short` is x and `other` is y.

    `by` must show Σ x² ≤ 1, Σ y² ≤ scale² k and scale ≥ 0.
    """
    inner, first, second, size = variables("inner first second size")
    are_small = between(0, first, 1) & between(0, second, w**2 * size) & (w >= 0)
    product = have(implies(between(0, first, 1) & (second >= 0), first * second <= second))
    root = have(implies((inner**2 <= w**2 * size) & (w >= 0), abs(inner) <= w * sqrt(size)))
    lemma = have(
        implies(are_small & (inner**2 <= first * second), abs(inner) <= w * sqrt(size)),
        [product, root],
    )
    sums = Sum(over, short * other), Sum(over, short**2), Sum(over, other**2)
    return have(
        abs(sums[0]) <= scale * sqrt(over.sort.size),
        lemma(inner=sums[0], first=sums[1], second=sums[2], size=over.sort.size, w=scale),
        cauchy_schwarz(over, ONE, short, other).provided(have(ONE >= 0).for_all(over)),
        [squares(over, ONE, short), squares(over, ONE, other), by],
    )


def squares_within(term: Term, bound: Operand, *by: Reason) -> Theorem:
    """Derive f² ≤ bound². `by` must show |f| ≤ bound."""
    lemma = have(implies(abs(u) <= v, u**2 <= v**2))
    return have(term**2 <= bound**2, lemma(u=term, v=bound), by)


def sum_is_small(over: Term, short: Term, other: Term, bound: Operand, *by: Reason) -> Theorem:
    """Like `inner_is_small`, where `by` shows Σ x² ≤ 1, and |y| ≤ bound for each term."""
    return inner_is_small(
        over, short, other, bound, squares_within(other, bound, by).summed(over), by
    )


def entry_is_small(over: Term, short: Term, *by: Reason) -> Theorem:
    """Derive |x| ≤ 1 for each term of a sum. `by` must show Σ x² ≤ 1."""
    lemma = have(implies(u**2 <= 1, abs(u) <= 1))
    return have(abs(short) <= 1, lemma(u=short), _squares_below_sum(over, short), by)


def _squares_below_sum(over: Term, term: Term) -> Theorem:
    return each_term(over, term**2, have(u**2 >= 0)(u=term))


def _energy_parts(vector: Term) -> Reason:
    """Reasons why each square v(f)², and each of the two parts of vᵀΛv, is at most vᵀΛv."""
    parts = [squares(f, ONE, vector), squares(i, ONE, dot(sampled, vector))]
    return [parts, _squares_below_sum(f, vector)]


def _is_short(vector: Term, *by: Reason) -> Theorem:
    """Derive ‖v‖² ≤ 1 and Σ_i (vᵀφ_i)² ≤ 1. `by` must show vᵀΛv ≤ 1."""
    on_samples = Sum(i, dot(sampled, vector) ** 2)
    return have((dot(vector, vector) <= 1) & (on_samples <= 1), _energy_parts(vector), by)


# The direction v = Λ⁻¹φ/‖φ‖_Λ⁻¹, in which the cell (s, a) feels the samples

_solved = solution(feature)
_squared_spread = dot(feature, _solved)
direction = define("v", [D, h, s, a, f], _solved / spread(h, s, a))(h, s, a, f)

_is_scaled = have(
    spread(h, s, a) * direction == _solved,
    [times(spread(h, s, a), unfold(direction)), spread_is],
    [times(_solved, solves(feature)).summed(f), _energy_parts(_solved)],
    have(implies((u**2 <= w) & (v == sqrt(w)), v * u / v == u))(
        u=_solved, v=spread(h, s, a), w=_squared_spread
    ),
)
_gives_features = have(
    feature == spread(h, s, a) * Lambda(direction), under_Lambda(_is_scaled), solves(feature)
)
_under_Lambda = have(
    Lambda(direction) == feature / spread(h, s, a),
    [under_Lambda(unfold(direction)), times(1 / spread(h, s, a), solves(feature))],
)
direction_is_short = _is_short(
    direction,
    times(direction, _under_Lambda).summed(f),
    times(feature / spread(h, s, a), unfold(direction)).summed(f),
    have(implies(v == sqrt(w), w / v / v <= 1))(v=spread(h, s, a), w=_squared_spread),
    spread_is,
)

# The noise and the bias


def surprise(ahead: Term) -> Term:
    """The mean of sample i's target, less the target."""
    return substitute(r(1, h, s, a) + PV(ahead), at_sample) - target_of(ahead)


def noise(vector: Term, ahead: Term) -> Term:
    """Σ_i (vᵀφ_i) (mean − target), for the vector v."""
    return Sum(i, dot(sampled, vector) * surprise(ahead))


def target_range(ahead: Term, in_range: Theorem) -> Theorem:
    """Derive that a target lies in [0, H], from the theorem that V(t) lies in [0, H − h]."""
    reasons = [suppose(paid_is_bounded)(j=1), in_range(t=next_state)]
    return have(between(0, target_of(ahead), H), reasons)


def surprise_is_bounded(ahead: Term, in_range: Theorem) -> Theorem:
    """Derive |mean − target| ≤ H, from the theorem that V(t) lies in [0, H − h]."""
    mean_range = q_range(1, ahead, in_range).at(at_sample)
    return have(abs(surprise(ahead)) <= H, mean_range, target_range(ahead, in_range))


def noise_moves_little(ahead: Term, other: Term, distance: Term, are_close: Theorem) -> Theorem:
    """Derive that the noise moves by at most 2 √n times the distance between two values."""
    sides = [ahead <= other + distance, other <= ahead + distance]
    means = [over_next_states(have(side, are_close)).at(at_sample) for side in sides]
    change = surprise(ahead) - surprise(other)
    each = have(abs(change) <= 2 * distance, means, are_close(t=next_state))
    return sum_is_small(i, dot(sampled, direction), change, 2 * distance, each, direction_is_short)


def _bias_is_small(ahead: Term, in_range: Theorem) -> Theorem:
    """Derive |vᵀ(θ + Σ_t μ(t) V(t))| ≤ H √d."""
    product = have(implies(between(0, v, w), abs(u * v) <= w * abs(u)))
    term, most = measure(h, f, t) * ahead, (H - 1) * abs(measure(h, f, t))
    each = [product(u=measure(h, f, t), v=ahead, w=H - 1), in_range]
    sums = [have(side <= most, each).summed(t) for side in (term, -term)]
    moves = Sum(t, term)
    length = [
        squares_within(moves, (H - 1) * mass, sums).summed(f),
        times((H - 1) ** 2, have(dot(mass, mass) <= d, norms), have(u**2 >= 0)(u=H - 1)),
    ]
    return have(
        abs(dot(direction, q_weights(ahead))) <= H * sqrt(d),
        inner_is_small(f, direction, reward_weight(h, f), 1, direction_is_short, norms),
        inner_is_small(f, direction, moves, H - 1, direction_is_short, length),
    )


def error_is_within(ahead: Term, in_range: Theorem, penalty: Term, *by: Reason) -> Theorem:
    """Derive |error| ≤ penalty · ‖φ‖_Λ⁻¹. `by` must show |noise| + H √d ≤ penalty.

    `in_range` is the theorem that V(t) lies in [0, H − h].
    """
    targets, linear = Sum(i, sampled * target_of(ahead)), q_is_linear(ahead)
    noise_and_bias = noise(direction, ahead) + dot(direction, q_weights(ahead))
    is_split = have(
        error(ahead) == -spread(h, s, a) * noise_and_bias,
        times(weights(target_of(ahead)) - q_weights(ahead), _gives_features).summed(f),
        times(spread(h, s, a) * direction, solves(targets)).summed(f),
        times(spread(h, s, a) * dot(sampled, direction), linear.at(at_sample)).summed(i),
        linear,
    )
    scaled = have(implies((w >= 0) & (abs(u) <= v), between(-w * v, w * u, w * v)))
    return have(
        abs(error(ahead)) <= penalty * spread(h, s, a),
        [is_split, scaled(u=noise_and_bias, v=penalty, w=spread(h, s, a)), spread_is],
        have(abs(noise_and_bias) <= penalty, _bias_is_small(ahead, in_range), by),
    )


# The regression's parameters are bounded

_diagonal = substitute(inverse, {f: f2})
_column_energy = have(
    energy(inverse) == _diagonal,
    [times(inverse, inverse_is_right).summed(f), kronecker(f, f2, inverse)],
)
_column_is_short = _is_short(
    inverse,
    [_column_energy, _squares_below_sum(f, inverse)(f=f2), _energy_parts(inverse)],
    have(implies(u**2 <= u, u <= 1))(u=_diagonal),
)
inverse_is_bounded = entry_is_small(f, inverse, _column_is_short)


def weights_are_small(ahead: Term, in_range: Theorem) -> Theorem:
    """Derive |w(f)| ≤ H √n, from the theorem that V(t) lies in [0, H − h]."""
    target = target_of(ahead)
    fitted, influence = weights(target), dot(sampled, inverse)
    return have(
        abs(substitute(fitted, {f: f2})) <= H * sqrt(n),
        [times(fitted, inverse_is_right).summed(f), kronecker(f, f2, fitted)],
        times(inverse, solves(Sum(i, sampled * target))).summed(f),
        sum_is_small(i, influence, target, H, _column_is_short, target_range(ahead, in_range)),
    )(f2=f)
