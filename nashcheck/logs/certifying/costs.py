"""Where lack of data costs most. It is a rough guide."""

import numpy as np

import reference_impl as ref
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Backup, Bonus, Play, Side, Strategy
from reference_impl.numerics.arrays import divide
from reference_impl.strategies import at_step


def cell_costs(log: Log, model: LogModel, strategy: Strategy, bonus: Bonus) -> Array:
    """Each cell's share of the uncertainty in the upper end: [H, S, J].

    That end follows the strategy and each player's most promising deviation. A state costs the
    width that it adds, as often as those plays reach it.
    """
    lower = ref.evaluate(model, strategy, bonus).lower
    upper = ref.optimistic_best_response(model, strategy, bonus, lower)
    lower, upper = (np.concatenate([one[1:], np.zeros_like(one[:1])]) for one in (lower, upper))
    sizes, costs = model.sizes, np.zeros(model.sizes.cells)
    for j, side in [(j, side) for j in range(sizes.players) for side in Side]:
        if log.zero_sum and side is Side.LOWER:  # the strategy's own value drops out
            continue
        present = model.start
        for h in range(sizes.horizon):
            value = ref.stage_value(
                Backup(model, h, j, side, lower[h, :, j], upper[h, :, j]), bonus
            )
            mixes = at_step(strategy, h)
            if side is Side.UPPER:
                best = value(Play(mixes, j)).argmax(-1)
                mixes = ref.deviate(mixes, j, np.arange(sizes.actions[j]) == best[:, None])
            weights, counts, at_stake = ref.joint(mixes), model.counts[h], (sizes.horizon - h) / 2
            noise = divide(weights**2, counts)
            width = np.minimum(value.width(Play(mixes)), at_stake)
            seen = width * divide(noise, noise.sum(-1, keepdims=True))
            costs[h] += present[:, None] * np.where(counts > 0, seen, at_stake * weights)
            present = (present[:, None] * weights).ravel() @ model.moves[h].chances
    return divide(costs, costs.sum())
