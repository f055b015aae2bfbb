"""The solvers that the commands pass to the reference's algorithms. docs/solver.md derives them."""

from nashcheck.solvers.maximin import batched_maximin
from reference_impl import local_search as fast_search

__all__ = ["batched_maximin", "fast_search"]
