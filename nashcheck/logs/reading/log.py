"""A log, as the counts of its different transitions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import duckdb

from nashcheck.logs.reading import suspicions
from nashcheck.logs.reading.cells import blank
from nashcheck.logs.reading.columns import Columns
from nashcheck.logs.reading.episodes import BrokenEpisode, Episodes, link
from nashcheck.logs.reading.grouping import Groups, Places, Spelling
from nashcheck.logs.reading.labels import (
    ONLY_STATE,
    Labels,
    listing,
    other_order,
    spelt_as,
    vocabulary,
)
from nashcheck.logs.reading.legal import Legal, by_player, legal_actions, read_legal
from nashcheck.logs.reading.limits import require_size
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.returns import require_returns
from nashcheck.logs.reading.sources import LogSource, allow_spilling, database, open_table, readable
from nashcheck.logs.reading.totals import CUT_OFF, ENDED, merged
from reference_impl import Array, InputError

__all__ = ["CUT_OFF", "ENDED", "Labels", "Log", "read_log"]

ROWS_IN_MEMORY = 1_000_000
"""So many rows can be sorted into episodes without a folder to spill to."""


@dataclass(frozen=True, eq=False)
class Log:
    """N different transitions, sorted. `cells` [N] are places in a flat table [H, S, J].

    `successors` [N] are states, or else `ENDED` or `CUT_OFF`.

    `means` and `squares` [N, columns] are the mean reward and its mean square, with the declared
    range moved to [0, 1]. A log with one reward column is zero-sum. A counted row
    has the greatest mean square that its mean allows, unless its rounds are declared equal.
    `title_rows` are the lines above the header, and `skipped_rows` are empty or have a count of 0.
    `filtered_rows` fail a filter, or share a round with a row that does.

    `legal` has each player's legal actions [S, A_j], if the user has said which they are. `halves`
    are the episodes in two parts with the same labels, chosen by their ids alone. If the payoffs
    are known, the transitions are the game's with huge counts, and `choices` [H, S, J] the log's.
    """

    labels: Labels
    layout: Layout
    cells: Array
    successors: Array
    counts: Array
    means: Array
    squares: Array
    columns: Columns
    first_step: int = 0
    skipped_rows: int = 0
    filtered_rows: int = 0
    title_rows: int = 0
    remarks: Sequence[str] = ()
    legal: list[Array] | None = None
    halves: "tuple[Log, Log] | None" = None
    choices: Array | None = None

    @property
    def zero_sum(self) -> bool:
        return self.means.shape[1] == 1 and len(self.labels.actions) == 2

    @property
    def rounds(self) -> float:
        return float((self.counts if self.choices is None else self.choices).sum())


def read_log(source: LogSource, layout: Layout) -> Log:
    listed = read_legal(layout)
    with (
        readable("the log"),
        ExitStack() as folders,
        database() as connection,
        open_table(connection, source, layout, partial(suspicions.look_for_ids, layout)) as table,
    ):
        spill = partial(allow_spilling, connection, folders)
        try:
            return _counted(Groups(connection, table, layout), listed, spill)
        except duckdb.OutOfMemoryException:  # there are millions of different transitions
            spill()
            return _counted(Groups(connection, table, layout), listed, spill)


def _counted(groups: Groups, listed: list[Legal] | None, spill: Callable[[], None]) -> Log:
    """Settle the horizon and the labels, and merge the rows that then agree."""
    table, layout = groups.table, groups.layout
    suspicions.require_no_hidden_shape(table, layout)
    _require_steps_and_endings(groups)
    horizon = _horizon(groups)
    low, high = layout.reward_range
    if horizon > 1:  # an episode that has ended pays 0
        low, high = min(low, 0), max(high, 0)
    suspicions.require_visible_rewards(table, layout, high - low)
    suspicions.require_real_counts(table, layout)

    labels, places = _labels(groups, horizon, listed or [])
    sizes = labels.sizes
    groups.place(places, sizes)
    episodes, columns, remarks = _episodes(groups, labels, spill)
    transitions = episodes.transitions if episodes else groups.transitions(sizes)
    totals = merged(transitions, sizes)
    suspicions.require_recurrence(columns, totals.counts.sum(), horizon, sizes.states)
    if layout.return_range and layout.paid:
        require_returns(totals, labels, layout, groups.first_step)

    whole = Log(
        labels=labels,
        layout=layout,
        **totals.transitions,
        columns=columns,
        first_step=groups.first_step,
        skipped_rows=groups.skipped_rows,
        filtered_rows=groups.filtered_rows + (episodes.lone_rows if episodes else 0),
        title_rows=table.title_rows,
        legal=legal_actions(listed, totals.cells, labels, layout),
        remarks=remarks,
    )
    if not episodes or "count" in columns.places:  # a counted episode is named for its outcome
        return whole
    first, second = (merged(transitions.filter(f"half = {half}"), sizes) for half in (0, 1))
    halves = replace(whole, **first.transitions), replace(whole, **second.transitions)
    return replace(whole, halves=halves)


def _episodes(
    groups: Groups, labels: Labels, spill: Callable[[], None]
) -> tuple[Episodes | None, Columns, list[str]]:
    """The episodes, if the log has ids for them. Then the columns that were read, and remarks.

    Where each row stands alone, a column that only its name made the id need not be a sound one.
    """
    columns = groups.table.columns
    if not columns.parts("episode"):
        return None, columns, []
    if groups.rows > ROWS_IN_MEMORY:
        spill()
    try:
        return link(groups, labels), columns, []
    except BrokenEpisode as broken:
        stands_alone = labels.horizon == 1 or "next_state" in columns.places
        stands_alone |= not groups.layout.paid
        if groups.layout.episode or "player" in columns.places or not stands_alone:
            raise
        remark = f"Each row is read on its own, and not as part of an episode, since {broken.fact}."
        return None, columns.without("episode"), [remark]


def _require_steps_and_endings(groups: Groups) -> None:
    """Refuse rows that go on to a next state where, as the log is read, they could not."""
    columns = groups.table.columns
    if not columns.parts("done", "next"):
        return
    goes_on = ["NOT is_done", *(f"NOT {blank(part)}" for part in columns.parts("next"))]
    has_steps = "step" in columns.places
    if groups.layout.step is None and not has_steps and groups.any(" AND ".join(goes_on)):
        raise InputError(
            "the log has rows after which the episode goes on, but it has no column 'step'. "
            "Name the column of steps with --step, or pass --step '' if each row is a whole game"
        )
    if "maybe_done" in columns.places and "next_state" in columns.places and groups.has_flags:
        last = (groups.layout.horizon or groups.last_step - groups.first_step + 1) - 1
        if groups.any(" AND ".join([*goes_on, "flag", f"steps_before < {last}"])):
            name = columns.name("maybe_done")
            raise InputError(
                f"the column {name!r} is true in rows that have a next state. Pass --done "
                f"{name!r} if the episode ends there, or --done '' if it does not"
            )


def _horizon(groups: Groups) -> int:
    columns, layout = groups.table.columns, groups.layout
    first, last = groups.first_step, groups.last_step
    horizon = layout.horizon or last - first + 1
    if first > 1:
        raise InputError(
            f"the column {columns.name('step')!r} starts at {first}, but steps count from 0 or "
            "from 1. If it is not the step within an episode, pass --step ''"
        )
    if last - first >= horizon:
        limit = (
            f"--horizon is {horizon}. Raise it, or" if layout.paid else f"the game has {horizon}:"
        )
        raise InputError(f"the log has steps {first} to {last}, but {limit} remove the later rows")

    is_linked = bool(columns.parts("episode")) and "next_state" not in columns.places
    has_one_state = is_linked and (layout.state == "" or not columns.unused)
    needed = {}
    if horizon > 1:
        needed["step"] = "--step"
    if len(layout.state_labels or []) > 1:
        needed["state"] = "--state"
    elif horizon > 1 and layout.paid and not has_one_state:
        needed["state"] = "--state, or pass --state '' if there is one" if is_linked else "--state"
    if horizon > 1 and layout.paid and not is_linked:
        needed["next_state"] = "--next-state, or name the episode's id with --episode"
    for part, option in needed.items():
        if part not in columns.places:
            raise InputError(
                f"the log has no column {part!r}, which a game of several steps or states needs. "
                f"Name it with {option}{columns.doubt('step')}"
            )
    return horizon


def _labels(groups: Groups, horizon: int, listed: list[Legal]) -> tuple[Labels, dict[str, Places]]:
    """The game's labels, and for each part the place among them of each text that it has."""
    columns, layout = groups.table.columns, groups.layout
    places: dict[str, Places] = {}

    def settled(
        kind: str,
        found: dict[str, list[Spelling]],
        declared: Sequence[object] | None = None,
        unlogged: Iterable[str] = (),
    ) -> list[str]:
        """The labels that some columns share."""
        uses = Counter(dict.fromkeys(unlogged, 0))
        for spelling in (one for some in found.values() for one in some if one.label):
            uses[spelling.label] += spelling.rounds
        labels, place_of = vocabulary(kind, uses, declared, layout.case)
        for part, spellings in found.items():
            places[part] = {one.text: place_of[one.label] for one in spellings if one.label}
        return labels

    players = list(map(columns.name, columns.parts("action")))
    if "player" in columns.places:
        as_text = settled("players", {"player": groups.spellings("player")})
        players = other_order(as_text, None) or as_text
        places["player"] = {t: players.index(as_text[at]) for t, at in places["player"].items()}
    declared = _for_each_player(layout.action_labels, len(players))
    actions = [
        settled(
            f"{player!r} actions",
            {f"action_{j + 1}": groups.actions(j, places.get("player", {}))},
            declared[j],
            (one.action for one in own),
        )
        for j, (player, own) in enumerate(zip(players, by_player(listed, players), strict=True))
    ]
    states = [ONLY_STATE]
    if "state" in columns.places:
        states = settled("states", _state_spellings(groups, horizon), layout.state_labels)

    used = listing(map(columns.name, columns.parts("step", "state", "next", "action", "player")))
    require_size(horizon, len(states), list(map(len, actions)), used)
    orders = map(other_order, [states, *actions], [layout.state_labels, *declared])
    other_orders = {axis: order for axis, order in enumerate(orders) if order}
    return Labels(horizon, states, actions, players, other_orders), places


def _state_spellings(groups: Groups, horizon: int) -> dict[str, list[Spelling]]:
    """The next states of the last step are not read, and nor are those of rows that are done."""
    states = groups.spellings("state")
    if horizon == 1 or "next_state" not in groups.table.columns.places:
        return {"state": states}
    ahead = groups.spellings("next_state", f"steps_before < {horizon - 1} AND NOT is_done")
    labels = spelt_as([one.label for one in states], [one.label for one in ahead])
    respelt = [replace(one, label=label) for one, label in zip(ahead, labels, strict=True)]
    return {"state": states, "next_state": respelt}


def _for_each_player(
    declared: Sequence[Sequence[object]] | None, players: int
) -> Sequence[Sequence[object] | None]:
    if declared is None:
        return [None] * players
    if len(declared) not in (1, players):
        raise InputError(
            f"--action-labels is given {len(declared)} times, but there are {players} players. "
            "Give it once for all, or once for each"
        )
    return list(declared) * (players // len(declared))
