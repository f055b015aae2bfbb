"""The cases of a run: designed ones, each sure to show one mistake, and then drawn ones."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from nashcheck.mistakes import Mistake
from nashcheck.oracle.agreement import agreement
from nashcheck.oracle.case import Case
from nashcheck.oracle.cases.drawn import drawn_request
from nashcheck.oracle.cases.known_games import coefficient_designs, gap_designs
from nashcheck.oracle.cases.linear import pmvi_designs
from nashcheck.oracle.cases.parts import Design
from nashcheck.oracle.cases.stages import maximin_designs
from nashcheck.oracle.cases.tabular import tabular_designs
from nashcheck.oracle.demands import Tolerance, first_unmet
from nashcheck.oracle.protocol import OPERATIONS
from nashcheck.seeds import seed_of

DRAWN = 20
"""How many cases of each op are drawn at random."""

PLAINLY = Tolerance().times(10)
"""A designed case shows its mistake by more than this."""

MOST_DRAWS = 200


def cases_of(op: str, seed: int) -> Iterator[Case]:
    yield from designed_cases(op, seed)
    yield from varied_cases(op, seed)
    yield from drawn_cases(op, seed)


@lru_cache(len(OPERATIONS))
def designed_cases(op: str, seed: int) -> list[Case]:
    """A case for each design, the smallest first."""
    return [_realised(op, design, seed) for design in _designs(op)]


@lru_cache(len(OPERATIONS))
def varied_cases(op: str, seed: int) -> list[Case]:
    """A case that was sent before, with one argument changed: a stale cache gets these wrong."""
    known = designed_cases(op, seed)[1]
    other = _designs(op)[1].draw(np.random.default_rng(seed_of(op, seed)))
    return [
        Case(op, {**known.args, name: other[name]}, f"an earlier case with another {name}")
        for name in known.args
    ]


@lru_cache(len(OPERATIONS))
def drawn_cases(op: str, seed: int) -> list[Case]:
    rng = np.random.default_rng(seed_of(op, "drawn", seed))
    return [Case(op, drawn_request(rng, op), "drawn") for _ in range(DRAWN)]


def shows(case: Case, mistake: Mistake, tolerance: Tolerance = PLAINLY) -> bool:
    """Whether an implementation with this mistake would fail on the case."""
    return first_unmet(agreement(case, case.answer(mistake)), tolerance) is not None


def _designs(op: str) -> list[Design]:
    own = {
        "gap": gap_designs,
        "unilateral_coefficient": coefficient_designs,
        "maximin": maximin_designs,
        "pmvi": pmvi_designs,
    }
    return own[op]() if op in own else tabular_designs(op)


def _realised(op: str, design: Design, seed: int) -> Case:
    """The first draw that shows the design's mistake."""
    rng = np.random.default_rng(seed_of(op, design.name, seed))
    for _ in range(MOST_DRAWS):
        case = Case(op, design.draw(rng), design.name, design.exposes)
        if shows(case, design.exposes):
            return case
    raise AssertionError(f"no draw of {design.name!r} for {op} shows {design.exposes.name}")
