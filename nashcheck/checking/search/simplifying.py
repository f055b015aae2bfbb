"""Making a counterexample easy to read: shorter lists, smaller sizes and rounder numbers."""

from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np

from nashcheck.checking.search.choices import Address, Changes, Choice, Recipe
from nashcheck.checking.search.climbing import Candidate, Climber, Evaluate
from nashcheck.checking.search.moves import without_entry

WIDENING = 200
"""The evaluations spent on making a case fail by more, so that it still fails once rounded."""

BUDGET = 3000
"""The most evaluations that are spent on one counterexample."""

FEW = 30
"""An array with no more entries than this is also rounded one entry at a time."""


class Simplifier:
    """Simplifies a failing candidate, by changes that each leave it failing."""

    def __init__(self, candidate: Candidate, evaluate: Evaluate) -> None:
        self.candidate = candidate
        self.evaluate = evaluate
        self.budget: float = BUDGET

    def simplest(self, rng: Random) -> Candidate:
        """A candidate that still fails, with smaller sizes and rounder numbers."""
        self._shrink_all()
        if self.candidate.nearness() > -np.inf and not self.candidate.tally.is_undefined:
            climber = Climber(self.candidate, self._no_larger, rng)
            for _ in islice(climber.hill_climb(), WIDENING):
                self.candidate = climber.best
        for decimals in 0, 1, 2:
            self._shrink_all()
            for address in self._addresses(discrete=False):
                self._round(address, decimals)
        return self.candidate

    def _shrink_all(self) -> None:
        """Shorten each list, and bring each whole number nearer to zero."""
        for address in list(self.candidate.choices):
            choice = self.candidate.choices.get(address)
            if choice and choice.lengths:
                self._shorten(address, choice.lengths[0])
        for address in self._addresses(discrete=True):
            choice = self.candidate.choices[address]
            if choice.kind == "permutation":
                self._keeps({address: np.arange(choice.size)})
            elif choice.shape:
                self._round(address, 0)
            else:
                self._shrink(address)

    def _shorten(self, address: Address, least: int) -> None:
        """Delete ever smaller runs of a list's entries, as far as the case still fails."""
        run = self.candidate.choices[address].size
        while run:
            start = refusals = 0
            while refusals < FEW and (choice := self.candidate.choices.get(address)):
                shorter = np.delete(choice.value, slice(start, start + run))
                if not least <= len(shorter) < choice.size:
                    break
                was_kept = self._keeps({address: shorter})
                after = self.candidate.choices.get(address)
                if not (was_kept and after and after.size < choice.size):
                    start, refusals = start + run, refusals + 1
            run //= 2

    def _addresses(self, *, discrete: bool) -> Iterator[Address]:
        """The addresses of the whole numbers, or of the others, that the candidate still has."""
        for address in list(self.candidate.choices):
            choice = self.candidate.choices.get(address)
            if choice and choice.is_movable and choice.is_discrete == discrete:
                yield address

    def _shrink(self, address: Address) -> None:
        """Bring a whole number as near to zero as it goes while the case still fails."""
        while True:
            choice = self.candidate.choices[address]
            smaller = any(self._keeps({address: value}) for value in _smaller(choice))
            if not (smaller or any(map(self._keeps, self._without_a_slice(address)))):
                return
            after = self.candidate.choices.get(address)
            if after is None or abs(after.value) >= abs(choice.value):  # a filter drew it afresh
                return

    def _without_a_slice(self, address: Address) -> Iterator[Changes]:
        """Changes that lower a size by one, each by deleting another slice of the arrays.

        Lowering the size alone would always delete the last slice.
        """
        choices = self.candidate.choices
        less = {address: choices[address].value - 1}
        if less[address] < max(choices[address].low, 0):
            return
        if choices[address].kind == "length":
            entries = range(min(choices[address].value, FEW))
            yield from (without_entry(choices, address, index) for index in entries)
            return
        cut = self.evaluate(self.candidate.changed(less))
        shortened = [
            (at, axis, old)
            for at, one in (cut.choices.items() if cut else ())
            if at in choices and len(one.shape) == len(choices[at].shape)
            for axis, (new, old) in enumerate(zip(one.shape, choices[at].shape, strict=True))
            if new == old - 1
        ]
        for index in range(min(FEW, min((old for _, _, old in shortened), default=0) - 1)):
            changes = dict(less)
            for at, axis, _ in shortened:
                changes[at] = np.delete(changes.get(at, choices[at].value), index, axis)
            yield changes

    def _round(self, address: Address, decimals: int) -> None:
        """Round a number or an array to so many decimals, as far as the case still fails."""
        choice = self.candidate.choices[address]
        value = np.array(choice.value, float)
        with np.errstate(over="ignore"):  # a huge number is whole already
            rounded = np.where(abs(value) < 1e15, np.round(value, decimals) + 0.0, value)
        rounded = np.clip(rounded, choice.low, choice.high)
        zeros = np.zeros_like(value).clip(choice.low, choice.high)
        if choice.is_discrete:
            value, zeros, rounded = choice.value, zeros.astype(int), zeros.astype(int)
        for whole in (zeros, rounded) if decimals == 0 else (rounded,):
            if np.array_equal(whole, value) or self._keeps({address: whole}):
                return
        if 1 < value.size <= FEW and choice.kind != "simplex":
            for index in np.flatnonzero(rounded != value):
                other = value.copy()
                other.flat[index] = rounded.flat[index]
                value = other if self._keeps({address: other}) else value

    def _keeps(self, changes: Changes) -> bool:
        """Make these changes if the case still fails with them, and say whether it does."""
        other = self._failing(self.candidate.changed(changes)) if self.budget > 0 else None
        self.candidate = other or self.candidate
        return other is not None

    def _no_larger(self, recipe: Recipe) -> Candidate | None:
        other = self._failing(recipe)
        return other if other and other.size <= self.candidate.size else None

    def _failing(self, recipe: Recipe) -> Candidate | None:
        self.budget -= self.candidate.cost
        candidate = self.evaluate(recipe)
        return candidate if candidate is not None and candidate.tally.failure else None


def _smaller(choice: Choice) -> Iterator[int]:
    """Values to try for a whole number: the eight nearest to zero, then ever nearer its own."""
    least = int(min(max(0, choice.low), choice.high))
    distance = abs(choice.value - least)
    sign = 1 if choice.value > least else -1
    halvings = (distance - (distance >> k) for k in range(1, distance.bit_length()))
    for nearer in dict.fromkeys([*range(min(distance, 8)), *halvings]):
        yield least + sign * nearer
