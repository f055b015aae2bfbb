"""What the calls return. All values are in the user's units."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from nashcheck.logs.presenting.text import describe, describe_gap
from nashcheck.logs.reading.documents import FORMAT
from reference_impl import Array


@dataclass(frozen=True)
class Certificate:
    """With probability 1 − delta, the Gap and every player's gain lie within these bounds.

    It is `vacuous` if `gap_upper` is `largest_gap`, which the reward range alone gives.
    """

    gap_lower: float
    gap_upper: float
    by_player: list[list[float]]
    delta: float
    vacuous: bool
    assumptions: list[str]
    bound: str
    largest_gap: float


@dataclass(frozen=True)
class CostlyCell:
    """A step, state and joint action, with its share of the uncertainty in `gap_upper`."""

    step: int
    state: str
    actions: list[str]
    rounds: int
    share: float


@dataclass(frozen=True)
class Advice:
    """`more_rounds` is None if no number of rounds would certify `target_gap`.

    `unplayed_rounds` of them go to each of the `unplayed_cells` that the strategy or a deviation
    can reach, and the rest are spread as the logged rounds are.
    """

    costly_cells: list[CostlyCell]
    unplayed_cells: int
    target_gap: float
    more_rounds: int | None
    unplayed_rounds: int | None


@dataclass(frozen=True, eq=False)
class Result:
    """A strategy, one array [H, S, A_j] for each player, and what the log says of it.

    `counts` [H, S, J] are the rounds in each cell, and `legal` has each player's legal actions
    [S, A_j]. `method` says where the strategy came from, and `columns` which column was which.
    """

    method: str
    best_guess: bool
    learned_on_half: bool
    rounds: int
    skipped_rows: int
    filtered_rows: int
    title_rows: int
    columns: dict[str, str]
    players: list[str]
    horizon: int
    first_step: int
    states: list[str]
    actions: list[list[str]]
    strategy: list[Array]
    estimated_values: list[float]
    estimated_gap: float
    certificate: Certificate | None
    advice: Advice | None
    remarks: list[str]
    counts: Array = field(repr=False)
    legal: list[Array] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The fields of `--json`, which also serve as a strategy file."""
        fields = asdict(self) | {"strategy": [part.tolist() for part in self.strategy]}
        del fields["counts"], fields["legal"]
        return {"format": FORMAT, **fields}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def __str__(self) -> str:
        return describe(self)


@dataclass(frozen=True)
class ExactGap:
    """The Gap in a known game: the sum of what each player gains by a best response."""

    gap: float
    by_player: list[float]
    values: list[float]
    best_response_values: list[float]
    remarks: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)})

    def __str__(self) -> str:
        return describe_gap(self)
