"""The solvers that the commands pass to the reference's algorithms. docs/solver.md derives them."""

from nashcheck.solvers.maximin import batched_maximin
from nashcheck.solvers.search import fast_search

__all__ = ["batched_maximin", "fast_search"]
