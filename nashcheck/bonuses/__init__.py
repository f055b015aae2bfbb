"""Sharp bonuses: this project's own, apart from the paper's.

docs/bonuses.md has the proofs, and docs/certificates.md those of the bonuses for logs.
"""

from nashcheck.bonuses.arrivals import arrival_bonus, arrival_cone, point_wise_arrival_bonus
from nashcheck.bonuses.hoeffding import (
    ball_bonus,
    box_bonus,
    fixed_strategy_bonus,
    grid_bonus,
    smaller_of,
    tight_point_wise_bonus,
)
from nashcheck.bonuses.replies import reply_bonus
from nashcheck.bonuses.variance import variance_bonus

__all__ = [
    "arrival_bonus",
    "arrival_cone",
    "ball_bonus",
    "box_bonus",
    "fixed_strategy_bonus",
    "grid_bonus",
    "point_wise_arrival_bonus",
    "reply_bonus",
    "smaller_of",
    "tight_point_wise_bonus",
    "variance_bonus",
]
