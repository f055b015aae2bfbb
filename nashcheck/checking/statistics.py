"""The exact binomial test behind every sampled "with probability 1 − δ", and its budget."""

from scipy.special import bdtrc, betaincinv

FALSE_ALARM_BUDGET = 1e-6
"""The chance, at most, that some binomial test of a run fails although its claim is true."""

MOST_SAMPLED_CHECKS = 100
FALSE_ALARM_PER_CHECK = FALSE_ALARM_BUDGET / MOST_SAMPLED_CHECKS

POWER = 0.99


def allowed_failures(trials: int, delta: float, false_alarm: float) -> int:
    """The least k for which P(Binomial(trials, δ) > k) ≤ false_alarm."""
    return next(k for k in range(trials + 1) if bdtrc(k, trials, delta) <= false_alarm)


def detectable_rate(trials: int, allowed: int) -> float:
    """The failure rate at which more than `allowed` failures are seen with probability `POWER`."""
    return float(betaincinv(allowed + 1, trials - allowed, POWER)) if allowed < trials else 1.0
