"""The cases of the ops that are compared with the reference.

Each designed case is sure to show one mistake. The drawn ones then combine the same features at
random. All come from the seed alone, whereas Hypothesis would mix in constants from whichever
modules happen to be imported. A case's name seeds its draws, and may stand in a user's file of
known failures, so a released name stays.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.cases.parts import Design, Parts, as_arguments, between
from nashcheck.oracle.cases.with_data import (
    TABULAR_OPS,
    linear_request,
    pmvi_designs,
    tabular_designs,
    tabular_request,
)
from nashcheck.oracle.cases.without_data import (
    coefficient_designs,
    covered,
    gap_designs,
    maximin_designs,
    played,
    stage_request,
)
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import agreement, first_fault
from nashcheck.reproducibility import seed_of
from reference_impl import Sizes

DESIGNS: dict[str, list[Design]] = {
    "gap": gap_designs(),
    "unilateral_coefficient": coefficient_designs(),
    "maximin": maximin_designs(),
    "pmvi": pmvi_designs(),
    **{op: tabular_designs(op) for op in TABULAR_OPS},
}

DRAWN = 20
"""How many cases of each op are drawn at random."""

PLAINLY = Tolerance(1e-5, 1e-5)
"""A designed case shows its mistake by more than this tolerance, which is ten times the default."""

MOST_DRAWS = 200


def cases_of(op: str, seed: int) -> Iterator[Request]:
    """Yield an op's designed cases, and then its drawn ones."""
    yield from designed_cases(op, seed)
    yield from drawn_cases(op, seed)


@lru_cache(len(DESIGNS))
def designed_cases(op: str, seed: int) -> list[Request]:
    """A case for each design, the smallest first."""
    return [_realised(op, design, seed) for design in DESIGNS[op]]


@lru_cache(len(DESIGNS))
def drawn_cases(op: str, seed: int) -> list[Request]:
    """Return an op's random cases.

    The first few repeat a designed case with one argument changed, which a stale cache gets wrong.
    """
    rng = np.random.default_rng(seed_of(op, "drawn", seed))
    earlier = designed_cases(op, seed)[1].args
    varied = [
        Request(op, {**earlier, name: other}, f"an earlier case with another {name}")
        for name, other in as_arguments(DESIGNS[op][1].draw(rng)).items()
    ]
    drawn = [Request(op, as_arguments(drawn_request(rng, op)), f"drawn {k}") for k in range(DRAWN)]
    return varied + drawn


def _realised(op: str, design: Design, seed: int) -> Request:
    """Draw from a design until its mistake would fail the request, and return that request."""
    rng = np.random.default_rng(seed_of(op, design.name, seed))
    for _ in range(MOST_DRAWS):
        request = Request(op, as_arguments(design.draw(rng)), design.name, design.exposes)
        if first_fault(agreement(request, request.mistaken(design.exposes)), PLAINLY):
            return request
    raise AssertionError(f"no draw of {design.name!r} for {op} shows {design.exposes.name}")


Option = TypeVar("Option")


def drawn_request(rng: Generator, op: str) -> Parts:
    """Draw an op's arguments from the designs' recipes, with their settings picked at random."""

    def pick(options: Sequence[Option]) -> Option:
        return options[int(rng.integers(len(options)))]

    width = pick([0.1, 0.02, 0.4, 0.0])
    if op == "maximin":
        shape = pick(range(1, 7)), pick(range(1, 7))
        scale = pick([1, 1, 10, 1e3, 1e6])
        return stage_request(rng, shape, 1, -0.25, 2 * width, scale, pick(["plain", "ties"]))

    few = [1, 2, 2, 3, 3]
    players = 2 if op in ("sbmm", "pmvi") else pick([2, 2, 3, 3, 4])
    sizes = Sizes(pick(few), pick(few), tuple(pick(few) for _ in range(players)))
    style = pick(["mixed", "mixed", "pure", "gaps", "twins"])
    if op == "gap":
        return played(rng, sizes, style)
    if op == "unilateral_coefficient":
        thin = pick(range(sizes.horizon))
        return covered(rng, sizes, thin, pick([1, 0.05, 1e-6, 0]), style)

    most = 10 ** pick(range(4) if op == "pmvi" else [1, 2, 3, 3, 6, 9, 11])
    counts = between(most ** pick([0, 0.5, 1]), most, pick([0, 0, 0.2, 0.6]), pick([0, 0.3]))
    if op == "pmvi":
        kind = pick(["positive", "signed", "one-hot", "one is zero"])
        return linear_request(rng, sizes, counts, kind, pick(range(1, 5)), width, style)
    log_cover = pick([1.0, 12.0, 0.0])
    return tabular_request(rng, op, sizes, counts, width, style, pick([2, 4]), log_cover=log_cover)
