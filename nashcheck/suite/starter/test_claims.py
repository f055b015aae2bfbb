"""The checks of a small paper, whose claims are in claims.toml.

The paper pulls each of A arms n times, estimates their mean rewards, and then plays greedily: it
picks the arm with the highest estimate. Its three claims show the three commonest kinds of check.

A check names its claim by id, and yields the two sides of the claim's inequality. It also yields a
control, which is a false form of the claim. The check passes only if the claim holds and the
control is seen to fail, so that a check which could never fail earns nothing.

To see a claim fail, change the factor 2 in `test_greedy_loss` to 1.9, and verify again.
"""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nashcheck.checking import at_most, big_o, control, generated, monte_carlo, rarely_above

DELTA = 0.1  # the probability δ with which Lemma 2 may fail


@dataclass
class Bandit:
    means: np.ndarray
    estimates: np.ndarray


def greedy_loss(means, estimates):
    """How much less the greedy arm pays than the best one."""
    return means.max() - means[estimates.argmax(-1)]


@st.composite
def bandits(draw):
    """Two to five arms, with any means and any estimates in [0, 1]."""
    rewards = arrays(float, draw(st.integers(2, 5)), elements=st.floats(0, 1))
    return Bandit(means=draw(rewards), estimates=draw(rewards))


# A claim about every input. Cases are drawn from `bandits()`, and then searched for the worst.
@generated("greedy-loss", bandit=bandits())
def test_greedy_loss(bandit):
    """Any means and any estimates. Only a case in which greedy play loses could fail."""
    loss = greedy_loss(bandit.means, bandit.estimates)
    error = abs(bandit.estimates - bandit.means).max()
    yield at_most(loss, 2 * error, live=loss > 0)  # `live` marks the non-vacuous cases
    yield control("the bound without its factor 2", at_most(loss, error))


# A claim that holds with probability 1 − δ. The means and pulls are searched for the worst, and
# the body draws `run.trials` datasets for them, always with `run.rng`.
@monte_carlo(
    "hoeffding",
    means=arrays(float, st.integers(1, 50), elements=st.floats(0, 1)),
    pulls=st.integers(1, 1000),
)
def test_estimates_are_close(run, means, pulls):
    """Each arm is a coin. `estimates` has one row for each dataset."""
    arms = len(means)
    estimates = run.rng.binomial(pulls, means, (run.trials, arms)) / pulls
    error = abs(estimates - means).max(axis=1)
    radius = np.sqrt(np.log(2 * arms / DELTA) / (2 * pulls))
    yield rarely_above(error, radius, DELTA)

    one_arms_radius = np.sqrt(np.log(2 / DELTA) / (2 * pulls))
    yield control("no union bound over the arms", rarely_above(error, one_arms_radius, DELTA))


# A claim with no stated constant. It fails if loss / rate keeps growing along either list.
@big_o("root-n", arms=[2, 8, 32, 128], pulls=[10**2, 10**4, 10**6, 10**8])
def test_loss_falls_like_root_n(run, arms, pulls):
    """The best arm leads by half the rate. A larger lead is seen; a smaller costs little."""
    rate = np.sqrt(np.log(arms) / pulls)
    means = np.full(arms, 0.5)
    means[-1] += rate / 2
    estimates = run.rng.binomial(pulls, means, (200, arms)) / pulls  # 200 datasets
    loss = greedy_loss(means, estimates).mean()
    yield at_most(loss, rate)
    yield control("a loss that falls like 1/n", at_most(loss, np.log(arms) / pulls))
