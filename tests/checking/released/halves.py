"""A false claim. The report and the witness beside this file are those that 0.1.0 saved for it."""

from nashcheck.checking import Claim, at_most, generated
from nashcheck.checking.cases import cases

HALVES = Claim(id="halves", statement="No mean reward exceeds a half.")


@generated(HALVES, case=cases(members=1))
def test_halves(case):
    yield at_most(case.game.rewards.max(), 0.5)
