"""A result as one HTML page."""

from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import numpy as np

from nashcheck.logs.presenting import text
from nashcheck.logs.presenting.results import Result
from nashcheck.pages import render
from reference_impl import Array
from reference_impl.numerics.arrays import divide

MOST_ROWS = 200
MOST_COLUMNS = 64


@dataclass(frozen=True)
class HeatMap:
    """Rounds [rows, columns], out of `cells` cells in all."""

    corner: str
    rows: list[str]
    columns: list[str]
    rounds: Array
    cells: int

    @property
    def shades(self) -> Array:
        """From 0 for the fewest rounds to 1 for the most, on a log scale."""
        logs = np.log1p(self.rounds)
        return divide(logs - logs.min(), np.ptp(logs), at_zero=1)


def page(result: Result) -> str:
    places, left = text.busiest_places(result, MOST_ROWS)
    return render(
        Path(__file__).with_name("certificate.html"),
        result=result,
        text=text,
        places=places,
        places_left=left,
        heat=heat_map(result, places),
    )


def heat_map(result: Result, places: list[tuple[int, int]]) -> HeatMap:
    """Steps and states by joint actions; with just one of those, the first player by the rest."""
    if result.counts[..., 0].size == 1:
        corner = f"{result.players[0]} \\ {' / '.join(result.players[1:])}"
        rows, across = result.actions[0][:MOST_ROWS], result.actions[1:]
        rounds = result.counts.reshape(len(result.actions[0]), -1)[:MOST_ROWS]
    else:
        corner, across = " / ".join(result.players), result.actions
        rows = [f"step {h + result.first_step}, state {result.states[s]}" for h, s in places]
        rounds = result.counts[tuple(np.transpose(places))]
    columns = [" / ".join(joint) for joint in islice(product(*across), MOST_COLUMNS)]
    return HeatMap(corner, rows, columns, rounds[:, :MOST_COLUMNS], result.counts.size)
