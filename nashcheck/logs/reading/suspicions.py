"""Signs that a column is not what it was taken for, or that the reward range would drown it."""

from dataclasses import replace

import numpy as np
from duckdb import DuckDBPyRelation

from nashcheck.logs.reading.columns import Columns
from nashcheck.logs.reading.documents import as_pairs
from nashcheck.logs.reading.filters import filtered
from nashcheck.logs.reading.labels import clean, listing
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.limits import (
    MOST_ACTIONS,
    MOST_PLAYERS,
    MOST_STATES,
    MOST_STEPS,
    WIDE_RANGE,
    require_digits,
    require_size,
)
from nashcheck.logs.reading.sources import Table
from nashcheck.logs.reading.validation import blank, number_in
from reference_impl import Array, InputError

EVIDENCE_ROWS = 1_000_000
"""Rewards and counts are judged by so many rows."""

PAIRED_ROWS = 1000
"""So many rewards that could all be pairs may be pairs."""

FEWEST_SINGLES = 10
"""So many steps or states with a single round each are taken for row numbers."""


def look_for_ids(layout: Layout, table: Table, rows: int) -> bool:
    """Refuse a log whose first `rows` already have too many labels.

    Returns whether they come within a tenth of a limit, so that more rows are worth a look.
    """
    first = filtered(replace(table, cells=table.cells.limit(rows)), layout, is_whole=False)
    steps, states, actions = require_few_labels(first.cells.filter("kept"), table.columns)
    return 10 * max(steps / MOST_STEPS, states / MOST_STATES, actions / MOST_ACTIONS) > 1


def require_few_labels(rows: DuckDBPyRelation, columns: Columns) -> tuple[int, int, int]:
    """The numbers of steps, of states and of a player's actions, if they are within the limits."""
    parts = columns.parts("action", "state", "player")
    if "step" in columns.places:
        parts += columns.parts("step", "next")
    cells = ["nullif(next_state::VARCHAR, '')" if part == "next_state" else part for part in parts]
    distinct = ", ".join(f"count(DISTINCT {cell})" for cell in cells)
    [found] = rows.aggregate(distinct).fetchall()
    sizes = dict(zip(parts, found, strict=True))
    if sizes.get("player", 1) > MOST_PLAYERS:
        raise InputError(
            f"the column {columns.name('player')!r} has at least {sizes['player']:,} players, but "
            f"the limit is {MOST_PLAYERS}. --player names the seat within a round, not the person"
        )
    steps = sizes.get("step", 1)
    states = max(sizes.get("state", 1), sizes.get("next_state", 1))
    actions = [sizes[part] for part in columns.parts("action")]
    require_size(steps, states, actions, listing(map(columns.name, parts)))
    return steps, states, max(actions)


def require_real_counts(table: Table, layout: Layout) -> None:
    """Refuse trial numbers in a column that only its name made the count."""
    if "count" in table.columns.by_name and _is_numbering(_numbers(table, "count", layout)):
        raise _numbering(table.columns, "count", "how many rounds each row stands for")


def require_recurrence(columns: Columns, rounds: float, horizon: int, states: int) -> None:
    """Refuse a different step or state in every round, where only its name chose the column."""
    if rounds < FEWEST_SINGLES:
        return
    if "step" in columns.by_name and horizon == rounds:
        raise _numbering(columns, "step", "the steps of a single episode")
    if "state" in columns.by_name and horizon == 1 and states == rounds:
        raise _numbering(columns, "state", "the state of the game")


def require_visible_rewards(table: Table, layout: Layout, span: float) -> None:
    """Refuse a reward range whose `span` is so wide that the rewards would lose their digits."""
    if span > WIDE_RANGE:
        for part in table.columns.parts("reward"):
            what = f"the rewards in {table.columns.name(part)!r}"
            require_digits(what, _numbers(table, part, layout), span)


def require_single_rewards(table: Table, layout: Layout) -> None:
    """Refuse two players' rewards in one cell, such as "3,0", in a log that commas separate.

    Both sides must fit the range, and there must be no more such cells than joint actions.
    """
    parts, (low, high) = table.columns.parts, layout.reward_range
    if table.separator != "," or (len(parts("reward")), len(parts("action"))) != (1, 2):
        return
    rows = table.cells.filter(f"kept AND NOT {blank('reward_1')}").limit(PAIRED_ROWS)
    found = rows.project("reward_1::VARCHAR, (action_1, action_2)").fetchall()
    cells = sorted({clean(cell) for cell, _ in found})
    pairs = as_pairs(cells)
    if pairs is None or layout.reward_values or len(cells) > len({played for _, played in found}):
        return
    if low <= pairs.min() <= pairs.max() <= high:
        raise InputError(
            f"the rewards in {table.columns.name('reward_1')!r}, such as {max(cells)!r}, may be "
            "decimals, or pairs of one reward for each player. Write decimals with a point, or "
            "give each player a column"
        )


def _is_numbering(counts: Array) -> bool:
    """Whether they mostly climb by 1, or fill a run of numbers evenly in any order."""
    values, repeats = np.unique(counts, return_counts=True)
    if len(values) < 5:
        return False
    climbs = np.diff(counts) == 1
    if climbs.sum() >= 4 and climbs.mean() >= 0.7:
        return True
    filled = len(values) / (values[-1] - values[0] + 1)
    is_run = (len(counts) >= 10 and filled == 1) or (len(values) >= 20 and filled >= 0.5)
    return bool(is_run and np.ptp(repeats) == 0)


def _numbers(table: Table, part: str, layout: Layout) -> Array:
    rows = table.cells.filter("kept").limit(EVIDENCE_ROWS)
    rows = rows.project(f"{number_in(table, part, layout)} AS number")
    return np.asarray(rows.filter("isfinite(number)").fetchnumpy()["number"])


def _numbering(columns: Columns, part: str, meaning: str) -> InputError:
    name = columns.name(part)
    return InputError(
        f"the column {name!r} was taken for the {part} because of its name, but it seems to number "
        f"the rows. Pass --{part} '' to leave it out, or --{part} {name!r} if it holds {meaning}"
    )
