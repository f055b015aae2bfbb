"""Cases from the designs' recipes at random settings, for combinations that no design foresees.

They come from the seed alone. Hypothesis would mix in constants from whichever modules happen to
be imported.
"""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

from nashcheck.oracle.cases import known_games, linear, stages, tabular
from nashcheck.oracle.cases.parts import Parts, between
from reference_impl import Sizes

Option = TypeVar("Option")


def drawn_request(rng: Generator, op: str) -> Parts:
    def pick(options: Sequence[Option]) -> Option:
        return options[int(rng.integers(len(options)))]

    width = pick([0.1, 0.02, 0.4, 0.0])
    if op == "maximin":
        shape = pick(range(1, 7)), pick(range(1, 7))
        scale = pick([1, 1, 10, 1e3, 1e6])
        return stages.problem(rng, shape, 1, -0.25, 2 * width, scale, pick(["plain", "ties"]))

    few = [1, 2, 2, 3, 3]
    players = 2 if op in ("sbmm", "pmvi") else pick([2, 2, 3, 3, 4])
    sizes = Sizes(pick(few), pick(few), tuple(pick(few) for _ in range(players)))
    style = pick(["mixed", "mixed", "pure", "gaps", "twins"])
    if op == "gap":
        return known_games.played(rng, sizes, style)
    if op == "unilateral_coefficient":
        thin = pick(range(sizes.horizon))
        return known_games.covered(rng, sizes, thin, pick([1, 0.05, 1e-6, 0]), style)

    most = 10 ** pick(range(4) if op == "pmvi" else [1, 2, 3, 3, 6, 9, 11])
    counts = between(most ** pick([0, 0.5, 1]), most, pick([0, 0, 0.2, 0.6]), pick([0, 0.3]))
    if op == "pmvi":
        kind = pick(["positive", "signed", "one-hot", "one is zero"])
        return linear.request(rng, sizes, counts, kind, pick(range(1, 5)), width, style)
    log_cover = pick([1.0, 12.0, 0.0])
    return tabular.request(rng, op, sizes, counts, width, style, pick([2, 4]), log_cover=log_cover)
