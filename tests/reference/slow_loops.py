"""The papers' formulas as loops over single cells. Nothing here calls the reference.

`x` is an `Example`, `pi` a strategy, and a bonus is a function b(h, s, mixes).
"""

import itertools
from math import log, prod, sqrt

import numpy as np
from scipy.optimize import linprog, minimize


def chance(mixes, a):
    return prod(mix[action] for mix, action in zip(mixes, a, strict=True))


def mixes_at(pi, h, s):
    return [part[h][s] for part in pi]


def swapped(parts, player, part):
    return [part if j == player else old for j, old in enumerate(parts)]


def places(x):
    return itertools.product(range(x.sizes.horizon), range(x.sizes.states))


def pure_parts(x, player):
    """Every deterministic strategy of one player."""
    horizon, states, count = x.sizes.horizon, x.sizes.states, x.sizes.actions[player]
    for choices in itertools.product(range(count), repeat=horizon * states):
        yield np.eye(count)[np.reshape(choices, (horizon, states))]


def deviations(x, pi, player):
    return [swapped(pi, player, part) for part in pure_parts(x, player)]


def occupancy(x, pi, start=None):
    """d_h(s, a) by a forward pass from `start` = (h, s)."""
    first_step, first_state = start or (0, x.start)
    present, table = np.eye(x.sizes.states)[first_state], np.zeros(x.counts.shape)
    for h in range(first_step, x.sizes.horizon):
        following = np.zeros(x.sizes.states)
        for s, a in itertools.product(range(x.sizes.states), x.joint_actions):
            table[h, s, *a] = present[s] * chance(mixes_at(pi, h, s), a)
            following += table[h, s, *a] * x.transitions[h, s, *a]
        present = following
    return table


def value(x, pi, player, start=None):
    return (occupancy(x, pi, start) * x.rewards[..., player]).sum()


def expected_sum(x, pi, term):
    """E_π Σ_h term(h, s_h, π_h(s_h))."""
    table = occupancy(x, pi)
    return sum(table[h, s].sum() * term(h, s, mixes_at(pi, h, s)) for h, s in places(x))


def sample_sizes(x):
    """The least and the greatest n_h, each at least 1."""
    totals = [max(step.sum(), 1) for step in x.counts]
    return min(totals), max(totals)


def iota_4(x, delta):
    a, b = x.sizes.actions
    return 32 * log(2 * a * b * x.sizes.states * x.sizes.horizon * sample_sizes(x)[1] / delta)


def iota_13(x, delta):
    actions, n = x.sizes.actions, sample_sizes(x)[1]
    cells = prod(actions) * len(actions) * x.sizes.states * x.sizes.horizon
    return 32 * log(16 * cells * n / delta)


def seen(x, h, s):
    """K_h(s), with each joint action's count."""
    return [(a, x.next_counts[h, s, *a].sum()) for a in x.joint_actions if x.counts[h, s, *a]]


def strategy_wise(x, complexity, iota):
    horizon, n = x.sizes.horizon, sample_sizes(x)[0]

    def bonus(h, s, mixes):
        total = sum(chance(mixes, a) ** 2 / count for a, count in seen(x, h, s))
        return horizon * sqrt(total * complexity * iota) + sqrt(iota) / n

    return bonus


def equation_4(x, log_cover, delta):
    return strategy_wise(x, log_cover, iota_4(x, delta))


def equation_13(x, log_cover, delta):
    return strategy_wise(x, x.sizes.states * log_cover, iota_13(x, delta))


def point_wise(x, iota):
    return lambda h, s, mixes: (
        x.sizes.horizon * sum(chance(mixes, a) * sqrt(iota / n) for a, n in seen(x, h, s))
    )


def uncertainty(x, bonus):
    """b̂."""

    def term(h, s, mixes):
        unseen = sum(chance(mixes, a) for a in x.joint_actions if not x.counts[h, s, *a])
        return 2 * bonus(h, s, mixes) + x.sizes.horizon * unseen

    return term


