"""A log, as the counts of its different transitions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import duckdb
import numpy as np

from nashcheck.logs.reading.columns import Columns
from nashcheck.logs.reading.grouping import Groups, group_rows
from nashcheck.logs.reading.labels import listing, vocabulary
from nashcheck.logs.reading.limits import require_size
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.sources import LogSource, database, open_table
from reference_impl import Array, InputError, Sizes

ENDED = -1
"""The successor of a row that ends its episode, and of every row of the last step."""

ONLY_STATE = "0"
"""The state of a game that names none."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A game as its user names it."""

    horizon: int
    states: list[str]
    actions: list[list[str]]

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.horizon, len(self.states), tuple(map(len, self.actions)))


@dataclass(frozen=True, eq=False)
class Log:
    """N different transitions, sorted. `cells` [N] are places in a flat table [H, S, J].

    `means` and `squares` [N, columns] are the mean reward and its mean square, with the declared
    range moved to [0, 1]. A log with one reward column is zero-sum. A counted row
    has the greatest mean square that its mean allows, unless its rounds are declared equal.
    `title_rows` are the lines above the header.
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

    @property
    def zero_sum(self) -> bool:
        return bool(self.means.shape[1] == 1)


def read_log(source: LogSource, layout: Layout) -> Log:
    with database() as (connection, scratch):
        try:
            table = open_table(connection, scratch, source, layout)
            groups = group_rows(connection, table, layout)
        except duckdb.Error as error:
            raise _unreadable(str(error)) from None
    return replace(assemble(groups, table.columns, layout), title_rows=table.title_rows)


def assemble(groups: Groups, columns: Columns, layout: Layout) -> Log:
    """Settle the labels and the horizon, and merge the groups that then agree."""
    if len(groups.counts) == 0:
        raise InputError("the log has no rounds below its header")
    first_step, horizon = _steps(groups, columns, layout)
    steps = (groups.steps - first_step).astype(int)
    everywhere, goes_on = np.ones(len(steps), dtype=bool), steps < horizon - 1

    parts = columns.parts("action")
    declared = _for_each_player(layout.action_labels, len(parts))
    actions, own = [], []
    for part, listed in zip(parts, declared, strict=True):
        kind = f"{columns.name(part)!r} actions"
        labels, places = _resolve(kind, groups, {part: everywhere}, listed, layout)
        actions.append(labels)
        own.append(places[part])
    if "state" in groups.labels:
        read = {"state": everywhere} | ({"next_state": goes_on} if horizon > 1 else {})
        states, places = _resolve("states", groups, read, layout.state_labels, layout)
    else:
        states, places = [ONLY_STATE], {"state": np.zeros_like(steps)}

    used = listing(map(columns.name, columns.parts("step", "state", "next", "action")))
    require_size(horizon, len(states), list(map(len, actions)), used)
    names = Labels(horizon, states, actions)
    shape = (horizon, len(states), *names.sizes.actions)
    cells = np.ravel_multi_index((steps, places["state"], *own), shape)
    successors = places.get("next_state", np.full_like(steps, ENDED))
    keys, merged = np.unique(cells * (len(states) + 1) + successors - ENDED, return_inverse=True)
    counts = np.bincount(merged, groups.counts)

    def mean(sums: Array) -> Array:
        # Rounding keeps the order of the rows, and of DuckDB's threads, out of the result.
        totals = np.column_stack([np.bincount(merged, column) for column in sums.T])
        return np.asarray((totals / counts[:, None]).round(12).clip(0, 1))

    return Log(
        labels=names,
        layout=layout,
        cells=keys // (len(states) + 1),
        successors=keys % (len(states) + 1) + ENDED,
        counts=counts,
        means=mean(groups.sums),
        squares=mean(groups.squares),
        columns=columns,
        first_step=first_step,
        skipped_rows=groups.skipped_rows,
    )


def _steps(groups: Groups, columns: Columns, layout: Layout) -> tuple[int, int]:
    """The number of the first step, and the horizon."""
    first, last = int(groups.steps.min()), int(groups.steps.max())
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
                f"Name it with --{part.replace('_', '-')}"
            )
    return first, horizon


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


def _resolve(
    kind: str,
    groups: Groups,
    read: dict[str, Array],
    declared: Sequence[object] | None,
    layout: Layout,
) -> tuple[list[str], dict[str, Array]]:
    """The labels that some columns share, and each group's place among them.

    `read` marks the groups in which each column matters. Elsewhere the place is `ENDED`.
    """
    uses: Counter[str] = Counter()
    for part, matters in read.items():
        spellings, ranks = groups.labels[part]
        rounds = np.bincount(ranks, groups.counts * matters, len(spellings))
        for spelling, count in zip(spellings, rounds.tolist(), strict=True):
            if spelling and count:
                uses[spelling] += count
    labels, place_of = vocabulary(kind, uses, declared, layout.case)
    places = {}
    for part, matters in read.items():
        spellings, ranks = groups.labels[part]
        by_rank = np.array([place_of.get(spelling, ENDED) for spelling in spellings])
        places[part] = np.where(matters, by_rank[ranks], ENDED)
    return labels, places


def _unreadable(message: str) -> InputError:
    """DuckDB's complaint, less its advice about options that are not ours."""
    line = re.search(r"CSV Error on Line: (\d+)", message)
    if line is None:
        return InputError(f"the log cannot be read: {message.splitlines()[0]!r}")
    if cells := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        more = int(cells[2]) > int(cells[1])
        return InputError(
            f"row {line[1]} has {'more' if more else 'fewer'} cells than the header's {cells[1]}. "
            + ("Put quotes around a cell that holds the separator" if more else "Fill or remove it")
        )
    return InputError(f"row {line[1]} has a quote that is not closed, or is too long")
