"""What a user has said about a log, checked and in one form."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from nashcheck.logs.options import Case
from nashcheck.logs.reading.labels import clean
from reference_impl import InputError


class Filter(NamedTuple):
    """Rows are kept where the column's having this value is as `wanted`."""

    column: str
    value: str
    wanted: bool


@dataclass
class Layout:
    """The `LogOptions`, with their defaults. A table of choices alone is not `paid`.

    Names and labels become text, `action_labels` a list of lists, `where` a list of filters, and
    `reward_values` a dict whose words are in lower case.
    """

    actions: str | Sequence[str] | None = None
    rewards: str | Sequence[str] | None = None
    reward_values: Any = None
    payoffs: Any = None
    episode: str | Sequence[str] | None = None
    player: str | None = None
    step: str | None = None
    state: str | None = None
    next_state: str | None = None
    done: str | None = None
    where: Any = None
    count: str | None = None
    equal_rounds: bool = False
    reward_range: tuple[float, float] = (0, 1)
    return_range: tuple[float, float] | None = None
    horizon: int | None = None
    state_labels: Sequence[object] | None = None
    action_labels: Sequence[Any] | None = None
    legal_actions: Any = None
    case: Case | None = None
    paid: bool = True

    def __post_init__(self) -> None:
        self.reward_range = _range("--reward-range", self.reward_range)
        if self.return_range is not None:
            self.return_range = _range("--return-range", self.return_range)
        if self.horizon is not None:
            if not (1 <= self.horizon < math.inf and self.horizon == int(self.horizon)):
                raise InputError(
                    f"--horizon is {self.horizon}, but it must be a whole number, at least 1"
                )
            self.horizon = int(self.horizon)
        if self.case not in (None, "ignore", "match"):
            raise InputError(f"case is {self.case!r}, but it must be 'ignore' or 'match'")

        for part in ("player", "step", "state", "next_state", "done", "count"):
            if getattr(self, part) is not None:
                setattr(self, part, clean(getattr(self, part)))
        for parts in ("actions", "rewards", "episode"):
            if (names := getattr(self, parts)) is not None:
                setattr(self, parts, [] if _is_off(names) else _names(parts, _listed(names)))
        if self.state_labels is not None:
            self.state_labels = _names("state_labels", self.state_labels)
        if self.action_labels is not None:
            given = _items("action_labels", self.action_labels)
            lists = given if any(map(_is_list, given)) else [given]
            self.action_labels = [_names("each player's action_labels", one) for one in lists]
        self.where = _filters(self.where or [])
        self.reward_values = _reward_values(self.reward_values or {})


def _range(option: str, ends: Any) -> tuple[float, float]:
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        raise InputError(f"{option} is {ends!r}, but it must be two numbers") from None
    if not 0 < high - low < math.inf:
        raise InputError(f"{option} is {low:g} {high:g}, but needs finite LOW < HIGH")
    return low, high


def _filters(given: Any) -> list[Filter]:
    if isinstance(given, Mapping):
        return [Filter(clean(column), clean(value), True) for column, value in given.items()]
    return [one if isinstance(one, Filter) else _filter(one) for one in _listed(given)]


def _filter(text: object) -> Filter:
    found = re.fullmatch(r"([^=]*?[^=<>!])(!=|==?)(.*)", clean(text), re.DOTALL)
    if not found:
        raise InputError(f"--where is {text!r}, but it must be COLUMN=VALUE or COLUMN!=VALUE")
    return Filter(clean(found[1]), clean(found[3]), found[2] != "!=")


def _reward_values(given: Any) -> dict[str, float]:
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        items = given.split(",") if isinstance(given, str) else _listed(given)
        pairs = [str(item).rpartition("=")[::2] for item in items]
    values: dict[str, float] = {}
    for word, number in pairs:
        try:
            value = float(number)
        except (TypeError, ValueError):
            value = math.nan
        if not (clean(word) and math.isfinite(value)):
            raise InputError(
                f"--reward-values gives {word!r} the value {number!r}, but each must be "
                "WORD=NUMBER, as in Scored=1,Missed=0"
            )
        if values.setdefault(clean(word).lower(), value) != value:
            raise InputError(f"--reward-values gives {word!r} two values. Case does not matter")
    return values


def _is_off(value: object) -> bool:
    return isinstance(value, str) and not value


def _listed(value: Any) -> Any:
    return value if _is_list(value) else [value]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _items(option: str, value: Any) -> list[Any]:
    if not _is_list(value):
        raise InputError(f"{option} is {value!r}, but actions and labels must be lists")
    return sorted(value, key=clean) if isinstance(value, Set) else list(value)


def _names(option: str, value: Any) -> list[str]:
    return [clean(item) for item in _items(option, value)]
