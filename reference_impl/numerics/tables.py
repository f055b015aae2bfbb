"""The batch axes, and tables of values that a loop can index as the paper does: V[h] or V[h, j]."""

from collections.abc import Sequence

import numpy as np

from reference_impl.empirical import Model
from reference_impl.numerics.arrays import Array, move_first
from reference_impl.numerics.validation import InputError
from reference_impl.results import ZeroSumSolution
from reference_impl.strategies import Strategy

ByStep = dict[int, Array]


def batch_shape(tables: Sequence[Array]) -> tuple[int, ...]:
    """The leading axes `...` of a strategy, or of any tables [..., H, S, ·] together."""
    batches = {table.shape[:-3] for table in tables}
    if len(batches) == 1:
        return batches.pop()
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        raise InputError(f"the batch axes {sorted(batches)} do not broadcast") from None


def for_each_dataset(candidates: Strategy, model: Model) -> Strategy:
    """Add axes to strategies [K, H, S, A_j], so that each broadcasts over a batch of datasets."""
    dataset_axes = tuple(range(1, model.counts.ndim - 2))
    return [np.expand_dims(part, dataset_axes) for part in candidates]


def zero_sum_table(model: Model) -> Array:
    """Zeros [H + 1, ..., S], to hold V_h(s)."""
    return np.zeros((model.sizes.horizon + 1, *model.counts.shape[:-3], model.sizes.states))


def zero_sum_solution(
    mu: ByStep, nu: ByStep, lower: Array, upper: Array, errors: Sequence[Array]
) -> ZeroSumSolution:
    """Pack the mixes and values of SBMM's or PMVI's loop, batch axes first, and without V_{H+1}.

    `errors` are the stage solver's duality gaps at each step. The largest becomes `eps_opt`.
    """
    strategy = [move_first(np.array([part[h] for h in sorted(part)]), -3) for part in (mu, nu)]
    lower, upper = (move_first(table[:-1], -2) for table in (lower, upper))
    return ZeroSumSolution(strategy, lower, upper, eps_opt=np.array(errors).max(axis=(0, -1)))


def value_table(model: Model, strategy: Strategy, values: Array | float | None = None) -> Array:
    """A table [H + 1, m, ..., S] for V_{h,j}(s). It holds `values` [..., H, S, m], and then 0."""
    sizes = model.sizes
    batch = batch_shape([model.counts, *strategy])
    table = np.zeros((sizes.horizon + 1, sizes.players, *batch, sizes.states))
    if values is not None:
        as_result(table)[...] = values
    return table


def as_result(table: Array) -> Array:
    """A view of a `value_table` as [..., H, S, m], without V_{H+1}."""
    return table[:-1].transpose(*range(2, table.ndim - 1), 0, -1, 1)
