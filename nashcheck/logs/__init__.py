"""Solve and certify users' own logs and games. docs/logs.md is the manual.

source → reading → Log → certifying → Result → presenting
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nashcheck.log_options import LogOptions
from nashcheck.logs.games.exact import gap
from nashcheck.logs.presenting.results import Advice, Certificate, CostlyCell, ExactGap, Result

if TYPE_CHECKING:
    from nashcheck.logs.calls import certify, solve
    from nashcheck.logs.games.simulation import Sample, sample

_NEED_DUCKDB = {
    "certify": "calls",
    "solve": "calls",
    "Sample": "games.simulation",
    "sample": "games.simulation",
}
"""These names load on first use, from these modules, so that `gap` starts quickly."""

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


def __getattr__(name: str) -> Any:
    if name not in _NEED_DUCKDB:
        raise AttributeError(f"module 'nashcheck.logs' has no attribute {name!r}")
    return getattr(import_module(f"nashcheck.logs.{_NEED_DUCKDB[name]}"), name)
