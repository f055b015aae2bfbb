"""One pass over a table that checks every row, and adds up the rows with equal keys.

Rewards are moved to [0, 1] and summed as whole numbers. The sums are then exact, so neither the
order of the rows nor that of DuckDB's threads can change a result.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from nashcheck.logs.reading.cells import SOUND, Rules, double, number_in
from nashcheck.logs.reading.labels import clean, unguarded
from nashcheck.logs.reading.limits import require_transitions
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.sources import Table
from nashcheck.logs.reading.suspicions import require_few_labels
from reference_impl import Array, InputError

ONE = 2**62
"""The whole number that stands for the top of the reward range."""


@dataclass(frozen=True)
class Spelling:
    """A cell's text, the label that it stands for, and the rounds that have it."""

    text: str
    label: str
    rounds: int


@dataclass(frozen=True, eq=False)
class Totals:
    """N different keys in order, their rounds, and mean rewards and squares [N, columns]."""

    keys: Array
    rounds: Array
    means: Array
    squares: Array


class Groups:
    """A table's rounds, grouped by their step and the text of their labels."""

    def __init__(self, connection: DuckDBPyConnection, table: Table, layout: Layout) -> None:
        self._connection = connection
        self._table = table
        self._sums = [
            f"{part}_{moment}"
            for moment in ("mean", "square")
            for part in table.columns.parts("reward")
        ]
        rules = Rules(table, layout)
        rules.create_view()
        keys = ", ".join([*rules.keys, "numbers"])
        connection.execute(
            f"CREATE TABLE every_group AS SELECT {keys}, count(*) AS size, "
            f"{_sums(table, layout)} FROM rows GROUP BY {keys}"
        )

        step = number_in(table, "step") if "step" in table.columns.places else "0"
        [(rows, faulty, skipped, groups, first, last)] = connection.sql(f"""
            SELECT coalesce(sum(size), 0), bool_or(faulty),
                sum(size) FILTER (skipped), count(*) FILTER (NOT skipped),
                min(step_number) FILTER (NOT skipped), max(step_number) FILTER (NOT skipped)
            FROM (SELECT size, {step} AS step_number, {rules.faulty} AS faulty,
                {rules.skipped} AS skipped FROM every_group)
        """).fetchall()
        if table.rows not in (None, rows):
            raise RuntimeError(f"DuckDB read {rows:,} of the log's {table.rows:,} rows")
        if faulty:
            raise rules.first_fault(connection)
        if not groups:
            raise InputError("the log has no rounds below its header")
        self.skipped_rows = int(skipped or 0)
        self.first_step = int(first)
        self.last_step = int(last)

        connection.execute(
            f"CREATE VIEW groups AS SELECT *, try_cast({step} - {self.first_step} AS BIGINT) "
            f"AS steps_before FROM every_group WHERE numbers = {SOUND}"
        )
        require_few_labels(connection.table("groups"), table.columns)
        require_transitions(groups, len(table.columns.parts("reward")))

    def spellings(self, part: str, steps: int) -> list[Spelling]:
        """What a column holds in the first `steps` steps."""
        found = self._connection.sql(
            f"SELECT {_text(part)}, sum(rounds) FROM groups WHERE steps_before < {steps} "
            f"GROUP BY {part}"
        ).fetchall()
        kind = self._table.type_of(part)
        return [Spelling(text, self._label(kind, text), rounds) for text, rounds in found]

    def totals(self, key: str, places: Mapping[str, Mapping[str, int]]) -> Totals:
        """The groups, merged by an SQL `key`.

        The key may use `steps_before`, and for each part `<part>_place`, which is the place of
        its text in `places`, or NULL.
        """
        joins = [
            f"LEFT JOIN (SELECT unnest(?::VARCHAR[]) AS {part}_text, unnest(?::BIGINT[]) "
            f"AS {part}_place) ON {_text(part)} = {part}_text"
            for part in places
        ]
        lists = [one for some in places.values() for one in (list(some), list(some.values()))]
        means = [f"(sum({name}) // sum(rounds))::DOUBLE / {ONE} AS {name}" for name in self._sums]
        found = self._connection.execute(
            f"SELECT {key} AS key, sum(rounds)::DOUBLE AS rounds, {', '.join(means)} "
            f"FROM groups {' '.join(joins)} GROUP BY key",
            lists,
        ).fetchnumpy()
        self._connection.execute("DROP TABLE every_group")
        order = np.argsort(found["key"])
        moments = np.empty((len(order), len(self._sums)))
        for place, name in enumerate(self._sums):
            moments[:, place] = found.pop(name)[order]
        keys, rounds = (np.asarray(found[name][order]) for name in ("key", "rounds"))
        return Totals(keys, rounds, *np.hsplit(moments, 2))

    def _label(self, kind: str, text: str) -> str:
        if kind in ("DOUBLE", "FLOAT") and text:
            return "" if text.endswith("nan") else clean(float(text))
        if kind == "BOOLEAN":
            return text.capitalize()
        return unguarded(clean(text)) if self._table.separator else clean(text)


def _sums(table: Table, layout: Layout) -> str:
    """Aggregates for the rounds, and for each reward its sum and its sum of squares."""
    low, high = layout.reward_range
    is_counted = "count" in table.columns.places
    count = f"if(numbers = {SOUND}, count_number, 0)::BIGINT" if is_counted else "1"
    times = f"{count}::HUGEINT * " if is_counted else ""
    sums = [f"sum({count}) AS rounds"]
    for part in table.columns.parts("reward"):
        unit = f"least(greatest(({part}_number - {double(low)}) / {double(high - low)}, 0), 1)"
        square = f"{unit} * {unit}"
        if is_counted and not layout.equal_rounds:
            # The reward may be a mean. Of all rounds with that mean, 0s and 1s vary the most.
            square = f"if(count_number > 1, {unit}, {square})"
        sums.append(f"sum({times}({unit} * {ONE})::BIGINT) AS {part}_mean")
        sums.append(f"sum({times}ceil({square} * {ONE})::BIGINT) AS {part}_square")
    return ", ".join(sums)


def _text(part: str) -> str:
    return f"coalesce({part}::VARCHAR, '')"
