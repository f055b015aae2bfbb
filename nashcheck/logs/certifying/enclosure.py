"""Algorithms 2 and 3, which enclose a strategy's values and best responses in every state."""

from dataclasses import dataclass, replace

import numpy as np

import reference_impl as ref
from nashcheck.logs.certifying.model import LogModel
from reference_impl import Array, Backup, Bonus, Margin, Side, Strategy


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Bounds [H + 1, S, m] on V^π, and on V*, the value of a best response. The last step is 0."""

    lower: Array
    upper: Array
    best_lower: Array
    best_upper: Array

    def best_after(self, step: int, player: int) -> tuple[Array, Array]:
        """Bounds [S] on V* at the next step."""
        return self.best_lower[step + 1, :, player], self.best_upper[step + 1, :, player]

    def gain_after(self, step: int, player: int) -> tuple[Array, Array]:
        """Bounds [S] on V* − V^π at the next step."""
        least, most = self.best_after(step, player)
        least = least - self.upper[step + 1, :, player]
        most = most - self.lower[step + 1, :, player]
        return least.clip(0), most.clip(0)


def enclose(model: LogModel, strategy: Strategy, bonus: Bonus, twice: bool) -> Enclosure:
    """`twice` bounds V* from above again, for a bonus that narrows once it is bounded below."""
    values = ref.evaluate(model, strategy, bonus)
    best_upper = ref.optimistic_best_response(model, strategy, bonus, values.lower)
    best_lower = pessimistic_best_response(model, strategy, bonus, _ended(best_upper))
    best_lower = np.maximum(best_lower, values.lower)
    if twice:
        best_upper = ref.optimistic_best_response(model, strategy, bonus, best_lower)
    return Enclosure(*map(_ended, (values.lower, values.upper, best_lower, best_upper)))


def pessimistic_best_response(
    model: LogModel, strategy: Strategy, bonus: Bonus, known_upper: Array
) -> Array:
    """A lower bound on V^{*,π_−j} [H, S, m]: Algorithm 3 with the bonus of the other side."""

    def turned(backup: Backup) -> Margin:
        ceiling = known_upper[backup.step + 1, :, backup.player]
        lower = bonus(
            replace(backup, side=Side.LOWER, next_lower=backup.next_upper, next_upper=ceiling)
        )
        return Margin(lambda play: -lower.width(play), lower.unseen)

    return ref.optimistic_best_response(model, strategy, turned)


def _ended(values: Array) -> Array:
    return np.concatenate([values, np.zeros_like(values[:1])])
