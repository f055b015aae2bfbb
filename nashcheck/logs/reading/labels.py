"""Users' names for states and actions."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from nashcheck.logs.options import Case
from reference_impl import InputError, Sizes

SPACES = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000\u200b\u200e\u200f\ufeff"
"""What is stripped from both ends of a cell."""

TYPESET = str.maketrans("‘’“”‐–—−", "''\"\"----", "\u00ad\u200b\u200e\u200f\u2060\ufe0f\ufeff")
"""Typeset quotes and dashes as they are typed, and invisible characters as nothing."""

FORMULA = re.compile(r"'*(?![+-]?[\d.]+$)[=+\-@]")
"""Text that a spreadsheet would run, after any apostrophes that already guard it."""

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
    return '"' + cell.replace('"', '""') + '"'


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def spelt_as(states: list[str], next_states: list[str]) -> list[str]:
    """Next states without the ".0" that pandas gives to a column of integers with empty cells."""
    whole = all(re.fullmatch(r"(-?\d+)?", state) for state in states)
    floats = all(re.fullmatch(r"(-?\d+\.0)?", state) for state in next_states)
    return [state.removesuffix(".0") for state in next_states] if whole and floats else next_states


def identity(label: str) -> str:
    """What makes labels one without a question. Programs spell truth values as they please."""
    return label.lower() if label.lower() in ("true", "false") else label


def likeness(label: str) -> str:
    """What remains of a label without the differences that saving or typing it can make.

    Those are its encoding, case, width and spacing, quotes around it, and a final "." or ".0".
    """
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
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def vocabulary(
    kind: str, uses: Mapping[str, float], declared: Sequence[object] | None, case: Case | None
) -> tuple[list[str], dict[str, int]]:
    """The sorted labels, and the place among them of each spelling in `uses`.

    Spellings that count as one label take the declared one, or else the most used.
    """
    listed = {clean(label) for label in ([] if declared is None else declared)}
    if declared is not None and (not listed or "" in listed):
        raise InputError(f"an empty label is declared among the {kind}")
    alike = defaultdict(list)
    for spelling in sorted({*uses, *listed}, key=lambda s: (s not in listed, -uses.get(s, 0), s)):
        alike[spelling if case == "match" else likeness(spelling)].append(spelling)
    for spellings in alike.values():
        differ = len(set(map(identity, spellings))) > 1
        if case is None and differ and not listed.issuperset(spellings):
            raise InputError(
                f"the {kind} {listing(spellings)} differ only in case, spelling or encoding. "
                "Pass --ignore-case if they are one label, or --match-case if they are not"
            )
    meant = {
        spelling: spelling if spelling in listed else spellings[0]
        for spellings in alike.values()
        for spelling in spellings
    }
    labels = sorted(set(meant.values()))
    if listed and (unlisted := [label for label in labels if label not in listed]):
        raise InputError(f"the log has the {kind} {listing(unlisted)}, which are not declared")
    places = {label: place for place, label in enumerate(labels)}
    return labels, {spelling: places[label] for spelling, label in meant.items()}


def other_order(labels: list[str], declared: Sequence[object] | None) -> list[str] | None:
    """Sorted labels as they were declared, or else by their numbers, if that is another order."""
    order = labels
    if declared is not None:
        order = list(dict.fromkeys(map(clean, declared)))
    if order == labels and all(re.fullmatch(r"[-+]?(\d*+\.)?\d+", label) for label in labels):
        order = sorted(labels, key=float)
    return order if order != labels and len(order) == len(labels) > 1 else None


def places_of(wanted: Sequence[str], offered: Sequence[str], case: Case | None) -> list[int]:
    """Where each wanted label stands among those offered, or −1."""
    plain = likeness if case == "ignore" else identity if case is None else str
    exact = {label: place for place, label in enumerate(offered)}
    alike = {plain(label): place for label, place in exact.items()}
    return [exact[label] if label in exact else alike.get(plain(label), -1) for label in wanted]
