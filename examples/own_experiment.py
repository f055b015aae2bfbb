"""The project's plots on a game family of your own, and an experiment of your own.

nashcheck rates --experiment examples/own_experiment.py:HEADLINE
"""

import numpy as np

import reference_impl as ref
from nashcheck.experiments import EXPERIMENTS, Experiment, Line, Panel, Problem, grid


def crowding(sizes, rng):
    """Each player picks a road, and earns less for each other player on it."""
    road = np.stack(np.indices(sizes.actions), axis=-1)
    company = (road[..., :, None] == road[..., None, :]).sum(-1) - 1
    game = ref.one_shot_game(0.8 - 0.6 * company / (sizes.players - 1))
    return Problem(game, equilibrium=ref.uniform_strategy(game.sizes))


HEADLINE = EXPERIMENTS["sum-vs-product"].on(crowding, id="crowding-headline", repeats=4)
PLAYERS = EXPERIMENTS["samples-vs-players"].on(crowding, id="crowding-players")


def apparent_gap(rng, samples, players):
    """How far from an equilibrium the true one looks in the data."""
    problem = crowding(ref.Sizes(horizon=1, states=1, actions=(2,) * players), rng)
    model = problem.sample(samples, rng)
    return {"gap": ref.surrogate(model, problem.equilibrium, ref.no_bonus)}


APPARENT_GAP = Experiment(
    id="apparent-gap",
    caption="The true equilibrium's Gap in the empirical game falls like 1/√n.",
    measure=apparent_gap,
    points=grid(samples=[1e4, 1e6, 1e8], players=[2, 6]),
    panels=[Panel("samples", [Line("gap", predicted=-0.5, where={"players": m}) for m in (2, 6)])],
)
