import numpy as np
from pevi import DELTA, bernstein, pevi

import reference_impl as ref
from nashcheck import generators
from nashcheck.checking import at_most, control, generated, mistake, monte_carlo, rarely_above, rate
from nashcheck.checking.cases import cases
from nashcheck.checking.events import backup_errors, calibrate, error_ratio
from nashcheck.checking.scenarios import random_game
from nashcheck.experiments import Experiment, Line, Panel, grid

MDPS = generators.games(generators.sizes(players=1))


@mistake("a penalty without its 1/m term", bernstein)
def root_alone(true, deviation, m, horizon, iota):
    return true(deviation, m, 0, iota)


@mistake("only half of the penalty is subtracted", pevi)
def halved(true, model, scale=1.0):
    return true(model, scale / 2)


@mistake("Hoeffding's worst case in place of the observed deviation", bernstein)
def hoeffding(true, deviation, m, horizon, iota):
    return true(horizon / 2, m, horizon, iota)


def uniform_model(game, samples, rng, batch=()):
    uniform = ref.uniform_distribution(game.sizes)
    return ref.estimate(ref.sample_dataset(game, uniform, samples, rng, batch))


@monte_carlo("good-event", controls=[root_alone])
def test_good_event(run):
    """A random MDP, with so few tuples that the 1/m term leads, and so many that the root does."""
    game = random_game(run.rng, ref.Sizes(horizon=3, states=4, actions=(10,)))
    for samples in 400, 10**8:
        model = uniform_model(game, samples, run.rng, (run.trials,))
        lower, _, gamma = pevi(model)
        errors = abs(backup_errors(game, model, lower))
        yield rarely_above(errors, gamma, DELTA)
        yield control("half the penalty", rarely_above(errors, gamma / 2, DELTA))


@generated("pessimism", case=cases(MDPS), controls=[halved])
def test_pessimism(case):
    """With the least multiple of Γ that covers the played cells' errors. Unplayed cells keep Γ."""
    game, model, start = case.game, case.model, case.game.initial_state

    def attempt(scale):
        lower, _, gamma = result = pevi(model, scale)
        return error_ratio(abs(backup_errors(game, model, lower)), gamma).max(), result

    scale, (lower, policy, gamma) = calibrate(attempt)
    yield at_most(lower, ref.values(game, policy)[..., 0], live=lower > 0)
    rival = ref.values(game, case.strategy)[0, start, 0]
    cost = (ref.occupancy(game, case.strategy) * gamma * np.where(model.counts, scale, 1)).sum()
    yield at_most(rival - 2 * cost, lower[0, start], live=rival > 2 * cost)
    yield control("the bound without its factor 2", at_most(rival - cost, lower[0, start]))


def shortfalls(rng, samples):
    def shortfall(game):
        lower, policy, _ = pevi(uniform_model(game, samples, rng))
        return ref.best_response_values(game, policy)[0, 0, 0] - lower[0, 0]

    noisy = random_game(rng, ref.Sizes(horizon=3, states=3, actions=(2,)))
    noiseless = ref.markov_game(noisy.rewards.round(), np.eye(3)[noisy.transitions.argmax(-1)])
    return {"noisy": shortfall(noisy), "noiseless": shortfall(noiseless)}


SHORTFALL = Experiment(
    id="shortfall",
    caption="The shortfall falls like 1/√N in random MDPs, and like 1/N with their noise removed.",
    measure=shortfalls,
    points=grid(samples=[10**6, 10**8, 10**10, 10**12]),
    panels=[Panel("samples", [Line("noisy", predicted=-0.5), Line("noiseless", predicted=-1)])],
)


@rate("rate", SHORTFALL, controls=[hoeffding])
def test_rate(result):
    """Both slopes in N, with 0.05 allowed for noise."""
    yield at_most(result.fits["noisy:samples"].slope, -0.5 + 0.05)
    yield at_most(result.fits["noiseless:samples"].slope, -1 + 0.05)
