"""Users' names for players, states and actions, and the rule that says when two are the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from string import ascii_lowercase

import numpy as np

from nashcheck.logs.options import Case
from reference_impl import InputError, Sizes

SPACES = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000\u200b\u200e\u200f\ufeff"
"""What is stripped from both ends of a cell."""

TYPESET = str.maketrans("‘’“”‐–—−", "''\"\"----", "\0\u00ad\u200b\u200e\u200f\u2060\ufe0f\ufeff")
"""Typeset quotes and dashes as they are typed, and invisible characters as nothing."""

FORMULA = re.compile(r"'*(?![+-]?[\d.]+$)[=+\-@]")
"""Text that a spreadsheet would run, after any apostrophes that already guard it."""

NUMBER = re.compile(
    r"(?![-+−]?[1-9]\d{0,2},\d{3}$)(?!.{28})[-+−]?(0|[1-9]\d*|(?=[.,]))([.,]\d+)?(e[-+]\d\d?)?",
    re.ASCII | re.IGNORECASE,
)
"""A label that goes by its value. 01 and 1e5 may be codes, and 1,200 may be 1200, so they don't."""

TRUTH_VALUES = {"true": "1", "false": "0"}

MISSING = ("na", "n/a", "nan", "<na>", "null")
"""What programs write for a missing value, in lower case."""

ONLY_STATE = "0"
"""The state of a game that names none."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A game as its user names it.

    `other_orders` has an entry where the user may think of labels in another order than ours,
    under 0 for the states and under j for the actions of player j, who counts from 1. `players` is
    empty if they have no names, and `players_in_doubt` if the user may order them otherwise.
    """

    horizon: int
    states: list[str]
    actions: list[list[str]]
    players: list[str] = field(default_factory=list)
    other_orders: dict[int, list[str]] = field(default_factory=dict)
    players_in_doubt: bool = False

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.horizon, len(self.states), tuple(map(len, self.actions)))


def clean(label: object) -> str:
    """A label as text. Whole floats, which data frames make of integers, lose their point."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        label = int(label)
    text = require_unicode("the name", "" if label is None else str(label))
    return unicodedata.normalize("NFC", text).strip(SPACES)


def require_unicode(what: str, text: str) -> str:
    """The text, with any bytes that the locale could not decode read as UTF-8."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise InputError(f"{what} {text!r} is not UTF-8 text. Write it in UTF-8") from None


def quoted(cell: str) -> str:
    """A cell in double quotes, as CSV has it."""
    return '"' + cell.replace('"', '""') + '"'


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def spelt_as(states: list[str], next_states: list[str]) -> list[str]:
    """Next states without the ".0" that pandas gives to a column of integers with empty cells."""
    whole = all(re.fullmatch(r"(-?\d+)?", state) for state in states)
    floats = all(re.fullmatch(r"(-?\d+\.0)?", state) for state in next_states)
    return [state.removesuffix(".0") for state in next_states] if whole and floats else next_states


def identities(labels: Iterable[str], *, loosely: bool = False) -> dict[str, str]:
    """A key for each label. This is the one rule of sameness: equal keys mean one label.

    Numbers and truth values go by their value, so 2.0 is 2, "0,5" is 0.5 and TRUE is 1. Taken
    `loosely`, labels are also one if they differ only as saving or typing can make them differ.
    """
    keys = {label: _value(_likeness(label) if loosely else label) for label in labels}
    # A comma is no decimal mark if that would make one label of the pairs "1,1" and "1,10".
    pairs = [label for label in keys if "," in label and NUMBER.fullmatch(label)]
    sharing = Counter(keys[label] for label in pairs)
    return keys | {label: label for label in pairs if sharing[keys[label]] > 1}


def _value(label: str) -> str:
    """A number or a truth value in one spelling, and any other label as it is."""
    if label.isdecimal() or not NUMBER.fullmatch(label):
        return TRUTH_VALUES.get(label.lower(), label)
    return f"{(Decimal(label.replace(',', '.').replace('−', '-')) + 0).normalize():f}"


def _likeness(label: str) -> str:
    """A label without its encoding, case, width, spacing, outer quotes, or a final "." or ".0".

    A long decimal loses its rounding error, so 0.30000000000000004 is like 0.3.
    """
    if re.fullmatch(r"-?\d{1,6}\.\d{13,}", label):
        label = f"{float(label):.12g}"
    folded = unicodedata.normalize("NFKC", _recoded(label)).casefold().translate(TYPESET)
    spaced = " ".join(folded.split())
    bare = re.sub(r"""^(["'])(.+)\1$""", r"\2", spaced)
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", bare)


def _recoded(label: str) -> str:
    """The label whose UTF-8, read as Windows-1252, gives this one. Otherwise this one."""
    for stripped in ("", "\u00a0"):  # the last byte of à reads as a space
        with suppress(UnicodeError):
            return (label + stripped).encode("cp1252").decode()
    return label


