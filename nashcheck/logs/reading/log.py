"""A log, as the counts of its different transitions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection

from nashcheck.logs.reading import suspicions
from nashcheck.logs.reading.columns import Columns
from nashcheck.logs.reading.grouping import Groups, Spelling
from nashcheck.logs.reading.labels import listing, other_order, spelt_as, vocabulary
from nashcheck.logs.reading.limits import require_size
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.sources import LogSource, Table, database, open_table
from reference_impl import Array, InputError, Sizes

ENDED = -1
"""The successor of a row that ends its episode, and of every row of the last step."""

ONLY_STATE = "0"
"""The state of a game that names none."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A game as its user names it.

    `other_orders` has an entry where the user may think of labels in another order than ours,
    under 0 for the states and under j for the actions of player j, who counts from 1.
    """

    horizon: int
    states: list[str]
    actions: list[list[str]]
    players: list[str] = field(default_factory=list)
    other_orders: dict[int, list[str]] = field(default_factory=dict)

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.horizon, len(self.states), tuple(map(len, self.actions)))


@dataclass(frozen=True, eq=False)
class Log:
    """N different transitions, sorted. `cells` [N] are places in a flat table [H, S, J].

    `means` and `squares` [N, columns] are the mean reward and its mean square, with the declared
    range moved to [0, 1]. A log with one reward column is zero-sum. A counted row
    has the greatest mean square that its mean allows, unless its rounds are declared equal.
    `title_rows` are the lines above the header, and `skipped_rows` are empty or have a count of 0.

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
    title_rows: int = 0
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
    try:
        try:
            return _read(source, layout, spill_folder="")
        except duckdb.OutOfMemoryException:  # there are millions of different transitions
            with TemporaryDirectory(prefix="nashcheck-") as folder:
                return _read(source, layout, folder)
    except (duckdb.Error, UnicodeError) as error:
        raise InputError(f"the log cannot be read: {str(error).splitlines()[0]!r}") from None


def _read(source: LogSource, layout: Layout, spill_folder: str) -> Log:
    with (
        database(spill_folder) as connection,
        open_table(connection, source, layout, suspicions.look_for_ids) as table,
    ):
        return _counted(connection, table, layout)


def _counted(connection: DuckDBPyConnection, table: Table, layout: Layout) -> Log:
    """Settle the horizon and the labels, and merge the rows that then agree."""
    groups = Groups(connection, table, layout)
    horizon = _horizon(groups, table.columns, layout)
    low, high = layout.reward_range
    if horizon > 1:  # an episode that has ended pays 0
        low, high = min(low, 0), max(high, 0)
    suspicions.require_visible_rewards(table, high - low)
    suspicions.require_real_counts(table)

    labels, places = _labels(groups, table.columns, horizon, layout)
    states = len(labels.states)
    totals = groups.totals(_transition_key(labels), places)
    suspicions.require_recurrence(table.columns, totals.rounds.sum(), horizon, states)
    cells, successors = np.divmod(totals.keys, states + 1)
    return Log(
        labels=labels,
        layout=layout,
        cells=cells,
        successors=successors + ENDED,
        counts=totals.rounds,
        means=totals.means,
        squares=totals.squares,
        columns=table.columns,
        first_step=groups.first_step,
        skipped_rows=groups.skipped_rows,
        title_rows=table.title_rows,
    )


def _horizon(groups: Groups, columns: Columns, layout: Layout) -> int:
    first, last = groups.first_step, groups.last_step
    horizon = layout.horizon or last - first + 1
    if first > 1:
        raise InputError(
            f"the column {columns.name('step')!r} starts at {first}, but steps count from 0 or "
            "from 1. If it is not the step within an episode, pass --step ''"
        )
    if last - first >= horizon:
        raise InputError(
            f"the log has steps {first} to {last}, but --horizon is {horizon}. "
            "Raise it, or remove the later rows"
        )
    needed = ["step", "state", "next_state"] if horizon > 1 else []
    needed += ["state"] if layout.state_labels is not None and len(layout.state_labels) > 1 else []
    for part in needed:
        if part not in columns.places:
            raise InputError(
                f"the log has no column {part!r}, which a game of several steps or states needs. "
                f"Name it with --{part.replace('_', '-')}{columns.doubt('step')}"
            )
    return horizon


def _labels(
    groups: Groups, columns: Columns, horizon: int, layout: Layout
) -> tuple[Labels, dict[str, dict[str, int]]]:
    """The game's labels, and for each part the place among them of each text in its column."""
    parts = columns.parts("action")
    declared = [layout.state_labels, *_for_each_player(layout.action_labels, len(parts))]
    places: dict[str, dict[str, int]] = {}

    def settled(kind: str, axis: int, found: dict[str, list[Spelling]]) -> list[str]:
        """The labels that some columns share."""
        uses: Counter[str] = Counter()
        for spelling in (one for some in found.values() for one in some if one.label):
            uses[spelling.label] += spelling.rounds
        labels, place_of = vocabulary(kind, uses, declared[axis], layout.case)
        for part, spellings in found.items():
            places[part] = {one.text: place_of[one.label] for one in spellings if one.label}
        return labels

    actions = [
        settled(f"{columns.name(part)!r} actions", j, {part: groups.spellings(part, horizon)})
        for j, part in enumerate(parts, 1)
    ]
    states = [ONLY_STATE]
    if "state" in columns.places:
        states = settled("states", 0, _state_spellings(groups, horizon))

    used = listing(map(columns.name, columns.parts("step", "state", "next", "action")))
    require_size(horizon, len(states), list(map(len, actions)), used)
    other_orders = {
        axis: order
        for axis, labels in enumerate([states, *actions])
        if (order := other_order(labels, declared[axis]))
    }
    return Labels(horizon, states, actions, list(map(columns.name, parts)), other_orders), places


def _state_spellings(groups: Groups, horizon: int) -> dict[str, list[Spelling]]:
    """The next states of the last step are not read."""
    states = groups.spellings("state", horizon)
    if horizon == 1:
        return {"state": states}
    ahead = groups.spellings("next_state", horizon - 1)
    labels = spelt_as([one.label for one in states], [one.label for one in ahead])
    respelt = [replace(one, label=label) for one, label in zip(ahead, labels, strict=True)]
    return {"state": states, "next_state": respelt}


def _transition_key(labels: Labels) -> str:
    """SQL for a group's cell × (S + 1) + its successor − `ENDED`."""
    states = len(labels.states)
    cell = f"steps_before * {states} + state_place" if states > 1 else "steps_before"
    for j, actions in enumerate(labels.actions, 1):
        cell = f"({cell}) * {len(actions)} + action_{j}_place"
    successor = str(ENDED)
    if labels.horizon > 1:
        ahead = f"coalesce(next_state_place, {ENDED})"
        successor = f"if(steps_before < {labels.horizon - 1}, {ahead}, {ENDED})"
    return f"({cell}) * {states + 1} + {successor} + {-ENDED}"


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
