"""Plausible mistakes in the reference: controls for any paper, and the oracle's diagnoses."""

from nashcheck.checking.controls import Mistake, mistake
from nashcheck.mistakes import backups, bonuses, inputs, linear, optimisers, truth

MISTAKES = [
    one
    for module in (backups, bonuses, inputs, linear, optimisers, truth)
    for one in vars(module).values()
    if isinstance(one, Mistake)
]

__all__ = ["MISTAKES", "Mistake", "mistake"]
