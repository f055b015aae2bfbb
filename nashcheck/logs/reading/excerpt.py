"""Some rows of a log with all their columns, as arrays of codes, and statistics on such codes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nashcheck.logs.reading.grouping import Groups
from nashcheck.logs.reading.labels import identities
from nashcheck.logs.reading.limits import MOST_STEPS
from nashcheck.logs.reading.validation import blank, flag_in, number_in, text_in
from reference_impl import Array

MOST_ROWS, MOST_CELLS = 100_000, 2_000_000
"""The size of the excerpt by which a larger log is judged."""

FEWEST_CASES = 10
"""A pattern counts once so many rows or ids show it."""


@dataclass(frozen=True, eq=False)
class Column:
    """An unread column, with a code [N] for each row, and the text of each code."""

    name: str
    codes: Array
    texts: list[str]

    @cached_property
    def whole_numbers(self) -> Array | None:
        """Each row's number, if all are whole numbers."""
        if not all(re.fullmatch(r"\d{1,15}(\.0+)?", text) for text in self.texts):
            return None
        return np.array(list(map(float, self.texts)), dtype=int)[self.codes]

    @cached_property
    def is_counter(self) -> bool:
        """Whether it could be a step: it counts from 0 or 1, and leaves out no number."""
        if not 2 <= len(self.texts) <= MOST_STEPS or self.whole_numbers is None:
            return False
        return bool(self.whole_numbers.min() <= 1 and np.ptp(self.whole_numbers) < len(self.texts))


class Excerpt:
    """Some rows of a log as arrays [N], in the file's order, with codes for their labels.

    A large log gives whole episodes if their ids are read, and otherwise its first rows. The
    `next_state` is −1 where it is empty or not read, and `step` counts from 0.
    """

    def __init__(self, groups: Groups) -> None:
        table, layout = groups.table, groups.layout
        parts = table.columns.parts
        unread = [
            part
            for part in table.cells.columns
            if part.startswith("unread") and not re.search(r"[(\[]", table.type_of(part))
        ]
        labels = parts("episode", "player", "state", "next", "action")
        numbers = parts("step", "count", "reward")
        cells = [f"{text_in(table, part)} AS {part}" for part in (*labels, *unread)]
        cells += [f"coalesce({number_in(table, part, layout)}, -1) AS {part}" for part in numbers]
        cells += [f"coalesce({flag_in(table, part)}, false) AS {part}" for part in parts("done")]
        size = min(MOST_ROWS, MOST_CELLS // len(cells))
        self.is_whole = groups.rows <= size
        rows = table.cells.filter(f"kept AND NOT {blank(parts('action')[0])}")
        if ids := ", ".join(map(groups.id_in, parts("episode"))):
            # A filtered row still shows that its episode went on.
            rows = table.cells.filter(f"hash({ids}) % {math.ceil(groups.rows / size)} = 0")
        found = (
            rows.limit(2 * size if ids else size).project(", ".join([*cells, "kept"])).fetchnumpy()
        )

        nothing = np.zeros(len(found["kept"]), dtype=int)
        codes = {part: _coded(found[part].tolist()) for part in (*labels, *unread)}
        self.kept: Array = np.asarray(found["kept"])
        self.done: Array = np.asarray(found.get("done", nothing > 0))
        self.step: Array = np.asarray(found.get("step", nothing) - groups.first_step)
        self.count: Array = np.asarray(found.get("count", nothing + 1))
        self.rewards: list[Array] = [np.asarray(found[part]) for part in parts("reward")]
        self.episode = combined(*(codes[part][0] for part in parts("episode"))) if ids else None
        self.player: Array = codes["player"][0] if "player" in codes else nothing
        self.actions = _shared_codes([codes[part] for part in parts("action")])
        states = _shared_codes([codes[part] for part in parts("state", "next")])
        self.state: Array = states[0] if parts("state") else nothing
        self.next_state: Array = states[-1] if parts("next") else nothing - 1
        self.columns = [Column(table.columns.name(part), *codes[part]) for part in unread]

    @cached_property
    def cell(self) -> Array:
        return combined(self.step, self.player, self.state, *self.actions)

    def ids(self) -> list[Column]:
        """The unread columns that could identify episodes or rounds of several rows."""
        return [one for one in self.columns if FEWEST_CASES <= len(one.texts) < len(one.codes)]


def depends(outcome: Array, cause: Array, given: Array) -> bool:
    """Whether `cause` tells clearly more of `outcome` than it does once shuffled within `given`."""

    def information(cause: Array) -> float:
        joint, alone = _entropy(given, cause, outcome), _entropy(given, cause)
        return _entropy(given, outcome) - _entropy(given) - (joint - alone)

    shuffled = np.empty_like(cause)
    noise = np.random.default_rng(0).random(len(cause))
    shuffled[np.argsort(given, kind="stable")] = cause[np.lexsort((noise, given))]
    by_chance = max(information(shuffled), 0)
    return information(cause) > by_chance + 8 * math.sqrt(by_chance) + 20


def may_depend(flag: Array, cause: Array) -> bool:
    """Whether a flag varies with `cause` more than chance makes it once in a thousand times."""
    nothing = np.zeros(len(flag), dtype=int)
    information = _entropy(flag) + _entropy(cause) - _entropy(flag, cause) - _entropy(nothing)
    by_chance = (count_distinct(cause) - 1) / 2
    return information > by_chance + 3 * math.sqrt(by_chance) + 3


def _entropy(*columns: Array) -> float:
    """Of the columns' joint frequencies, in nats for all rows together, up to a constant."""
    counts = np.bincount(combined(*columns))
    return float(-counts @ np.log(counts))


def neighbours(group: Array, order: Array) -> tuple[Array, Array]:
    """The rows that another of their group follows in this order, and those that follow them."""
    rows = np.lexsort((order, group))
    is_pair = group[rows[:-1]] == group[rows[1:]]
    return rows[:-1][is_pair], rows[1:][is_pair]


def count_distinct(*columns: Array) -> int:
    """How many different rows the columns have."""
    return int(combined(*columns).max(initial=-1)) + 1


def combined(*columns: Array) -> Array:
    """A code from 0 for each row, which is the same where all the columns are."""
    codes = np.zeros(len(columns[0]), dtype=int)
    for column in columns:
        values, own = np.unique(column, return_inverse=True)
        codes = np.unique(codes * len(values) + own, return_inverse=True)[1] if codes.any() else own
    return codes


def _coded(texts: list[str]) -> tuple[Array, list[str]]:
    """A code from 0 for each row, and the text of each code."""
    code_of = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    return np.fromiter(map(code_of.__getitem__, texts), int, len(texts)), list(code_of)


def _shared_codes(columns: Sequence[tuple[Array, list[str]]]) -> list[Array]:
    """Coded columns, with one code for each label in all of them, and −1 for an empty cell."""
    keys = identities({text for _, texts in columns for text in texts}, loosely=True)
    code_of = {label: code for code, label in enumerate(sorted({"", *keys.values()}), -1)}
    return [
        np.array([code_of[keys[text]] for text in texts], int)[codes] for codes, texts in columns
    ]
