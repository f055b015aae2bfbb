"""The largest game that is read. Each size is checked before its tables exist."""

import math
from collections.abc import Sequence

from nashcheck.logs.reading.labels import counted
from reference_impl import InputError

MOST_STEPS = 1_000
MOST_STATES = 50_000
MOST_ACTIONS = 1_000
MOST_ENTRIES = 40_000_000
"""Of the reward table: steps × states × joint actions × players."""

MOST_SEARCH = 50_000_000
"""Of m ΣA_j (∏A_j + (ΣA_j)²/4), about the work of one state in one round of SBSM's search."""


def require_size(horizon: int, states: int, actions: Sequence[int], columns: str) -> None:
    """`columns` tells the user where the sizes came from."""
    entries = horizon * states * math.prod(actions) * len(actions)
    limits = [
        (horizon, MOST_STEPS, "steps"),
        (states, MOST_STATES, "states"),
        (max(actions), MOST_ACTIONS, "actions for a player"),
        (entries, MOST_ENTRIES, "table entries (steps × states × joint actions × players)"),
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
    total = sum(actions)
    if len(actions) * total * (math.prod(actions) + total**2 / 4) > MOST_SEARCH:
        raise InputError(
            f"the game is too large for SBSM's search: it has {' × '.join(map(str, actions))} "
            "actions, and the limit is about 180 × 180, or 16 players with 2 each. Merge actions, "
            "or use `certify` on a strategy of your own"
        )
