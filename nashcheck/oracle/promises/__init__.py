"""The ops that have no reference answer, and the cases of each check of what they promise."""

from nashcheck.oracle.promises.bonus import BONUS_CHECKS
from nashcheck.oracle.promises.learners import learner_checks

PROMISES = {
    "own_bonus": BONUS_CHECKS,
    "learn_zero_sum": learner_checks(zero_sum=True),
    "learn": learner_checks(zero_sum=False),
}
