"""The simplex method, on many matrix games at once.

For payoffs P > 0, the greatest Σy with P y ≤ 1 and y ≥ 0 has y ∝ ν, and its multipliers are ∝ μ.
The tableau [A + 1, B + 1, N] starts as P, with a last column of values, all 1, and a last row of
costs, all −1. The batch axis N comes last, as in newton.py.
"""

from typing import NamedTuple

import numpy as np

from reference_impl.numerics.arrays import SOLVER_NOISE, Array
from reference_impl.numerics.duality import Attempt

ROUNDED_ZERO = 1e-13
"""An entry of the tableau that is this small may stand for 0."""

PIVOTS_PER_ACTION = 5
"""A game is given up after so many pivots an action. Random ones need a tenth of that."""

FEWEST_ENTRIES = 40
"""A batch with fewer payoffs goes to Clarabel, which is quicker on it than the simplex method."""


class Vertices(NamedTuple):
    """Multiples of μ [N, A] and ν [N, B]. Where `tied` [N], another μ may be optimal too."""

    mu: Array
    nu: Array
    tied: Array


@np.errstate(all="ignore")  # a game that breaks down ends in NaN, which its duality gap shows up
def simplex(payoffs: Array) -> Vertices:
    """Equilibria of games [N, A, B] with payoffs in [−1, 0]. Solved ones leave the batch."""
    count, rows, columns = payoffs.shape
    tableau = np.ones((rows + 1, columns + 1, count))
    tableau[:-1, :-1] = payoffs.transpose(1, 2, 0) + 2
    tableau[-1, :-1] = -1
    tableau[-1, -1] = 0

    # The variable of each row, and then of each column: a for row a's slack, and A + b for y_b.
    variables = np.arange(rows + columns).repeat(count).reshape(rows + columns, count)
    margins = np.zeros(variables.shape)  # each row's value, and each column's cost, at the end
    active = np.arange(count)
    for _ in range(PIVOTS_PER_ACTION * (rows + columns)):
        unsolved = tableau[-1, :-1].min(0) < -ROUNDED_ZERO
        if np.count_nonzero(unsolved) < len(active):
            margins[:rows, active] = tableau[:-1, -1]
            margins[rows:, active] = tableau[-1, :-1]
            tableau = tableau.compress(unsolved, -1)
            active = active[unsolved]
        if not len(active):
            break
        row, column = _pivot(tableau)
        leaving, entering = (row, active), (rows + column, active)
        variables[leaving], variables[entering] = variables[entering], variables[leaving]

    found = np.zeros((count, rows + columns))
    has_moved = (variables < rows) != (np.arange(rows + columns) < rows)[:, None]
    found[np.arange(count), variables] = margins * has_moved
    return Vertices(found[:, :rows], found[:, rows:], tied=margins[:rows].min(0) < SOLVER_NOISE)


def _pivot(tableau: Array) -> tuple[Array, Array]:
    """Follow each game's steepest edge, in place. Returns the row and the column that swapped."""
    count = tableau.shape[-1]
    games = np.arange(count)
    lengths = np.sqrt(1 + np.einsum("abn,abn->bn", tableau, tableau)[:-1])
    column = (tableau[-1, :-1] / lengths).argmin(0)
    down = tableau.reshape(len(tableau), -1).take(column * count + games, axis=1)
    row = (down[:-1] / (abs(tableau[:-1, -1]) + ROUNDED_ZERO)).argmax(0)
    across = tableau[row, :, games].T.copy()

    # With these two entries moved by 1, one outer product is right in the pivot's own lines too.
    pivot = down[row, games]
    down[row, games] = pivot - 1
    across[column, games] = pivot + 1
    tableau -= np.einsum("an,bn->abn", down / pivot, across)
    return row, column


def simplex_or(other: Attempt) -> Attempt:
    """The simplex method where there are no weights and one optimal μ, and else the `other`.

    Of several optimal mixes, the simplex method gives an extreme one: in a state with no data, the
    first action. An interior-point method spreads its mix over them all.
    """

    def attempt(payoffs: Array, weights: Array) -> tuple[Array, Array, Array]:
        if payoffs.size < FEWEST_ENTRIES or weights.any():
            return other(payoffs, weights)
        mu, nu, tied = simplex(payoffs)
        if tied.any():
            constant = ~payoffs.any(axis=(1, 2))
            mu[constant] = 1
            tied &= ~constant
        if tied.any():
            mu[tied], nu[tied], _ = other(payoffs[tied], weights[tied])
        return mu, nu, weights

    return attempt
