"""Sharp bonuses: this project's own, apart from the paper's.

docs/bonuses.md has the proofs, and docs/log-proofs.md those of the bonuses for logs.
"""

from nashcheck.bonuses.hoeffding import (
    ball_bonus,
    box_bonus,
    fixed_strategy_bonus,
    grid_bonus,
    smaller_of,
    tight_point_wise_bonus,
)

__all__ = [
    "ball_bonus",
    "box_bonus",
    "fixed_strategy_bonus",
    "grid_bonus",
    "smaller_of",
    "tight_point_wise_bonus",
]
