"""The largest input that is read. Each size is checked before its tables exist."""

import math
from collections.abc import Sequence

import numpy as np

from nashcheck.logs.reading.labels import counted
from reference_impl import Array, InputError

MOST_PLAYERS = 24
MOST_STEPS = 1_000
MOST_STATES = 50_000
MOST_ACTIONS = 1_000
MOST_ENTRIES = 10_000_000
"""Of the reward table: steps × states × joint actions × players, or × 2 for one player."""

MOST_STEP_CELLS = 2_500_000
"""Of states × joint actions, which are worked on at once."""

MOST_SEARCH = 50_000_000
"""Of m ΣA_j (∏A_j + (ΣA_j)²/4), about the work of one state in one round of SBSM's search."""

MOST_TRANSITIONS = 3_000_000
"""The different (step, state, joint action, next state) of a log with one or two reward columns.
With more columns it is less in proportion."""

MOST_FEATURES = 20_000_000
"""Of (states × joint actions + d) × d, the matrix that PMVI's ridge regression factors."""

MOST_TITLE_ROWS = 200
MOST_COLUMNS = 20_000
MOST_ROW_LENGTH = 2_000_000

MOST_LEGAL_ROWS = 2_000_000
"""Of a table of legal actions."""

MOST_WORKBOOK_BYTES = 500_000_000
"""Of an .xlsx file, once it is unpacked."""

MOST_SHEET_CELLS = 20_000_000
"""Of the rectangle that holds a sheet's filled cells."""

MOST_DOCUMENT_BYTES = 250_000_000
MOST_DOCUMENT_VALUES = 30_000_000
"""Of a JSON file. A number counts once, and a text or a list, which take more memory, thrice."""

MOST_PAYOFFS = 10_000_000
"""Of an .nfg file."""

MOST_SAMPLED_CELLS = 90_000_000
"""Of rows × columns in a simulated log."""

WIDE_RANGE = 1e6
"""In a narrower reward range, rounding stays below 1e-9 of the user's unit."""

MOST_RANGE_RATIO = 1e10
"""Of a wide range to the differences between rewards, which then keep six digits."""


def require_players(players: int) -> None:
    """Refuse a game with too many players."""
    if players > MOST_PLAYERS:
        raise InputError(f"the game has {players:,} players, but the limit is {MOST_PLAYERS}")


def require_transitions(transitions: int, reward_columns: int) -> None:
    """Refuse a log with too many different transitions."""
    most = 2 * MOST_TRANSITIONS // max(reward_columns, 2)
    if transitions > most:
        raise InputError(
            f"the log has {transitions:,} different transitions, but with "
            f"{counted(reward_columns, 'reward column')} the limit is {most:,}. Merge states"
        )


def require_features(cells: int, dimension: int) -> None:
    """Refuse features of too high a dimension for a game with so many states × joint actions."""
    if (cells + dimension) * dimension > MOST_FEATURES:
        most = (math.isqrt(cells**2 + 4 * MOST_FEATURES) - cells) // 2
        raise InputError(
            f"the features have d = {dimension:,}, but for this game the limit is {most:,}. "
            "Use fewer, or leave out --features for one-hot features, which have no such limit"
        )


def require_digits(what: str, rewards: Array, span: float) -> None:
    """Refuse a range that would blur these rewards, once it is moved to [0, 1].

    Their detail is the shortest interval that holds a quarter of the different ones.
    """
    if span <= WIDE_RANGE or not rewards.any():
        return
    values = np.unique(rewards)
    beyond_rounding = np.diff(values, prepend=-np.inf) > 4 * np.spacing(abs(values))
    values = values[beyond_rounding]
    quarter = max(len(values) // 4, 1)
    detail = min(values[quarter:] - values[:-quarter], default=abs(values[0]) or span)
    if span > MOST_RANGE_RATIO * detail:
        raise InputError(
            f"{what} have differences of {detail:.3g}, which would lose their digits in a range "
            f"as wide as {span:.3g}. The limit is {MOST_RANGE_RATIO:.0e} times the difference. "
            "Narrow the range, and make any huge penalty or offset smaller"
        )


def require_size(horizon: int, states: int, actions: Sequence[int], columns: str) -> None:
    """Refuse a game that is too large. `columns` names the columns that gave these sizes."""
    entries = horizon * states * math.prod(actions) * max(len(actions), 2)
    limits = [
        (horizon, MOST_STEPS, "steps"),
        (states, MOST_STATES, "states"),
        (max(actions), MOST_ACTIONS, "actions for a player"),
        (entries, MOST_ENTRIES, "table entries (steps × states × joint actions × players)"),
        (states * math.prod(actions), MOST_STEP_CELLS, "cells in a step (states × joint actions)"),
    ]
    for size, most, what in limits:
        if size > most:
            raise InputError(
                f"the game is too large: it has at least {counted(horizon, 'step')}, "
                f"{counted(states, 'state')} and "
                f"{' × '.join(f'{count:,}' for count in actions)} actions, and the limit "
                f"is {most:,} {what}. Is an id or a time among the columns {columns}?"
            )


def require_searchable(actions: Sequence[int]) -> None:
    """Refuse a game whose players have too many actions for SBSM's search."""
    total = sum(actions)
    if len(actions) * total * (math.prod(actions) + total**2 / 4) > MOST_SEARCH:
        raise InputError(
            f"the game is too large for SBSM's search: it has {' × '.join(map(str, actions))} "
            "actions, and the limit is about 180 × 180, or 16 players with 2 each. Merge actions, "
            "or use `certify` on a strategy of your own"
        )
