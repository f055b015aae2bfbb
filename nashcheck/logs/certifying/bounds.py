"""Which bonus is valid for a log and a strategy, and how δ is shared out."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

import reference_impl as ref
from nashcheck.bonuses import box_bonus
from nashcheck.logs.bonuses.arrivals import arrival_bonus, point_wise_arrival_bonus
from nashcheck.logs.bonuses.frequencies import for_the_population
from nashcheck.logs.bonuses.point_wise import CellBonus, within_range
from nashcheck.logs.bonuses.replies import reply_bonus
from nashcheck.logs.bonuses.variance import fixed_cell_bonus, variance_bonus
from nashcheck.logs.certifying.model import LogModel
from nashcheck.logs.reading.log import Log
from reference_impl import Array, Backup, Bonus, Margin, Play

BonusName = Literal["sharp", "paper", "pointwise", "none"]
Origin = Literal["fitted", "observed", "independent"]
"""A strategy may depend on the log in any way, be the population's behaviour, or be fixed."""

LATE_ACTIONS = 0.1
"""The share of δ that is kept for logs in which some action first occurs after the first step."""

FIRST_STATES, FREQUENCIES, PATH, SINGLE_CELLS = 0.1, 0.3, 0.75, 0.1
"""The shares of what is left of δ that go to these in turn, where they are needed."""


@dataclass(frozen=True)
class Request:
    """What is asked of a certificate. `best_guess` marks the default strategy of `solve`."""

    origin: Origin
    bonus: BonusName = "sharp"
    delta: float = 0.05
    target: float | None = None
    best_guess: bool = False


@dataclass(frozen=True)
class Bound:
    """A bonus that makes both ends of the interval hold, and its name in the docs.

    `cells` holds with it. `first_states` and `path` are the δ of those, where they are used.
    """

    name: str
    bonus: Bonus
    cells: CellBonus
    first_states: float | None
    path: float | None


def valid_bound(log: Log, model: LogModel, request: Request) -> Bound:
    origin, name = request.origin, request.bonus
    delta = remaining_delta(log, request.delta)
    first_states = frequencies = path = None
    if may_start_anywhere(log):
        first_states = FIRST_STATES * delta
        delta -= first_states
    if origin == "observed":
        frequencies = FREQUENCIES * delta
        delta -= frequencies
    if origin == "independent" and name == "sharp" and not has_late_actions(log):
        path = PATH * delta
        delta -= path

    kind, pooled, point_wise = sharp_bonuses(log, origin, name, delta)
    cells = within_range(pooled, point_wise)
    bonus = for_the_population(cells, frequencies) if frequencies else cells
    if name == "paper":
        kind, bonus = name, wider_of(paper_bonus(log, model, delta), bonus)
    return Bound(kind, bonus, cells, first_states, path)


def sharp_bonuses(
    log: Log, origin: Origin, name: BonusName, delta: float
) -> tuple[str, Bonus, Bonus]:
    """A name, a bonus that pools the cells, and a point-wise one. They hold together at δ."""
    sizes = log.labels.sizes
    if name == "pointwise":
        return "point-wise", point_wise_arrival_bonus(delta), point_wise_arrival_bonus(delta)
    if origin != "fitted" and not has_late_actions(log):
        # The bonus pays for three events a player. The lower end needs one more for each action.
        share = (1 - SINGLE_CELLS) * 3 * sizes.players / (3 * sizes.players + sum(sizes.actions))
        return "variance", variance_bonus(share * delta), fixed_cell_bonus(SINGLE_CELLS * delta)
    # Each of these pooled bonuses already rests on its partner's event.
    if sizes.horizon == 1 and log.zero_sum:
        return "reply", reply_bonus(delta), box_bonus(delta / 2)
    return "arrival", arrival_bonus(delta), point_wise_arrival_bonus(delta)


def remaining_delta(log: Log, delta: float) -> float:
    """δ, less what it costs to read the horizon and the actions from the log."""
    sizes = log.labels.sizes
    if log.layout.horizon is None and "step" in log.columns.places:
        delta /= sizes.horizon * (sizes.horizon + 1)
    if has_late_actions(log):
        return delta * LATE_ACTIONS / math.prod(count * (count + 1) for count in sizes.actions)
    if sizes.horizon > 1 and not actions_declared(log):
        return delta * (1 - LATE_ACTIONS)
    return delta


def may_start_anywhere(log: Log) -> bool:
    """Whether the game may have several states, any of which some episodes may start in."""
    undeclared = log.layout.state_labels is None and "state" in log.columns.places
    return undeclared or len(log.labels.states) > 1


def actions_declared(log: Log) -> bool:
    return log.layout.action_labels is not None or log.legal is not None


def has_late_actions(log: Log) -> bool:
    """Whether the set of actions depends on where the episodes went."""
    sizes = log.labels.sizes
    first = log.cells[log.cells < sizes.states * sizes.joint_actions] % sizes.joint_actions
    played = tuple(len(np.unique(own)) for own in np.unravel_index(first, sizes.actions))
    return not actions_declared(log) and played != sizes.actions


def paper_bonus(log: Log, model: LogModel, delta: float) -> Bonus:
    """Eq. 4 or eq. 13 of Cui & Du, for the class of all strategies."""
    formula = ref.zero_sum_bonus if log.zero_sum else ref.general_sum_bonus
    cover = ref.log_cover(ref.FULL, log.labels.sizes, model.samples.sum(), zero_sum=log.zero_sum)
    return formula(cover, delta)


def wider_of(paper: Bonus, valid: Bonus) -> Bonus:
    """The paper's proofs assume independent tuples, so its width counts only above a valid one."""

    def margin(backup: Backup) -> Margin:
        one, other = paper(backup), valid(backup)

        def width(play: Play) -> Array:
            return np.asarray(np.maximum(one.width(play), other.width(play)))

        return Margin(width, one.unseen)

    return margin
