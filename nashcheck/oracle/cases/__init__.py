"""The cases of a run: designed ones, each sure to show one mistake, and then drawn ones."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from nashcheck.checking.comparisons import Tolerance
from nashcheck.oracle.agreement import agreement
from nashcheck.oracle.cases.drawn import drawn_request
from nashcheck.oracle.cases.known_games import coefficient_designs, gap_designs
from nashcheck.oracle.cases.linear import pmvi_designs
from nashcheck.oracle.cases.parts import Design, as_arguments
from nashcheck.oracle.cases.stages import maximin_designs
from nashcheck.oracle.cases.tabular import TABULAR_OPS, tabular_designs
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import first_fault
from nashcheck.reproducibility import seed_of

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
"""A designed case shows its mistake by more than this, which is ten times the default."""

MOST_DRAWS = 200


def cases_of(op: str, seed: int) -> Iterator[Request]:
    yield from designed_cases(op, seed)
    yield from drawn_cases(op, seed)


@lru_cache(len(DESIGNS))
def designed_cases(op: str, seed: int) -> list[Request]:
    """A case for each design, the smallest first."""
    return [_realised(op, design, seed) for design in DESIGNS[op]]


@lru_cache(len(DESIGNS))
def drawn_cases(op: str, seed: int) -> list[Request]:
    """First an earlier case with one argument changed, which a stale cache gets wrong."""
    rng = np.random.default_rng(seed_of(op, "drawn", seed))
    earlier = designed_cases(op, seed)[1].args
    varied = [
        Request(op, {**earlier, name: other}, f"an earlier case with another {name}")
        for name, other in as_arguments(DESIGNS[op][1].draw(rng)).items()
    ]
    drawn = [Request(op, as_arguments(drawn_request(rng, op)), f"drawn {k}") for k in range(DRAWN)]
    return varied + drawn


def _realised(op: str, design: Design, seed: int) -> Request:
    """The first draw on which the design's mistake would fail."""
    rng = np.random.default_rng(seed_of(op, design.name, seed))
    for _ in range(MOST_DRAWS):
        request = Request(op, as_arguments(design.draw(rng)), design.name, design.exposes)
        if first_fault(agreement(request, request.mistaken(design.exposes)), PLAINLY):
            return request
    raise AssertionError(f"no draw of {design.name!r} for {op} shows {design.exposes.name}")
