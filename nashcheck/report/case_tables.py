"""A stored case as a person can read it: its games as small tables, and its other inputs by name.

Actions, states, steps and indices count from 1 here, as in the papers.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nashcheck.claims.evidence import Attained, Sharpness
from nashcheck.report.wording import counted, listed
from reference_impl import Array

MOST_CELLS = 200
"""A larger game or array is described and not drawn. report.json has it all the same."""

MOST_INPUTS = 40
LONGEST_TEXT = 300

Json = Any
Cell = tuple[int, int, int]
"""A step, a state and a joint action."""


@dataclass(frozen=True)
class DrawnTable:
    """A small table for the page. Each row is a label and its cells, and a cell is a few lines."""

    columns: list[str]
    rows: list[tuple[str, list[list[str]]]]
    caption: str = ""


@dataclass(frozen=True)
class DrawnGame:
    """A game as a table for each step and state, in `stages`. `key` says how to read them.

    `data` are the samples from the game, in tables of the same shape.
    """

    summary: str
    stages: Sequence[DrawnTable] = ()
    key: str = ""
    data: Sequence[DrawnTable] = ()


@dataclass(frozen=True)
class DrawnCase:
    """A case's games, and its other inputs by name. `left_out` counts those with no room."""

    games: list[DrawnGame]
    others: list[tuple[str, str | DrawnTable]]
    left_out: int


def draw_case(inputs: dict[str, Json]) -> DrawnCase:
    """Lay out a witness's inputs, as report.json holds them, for report.html."""
    parts = list(_parts("", inputs)) if inputs else []
    others = [(name, part) for name, part in parts if not isinstance(part, DrawnGame)]
    return DrawnCase(
        games=[part for _, part in parts if isinstance(part, DrawnGame)],
        others=others[:MOST_INPUTS],
        left_out=len(others[MOST_INPUTS:]),
    )


def sides(entry: Attained) -> str:
    """A sentence with the two sides of the entry that attained a sharpness."""
    common = f" Of each, {_entry(entry.common)} is common to both." if entry.common else ""
    return f"The left side is {_entry(entry.left)}, and its bound {_entry(entry.right)}.{common}"


def worst_case_in_words(sharpness: Sharpness | None) -> str:
    """The sides of a worst case, and those of its named values that fit in a line of text."""
    if sharpness is None or sharpness.attained is None:
        return ""
    named = draw_case(sharpness.attained.computed).others
    values = "; ".join(f"{name}: {value}" for name, value in named if isinstance(value, str))
    return f"{sides(sharpness.attained)} {values}{'.' * bool(values)}".strip()


def _parts(name: str, value: Json) -> Iterator[tuple[str, str | DrawnTable | DrawnGame]]:
    """Yield the parts of a saved value, each under the names and positions that lead to it."""
    match value:
        case {"$Game": game}:
            yield name, _game(game, None)
        case {"$array": entries}:
            yield name, _array(entries)
        case {"$Case": fields}:  # its fields have names enough
            yield from _parts("", fields)
        case dict() if any(key.startswith("$") for key in value):
            yield from _parts(name, next(iter(value.values())))
        case dict() | list() if not value:
            yield name, "none"
        case list() if mixes := _as_strategy(value):
            yield name, _strategy(mixes)
        case list() if not any(isinstance(one, dict | list) for one in value):
            yield name, _array(value)
        case list():
            yield from _children(name, {f"#{k}": one for k, one in enumerate(value, 1)})
        case dict():
            yield from _children(name, value)
        case _:
            yield name, _entry(value)


def _children(
    name: str, children: dict[str, Json]
) -> Iterator[tuple[str, str | DrawnTable | DrawnGame]]:
    """As `_parts`, for named values. A game and a dataset of its shape are drawn together."""
    games = _tagged(children, "$Game")
    datasets = _tagged(children, "$Dataset")
    if len(games) == len(datasets) == 1:
        [game], [data] = games.values(), datasets.values()
        if _floats(game["transitions"]).shape == _floats(data["next_counts"]).shape:
            yield name, _game(game, data)
            children = {key: one for key, one in children.items() if key not in games | datasets}
    for key, child in children.items():
        yield from _parts(f"{name} {key}".strip(), child)


def _tagged(children: dict[str, Json], tag: str) -> dict[str, Json]:
    """From the entries of the form {name: {tag: content}}, the mapping {name: content}."""
    return {key: one[tag] for key, one in children.items() if isinstance(one, dict) and tag in one}


