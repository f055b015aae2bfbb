"""Tests of a failure rate, from the number of failures among independent trials.

After n trials with k failures, a rate p is *excluded* if (n + 1) P(Binomial(n, p) = k) ≤ α. The
reciprocal of the left side is the likelihood ratio of a uniformly drawn rate against p, which is a
martingale. By Ville's inequality, the true rate is ever excluded with a chance of at most α. So the
trials may stop at any time, for any reason.
"""

import math
from bisect import bisect_left

from scipy.optimize import brentq
from scipy.special import bdtrc, betaincinv, betaln, xlog1py, xlogy

from nashcheck.claims.evidence import BinomialTest

EXCESS = 1.25
"""A pass rules out a failure rate of this many times δ."""

RATE_FOR_NEVER = 0.01
"""The failure rate that a pass rules out if δ is 0, since no data rule out every rate above 0."""

FALSE_PASS = 1e-6
"""The chance, at most, that a failure rate is ruled out although the true one is as high."""

POWER = 0.99


def sequential_test(failures: int, trials: int, delta: float, false_alarm: float) -> BinomialTest:
    """What these failures say of a claim that may fail with probability δ, whenever they stop."""
    counts = range(trials + 1)
    allowed = bisect_left(counts, True, key=lambda k: refutes(k, trials, delta, false_alarm)) - 1
    return BinomialTest(
        trials=trials,
        failures=failures,
        allowed=allowed,
        delta=delta,
        false_alarm=false_alarm,
        detectable_rate=detectable_rate(trials, allowed),
        ruled_out_rate=least_rate_ruled_out(failures, trials),
    )


def refutes(failures: int, trials: int, delta: float, false_alarm: float) -> bool:
    """Whether so many failures exclude every rate up to δ."""
    is_above = failures > delta * trials
    return is_above and _evidence(failures, trials, delta) >= -math.log(false_alarm)


def rate_to_rule_out(delta: float) -> float:
    """The failure rate that a pass must rule out. It is at most halfway from δ to 1."""
    return min(EXCESS * delta, (1 + delta) / 2) or RATE_FOR_NEVER


def least_rate_ruled_out(failures: int, trials: int) -> float:
    """The least rate above the one seen that is excluded, or 1 if there is none."""

    def surplus(rate: float) -> float:
        return _evidence(failures, trials, rate) + math.log(FALSE_PASS)

    nearly_one = 1 - 1e-12
    if failures == trials or surplus(nearly_one) < 0:
        return 1.0
    return float(brentq(surplus, failures / trials, nearly_one))


def allowed_failures(trials: int, delta: float, false_alarm: float) -> int:
    """The least k for which P(Binomial(trials, δ) > k) ≤ false_alarm, for trials fixed ahead."""
    return next(k for k in range(trials + 1) if bdtrc(k, trials, delta) <= false_alarm)


def detectable_rate(trials: int, allowed: int) -> float:
    """The least failure rate that a test which allows so many failures detects 99 times in 100."""
    return float(betaincinv(allowed + 1, trials - allowed, POWER)) if allowed < trials else 1.0


def _evidence(failures: int, trials: int, rate: float) -> float:
    """The log of the likelihood ratio of a uniformly drawn rate against this one."""
    passes = trials - failures
    return float(betaln(failures + 1, passes + 1) - xlogy(failures, rate) - xlog1py(passes, -rate))
