"""One pass over a table that checks every row, and adds up the rows with equal labels.

Users' text never enters a query: columns go by their place, under names of ours.
"""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from nashcheck.logs.reading.labels import SPACES, clean, listing, spelt_as, unguarded
from nashcheck.logs.reading.limits import require_size
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.sources import Table
from reference_impl import Array, InputError
from reference_impl.sampling import MOST_SAMPLES

FIRST_LOOK = 100_000
"""So many rows show an id column, before the whole table is grouped by it."""

THOUSANDS = r"'\s*[-+−]?[1-9]\d{{0,2}}[{marks}]\d{{3}}\s*'"


@dataclass(frozen=True, eq=False)
class Groups:
    """N groups of rows. Each label column is its spellings, and each group's place among them.

    Rewards are moved to [0, 1] before they are summed: `sums` and `squares` are [N, columns].
    """

    labels: dict[str, tuple[list[str], Array]]
    steps: Array
    counts: Array
    sums: Array
    squares: Array
    skipped_rows: int


@dataclass(frozen=True)
class Rule:
    """A cell of this part is refused where the SQL condition `holds` is not true."""

    part: str
    holds: str
    otherwise: str


def group_rows(connection: DuckDBPyConnection, table: Table, layout: Layout) -> Groups:
    columns, (low, high) = table.columns, map(float, layout.reward_range)
    labels, rewards = columns.parts("action", "state", "next"), columns.parts("reward")
    keys = ", ".join([*labels, *columns.parts("step")])
    number_rules, key_rules = _number_rules(table, low, high), _key_rules(table)
    _view_rows(connection, table, number_rules)
    _refuse_ids(connection, table)

    count = "count_number" if "count" in columns.places else "1"
    sums = [f"sum({count})::DOUBLE AS rounds"]
    for part in rewards:
        unit = f"(({part}_number - {_double(low)}) / {_double(high - low)})"
        square = f"{unit} * {unit}"
        if not layout.equal_rounds:  # of all rounds with this mean, 0s and 1s vary the most
            square = f"if({count} > 1, {unit}, {square})"
        sums += [f"sum({count} * {unit}) AS {part}", f"sum({count} * {square}) AS {part}_2"]
    connection.execute(
        f"CREATE TABLE groups AS SELECT {keys}, numbers, count(*) AS size, {', '.join(sums)} "
        f"FROM rows GROUP BY {keys}, numbers"
    )
    sound = f"numbers = 'sound' AND {_all(key_rules)}"
    empty = " AND ".join(["numbers = 'empty'", *map(_blank, keys.split(", "))])
    faulty = f"NOT ({sound}) AND NOT ({empty})"
    if connection.sql(f"FROM groups WHERE {faulty} LIMIT 1").fetchall():
        raise _first_fault(connection, table, faulty, [*key_rules, *number_rules])
    [(skipped,)] = connection.sql(f"SELECT sum(size) FROM groups WHERE {empty}").fetchall()
    connection.execute("DELETE FROM groups WHERE numbers = 'empty' OR rounds = 0")

    ranks = [f"dense_rank() OVER (ORDER BY {part} NULLS LAST) - 1 AS {part}" for part in labels]
    step = _number("step") if "step" in columns.places else "0.0::DOUBLE"
    found = connection.sql(
        f"SELECT {', '.join(ranks)}, {step} AS step, rounds, COLUMNS('^reward') FROM groups"
    ).fetchnumpy()
    spellings = {part: _spellings(connection, part) for part in labels}
    if "state" in spellings and "next_state" in spellings:
        spellings["next_state"] = spelt_as(spellings["state"], spellings["next_state"])
    return Groups(
        labels={part: (spellings[part], np.asarray(found[part])) for part in labels},
        steps=np.asarray(found["step"]),
        counts=np.asarray(found["rounds"]),
        sums=np.column_stack([found[part] for part in rewards]),
        squares=np.column_stack([found[f"{part}_2"] for part in rewards]),
        skipped_rows=int(skipped or 0),
    )


def _view_rows(connection: DuckDBPyConnection, table: Table, rules: list[Rule]) -> None:
    """The view `rows`: the used cells, the numbers in them, and whether those are sound."""
    columns = table.columns
    cells = ", ".join(f"#{place + 1} AS {part}" for part, place in columns.places.items())
    table.rows.project(cells).create_view("cells")
    numeric = columns.parts("reward", "count")
    numbers = ", ".join(f"{_cell_number(table, part)} AS {part}_number" for part in numeric)
    connection.execute(
        f"CREATE VIEW rows AS SELECT *, CASE WHEN {' AND '.join(rule.holds for rule in rules)} "
        f"THEN 'sound' WHEN {' AND '.join(map(_blank, numeric))} THEN 'empty' ELSE 'faulty' END "
        f"AS numbers FROM (SELECT *, {numbers} FROM cells)"
    )


