"""The language in which claims are checked. A check yields the two sides of its inequality."""

from nashcheck.checking.comparisons import (
    at_least,
    at_most,
    certainly_at_most,
    equal,
    identical,
    provably_at_most,
    rarely_above,
    within,
)
from nashcheck.checking.controls import as_printed, control, mistake, wrong
from nashcheck.checking.kinds import (
    accepted_slopes,
    big_o,
    exact,
    generated,
    monte_carlo,
    rate,
    refutation,
    symbolic,
)
from nashcheck.checking.run import Run
from nashcheck.claims.evidence import Figure, Fit
from nashcheck.claims.papers import Claim

__all__ = [
    "Claim",
    "Figure",
    "Fit",
    "Run",
    "accepted_slopes",
    "as_printed",
    "at_least",
    "at_most",
    "big_o",
    "certainly_at_most",
    "control",
    "equal",
    "exact",
    "generated",
    "identical",
    "mistake",
    "monte_carlo",
    "provably_at_most",
    "rarely_above",
    "rate",
    "refutation",
    "symbolic",
    "within",
    "wrong",
]