def estimate(x, bonus, sign, player, h, s, mixes, ahead):
    """E Q − b for the sign −1, and E Q + b for +1 (eq. 2, 3, 6, 7, 11, 12, 14 and 15)."""
    total = sign * bonus(h, s, mixes)
    for a in x.joint_actions:
        arrivals = x.next_counts[h, s, *a]
        if arrivals.any():
            q = (x.reward_sums[h, s, *a, player] + arrivals @ ahead) / arrivals.sum()
        else:
            q = x.sizes.horizon if sign > 0 else 0
        total += chance(mixes, a) * q
    return total


def backwards(x, stage):
    """V_h(s) = proj_[0, H − h + 1] stage(h − 1, s, V_{h+1}), for h = H, ..., 1."""
    horizon = x.sizes.horizon
    table = np.zeros((horizon + 1, x.sizes.states))
    for h in range(horizon, 0, -1):
        for s in range(x.sizes.states):
            table[h - 1, s] = max(0, min(horizon - h + 1, stage(h - 1, s, table[h])))
    return table[:horizon]


def algorithm_2(x, pi, bonus, sign, player):
    return backwards(
        x, lambda h, s, ahead: estimate(x, bonus, sign, player, h, s, mixes_at(pi, h, s), ahead)
    )


def against_pure(x, bonus, sign, player, h, s, mixes, ahead, mover):
    """The estimate for each pure action of `mover`."""
    return [
        estimate(x, bonus, sign, player, h, s, swapped(mixes, mover, pure), ahead)
        for pure in np.eye(x.sizes.actions[mover])
    ]


def algorithm_3(x, pi, bonus, j):
    return backwards(
        x, lambda h, s, ahead: max(against_pure(x, bonus, 1, j, h, s, mixes_at(pi, h, s), ahead, j))
    )


def surrogates(x, pi, bonus):
    return [
        (algorithm_3(x, pi, bonus, j) - algorithm_2(x, pi, bonus, -1, j))[0, x.start]
        for j in range(x.sizes.players)
    ]


def algorithm_1(x, bonus, player, options=None):
    """V̲ for player 0 and V̄ for player 1, over `options(h, s)` or else over all mixes."""
    sign = 1 if player else -1

    def stage(h, s, ahead):
        def replies(mix):
            values = against_pure(x, bonus, sign, 0, h, s, [mix, mix], ahead, 1 - player)
            return -sign * np.array(values)

        if options is None:
            return -sign * maximin(replies, x.sizes.actions[player])
        return -sign * max(min(replies(mix)) for mix in options(h, s))

    return backwards(x, stage)


def maximin(replies, count):
    """The most over the simplex of the least of some concave functions, by SLSQP."""
    uniform = np.full(count, 1 / count)
    found = minimize(
        lambda z: -z[-1],
        [*uniform, min(replies(uniform))],
        method="SLSQP",
        bounds=[(0, 1)] * count + [(None, None)],
        constraints=[
            {"type": "eq", "fun": lambda z: z[:-1].sum() - 1},
            {"type": "ineq", "fun": lambda z: replies(z[:-1]) - z[-1]},
        ],
        options={"ftol": 1e-12},
    )
    return min(replies(found.x[:-1]))


def matrix_value(payoffs):
    """The value of a matrix game, by linear programming."""
    rows, columns = payoffs.shape
    return -linprog(
        [0] * rows + [-1],
        A_ub=np.column_stack([-payoffs.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    ).fun


def ridge_cells(x, features, h):
    """Λ_h⁻¹, and √(φᵀ Λ_h⁻¹ φ) in each cell [S, A, B]."""
    gram, cells = np.eye(features.shape[-1]), list(np.ndindex(features.shape[:-1]))
    for cell in cells:
        gram += x.counts[h, *cell] * np.outer(features[cell], features[cell])
    inverse = np.linalg.inv(gram)
    widths = [sqrt(features[cell] @ inverse @ features[cell]) for cell in cells]
    return inverse, np.reshape(widths, features.shape[:-1])


def pmvi_q(x, features, beta, sign, h, ahead):
    """Q̲_h for the sign −1, and Q̄_h for +1: [S, A, B]."""
    inverse, widths = ridge_cells(x, features, h)
    moment = sum(
        features[cell] * (x.reward_sums[h, *cell, 0] + x.next_counts[h, *cell] @ ahead)
        for cell in np.ndindex(widths.shape)
    )
    return np.clip(features @ inverse @ moment + sign * beta * widths, 0, x.sizes.horizon - h)
