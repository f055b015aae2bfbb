"""How large the strategy-wise bonus is beside the point-wise one, and beside ε_opt."""

import itertools

import numpy as np
import sympy

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, equal, exact, generated, identical, symbolic
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import noiseless_model
from nashcheck.generators import games
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

m, n, i = sympy.symbols("m n i", positive=True, integer=True)


def total(term, count):
    """The sum of the term over i from 1 to `count`, in closed form."""
    return sympy.Sum(term, (i, 1, count)).doit()


@symbolic("cd-toy", proves=True)
def test_pooling_saves_a_root():
    """The average of m means has the width 1/√n if pooled, and √m times that point by point.

    Hoeffding's width of Σ w_i x̂_i is √(Σ w_i²/n_i). The algebra is exact, for any m and n.
    """
    pooled = sympy.sqrt(total((1 / m) ** 2 / (n / m), m))
    point_wise = total(sympy.sqrt(1 / (n / m)) / m, m)
    yield identical(pooled, 1 / sympy.sqrt(n))
    yield identical(point_wise, sympy.sqrt(m) * pooled)
    yield control("a factor m in the width", identical(point_wise, m * pooled))


@exact("cd-bonus-ratio", controls=[mistakes.bonuses.square_dropped])
def test_ratio_for_a_uniform_pair():
    """For uniform play, the point-wise bonus is √(A B/L) times the leading term of eq. 4.

    The counts are equal, and L is the log covering number of the full class.
    """
    for rows, columns, count in itertools.product([1, 2, 10, 80], [2, 7, 80], [1, 1e6]):
        model = noiseless_model(ref.matrix_game(np.zeros((rows, columns))), count)
        samples = count * rows * columns
        play = ref.Play(at_step(ref.uniform_strategy(model.sizes), 0))
        log_cover = ref.log_cover(ref.FULL, model.sizes, samples, zero_sum=True)
        point_wise = width_of(model, ref.point_wise_bonus(DELTA))(0, play)
        strategy_wise = width_of(model, ref.zero_sum_bonus(log_cover, DELTA))(0, play)
        leading = strategy_wise - np.sqrt(ref.zero_sum_iota(model, DELTA)) / samples
        yield equal(point_wise / leading, np.sqrt(rows * columns / log_cover))
        yield control("a ratio with no L", equal(point_wise / leading, np.sqrt(rows * columns)))


@generated("cd-improves-ab", case=cases(games(zero_sum=True), classes=["full"], members=1))
def test_point_wise_is_never_larger_against_a_pure_action(case):
    """Against a pure action, the point-wise bonus is at most the full class's bonus of eq. 4.

    Cauchy–Schwarz gives that once the log covering number L is at least max(A, B). The check uses
    that least L, and asserts that the class's own is no smaller.
    """
    actions = max(case.sizes.actions)
    assert case.log_cover(zero_sum=True) >= actions
    for j in (0, 1):
        play = ref.Play(at_step(case.strategy, 0), deviator=j)
        point_wise = width_of(case.model, ref.point_wise_bonus(DELTA))(0, play)
        strategy_wise = width_of(case.model, ref.zero_sum_bonus(actions, DELTA))(0, play)
        yield at_most(point_wise, strategy_wise, live=point_wise > 0, is_bound=False)
        yield control("L = 1, below A", at_most(point_wise, strategy_wise / np.sqrt(actions)))


@symbolic("cd-eps-opt", proves=True)
def test_optimisation_error_is_of_lower_order():
    """With ε_opt = 1/√n, Theorem 1's optimisation term over its statistical term tends to 0.

    The limit in n is exact, for any values of the other parameters.
    """
    horizon, rest, cells, x = sympy.symbols("H SLC cells x", positive=True)
    statistical = 4 * horizon**2 * sympy.sqrt(rest * 32 * sympy.log(cells * x) / x)

    def limit(eps_opt):
        return sympy.limit(2 * horizon * eps_opt / statistical, x, sympy.oo)

    yield identical(limit(1 / sympy.sqrt(x)), 0)
    yield control("ε_opt = n^(−1/4)", identical(limit(1 / sympy.root(x, 4)), 0))
