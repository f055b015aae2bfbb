"""Which column plays which part."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from nashcheck.logs.reading.labels import clean, listing
from nashcheck.logs.reading.limits import require_players
from nashcheck.logs.reading.options import Layout
from reference_impl import InputError

OPTIONAL = ("step", "state", "next_state", "count")


@dataclass(frozen=True)
class Columns:
    """A table's column names, and the place of each that is used.

    The parts are called action_1, ..., reward_1, ..., step, state, next_state and count.
    `by_name` are the optional parts whose columns the user did not name.
    """

    names: Sequence[str]
    places: dict[str, int]
    by_name: frozenset[str] = frozenset()

    def name(self, part: str) -> str:
        return self.names[self.places[part]]

    def parts(self, *stems: str) -> list[str]:
        return [part for part in self.places if part.startswith(stems)]

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether a row repeats the names of the action columns."""
        return {key(self.name(part)) for part in self.parts("action")} <= set(map(key, cells))

    def doubt(self, part: str) -> str:
        """A sentence to end a message with, if only its name gave a column this part."""
        if part not in self.by_name:
            return ""
        return f". If {self.name(part)!r} is not the {part}, pass {_option(part)} ''"

    @property
    def roles(self) -> dict[str, str]:
        """The user's name of the column that plays each part."""
        return {part: self.name(part) for part in self.places}

    @property
    def unused(self) -> list[str]:
        used = set(self.places.values())
        return [name for place, name in enumerate(self.names) if name and place not in used]


def key(name: str) -> str:
    """A name without case, spaces or separators: "Next State" is next_state."""
    return re.sub(r"[\s_.\-\"]", "", unicodedata.normalize("NFKC", clean(name)).casefold())


def expected_names(cells: Sequence[str], layout: Layout) -> int:
    """How many of these cells name a column that we look for."""
    named = [*(layout.actions or []), *_reward_names(layout)]
    named += [getattr(layout, part) or part for part in OPTIONAL]
    wanted = "|".join([r"action\d+", r"reward\d*", *(re.escape(key(name)) for name in named)])
    return sum(bool(re.fullmatch(wanted, key(cell))) for cell in cells)


def find_columns(header: Sequence[object], layout: Layout) -> Columns:
    names = [clean(name) for name in header]
    actions = layout.actions or _numbered("action", names, at_least=2)
    require_players(len(actions))
    rewards = _reward_names(layout) or _usual_rewards(names, len(actions))
    places = {
        f"{stem}_{player}": _place(name, names, f"--{stem}s")
        for stem, named in (("action", actions), ("reward", rewards))
        for player, name in enumerate(named, 1)
    }
    if len(actions) < 2:
        raise InputError("--actions names one column, but a game needs one for each of two players")
    if len(rewards) != len(actions) and (len(rewards), len(actions)) != (1, 2):
        raise InputError(
            f"there are {len(actions)} action columns, but the reward columns are "
            f"{listing(rewards)}. Give --rewards one for each player; "
            "a single one serves only a zero-sum game of two"
        )
    for part in OPTIONAL:
        if name := getattr(layout, part):
            places[part] = _place(name, names, _option(part))
    free = {key(name) for place, name in enumerate(names) if place not in places.values()}
    by_name = [part for part in OPTIONAL if getattr(layout, part) is None and key(part) in free]
    for part in by_name:
        places[part] = _place(part, names, _option(part))

    columns = Columns(names, places, frozenset(by_name))
    labelled = [places[part] for part in places if not part.startswith("reward")]
    for place in labelled:
        if labelled.count(place) > 1:
            raise InputError(f"the column {names[place]!r} is named for two parts")
    return columns


def _option(part: str) -> str:
    return "--" + part.replace("_", "-")


def _reward_names(layout: Layout) -> Sequence[str]:
    return [layout.rewards] if isinstance(layout.rewards, str) else layout.rewards or []


def _numbered(stem: str, names: Sequence[str], at_least: int) -> list[str]:
    """stem_1, ..., stem_m, where m is the number of such columns."""
    found = {key(name) for name in names if re.fullmatch(rf"{stem}\d+", key(name))}
    return [f"{stem}_{player + 1}" for player in range(max(len(found), at_least))]


def _usual_rewards(names: Sequence[str], players: int) -> list[str]:
    if not _numbered("reward", names, at_least=0):
        return ["reward"]
    if "reward" in map(key, names):
        raise InputError(
            "the log has both 'reward' and numbered reward columns. Choose with --rewards"
        )
    return _numbered("reward", names, at_least=players)


def _place(wanted: str, names: Sequence[str], option: str) -> int:
    alike = [place for place, name in enumerate(names) if key(name) == key(wanted)]
    if not alike:
        raise InputError(
            f"the log has no column {wanted!r}; its columns are {listing(names, 20)}. "
            f"Name the right ones with {option}"
        )
    exact = [place for place in alike if names[place] == clean(wanted)]
    if len(found := exact or alike) > 1:
        raise InputError(f"the log has {len(found)} columns named {wanted!r}. Rename all but one")
    return found[0]
