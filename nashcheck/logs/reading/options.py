"""What a user has said about a log, checked and in one form."""

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from typing import Any

from nashcheck.log_options import Case
from nashcheck.logs.reading.labels import clean
from reference_impl import InputError


@dataclass
class Layout:
    """The `LogOptions`, with their defaults.

    Names and labels become text, and `action_labels` becomes a list of lists.
    """

    actions: Sequence[str] | None = None
    rewards: str | Sequence[str] | None = None
    step: str | None = None
    state: str | None = None
    next_state: str | None = None
    count: str | None = None
    equal_rounds: bool = False
    reward_range: tuple[float, float] = (0, 1)
    return_range: tuple[float, float] | None = None
    horizon: int | None = None
    state_labels: Sequence[object] | None = None
    action_labels: Sequence[Any] | None = None
    case: Case | None = None

    def __post_init__(self) -> None:
        low, high = self.reward_range = (float(self.reward_range[0]), float(self.reward_range[1]))
        if not 0 < high - low < math.inf:
            raise InputError(f"--reward-range is {low:g} {high:g}, but needs finite LOW < HIGH")
        if self.horizon is not None:
            if not (1 <= self.horizon < math.inf and self.horizon == int(self.horizon)):
                raise InputError(
                    f"--horizon is {self.horizon}, but it must be a whole number, at least 1"
                )
            self.horizon = int(self.horizon)
        if self.case not in (None, "ignore", "match"):
            raise InputError(f"case is {self.case!r}, but it must be 'ignore' or 'match'")

        for part in ("step", "state", "next_state", "count"):
            if getattr(self, part) is not None:
                setattr(self, part, clean(getattr(self, part)))
        if self.actions is not None:
            self.actions = _names("actions", self.actions)
        if self.rewards is not None:
            self.rewards = _names(
                "rewards", self.rewards if _is_list(self.rewards) else [self.rewards]
            )
        if self.state_labels is not None:
            self.state_labels = _names("state_labels", self.state_labels)
        if self.action_labels is not None:
            given = _items("action_labels", self.action_labels)
            lists = given if any(map(_is_list, given)) else [given]
            self.action_labels = [_names("each player's action_labels", one) for one in lists]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _items(option: str, value: Any) -> list[Any]:
    if not _is_list(value):
        raise InputError(f"{option} is {value!r}, but actions and labels must be lists")
    return sorted(value, key=clean) if isinstance(value, Set) else list(value)


def _names(option: str, value: Any) -> list[str]:
    return [clean(item) for item in _items(option, value)]
