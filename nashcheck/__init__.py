"""The theory of offline multi-agent reinforcement learning, made executable.

Names load on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nashcheck.logs import certify, gap, sample, solve
    from nashcheck.oracle import parametrize_with_checks
    from nashcheck.solvers import batched_maximin
    from reference_impl import InputError

_HOMES = {
    "InputError": "reference_impl",
    "batched_maximin": "nashcheck.solvers",
    "certify": "nashcheck.logs",
    "gap": "nashcheck.logs",
    "parametrize_with_checks": "nashcheck.oracle",
    "sample": "nashcheck.logs",
    "solve": "nashcheck.logs",
}

__all__ = [
    "InputError",
    "batched_maximin",
    "certify",
    "gap",
    "parametrize_with_checks",
    "sample",
    "solve",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nashcheck' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
