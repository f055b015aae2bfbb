"""Legal actions, for algorithms that know of none: an illegal action is made a sure loss."""

import numpy as np

import reference_impl as ref
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Backup, Bonus, InputError, Margin, Strategy
from reference_impl.numerics.arrays import divide


def legal_only(model: LogModel, bonus: Bonus) -> Bonus:
    """`bonus`, with a Q below all others for a player's illegal actions, which are unplayed.

    Another's illegal action gets a Q above all others, since SBMM sees only the first player's.
    """
    if all(own.all() for own in model.legal):
        return bonus
    anything = [np.ones_like(own) for own in model.legal]
    allowed = np.array(
        [ref.joint(ref.deviate(anything, j, own)) for j, own in enumerate(model.legal)]
    )
    all_allowed = ref.joint(model.legal)
    beyond = 4 * model.sizes.horizon

    def margin(backup: Backup) -> Margin:
        inner = bonus(backup)
        unseen = np.where(all_allowed, inner.unseen, beyond)
        return Margin(inner.width, np.where(allowed[backup.player], unseen, -beyond))

    return margin


def legal_uniform(model: LogModel) -> Strategy:
    """Every legal action with equal probability, on all the model's states."""
    shares = [own / own.sum(-1, keepdims=True) for own in model.legal]
    return [np.broadcast_to(own, (model.sizes.horizon, *own.shape)) for own in shares]


def as_played(model: LogModel, weights: Strategy, known: Array) -> Strategy:
    """A strategy whose mixes are in proportion to `weights`, on the legal actions.

    It has as many states as `known` [H, S], and is uniform wherever that is false.
    """
    own, mixes = slice(known.shape[1]), []
    for part, uniform in zip(weights, legal_uniform(model), strict=True):
        kept = part[:, own] * (uniform[:, own] > 0) * known[..., None]
        total = kept.sum(-1, keepdims=True)
        mixes.append(np.where(total > 0, divide(kept, total), uniform[:, own]))
    return mixes


def require_legal(log: Log, strategy: Strategy) -> None:
    """Refuse a strategy that plays an action where it is not legal."""
    for j, legal in enumerate(log.legal or []):
        for h, s, a in np.argwhere((strategy[j] > 0) & ~legal)[:1]:
            raise InputError(
                f"the strategy has player {j + 1} play {log.labels.actions[j][a]!r} at step "
                f"{h + log.first_step} in the state {log.labels.states[s]!r}, where it is not legal"
            )
