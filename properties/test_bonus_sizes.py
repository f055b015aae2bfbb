"""How large the strategy-wise bonus is beside the point-wise one, and beside ε_opt."""

import itertools

import numpy as np
import sympy

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, equal, exact, generated, identical, symbolic, wrong
from nashcheck.checking.cases import DELTA, cases
from nashcheck.generators import games
from nashcheck.ideal import noiseless_model
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

m, n, i = sympy.symbols("m n i", positive=True, integer=True)


def total(term, count):
    return sympy.Sum(term, (i, 1, count)).doit()


@symbolic("cd-toy", proves=True, controls=[wrong("a factor m in the width", factor=m)])
def test_pooling_saves_a_root(factor=m**sympy.S.Half):
    """Hoeffding's width of Σ w_i x̂_i is √(Σ w_i²/n_i), here for any m and n."""
    pooled = sympy.sqrt(total((1 / m) ** 2 / (n / m), m))
    yield identical(pooled, 1 / sympy.sqrt(n))
    yield identical(total(sympy.sqrt(1 / (n / m)) / m, m), factor * pooled)


@exact(
    ["cd-bonus-ratio", "cd-toy"],
    controls=[wrong("the factor √(A B), as printed", power=0), mistakes.bonuses.square_dropped],
)
def test_ratio_for_a_uniform_pair(power=1):
    """The reference's two bonuses, with equal counts and the full class."""
    for rows, columns, count in itertools.product([1, 2, 10, 80], [2, 7, 80], [1, 1e6]):
        model = noiseless_model(ref.matrix_game(np.zeros((rows, columns))), count)
        samples, play = (
            count * rows * columns,
            ref.Play(at_step(ref.uniform_strategy(model.sizes), 0)),
        )
        log_cover = ref.log_cover(ref.FULL, model.sizes, samples, zero_sum=True)
        point_wise = width_of(model, ref.point_wise_bonus(DELTA))(0, play)
        strategy_wise = width_of(model, ref.zero_sum_bonus(log_cover, DELTA))(0, play)
        leading = strategy_wise - np.sqrt(ref.zero_sum_iota(model, DELTA)) / samples
        yield equal(point_wise / leading, np.sqrt(rows * columns / log_cover**power))


@generated(
    "cd-improves-ab",
    case=cases(games(zero_sum=True), classes=["full"], members=1),
    controls=[wrong("a class with L = 1, below A", log_cover=1)],
)
def test_point_wise_is_never_larger_against_a_pure_reply(case, log_cover=None):
    """Cauchy–Schwarz gives b^point ≤ b once L ≥ A, so even at L = max(A, B), below the class's."""
    assert case.log_cover(zero_sum=True) >= max(case.sizes.actions)
    bonus = ref.zero_sum_bonus(log_cover or max(case.sizes.actions), DELTA)
    for j in (0, 1):
        play = ref.Play(at_step(case.strategy, 0), deviator=j)
        point_wise = width_of(case.model, ref.point_wise_bonus(DELTA))(0, play)
        yield at_most(point_wise, width_of(case.model, bonus)(0, play), live=point_wise > 0)


@symbolic(
    "cd-eps-opt",
    proves=True,
    controls=[wrong("ε_opt = n^(−1/4)", eps_opt=n ** -sympy.Rational(1, 4))],
)
def test_optimisation_error_is_of_lower_order(eps_opt=n**-sympy.S.Half):
    """The ratio of Theorem 1's two terms tends to 0, for all other parameters."""
    horizon, rest, cells, x = sympy.symbols("H SLC cells x", positive=True)
    statistical = 4 * horizon**2 * sympy.sqrt(rest * 32 * sympy.log(cells * n) / n)
    yield identical(sympy.limit((2 * horizon * eps_opt / statistical).subs(n, x), x, sympy.oo), 0)