def _game(game: Json, data: Json | None) -> DrawnGame:
    rewards = _floats(game["rewards"])
    transitions = _floats(game["transitions"])
    horizon, states, joint_actions, players = rewards.shape
    actions = game["sizes"]["$Sizes"]["actions"]
    actions = actions["$tuple"] if isinstance(actions, dict) else actions
    zero_sum = players == 2 and np.allclose(rewards.sum(-1), 1)
    summary = (
        f"A {'zero-sum ' if zero_sum else ''}game of {' × '.join(map(str, actions))} actions, "
        f"with {counted(horizon, 'step')} and {counted(states, 'state')}."
    )
    if states > 1:
        summary += f" It starts in state {game['initial_state'] + 1}."
    if horizon * states * joint_actions > MOST_CELLS:
        return DrawnGame(f"{summary} It is too large to draw.")

    shown = 1 if zero_sum else players
    moves = states > 1 and horizon > 1

    def onward(step: int, chances: Array) -> list[str]:
        return [f"→ {_numbers(chances.round(4))}"] if moves and step + 1 < horizon else []

    def true_cell(cell: Cell) -> list[str]:
        return [_numbers(rewards[cell][:shown]), *onward(cell[0], transitions[cell])]

    whose = "the first player's mean reward" if shown == 1 else "the players' mean rewards"
    key = f"Rows are the first player's actions, and columns the others'. In bold: {whose}."
    key += " After “→”: the chance of each next state." if moves else ""
    drawn = DrawnGame(summary, _stages(true_cell, horizon, states, actions), key)
    if data is None:
        return drawn
    next_counts = _floats(data["next_counts"])
    reward_sums = _floats(data["reward_sums"])

    def logged_cell(cell: Cell) -> list[str]:
        count = next_counts[cell].sum()
        if count == 0:
            return ["unplayed"]
        errors = (reward_sums[cell] / count - rewards[cell])[:shown].round(12)
        off = ["off by " + ", ".join(_number(one, "+z.2g") for one in errors)] * bool(errors.any())
        return [_entry(count), *off, *onward(cell[0], next_counts[cell] / count)]

    return replace(drawn, data=_stages(logged_cell, horizon, states, actions))


def _stages(
    lines_of: Callable[[Cell], list[str]], horizon: int, states: int, actions: Sequence[int]
) -> list[DrawnTable]:
    """A table for each step and state. Those that read alike are given once."""
    columns = [", ".join(str(a + 1) for a in joint) for joint in np.ndindex(*actions[1:])]
    joints = np.arange(math.prod(actions)).reshape(actions[0], -1)
    tables = {}
    places = defaultdict(list)
    for h, s in np.ndindex(horizon, states):
        rows = [(str(a), [lines_of((h, s, j)) for j in row]) for a, row in enumerate(joints, 1)]
        tables[repr(rows)] = rows
        places[repr(rows)].append((h + 1, s + 1))
    return [
        DrawnTable(columns, rows, _where(places[text], states)) for text, rows in tables.items()
    ]


def _where(places: Sequence[tuple[int, int]], states: int) -> str:
    """Words for some (step, state) pairs, such as "Steps 1 and 2, state 3"."""
    steps_of = defaultdict(list)
    for step, state in places:
        steps_of[state].append(step)
    states_of = defaultdict(list)
    for state, steps in steps_of.items():
        states_of[tuple(steps)].append(state)
    return "; ".join(
        _named("step", steps) + (f", {_named('state', some)}" if states > 1 else "")
        for steps, some in states_of.items()
    ).capitalize()


def _named(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun}{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)))}"


def _as_strategy(items: list[Json]) -> list[Array]:
    """The items as arrays [H, S, A_j] if they are a small strategy, and otherwise no arrays."""
    try:
        mixes = [_floats(item) for item in items]
    except (KeyError, TypeError, ValueError):
        return []
    alike = all(mix.ndim == 3 and mix.shape[:2] == mixes[0].shape[:2] for mix in mixes)
    small = sum(mix.size for mix in mixes) <= MOST_CELLS
    return mixes if alike and small and all(np.allclose(mix.sum(-1), 1) for mix in mixes) else []


def _strategy(mixes: Sequence[Array]) -> DrawnTable:
    horizon, states, _ = mixes[0].shape
    places = defaultdict(list)
    for h, s in np.ndindex(horizon, states):
        places[tuple(_numbers(mix[h, s].round(4)) for mix in mixes)].append((h + 1, s + 1))
    return DrawnTable(
        columns=[f"Player {j + 1}" for j in range(len(mixes))],
        rows=[(_where(at, states), [[mix] for mix in played]) for played, at in places.items()],
    )


def _array(entries: Json) -> str | DrawnTable:
    """An array as text, or as a table with the last axis across and the other axes down."""
    array = np.array(entries, dtype=object)
    shape = " × ".join(map(str, array.shape))
    if array.size == 0:
        return "none"
    if array.size > 4 and (array == array.flat[0]).all():
        return f"{shape} entries, all {_entry(array.flat[0])}"
    if array.size > MOST_CELLS:
        return f"an array of {shape} entries"
    if array.ndim == 0 or array.size == array.shape[-1]:
        return _numbers(array.ravel())
    rows = [
        (", ".join(str(k + 1) for k in index), [[_entry(one)] for one in array[index]])
        for index in np.ndindex(array.shape[:-1])
    ]
    return DrawnTable([str(k + 1) for k in range(array.shape[-1])], rows, shape)


def _floats(value: Json) -> Array:
    return np.array(value["$array"], dtype=float)


def _numbers(values: Array) -> str:
    return ", ".join(map(_entry, values))


def _entry(value: Json) -> str:
    """One saved value as text: a number to four digits, or in full if it is whole and short."""
    match value:
        case dict():  # what JSON has no number for, such as {"$float": "inf"}
            return _entry(next(iter(value.values()), ""))
        case bool():
            return str(value)
        case int() | float() if abs(value) < 10**7 and value == math.floor(value):
            return f"{int(value):,}".replace(",", "\N{NARROW NO-BREAK SPACE}").replace("-", "−")
        case float():
            return _number(value, ".4g")
    text = str(value)
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + " …"


def _number(value: float, form: str) -> str:
    digits, _, exponent = format(value, form).partition("e")
    return (f"{digits}e{int(exponent)}" if exponent else digits).replace("-", "−")
