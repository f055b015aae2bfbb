"""What the algorithms output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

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


def zero_sum_solution(
    mu: Mapping[int, Array],
    nu: Mapping[int, Array],
    lower: Array,
    upper: Array,
    errors: Sequence[Array],
) -> ZeroSumSolution:
    """The output from a loop's records, which are indexed by the step first and include V_{H+1}."""
    return ZeroSumSolution(
        strategy=[np.stack([part[h] for h in sorted(part)], axis=-3) for part in (mu, nu)],
        lower=np.moveaxis(lower[:-1], 0, -2),
        upper=np.moveaxis(upper[:-1], 0, -2),
        eps_opt=np.max(errors, axis=(0, -1)),
    )