def listing(labels: Iterable[object], most: int = 8) -> str:
    """Some labels, quoted, for a message."""
    shown = [repr(label) if len(repr(label)) < 60 else f"{label!r:.56}..." for label in labels]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def vocabulary(
    kind: str, columns: Sequence[Mapping[str, float]], declared: list[str] | None, case: Case | None
) -> tuple[list[str], dict[str, int]]:
    """The sorted labels of some columns, and the place among them of each spelling.

    Each column maps its spellings to their rounds. A label is spelt as it was declared, or else as
    it mostly is. `kind` names the labels in messages.
    """
    listed = set(declared or [])
    if declared is not None and (not listed or "" in listed):
        raise InputError(f"an empty label is declared among the {kind}")
    uses: Counter[str] = Counter(dict.fromkeys(listed, 0))
    for column in columns:
        uses.update(column)
    strict = identities(uses)
    alike = defaultdict(list)
    for spelling, key in (strict if case == "match" else identities(uses, loosely=True)).items():
        alike[key].append(spelling)

    meant: dict[str, str] = {}
    for spellings in alike.values():
        spellings.sort(key=lambda one: (one not in listed, -uses[one], one))
        # One column that has both 1.1 and 1.10 may mean two things by them.
        rivals = [[one for one in spellings if one in column] for column in (listed, *columns)]
        is_doubtful = len({strict[one] for one in spellings}) > 1
        is_doubtful |= any(len(set(map(str.lower, some))) > 1 for some in rivals)
        if case is None and is_doubtful and not listed.issuperset(spellings):
            raise InputError(
                f"the {kind} {listing(spellings)} differ only in case, spelling or encoding. "
                "Pass --ignore-case if they are one label, or --match-case if they are not"
            )
        stay_apart = case == "match" and max(map(len, rivals)) > 1
        meant |= {one: one if stay_apart or one in listed else spellings[0] for one in spellings}
    labels = sorted(set(meant.values()))
    if listed and (unlisted := [label for label in labels if label not in listed]):
        raise InputError(f"the log has the {kind} {listing(unlisted)}, which are not declared")
    places = {label: place for place, label in enumerate(labels)}
    return labels, {spelling: places[label] for spelling, label in meant.items()}


def other_order(labels: list[str], declared: Sequence[object] | None) -> list[str] | None:
    """Sorted labels in their declared order, or else in that of their numbers.

    None if that is the order that they have already.
    """
    order = labels
    if declared is not None:
        order = list(dict.fromkeys(map(clean, declared)))
    if order == labels and all(re.fullmatch(r"[-+]?(\d*+\.)?\d+", label) for label in labels):
        order = sorted(labels, key=float)
    return order if order != labels and len(order) == len(labels) > 1 else None


def places_of(wanted: Sequence[str], offered: Sequence[str], case: Case | None) -> list[int]:
    """Where each wanted label stands among those offered, or −1 if none or several are the same."""
    exact = {label: place for place, label in enumerate(offered)}
    if exact.keys() >= set(wanted):
        return [exact[label] for label in wanted]
    keys = identities({*wanted, *offered}, loosely=case == "ignore")
    sharing = Counter(keys[label] for label in offered)
    same = {keys[label]: place for label, place in exact.items() if sharing[keys[label]] == 1}
    return [exact.get(label, same.get(keys[label], -1)) for label in wanted]


def player_places(wanted: Sequence[str], offered: Sequence[str]) -> list[int] | None:
    """Where each wanted player stands among those offered, or None if their names do not say.

    Like a column's name, a player's is matched in any case. It may also be one word of the other's,
    as in `kicker` and `kicker_side`.
    """
    if len(wanted) != len(offered):
        return None
    places = places_of(wanted, offered, "ignore")
    if -1 in places and are_numbered(wanted) and are_numbered(offered):
        return None
    words = list(map(words_of, offered))
    for j in (j for j, place in enumerate(places) if place < 0):
        own = words_of(wanted[j])
        found = [place for place, other in enumerate(words) if own <= other or other <= own]
        places[j] = found[0] if len(found) == 1 and found[0] not in places else -1
    left = [place for place in range(len(offered)) if place not in places]
    if len(left) == len(offered):
        return None
    is_moved = any(place not in (j, -1) for j, place in enumerate(places))
    if len(left) != places.count(-1) or (is_moved and len(left) > 1):
        raise InputError(
            f"the players {listing(offered)} have only some of the names {listing(wanted)}, and "
            "in another order. Give both the same names"
        )
    return [left.pop(0) if place < 0 else place for place in places]


def words_of(name: str) -> set[str]:
    """A name's words and numbers in lower case: `kickerSide2` has kicker, side and 2."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[^\W\d_])(?=\d)", " ", name)
    return set(re.split(r"[\W_]+", spaced.casefold()))


def are_numbered(players: Sequence[str]) -> bool:
    """Whether names give their own order, as 0 and 1, P1 and P2, or A and B do."""
    is_lettered = "".join(players).lower() == ascii_lowercase[: len(players)]
    return is_lettered or len({re.sub(r"\d+", "0", name) for name in players}) == 1


def unordered_players(players: Sequence[str], what: str) -> InputError:
    """The refusal of `what`, which tells the players apart only by an order that is in doubt."""
    return InputError(
        f"{what} takes the players by their order, but nothing says which of {listing(players)} "
        "comes first. Give their order with --player-labels, or use their names"
    )
