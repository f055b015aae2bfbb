"""A case's long sequences of real numbers, as smooth curves that a few coefficients describe."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from nashcheck.checking.search.choices import Address, Changes, Choice, Choices
from nashcheck.checking.search.moves import with_entries
from reference_impl import Array

SHORTEST = 16
"""A sequence is long if it has at least so many entries."""

MOST_COLUMNS = 4
"""A case with more long sequences than this has too many coefficients to optimise."""

FAINTEST = 1e-4
"""The least position that a fit on a logarithmic scale tells from 0."""


@dataclass
class Column:
    """One long sequence of real numbers.

    Attributes:
        choice: Its values and their range.
        addresses: The one choice that holds it, or in a list of tuples a choice for each entry.
    """

    choice: Choice
    addresses: list[Address]

    def changes(self, positions: Array) -> Changes:
        """The changes that move its entries to these positions."""
        values = self.choice.at(positions)
        if len(self.addresses) == 1:
            return {self.addresses[0]: values}
        return dict(zip(self.addresses, values.tolist(), strict=True))


class Curve:
    """A polynomial in the index of an entry, or in its logarithm, that gives a column's positions.

    On the logarithmic grid, a column that cannot be negative follows the polynomial's exponential,
    so that a power law is a straight line.

    Attributes:
        fitted: The coefficients that come nearest to the column's present values.
    """

    def __init__(self, column: Column, terms: int, *, is_logarithmic: bool) -> None:
        self.column = column
        self.is_exponential = is_logarithmic and column.choice.low >= 0
        index = np.arange(column.choice.size)
        grid = np.log1p(index) if is_logarithmic else index
        self.basis = legvander(2 * grid / grid[-1] - 1, terms - 1)
        position = column.choice.position
        target = np.log(position.clip(FAINTEST)) if self.is_exponential else position
        self.fitted = np.linalg.lstsq(self.basis, target, rcond=None)[0]

    def changes(self, coefficients: Array) -> Changes:
        """The changes that put the column on the curve with these coefficients."""
        curve = self.basis @ coefficients
        return self.column.changes(np.exp(curve.clip(max=0)) if self.is_exponential else curve)


def on_curves(curves: Sequence[Curve], coefficients: Array) -> Changes:
    """The changes that put each column on its curve, given all their coefficients in a row."""
    changes: Changes = {}
    for curve, row in zip(curves, coefficients.reshape(len(curves), -1), strict=True):
        changes |= curve.changes(row)
    return changes


def long_columns(choices: Choices) -> list[Column]:
    """The long lists and vectors of real numbers, and the real columns of long lists of tuples."""
    columns = []
    for address, one in choices.items():
        if _is_real(one) and len(one.shape) == 1:
            columns.append(Column(one, [address]))
        elif one.kind == "length":
            columns += _columns_of_list(choices, address)
    columns = [column for column in columns if column.choice.size >= SHORTEST]
    return columns if len(columns) <= MOST_COLUMNS else []


def stretched_to(choices: Choices, length: int) -> Changes:
    """The changes that stretch each list of reals that may be long to this length, or its limit."""
    changes: Changes = {}
    for address, one in choices.items():
        if _is_real(one) and one.lengths and one.lengths[1] >= SHORTEST and one.size:
            changes[address] = one.value[_spread(one.size, length, *one.lengths)]
        elif one.kind == "length" and one.high >= SHORTEST and _columns_of_list(choices, address):
            entries = _spread(one.value, length, int(one.low), int(one.high))
            changes |= with_entries(choices, address, entries.tolist())
    return changes


def _is_real(choice: Choice) -> bool:
    return choice.kind == "float" and choice.is_movable


def _spread(old: int, new: int, least: int, most: int) -> Array:
    """For each entry of a stretched list, the index of the old entry that it copies."""
    new = min(max(new, least), most)
    return np.asarray(np.arange(new) * old // new)


def _columns_of_list(choices: Choices, address: Address) -> list[Column]:
    """A column for each real number that stands at one place, with one range, in every entry."""
    depth = len(address)
    places = defaultdict(list)
    for at, one in choices.items():
        if at[:depth] == address and _is_real(one) and not one.shape:
            places[at[depth + 1 :], one.low, one.high].append(at)
    return [
        Column(Choice(np.array([choices[at].value for at in place]), "float", low, high), place)
        for (_, low, high), place in places.items()
        if len(place) == choices[address].value
    ]
