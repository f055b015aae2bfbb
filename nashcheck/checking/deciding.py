"""What the checks on random data share: they look at more and more of it until they can decide."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.run import Run, Tally, split_results
from reference_impl import Array

CLAIM = None
"""Stands for the claim itself, among the names of its false statements."""

Look = Mapping[str | None, Tally]
"""What the data so far say of the claim, and of each false statement."""

GROWTH = 1.5
"""Each look has this many times the data of the last."""

NOISE_CHANCE = 1e-4
"""About the chance that noise carries an estimate beyond its margin, on a given side."""


def until_decided(looks: Iterable[Look]) -> Tally:
    """The claim's tally, once it has failed, or it and its false statements are all decided.

    Each keeps its first decision. One that is undecided at the last look stays so.
    """
    found: dict[str | None, Tally] = {}
    for look in looks:
        found |= {name: look[name] for name in look if name not in found or found[name].undecided}
        if found[CLAIM].failure or not any(one.undecided for one in found.values()):
            break
    tally = found.pop(CLAIM)
    tally.controls = {str(name): one.failure for name, one in found.items()}
    tally.uncaught = {str(name): one for name, one in found.items() if not one.failure}
    return tally


def statements(results: Iterable[object]) -> dict[str | None, list[Comparison]]:
    """The comparisons that a body yields for the claim, and for each false statement."""
    claimed, false, _ = split_results(results)
    return {CLAIM: claimed, **dict(false.items())}


def looks_at(first: int, most: int) -> list[int]:
    """The amounts of data at which to look, from `first` up to `most`."""
    later = looks_at(min(math.ceil(GROWTH * first), most), most) if first < most else []
    return [first, *later]


def margin(error: ArrayLike, repeats: int) -> Array:
    """How far noise could carry an estimate that has this standard error, by Student's law."""
    return np.asarray(np.multiply(error, stdtrit(repeats - 1, 1 - NOISE_CHANCE)))


def randomness_used(run: Run) -> str:
    """A mark that changes whenever something is drawn with `run.rng`, or spawned from it."""
    source = run.rng.bit_generator
    return f"{source.state} {source.seed_seq}"


def how_to_draw_more(option: str, amount: int) -> str:
    """The advice that ends the message of an undecided check."""
    return f"To draw more, give the check {option}={amount:_}"


def checked_budget(option: str, most: int | None) -> int | None:
    """A budget that a check was given. One that is not a whole number above 1 raises an error."""
    if most is not None and not (isinstance(most, int) and most > 1):
        raise TypeError(f"{option} must be a whole number above 1, and not {most!r}")
    return most
