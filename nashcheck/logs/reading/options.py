"""What a user may say about a log."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from reference_impl import InputError

Case = Literal["ignore", "match"]


class LogOptions(TypedDict, total=False):
    """The keywords that `solve` and `certify` share. `Layout` says what they mean."""

    actions: Sequence[str] | None
    rewards: str | Sequence[str] | None
    step: str | None
    state: str | None
    next_state: str | None
    count: str | None
    equal_rounds: bool
    reward_range: tuple[float, float]
    horizon: int | None
    state_labels: Sequence[object] | None
    action_labels: Sequence[Sequence[object]] | None
    case: Case | None


@dataclass(frozen=True)
class Layout:
    """Columns under other names than the usual, and what is known of the game without the log.

    A column named "" is not read. `action_labels` has a list for each player, or one for all.
    `case` says whether labels that look alike, such as L and l, are one label or two.
    `equal_rounds` says that a counted row's reward is that of each of its rounds, not their mean.
    """

    actions: Sequence[str] | None = None
    rewards: str | Sequence[str] | None = None
    step: str | None = None
    state: str | None = None
    next_state: str | None = None
    count: str | None = None
    equal_rounds: bool = False
    reward_range: tuple[float, float] = (0, 1)
    horizon: int | None = None
    state_labels: Sequence[object] | None = None
    action_labels: Sequence[Sequence[object]] | None = None
    case: Case | None = None

    def __post_init__(self) -> None:
        low, high = self.reward_range
        if not 0 < high - low < math.inf:
            raise InputError(f"--reward-range is {low:g} {high:g}, but needs finite LOW < HIGH")
        if self.horizon is not None and self.horizon < 1:
            raise InputError(f"--horizon is {self.horizon}, but it must be at least 1")
        if self.case not in (None, "ignore", "match"):
            raise InputError(f"case is {self.case!r}, but it must be 'ignore' or 'match'")
        lists = [self.actions, self.state_labels, *(self.action_labels or [])]
        if any(isinstance(one, str) for one in lists):
            raise InputError(
                "actions and state_labels must be lists, and action_labels a list of lists"
            )
