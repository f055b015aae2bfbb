"""For each algorithm: the theorem's bound, the certificate, and the true Gap on the same data."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.experiments import families
from nashcheck.experiments.families import Family, Problem, draw, draw_zero_sum
from nashcheck.papers.cui_du.experiments import learners
from nashcheck.papers.cui_du.experiments.learners import DELTA, certified_gap, log_cover, run_sbmm
from nashcheck.solvers import fast_search
from reference_impl import Array, Model

BATCH_CELLS = 128


def sbmm_gaps(
    rng: Generator,
    samples: float,
    family: Family = families.planted_zero_sum,
    rarity: float | None = None,
    **sizes: int,
) -> dict[str, float]:
    """`rarity` takes data from the cell that the equilibrium needs most, until C is that large."""
    problem = draw_zero_sum(family, rng, **sizes)
    problem = problem if rarity is None else _starved(problem, rarity)
    model = problem.sample(samples, rng, learners.datasets_for(problem, BATCH_CELLS))
    paper, sharp, plain = (run_sbmm(model, bonus) for bonus in ("paper", "ball", "no_bonus"))
    coefficient = ref.empirical_coefficient(problem.game, problem.nash(), model)
    return means(
        coefficient=problem.coefficient(),
        bound=ref.sbmm_bound(model, coefficient, log_cover(model, zero_sum=True), DELTA),
        paper=certified_gap(model, paper),
        sharp=certified_gap(model, sharp),
        gap=ref.gap(problem.game, sharp.strategy),
        no_bonus=ref.gap(problem.game, plain.strategy),
    )


def sbsm_gaps(
    rng: Generator, samples: float, family: Family = families.lopsided, **sizes: int
) -> dict[str, float]:
    problem = draw(family, rng, **sizes)
    model = problem.sample(samples, rng)
    bonuses = learners.sbsm_bonuses(model)
    paper, sharp, plain = (
        ref.sbsm(model, bonuses[name], search=fast_search) for name in ("paper", "grid", "no_bonus")
    )
    return means(
        bound=_sbsm_bound(problem, model),
        paper=paper.surrogate,
        sharp=sharp.surrogate,
        gap=ref.gap(problem.game, sharp.strategy),
        no_bonus=ref.gap(problem.game, plain.strategy),
    )


def equilibrium_surrogates(
    rng: Generator, samples: float, family: Family = families.planted, **sizes: int
) -> dict[str, float]:
    """SBSM's objective at the true equilibrium, which needs no search."""
    problem = draw(family, rng, **sizes)
    model = problem.sample(samples, rng)
    return means(
        bound=_sbsm_bound(problem, model),
        paper=learners.equilibrium_certificate(problem, "paper")(model),
        sharp=learners.equilibrium_certificate(problem, "grid")(model),
    )


def _sbsm_bound(problem: Problem, model: Model) -> Array:
    coefficient = ref.empirical_coefficient(problem.game, problem.nash(), model)
    return ref.sbsm_bound(model, coefficient, log_cover(model, zero_sum=False), DELTA)


def _starved(problem: Problem, rarity: float) -> Problem:
    """Data that are uniform, except on one cell of the first step."""
    needed = ref.unilateral_occupancy(problem.game, problem.nash())[0]
    distribution = ref.uniform_distribution(problem.game.sizes)
    share = needed.max() / rarity
    distribution[0] = (1 - share) / (needed.size - 1)
    distribution[0].flat[needed.argmax()] = share
    return replace(problem, distribution=distribution)


def means(**measured: Array | float) -> dict[str, float]:
    return {name: float(np.mean(values)) for name, values in measured.items()}
