"""What each cell of a log must hold, as conditions in SQL, and the message where one fails."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nashcheck.logs.reading.columns import key
from nashcheck.logs.reading.labels import SPACES, clean, listing
from nashcheck.logs.reading.options import Layout
from nashcheck.logs.reading.sources import Table
from reference_impl import InputError
from reference_impl.sampling import MOST_SAMPLES

THOUSANDS = r"'\s*[-+−]?[1-9]\d{{0,2}}[{marks}]\d{{3}}\s*'"

SOUND, EMPTY, UNPLAYED, FAULTY = range(4)
"""What a row's rewards and count may be. A row with a count of 0 is unplayed."""


@dataclass(frozen=True)
class Rule:
    """A cell of this part is refused where the SQL condition `holds` is not true."""

    part: str
    holds: str
    otherwise: str


class Rules:
    """The conditions on the view `rows`, which has the cells, their numbers and `numbers`.

    `numbers` judges a row's rewards and count. Its other cells are the keys by which rows are
    grouped, so the conditions `skipped` and `faulty` serve for a group as for a row.
    """

    def __init__(self, table: Table, layout: Layout) -> None:
        self._table = table
        self._on_numbers = _reward_rules(table, layout) + _count_rules(table)
        self._on_keys = _key_rules(table)
        self.keys = table.columns.parts("action", "state", "next", "step")
        empty = " AND ".join([f"numbers = {EMPTY}", *map(_blank, self.keys)])
        self.skipped = f"(numbers = {UNPLAYED} OR {empty})"
        self.faulty = f"NOT (numbers = {SOUND} AND {_all(self._on_keys)} OR {self.skipped})"

    def create_view(self) -> None:
        table = self._table
        numeric = table.columns.parts("reward", "count")
        numbers = ", ".join(f"{number_in(table, part)} AS {part}_number" for part in numeric)
        unplayed = "count_number = 0" if "count" in numeric else "false"
        verdict = f"""
            CASE WHEN {unplayed} THEN {UNPLAYED}
            WHEN {" AND ".join(rule.holds for rule in self._on_numbers)} THEN {SOUND}
            WHEN {" AND ".join(map(_blank, numeric))} THEN {EMPTY}
            ELSE {FAULTY} END"""
        table.cells.project(f"*, {numbers}").project(f"*, {verdict} AS numbers").create_view("rows")

    def first_fault(self, connection: DuckDBPyConnection) -> InputError:
        columns = self._table.columns
        rules = self._on_keys + self._on_numbers
        verdicts = ", ".join(f"({rule.part}::VARCHAR, {_all([rule])})" for rule in rules)
        [(row, cells)] = connection.sql(
            f"SELECT place, [{verdicts}] FROM (SELECT *, row_number() OVER () AS place FROM rows) "
            f"WHERE {self.faulty} LIMIT 1"
        ).fetchall()
        rule, cell = next((r, c) for r, (c, holds) in zip(rules, cells, strict=True) if not holds)
        row_name = f"row {self._table.first_row + row - 1}"
        place = f"{row_name}, column {columns.name(rule.part)!r}"
        if not clean(cell):
            return InputError(
                f"{place} is empty, but the row is not. Fill the cell or remove the row"
            )
        if key(cell) == key(columns.name(rule.part)):
            return InputError(f"{row_name} is a second header. Give one header, at the top")
        return InputError(f"{place}: {listing([cell])} {rule.otherwise}{columns.doubt(rule.part)}")


def number_in(table: Table, part: str) -> str:
    """The number in a cell, or NULL. Text may have a decimal comma or a typeset minus."""
    if table.type_of(part) != "VARCHAR" and not table.type_of(part).startswith("ENUM"):
        return f"try_cast({part} AS DOUBLE)"
    plain = f"translate(trim({part}::VARCHAR, '{SPACES}'), ',−', '.-')"
    # No two readings share a part, or DuckDB would compute that part for every row.
    readings = [f"try_cast({part} AS DOUBLE)", f"try_cast({plain} AS DOUBLE)"]
    if part.startswith("reward"):  # as a Boolean column reads once it is saved as text
        readings.append(f"list_position(['false', 'true'], lower(trim({part}::VARCHAR))) - 1")
    return f"coalesce({', '.join(readings)})"


def double(number: float) -> str:
    return f"'{number!r}'::DOUBLE"


def _reward_rules(table: Table, layout: Layout) -> list[Rule]:
    low, high = layout.reward_range
    no_number = (
        "is not a number. Write it as in -1250.5, with no thousands separator or unit, "
        "or remove the row"
    )
    outside = (
        f"is outside the reward range [{low:.15g}, {high:.15g}]. "
        "Give the least and greatest possible reward with --reward-range LOW HIGH"
    )
    rules = []
    for part in table.columns.parts("reward"):
        rules.append(Rule(part, f"isfinite({part}_number)", no_number))
        if max(-low, high) >= 1000:
            rules += _ungrouped(table, part, "." if table.separator == ";" else ",")
        # A single-precision 0.1 is a little above the double 0.1.
        single = table.type_of(part) == "FLOAT" and max(-low, high) < 1e38
        least, greatest = (double(end) + ("::FLOAT" if single else "") for end in (low, high))
        rules.append(Rule(part, f"{part}_number BETWEEN {least} AND {greatest}", outside))
    return rules


def _count_rules(table: Table) -> list[Rule]:
    if "count" not in table.columns.places:
        return []
    no_count = f"is not a whole number from 0 to {MOST_SAMPLES:.0e}. Correct or remove the row"
    return [*_ungrouped(table, "count", ".,"), Rule("count", _whole("count_number"), no_count)]


def _key_rules(table: Table) -> list[Rule]:
    parts = table.columns.parts
    no_step = "is not a whole number. Count the steps from 0 or from 1"
    filled = [Rule(part, f"NOT {_blank(part)}", "is empty") for part in parts("action", "state")]
    return filled + [Rule(part, _whole(number_in(table, part)), no_step) for part in parts("step")]


def _ungrouped(table: Table, part: str, marks: str) -> list[Rule]:
    """The rule that text has no mark that may set off thousands."""
    holds = f"NOT regexp_full_match({part}, {THOUSANDS.format(marks=marks)})"
    rule = Rule(part, holds, "may have a thousands separator. Save the numbers without one")
    return [rule] if table.type_of(part) == "VARCHAR" else []


def _blank(part: str) -> str:
    no_float = f"typeof({part}) IN ('DOUBLE', 'FLOAT') AND isnan(try_cast({part} AS DOUBLE))"
    return f"coalesce(trim({part}::VARCHAR, '{SPACES}') = '' OR {no_float}, true)"


def _whole(number: str) -> str:
    return f"{number} BETWEEN 0 AND {MOST_SAMPLES} AND {number} = floor({number})"


def _all(rules: list[Rule]) -> str:
    return f"coalesce({' AND '.join(rule.holds for rule in rules)}, false)"
