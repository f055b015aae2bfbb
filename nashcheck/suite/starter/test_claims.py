"""The checks. Each yields its claim's inequality, and a false one that it must see fail."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nashcheck.checking import at_most, big_o, control, generated, monte_carlo, rarely_above

DELTA = 0.1


@dataclass
class Bandit:
    means: np.ndarray
    estimates: np.ndarray


def greedy_loss(means, estimates):
    return means.max() - means[estimates.argmax(-1)]


@st.composite
def bandits(draw):
    rewards = arrays(float, draw(st.integers(2, 5)), elements=st.floats(0, 1))
    return Bandit(means=draw(rewards), estimates=draw(rewards))


@generated("greedy-loss", bandit=bandits())
def test_greedy_loss(bandit):
    """Any means and any estimates. A case counts if greedy play picks a worse arm."""
    loss = greedy_loss(bandit.means, bandit.estimates)
    error = abs(bandit.estimates - bandit.means).max()
    yield at_most(loss, 2 * error, live=loss > 0)
    yield control("the bound without its factor 2", at_most(loss, error))


@monte_carlo(
    "hoeffding",
    means=arrays(float, st.integers(1, 50), elements=st.floats(0, 1)),
    pulls=st.integers(1, 1000),
)
def test_estimates_are_close(run, means, pulls):
    """Coins with any means. Each row is an independent dataset."""
    arms = len(means)
    estimates = run.rng.binomial(pulls, means, (run.trials, arms)) / pulls
    error = abs(estimates - means).max(axis=1)
    radius = np.sqrt(np.log(2 * arms / DELTA) / (2 * pulls))
    yield rarely_above(error, radius, DELTA)

    one_arms_radius = np.sqrt(np.log(2 / DELTA) / (2 * pulls))
    yield control("no union bound over the arms", rarely_above(error, one_arms_radius, DELTA))


@big_o("root-n", arms=[2, 8, 32, 128], pulls=[10**2, 10**4, 10**6, 10**8])
def test_loss_falls_like_root_n(run, arms, pulls):
    """One arm is better by about the largest error, which is the hardest to notice at a cost."""
    rate = np.sqrt(np.log(arms) / pulls)
    means = np.full(arms, 0.5)
    means[-1] += rate / 2
    estimates = run.rng.binomial(pulls, means, (200, arms)) / pulls
    loss = greedy_loss(means, estimates).mean()
    yield at_most(loss, rate)
    yield control("a loss that falls like 1/n", at_most(loss, np.log(arms) / pulls))
