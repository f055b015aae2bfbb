"""Plausible mistakes. They are the claims' negative controls and the oracle's diagnoses."""

from nashcheck.mistakes import backups, bonuses, inputs, linear, optimisers, truth
from nashcheck.mistakes.base import MISTAKES, Mistake, mistake

__all__ = [
    "MISTAKES",
    "Mistake",
    "backups",
    "bonuses",
    "inputs",
    "linear",
    "mistake",
    "optimisers",
    "truth",
]