def _number_rules(table: Table, low: float, high: float) -> list[Rule]:
    """The rules for rewards and counts. Those about a cell's text apply only to text."""
    rules, grouped = [], "may have a thousands separator. Save the numbers without one"
    other_mark = THOUSANDS.format(marks="." if table.decimal_mark == "," else ",")
    for part in table.columns.parts("reward"):
        number = f"{part}_number"
        rules.append(
            Rule(
                part,
                f"isfinite({number})",
                "is not a number. Write it as in -1250.5, or remove the row",
            )
        )
        if _type(table, part) == "VARCHAR" and max(-low, high) >= 1000:
            rules.append(Rule(part, f"NOT regexp_full_match({part}, {other_mark})", grouped))
        # A single-precision 0.1 is a little above the double 0.1.
        cast = "::FLOAT" if _type(table, part) == "FLOAT" else ""
        outside = (
            f"is outside the reward range [{low:.15g}, {high:.15g}]. "
            "Give the least and greatest possible reward with --reward-range LOW HIGH"
        )
        within = f"{number} BETWEEN {_double(low)}{cast} AND {_double(high)}{cast}"
        rules.append(Rule(part, within, outside))
    for part in table.columns.parts("count"):
        if _type(table, part) == "VARCHAR":
            either_mark = THOUSANDS.format(marks=".,")
            rules.append(Rule(part, f"NOT regexp_full_match({part}, {either_mark})", grouped))
        whole = f"is not a whole number from 0 to {MOST_SAMPLES:.0e}. Correct or remove the row"
        rules.append(Rule(part, _whole("count_number"), whole))
    return rules


def _key_rules(table: Table) -> list[Rule]:
    parts, whole = table.columns.parts, "is not a whole number. Count the steps from 0 or from 1"
    filled = [Rule(part, f"NOT {_blank(part)}", "is empty") for part in parts("action", "state")]
    return [*filled, *(Rule(part, _whole(_number(part)), whole) for part in parts("step"))]


def _first_fault(
    connection: DuckDBPyConnection, table: Table, faulty: str, rules: list[Rule]
) -> InputError:
    verdicts = ", ".join(f"({rule.part}::VARCHAR, {_all([rule])})" for rule in rules)
    [(row, cells)] = connection.sql(
        f"SELECT place, [{verdicts}] FROM (SELECT *, row_number() OVER () AS place FROM rows) "
        f"WHERE {faulty} LIMIT 1"
    ).fetchall()
    rule, cell = next((rule, c) for rule, (c, holds) in zip(rules, cells, strict=True) if not holds)
    place = f"row {table.first_row + row - 1}, column {table.columns.name(rule.part)!r}"
    if not clean(cell):
        return InputError(f"{place} is empty, but the row is not. Fill the cell or remove the row")
    return InputError(f"{place}: {listing([cell])} {rule.otherwise}")


def _refuse_ids(connection: DuckDBPyConnection, table: Table) -> None:
    parts = table.columns.parts("action", "state")
    if "step" in table.columns.places:
        parts += table.columns.parts("step", "next")
    distinct = ", ".join(f"count(DISTINCT {part})" for part in parts)
    [found] = connection.sql(f"SELECT {distinct} FROM (FROM cells LIMIT {FIRST_LOOK})").fetchall()
    sizes = dict(zip(parts, found, strict=True))
    steps, states = sizes.pop("step", 1), max(sizes.pop("state", 1), sizes.pop("next_state", 1))
    require_size(steps, states, list(sizes.values()), listing(map(table.columns.name, parts)))


def _spellings(connection: DuckDBPyConnection, part: str) -> list[str]:
    """A column's labels, in the order of their ranks."""
    found = connection.sql(
        f"SELECT typeof({part}), {part}::VARCHAR FROM (SELECT DISTINCT {part} FROM groups) "
        f"ORDER BY {part} NULLS LAST"
    ).fetchall()
    return [
        clean(None if text in (None, "nan", "-nan") else float(text))
        if kind in ("DOUBLE", "FLOAT")
        else unguarded(clean(text))
        for kind, text in found
    ]


def _type(table: Table, part: str) -> str:
    return str(table.rows.types[table.columns.places[part]])


def _cell_number(table: Table, part: str) -> str:
    return _number(part) if _type(table, part) == "VARCHAR" else f"try_cast({part} AS DOUBLE)"


def _number(part: str) -> str:
    """The number in a cell, which may have a decimal comma or a typeset minus; else NULL."""
    plain = f"translate(trim({part}::VARCHAR, '{SPACES}'), ',−', '.-')"
    return f"coalesce(try_cast({part} AS DOUBLE), try_cast({plain} AS DOUBLE))"


def _blank(part: str) -> str:
    no_float = f"typeof({part}) IN ('DOUBLE', 'FLOAT') AND isnan(try_cast({part} AS DOUBLE))"
    return f"coalesce(trim({part}::VARCHAR, '{SPACES}') = '' OR {no_float}, true)"


def _whole(number: str) -> str:
    return f"{number} BETWEEN 0 AND {MOST_SAMPLES} AND {number} = floor({number})"


def _all(rules: list[Rule]) -> str:
    return f"coalesce({' AND '.join(rule.holds for rule in rules)}, false)"


def _double(number: float) -> str:
    return f"'{number!r}'::DOUBLE"
