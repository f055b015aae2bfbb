"""The actions that each player has in each state."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from nashcheck.logs.reading.columns import PLAYER_NAMES
from nashcheck.logs.reading.labels import Labels, listing, places_of, unordered_players
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.limits import MOST_LEGAL_ROWS
from nashcheck.logs.reading.sources import Table, database, open_table, readable
from nashcheck.logs.reading.validation import UNREADABLE
from nashcheck.logs.reading.workbooks import ERROR_VALUE, sheet_remarks
from reference_impl import Array, InputError

TABLE = Layout(actions=["action"], step="", next_state="", count="", paid=False)
"""A table of legal actions is read as one player's choices are. It may say who the player is."""


@dataclass(frozen=True, slots=True)
class Legal:
    """A row of a table of legal actions. An empty state or player stands for all."""

    state: str
    player: str
    action: str


def read_legal(layout: Layout) -> tuple[list[Legal] | None, list[str]]:
    """The rows of the table that --legal-actions names, if it names one, and remarks on it."""
    source = layout.legal_actions
    if source is None or (isinstance(source, str) and source == "logged"):
        return None, []
    if isinstance(source, str | os.PathLike) and not Path(source).exists():
        raise InputError(f"--legal-actions is {str(source)!r}, which is no file and not `logged`")
    try:
        with (
            readable("it"),
            database() as connection,
            open_table(connection, source, TABLE, lambda *_: False) as table,
        ):
            return _rows(table), sheet_remarks(table.sheets, "the legal actions")
    except InputError as error:
        cause = str(error).partition(". Name the right ones")[0]
        raise InputError(
            f"in the table of --legal-actions, {cause}. It has a row for each legal action, with "
            "the columns state, action and, if the players differ, player"
        ) from None


def _rows(table: Table) -> list[Legal]:
    columns = table.columns
    unread = {
        columns.name(part): part for part in table.cells.columns if part not in columns.places
    }
    parts = ["state", unread.pop(columns.unused_among(PLAYER_NAMES) or "", "player"), "action_1"]
    is_complete = set(parts) <= set(table.cells.columns)
    if others := [
        name for name, part in unread.items() if not (is_complete and _is_note(table, part))
    ]:
        raise InputError(f"the columns {listing(others)} would have no effect")
    cells = [f"{part}::VARCHAR" if part in table.cells.columns else "''" for part in parts]
    rows = table.cells.limit(MOST_LEGAL_ROWS + 1).project(", ".join(cells)).fetchall()
    if len(rows) > MOST_LEGAL_ROWS:
        raise InputError(f"the limit is {MOST_LEGAL_ROWS:,} rows")
    label = cache(lambda part, text: table.label(part, text) if text else "")
    listed = [Legal(*map(label, parts, row)) for row in rows]
    for number, one in enumerate(listed, table.first_row):
        if not one.action and (one.state or one.player):
            raise InputError(f"row {number} has no action")
    for part in (part for part in parts if part in table.cells.columns):
        if cell := table.first_cell(part, f"regexp_full_match({part}::VARCHAR, '{ERROR_VALUE}')"):
            raise InputError(f"{cell} {UNREADABLE}")
    return [one for one in listed if one.action]


def _is_note(table: Table, part: str) -> bool:
    """Whether a column holds only words. Numbers or truth values might narrow its rows."""
    text = f"{part}::VARCHAR"
    reading = f"coalesce(try_cast({text} AS DOUBLE), try_cast({text} AS BOOLEAN)::DOUBLE)"
    return not table.cells.filter(f"{reading} IS NOT NULL").limit(1).fetchall()


def by_player(listed: list[Legal], players: list[str], in_doubt: bool = False) -> list[list[Legal]]:
    """The rows that hold for each player, who goes by name or else by a number from 1.

    Numbers are refused if the players' order is `in_doubt`.
    """
    named = sorted({one.player for one in listed} - {""})
    places = places_of(named, players, "ignore")
    if -1 in places:
        places = places_of(named, [str(j + 1) for j in range(len(players))], None)
        if -1 in places:
            raise InputError(
                f"--legal-actions has the players {listing(named)}, but the log's are "
                f"{listing(players)}. Use those names, or numbers from 1"
            )
        if in_doubt:
            raise unordered_players(players, "--legal-actions")
    place_of = dict(zip(named, places, strict=True))
    return [
        [one for one in listed if place_of.get(one.player, j) == j] for j in range(len(players))
    ]


def legal_actions(
    listed: list[Legal] | None, cells: Array, labels: Labels, layout: Layout, left_out: list[str]
) -> list[Array] | None:
    """For each player a Boolean array [S, A_j]. A state with no rows at all has every action.

    `left_out` are the states that the log has only where they are not read, as in filtered rows.
    """
    if layout.legal_actions is None:
        return None
    sizes = labels.sizes
    _, state, *taken = np.unravel_index(cells, (sizes.horizon, sizes.states, *sizes.actions))
    logged = [np.zeros((sizes.states, count), dtype=bool) for count in sizes.actions]
    for own, actions in zip(logged, taken, strict=True):
        own[state, actions] = True
    legal = logged if listed is None else _as_listed(listed, labels, layout, left_out)

    is_known = np.any([own.any(-1) for own in (*logged, *legal)], axis=0)
    for j, player in enumerate(labels.players):
        for s in np.flatnonzero(is_known & ~legal[j].any(-1))[:1]:
            raise InputError(
                f"--legal-actions gives {player!r} no action in the state {labels.states[s]!r}. "
                "List at least one for each player in each state of the log"
            )
        for s, a in np.argwhere(logged[j] & ~legal[j])[:1]:
            raise InputError(
                f"the log has {player!r} play {labels.actions[j][a]!r} in the state "
                f"{labels.states[s]!r}, but --legal-actions does not list it there"
            )
    return [own | ~is_known[:, None] for own in legal]


def _as_listed(
    listed: list[Legal], labels: Labels, layout: Layout, left_out: list[str]
) -> list[Array]:
    named = sorted({one.state for one in listed} - {""})
    state_of = dict(zip(named, places_of(named, labels.states, layout.case), strict=True))
    unmatched = [state for state, place in state_of.items() if place < 0]
    elsewhere = places_of(unmatched, left_out, layout.case)
    if unknown := [state for state, place in zip(unmatched, elsewhere, strict=True) if place < 0]:
        raise InputError(
            f"--legal-actions has the states {listing(unknown)}, but the log's are "
            f"{listing(labels.states)}. Spell them alike or pass --ignore-case, or declare all "
            "the states with --state-labels"
        )
    legal = []
    for actions, rows in zip(labels.actions, by_player(listed, labels.players), strict=True):
        own = np.zeros((len(labels.states), len(actions)), dtype=bool)
        state = np.array([state_of.get(one.state, -1) for one in rows], int)
        action = np.array(places_of([one.action for one in rows], actions, layout.case), int)
        own[state[state >= 0], action[state >= 0]] = True
        own[:, action[[not one.state for one in rows]]] = True
        legal.append(own)
    return legal
