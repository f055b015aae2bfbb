"""A stored case as small tables that a person can read: one for each step and state of its game."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nashcheck.claims.evidence import readable
from reference_impl import Array

MOST_CELLS = 200
"""A larger game is not drawn. report.json has it all the same."""

Json = Any


@dataclass(frozen=True)
class Stage:
    """Rows are the first player's actions and columns the others'. A cell is a few short lines."""

    caption: str
    columns: list[str]
    rows: list[list[list[str]]]


def games_in(value: Json) -> Iterator[list[Stage]]:
    """Each small game among a witness's inputs, with the data that stand beside it."""
    children = value.values() if isinstance(value, dict) else value
    if isinstance(value, dict | list):
        data = [one["$Dataset"] for one in children if isinstance(one, dict) and "$Dataset" in one]
        for child in children:
            if _is_small_game(child):
                yield list(_stages(child["$Game"], data[0] if len(data) == 1 else None))
            elif not (isinstance(child, dict) and "$array" in child):
                yield from games_in(child)


def other_inputs(inputs: dict[str, Json], most_characters: int = 2500) -> str:
    """All but the games that are drawn, to four significant digits."""
    text = readable(_rounded(inputs))
    return text if len(text) <= most_characters else text[:most_characters] + " …"


def _rounded(value: Json) -> Json:
    match value:
        case float():
            return float(f"{value:.4g}")
        case list():
            return [_rounded(item) for item in value]
        case dict():
            return {key: _rounded(item) for key, item in value.items() if not _is_small_game(item)}
    return value


def _is_small_game(value: Json) -> bool:
    if not (isinstance(value, dict) and "$Game" in value):
        return False
    return math.prod(_array(value["$Game"]["rewards"]).shape[:-1]) <= MOST_CELLS


def _array(value: Json) -> Array:
    return np.array(value["$array"], dtype=float)


def _stages(game: Json, data: Json | None) -> Iterator[Stage]:
    rewards = _array(game["rewards"])
    transitions = _array(game["transitions"])
    horizon, states, _, players = rewards.shape
    actions = game["sizes"]["$Sizes"]["actions"]
    first, *others = actions["$tuple"] if isinstance(actions, dict) else actions
    logged = data and [_array(data["next_counts"]), _array(data["reward_sums"])]
    if logged and logged[0].shape != transitions.shape:  # a batch, or another game's data
        logged = None
    shown = 1 if players == 2 and np.allclose(rewards.sum(-1), 1) else players

    def cell(*index: int) -> Iterator[str]:
        yield _numbers(rewards[index][:shown])
        if states > 1 and index[0] + 1 < horizon:
            yield f"→ {_numbers(transitions[index])}"
        if logged:
            count = logged[0][index].sum()
            yield f"n {count:.3g}" if count else "unseen"
            yield from [f"mean {_numbers(logged[1][index][:shown] / count)}"] if count else []

    columns = [", ".join(str(a + 1) for a in joint) for joint in np.ndindex(*others)]
    for h, s in np.ndindex(horizon, states):
        if h > 0 or s == game["initial_state"]:
            joints = np.arange(rewards.shape[2]).reshape(first, -1)
            rows = [[list(cell(h, s, joint)) for joint in row] for row in joints]
            yield Stage(f"Step {h + 1}, state {s + 1}", columns, rows)


def _numbers(values: Array) -> str:
    return ", ".join(f"{round(value, 4):.3g}" for value in values)
