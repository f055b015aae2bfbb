"""The language in which claims are checked. A check yields the two sides of its inequality."""

from nashcheck.checking.checks import (
    Run,
    exact,
    generated,
    monte_carlo,
    rate,
    refutation,
    symbolic,
)
from nashcheck.checking.comparisons import (
    at_most,
    certainly_at_most,
    equal,
    identical,
    provably_at_most,
    rarely_above,
    within,
)
from nashcheck.checking.controls import wrong
from nashcheck.claims.evidence import Figure, Fit
from nashcheck.claims.papers import Claim

__all__ = [
    "Claim",
    "Figure",
    "Fit",
    "Run",
    "at_most",
    "certainly_at_most",
    "equal",
    "exact",
    "generated",
    "identical",
    "monte_carlo",
    "provably_at_most",
    "rarely_above",
    "rate",
    "refutation",
    "symbolic",
    "within",
    "wrong",
]
