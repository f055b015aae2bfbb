"""What the algorithms output."""

from dataclasses import dataclass

from reference_impl.numerics.arrays import Array
from reference_impl.strategies import Strategy


@dataclass(frozen=True, eq=False)
class ZeroSumSolution:
    """The output of SBMM or PMVI.

    Args:
        strategy: The pair (μ, ν).
        lower: The first player's V̲_h(s) [..., H, S].
        upper: The first player's V̄_h(s) [..., H, S].
        eps_opt: An ε_opt for which eq. 8 and 9 hold in every step and state [...].
    """

    strategy: Strategy
    lower: Array
    upper: Array
    eps_opt: Array


@dataclass(frozen=True, eq=False)
class ValueBounds:
    """The output of Algorithm 2.

    Args:
        lower: V̲^π_{h,j}(s) [..., H, S, m].
        upper: V̄^π_{h,j}(s) [..., H, S, m].
    """

    lower: Array
    upper: Array


@dataclass(frozen=True, eq=False)
class GeneralSumSolution:
    """The output of SBSM.

    Args:
        strategy: The strategy π that was chosen.
        surrogate: Its surrogate, which bounds its Gap [...].
        exact: Whether the whole class was searched. If not, π is a local optimum, and Theorem 3
            applies only up to an unknown optimisation error.
    """

    strategy: Strategy
    surrogate: Array
    exact: bool
