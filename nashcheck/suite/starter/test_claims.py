"""The checks. Each yields its claim's inequality, and a false one that it must see fail."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nashcheck.checking import at_most, control, generated, monte_carlo, rarely_above, rate
from nashcheck.experiments import Experiment, Line, Panel, grid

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


@monte_carlo("hoeffding")
def test_estimates_are_close(run):
    """Fair coins, which are the noisiest rewards. Each row is an independent dataset."""
    for arms, pulls in [(2, 30), (50, 1000)]:
        estimates = run.rng.binomial(pulls, 0.5, (run.trials, arms)) / pulls
        error = abs(estimates - 0.5).max(axis=1)
        radius = np.sqrt(np.log(2 * arms / DELTA) / (2 * pulls))
        yield rarely_above(error, radius, DELTA)

        one_arms_radius = np.sqrt(np.log(2 / DELTA) / (2 * pulls))
        yield control("no union bound over the arms", rarely_above(error, one_arms_radius, DELTA))


def loss_on_close_arms(rng, pulls):
    """Arms about a standard error apart are the hardest to tell apart at a cost."""
    means = 0.5 + rng.uniform(-1, 1, size=5) / np.sqrt(pulls)
    estimates = rng.binomial(pulls, means, (200, 5)) / pulls
    return {"loss": greedy_loss(means, estimates).mean()}


LOSS = Experiment(
    id="loss-vs-pulls",
    caption="On five arms that lie a standard error apart, the mean loss falls like 1/√n.",
    measure=loss_on_close_arms,
    points=grid(pulls=[10**2, 10**4, 10**6, 10**8]),
    panels=[Panel("pulls", [Line("loss", predicted=-0.5)], "pulls n of each arm", "mean loss")],
    repeats=20,
)


@rate("root-n", LOSS)
def test_loss_falls_like_root_n(result):
    """The log-log slope of the mean loss against n, with 0.05 allowed for noise."""
    slope = result.fits["loss:pulls"].slope
    yield at_most(slope, -0.5 + 0.05)
    yield control("a loss that falls like 1/n", at_most(slope, -1 + 0.05))
