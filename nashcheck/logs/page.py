"""A result as one HTML page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nashcheck.logs import results
from nashcheck.logs.results import Result
from nashcheck.pages import render
from reference_impl import Array, joint

MOST_PLACES = 100
"""The page shows the strategy in this many steps and states."""

MOST_MAPS = 12
MOST_ROWS, MOST_COLUMNS = 24, 12

LONGEST_LABEL = 32
LABEL_END = 10


class ShortLabels:
    """Shortens long labels to their two ends, and keeps the list that spells them out again."""

    def __init__(self) -> None:
        self.shortened: dict[str, str] = {}

    def __call__(self, label: str) -> str:
        if len(label) <= LONGEST_LABEL:
            return label
        if label not in self.shortened:
            ends = f"{label[:LABEL_END]}…{label[-LABEL_END:]}"
            alike = sum(short.startswith(ends) for short in self.shortened.values())
            self.shortened[label] = f"{ends} ({alike + 1})" if alike else ends
        return self.shortened[label]


@dataclass(frozen=True)
class HeatMap:
    """The rounds in one step and state: the first player's actions by the others'.

    Tables are [rows, columns]. `shades` run from 0 to 1 on a log scale.
    """

    step: int
    state: str
    rows: list[str]
    columns: list[list[str]]
    rounds: Array
    legal: Array
    shades: Array


def page(result: Result, log_name: str | None) -> str:
    """The HTML of a result. `log_name` is the name of the log's file, if it had one."""
    places, left = results.busiest_places(result, MOST_PLACES)
    legal = joint(result.legal)
    unplayed = (result.counts == 0) & legal
    maps = [heat_map(result, legal, h, s) for h, s in neediest_places(result, unplayed)]
    return render(
        Path(__file__).with_name("certificate.html"),
        result=result,
        log_name=log_name,
        text=results,
        short=ShortLabels(),
        rounded=rounded,
        alike_places=alike_places(result, places),
        places_left=left,
        maps=maps,
        shown_cells=sum(one.rounds.size for one in maps),
    )


def alike_places(result: Result, places: Sequence[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """The steps and states in groups, in each of which the strategy is the same."""
    groups = defaultdict(list)
    for h, s in places:
        groups[tuple(part[h, s].tobytes() for part in result.strategy)].append((h, s))
    return list(groups.values())


def neediest_places(result: Result, unplayed: Array) -> list[tuple[int, int]]:
    """The steps and states to map: the costliest cells', then those with most unplayed cells."""
    cells = result.advice.costly_cells if result.advice else []
    costly = [(cell.step - result.first_step, result.states.index(cell.state)) for cell in cells]
    visited = np.argwhere(result.counts.any(-1))
    order = np.argsort(-unplayed.sum(-1)[tuple(visited.T)], kind="stable")[:MOST_MAPS]
    return list(dict.fromkeys([*costly, *map(tuple, visited[order].tolist())]))[:MOST_MAPS]


def heat_map(result: Result, legal: Array, h: int, s: int) -> HeatMap:
    """The map of one step and state. A large one keeps the rows and columns that lack most data."""
    first, *others = result.actions
    rounds = result.counts[h, s].reshape(len(first), -1)
    allowed = legal[s].reshape(rounds.shape)
    need = allowed / (1 + rounds)
    for cell in result.advice.costly_cells if result.advice else []:
        if (cell.step - result.first_step, cell.state) == (h, result.states[s]):
            own = [names.index(a) for names, a in zip(result.actions, cell.actions, strict=True)]
            need.flat[np.ravel_multi_index(own, list(map(len, result.actions)))] = need.size
    rows = np.sort(np.argsort(-need.sum(1), kind="stable")[:MOST_ROWS])
    columns = np.sort(np.argsort(-need[rows].sum(0), kind="stable")[:MOST_COLUMNS])
    kept = np.ix_(rows, columns)

    def joint_action(column: int) -> list[str]:
        own = np.unravel_index(column, list(map(len, others)))
        return [names[a] for names, a in zip(others, own, strict=True)]

    return HeatMap(
        step=h + result.first_step,
        state=result.states[s],
        rows=[first[row] for row in rows],
        columns=list(map(joint_action, columns)),
        rounds=rounds[kept],
        legal=allowed[kept],
        shades=np.log1p(rounds[kept]) / np.log1p(result.counts.max()),
    )


def rounded(rounds: float) -> str:
    """A count in four characters, such as 9999, 459k or 1.8M."""
    if rounds < 10_000:
        return f"{rounds:.0f}"
    for prefix in "kMGTP":
        rounds /= 1000
        if rounds < 999.5:
            return f"{rounds:.{1 if rounds < 9.95 else 0}f}{prefix}"
    return f"{rounds:.0f}P"
