"""Users' names for states and actions."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nashcheck.logs.reading.options import Case
from reference_impl import InputError

SPACES = " \t\r\n\u00a0\u202f\u3000\u200b\ufeff"
"""What is stripped from both ends of a cell."""

FORMULA = re.compile(r"'*(?![+-]?[\d.]+$)[=+\-@]")
"""Text that a spreadsheet would run, after any apostrophes that already guard it."""


def clean(label: object) -> str:
    """A label as text. Whole floats, which data frames make of integers, lose their point."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return unicodedata.normalize("NFC", "" if label is None else str(label)).strip(SPACES)


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def spelt_as(states: list[str], next_states: list[str]) -> list[str]:
    """Next states without the ".0" that pandas gives to a column of integers with empty cells."""
    whole = all(re.fullmatch(r"(-?\d+)?", state) for state in states)
    floats = all(re.fullmatch(r"(-?\d+\.0)?", state) for state in next_states)
    return [state.removesuffix(".0") for state in next_states] if whole and floats else next_states


def likeness(label: str) -> str:
    """What remains of a label without its case, its width and a final "." or ".0"."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", folded)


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
        if case is None and len(spellings) > 1 and not listed.issuperset(spellings):
            raise InputError(
                f"the {kind} {listing(spellings)} differ only in case or spelling. "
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


def places_of(wanted: Sequence[str], offered: Sequence[str], case: Case | None) -> list[int]:
    """Where each wanted label stands among those offered, or −1."""
    exact = {label: place for place, label in enumerate(offered)}
    alike = {likeness(label): place for label, place in exact.items() if case == "ignore"}
    return [exact.get(label, alike.get(likeness(label), -1)) for label in wanted]
