"""What the algorithms output."""

from dataclasses import dataclass

from reference_impl.numerics.arrays import Array
from reference_impl.strategies import Strategy


@dataclass(frozen=True, eq=False)
class ZeroSumSolution:
    """The output of SBMM or PMVI.

    `strategy` is the pair (μ, ν). `lower` and `upper` are the first player's V̲_h(s) and V̄_h(s)
    [..., H, S]. `eps_opt` [...] is an ε_opt for which eq. 8 and 9 hold in every step and state.
    """

    strategy: Strategy
    lower: Array
    upper: Array
    eps_opt: Array


@dataclass(frozen=True, eq=False)
class ValueBounds:
    """The output of Algorithm 2: V̲^π_{h,j}(s) and V̄^π_{h,j}(s), each [..., H, S, m]."""

    lower: Array
    upper: Array


@dataclass(frozen=True, eq=False)
class GeneralSumSolution:
    """The output of SBSM: a strategy and its surrogate [...].

    Unless `exact`, it is a local optimum: the surrogate still bounds its Gap, but Theorem 3
    applies only up to an unknown optimisation error.
    """

    strategy: Strategy
    surrogate: Array
    exact: bool
