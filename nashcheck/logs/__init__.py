"""Solve and certify users' own logs and games. docs/logs.md is the manual.

source → reading → Log → certifying → Result → presenting
"""

from nashcheck.log_options import LogOptions
from nashcheck.logs.calls import certify, solve
from nashcheck.logs.games.calls import gap, sample
from nashcheck.logs.games.simulation import Sample
from nashcheck.logs.presenting.results import Advice, Certificate, CostlyCell, ExactGap, Result

__all__ = [
    "Advice",
    "Certificate",
    "CostlyCell",
    "ExactGap",
    "LogOptions",
    "Result",
    "Sample",
    "certify",
    "gap",
    "sample",
    "solve",
]
